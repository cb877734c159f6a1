"""The border of JSON: whatever passes here is plain, finite, well-formed and within the limits."""

from __future__ import annotations

from codecs import BOM_UTF8
from contextlib import suppress
from math import isfinite
from typing import Any

from pydantic_core import SchemaSerializer, from_json

from ..errors import PARSE_ERROR
from ..faults import Fault, shown
from ..limits import PARSER_DEPTH, Limits
from ..notes import Notes, members

MAX_DIGITS = 4300
"""Of an integer, with its sign. The parser refuses longer ones, so they are not written either."""
_HIGHEST, _LOWEST = 10**MAX_DIGITS, -(10 ** (MAX_DIGITS - 1))
_LONG = 64
"""A list longer than this may be all numbers, which `sum` looks at quickly."""
_QUICK_MEMBERS, _QUICK_DEPTH = 10_000, range(32)
_to_json = SchemaSerializer({"type": "any"}).to_json


def parse(data: Any, limits: Limits) -> Any:
    """A frame from bytes, text or a parsed value."""
    if type(data) is not bytes:
        if not isinstance(data, (str, bytes, bytearray, memoryview)):
            return vet_within(data, limits)
        if len(data) > limits.max_bytes:
            raise _too_large(limits)
        # The parser then refuses a lone surrogate, and says where it is.
        data = data.encode(errors="surrogatepass") if isinstance(data, str) else bytes(data)
    data = within_size(data, limits)
    try:
        frame = from_json(data.removeprefix(BOM_UTF8), allow_inf_nan=False)
    except ValueError as error:
        if str(error).startswith("recursion limit"):
            raise _too_deep(limits) from None
        raise Fault(f"not JSON: {error}", PARSE_ERROR) from None
    return frame if limits.max_depth == PARSER_DEPTH else vet_within(frame, limits)


def finite(value: Any) -> Any:
    """A parsed value that is kept as it is. The parser reads 1e999 as infinity, and this finds that."""
    if type(value) is dict:
        items: Any = value.values()
    elif type(value) is list:
        items = () if len(value) > _LONG and _sum_is_finite(value) else value
    else:
        items = (value,)
    try:
        for item in items:
            if type(item) is str:
                continue
            if type(item) is dict or type(item) is list:
                finite(item)
            elif type(item) is float and not isfinite(item):
                raise Fault("this number is too large")
    except Fault as fault:
        raise fault.under(*_way_to(item, value)) from None
    return value


def _way_to(member: Any, container: Any) -> list[str | int]:
    return [step for step, each in members(container) if each is member][:1]


def serialize(frame: Any, limits: Limits, deep: bool = False) -> bytes:
    try:
        data = _to_json(frame)
    except ValueError:  # a lone surrogate, or nesting: find out where
        data = _to_json(vet_within(frame, limits))
    if deep or limits.max_depth < PARSER_DEPTH:
        vet_within(frame, limits)
    return within_size(data, limits)


def within_size(data: bytes, limits: Limits) -> bytes:
    if len(data) > limits.max_bytes:
        raise _too_large(limits)
    return data


def vet(value: Any, notes: Notes) -> Any:
    """A value of the caller's, for an encoder to write as it is. `serialize` sees to its text and its size."""
    context = notes.context
    if context.trusted:
        return value
    # One level at a time, which is quicker than recursion. All that is unusual or large gets the thorough look.
    level: list[Any] = [value if type(value) is dict else [value]]
    budget = _QUICK_MEMBERS
    for _ in _QUICK_DEPTH:
        deeper = []
        for node in level:
            budget -= len(node)
            if budget < 0:
                return _vet_closely(value, notes)
            items = node
            if type(node) is dict:
                for key in node:
                    if type(key) is not str:
                        return _vet_closely(value, notes)
                items = node.values()
            for item in items:
                if type(item) is str:
                    continue
                kind = type(item)
                if kind is dict or kind is list:
                    deeper.append(item)
                elif not (kind is bool or item is None or ((kind is int or kind is float) and abs(item) < 1e300)):
                    return _vet_closely(value, notes)
        if not deeper:
            return value
        level = deeper
    return _vet_closely(value, notes)


def _vet_closely(value: Any, notes: Notes) -> Any:
    context = notes.context
    with suppress(Fault):
        return vet_within(value, context.limits, PARSER_DEPTH // 2)
    notes.context = context._replace(deep=True)
    return vet_within(value, context.limits)


def vet_within(value: Any, limits: Limits, depth: int = PARSER_DEPTH) -> Any:
    """The value itself; or a plain copy, if it holds tuples or subclasses of the JSON types."""
    room = depth if depth < limits.max_depth else limits.max_depth
    try:
        _weigh([value], room + 1, limits, {})
    except (TypeError, ValueError):
        value = _plain_copy(value, room, limits, {})
        _weigh([value], room + 1, limits, {})
    return value


def _weigh(node: Any, room: int, limits: Limits, sizes: dict[tuple[int, int], int]) -> int:
    """A lower bound on a container's size as JSON. It raises at anything unusual, and leaves that to `_plain_copy`.

    `sizes` remembers the larger containers, as one may be shared many times over.
    """
    if sizes and (id(node), room) in sizes:
        return sizes[id(node), room]
    size, most = len(node), limits.max_bytes
    if not room and size:
        raise ValueError
    items = node
    if type(node) is dict:
        keys = "".join(node)
        size += len(keys) if keys.isascii() else len(keys.encode())
        items = node.values()
    elif size > _LONG and type(node[0]) in (int, float) and {*map(type, node)} <= {int, float} and _sum_is_finite(node):
        items = ()
    for item in items:
        kind = type(item)
        if kind is str:
            size += len(item) if item.isascii() else len(item.encode())
        elif kind is dict or kind is list:
            size += _weigh(item, room - 1, limits, sizes)
        elif kind is int and _LOWEST < item < _HIGHEST:
            size += item.bit_length() // 4
        elif not (kind is bool or item is None or (kind is float and isfinite(item))):
            raise ValueError
        if size > most:
            break
    if size > most:
        raise _too_large(limits)
    if size > 128:
        sizes[id(node), room] = size
    return size


def _sum_is_finite(items: list[Any]) -> bool:
    """True only of numbers that are all of a moderate size."""
    with suppress(TypeError, OverflowError):
        return isfinite(sum(items, 0.0))
    return False


def _plain_copy(value: Any, room: int, limits: Limits, copies: dict[tuple[int, int], Any]) -> Any:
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
            raise Fault(f"a number must be finite, got {shown(value)}")
        return float(value)
    if not isinstance(value, (dict, list, tuple)):
        raise Fault(f"expected a JSON value, got {shown(value)}")
    if not room and value:
        raise _too_deep(limits)
    if (id(value), room) not in copies:
        copy = {}
        for step, item in members(value):
            if isinstance(value, dict) and not isinstance(step, str):
                raise Fault(f"a key must be a string, got {shown(step)}")
            try:
                copy[_plain_copy(step, 0, limits, copies)] = _plain_copy(item, room - 1, limits, copies)
            except Fault as fault:
                raise fault.under(step) from None
        copies[id(value), room] = copy if isinstance(value, dict) else list(copy.values())
    return copies[id(value), room]


def _too_large(limits: Limits) -> Fault:
    return Fault(f"the frame is larger than max_bytes ({limits.max_bytes})")


def _too_deep(limits: Limits) -> Fault:
    return Fault(f"the nesting is deeper than max_depth ({limits.max_depth})")
