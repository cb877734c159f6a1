"""What `model_dump` writes: pydantic's own dump, made to follow the wire."""

from copy import copy
from typing import Any

from pydantic_core import core_schema

from .messages import MESSAGE_CLASS, note_result_class
from .subclasses import refuse_own_fields

UNKNOWN_KEYS = "$unknownKeys"
"""With `round_trip`, the unknown keys that are spelt like a field's key are written under this one."""

_OPTIONS = ("mode", "include", "exclude", "context", "by_alias", "round_trip", "serialize_as_any")
_FILTERS = ("exclude_unset", "exclude_defaults", "exclude_none", "exclude_computed_fields")


def dump(
    declared: Any,
    value: Any,
    handler: core_schema.SerializerFunctionWrapHandler,
    info: core_schema.SerializationInfo[Any],
) -> Any:
    if type(value) is not declared:
        return _dump_by_own_class(value, declared, info) if isinstance(value, declared) else handler(value)
    layout, fields, given, unknown = value.__layout__, vars(value), value.model_fields_set, value.model_extra
    absent: list[str] = []
    shadowing: dict[str, Any] = {}
    by_name = info.by_alias is False
    for name, key in layout.keys.items():
        written, held = name if by_name else key, fields.get(name)
        is_present = (held is not None or name in given) and layout.is_present(name, held, given)
        if written in unknown and (is_present or info.round_trip):
            shadowing[written] = unknown[written]
        if not is_present and (written not in unknown or info.round_trip):
            absent.append(written)
    if shadowing:
        value = copy(value)
        for key in shadowing:
            del value.model_extra[key]
        if info.round_trip:
            value.model_extra[UNKNOWN_KEYS] = shadowing
    data: Any = handler(value)
    if type(data) is dict:  # A subclass's own serializer may have made something else of it.
        for written in absent:
            data.pop(written, None)
        if getattr(declared, "__exact_class__", "") is None:
            # No schema allows null for the fields that a user's subclass adds.
            known = layout.keys.keys() | layout.attributes.keys() | unknown.keys()
            data = {key: member for key, member in data.items() if member is not None or key in known}
        if info.round_trip and "__protocol__" in vars(declared):
            note_result_class(value, data)
        elif info.round_trip and "." in layout.name and hasattr(declared, "__protocol__"):
            data[MESSAGE_CLASS] = layout.name
        if layout.tags and (info.exclude_unset or info.exclude_defaults):
            for name in layout.tags:
                if fields.get(name) is not None and _is_asked_for(name, info):
                    data.setdefault(name if by_name else layout.keys[name], fields[name])
    return data


def _dump_by_own_class(value: Any, declared: Any, info: core_schema.SerializationInfo[Any]) -> Any:
    """pydantic would write a subclass as the declared class, and so undo what the subclass hides or adds."""
    if not hasattr(declared, "__protocol__"):  # A message may have fields of its own.
        refuse_own_fields(value)
    return value.model_dump(**{name: getattr(info, name) for name in (*_OPTIONS, *_FILTERS)})


def _is_asked_for(name: str, info: core_schema.SerializationInfo[Any]) -> bool:
    include: Any = info.include
    exclude: Any = info.exclude
    return (include is None or name in include) and (exclude is None or name not in exclude)
