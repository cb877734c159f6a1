"""What the generated encoders share: the fields that their revision does not declare."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..faults import Fault, in_field
from ..notes import Note, Notes, Step, foreign_note
from .budget import check_json_value

LARGE_INTEGER = 2**63
"""An integer below this is written with no closer look."""
SHADOWS_FIELD = "an unknown key cannot stand in for the field of that name"


def note_null(model: Any, key: str, notes: Notes) -> None:
    notes.append(Note(model, key, None, "this revision does not allow null here"))


def write_other_keys(
    model: Any,
    fields: dict[str, Any],
    data: dict[str, Any],
    notes: Notes,
    later: tuple[str, ...] = (),
    retired: tuple[str, ...] = (),
    never_foreign: Mapping[str, Step] = {},
    essential: tuple[str, ...] = (),
    entries: Step = check_json_value,
) -> None:
    """Write the never-foreign fields and the unknown keys into `data`, and note the foreign fields that are set.

    `entries` is the step for what `model_extra` holds, as one dict.
    """
    layout = model.__layout__
    for key in (*later, *retired, *never_foreign):
        name = layout.attributes[key]
        value = fields.get(name)
        if value is None and (name not in layout.nullable or name not in fields):
            continue
        # A tag that was never set is not a foreign field.
        if name not in model.model_fields_set and (name in layout.tags or not layout.is_present(name, value, ())):
            continue
        try:
            if key in never_foreign:
                data[key] = never_foreign[key](value, notes)
            elif key in essential:
                raise Fault("leaving this out would change the meaning", refused=("field", key))
            else:
                notes.append(foreign_note(model, key, value, layout.name))
        except Fault as fault:
            raise in_field(fault, layout.name, key) from None
    if model.model_extra:
        kept = {}
        for key, value in model.model_extra.items():
            if key in later:
                notes.append(foreign_note(model, key, value, layout.name))
            elif key in data or (key in layout.attributes and key not in retired and key not in never_foreign):
                notes.append(Note(model, key, value, SHADOWS_FIELD))
            else:
                kept[key] = value
        data.update(entries(kept, notes))
        if notes.context.added_fields:
            notes.context.added_fields.check(model, data, notes)
