"""What `model_dump` writes: pydantic's own dump, made to follow the wire."""

from copy import copy
from functools import partial
from operator import is_
from typing import Any

from pydantic_core import core_schema

from .messages import MESSAGE_CLASS, note_result_class
from .subclasses import refuse_own_fields

UNKNOWN_KEYS = "$unknownKeys"
"""With `round_trip`, the unknown keys that are spelt like a field's key are written under this one."""

_OPTIONS = ("mode", "include", "exclude", "context", "by_alias", "round_trip", "serialize_as_any")
_FILTERS = ("exclude_unset", "exclude_defaults", "exclude_none", "exclude_computed_fields")
_IS_NONE = partial(is_, None)


def add_serializer(declared: Any, schema: Any) -> None:
    """Make the core schema of a class dump it as the wire has it."""
    inner, layout = schema, declared.__layout__
    while inner["type"] != "model-fields" and "schema" in inner:
        inner = inner["schema"]
    doubtful = dict(layout.keys)
    # For most fields, None means absent and all else means present, so pydantic can leave them out by itself.
    for name, field in inner.get("fields", {}).items():
        if name in layout.keys and name not in layout.nullable and "default" in field["schema"]:
            is_simple = name in layout.tags or layout.defaults[name] is None
            if is_simple and field.setdefault("serialization_exclude_if", _IS_NONE) is _IS_NONE:
                del doubtful[name]
    dump = Dumper(declared, doubtful).dump
    serializer = core_schema.wrap_serializer_function_ser_schema(dump, info_arg=True, return_schema=already_dumped())
    schema.setdefault("serialization", serializer)


def without_serializer(schema: Any) -> Any:
    """The core schema from which a JSON Schema is made. pydantic would describe the dump as any value."""
    function = schema.get("serialization", {}).get("function")
    is_ours = isinstance(getattr(function, "__self__", None), Dumper)
    return {key: member for key, member in schema.items() if not (is_ours and key == "serialization")}


def already_dumped() -> core_schema.CoreSchema:
    """A schema that hands on a finished dump. Any other would copy it all again, for each model that it lies in.

    A serializer that is for JSON only leaves a value alone in Python mode. In JSON mode pydantic always makes the copy.
    """
    untouched = core_schema.any_schema(serialization=core_schema.to_string_ser_schema(when_used="json"))
    copied = core_schema.plain_serializer_function_ser_schema(_same, when_used="json")
    return core_schema.with_default_schema(untouched, serialization=copied)


def _same(data: Any) -> Any:
    return data


class Dumper:
    """Dumps the values that are declared to be of one class.

    `doubtful` has the wire key, by attribute, of each field that pydantic writes even if it is absent.
    """

    def __init__(self, declared: Any, doubtful: dict[str, str]) -> None:
        self._declared, self._layout, self._doubtful = declared, declared.__layout__, doubtful
        self._is_users = getattr(declared, "__exact_class__", "") is None

    def __reduce__(self) -> tuple[Any, ...]:
        """A user's model may be pickled with its core schema, and a compiled class does not pickle by itself."""
        return Dumper, (self._declared, self._doubtful)

    def dump(
        self,
        value: Any,
        handler: core_schema.SerializerFunctionWrapHandler,
        info: core_schema.SerializationInfo[Any],
    ) -> Any:
        declared = self._declared
        layout = self._layout
        if type(value) is not declared:
            return _dump_by_own_class(value, declared, info) if isinstance(value, declared) else handler(value)
        if unknown := value.model_extra:
            value = self._without_shadowing_keys(value, info)
            unknown = value.model_extra
        data: Any = handler(value)
        if type(data) is not dict:  # A subclass's own serializer has made something else of it.
            return data
        if self._doubtful:
            fields, given = value.__dict__, value.model_fields_set
            for name, key in self._doubtful.items():
                held = fields.get(name)
                if (held is not None and name in given) or layout.is_present(name, held, given):
                    continue
                if (written := name if info.by_alias is False else key) not in unknown:
                    data.pop(written, None)
        if self._is_users:
            # No schema allows null for the fields that a user's subclass adds.
            known = layout.keys.keys() | layout.attributes.keys() | unknown.keys()
            data = {key: member for key, member in data.items() if member is not None or key in known}
        if info.round_trip:
            if "__protocol__" in vars(declared):
                note_result_class(value, data)
            elif "." in layout.name and hasattr(declared, "__protocol__"):
                data[MESSAGE_CLASS] = layout.name
        if layout.tags and (info.exclude_unset or info.exclude_defaults):
            for name in layout.tags:
                if (tag := vars(value).get(name)) is not None and _is_asked_for(name, info):
                    data.setdefault(name if info.by_alias is False else layout.keys[name], tag)
        return data

    def _without_shadowing_keys(self, model: Any, info: core_schema.SerializationInfo[Any]) -> Any:
        """An unknown key that is spelt like a field's gives way to the field. With `round_trip`, it is set aside."""
        layout, unknown, shadowing = self._layout, model.model_extra, {}
        fields, given, by_name = vars(model), model.model_fields_set, info.by_alias is False
        for name, key in layout.keys.items():
            written = name if by_name else key
            if written in unknown and (info.round_trip or layout.is_present(name, fields.get(name), given)):
                shadowing[written] = unknown[written]
        if shadowing:
            model = copy(model)
            for key in shadowing:
                del model.model_extra[key]
            if info.round_trip:
                model.model_extra[UNKNOWN_KEYS] = shadowing
        return model


def _dump_by_own_class(value: Any, declared: Any, info: core_schema.SerializationInfo[Any]) -> Any:
    """pydantic would write a subclass as the declared class, and so undo what the subclass hides or adds."""
    if not hasattr(declared, "__protocol__"):  # A message may have fields of its own.
        refuse_own_fields(value)
    return value.model_dump(**{name: getattr(info, name) for name in (*_OPTIONS, *_FILTERS)})


def _is_asked_for(name: str, info: core_schema.SerializationInfo[Any]) -> bool:
    include: Any = info.include
    exclude: Any = info.exclude
    return (include is None or name in include) and (exclude is None or name not in exclude)
