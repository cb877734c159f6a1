"""Results whose plain value has been checked and written as JSON already, so that `encode` need do neither again.

That JSON holds only while nobody can have changed the value. So a sealed model is of a subclass that breaks the seal
when anything is first read from it, and is an ordinary model from then on.
"""

from __future__ import annotations

from functools import cache
from os import urandom
from typing import Any

from .json.values import MAX_DIGITS
from .limits import PARSER_DEPTH
from .notes import Notes, Step

SEALED = "sealed "
"""The `__stock__` of a sealed model's class is this and then its kind."""

_WORTH_IT = 400
"""Less JSON than this is quicker to check and write again."""
_peek, _poke = object.__getattribute__, object.__setattr__
# Random, so that no text in a message can pass for it.
_KEY = urandom(16).hex()
_STAND_IN, _STAND_IN_JSON = {_KEY: None}, f'{{"{_KEY}":null}}'.encode()


def seal(model: Any, attribute: str, json: bytes) -> None:
    """`json` is that of the attribute: an object, of which no revision may ask more than that."""
    if len(json) >= _WORTH_IT and (len(json) < MAX_DIGITS or not _may_hold_huge_integer(json)):
        _poke(model, "__pydantic_private__", (attribute, json))
        _poke(model, "__class__", _sealed_class(model.__class__))


def _may_hold_huge_integer(json: bytes) -> bool:
    """One that is too long to send covers a whole stretch of this length."""
    step = MAX_DIGITS // 2 - 1
    return any(json[at : at + step].isdigit() for at in range(0, len(json), step))


@cache
def _sealed_class(cls: Any) -> Any:
    def unseal(self: Any, name: str) -> Any:
        _poke(self, "__pydantic_private__", None)
        _poke(self, "__class__", cls)
        return getattr(self, name)

    namespace = {
        "__getattribute__": unseal,
        "__stock__": SEALED + cls.__kind__,
        "__module__": cls.__module__,
        "__opened__": cls,
    }
    return type.__new__(type(cls), cls.__name__, (cls,), namespace)


def encode_sealed(step: Step, model: Any, notes: Notes) -> Any:
    """Encode the model with a stand-in for its sealed value, if `splice` will follow and nothing is dropped."""
    opened, held = getattr(type(model), "__opened__", None), _peek(model, "__pydantic_private__")
    if opened and held and hasattr(notes, "sealed") and notes.context.limits.max_depth == PARSER_DEPTH:
        outline, mark = object.__new__(opened), len(notes)
        _poke(outline, "__dict__", {**_peek(model, "__dict__"), held[0]: _STAND_IN})
        _poke(outline, "__pydantic_fields_set__", _peek(model, "__pydantic_fields_set__"))
        _poke(outline, "__pydantic_extra__", _peek(model, "__pydantic_extra__"))
        data = step(outline, notes)
        if len(notes) == mark:
            notes.sealed += (held[1],)
            return data
        del notes[mark:]
    model.__dict__  # noqa: B018  # which breaks the seal
    return step(model, notes)


def splice(data: bytes, sealed: tuple[bytes, ...]) -> bytes:
    """Put each sealed value's JSON in the place of its stand-in."""
    parts: list[bytes] = []
    for json in reversed(sealed):
        data, _, after = data.rpartition(_STAND_IN_JSON)
        parts += after, json
    return b"".join((data, *reversed(parts)))
