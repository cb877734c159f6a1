"""Writing a record's entries: the values under the keys that it declares by a pattern or `additionalProperties`.

They lie in `model_extra`, and whether one is a model depends on the revision that it came from.
"""

from __future__ import annotations

from typing import Any

from ..faults import Fault
from ..models.layout import class_name
from ..models.subclasses import dump_plain_class
from ..notes import Notes, Step
from .budget import check_json_value


def write_typed_entry(decode: Step, encode: Step, value: Any, notes: Notes) -> Any:
    """Write an entry for which this revision has classes. Plain JSON is read first, so the same rules hold for it."""
    return encode(value if _holds_model(value) else decode(check_json_value(value, notes), notes), notes)


def write_plain_entry(value: Any, notes: Notes) -> Any:
    """Write an entry for which this revision has no class."""
    return check_json_value(_dumped(value) if _holds_model(value) else value, notes)


def _holds_model(value: Any) -> bool:
    waiting, seen = [value], set()
    while waiting:
        if class_name(node := waiting.pop()):
            return True
        if isinstance(node, (dict, list)) and id(node) not in seen:
            seen.add(id(node))
            waiting += node.values() if isinstance(node, dict) else node
    return False


def _dumped(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _dumped(member) for key, member in value.items()}
    if isinstance(value, list):
        return [_dumped(item) for item in value]
    try:
        return dump_plain_class(value) if class_name(value) else value
    except ValueError as error:
        raise Fault(str(error)) from None
