"""The backtracking search that finding an array and finding an object share."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TypeAlias, TypeVar

from .goals import Answer, Goal, first_found

_Partial = TypeVar("_Partial")
_Shape = TypeVar("_Shape")
Ask: TypeAlias = Callable[[Goal], Answer]
"""Solves the goal for an item or a field."""


class OutOfBudget(Exception):
    pass


class Budget:
    """Bounds a search that can take exponential time."""

    def __init__(self, steps: int) -> None:
        self._left = steps

    def spend(self) -> None:
        self._left -= 1
        if self._left < 0:
            raise OutOfBudget


def violate_all(
    partial: _Partial,
    shapes: Sequence[_Shape],
    ways: Callable[[_Partial, _Shape], Iterator[_Partial]],
    finish: Callable[[_Partial], Answer],
    budget: Budget,
) -> Answer:
    """Complete a partial value so that it violates every shape, by trying the `ways` to violate each of them."""
    budget.spend()
    if not shapes:
        return finish(partial)
    hardest = 0
    if len(shapes) > 1:
        counts = []
        for shape in shapes:
            counts.append(len(list(islice(ways(partial, shape), 3))))
            if not counts[-1]:
                return None
        hardest = counts.index(min(counts))
    rest = [*shapes[:hardest], *shapes[hardest + 1 :]]
    return first_found(violate_all(each, rest, ways, finish, budget) for each in ways(partial, shapes[hardest]))
