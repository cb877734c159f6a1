"""Checks plain JSON against a JSON Schema of draft 2020-12, exactly, and says where it fails.

A fault names types and limits but never quotes a value, which may be a secret.
"""

from __future__ import annotations

import operator
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

from pydantic_core import to_json

from ._runtime.faults import Fault, missing
from ._runtime.json.values import vet_within
from ._runtime.limits import Limits
from ._runtime.steps.constraints import all_distinct, count_within, is_among, is_multiple

Schema: TypeAlias = "dict[str, Any] | bool"
DEFS = "#/$defs/"

_KINDS = {
    type(None): "null",
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
}
_NUMBER_BOUNDS = {
    "minimum": (operator.ge, "at least"),
    "maximum": (operator.le, "at most"),
    "exclusiveMinimum": (operator.gt, "more than"),
    "exclusiveMaximum": (operator.lt, "less than"),
}
_SIZE_BOUNDS = {
    "string": ("minLength", "maxLength", "characters"),
    "array": ("minItems", "maxItems", "items"),
    "object": ("minProperties", "maxProperties", "keys"),
}

_SCHEMA = {"$ref": DEFS + "schema"}
_TYPE = {"enum": list(_KINDS.values())}
_NAMES = {"type": "array", "items": {"type": "string"}, "uniqueItems": True}
ASSERTIONS: dict[str, Schema] = {
    "$ref": {"type": "string"},
    "type": {"anyOf": [_TYPE, {"type": "array", "items": _TYPE, "minItems": 1, "uniqueItems": True}]},
    "const": True,
    "enum": {"type": "array"},
    "multipleOf": {"type": "number", "exclusiveMinimum": 0},
    "pattern": {"type": "string"},
    "uniqueItems": {"type": "boolean"},
    "required": _NAMES,
    "dependentRequired": {"type": "object", "additionalProperties": _NAMES},
    **{keyword: {"type": "number"} for keyword in _NUMBER_BOUNDS},
    **{keyword: {"type": "integer", "minimum": 0} for bounds in _SIZE_BOUNDS.values() for keyword in bounds[:2]},
}
"""The keywords that constrain a value and hold no schema, each with the schema of its own value."""
ONE_SCHEMA = ("items", "contains", "additionalProperties", "propertyNames", "not", "if", "then", "else")
SCHEMA_LISTS = ("prefixItems", "allOf", "anyOf", "oneOf")
SCHEMA_MAPS = ("$defs", "properties", "patternProperties", "dependentSchemas")
KEYWORDS = frozenset((*ASSERTIONS, *ONE_SCHEMA, *SCHEMA_LISTS, *SCHEMA_MAPS)) - {"$defs"}
_UNSUPPORTED = (
    *("$id", "$anchor", "$dynamicAnchor", "$dynamicRef", "$recursiveAnchor", "$recursiveRef", "$vocabulary"),
    *("additionalItems", "dependencies", "maxContains", "minContains", "unevaluatedItems", "unevaluatedProperties"),
)
_META: dict[str, Schema] = {
    "schema": {
        "type": ["object", "boolean"],
        "properties": {
            **ASSERTIONS,
            **dict.fromkeys(_UNSUPPORTED, False),
            **dict.fromkeys((*ONE_SCHEMA, "contentSchema"), _SCHEMA),
            **{key: {"type": "array", "items": _SCHEMA, "minItems": 1} for key in SCHEMA_LISTS},
            **{key: {"type": "object", "additionalProperties": _SCHEMA} for key in (*SCHEMA_MAPS, "definitions")},
            **{key: {"type": "boolean"} for key in ("deprecated", "readOnly", "writeOnly")},
            **{key: {"type": "string"} for key in ("title", "description", "format", "$comment")},
            **{key: {"type": "string"} for key in ("contentEncoding", "contentMediaType")},
            "examples": {"type": "array"},
            "$schema": {"const": "https://json-schema.org/draft/2020-12/schema"},
        },
    }
}


class WrongKind(Fault):
    """The value is of another type or has another tag. In a union, that arm was not the one meant."""

    def __init__(self, expected: str, found: str = "") -> None:
        super().__init__(f"expected {expected}" + (f", got {found}" if found else ""))
        self.expected = expected
        self.found = found


class WrongTag(WrongKind):
    """A `const` differs."""


