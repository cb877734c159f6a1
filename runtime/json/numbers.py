"""Keeping the digits of numbers that a float cannot hold, such as 12345678901234567.89 or 1e-400."""

from __future__ import annotations

import re
from math import isfinite
from typing import Any

from ..notes import Notes

_SHAPES = bytes.maketrans(b"123456789.E]} \t\r\n", b"0000000000e,,,,,,")
"""In the shape of a text, each digit and point is `0`, and all that can follow a number is `,`."""
_MANY_DIGITS = b"0" * 16


class ExactFloat(float):
    """The nearest float to a number, which is written with the number's own digits. Arithmetic gives plain floats."""

    __slots__ = ("text",)
    text: str

    def __new__(cls, text: str) -> ExactFloat:
        number = super().__new__(cls, text)
        number.text = text
        return number

    def __repr__(self) -> str:
        return self.text

    def __reduce__(self) -> tuple[Any, ...]:
        return ExactFloat, (self.text,)

    def is_integer(self) -> bool:
        digits, exponent = _significant(self.text)
        return not digits or exponent >= 0


def is_finite_float(value: float, notes: Notes) -> bool:
    """Every float that a decoder keeps passes here, so that only frames with floats are searched for lost digits."""
    notes.has_float = True
    return isfinite(value)


def read_float(text: str) -> float:
    value = float(text)
    is_same = not isfinite(value) or text == repr(value) or _significant(text) == _significant(repr(value))
    return value if is_same else ExactFloat(text)


def _significant(text: str) -> tuple[str, int]:
    """A number's digits without the zeros around them, and the power of ten of the last."""
    mantissa, _, exponent = text.lower().partition("e")
    whole, _, fraction = mantissa.lstrip("-").partition(".")
    digits = (whole + fraction).rstrip("0")
    # The exponent may be too long for `int`, but a finite float's never is.
    power = int(max(-1e18, min(1e18, float(exponent or 0)))) + len(whole) - len(digits)
    return (digits.lstrip("0"), power) if digits else ("", 0)


def long_numbers(text: bytes) -> list[bytes] | None:
    """The numbers with more than the 15 digits that a float always holds, or None if one has an exponent below -99.

    What looks like such a number inside a string may count too.
    """
    shapes = text.translate(_SHAPES)
    # `find` is quicker than `in`, which first tries to read its operand as an integer.
    if shapes.find(b"e-") >= 0 and re.search(rb"e-(?<=0e-)000+(?:,|$)", shapes):
        return None
    if shapes.find(_MANY_DIGITS) < 0:
        return []
    spans = map(re.Match.span, re.finditer(_MANY_DIGITS + rb"[-+e0]*", shapes))
    return [text[start:end] for start, end in spans if shapes[end : end + 1] in b","]
