"""What all writers share. A writer turns a value of one type into plain JSON, or raises a `Fault` that says where not.

No validator runs: on a returned value it would run a second time, and could change it.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ._runtime.faults import Fault
from ._structured_check import WrongKind, WrongTag, likeliest

MENDED, GUESSED, LOST = 1, 10**6, 10**12
"""The costs of a near miss, of a serializer whose type is not known, and of a key left out. A union pays the least."""
_SHOWN_STEPS = 6


class Walk:
    """The state of writing one value."""

    cost: float = 0
    owner: Any = None
    """The instance whose field is next, for a field serializer."""

    @cached_property
    def memo(self) -> dict[Any, Any]:
        """By the `id` of a value, which each entry keeps alive."""
        return {}

    def drained(self, iterator: Iterator[Any]) -> list[Any]:
        """Its items, the same for each arm of a union that asks."""
        if id(iterator) not in self.memo:
            self.memo[id(iterator)] = iterator, list(iterator)
        items: list[Any] = self.memo[id(iterator)][1]
        return items


Write = Callable[[Any, Walk], Any]


@dataclass(frozen=True)
class Writer:
    write: Write
    shape: dict[str, Any] = field(default_factory=dict)
    """A JSON Schema that all it writes satisfies. It may contain itself."""
    as_is: frozenset[type] = frozenset()
    """The classes whose instances it returns unchanged (floats, if finite), so that a caller can save the call."""
    cls: type | None = None
    """The model or dataclass that it writes."""


class _TooDeep(Fault):
    def under(self, *steps: str | int) -> Fault:
        self.path = (steps + self.path)[:_SHOWN_STEPS]
        return self


def as_fault(error: Exception) -> Fault:
    """Any other error comes from the user's code, and its text may hold the data."""
    if isinstance(error, Fault):
        return error
    if isinstance(error, RecursionError):
        return _TooDeep("contains itself, or is nested too deeply")
    fault = Fault(f"cannot be serialised ({type(error).__name__})")
    fault.__cause__ = error
    return fault


def under(step: Any, error: Exception) -> Fault:
    """The fault of a container, given the error of one member."""
    return as_fault(error).under(step)


def member(step: Any, write: Write, value: Any, walk: Walk) -> Any:
    try:
        return write(value, walk)
    except Exception as error:
        fault = under(step, error)
    raise fault


def wrong_kind(expected: str, value: Any) -> WrongKind:
    return WrongKind(expected, "None" if value is None else type(value).__name__)


def nullable(inner: Writer) -> Writer:
    write = inner.write
    shape = {"anyOf": [inner.shape, {"type": "null"}]}
    return Writer(lambda value, walk: None if value is None else write(value, walk), shape, inner.as_is | {type(None)})


def union(arms: list[Writer]) -> Writer:
    """Takes the first arm that the value fits exactly, and failing that the one that changes it least."""
    classes = [arm.cls for arm in arms]
    by_class = {arm.cls: arm.write for arm in arms if classes.count(arm.cls) == 1}

    def write(value: Any, walk: Walk) -> Any:
        if type(value) in by_class:
            return by_class[type(value)](value, walk)
        # Remembered, as each arm of a recursive union may descend into the same value.
        key, before = (write, id(value)), walk.cost
        if key not in walk.memo:
            walk.memo[key] = *_cheapest(arms, value, walk), value
        cost, written, _ = walk.memo[key]
        walk.cost = before + cost
        if isinstance(written, Fault):
            raise copy.copy(written) from written.__cause__
        return written

    as_is = [arm.as_is for arm in arms]
    return Writer(write, {"anyOf": [arm.shape for arm in arms]}, frozenset().union(*as_is if all(as_is) else ()))


def _cheapest(arms: list[Writer], value: Any, walk: Walk) -> tuple[float, Any]:
    """The cost, and what was written or the fault."""
    fits, faults = [], []
    for arm in arms:
        walk.cost = 0
        try:
            written = arm.write(value, walk)
        except (_TooDeep, RecursionError):
            raise
        except Exception as error:
            faults.append(as_fault(error))
            continue
        if not walk.cost:
            return 0, written
        fits.append((walk.cost, written))
    if not fits:
        return 0, likeliest(faults)
    cost, written = min(fits, key=lambda fit: fit[0])
    # A bad member is a mistake, not a reason to take an arm that leaves it out or that only might be the one meant.
    for fault in faults if cost >= GUESSED else ():
        kept = _reach(written, fault.path) if cost >= LOST else 0
        if not isinstance(fault, WrongTag) and _reach(value, fault.path) > kept:
            return 0, fault
    return cost, written


def _reach(value: Any, path: tuple[Any, ...]) -> int:
    """How many steps of `path` can be taken in `value`."""
    for depth, step in enumerate(path):
        steps = range(len(value)) if isinstance(value, list | tuple) else value if isinstance(value, Mapping) else ()
        if step not in steps:
            return depth
        value = value[step]
    return len(path)
