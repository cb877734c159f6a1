# cython: auto_pickle=True
"""What `model_dump` writes: pydantic's own dump, made to follow the wire."""

from copy import copy
from typing import Any

from pydantic_core import core_schema

from .class_names import is_of_subclass, models_in
from .messages import MESSAGE_CLASS, note_result_class
from .subclasses import refuse_own_fields

UNKNOWN_KEYS = "$unknownKeys"
"""With `round_trip`, the unknown keys that are spelt like a field's key are written under this one."""

_OPTIONS = ("mode", "include", "exclude", "context", "by_alias", "round_trip", "serialize_as_any")
_FILTERS = ("exclude_unset", "exclude_defaults", "exclude_none", "exclude_computed_fields")


class Dumper:
    """Dumps the values that are declared to be of one class.

    `fields_to_test` has the wire key, by attribute, of each field that pydantic writes even if it is absent.
    With `has_own_serializer`, pydantic calls the user's `model_serializer`, which may give such a field a value.
    """

    def __init__(self, declared: Any, fields_to_test: dict[str, str], has_own_serializer: bool) -> None:
        self._declared, self._layout = declared, declared.__layout__
        self._fields_to_test, self._has_own_serializer = fields_to_test, has_own_serializer
        self._is_users = getattr(declared, "__exact_class__", "") is None
        self._has_entries = hasattr(declared, "__entry_types__")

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
        if layout.class_unions or self._has_entries:
            self._refuse_own_fields_inside(value, info)
        if value.model_extra:
            value = self._without_shadowing_keys(value, info)
        data: Any = handler(value)
        if type(data) is not dict:  # A subclass's own serializer has made something else of it.
            return data
        if self._fields_to_test:
            fields, given = value.__dict__, value.model_fields_set
            for name, key in self._fields_to_test.items():
                held = fields.get(name)
                if (held is not None and name in given) or layout.is_present(name, held, given):
                    continue
                written = name if info.by_alias is False else key
                if self._has_own_serializer and layout.is_present(name, data.get(written), ()):
                    continue
                if written not in (value.model_extra or ()):
                    data.pop(written, None)
        if self._is_users:
            # No schema allows null for the fields that a user's subclass adds.
            known = {*layout.keys, *layout.attributes, *(value.model_extra or ())}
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

    def _refuse_own_fields_inside(self, model: Any, info: core_schema.SerializationInfo[Any]) -> None:
        """In an entry, and in a union whose arm has refused it, pydantic would write all of a subclass's fields."""
        is_message = hasattr(self._declared, "__protocol__")
        held = [model.model_extra] if self._has_entries else []
        for name in self._layout.class_unions:
            if _is_asked_for(name, info) and not (is_message and name == "result"):
                held.append(vars(model).get(name))
        for each in models_in(held):
            if is_of_subclass(each) and not hasattr(each, "__protocol__"):
                refuse_own_fields(each)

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
    # A dict may exclude only a part of a field.
    is_excluded = exclude.get(name) in (True, ...) if isinstance(exclude, dict) else name in (exclude or ())
    return (include is None or name in include) and not is_excluded
