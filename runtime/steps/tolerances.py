"""Accepting what real peers send against the schema. Each case makes a note, for which a strict codec refuses it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..faults import MISSING_KEY, Fault, pointer
from ..notes import Note, Notes, Step
from .trials import is_valid


def tolerate(data: dict[str, Any], key: str, notes: Notes, reason: str = MISSING_KEY) -> None:
    notes.append(Note(data, key, data.get(key), reason, tolerated=True))


def require_unless_filling(notes: Notes) -> None:
    """A required field that has a default is missing. That is a fault, unless an encoder is about to fill it in."""
    if not notes.will_fill_in:
        raise Fault(MISSING_KEY)


def keep_if_valid(check: Step, data: dict[str, Any], key: str, notes: Notes, tolerable: Step) -> bool:
    """Whether a field passes `check`. If not, it is dropped when it passes `tolerable`, and refused otherwise."""
    try:
        check(data[key], notes)
    except Fault as fault:
        if not is_valid(tolerable, data[key], notes):
            raise
        tolerate(data, key, notes, f"malformed{' at ' if fault.path else ''}{pointer(fault.path)[:80]}: {fault.text}")
        return False
    return True


def apply_tolerances(
    data: Any, notes: Notes, check_all: Step, check_others: Step, *fields: tuple[str, Step, Step | None, bool]
) -> Any:
    """Check an opaque object that has tolerant fields. It is copied if it must change.

    Each such field comes with its step, with the check that a wrong value must pass to be dropped, and with whether it
    is required. `check_others` leaves these fields alone.
    """
    try:
        return check_all(data, notes)
    except Fault:
        kept = check_others(data, notes)
    for key, step, tolerable, required in fields:
        try:
            if key not in data:
                if required:
                    tolerate(data, key, notes)
            elif tolerable is None:
                if (value := step(data[key], notes)) is not data[key]:
                    kept = {**kept, key: value}
            elif not keep_if_valid(step, data, key, notes, tolerable):
                kept = {other: value for other, value in kept.items() if other != key}
        except Fault as fault:
            raise fault.under(key) from None
    return kept


def read_later_arm(step: Step, value: Any, notes: Notes, reason: str) -> Any:
    """Decode an arm of a union that only later revisions have, by the step of the first of those."""
    notes.append(Note(value, None, value, reason, tolerated=True))
    return step(value, notes)


def read_null_as_empty(step: Step, data: dict[str, Any], key: str, notes: Notes) -> Any:
    """Decode a field. A null that it does not allow reads as `{}`, if it allows that."""
    if data[key] is not None or is_valid(step, None, notes) or not is_valid(step, {}, notes):
        return step(data[key], notes)
    tolerate(data, key, notes, "null is not allowed here")
    return step({}, notes)


def read_with_repair(step: Step, repair: Callable[[Any, Notes], Any], value: Any, notes: Notes) -> Any:
    """Decode a value. If it is invalid, the protocol's `repair` may return a better one, and note what it changed."""
    first_note = len(notes)
    try:
        return step(value, notes)
    except Fault:
        del notes[first_note:]
        repaired = repair(value, notes)
        if len(notes) == first_note:
            raise
    notes[first_note:] = [note._replace(tolerated=True) for note in notes[first_note:]]
    return step(repaired, notes)
