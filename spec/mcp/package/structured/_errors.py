"""Why a value cannot be sent. A message names keys and types but never quotes a value, which may be a secret."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pydantic_core import ValidationError

from .._runtime.faults import pointer

HIDDEN = "\0hidden"
"""The name of a field or union arm of our own, which is no step in the payload."""
IGNORED = "\0ignored"
"""The name of a union arm whose errors say nothing that the other arm's do not."""
AFTER_TAG = "\0tag"
"""Follows the tag of a discriminated union, which is no step either."""
_SHOWN_STEPS = 6
_TEXTS = {
    "missing": "this key is required",
    "extra_forbidden": "is not allowed here",
    "string_unicode": "a string has a lone surrogate",
    "string_pattern_mismatch": "must match {pattern}",
    "greater_than_equal": "must be at least {ge}",
    "less_than_equal": "must be at most {le}",
    "greater_than": "must be more than {gt}",
    "less_than": "must be less than {lt}",
    "string_too_short": "must have at least {min_length} characters",
    "string_too_long": "must have at most {max_length} characters",
}
"""By pydantic's type of error. Its own messages may quote the value."""


class Refusal(ValueError):
    """Pydantic passes a `ValueError` on with its location. It never leaves the package."""

    def __init__(self, text: str, *path: Any, cause: BaseException | None = None) -> None:
        self.text, self.path, self.__cause__ = text, path, cause

    def __str__(self) -> str:
        return f"{pointer(self.path)}: {self.text}" if self.path else self.text

    def under(self, *steps: Any) -> Refusal:
        """A copy, for the container in which `steps` lead to the value."""
        moved = type(self).__new__(type(self))
        vars(moved).update(vars(self), path=steps + self.path)
        moved.__cause__ = self.__cause__
        return moved


class WrongType(Refusal):
    def __init__(self, expected: str, value: Any) -> None:
        self.expected, self.value = expected, value
        super().__init__(f"expected {expected}, got {'None' if value is None else type(value).__name__}")


class WrongTag(WrongType):
    """A `Literal` differs. In a union, the arm that has it as a field was not the one meant."""


class TooDeep(Refusal):
    def under(self, *steps: Any) -> Refusal:
        return TooDeep(self.text, *(steps + self.path)[:_SHOWN_STEPS])


def as_refusal(error: Exception) -> Refusal:
    """Any other error comes from the user's code, and its text may hold the data."""
    if isinstance(error, RecursionError):
        return TooDeep("contains itself, or is nested too deeply")
    return error if isinstance(error, Refusal) else Refusal(f"cannot be sent ({type(error).__name__})", cause=error)


def at(step: Any, function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls `function` for one member of a container, and adds that member to the path of its refusal."""
    try:
        return function(*arguments)
    except Exception as error:
        refusal = as_refusal(error).under(step)
    raise refusal


def first_refusal(error: ValidationError) -> Refusal:
    """The first of pydantic's errors, or a wrong tag, which explains the others."""
    refusals = [_refusal(each) for each in error.errors(include_url=False) if IGNORED not in each["loc"]]
    return min(refusals, key=lambda each: len(each.path) if isinstance(each, WrongTag) else float("inf"))


def _refusal(error: Any) -> Refusal:
    kind, context = error["type"], error.get("ctx", {})
    if isinstance(context.get("error"), Exception):
        refusal = as_refusal(context["error"])
    elif kind == "literal_error":
        refusal = WrongTag(context["expected"], error["input"])
    elif kind.endswith(("_type", "_parsing", "none_required")):
        expected = context.get("class_name") or kind.partition("_")[0]
        refusal = WrongType({"string": "str", "none": "None"}.get(expected, expected), error["input"])
    else:
        refusal = Refusal(_TEXTS[kind].format_map(context) if kind in _TEXTS else f"is not valid ({kind})")
    steps = zip(error["loc"], (*error["loc"][1:], None), strict=False)
    return refusal.under(
        *(step for step, after in steps if after != AFTER_TAG and step not in (HIDDEN, AFTER_TAG, "[key]"))
    )
