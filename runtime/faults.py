"""Failures on their way out of the generated functions. The path is gathered only as they unwind."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NoReturn

_SHOWN = 40


class Fault(Exception):
    """Never leaves the package: `Codec` turns it into a `ProtocolError`."""

    code: int | None = None
    path: tuple[str | int, ...] = ()
    place: tuple[str, str] | None = None
    """The class and key of the innermost field that it happened in."""
    stranger: tuple[str, Any] | None = None
    """A "class", "tag" or "value" that another revision may allow at that place."""

    def __init__(self, text: str, code: int | None = None, stranger: tuple[str, Any] | None = None) -> None:
        self.text, self.code, self.stranger = text, code, stranger

    def under(self, *steps: str | int) -> Fault:
        self.path = steps + self.path
        return self

    def copy(self) -> Fault:
        twin = Fault(self.text)
        twin.__dict__.update(self.__dict__)
        return twin


def shown(value: Any) -> str:
    """A few printable words for any value, however large."""
    import json  # here, as nothing else on the way to a first message needs it

    if isinstance(value, str):
        return json.dumps(value[:_SHOWN]) + ("..." if len(value) > _SHOWN else "")
    if isinstance(value, int) and value.bit_length() > 3 * _SHOWN:
        return "a very large integer"
    if value is None or isinstance(value, (int, float)):
        return json.dumps(value)
    if isinstance(value, (dict, list)):
        return "an object" if isinstance(value, dict) else "an array"
    if isinstance(value, type):
        return f"the class {value.__name__[:_SHOWN]} itself"
    return f"an instance of {type(value).__name__[:_SHOWN]}"


def either(options: Iterable[str]) -> str:
    *others, last = list(options)
    if len(others) > 5:
        others, last = others[:5], f"{len(others) - 4} more"
    return f"{', '.join(others)} or {last}" if others else last


def pointer(path: Iterable[str | int]) -> str:
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in path)


def refuse(value: Any, expected: str) -> NoReturn:
    kind = getattr(type(value), "__kind__", None)
    raise Fault(f"expected {expected}, got {shown(value)}", stranger=("class", kind) if kind else ("value", value))


def refuse_tag(data: dict[str, Any], key: str, expected: str) -> NoReturn:
    if key not in data:
        raise missing().under(key)
    raise Fault(f"expected {expected}, got {shown(data[key])}", stranger=("tag", data[key])).under(key)


def missing() -> Fault:
    return Fault("this key is required")


def lack() -> NoReturn:
    raise missing()


def in_field(error: Fault | KeyError, owner: str, key: str) -> Fault:
    """The fault of an object, given that of one field. A `KeyError` is the failed look-up of a required key."""
    fault = error if isinstance(error, Fault) else missing()
    fault.place = fault.place or (owner, key)
    return fault.under(key)
