"""Converts the types that have named fields: `TypedDict`s, models and dataclasses."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from operator import attrgetter
from typing import Any

from pydantic_core import MISSING, PydanticOmit, SchemaValidator, ValidationError

from .._runtime.faults import MISSING_KEY
from ._errors import HIDDEN, Refusal, WrongType, first_refusal
from ._nodes import ANY, Node, body_of, class_of, descendants, fields_of, schemas
from ._read import input_keys
from ._unions import LOST, MENDED, Conversion, Convert
from ._values import STR, as_dict, as_list, before, by_type, exact_or

_OWNER, _EXTRAS = "\0owner", "\0extras"


def record(node: Node, schema_for: Callable[[Node, str], Any], as_owner: Convert) -> Any:
    """A `TypedDict` schema that reads each field by its name, and puts it under the key that it is sent with."""
    body, kind = body_of(node), node["type"]
    stored = {name: field for name, field in fields_of(node).items() if not field.get("init_only")}
    declared = stored | {each["property_name"]: each for each in body.get("computed_fields", ())}
    fields: dict[str, Any] = {}
    for name, field in declared.items():
        key = str.__str__(field.get("serialization_alias") or field.get("alias") or name)
        if not field.get("serialization_exclude"):
            if key in fields:
                raise TypeError(f"two fields are sent as {key!r}")
            fields[key] = _field(name, field, schema_for)
    needs_owner = any(field["validation_alias"] == _OWNER for field in fields.values())
    extra = node.get("extra_behavior") or node.get("config", {}).get("extra_fields_behavior")
    has_extras = extra == "allow" and kind != "dataclass"
    if has_extras:
        extras = schemas.dict_schema(STR, schema_for(body.get("extras_schema", ANY), ""))
        fields[HIDDEN] = schemas.typed_dict_field(extras, validation_alias=_EXTRAS)
    exact = None if kind == "typed-dict" else node["cls"] if kind == "model" else class_of(node)

    def values_of(value: Any, state: Conversion) -> Any:
        owner = value if type(value) is exact else as_owner(value, state)
        if kind == "model":
            values = owner.__dict__
        elif kind == "dataclass":
            values = {name: getattr(owner, name) for name in stored if hasattr(owner, name)}
        else:
            values = owner
            state.cost += 0 if has_extras else LOST * len(values.keys() - stored.keys())
        if has_extras:
            others = owner.model_extra if kind == "model" else {key: owner[key] for key in owner if key not in stored}
            values = {**values, _EXTRAS: others or {}}
        return {**values, _OWNER: owner} if needs_owner else values

    def merge_extras(converted: dict[str, Any]) -> dict[str, Any]:
        others: dict[str, Any] = converted.pop(HIDDEN)
        for key in others.keys() & fields.keys():
            raise Refusal("an extra value has the key of a field").under(key)
        return converted | others

    schema = schemas.typed_dict_schema(fields, config={"loc_by_alias": False})
    if kind == "model" and not has_extras and not needs_owner:
        stored_values = schemas.no_info_plain_validator_function(attrgetter("__dict__"))
        return schemas.chain_schema([exact_or(by_type({node["cls"]: stored_values}), values_of), schema])
    schema = before(values_of, schema)
    return schemas.no_info_after_validator_function(merge_extras, schema) if has_extras else schema


def _field(name: str, field: Node, schema_for: Callable[[Node, str], Any]) -> Any:
    schema, required = schema_for(field.get("schema") or field["return_schema"], name), field.get("required", True)
    exclude_if, nodes = field.get("serialization_exclude_if"), list(descendants(field))

    def unless_omitted(value: Any, state: Conversion) -> Any:
        if value is MISSING or (exclude_if and exclude_if(value)):
            raise PydanticOmit
        return value

    def from_owner(owner: Any, state: Conversion) -> Any:
        state.owner = owner
        if field["type"] == "computed-field":
            return getattr(owner, name)
        values = owner if field["type"] == "typed-dict-field" else getattr(owner, "__dict__", {})
        if name not in values and field["type"] != "dataclass-field":
            raise Refusal(MISSING_KEY) if required else PydanticOmit
        return values[name] if name in values else getattr(owner, name)

    if exclude_if or any(each["type"] == "missing-sentinel" or each.get("default") is MISSING for each in nodes):
        schema = before(unless_omitted, schema)
    if field["type"] == "computed-field" or any(each.get("is_field_serializer") for each in nodes):
        return schemas.typed_dict_field(before(from_owner, schema), validation_alias=_OWNER)
    return schemas.typed_dict_field(schema, required=required, validation_alias=str.__str__(name))


def owner_for(node: Node, make_reader: Callable[[], SchemaValidator]) -> Convert:
    """Gives the dict or instance that holds the fields. A dict for a class is validated into an instance."""
    return as_dict if node["type"] == "typed-dict" else partial(_as_instance, node, make_reader)


def _as_instance(node: Node, make_reader: Callable[[], SchemaValidator], value: Any, state: Conversion) -> Any:
    cls = class_of(node)
    if isinstance(value, cls):
        lineage = type(value).__mro__
        state.cost += MENDED * (type(value) is not node["cls"]) * (lineage.index(cls) if cls in lineage else 1)
        return value
    state.cost += MENDED
    if node.get("root_model"):
        return node["cls"].model_construct(value)
    if not isinstance(value, Mapping):
        raise WrongType(cls.__name__, value)
    try:
        instance = make_reader().validate_python(_drained(value, state) if state.in_union else value)
    except ValidationError as error:
        raise first_refusal(error)  # noqa: B904 - The cause that it has is the user's own error.
    known = {
        key
        for name, field in fields_of(node).items()
        for key in (*input_keys(name, field), field.get("serialization_alias"))
    }
    state.cost += LOST * len(value.keys() - known - set(getattr(instance, "model_extra", None) or ()))
    return instance


def _drained(value: Any, state: Conversion) -> Any:
    """`value` with lists for its iterators, which pydantic would leave empty for the next arm of a union."""
    if type(value) is dict:
        return {key: _drained(each, state) for key, each in value.items()}
    if type(value) is list or isinstance(value, Iterator):
        return [_drained(each, state) for each in as_list(list, value, state)]
    return value
