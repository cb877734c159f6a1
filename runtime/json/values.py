"""Making sure that a Python value is plain JSON: of JSON's own types, finite, well-formed and within the limits.

What the parser gave needs only `check_finite`. A caller's value may be anything, and goes through `to_plain_json`.
"""

# ruff: noqa: F821

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from math import isfinite
from typing import TYPE_CHECKING, Any

from ..faults import Fault
from ..limits import Limits, too_large
from ..notes import Notes
from ..paths import members
from .copying import HIGHEST, LOWEST, PlainCopier
from .numbers import ExactFloat, is_finite_float

# Compiled, this name is the CPython macro that `values.pxd` declares, and so cannot be assigned to.
globals()["is_ascii"] = str.isascii
if TYPE_CHECKING:
    is_ascii: Callable[[str], bool]

_LONG_LIST = 64
"""A list longer than this may be all numbers, which `sum` looks at quickly."""
_WORTH_REMEMBERING = 256


def check_finite(value: Any, notes: Notes) -> Any:
    """Return a parsed value that is kept as it is. The parser reads 1e999 as infinity, and this refuses that."""
    if notes.is_finite:
        return value
    item = None
    try:
        if type(value) is dict:
            mapping = value
            for item in mapping.values():
                if type(item) is not str and type(item) is not int:
                    check_finite(item, notes)
        elif type(value) is list:
            total = _finite_sum(value) if len(value) > _LONG_LIST else None
            for item in value if total is None else (total,):
                if type(item) is not str and type(item) is not int:
                    check_finite(item, notes)
    except Fault as fault:
        raise fault.under(*_path_to(item, value)) from None
    if type(value) is float and not is_finite_float(value, notes):
        raise Fault("this number is too large")
    return value


def _path_to(member: Any, container: Any) -> list[str | int]:
    return [key for key, each in members(container) if each is member][:1]


def to_plain_json(value: Any, limits: Limits, repairs: Notes | None = None) -> Any:
    """The value itself; or a plain copy, if it holds tuples or subclasses of the JSON types.

    `repairs` are the notes with which the value is about to be decoded.
    """
    try:
        size = estimate_size(value, limits.max_depth, limits.max_bytes, {})
    except ValueError:
        # A bare string has no container in which a repair could be noted.
        value = PlainCopier(limits, None if isinstance(value, str) else repairs).copy(value, limits.max_depth)
        size = estimate_size(value, limits.max_depth, limits.max_bytes, {})
    if size >= limits.max_bytes:
        raise too_large(limits)
    if repairs is not None:
        repairs.is_finite = True
    return value


def estimate_size(value: Any, depth_left: int, most: int, sizes: dict[tuple[int, int], int]) -> int:
    """Less than a value's size as JSON. Counting stops soon after `most`.

    It raises a `ValueError` at anything unusual, and leaves that to a `PlainCopier`. `sizes` remembers the larger
    containers, as one may be shared many times over.
    """
    if type(value) is not dict and type(value) is not list:
        if type(value) is int and LOWEST < value < HIGHEST:
            return value.bit_length() // 4
        if (
            type(value) is bool
            or value is None
            or (type(value) is float and isfinite(value))
            or type(value) is ExactFloat
        ):
            return 0
        return _text_size(value)
    if sizes and (id(value), depth_left) in sizes:
        return sizes[id(value), depth_left]
    size = len(value)
    if not depth_left and size:
        raise ValueError
    if type(value) is dict:
        mapping = value
        for key, item in mapping.items():
            size += len(key) if type(key) is str and is_ascii(key) else _text_size(key)
            size += (
                len(item) if type(item) is str and is_ascii(item) else estimate_size(item, depth_left - 1, most, sizes)
            )
            if size > most:
                break
    elif size <= _LONG_LIST or not _is_all_numbers(value):
        for item in value:
            size += (
                len(item) if type(item) is str and is_ascii(item) else estimate_size(item, depth_left - 1, most, sizes)
            )
            if size > most:
                break
    if size > _WORTH_REMEMBERING:
        sizes[id(value), depth_left] = size
    return size


def _text_size(text: Any) -> int:
    if type(text) is not str:
        raise ValueError
    return len(text) if is_ascii(text) else len(text.encode())


def _is_all_numbers(items: Any) -> bool:
    return type(items[0]) in (int, float) and {*map(type, items)} <= {int, float} and _finite_sum(items) is not None


def _finite_sum(items: list[Any]) -> float | None:
    """None unless all are numbers of a moderate size. It is a float if any of them is."""
    with suppress(TypeError, OverflowError):
        total: float = sum(items)
        return total if isfinite(total) and (type(total) is float or isfinite(sum(items, 0.0))) else None
    return None
