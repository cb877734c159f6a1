"""Passes a good payload quickly: by a pydantic-core validator made from the schema, or by proof that none is needed.

The validator may refuse a valid payload (`5.0` as an integer) but never passes an invalid one. `Checker` has the
last word.
"""

from __future__ import annotations

from functools import partial
from typing import Any, cast

from pydantic_core import CoreSchema, SchemaValidator, core_schema

from ._structured_check import KEYWORDS, Checker, Schema

_BOUNDS = {"minimum": "ge", "maximum": "le", "exclusiveMinimum": "gt", "exclusiveMaximum": "lt"}
_SCALARS: dict[str, tuple[str, dict[str, str]]] = {
    "null": ("none", {}),
    "boolean": ("bool", {}),
    "integer": ("int", _BOUNDS),
    "number": ("float", _BOUNDS),
    "string": ("str", {"minLength": "min_length", "maxLength": "max_length"}),
}
_EXACT_FLOATS = 2**53
_STRUCTURE = {"type", "items", "properties", "required", "additionalProperties"}
_NO_RULES: dict[str, Any] = {}


def screen(schema: dict[str, Any], checker: Checker) -> SchemaValidator:
    """A validator whose `isinstance_python` is true only for JSON that satisfies `schema`."""
    definitions = [{**_compile(each, checker), "ref": ref} for ref, each in checker.definitions.items()]
    root = core_schema.definitions_schema(_compile(schema, checker), cast("list[CoreSchema]", definitions))
    return SchemaValidator(root, {"strict": True, "cache_strings": False})


def is_implied(shape: dict[str, Any], schema: Schema, checker: Checker) -> bool:
    """True only if all JSON that satisfies `shape`, a writer's account of what it writes, satisfies `schema`."""
    assumed: dict[tuple[int, int], None] = {}

    def implies(shape: Schema, schema: Schema) -> bool:
        if shape is False or isinstance(schema, bool):
            return shape is False or schema is True
        if (id(shape), id(schema)) in assumed:
            return True
        before = len(assumed)
        assumed[id(shape), id(schema)] = None  # For a recursive type. What rested on it falls with it.
        if compare(_NO_RULES if shape is True else shape, schema):
            return True
        while len(assumed) > before:
            assumed.popitem()
        return False

    def compare(shape: dict[str, Any], schema: dict[str, Any]) -> bool:
        rules = KEYWORDS & schema.keys()
        if not rules:
            return True
        if "anyOf" in shape:
            return all(implies(arm, schema) for arm in shape["anyOf"])
        if "enum" in shape:
            return all(checker.accepts(schema, each) for each in shape["enum"])
        if rules == {"$ref"}:
            return implies(shape, checker.definitions[schema["$ref"]])
        if rules == {"anyOf"}:
            return any(implies(shape, arm) for arm in schema["anyOf"])
        if "type" not in shape or schema.get("type") != shape["type"] or not rules <= _STRUCTURE:
            return False
        if shape["type"] != "object":
            return implies(shape.get("items", True), schema.get("items", True))
        written, allowed = shape.get("properties", {}), schema.get("properties", {})
        other_written, other_allowed = (each.get("additionalProperties", True) for each in (shape, schema))
        return (
            set(schema.get("required", ())) <= set(shape.get("required", ()))
            and implies(other_written, other_allowed)
            and all(
                implies(written.get(key, other_written), allowed.get(key, other_allowed)) for key in written | allowed
            )
        )

    return implies(shape, schema)


def _compile(schema: Schema, checker: Checker) -> CoreSchema:
    if schema is True:
        return core_schema.any_schema()
    native = schema is not False and _native({key: schema[key] for key in KEYWORDS & schema.keys()}, checker)
    return native or core_schema.no_info_plain_validator_function(partial(_ask, checker, schema))


def _ask(checker: Checker, schema: Schema, value: Any) -> None:
    if not checker.accepts(schema, value):
        raise ValueError


