"""Finding a number."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from ...model.types import Number
from ...model.walk import kind_of
from .goals import UNKNOWN, Answer, Constraint, Found, Mode, satisfies
from .terms import Scalar, Values

_MAX_PERIOD = 1000


def find_number(atoms: list[Constraint]) -> Answer:
    """Between two neighbouring bounds only divisibility varies, so a few candidates stand for all numbers."""
    if satisfies(atoms, 0):
        return Found(0)
    numbers = [(term.type, mode) for term, mode in atoms if isinstance(term, Scalar) and isinstance(term.type, Number)]
    points = {0, *(bound for each, _ in numbers for bound in (each.minimum, each.maximum, each.above, each.below))}
    points.update(v for term, _ in atoms if isinstance(term, Values) for v in term.values if kind_of(v) == "number")
    bounds = sorted(Fraction(point) for point in points if point is not None)
    own = {step for each, mode in numbers if mode is Mode.IN for step in _steps(each)}
    others = {step for each, mode in numbers if mode is not Mode.IN for step in _steps(each)} - own
    stride = _common_multiple(own or {1})
    period = int(_common_multiple(own | others | {1}) / stride)
    # Validators round when they divide by a step such as 0.1, so its multiples have no period.
    rounded = any(Fraction(step) != Fraction(str(step)) for step in own | others)
    count = 100 if rounded else min(period, _MAX_PERIOD) + 1
    for value in _candidates(bounds, stride, count):
        if satisfies(atoms, value):
            return Found(value)
    return UNKNOWN if own and (period > _MAX_PERIOD or (rounded and _exists_ignoring_steps(atoms, own))) else None


def _steps(number: Number) -> tuple[int | float, ...]:
    return (*number.multiple_of, 1) if number.integer else number.multiple_of


def _common_multiple(steps: set[int | float]) -> Fraction:
    exact = [Fraction(str(step)) for step in steps]
    return Fraction(math.lcm(*(each.numerator for each in exact)), math.gcd(*(each.denominator for each in exact)))


def _exists_ignoring_steps(atoms: list[Constraint], own: set[int | float]) -> bool:
    """Whether some number would satisfy the atoms if the required `multipleOf` steps were ignored."""
    relaxed = []
    for term, mode in atoms:
        if isinstance(term, Scalar) and isinstance(term.type, Number):
            if not own.issuperset(_steps(term.type)):
                continue
            term = Scalar(Number(**{**vars(term.type), "multiple_of": ()}))
        relaxed.append(Constraint(term, mode))
    return find_number(relaxed) is not None


def _candidates(bounds: list[Fraction], stride: Fraction, count: int) -> Iterator[int | float]:
    multiples = {(bound // stride + offset) * stride for bound in bounds for offset in range(-count, count + 1)}
    edges = [bounds[0] - 1, *bounds, bounds[-1] + 1]
    # Try halves first, as they are easiest to read. The second fraction is not a multiple of any step.
    inner = [(high - low, low) for low, high in pairwise(edges)]
    fractions = [low + min(gap, Fraction(1)) * Fraction(share) for share in (0.5, math.pi / 10) for gap, low in inner]
    ordered = sorted(multiples.union(bounds), key=lambda each: (each.denominator != 1, abs(each), each < 0))
    yield from (int(each) if each.denominator == 1 else float(each) for each in ordered)
    yield from (
        float(each)
        for each in [*sorted(fractions, key=lambda f: (f.denominator, abs(f), f < 0)), *ordered]
        if abs(each) < 1e308
    )
