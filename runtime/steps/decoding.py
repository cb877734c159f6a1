"""What the generated decoders share: the keys that they did not take."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ..faults import Fault
from ..json.values import check_finite
from ..models.special import Flag
from ..notes import Notes, Step
from .tolerances import tolerate


def read_other_keys(
    model: Any,
    data: dict[str, Any],
    notes: Notes,
    later: tuple[str, ...] = (),
    retired: tuple[str, ...] = (),
    never_foreign: Mapping[str, Step] = {},
    entries: Step | None = None,
) -> None:
    """Deal with the keys that a decoder left.

    A null for an optional field is tolerated, and a never-foreign field that this revision does not declare is decoded
    if it can be. The decoder has dropped the later fields. All else is kept in `model_extra`: as it is, or as the step
    `entries` makes it, which takes those keys as one dict.
    """
    attributes, unknown = model.__layout__.attributes, model.model_extra
    for key, value in data.items():
        name = attributes.get(key)
        if name is None or key in retired:
            unknown[key] = value
        elif key in never_foreign:
            if not _set_if_valid(model, name, never_foreign[key], value, notes):
                unknown[key] = value
        elif value is None and key not in later and name not in model.model_fields_set:
            tolerate(data, key, notes, "null is not allowed here")
    if unknown:
        if entries:
            unknown.update(entries(unknown, notes))
        else:
            check_finite(unknown, notes)
        if notes.added_fields:
            notes.added_fields.read(model, data, notes)


def _set_if_valid(model: Any, name: str, step: Step, value: Any, notes: Notes) -> bool:
    """Set an attribute, if the value decodes with nothing dropped but later fields."""
    first_note = len(notes)
    with suppress(Fault):
        decoded = step(value, notes)
        if all(note.owner and not note.tolerated for note in notes[first_note:]):
            model.model_fields_set.add(name)
            vars(model)[name] = decoded
            return True
    del notes[first_note:]
    return False


def as_flag(value: Any) -> Any:
    return Flag(value) if type(value) is dict else value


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


def _without(value: Any, dropped: set[tuple[int, str | int | None]]) -> Any:
    if type(value) is dict:
        return {key: _without(member, dropped) for key, member in value.items() if (id(value), key) not in dropped}
    return [_without(item, dropped) for item in value] if type(value) is list else value
