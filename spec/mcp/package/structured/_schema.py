"""Derives the JSON Schema of what pydantic serialises for a type, and of what it reads."""

from __future__ import annotations

from contextlib import suppress
from decimal import Decimal
from enum import Flag
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, JsonSchemaValue, JsonSchemaWarningKind
from pydantic_core import core_schema, from_json, to_json

from ._check import DEFS, resolved, subschemas, validator_for
from ._nodes import CLASSES, TEMPORAL, VALIDATORS, Node, descendants, has_custom_serializer, is_secret
from ._patterns import is_portable, published_pattern

WRAPPER_KEY = "result"
_NULL = {"type": "null"}
DECIMAL_TEXT = {"type": "string", "pattern": r"^-?[0-9]+(\.[0-9]+)?([Ee][+-]?[0-9]+)?$"}
_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_GUARANTEED_FORMAT = "x-guaranteed-format"
_UNSUPPORTED = {
    *("$id", "$anchor", "$dynamicAnchor", "$dynamicRef", "$recursiveAnchor", "$recursiveRef", "$vocabulary"),
    *("additionalItems", "dependencies", "maxContains", "minContains", "unevaluatedItems", "unevaluatedProperties"),
}
"""Clients disagree on these, as some read every schema as draft 7."""


def output_schema(core: Any) -> tuple[dict[str, Any], bool]:
    """A schema with an object at its root, and whether values need wrapping to fit it."""
    if _has_bare_model(core):
        raise TypeError("a bare `BaseModel` has no fields to send; name the class, or use `SerializeAsAny[BaseModel]`")
    schema = _published(_OutputGenerator(by_alias=True).generate(core, mode="serialization"))
    for each in subschemas(schema):
        each.pop("format", None)
        if _GUARANTEED_FORMAT in each:
            each["format"] = each.pop(_GUARANTEED_FORMAT)
    definitions = schema.get("$defs", {})
    root = resolved(schema, definitions)
    if root.get("type") == "object":
        return root, False
    schema.pop("$defs", None)
    wrapper = {"type": "object", "properties": {WRAPPER_KEY: schema}, "required": [WRAPPER_KEY]}
    return ({"$defs": definitions, **wrapper} if definitions else wrapper), True


def input_schema(core: Any) -> dict[str, Any]:
    if _has_bare_model(core):
        raise TypeError("a bare `BaseModel` has no fields to read; name the class")
    schema = _published(_InputGenerator(by_alias=True).generate(core, mode="validation"))
    return resolved(schema, schema.get("$defs", {}))


def _published(generated: JsonSchemaValue) -> dict[str, Any]:
    """Pydantic's schema as plain JSON that every client reads alike."""
    schema: dict[str, Any] = from_json(to_json(generated))
    definitions = schema.get("$defs", {})
    for each in subschemas(schema):
        _check_keywords(each, definitions)
        # JSON keys are strings, whatever Python's were.
        if "propertyNames" in each and resolved(each["propertyNames"], definitions).get("type", "string") != "string":
            del each["propertyNames"]
    for each in subschemas(schema):
        if "default" in each and not _accepts({"$defs": definitions, **each}, each["default"]):
            del each["default"]
    if not _is_finite(schema):
        raise TypeError("a number must be finite")
    validator_for(schema)
    return schema


def _check_keywords(schema: dict[str, Any], definitions: dict[str, Any]) -> None:
    """Only keywords that the user added can fail here."""
    for keyword in schema.keys() & _UNSUPPORTED:
        raise TypeError(f"clients disagree on `{keyword}`")
    if schema.get("$schema", _DIALECT) != _DIALECT:
        raise TypeError(f"`$schema` must be {_DIALECT}")
    if "$ref" in schema and schema["$ref"] not in {DEFS + name for name in definitions}:
        raise TypeError(f"{schema['$ref']!r} is not one of the schema's own definitions")
    for pattern in (schema.get("pattern", ""), *schema.get("patternProperties", ())):
        if not is_portable(pattern):
            raise TypeError(f"Python or JavaScript clients cannot read the pattern {pattern!r}")


def _is_finite(value: Any) -> bool:
    return to_json(value) == to_json(value, inf_nan_mode="null")


def _accepts(schema: dict[str, Any], value: Any) -> bool:
    return _is_finite(value) and validator_for(schema).is_valid(value)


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


