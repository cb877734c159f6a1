"""Writing a value that may be a model or plain JSON, depending on where it came from.

That is so for a record's entries in `model_extra`, and for an attribute that takes a dict as well as a class.
"""

from __future__ import annotations

from typing import Any

from ..faults import Fault
from ..models.class_names import class_name, models_in
from ..models.subclasses import dump_plain_class
from ..notes import Notes, Step
from .budget import check_json_value


def write_model_or_plain(
    decode: Step, encode: Step, value: Any, notes: Notes, essential: tuple[tuple[str, str], ...] = ()
) -> Any:
    """Write a value for which this revision has classes. Plain JSON is read first, so the same rules hold for it.

    `essential` has the class and key of each field that may not be left out.
    """
    if not _holds_model(value):
        first_note = len(notes)
        value = decode(check_json_value(value, notes), notes)
        for note in notes[first_note:]:
            if (note.owner, note.key) in essential:
                raise Fault(f"leaving out {note.owner}.{note.key} would change the meaning")
    return encode(value, notes)


def write_as_plain(value: Any, notes: Notes) -> Any:
    """Write a value for which this revision has no class."""
    return check_json_value(_dumped(value) if _holds_model(value) else value, notes)


def _holds_model(value: Any) -> bool:
    return next(models_in(value), None) is not None


def _dumped(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _dumped(member) for key, member in value.items()}
    if isinstance(value, list):
        return [_dumped(item) for item in value]
    try:
        return dump_plain_class(value) if class_name(value) else value
    except ValueError as error:
        raise Fault(str(error)) from None
