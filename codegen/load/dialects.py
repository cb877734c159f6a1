"""The drafts of JSON Schema: which one a document uses, and whether it is valid in that draft."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

import jsonschema
import jsonschema_rs
import referencing.jsonschema
from jsonschema.exceptions import best_match
from referencing import Specification

from ..errors import RevgenError
from ..files import pointer_to, shorten
from .source import Dialect, Document

VALIDATORS: dict[Dialect, Any] = {
    "draft-04": jsonschema.Draft4Validator,
    "draft-06": jsonschema.Draft6Validator,
    "draft-07": jsonschema.Draft7Validator,
    "2019-09": jsonschema.Draft201909Validator,
    "2020-12": jsonschema.Draft202012Validator,
}
_META_URI = re.compile(r"https?://json-schema\.org/(?:draft/)?(?:([\w-]+)/)?schema#?")


def detect(root: Any, label: str, default: Dialect) -> Dialect:
    if not isinstance(root, dict) or "$schema" not in root:
        return default
    if match := _META_URI.fullmatch(str(root["$schema"])):
        for dialect in VALIDATORS:
            if dialect == (match[1] or "2020-12"):
                return dialect
    cause = f"unknown dialect {shorten(repr(root['$schema']))}"
    raise RevgenError(label, "/$schema", cause, f"name the meta-schema of one of: {', '.join(VALIDATORS)}")


def check_schema(schema: Any, pointer: str, document: Document) -> None:
    """Check the part of a document that is at `pointer` against the meta-schema."""
    if error := _first_error(schema, document.dialect):
        declared = not isinstance(document.root, dict) or "$schema" in document.root
        raise RevgenError(
            document.label,
            pointer + pointer_to(error.absolute_path),
            f"is not valid JSON Schema ({document.dialect}): {shorten(error.message)}",
            "correct the schema, or add an erratum" if declared else "correct the schema, or name its draft in $schema",
        )


def _first_error(schema: Any, dialect: Dialect) -> Any:
    """`jsonschema-rs` is far quicker, and `jsonschema` is better at choosing the error to show."""
    validator = VALIDATORS[dialect]
    with suppress(ValueError):  # It cannot read a lone surrogate.
        if _quick_validator(dialect).is_valid(schema):
            return None
    return best_match(validator(validator.META_SCHEMA).iter_errors(schema))


@cache
def _quick_validator(dialect: Dialect) -> Any:
    return jsonschema_rs.validator_for(VALIDATORS[dialect].META_SCHEMA, validate_formats=False)


@cache
def specification(dialect: Dialect) -> Specification[Any]:
    """Return `referencing`'s rules for a draft, corrected for a `dependencies` that mixes schemas and lists."""
    stock = referencing.jsonschema.specification_with(VALIDATORS[dialect].META_SCHEMA["$schema"])

    def subschemas(schema: Any) -> Iterator[Any]:
        if isinstance(schema, dict):
            found = [*stock.subresources_of({key: value for key, value in schema.items() if key != "dependencies"})]
            found += schema.get("dependencies", {}).values()
            if "openapi" in schema and isinstance(schema.get("components"), dict):
                found += schema["components"].get("schemas", {}).values()
            yield from (each for each in found if isinstance(each, dict))

    def has_id(schema: Any) -> bool:
        return isinstance(schema, dict) and isinstance(schema.get("id" if dialect == "draft-04" else "$id"), str)

    return Specification(  # type: ignore[call-arg]
        name=stock.name,
        id_of=lambda schema: stock.id_of(schema) if has_id(schema) else None,
        subresources_of=subschemas,
        maybe_in_subresource=stock.maybe_in_subresource,
        anchors_in=lambda _, schema: stock.anchors_in(schema) if isinstance(schema, dict) else (),
    )