def at(step: str | int, function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls `function` for one member of a container, and adds that member to the path of its fault."""
    try:
        return function(*arguments)
    except Fault as fault:
        fault.under(step)
        raise


def likeliest(faults: list[Fault]) -> Fault:
    """The fault to report when every arm of a union has one."""
    best = max(faults, key=lambda fault: (_was_meant(fault), len(fault.path)))
    if not isinstance(best, WrongKind) or _was_meant(best):
        return best
    alike = [fault.expected for fault in faults if isinstance(fault, WrongKind) and fault.path == best.path]
    return WrongKind(" or ".join(dict.fromkeys(alike)), best.found).under(*best.path)


def _was_meant(fault: Fault) -> bool:
    return not isinstance(fault, WrongKind) or len(fault.path) > isinstance(fault, WrongTag)


def subschemas(schema: Schema) -> Iterator[dict[str, Any]]:
    """`schema` and each schema in it, outermost first. The caller may edit the one it is given."""
    if isinstance(schema, dict):
        yield schema
        inner = [schema[key] for key in ONE_SCHEMA if key in schema]
        inner += [each for key in SCHEMA_LISTS for each in schema.get(key, ())]
        inner += [each for key in SCHEMA_MAPS for each in schema.get(key, {}).values()]
        for each in inner:
            yield from subschemas(each)


def check_schema(schema: dict[str, Any]) -> None:
    """Raises a `Fault` unless `schema` is valid, and `Checker` can enforce all of it."""
    Checker(_META).check(_SCHEMA, schema)
    references = {DEFS + name for name in schema.get("$defs", ())}
    for each in subschemas(schema):
        if "$ref" in each and each["$ref"] not in references:
            raise Fault(f"{each['$ref']!r} is not one of the schema's own definitions")
        for pattern in (each.get("pattern", ""), *each.get("patternProperties", ())):
            try:
                re.compile(pattern)
            except re.error as error:
                raise Fault(f"Python clients cannot read the pattern {pattern!r}: {error}") from None


def check_sendable(value: Any) -> None:
    """Raises a `Fault` for the numbers and strings that Python has and JSON in UTF-8 has not."""
    vet_within(value, Limits(max_bytes=sys.maxsize))


class Checker:
    """Enforces the schemas that share these definitions."""

    def __init__(self, definitions: Mapping[str, Schema]) -> None:
        self.definitions = {DEFS + name: schema for name, schema in definitions.items()}

    def accepts(self, schema: Schema, value: Any) -> bool:
        try:
            self.check(schema, value)
        except Fault:
            return False
        return True

    def check(self, schema: Schema, value: Any) -> None:
        """Raises a `Fault` for the first place where `value` fails `schema`."""
        if isinstance(schema, bool):
            if not schema:
                raise Fault("is not allowed here")
            return
        kind = _KINDS[type(value)]
        _check_kind(schema, value, kind)
        if kind in _SIZE_BOUNDS:
            least, most, unit = _SIZE_BOUNDS[kind]
            count_within(len(value), schema.get(least, 0), schema.get(most), unit)
        if kind == "object":
            self._check_object(schema, value)
        elif kind == "array":
            self._check_array(schema, value)
        elif kind in ("integer", "number"):
            _check_number(schema, value)
        elif kind == "string" and "pattern" in schema and not re.search(schema["pattern"], value):
            raise Fault(f"must match {schema['pattern']}")
        if "$ref" in schema:
            self.check(self.definitions[schema["$ref"]], value)
        if "anyOf" in schema:
            self._check_arms(schema["anyOf"], value)
        self._check_logic(schema, value)

    def _check_object(self, schema: dict[str, Any], value: dict[str, Any]) -> None:
        properties = schema.get("properties", {})
        # Tags come first, so that the wrong arm of a recursive union fails before it descends.
        for key, inner in properties.items():
            if key in value and isinstance(inner, dict) and "const" in inner:
                at(key, self.check, {"const": inner["const"]}, value[key])
        companions = [
            each for key, keys in schema.get("dependentRequired", {}).items() if key in value for each in keys
        ]
        for key in (*schema.get("required", ()), *companions):
            if key not in value:
                raise missing().under(key)
        patterns = schema.get("patternProperties", {}).items()
        for key, member in value.items():
            at(key, self.check, schema.get("propertyNames", True), key)
            declared = [inner for pattern, inner in patterns if re.search(pattern, key)]
            if key in properties:
                declared.append(properties[key])
            for inner in declared or [schema.get("additionalProperties", True)]:
                at(key, self.check, inner, member)
        for key, inner in schema.get("dependentSchemas", {}).items():
            if key in value:
                self.check(inner, value)

    def _check_array(self, schema: dict[str, Any], value: list[Any]) -> None:
        prefix = schema.get("prefixItems", ())
        for index, item in enumerate(value):
            at(index, self.check, prefix[index] if index < len(prefix) else schema.get("items", True), item)
        if schema.get("uniqueItems"):
            all_distinct(value)
        if "contains" in schema and not any(self.accepts(schema["contains"], item) for item in value):
            raise Fault("has no item that satisfies `contains`")

    def _check_arms(self, arms: list[Schema], value: Any) -> None:
        faults = []
        for arm in arms:
            try:
                return self.check(arm, value)
            except Fault as fault:
                faults.append(fault)
        raise likeliest(faults)

    def _check_logic(self, schema: dict[str, Any], value: Any) -> None:
        for inner in schema.get("allOf", ()):
            self.check(inner, value)
        if "oneOf" in schema and sum(self.accepts(arm, value) for arm in schema["oneOf"]) != 1:
            raise Fault("must satisfy exactly one arm of `oneOf`")
        if "not" in schema and self.accepts(schema["not"], value):
            raise Fault("is excluded by `not`")
        if "if" in schema:
            self.check(schema.get("then" if self.accepts(schema["if"], value) else "else", True), value)


def _check_kind(schema: dict[str, Any], value: Any, kind: str) -> None:
    if "type" in schema:
        allowed = [schema["type"]] if isinstance(schema["type"], str) else schema["type"]
        whole = kind == "integer" or (kind == "number" and value.is_integer())
        if kind not in allowed and not (whole and ("integer" in allowed or "number" in allowed)):
            raise WrongKind(" or ".join(allowed), kind)
    if "const" in schema and not is_among(value, [schema["const"]]):
        raise WrongTag(to_json(schema["const"]).decode())
    if "enum" in schema and not is_among(value, schema["enum"]):
        raise WrongKind(f"one of {to_json(schema['enum']).decode()}")


def _check_number(schema: dict[str, Any], value: float) -> None:
    for keyword, (holds, words) in _NUMBER_BOUNDS.items():
        if keyword in schema and not holds(value, schema[keyword]):
            raise Fault(f"must be {words} {schema[keyword]}")
    if "multipleOf" in schema and not is_multiple(value, schema["multipleOf"]):
        raise Fault(f"must be a multiple of {schema['multipleOf']}")
