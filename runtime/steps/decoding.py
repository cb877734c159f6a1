"""What the generated decoders share: tolerances, and the keys that they did not take."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..faults import MISSING_KEY, Fault, pointer
from ..json.values import check_finite
from ..notes import Note, Notes, Step
from .trials import is_valid


def read_other_keys(
    model: Any,
    data: dict[str, Any],
    notes: Notes,
    later: tuple[str, ...] = (),
    retired: tuple[str, ...] = (),
    never_foreign: Mapping[str, Step] = {},
) -> None:
    """Deal with the keys that a decoder left.

    A null for an optional field is tolerated, and a never-foreign field that this revision does not declare is decoded
    if it can be. The decoder has dropped the later fields. All else is kept as an unknown key.
    """
    attributes, unknown = model.__layout__.attributes, model.model_extra
    for key, value in data.items():
        name = attributes.get(key)
        if name is None or key in retired:
            unknown[key] = value
        elif key in never_foreign:
            if not _set_if_valid(model, name, never_foreign[key], value):
                unknown[key] = value
        elif value is None and key not in later and name not in model.model_fields_set:
            tolerate(data, key, notes, "null is not allowed here")
    if unknown:
        check_finite(unknown)


def _set_if_valid(model: Any, name: str, step: Step, value: Any) -> bool:
    """Set an attribute, if the value decodes with nothing dropped."""
    notes = Notes()
    try:
        decoded = step(value, notes)
    except Fault:
        return False
    if not notes:
        model.model_fields_set.add(name)
        vars(model)[name] = decoded
    return not notes


def tolerate(data: dict[str, Any], key: str, notes: Notes, reason: str = MISSING_KEY) -> None:
    notes.append(Note(data, key, data.get(key), reason, tolerated=True))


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


def check_decoded(check: Step, value: Any, notes: Notes, first_note: int) -> None:
    """Apply a check to a value whose decoding made the notes from `first_note` on. What was dropped cannot fail it."""
    try:
        check(value, notes)
    except Fault as fault:
        if len(notes) == first_note:
            raise
        check(_without(value, {(id(note.holder), note.key) for note in notes[first_note:]}), notes)
        # The value as it came is invalid, so a strict codec must refuse it.
        cause = next((i for i in range(first_note, len(notes)) if (notes[i].key,) == fault.path[-1:]), first_note)
        notes[cause] = notes[cause]._replace(tolerated=True)
    else:
        # A null that reads as absent cannot be what satisfies a count or a dependency.
        if tolerated := {(id(note.holder), note.key) for note in notes[first_note:] if note.tolerated}:
            check(_without(value, tolerated), notes)


def _without(value: Any, dropped: set[tuple[int, str | int]]) -> Any:
    if type(value) is dict:
        return {key: _without(member, dropped) for key, member in value.items() if (id(value), key) not in dropped}
    return [_without(item, dropped) for item in value] if type(value) is list else value
