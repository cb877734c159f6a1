"""Making sure that a Python value is plain JSON: of JSON's own types, finite, well-formed and within the limits.

What the parser gave needs only `check_finite`. A caller's value may be anything, and goes through `to_plain_json`.
"""

from __future__ import annotations

from contextlib import suppress
from math import isfinite
from typing import Any

from ..faults import Fault
from ..limits import Limits, too_large
from ..notes import Notes
from ..paths import members
from .copying import HIGHEST, LOWEST, PlainCopier
from .numbers import ExactFloat, is_finite_float

_LONG_LIST = 64
"""A list longer than this may be all numbers, which `sum` looks at quickly."""
_WORTH_REMEMBERING = 128


def check_finite(value: Any, notes: Notes) -> Any:
    """Return a parsed value that is kept as it is. The parser reads 1e999 as infinity, and this refuses that."""
    if type(value) is dict:
        items: Any = value.values()
    elif type(value) is list:
        total = _finite_sum(value) if len(value) > _LONG_LIST else None
        items = value if total is None else (total,)
    else:
        items = (value,)
    item = None
    try:
        for item in items:
            if type(item) is str:
                continue
            if type(item) is dict or type(item) is list:
                check_finite(item, notes)
            elif type(item) is float and not is_finite_float(item, notes):
                raise Fault("this number is too large")
    except Fault as fault:
        raise fault.under(*_path_to(item, value)) from None
    return value


def _path_to(member: Any, container: Any) -> list[str | int]:
    return [key for key, each in members(container) if each is member][:1]


def to_plain_json(value: Any, limits: Limits, repairs: Notes | None = None) -> Any:
    """The value itself; or a plain copy, if it holds tuples or subclasses of the JSON types."""
    return plain_and_size(value, limits, limits.max_depth, repairs)[0]


def plain_and_size(value: Any, limits: Limits, depth: int, repairs: Notes | None = None) -> tuple[Any, int]:
    """The same within a given depth, with a lower bound on the value's size as JSON."""
    try:
        return value, _estimate_size([value], depth + 1, limits, {})
    except (TypeError, ValueError):
        # A bare string has no container in which a repair could be noted.
        value = PlainCopier(limits, None if isinstance(value, str) else repairs).copy(value, depth)
        return value, _estimate_size([value], depth + 1, limits, {})


def _estimate_size(node: Any, depth_left: int, limits: Limits, sizes: dict[tuple[int, int], int]) -> int:
    """A lower bound on a container's size as JSON. It raises at anything unusual, and leaves that to a `PlainCopier`.

    `sizes` remembers the larger containers, as one may be shared many times over.
    """
    if sizes and (id(node), depth_left) in sizes:
        return sizes[id(node), depth_left]
    size, most = len(node), limits.max_bytes
    if not depth_left and size:
        raise ValueError
    items = node
    if type(node) is dict:
        keys = "".join(node)
        size += len(keys) if keys.isascii() else len(keys.encode())
        items = node.values()
    elif size > _LONG_LIST and type(node[0]) in (int, float) and _is_all_numbers(node):
        items = ()
    for item in items:
        kind = type(item)
        if kind is str:
            size += len(item) if item.isascii() else len(item.encode())
        elif kind is dict or kind is list:
            size += _estimate_size(item, depth_left - 1, limits, sizes)
        elif kind is int and LOWEST < item < HIGHEST:
            size += item.bit_length() // 4
        elif not (kind is bool or item is None or (kind is float and isfinite(item)) or kind is ExactFloat):
            raise ValueError
        if size > most:
            break
    if size > most:
        raise too_large(limits)
    if size > _WORTH_REMEMBERING:
        sizes[id(node), depth_left] = size
    return size


def _is_all_numbers(items: list[Any]) -> bool:
    return {*map(type, items)} <= {int, float} and _finite_sum(items) is not None


def _finite_sum(items: list[Any]) -> float | None:
    """None unless all are numbers of a moderate size. It is a float if any of them is."""
    with suppress(TypeError, OverflowError):
        total: float = sum(items)
        return total if isfinite(total) and (type(total) is float or isfinite(sum(items, 0.0))) else None
    return None
