"""Why a value is refused. A message on output names keys and types but never quotes a value, which may be a secret."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import PydanticSchemaGenerationError
from pydantic_core import ValidationError

from .._runtime.faults import MISSING_KEY, Fault, pointer

HIDDEN = "\0hidden"
"""The name of a field or union arm of our own, which is no step in the payload."""
IGNORED = "\0ignored"
"""The name of a union arm whose errors say nothing that the other arm's do not."""
AFTER_TAG = "\0tag"
"""Follows the tag of a discriminated union, which is no step either."""
_LIMITS = ("ge", "gt", "le", "lt", "multiple_of", "min_length", "max_length", "pattern")
"""What an error's context takes from the type, and not from the value."""


class Refusal(Fault, ValueError):
    """Pydantic passes a `ValueError` on with its location."""


class WrongType(Refusal):
    def __init__(self, expected: str, value: Any) -> None:
        self.expected, self.value = expected, value
        super().__init__(f"expected {expected}, got {'None' if value is None else type(value).__name__}")


class WrongTag(WrongType):
    """A `Literal` differs. In a union, the arm that has it as a field was not the one meant."""


class TooDeep(Refusal):
    def under(self, *keys: str | int) -> Fault:
        self.path = (keys + self.path)[:6]  # The whole path would be hundreds of steps.
        return self


@contextmanager
def explained(problem: str) -> Generator[None]:
    """Turns whatever keeps a schema from being built into a `TypeError` that gives the cause."""
    try:
        yield
    except Exception as error:
        # Pydantic goes on to advise `arbitrary_types_allowed`, which gives no schema either.
        cause = str(error).partition(". " if isinstance(error, PydanticSchemaGenerationError) else "\n")[0]
        cause = f"{pointer(error.path)}: {error.text}" if isinstance(error, Fault) else cause
        raise TypeError(f"{problem}: {cause}") from error


def printable(place: str) -> str:
    """A key can hold anything, and the message may be logged or sent on."""
    return place if place.isprintable() else ascii(place)


def as_refusal(error: Exception) -> Refusal:
    """Any other error comes from the user's code, and its text may hold the data."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, RecursionError):
        return TooDeep("contains itself, or is nested too deeply")
    refusal = Refusal(f"cannot be sent ({type(error).__name__})")
    refusal.__cause__ = error
    return refusal


def at(step: Any, function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls `function` for one member of a container, and adds that member to the path of its refusal."""
    try:
        return function(*arguments)
    except Exception as error:
        refusal = as_refusal(error).under(step)
    raise refusal


def first_refusal(error: ValidationError) -> Fault:
    """The first of pydantic's errors, or a wrong tag, which explains the others."""
    refusals = [_refusal(each) for each in error.errors(include_url=False) if IGNORED not in each["loc"]]
    return min(refusals, key=lambda each: len(each.path) if isinstance(each, WrongTag) else float("inf"))


def _refusal(error: Any) -> Fault:
    """Pydantic's own message may quote the value, so this one has the type of the error."""
    kind, context = error["type"], error.get("ctx", {})
    if isinstance(context.get("error"), Exception):
        refusal = as_refusal(context["error"])
    elif kind == "literal_error":
        refusal = WrongTag(context["expected"], error["input"])
    elif kind.endswith(("_type", "_parsing", "none_required")):
        expected = str(context.get("class_name") or kind.partition("_")[0])
        refusal = WrongType({"string": "str", "none": "None"}.get(expected, expected), error["input"])
    else:
        limit = "".join(f" {context[name]}" for name in _LIMITS if name in context)
        refusal = Refusal(MISSING_KEY if kind == "missing" else f"fails `{kind}`{limit}")
    steps = zip(error["loc"], (*error["loc"][1:], None), strict=False)
    return refusal.under(
        *(step for step, after in steps if after != AFTER_TAG and step not in (HIDDEN, AFTER_TAG, "[key]"))
    )


def furthest_refusal(error: ValidationError, value: Any) -> Refusal:
    """For a peer's input: the error that lies deepest in `value`, with its own text, since the peer knows the data."""

    def depth(each: Any) -> tuple[int, bool]:
        cause = each.get("ctx", {}).get("error")
        return (len(each["loc"]) + len(cause.path), True) if isinstance(cause, Fault) else (len(each["loc"]), False)

    furthest = max(error.errors(include_url=False, include_input=False), key=depth)
    cause = furthest.get("ctx", {}).get("error")
    if not isinstance(cause, Fault):
        cause = Fault(furthest["msg"].removeprefix("Value error, "))
    refusal = Refusal(cause.text)
    refusal.path = (*_steps(furthest["loc"], value, furthest["type"] == "missing"), *cause.path)
    return refusal


def _steps(location: tuple[Any, ...], value: Any, is_missing: bool) -> Iterator[Any]:
    """Pydantic's location of an error, less the names of union arms, which are no keys of the value."""
    for step in location[:-1] if is_missing else location:
        if step in (value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()):
            value = value[step]
            yield step
    yield from location[-1:] if is_missing else ()
