"""Chooses the arm of a union.

Pydantic's serializer gives a value to the first arm that has a function, whatever its type. Its validator drops a bad
key by taking a narrower arm, and takes exponential time on a recursive union.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from copy import copy
from typing import Any

from .._runtime.faults import Fault, either
from ._errors import Refusal, TooDeep, WrongTag, WrongType

MENDED, GUESSED, LOST = 1, 10**6, 10**12
"""The costs of a near miss, of a serializer whose type is not known, and of a key left out."""


class Conversion:
    """The state of converting one value. It is pydantic's validation context."""

    def __init__(self) -> None:
        self.cost = 0
        self.owner: Any = None
        """The instance whose field is next, for a field serializer."""
        self.in_union = False
        """Whether an arm has been tried, so that a value may be read more than once."""
        self.memo: dict[Any, Any] = {}
        """By the `id` of a value, which each entry keeps alive."""


Convert = Callable[[Any, Conversion], Any]


def union(arms: list[Convert], by_class: Mapping[type, Convert]) -> Convert:
    """Takes the first arm that the value fits exactly, and failing that the one that changes it least."""

    def convert(value: Any, state: Conversion) -> Any:
        if type(value) in by_class:
            return by_class[type(value)](value, state)
        key, cost_before = (convert, id(value)), state.cost
        if key not in state.memo:
            state.memo[key] = *_cheapest(arms, value, state), value
        cost, converted, _ = state.memo[key]
        state.cost = cost_before + cost
        if isinstance(converted, Refusal):
            raise copy(converted) from converted.__cause__  # The path of a refusal grows as it is passed on.
        return converted

    return convert


def _cheapest(arms: list[Convert], value: Any, state: Conversion) -> tuple[int, Any]:
    """The cost, and the JSON or the refusal."""
    fits, refusals = [], []
    for arm in arms:
        state.cost, state.in_union = 0, True
        try:
            converted = arm(value, state)
        except TooDeep:
            raise
        except Refusal as refusal:
            refusals.append(refusal)
            continue
        if not state.cost:
            return 0, converted
        fits.append((state.cost, converted))
    if not fits:
        return 0, _likeliest(refusals)
    cost, converted = min(fits, key=lambda fit: fit[0])
    # A bad member is a mistake, not a reason to take an arm that leaves it out or that only might be the one meant.
    for each in refusals if cost >= GUESSED else ():
        kept = _reach(converted, each.path) if cost >= LOST else 0
        if not isinstance(each, WrongTag) and _reach(value, each.path) > kept:
            return 0, each
    return cost, converted


def _reach(value: Any, path: tuple[Any, ...]) -> int:
    """How many steps of `path` can be taken in `value`."""
    steps = range(len(value)) if isinstance(value, list | tuple) else value if isinstance(value, Mapping) else ()
    return 1 + _reach(value[path[0]], path[1:]) if path and path[0] in steps else 0


def _likeliest(refusals: list[Refusal]) -> Fault:
    """The refusal to report when every arm has one."""

    def was_meant(refusal: Refusal) -> bool:
        return not isinstance(refusal, WrongType) or len(refusal.path) > isinstance(refusal, WrongTag)

    best = max(refusals, key=lambda each: (was_meant(each), len(each.path)))
    if was_meant(best) or not isinstance(best, WrongType):
        return best
    expected = [each.expected for each in refusals if isinstance(each, WrongType) and each.path == best.path]
    return WrongType(either(expected), best.value).under(*best.path)
