"""Making sure that a Python value is plain JSON: of JSON's own types, finite, well-formed and within the limits.

What the parser gave needs only `check_finite`. A caller's value may be anything, and goes through `to_plain_json`.
"""

from __future__ import annotations

from contextlib import suppress
from math import isfinite
from typing import Any

from ..faults import Fault, describe
from ..limits import PARSER_DEPTH, Limits
from ..notes import Notes
from ..paths import members

MAX_DIGITS = 4300
"""Of an integer, with its sign. The parser refuses longer ones, so they are not written either."""
_HIGHEST, _LOWEST = 10**MAX_DIGITS, -(10 ** (MAX_DIGITS - 1))
_LONG_LIST = 64
"""A list longer than this may be all numbers, which `sum` looks at quickly."""
_WORTH_REMEMBERING = 128


def check_finite(value: Any) -> Any:
    """Return a parsed value that is kept as it is. The parser reads 1e999 as infinity, and this refuses that."""
    if type(value) is dict:
        items: Any = value.values()
    elif type(value) is list:
        items = () if len(value) > _LONG_LIST and _sum_is_finite(value) else value
    else:
        items = (value,)
    try:
        for item in items:
            if type(item) is str:
                continue
            if type(item) is dict or type(item) is list:
                check_finite(item)
            elif type(item) is float and not isfinite(item):
                raise Fault("this number is too large")
    except Fault as fault:
        raise fault.under(*_path_to(item, value)) from None
    return value


def _path_to(member: Any, container: Any) -> list[str | int]:
    return [key for key, each in members(container) if each is member][:1]


def check_json_value(value: Any, notes: Notes) -> Any:
    """The step by which an encoder takes a plain value of the caller's."""
    context = notes.context
    if context.just_decoded:
        return value
    try:
        # How deep the value lies in its frame is not known here, so half of the depth is left for that.
        return to_plain_json(value, context.limits, PARSER_DEPTH // 2)
    except Fault:
        notes.has_deep_value = True
        return to_plain_json(value, context.limits)


def to_plain_json(value: Any, limits: Limits, depth: int = PARSER_DEPTH) -> Any:
    """The value itself; or a plain copy, if it holds tuples or subclasses of the JSON types."""
    depth = depth if depth < limits.max_depth else limits.max_depth
    try:
        _estimate_size([value], depth + 1, limits, {})
    except (TypeError, ValueError):
        value = _plain_copy(value, depth, limits, {})
        _estimate_size([value], depth + 1, limits, {})
    return value


def _estimate_size(node: Any, depth_left: int, limits: Limits, sizes: dict[tuple[int, int], int]) -> int:
    """A lower bound on a container's size as JSON. It raises at anything unusual, and leaves that to `_plain_copy`.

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
        elif kind is int and _LOWEST < item < _HIGHEST:
            size += item.bit_length() // 4
        elif not (kind is bool or item is None or (kind is float and isfinite(item))):
            raise ValueError
        if size > most:
            break
    if size > most:
        raise too_large(limits)
    if size > _WORTH_REMEMBERING:
        sizes[id(node), depth_left] = size
    return size


def _is_all_numbers(items: list[Any]) -> bool:
    return {*map(type, items)} <= {int, float} and _sum_is_finite(items)


def _sum_is_finite(items: list[Any]) -> bool:
    """True only of numbers that are all of a moderate size."""
    with suppress(TypeError, OverflowError):
        return isfinite(sum(items, 0.0))
    return False


def _plain_copy(value: Any, depth_left: int, limits: Limits, copies: dict[tuple[int, int], Any]) -> Any:
    """Copy an unusual value into JSON's own types, or say what is wrong with it. What is shared is copied once."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        if (id(value), -1) not in copies:
            try:
                copies[id(value), -1] = str.encode(value).decode()
            except UnicodeEncodeError:
                raise Fault("a string holds a lone surrogate") from None
        return copies[id(value), -1]
    if isinstance(value, int):
        if not _LOWEST < value < _HIGHEST:
            raise Fault(f"an integer has more than {MAX_DIGITS} digits")
        return int(value)
    if isinstance(value, float):
        if not isfinite(value):
            raise Fault(f"a number must be finite, got {describe(value)}")
        return float(value)
    if not isinstance(value, (dict, list, tuple)):
        raise Fault(f"expected a JSON value, got {describe(value)}")
    if not depth_left and value:
        raise too_deep(limits)
    if (id(value), depth_left) not in copies:
        copy = {}
        for key, member in members(value):
            if isinstance(value, dict) and not isinstance(key, str):
                raise Fault(f"a key must be a string, got {describe(key)}")
            try:
                copy[_plain_copy(key, 0, limits, copies)] = _plain_copy(member, depth_left - 1, limits, copies)
            except Fault as fault:
                raise fault.under(key) from None
        copies[id(value), depth_left] = copy if isinstance(value, dict) else list(copy.values())
    return copies[id(value), depth_left]


def too_large(limits: Limits) -> Fault:
    return Fault(f"the frame is larger than max_bytes ({limits.max_bytes})")


def too_deep(limits: Limits) -> Fault:
    return Fault(f"the nesting is deeper than max_depth ({limits.max_depth})")
