"""The error that the runtime and the generated functions raise, and the words that go into it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal, NoReturn

from .models.class_names import class_name

Path = tuple[str | int, ...]
"""The keys and indexes that lead to a value."""

Refused = tuple[Literal["class", "field", "tag", "value"], Any]

MISSING_KEY = "this key is required"
_LONGEST_SHOWN = 40
_MOST_LISTED = 6


class Fault(Exception):
    """Why a value is invalid. It never reaches a user: the reader and the writer turn it into a `ProtocolError`.

    No path is kept while all goes well. Each function that the fault passes through adds its own key, with `under`.
    """

    path: Path = ()
    field: tuple[str, str] | None = None
    """The class and key of the innermost field that it happened in."""

    def __init__(self, text: str, code: int | None = None, refused: Refused | None = None) -> None:
        self.text = text
        self.code = code
        """The JSON-RPC error code, unless that follows from the path."""
        self.refused = refused
        """What was refused, so that the error can say which other revisions allow it in that field."""

    def under(self, *keys: str | int) -> Fault:
        self.path = keys + self.path
        return self

    def copy(self) -> Fault:
        copy = Fault(self.text)
        copy.__dict__.update(self.__dict__)
        return copy


def describe(value: Any) -> str:
    """A few printable words for any value, however large."""
    if isinstance(value, str):
        import json  # Nothing else on the way to a first message needs it.

        return json.dumps(value[:_LONGEST_SHOWN]) + ("..." if len(value) > _LONGEST_SHOWN else "")
    if value is None or isinstance(value, bool):
        return "null" if value is None else "true" if value else "false"
    if isinstance(value, int):
        return "a very large integer" if value.bit_length() > 3 * _LONGEST_SHOWN else int.__repr__(value)
    if isinstance(value, float):
        return float.__repr__(value).replace("nan", "NaN").replace("inf", "Infinity")
    if isinstance(value, (dict, list)):
        return "an object" if isinstance(value, dict) else "an array"
    if isinstance(value, type):
        return f"the class {value.__name__[:_LONGEST_SHOWN]} itself"
    return f"an instance of {type(value).__name__[:_LONGEST_SHOWN]}"


def either(options: Iterable[str]) -> str:
    """`a, b or c`."""
    *others, last = list(dict.fromkeys(options)) or ["nothing"]
    if len(others) >= _MOST_LISTED:
        others, last = others[: _MOST_LISTED - 1], f"{len(others) - _MOST_LISTED + 2} more"
    return f"{', '.join(others)} or {last}" if others else last


def pointer(path: Iterable[object]) -> str:
    """A path as a JSON Pointer."""
    return "".join(["/" + str(key).replace("~", "~0").replace("/", "~1") for key in path])


def refuse(value: Any, expected: str) -> NoReturn:
    name = class_name(value)
    raise Fault(f"expected {expected}, got {describe(value)}", refused=("class", name) if name else ("value", value))


def refuse_tag(data: dict[str, Any], key: str, expected: str) -> NoReturn:
    if key not in data:
        raise Fault(MISSING_KEY).under(key)
    raise Fault(f"expected {expected}, got {describe(data[key])}", refused=("tag", data[key])).under(key)


def raise_missing_key() -> NoReturn:
    raise Fault(MISSING_KEY)


def in_field(error: Fault | KeyError, owner: str, key: str) -> Fault:
    """The fault of an object, given what went wrong in one of its fields.

    A generated function looks a required key up without asking first, so its own `KeyError` means that the key is
    missing. One that comes from a function that it called is a bug, and is raised as it is.
    """
    if isinstance(error, KeyError):
        if error.__traceback__ and error.__traceback__.tb_next:
            raise error
        error = Fault(MISSING_KEY)
    error.field = error.field or (owner, key)
    return error.under(key)
