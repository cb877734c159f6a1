"""Derives the JSON Schema of what pydantic serialises for a type."""

from __future__ import annotations

import re
from decimal import Decimal
from enum import Flag
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, JsonSchemaValue, JsonSchemaWarningKind
from pydantic_core import CoreSchema, core_schema, from_json, to_json

from ._runtime.faults import Fault
from ._structured_check import DEFS, Checker, check_schema, check_sendable, subschemas
from ._structured_nodes import CLASSES, Node, descendants, has_custom_serializer, is_secret

WRAPPER_KEY = "result"
_NULL = {"type": "null"}
_TEMPORAL = ("date", "time", "datetime", "timedelta")
_FINITE_DECIMAL = r"^-?[0-9]+(\.[0-9]+)?([Ee][+-]?[0-9]+)?$"


def output_schema(core: CoreSchema) -> tuple[dict[str, Any], bool]:
    """A schema with an object at its root, and whether values need wrapping to fit it."""
    if _has_bare_model(core):
        raise Fault("a bare `BaseModel` has no fields to send; name the class, or use `SerializeAsAny[BaseModel]`")
    schema = _Generator(by_alias=True).generate(core, mode="serialization")
    schema = from_json(to_json(schema))
    check_schema(schema)
    definitions = schema.get("$defs", {})
    checker = Checker(definitions)
    for each in subschemas(schema):
        # JSON keys are strings, whatever Python's were.
        if "propertyNames" in each and _resolved(each["propertyNames"], definitions).get("type", "string") != "string":
            del each["propertyNames"]
    for each in subschemas(schema):
        if "default" in each and not _can_send(checker, each, each["default"]):
            del each["default"]
    check_sendable(schema)

    root = _resolved(schema, definitions)
    if root.get("type") == "object":
        return root, False
    schema.pop("$defs", None)
    wrapper = {"type": "object", "properties": {WRAPPER_KEY: schema}, "required": [WRAPPER_KEY]}
    return ({"$defs": definitions, **wrapper} if definitions else wrapper), True


def _resolved(schema: Any, definitions: dict[str, Any]) -> dict[str, Any]:
    """`schema` with the definition that it refers to copied in."""
    resolved = dict(schema) if isinstance(schema, dict) else {}
    for _ in definitions:
        if "$ref" in resolved:
            resolved = {**definitions[resolved.pop("$ref").removeprefix(DEFS)], **resolved}
    return resolved


def _can_send(checker: Checker, schema: dict[str, Any], value: Any) -> bool:
    try:
        check_sendable(value)
    except Fault:
        return False
    return checker.accepts(schema, value)


def _has_bare_model(core: Any) -> bool:
    nodes, definitions = list(descendants(core)), core.get("definitions", ())
    refs = {node["ref"] for node in definitions if node.get("cls") is BaseModel}
    uses = (node for node in nodes if node.get("schema_ref") in refs or (node.get("cls") is BaseModel and not refs))
    return any("serialization" not in node for node in uses)


def _has_untyped_serializer(schema: Any) -> bool:
    """Whether a user's function, which does not say what it returns, takes the place of the value."""
    serializer = schema.get("serialization", {})
    # One that wraps a whole class usually adds keys to it. The class keeps its schema, and payloads are held to it.
    wraps_class = serializer.get("type") == "function-wrap" and schema["type"] in (*CLASSES, "typed-dict")
    return has_custom_serializer(schema) and "return_schema" not in serializer and not wraps_class


def _is_nullable(schema: Node) -> bool:
    return schema["type"] == "nullable" or ("schema" in schema and _is_nullable(schema["schema"]))


class _Generator(GenerateJsonSchema):
    """Pydantic's serialisation schema, corrected wherever it would reject what pydantic writes for a good value."""

    ignored_warning_kinds: set[JsonSchemaWarningKind] = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012

    @property
    def mode(self) -> JsonSchemaMode:
        return "serialization"  # Whatever `json_schema_mode_override` says.

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False  # It would only repeat the key.

    def field_is_present(self, field: Any) -> bool:
        return super().field_is_present(field) and not field.get("init_only")

    def field_is_required(self, field: Any, total: bool) -> bool:
        omissible = field["type"] == "typed-dict-field" and not field.get("required", total)
        return super().field_is_required(field, total) and not omissible and not field.get("serialization_exclude_if")

    def generate_inner(self, schema: Any) -> JsonSchemaValue:
        if is_secret(schema):
            schema = {**schema, "serialization": {**schema["serialization"], "return_schema": core_schema.str_schema()}}
        if _has_untyped_serializer(schema):
            schema = {**schema, "serialization": {**schema["serialization"], "return_schema": core_schema.any_schema()}}
        if (
            schema["type"] in _TEMPORAL
            and "serialization" not in schema
            and self._config.ser_json_temporal != "iso8601"
        ):
            schema = {"type": "float", **{key: schema[key] for key in ("ref", "metadata") if key in schema}}
        result = super().generate_inner(schema)
        skips_none = schema.get("serialization", {}).get("when_used", "").endswith("unless-none")
        if skips_none and "ref" not in schema and _is_nullable(schema) and _NULL not in result.get("anyOf", ()):
            return {"anyOf": [result, dict(_NULL)]}
        return result

    def update_with_validations(self, json_schema: JsonSchemaValue, core_schema: Any, mapping: dict[str, str]) -> None:
        super().update_with_validations(json_schema, core_schema, mapping)
        json_schema.update({key: float(bound) for key, bound in json_schema.items() if isinstance(bound, Decimal)})

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        result = super().str_schema(schema)
        pattern = schema.get("pattern")
        if isinstance(pattern, re.Pattern) and pattern.flags != re.UNICODE:
            del result["pattern"]  # JSON Schema has no flags, and without them it is another pattern.
        return result

    def bytes_schema(self, schema: core_schema.BytesSchema) -> JsonSchemaValue:
        # The limits count bytes, not the characters that stand for them.
        return super().bytes_schema(core_schema.bytes_schema())

    def float_schema(self, schema: core_schema.FloatSchema) -> JsonSchemaValue:
        result = super().float_schema(schema)
        if result.get("multipleOf", 1) % 1:
            del result["multipleOf"]  # Clients divide in floating point, and find that 0.3 is no multiple of 0.1.
        return result

    def decimal_schema(self, schema: core_schema.DecimalSchema) -> JsonSchemaValue:
        return {"type": "string"} if schema.get("allow_inf_nan") else {"type": "string", "pattern": _FINITE_DECIMAL}

    def enum_schema(self, schema: core_schema.EnumSchema) -> JsonSchemaValue:
        result = super().enum_schema(schema)
        if issubclass(schema["cls"], Flag):
            del result["enum"]  # Combinations are values too.
        return result

    def tagged_union_schema(self, schema: core_schema.TaggedUnionSchema) -> JsonSchemaValue:
        # The tag may be computed or excluded, so a payload can match more arms than the one that `oneOf` allows.
        return {"anyOf": super().tagged_union_schema(schema)["oneOf"]}

    def is_subclass_schema(self, schema: core_schema.IsSubclassSchema) -> JsonSchemaValue:
        return self.handle_invalid_for_json_schema(schema, "a class")
