"""What the generated decoders share: tolerances, and the keys that they did not take."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..faults import Fault, missing, pointer
from ..json.values import finite
from ..notes import Note, Notes, Step, fits


def sort_rest(
    model: Any,
    data: dict[str, Any],
    notes: Notes,
    later: tuple[str, ...] = (),
    retired: tuple[str, ...] = (),
    carried: Mapping[str, Step] = {},
) -> None:
    """Drop the idle nulls, type what is carried, and keep as unknown keys all else that is not a later field."""
    attributes, extra = model.__layout__.attributes, model.__pydantic_extra__
    for key, value in data.items():
        name = attributes.get(key)
        if name is None or key in retired:
            extra[key] = value
        elif key in carried:
            if not _carry(model, name, carried[key], value):
                extra[key] = value
        elif value is None and key not in later and name not in model.__pydantic_fields_set__:
            tolerate(data, key, notes, "null is not allowed here")
    if extra:
        finite(extra)


def _carry(model: Any, name: str, step: Step, value: Any) -> bool:
    """Set an attribute, if the value fits it with nothing dropped."""
    made = Notes()
    try:
        typed = step(value, made)
    except Fault:
        return False
    if not made:
        model.__pydantic_fields_set__.add(name)
        model.__dict__[name] = typed
    return not made


def tolerate(data: dict[str, Any], key: str, notes: Notes, reason: str) -> None:
    notes.append(Note(data, key, data.get(key), reason, tolerated=True))


def is_sound(step: Step, data: dict[str, Any], key: str, notes: Notes, excusable: Step) -> bool:
    """Whether a field passes. If not, it is dropped, provided that it passes `excusable`."""
    try:
        step(data[key], notes)
    except Fault as fault:
        if not fits(excusable, data[key], notes):
            raise
        tolerate(data, key, notes, f"malformed{' at ' if fault.path else ''}{pointer(fault.path)[:80]}: {fault.text}")
        return False
    return True


def passes(check: Step, value: Any, notes: Notes) -> bool:
    try:
        check(value, notes)
    except Fault:
        return False
    return True


def mend(data: dict[str, Any], notes: Notes, *fields: tuple[str, Step, Step | None, bool]) -> dict[str, Any]:
    """Apply tolerances inside an opaque object, which is copied if it must change.

    Each field comes with its step, with the check that excuses a failure, and with whether it is missed if absent.
    """
    kept = data
    for key, step, excusable, missed in fields:
        try:
            if key not in data:
                if missed:
                    tolerate(data, key, notes, missing().text)
            elif excusable is None:
                if (value := step(data[key], notes)) is not data[key]:
                    kept = {**kept, key: value}
            elif not is_sound(step, data, key, notes, excusable):
                kept = {other: value for other, value in kept.items() if other != key}
        except Fault as fault:
            raise fault.under(key) from None
    return kept


def conform(check: Step, value: Any, notes: Notes, mark: int) -> None:
    """Apply a check to a value that was decoded since `mark`. What was dropped from it cannot fail it."""
    try:
        check(value, notes)
    except Fault as fault:
        if len(notes) == mark:
            raise
        check(_pruned(value, {(id(note.holder), note.key) for note in notes[mark:]}), notes)
        blamed = next((i for i in range(mark, len(notes)) if (notes[i].key,) == fault.path[-1:]), mark)
        notes[blamed] = notes[blamed]._replace(tolerated=True)
    else:
        # A null that reads as absent cannot be what satisfies a count or a dependency.
        if idle := {(id(note.holder), note.key) for note in notes[mark:] if note.tolerated}:
            check(_pruned(value, idle), notes)


def _pruned(value: Any, dropped: set[tuple[int, str | int]]) -> Any:
    if type(value) is dict:
        return {key: _pruned(item, dropped) for key, item in value.items() if (id(value), key) not in dropped}
    return [_pruned(item, dropped) for item in value] if type(value) is list else value
