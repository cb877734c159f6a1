"""Copying an unusual Python value into JSON's own types, or saying what is wrong with it."""

from __future__ import annotations

from math import isfinite
from typing import Any

from ..faults import Fault, describe
from ..limits import Limits, too_deep
from ..models.subclasses import dump_plain_class
from ..notes import Note, Notes
from ..paths import members
from .numbers import ExactFloat

MAX_DIGITS = 4300
"""Of an integer, with its sign. The parser refuses longer ones, so they are not written either."""
HIGHEST, LOWEST = 10**MAX_DIGITS, -(10 ** (MAX_DIGITS - 1))
_LONE_SURROGATE = "a string holds a lone surrogate"


class PlainCopier:
    """What is shared is copied once. With `repairs`, a lone surrogate becomes U+FFFD and is noted there."""

    def __init__(self, limits: Limits, repairs: Notes | None) -> None:
        self._limits = limits
        self._repairs = repairs
        self._copies: dict[tuple[int, int], tuple[Any, Any]] = {}
        """By `id` and depth, each original with its copy."""

    def copy(self, value: Any, depth_left: int) -> Any:
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, int):
            if not LOWEST < value < HIGHEST:
                raise Fault(f"an integer has more than {MAX_DIGITS} digits")
            return int(value)
        if isinstance(value, float):
            if not isfinite(value):
                raise Fault(f"a number must be finite, got {describe(value)}")
            return value if type(value) is ExactFloat else float(value)
        key = id(value), 0 if isinstance(value, str) else depth_left
        if key not in self._copies:
            self._copies[key] = (
                value,
                self._text(value) if isinstance(value, str) else self._container(value, depth_left),
            )
        return self._copies[key][1]

    def _text(self, text: str) -> str:
        try:
            return str.encode(text).decode()
        except UnicodeEncodeError:
            if self._repairs is None:
                raise Fault(_LONE_SURROGATE) from None
            return str.encode(text, "utf-16", "surrogatepass").decode("utf-16", "replace")

    def _container(self, value: Any, depth_left: int) -> Any:
        if getattr(type(value), "__is_plain__", False):
            try:
                value = dump_plain_class(value)
            except ValueError as error:
                raise Fault(str(error)[:300]) from None
        if not isinstance(value, (dict, list, tuple)):
            raise Fault(f"expected a JSON value, got {describe(value)}")
        if not depth_left and value:
            raise too_deep(self._limits)
        copy: Any = {} if isinstance(value, dict) else [None] * len(value)
        for key, member in members(value):
            if isinstance(value, dict) and not isinstance(key, str):
                raise Fault(f"a key must be a string, got {describe(key)}")
            try:
                plain_key, plain = self.copy(key, 0), self.copy(member, depth_left - 1)
                if isinstance(value, dict) and plain_key in copy:
                    raise Fault("without their lone surrogates, two keys are the same")
            except Fault as fault:
                raise fault.under(key) from None
            copy[plain_key] = plain
            if self._repairs is not None and (plain_key != key or (isinstance(member, str) and plain != member)):
                self._repairs.append(Note(copy, plain_key, member, _LONE_SURROGATE, tolerated=True))
        return copy
