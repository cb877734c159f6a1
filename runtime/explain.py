"""Putting faults and notes into words, with what the tables know of other revisions."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

from .. import tables
from .errors import INTERNAL_ERROR, INVALID_PARAMS, INVALID_REQUEST, Drop, ProtocolError
from .faults import Fault, pointer, shown
from .notes import Note, members, paths

_POINTER_SHOWN = 160
_CODES = {"params": INVALID_PARAMS, "result": INTERNAL_ERROR}


def exists(revisions: Sequence[str], revision: str) -> str:
    """When a thing exists that `revision` lacks."""
    later = [each for each in tables.REVISIONS[tables.REVISIONS.index(revision) :] if each in revisions]
    return f"exists from {later[0]}" if later else f"exists until {revisions[-1]}"


def protocol_error(error: Fault | RecursionError, revision: str) -> ProtocolError:
    fault = error if isinstance(error, Fault) else Fault("the nesting is too deep")
    text, path = _of_other_revisions(fault, revision) or (fault.text, fault.path)
    inside = [step for step in path[:2] if isinstance(step, str)]
    code = fault.code or _CODES.get(inside[0] if inside else "", INVALID_REQUEST)
    place = pointer(path)
    short = place if len(place) <= _POINTER_SHOWN else f"{place[: _POINTER_SHOWN - 43]}...{place[-40:]}"
    short = short if short.isprintable() else ascii(short)[1:-1][:_POINTER_SHOWN]
    setting = "this connection" if tables.SENDERS else "the revision"
    return ProtocolError(f"{short}{': ' if short else ''}{text}; {setting} is {revision}", code, place)


def _of_other_revisions(fault: Fault, revision: str) -> tuple[str, tuple[str | int, ...]] | None:
    if fault.stranger is None or fault.place is None:
        return None
    (what, thing), (owner, key) = fault.stranger, fault.place
    arms = tables.ARM_REVISIONS.get(f"{owner}.{key}", {})
    name, path = shown(thing), fault.path
    noun = f"in {key}" if key.endswith("s") else key
    revisions: Sequence[str] = ()
    if what == "field":
        return f"{name} {exists(tables.FIELD_REVISIONS[owner][key], revision)}, and {fault.text}", path
    if what == "class":
        name, revisions = f"{shown(tables.TAGS[thing])} {noun}" if thing in tables.TAGS else thing, arms.get(thing, ())
    elif what == "tag":
        revisions = next((found for arm, found in arms.items() if tables.TAGS.get(arm, ()) == thing), ())
        name, path = f"{name} {noun}", path[:-1]
    elif isinstance(thing, str):
        revisions = tables.ENUM_REVISIONS.get(f"{owner}.{key}", {}).get(thing, ())
    elif isinstance(thing, list):
        name, revisions = f"an array as {shown(key)}", arms.get("array", ())
    return (f"{name} {exists(revisions, revision)}", path) if revisions and revision not in revisions else None


def drops(notes: Sequence[Note], root: Any, revision: str) -> list[Drop]:
    found = zip(notes, paths(notes, root), strict=True)
    return [Drop(pointer(path), _plain(note.value), _reason(note, revision)) for note, path in found]


def intolerable(note: Note, root: Any, revision: str) -> Fault:
    return Fault(_reason(note, revision)).under(*paths([note], root)[0])


def _reason(note: Note, revision: str) -> str:
    return note.reason or _foreign(note.owner, str(note.key), revision)


@cache
def _foreign(owner: str, key: str, revision: str) -> str:
    return f"{shown(key)} {exists(tables.FIELD_REVISIONS[owner][key], revision)}"


def _plain(value: Any) -> Any:
    """A dropped model is reported as the JSON that it stood for."""
    if hasattr(type(value), "__kind__") or (
        isinstance(value, dict) and any(hasattr(v, "__kind__") for v in value.values())
    ):
        return {key: _plain(item) for key, item in members(value)}
    if isinstance(value, list) and any(hasattr(item, "__kind__") for item in value):
        return [_plain(item) for item in value]
    return value
