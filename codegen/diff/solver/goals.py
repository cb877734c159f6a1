"""Questions for the solver, and its answers."""

import enum
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Final, Literal, NamedTuple, TypeAlias

from .terms import Term, holds

MAX_SIZE = 100_000
"""A value with more members and characters than this is known to exist, but is not built."""


class Mode(enum.IntEnum):
    IN = 0
    OUT = 1
    REFUSED = 2
    """Out, and not just because of a key that only this term declares: no sender would send that key."""


class Demand(NamedTuple):
    term: Term
    mode: Mode = Mode.IN


Goal: TypeAlias = tuple[Demand, ...]


@dataclass(frozen=True)
class Found:
    value: Any
    size: int = 1

    @property
    def built(self) -> bool:
        return self.size <= MAX_SIZE


TOO_LARGE = Found(None, MAX_SIZE + 1)


class Doubt(enum.Enum):
    UNKNOWN = "unknown"


UNKNOWN: Final = Doubt.UNKNOWN

Answer: TypeAlias = Found | Literal[Doubt.UNKNOWN] | None
"""None is a proof that no value meets the goal."""

Ask: TypeAlias = Callable[[Goal], Answer]


class Exhausted(Exception):
    pass


class Budget:
    """Bounds a search that can take exponential time."""

    def __init__(self, steps: int) -> None:
        self._left = steps

    def spend(self) -> None:
        self._left -= 1
        if self._left < 0:
            raise Exhausted


def best(answers: Iterable[Answer]) -> Answer:
    """The first value; failing that, any doubt."""
    doubt: Answer = None
    for answer in answers:
        if isinstance(answer, Found):
            return answer
        doubt = doubt or answer
    return doubt


def meets(goal: Iterable[Demand], value: Any) -> bool:
    return all(holds(term, value) == (mode is Mode.IN) for term, mode in goal)
