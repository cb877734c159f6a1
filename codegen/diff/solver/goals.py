"""Questions for the solver, and its answers."""

import enum
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Final, Literal, NamedTuple, TypeAlias

from .terms import Term, holds

MAX_SIZE = 100_000
"""A value with more members and characters than this is known to exist, but is not built."""


class Mode(enum.IntEnum):
    IN = 0
    OUT = 1
    REFUSED = 2
    """Like `OUT`, but not merely because of a key that only this term declares: no sender would send that key."""


class Constraint(NamedTuple):
    term: Term
    mode: Mode = Mode.IN


Goal: TypeAlias = tuple[Constraint, ...]


@dataclass(frozen=True)
class Found:
    value: Any
    size: int = 1

    @property
    def built(self) -> bool:
        return self.size <= MAX_SIZE


TOO_LARGE = Found(None, MAX_SIZE + 1)


class Unknown(enum.Enum):
    UNKNOWN = "unknown"


UNKNOWN: Final = Unknown.UNKNOWN

Answer: TypeAlias = Found | Literal[Unknown.UNKNOWN] | None
"""None means that the solver proved that no value satisfies the goal."""


def first_found(answers: Iterable[Answer]) -> Answer:
    """Return the first value found; otherwise `UNKNOWN` if any answer is; otherwise None."""
    unknown: Answer = None
    for answer in answers:
        if isinstance(answer, Found):
            return answer
        unknown = unknown or answer
    return unknown


def satisfies(goal: Iterable[Constraint], value: Any) -> bool:
    return all(holds(term, value) == (mode is Mode.IN) for term, mode in goal)
