"""Keeping an encoder within the limits while it works.

A caller's value may share one string or one row thousands of times over, so that it is small in memory and enormous as
JSON. The encoders therefore count what they make. The counts are rough: they stop a runaway at once, and leave a frame
that is near a limit to an exact check before it is serialised.
"""

from __future__ import annotations

from typing import Any

from ..json.values import estimate_size, to_plain_json
from ..limits import PARSER_DEPTH, SHORT_TEXT, too_deep, too_large, too_many_containers
from ..notes import Notes

_HALF_OF_DEPTH = PARSER_DEPTH // 2
_SHALLOW = 20
"""This many levels of a recursive value, with all that lies around them, fit into half of the depth limit."""


def check_json_value(value: Any, notes: Notes) -> Any:
    """The step by which an encoder takes a plain value of the caller's."""
    context = notes.context
    if context.just_decoded:
        return value
    try:
        # How deep the value lies in its frame is not known here, so half of the depth is left for that.
        size = estimate_size(value, _HALF_OF_DEPTH, context.max_bytes, {})
    except ValueError:
        notes.needs_exact_check = True
        value = to_plain_json(value, context.limits)
        size = estimate_size(value, PARSER_DEPTH, context.max_bytes, {})
    if size >= context.max_bytes:
        raise too_large(context.limits)
    if size >= SHORT_TEXT:
        count_size(size, notes)
    return value


def count_size(size: int, notes: Notes) -> bool:
    """Count a long string or a plain value. It returns True, so that it can stand in a condition."""
    notes.size += size
    if notes.size > notes.context.max_bytes:
        notes.needs_exact_check = True
        # Not at the limit itself, since a value that is tried or converted is counted more than once.
        if notes.size > 4 * notes.context.max_bytes:
            raise too_large(notes.context.limits)
    return True


def count_containers(number: int, notes: Notes) -> None:
    """Count the members of a list or map of objects, before they are encoded."""
    notes.containers += number
    if notes.containers * SHORT_TEXT > notes.context.max_bytes:
        notes.needs_exact_check = True
    if notes.containers > 2 * notes.context.max_containers:
        raise too_many_containers(notes.context.limits)


def enter_recursive(notes: Notes) -> None:
    """Count a record, list or map that can hold itself. Its encoder lowers `notes.depth` again."""
    notes.depth += 1
    if notes.depth > _SHALLOW:
        notes.needs_exact_check = True
        if notes.depth > PARSER_DEPTH + 1:  # Compiled code has no recursion limit to stop a cycle.
            raise too_deep(notes.context.limits)
    count_containers(1, notes)
