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
_MAX_FLOAT = 1e308


def find_number(atoms: list[Constraint]) -> Answer:
    """Between two neighbouring bounds only divisibility varies, so a few candidates stand for all numbers."""
    if satisfies(atoms, 0):
        return Found(0)
    numbers = [(term.type, mode) for term, mode in atoms if isinstance(term, Scalar) and isinstance(term.type, Number)]
    points = {0, *(bound for each, _ in numbers for bound in (each.minimum, each.maximum, each.above, each.below))}
    points.update(v for term, _ in atoms if isinstance(term, Values) for v in term.values if kind_of(v) == "number")
    bounds = sorted(_decimal(point) for point in points if point is not None)
    own = {step for each, mode in numbers if mode is Mode.IN for step in _steps(each)}
    others = {step for each, mode in numbers if mode is not Mode.IN for step in _steps(each)} - own
    stride = _common_multiple(own or {1})
    period = int(_common_multiple(own | others | {1}) / stride)
    for value in _candidates(bounds, stride, min(period, _MAX_PERIOD) + 1):
        if satisfies(atoms, value):
            return Found(value)
    # Beside a large bound, a float may have too few digits for the multiples of a fractional step.
    rounded = not all(map(_can_be_written, _multiples(bounds, stride, 1)))
    return UNKNOWN if own and (period > _MAX_PERIOD or rounded) else None


def _has_fraction(number: Fraction) -> bool:
    return number.denominator != 1


def _can_be_written(number: Fraction) -> bool:
    return not _has_fraction(number) or (abs(number) < _MAX_FLOAT and _decimal(float(number)) == number)


def _decimal(number: int | float) -> Fraction:
    return Fraction(str(number))


def _steps(number: Number) -> tuple[int | float, ...]:
    return (*number.multiple_of, 1) if number.integer else number.multiple_of


def _common_multiple(steps: set[int | float]) -> Fraction:
    exact = [_decimal(step) for step in steps]
    return Fraction(math.lcm(*(each.numerator for each in exact)), math.gcd(*(each.denominator for each in exact)))


def _multiples(bounds: list[Fraction], stride: Fraction, count: int) -> set[Fraction]:
    return {(bound // stride + offset) * stride for bound in bounds for offset in range(-count, count + 1)}


def _candidates(bounds: list[Fraction], stride: Fraction, count: int) -> Iterator[int | float]:
    multiples = _multiples(bounds, stride, count)
    edges = [bounds[0] - 1, *bounds, bounds[-1] + 1]
    # Try halves first, as they are easiest to read. The second fraction is not a multiple of any step.
    inner = [(high - low, low) for low, high in pairwise(edges)]
    fractions = [low + min(gap, Fraction(1)) * Fraction(share) for share in (0.5, math.pi / 10) for gap, low in inner]
    ordered = sorted(multiples.union(bounds), key=lambda each: (_has_fraction(each), abs(each), each < 0))
    yield from (float(each) if _has_fraction(each) else int(each) for each in ordered if _can_be_written(each))
    yield from (
        float(each)
        for each in [*sorted(fractions, key=lambda f: (f.denominator, abs(f), f < 0)), *ordered]
        if abs(each) < _MAX_FLOAT
    )