def _native(rules: dict[str, Any], checker: Checker) -> CoreSchema | None:
    """The core schema that enforces every one of `rules`, if there is one."""
    if not rules:
        return core_schema.any_schema()
    if rules.keys() == {"$ref"}:
        return core_schema.definition_reference_schema(rules["$ref"])
    if rules.keys() == {"anyOf"}:
        return _union(rules["anyOf"], checker)
    kind = rules.pop("type", None)
    if kind == "object":
        return _object(rules, checker)
    if kind == "array":
        return _array(rules, checker)
    if kind == "string" and rules.keys() in ({"const"}, {"enum"}):
        strings = [each for each in rules.get("enum", [rules.get("const")]) if isinstance(each, str)]
        return core_schema.literal_schema(strings) if strings else None
    if not isinstance(kind, str):
        return None
    name, options = _SCALARS[kind]
    numbers = (int, float) if kind == "number" else (int,)
    if all(key in options and type(limit) in numbers and abs(limit) < _EXACT_FLOATS for key, limit in rules.items()):
        return cast("CoreSchema", {"type": name, **{options[key]: limit for key, limit in rules.items()}})
    return None


def _object(rules: dict[str, Any], checker: Checker) -> CoreSchema | None:
    properties, required = rules.pop("properties", {}), rules.pop("required", ())
    others = rules.pop("additionalProperties", None)
    if rules or any(key not in properties for key in required):
        return None
    anything = others in (None, True, {})
    if not properties:
        return (
            core_schema.is_instance_schema(dict)
            if anything
            else core_schema.dict_schema(None, _compile(others, checker))
        )
    return core_schema.typed_dict_schema(
        {
            key: core_schema.typed_dict_field(_compile(inner, checker), required=key in required)
            for key, inner in properties.items()
        },
        extra_behavior="ignore" if anything else "allow",
        extras_schema=None if anything else _compile(others, checker),
        # A typed-dict does not inherit its parent's config.
        config={"strict": True},
    )


def _array(rules: dict[str, Any], checker: Checker) -> CoreSchema | None:
    least, most = int(rules.pop("minItems", 0)), rules.pop("maxItems", None)
    prefix, items = rules.pop("prefixItems", ()), rules.pop("items", True)
    if rules or (prefix and not least == most == len(prefix)):
        return None
    if prefix:
        return core_schema.tuple_schema([_compile(each, checker) for each in prefix], strict=False)
    most = None if most is None else int(most)
    return core_schema.list_schema(_compile(items, checker), min_length=least, max_length=most, fail_fast=True)


def _union(arms: list[Schema], checker: Checker) -> CoreSchema:
    if len(arms) > 1 and (null := {"type": "null"}) in arms:
        return core_schema.nullable_schema(_union([arm for arm in arms if arm != null] or [null], checker))
    choices = [_compile(arm, checker) for arm in arms]
    marks = {index: mark for index, arm in enumerate(arms) if (mark := _marks(arm, checker))}
    # A validator goes on past its first error, so the wrong arms of a recursive union would take exponential time.
    for index, mark in marks.items() if len(marks) > 1 else ():
        choices[index] = core_schema.chain_schema([mark, choices[index]])
    return core_schema.union_schema(
        [*choices], mode="left_to_right", custom_error_type="no_arm", custom_error_message=""
    )


def _marks(arm: Schema, checker: Checker) -> CoreSchema | None:
    """Checks only what tells an object from others, its tags and required keys, and hands it on with the same keys."""
    if isinstance(arm, dict) and "$ref" in arm:
        arm = checker.definitions[arm["$ref"]]
    if isinstance(arm, bool) or arm.get("type") != "object":
        return None
    required, anything = arm.get("required", ()), core_schema.any_schema()
    fields = {key: core_schema.typed_dict_field(anything) for key in required}
    for key, inner in arm.get("properties", {}).items():
        if isinstance(inner, dict) and isinstance(inner.get("const"), str):
            fields[key] = core_schema.typed_dict_field(
                core_schema.literal_schema([inner["const"]]), required=key in required
            )
    return core_schema.typed_dict_schema(fields, extra_behavior="allow")
