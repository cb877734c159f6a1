"""The drafts of JSON Schema: which one a document uses, and whether it is valid in that draft."""

import difflib
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any, TypeAlias

import jsonschema
import jsonschema_rs
import referencing.jsonschema
from referencing import Specification

from ..errors import RevgenError
from ..files import pointer_to, shorten
from .problems import Correctable, Several
from .source import Dialect, Document

VALIDATORS: dict[Dialect, Any] = {
    "draft-04": jsonschema.Draft4Validator,
    "draft-06": jsonschema.Draft6Validator,
    "draft-07": jsonschema.Draft7Validator,
    "2019-09": jsonschema.Draft201909Validator,
    "2020-12": jsonschema.Draft202012Validator,
}
Steps: TypeAlias = tuple[str | int, ...]
_META_URI = re.compile(r"https?://json-schema\.org/(?:draft/)?(?:([\w-]+)/)?schema#?")


def detect(root: Any, label: str, default: Dialect) -> Dialect:
    if not isinstance(root, dict) or "$schema" not in root:
        return default
    if match := _META_URI.fullmatch(str(root["$schema"])):
        for dialect in VALIDATORS:
            if dialect == (match[1] or "2020-12"):
                return dialect
    if str(root["$schema"]).startswith("https://spec.openapis.org/oas/3."):
        return "2020-12"
    cause = f"unknown dialect {shorten(repr(root['$schema']))}"
    raise RevgenError(label, "/$schema", cause, f"name the meta-schema of one of: {', '.join(VALIDATORS)}")


def is_meta_schema(uri: object) -> bool:
    return bool(_META_URI.fullmatch(str(uri)))


def check_schemas(schemas: Iterable[tuple[tuple[str, ...], Any]], document: Document) -> None:
    """Check parts of a document, each given with its path, against the meta-schema."""
    found = {
        (*path, *inside): error for path, schema in schemas for inside, error in schema_errors(schema, document.dialect)
    }
    # The items of a list go last first, so that the errata which remove them can be applied in this order.
    paths = sorted(found, key=lambda path: [(-step, "") if isinstance(step, int) else (0, step) for step in path])
    errors = [_invalid(path, found[path], document) for path in paths]
    if errors and isinstance(document.root, dict) and "$schema" not in document.root and not document.openapi:
        for dialect in ("draft-07", "draft-04"):
            if dialect != document.dialect and not schema_errors(document.root, dialect):
                first = errors[0].with_fix(f"it is valid in {dialect}, so name its draft in $schema")
                raise Correctable(first, VALIDATORS[dialect].META_SCHEMA["$schema"], at="/$schema")
    if errors:
        raise Several(errors)


def _invalid(path: Steps, found: Any, document: Document) -> RevgenError:
    cause = f"is not valid JSON Schema ({document.dialect}): {shorten(found.message)}"
    error = RevgenError(document.label, pointer_to(path), cause, "correct the schema, or add an erratum")
    if found.validator == "enum" and isinstance(found.instance, str):
        for meant in difflib.get_close_matches(found.instance.lower(), found.validator_value, n=1):
            return Correctable(error, meant)
    return error


def schema_errors(schema: Any, dialect: Dialect) -> list[tuple[Steps, Any]]:
    """Return each error with its path. `jsonschema-rs` is far quicker, and `jsonschema` says more of what is wrong."""
    with suppress(ValueError):  # It cannot read a lone surrogate.
        if _quick_validator(dialect).is_valid(schema):
            return []
    validator = VALIDATORS[dialect]
    errors = map(_innermost, validator(validator.META_SCHEMA).iter_errors(schema))
    return [(tuple(error.absolute_path), error) for error in errors]


@cache
def _quick_validator(dialect: Dialect) -> Any:
    return jsonschema_rs.validator_for(VALIDATORS[dialect].META_SCHEMA, validate_formats=False)


def _innermost(error: Any) -> Any:
    """Where the meta-schema offers alternatives, follow the one that the schema got furthest in."""
    while error.context:
        error = max(error.context, key=lambda each: (len(each.path), each.validator != "type"))
    return error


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
