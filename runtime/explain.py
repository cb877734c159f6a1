"""Turning faults into `ProtocolError`s and notes into `Drop`s, with what the tables know of other revisions."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from .errors import INTERNAL_ERROR, INVALID_PARAMS, INVALID_REQUEST, Drop, ProtocolError
from .faults import Fault, Path, describe, pointer
from .models.class_names import class_name
from .notes import Note, Notes
from .paths import members, note_paths
from .patterns import TooMuchBacktracking
from .protocol import Revision, Revisions

PAYLOAD_CODES = {"params": INVALID_PARAMS, "result": INTERNAL_ERROR}
"""The error code for a fault inside each part of a message."""

_LONGEST_POINTER = 160


def protocol_error(error: Fault | RecursionError, revision: Revision, prefix: Path = ()) -> ProtocolError:
    """`prefix` is the path of the message in its frame."""
    fault = error if isinstance(error, Fault) else Fault(_limit_reached(error))
    text, path = _with_other_revisions(fault, revision) or (fault.text, fault.path)
    parts = [key for key in path[:2] if isinstance(key, str)] or [""]
    place = pointer((*prefix, *path))
    shown = place if len(place) <= _LONGEST_POINTER else f"{place[: _LONGEST_POINTER - 43]}...{place[-40:]}"
    shown = shown if shown.isprintable() else ascii(shown)[1:-1][:_LONGEST_POINTER]
    subject = "this connection" if revision.protocol.tables.SENDERS else "the revision"
    message = f"{shown}{': ' if shown else ''}{text}; {subject} is {revision.name}"
    explained = ProtocolError(message, fault.code or PAYLOAD_CODES.get(parts[0], INVALID_REQUEST), place)
    explained.reply_code = explained.code
    return explained


def encoding_error(error: Fault | RecursionError, revision: Revision) -> ProtocolError:
    """What we fail to write is no fault of the peer's, whatever its code."""
    explained = protocol_error(error, revision)
    explained.reply_code = INTERNAL_ERROR
    return explained


def _limit_reached(error: RecursionError) -> str:
    return str(error) if isinstance(error, TooMuchBacktracking) else "the nesting is too deep"


def _with_other_revisions(fault: Fault, revision: Revision) -> tuple[str, Path] | None:
    """A better text and path, if another revision allows what was refused."""
    if fault.refused is None or fault.field is None:
        return None
    (what, refused), (owner, key) = fault.refused, fault.field
    tables = revision.protocol.tables
    if what == "field":
        return f"{_foreign_field(owner, key, revision)}, and {fault.text}", fault.path
    arms, values = tables.ARM_REVISIONS.get(f"{owner}.{key}", {}), tables.ENUM_REVISIONS.get(f"{owner}.{key}", {})
    if not arms and not values:
        return None
    name, path = describe(refused), fault.path
    noun = f"in {key}" if key.endswith("s") else key
    revisions: Revisions = ()
    if what == "class":
        name = f"{describe(tables.TAGS[refused])} {noun}" if refused in tables.TAGS else refused
        revisions = arms.get(refused, ())
    elif what == "tag":
        revisions = next((found for arm, found in arms.items() if tables.TAGS.get(arm, ()) == refused), ())
        name, path = f"{name} {noun}", path[:-1]
    elif isinstance(refused, str):
        revisions = values.get(refused, ())
    elif isinstance(refused, list):
        name, revisions = f"an array as {describe(key)}", arms.get("array", ())
    if not revisions or revision.name in revisions:
        return None
    return f"{name} {revision.when_it_exists(revisions)}", path


def list_drops(notes: Notes, revision: Revision, prefix: Path = ()) -> list[Drop]:
    return [
        Drop(pointer((*prefix, *path)), _as_json(note.value), _reason(note, revision))
        for note, path in zip(notes, note_paths(notes, notes.root), strict=True)
    ]


def report_drops(notes: Notes, revision: Revision, on_drop: Callable[[Drop], object], prefix: Path = ()) -> None:
    for drop in list_drops(notes, revision, prefix):
        on_drop(drop)


def refuse_tolerated(notes: Notes, revision: Revision) -> None:
    """Raise a `Fault` for the first thing that was only tolerated."""
    for note in notes:
        if note.tolerated:
            raise Fault(_reason(note, revision)).under(*note_paths(Notes([note]), notes.root)[0])


def _reason(note: Note, revision: Revision) -> str:
    return note.reason or _foreign_field(note.owner, str(note.key), revision)


@cache
def _foreign_field(owner: str, key: str, revision: Revision) -> str:
    return f"{describe(key)} {revision.when_it_exists(revision.protocol.tables.FIELD_REVISIONS[owner][key])}"


def _as_json(value: Any) -> Any:
    """A dropped model is reported as the JSON that it stood for."""
    if class_name(value) or (isinstance(value, dict) and any(map(class_name, value.values()))):
        return {key: _as_json(member) for key, member in members(value)}
    if isinstance(value, list) and any(map(class_name, value)):
        return [_as_json(item) for item in value]
    return value