def _mend_limits(schema: dict[str, Any], has_serializer: bool) -> None:
    """Pydantic publishes a limit that follows a validator or a union under a keyword that nothing would enforce."""
    for name, keyword in GenerateJsonSchema.ValidationsMapping.numeric.items():
        bound = schema.pop(name, None)
        if bound is None or has_serializer or schema.get("type") == "string":
            continue  # It is no bound on a number that is sent.
        with suppress(ValueError):  # Pydantic has made text of a `Decimal`, and of a date too.
            number = float(bound) if isinstance(bound, str) else bound
            if keyword != "multipleOf" or not number % 1:
                schema[keyword] = number
    for end in ("min", "max"):
        for kind, counted in (("array", "Items"), ("object", "Properties")):
            if f"{end}Length" in schema and schema.get("type", kind) == kind and not has_serializer:
                schema[end + counted] = schema[f"{end}Length"]


def _is_nullable(schema: Node) -> bool:
    return schema["type"] == "nullable" or ("schema" in schema and _is_nullable(schema["schema"]))


class _Generator(GenerateJsonSchema):
    """The corrections to pydantic's schema that hold for both input and output."""

    ignored_warning_kinds: set[JsonSchemaWarningKind] = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012

    def generate_inner(self, schema: Any) -> JsonSchemaValue:
        result = super().generate_inner(schema)
        if schema["type"] in VALIDATORS:
            is_rewritten = self.mode == "serialization" and has_custom_serializer(schema)
            _mend_limits(self.resolve_ref_schema(result) if "ref" in schema else result, is_rewritten)
        return result

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False  # It would only repeat the key.

    def update_with_validations(self, json_schema: JsonSchemaValue, core_schema: Any, mapping: dict[str, str]) -> None:
        super().update_with_validations(json_schema, core_schema, mapping)
        json_schema.update({key: float(bound) for key, bound in json_schema.items() if isinstance(bound, Decimal)})

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        result = super().str_schema(schema)
        if result.pop("pattern", None) and (pattern := published_pattern(schema.get("pattern", ""))):
            result["pattern"] = pattern
        return result

    def bytes_schema(self, schema: core_schema.BytesSchema) -> JsonSchemaValue:
        # The limits count bytes, not the characters that stand for them.
        return super().bytes_schema(core_schema.bytes_schema())

    def float_schema(self, schema: core_schema.FloatSchema) -> JsonSchemaValue:
        result = super().float_schema(schema)
        if result.get("multipleOf", 1) % 1:
            del result["multipleOf"]  # Clients divide in floating point, and find that 0.3 is no multiple of 0.1.
        return result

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


class _OutputGenerator(_Generator):
    """Pydantic's serialisation schema, corrected wherever it would reject what pydantic writes for a good value."""

    @property
    def mode(self) -> JsonSchemaMode:
        return "serialization"  # Whatever `json_schema_mode_override` says.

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
        if schema["type"] in TEMPORAL and "serialization" not in schema and self._config.ser_json_temporal != "iso8601":
            schema = {"type": "float", **{key: schema[key] for key in ("ref", "metadata") if key in schema}}
        result = super().generate_inner(schema)
        skips_none = schema.get("serialization", {}).get("when_used", "").endswith("unless-none")
        if skips_none and "ref" not in schema and _is_nullable(schema) and _NULL not in result.get("anyOf", ()):
            return {"anyOf": [result, dict(_NULL)]}
        return result

    def date_schema(self, schema: core_schema.DateSchema) -> JsonSchemaValue:
        return {"type": "string", _GUARANTEED_FORMAT: "date"}

    def datetime_schema(self, schema: core_schema.DatetimeSchema) -> JsonSchemaValue:
        is_aware = schema.get("tz_constraint", "naive") != "naive"
        return {"type": "string", _GUARANTEED_FORMAT: "date-time"} if is_aware else {"type": "string"}

    def uuid_schema(self, schema: core_schema.UuidSchema) -> JsonSchemaValue:
        return {"type": "string", _GUARANTEED_FORMAT: "uuid"}

    def decimal_schema(self, schema: core_schema.DecimalSchema) -> JsonSchemaValue:
        return {"type": "string"} if schema.get("allow_inf_nan") else dict(DECIMAL_TEXT)


class _InputGenerator(_Generator):
    @property
    def mode(self) -> JsonSchemaMode:
        return "validation"

    def field_is_present(self, field: Any) -> bool:
        return super().field_is_present(field) and field.get("init") is not False

    def datetime_schema(self, schema: core_schema.DatetimeSchema) -> JsonSchemaValue:
        # The formats `date-time` and `time` demand an offset from UTC.
        return {"type": "string"} if schema.get("tz_constraint") == "naive" else super().datetime_schema(schema)

    def time_schema(self, schema: core_schema.TimeSchema) -> JsonSchemaValue:
        return {"type": "string"}

    def decimal_schema(self, schema: core_schema.DecimalSchema) -> JsonSchemaValue:
        return {"anyOf": [super().decimal_schema(schema)["anyOf"][0], dict(DECIMAL_TEXT)]}
