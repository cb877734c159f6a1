"""Turning the values that a user gives by hand into data for validation."""

from collections.abc import Mapping
from typing import Any

from .class_names import VersionFree
from .layout import Layout
from .special import NULL, Flag
from .subclasses import dump_plain_class


def has_special_value(values: dict[str, Any]) -> bool:
    """Whether one of them means something else to `given_by_hand` than to pydantic."""
    for value in values.values():
        if value is None or value is NULL or (issubclass(type(value), VersionFree) and value.__is_plain__):
            return True
    return False


def given_by_hand(layout: Layout, values: Mapping[str, Any]) -> dict[str, Any]:
    """The data for values that the user gave by attribute or by wire key. An attribute's name goes first."""
    data, keys = {}, layout.keys
    for name, value in values.items():
        if name in keys:
            key = keys[name]
        else:
            key, name = name, layout.attributes.get(name, name)
        if key in data:
            raise TypeError(f"{layout.name}.{name} is given twice, by its attribute and by its wire key")
        if value is None:
            if name in layout.none_is_absent:
                continue
        elif value is NULL:
            if name in keys and name not in layout.nullable:
                raise ValueError(f"{layout.name}.{name} cannot be null")
            value = None
        elif issubclass(type(value), VersionFree) and value.__is_plain__:
            value = dump_plain_class(value)
        elif name in layout.flags and isinstance(value, dict):
            value = Flag(value)
        data[key] = value
    return data
