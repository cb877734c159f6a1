"""Equality as JSON Schema has it: `1` equals `1.0`, but not `true`."""

from collections.abc import Hashable, Iterable
from typing import Any


def equality_key(value: Any) -> Hashable:
    """Two values are equal if their keys are."""
    if isinstance(value, list):
        return tuple(map(equality_key, value))
    if isinstance(value, dict):
        return frozenset((key, equality_key(member)) for key, member in value.items())
    if isinstance(value, bool) or not isinstance(value, (int, float)):
        return value
    # As text, because a peer can choose numbers whose hashes collide, but not strings.
    return float, value.hex() if isinstance(value, float) and not value.is_integer() else hex(int(value))


def is_among(value: Any, options: Iterable[Any]) -> bool:
    return any(value == option and equality_key(value) == equality_key(option) for option in options)
