# cython: binding=True
"""What runs while pydantic builds a version-free model, from a constructor's arguments or from data."""

from collections.abc import Mapping
from functools import cache
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from .by_hand import given_by_hand, has_special_value
from .class_names import VersionFree
from .dumping import UNKNOWN_KEYS
from .entries import type_entries
from .internals import for_hand_building, validate_into
from .layout import Layout
from .messages import validate_message
from .record import check_tags, restore_unknown_keys
from .special import Flag

if TYPE_CHECKING:
    from pydantic import ValidationInfo

_BY_HAND: Mapping[str, Any] = MappingProxyType({})
"""The validation context of a constructor, which takes attributes as well as wire keys, at any depth."""


class Building(VersionFree):
    """These methods of `Model` stand in a plain class, since pydantic refuses a compiled method in a model's body."""

    __slots__ = ()

    if not TYPE_CHECKING:  # Type checkers make the constructor's signature from the fields.

        @for_hand_building
        def __init__(self, /, **values):
            layout = self.__layout__
            if layout.has_ambiguous_name:
                return validate_into(self, given_by_hand(layout, values), None, False)
            # A class with a nullable field has a validator for this.
            if not layout.nullable and has_special_value(values):
                values = given_by_hand(layout, values)
            return validate_into(self, values, _BY_HAND, True)

    def model_post_init(self: Any, context: Any, /) -> None:
        layout = self.__layout__
        if self.model_extra:
            if context is _BY_HAND and (twice := layout.keys.keys() & self.model_extra.keys()):
                raise TypeError(f"{layout.name}.{min(twice)} is given twice, by its attribute and by its wire key")
            restore_unknown_keys(self)
            if hasattr(type(self), "__entry_types__"):
                type_entries(self, context, by_name=context is _BY_HAND)
        for name in layout.flags:
            if isinstance(value := self.__dict__.get(name), dict):
                vars(self)[name] = Flag(value)


def validators_for(cls: Any) -> list[tuple[Any, Any]]:
    """Each with its mode. One costs more than all of pydantic's own work, so a class gets only those that it needs."""
    layout = cls.__layout__
    validators = {
        _refuse_wrong_tag: layout.is_recursive and layout.tags and "before",
        _tell_none_from_null: layout.nullable and not hasattr(cls, "__protocol__") and "before",
        _set_aside_lookalikes: _lookalikes(layout) and "before",
        _read_wire_keys_only: layout.has_ambiguous_name and "wrap",
        _read_as_message: "__protocol__" in vars(cls) and "wrap",
    }
    return [(function, mode) for function, mode in validators.items() if mode]


def _refuse_wrong_tag(cls: Any, data: Any) -> Any:
    if isinstance(data, dict):
        check_tags(cls, data)
    return data


def _tell_none_from_null(cls: Any, data: Any, info: "ValidationInfo") -> Any:
    """A dict that stands for a model in a constructor's arguments is given by hand, as those arguments are."""
    is_special = info.context is _BY_HAND and isinstance(data, dict) and has_special_value(data)
    return given_by_hand(cls.__layout__, data) if is_special else data


@cache
def _lookalikes(layout: Layout) -> list[str]:
    """The attributes that are no key, and whose value does not tell whether they were set."""
    unclear = (name for name, default in layout.defaults.items() if default is not None or name in layout.nullable)
    return [name for name in unclear if name not in layout.attributes]


def _set_aside_lookalikes(cls: Any, data: Any, info: "ValidationInfo") -> Any:
    """pydantic counts an unknown key as set. If it is spelt like an attribute, that can hide whether the field was."""
    if info.context is _BY_HAND or not isinstance(data, dict):
        return data
    layout = cls.__layout__
    found = {name: data[name] for name in _lookalikes(layout) if name in data}
    if not found or type(data.get(UNKNOWN_KEYS, {})) is not dict:
        return data
    return {key: data[key] for key in data if key not in found} | {UNKNOWN_KEYS: data.get(UNKNOWN_KEYS, {}) | found}


def _read_wire_keys_only(cls: Any, data: Any, handler: Any, info: "ValidationInfo") -> Any:
    """One attribute is spelt like another's key, and in a constructor's arguments pydantic would fill both from it."""
    return cls.model_validate(data) if info.context is _BY_HAND and isinstance(data, dict) else handler(data)


def _read_as_message(cls: Any, data: Any, handler: Any, info: "ValidationInfo") -> Any:
    if info.context is _BY_HAND:
        return handler(_tell_none_from_null(cls, data, info))
    if not isinstance(data, dict) or "__protocol__" not in vars(cls):
        return handler(data)
    return validate_message(cls, data, handler)
