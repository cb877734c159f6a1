"""What the generated encoders share: the fields that their revision does not declare."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..faults import Fault, in_field
from ..json.values import vet
from ..notes import Note, Notes, Step, foreign_note

SAFE = 2**63
"""An integer within this needs no closer look."""
STAND_IN = "an unknown key cannot stand in for the field of that name"


def note_null(model: Any, key: str, notes: Notes) -> None:
    notes.append(Note(model, key, None, "this revision does not allow null here"))


def add_rest(
    model: Any,
    fields: dict[str, Any],
    data: dict[str, Any],
    notes: Notes,
    later: tuple[str, ...] = (),
    retired: tuple[str, ...] = (),
    carried: Mapping[str, Step] = {},
    essential: tuple[str, ...] = (),
) -> None:
    """Write the carried fields and the unknown keys, and note what must stay behind."""
    layout = type(model).__layout__
    kind = layout.name
    for key in (*later, *retired, *carried):
        name = layout.attributes[key]
        value = fields.get(name)
        if value is None and (name not in layout.nullable or name not in fields):
            continue
        if (value is None or layout.defaults[name] is not None) and name not in model.__pydantic_fields_set__:
            continue
        try:
            if key in carried:
                data[key] = carried[key](value, notes)
            elif key in essential:
                raise Fault("leaving this out would change the meaning", stranger=("field", key))
            else:
                notes.append(foreign_note(model, key, value, kind))
        except Fault as fault:
            raise in_field(fault, kind, key) from None
    if model.__pydantic_extra__:
        for key, value in vet(model.__pydantic_extra__, notes).items():
            if key in later:
                notes.append(foreign_note(model, key, value, kind))
            elif key in data or (key in layout.attributes and key not in retired and key not in carried):
                notes.append(Note(model, key, value, STAND_IN))
            else:
                data[key] = value
