"""Has `jsonschema-rs` check a payload against the published schema, and words its errors without the data."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Any

import jsonschema_rs
from pydantic_core import PydanticSerializationError, from_json, to_json

from .._runtime.faults import MISSING_KEY, Fault
from ._errors import Refusal, at

DEFS = "#/$defs/"
_ONE_SCHEMA = ("items", "contains", "additionalProperties", "propertyNames", "not", "if", "then", "else")
_SCHEMA_LISTS = ("prefixItems", "allOf", "anyOf", "oneOf")
_SCHEMA_MAPS = ("$defs", "properties", "patternProperties", "dependentSchemas")
_LIMITS = ("type", "min", "max", "exclusive", "multipleOf", "pattern", "enum", "format")
"""How the keywords start whose detail in an error comes from the schema, and not from the value."""
_FITS_A_FLOAT = {
    "if": {"minimum": -(2**53), "maximum": 2**53},  # A comparison with the wider bounds takes 30 times as long.
    "else": {"minimum": -sys.float_info.max, "maximum": sys.float_info.max},
}
"""Pydantic would make infinity of an integer that no float holds."""


class Checker:
    def __init__(self, schema: dict[str, Any], is_input: bool = False) -> None:
        schema = from_json(to_json(schema))
        for each in subschemas(schema) if is_input else ():
            if each.get("type") == "number":
                each["allOf"] = [*each.get("allOf", ()), _FITS_A_FLOAT]
        for each in [each for each in subschemas(schema) if "anyOf" in each]:
            _report_one_arm(each, schema.get("$defs", {}))
        self._validator = validator_for(schema, is_input)

    def check(self, payload: Any) -> None:
        try:
            self._validator.validate(payload)
        except jsonschema_rs.ValidationError as error:
            raise _refusal(error) from None


def validator_for(schema: Any, checks_formats: bool = False) -> jsonschema_rs.Draft202012Validator:
    """It fetches nothing. Raises a `Refusal` for a schema that is not valid."""
    try:
        return jsonschema_rs.Draft202012Validator(schema, offline=True, validate_formats=checks_formats)
    except jsonschema_rs.ValidationError as error:
        raise _refusal(error) from None


def _report_one_arm(schema: dict[str, Any], definitions: dict[str, Any]) -> None:
    """Makes a failed `anyOf` report the first arm with the value's type, keys and tags, and accept just what it did.

    To report every arm takes exponential time in a recursive union.
    """
    arms = schema.pop("anyOf")
    kinds = [resolved(arm, definitions).get("type") for arm in arms]
    report: dict[str, Any] = {"not": {}}
    if all(isinstance(kind, str) for kind in kinds):  # Failing that, the only arm of the value's type, or the types.
        report = {"if": {"not": {"type": [*{*kinds}]}}, "then": {"type": [*dict.fromkeys(kinds)]}, "else": report}
        for arm, kind in zip(arms, kinds, strict=True):
            report = {"if": {"type": kind}, "then": arm, "else": report} if kinds.count(kind) == 1 else report
    for arm in reversed(arms):
        whole = resolved(arm, definitions)
        outline = {keyword: whole[keyword] for keyword in ("type", "required") if keyword in whole}
        properties = whole.get("properties", {}).items()
        tags = {key: each for key, each in properties if isinstance(each, dict) and "const" in each}
        report = {"if": {**outline, "properties": tags}, "then": arm, "else": report}
    schema["allOf"] = [*schema.get("allOf", ()), {"if": {"anyOf": arms}, "else": report}]


def _refusal(error: jsonschema_rs.ValidationError) -> Fault:
    keyword, detail, path = error.kind.name, error.kind.value, error.instance_path
    if keyword == "required":
        return Refusal(MISSING_KEY).under(*path, detail)
    if keyword == "additionalProperties":
        path = [*path, detail[0]]
    if keyword == "uniqueItems" and isinstance(error.instance, list):
        firsts: dict[bytes, int] = {}
        repeats = [i for i, item in enumerate(error.instance) if firsts.setdefault(to_json(item), i) != i]
        path = [*path, *repeats[:1]]
    if error.schema_path[-2:] == ["else", "not"]:
        keyword = "anyOf"
    return Refusal(f"fails `{keyword}` {detail}" if keyword.startswith(_LIMITS) else f"fails `{keyword}`").under(*path)


def json_text(value: Any) -> str:
    try:
        return to_json(value).decode()
    except PydanticSerializationError:  # Find the innermost value that fails.
        members = dict(enumerate(value)) if isinstance(value, list) else value if isinstance(value, dict) else {}
        for key, each in members.items():
            at(key, json_text, each)
        raise Refusal("has a lone surrogate, or is nested too deeply") from None


def subschemas(schema: Any) -> Iterator[dict[str, Any]]:
    """`schema` and each schema in it, outermost first. The caller may edit the one it is given."""
    if isinstance(schema, dict):
        yield schema
        inner = [schema[key] for key in _ONE_SCHEMA if key in schema]
        inner += [each for key in _SCHEMA_LISTS for each in schema.get(key, ())]
        inner += [each for key in _SCHEMA_MAPS for each in schema.get(key, {}).values()]
        for each in inner:
            yield from subschemas(each)


def resolved(schema: Any, definitions: dict[str, Any]) -> dict[str, Any]:
    """`schema` with the definition that it refers to copied in."""
    whole = dict(schema) if isinstance(schema, dict) else {}
    for _ in definitions:
        if "$ref" in whole:
            whole = {**definitions[whole.pop("$ref").removeprefix(DEFS)], **whole}
    return whole
