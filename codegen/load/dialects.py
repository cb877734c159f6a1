"""The drafts of JSON Schema: which one a document uses, and whether it is valid in that draft."""

import json
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

import jsonschema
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
    # One definition at a time, since most recur in the next revision and the check is the slow part of loading.
    key = "definitions" if document.dialect.startswith("draft") else "$defs"
    if isinstance(schema, dict) and isinstance(schema.get(key), dict):
        for name, definition in schema[key].items():
            check_schema(definition, pointer + pointer_to((key, name)), document)
        schema = {**schema, key: {}}
    if error := _first_error(json.dumps(schema), document.dialect):
        declared = not isinstance(document.root, dict) or "$schema" in document.root
        raise RevgenError(
            document.label,
            pointer + pointer_to(error.absolute_path),
            f"is not valid JSON Schema ({document.dialect}): {shorten(error.message)}",
            "correct the schema, or add an erratum" if declared else "correct the schema, or name its draft in $schema",
        )


@lru_cache(maxsize=20_000)
def _first_error(text: str, dialect: Dialect) -> Any:
    validator = VALIDATORS[dialect]
    return best_match(validator(validator.META_SCHEMA).iter_errors(json.loads(text)))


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
