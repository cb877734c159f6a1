"""Testing a JSON value against a type while generating: a default, a version or a key."""

from collections.abc import Iterable
from typing import Any

from ..from_runtime import matches
from .algebra import comparable
from .types import ANYTHING, Array, Enum, Number, Object, Refined, String, Type, Union
from .walk import KIND_OF_TYPE, Resolve, kind_of


def may_hold(type_: Type, value: Any, resolve: Resolve) -> bool:
    """Whether the value is of the type, if rules and the rarer keywords are ignored."""
    return types_used(type_, value, resolve) is not None


def types_used(type_: Type, value: Any, resolve: Resolve) -> list[tuple[Type, Any]] | None:
    """Return the value and each of its members with the types that they are of, or None if it does not fit."""
    inner: Iterable[tuple[Type, Any]] = ()
    match shape := resolve(type_):
        case Union(members):
            found = next(filter(None, (types_used(arm, value, resolve) for arm in members)), None)
            return found and [(type_, value), *found]
        case Refined(base):
            inner = [(base, value)]
        case _ if not _fits(shape, value):
            return None
        case Array():
            inner = ((shape.prefix[i] if i < len(shape.prefix) else shape.items, each) for i, each in enumerate(value))
        case Object():
            inner = [(each, value[key]) for key in value for each in types_under(shape, key)]
            inner += [(shape.keys, key) for key in value]
    used = [(type_, value)]
    for part, member in inner:
        if (found := types_used(part, member, resolve)) is None:
            return None
        used += found
    return used


def types_under(shape: Object, key: str) -> list[Type]:
    """The types that a key's value must have: its field's, or else those of its patterns, or else `extra`."""
    if key in shape.by_key:
        return [shape.by_key[key].type]
    return [each.type for each in shape.patterns if matches(each.regex, key)] or [shape.extra]


def _fits(shape: Type, value: Any) -> bool:
    if isinstance(shape, Enum):
        return comparable(value) in map(comparable, shape.values)
    if KIND_OF_TYPE.get(type(shape)) != kind_of(value):
        return shape == ANYTHING
    match shape:
        case String():
            has_patterns = all(matches(regex, value) for regex in shape.patterns)
            return has_patterns and _is_within(len(value), shape.min_length, shape.max_length)
        case Number():
            is_strictly_within = _is_within(value, shape.above, shape.below) and value not in (shape.above, shape.below)
            is_whole = isinstance(value, int) or (value.is_integer() and not shape.no_fraction)
            return is_strictly_within and _is_within(value, shape.minimum, shape.maximum) and is_whole >= shape.integer
        case Array():
            return _is_within(len(value), shape.min_items, shape.max_items)
        case Object():
            has_required = all(each.key in value for each in shape.fields if each.required)
            return has_required and _is_within(len(value), shape.min_keys, shape.max_keys)
    return True


def _is_within(number: float, least: float | None, most: float | None) -> bool:
    return (least is None or least <= number) and (most is None or number <= most)
