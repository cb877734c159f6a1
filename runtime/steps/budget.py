"""Keeping an encoder within the limits while it works.

A caller's value may share one string or one row thousands of times over, so that it is small in memory and enormous as
JSON. The encoders therefore count what they make. The counts are rough: they stop a runaway at once, and leave a frame
that is near a limit to an exact check before it is serialised.
"""

from __future__ import annotations

from typing import Any

from ..faults import Fault
from ..json.values import plain_and_size
from ..limits import PARSER_DEPTH, too_large, too_many_containers
from ..notes import Notes

SHORT_TEXT = 256
"""A string below this length is not counted. Each object is allowed for instead."""
_SHALLOW_RECORDS = 10
"""This many recursive records, with their lists and maps, fit into half of the depth limit."""


def check_json_value(value: Any, notes: Notes) -> Any:
    """The step by which an encoder takes a plain value of the caller's."""
    context = notes.context
    if context.just_decoded:
        return value
    limits = context.limits
    try:
        # How deep the value lies in its frame is not known here, so half of the depth is left for that.
        value, size = plain_and_size(value, limits, PARSER_DEPTH // 2)
    except Fault:
        notes.needs_exact_check = True
        value, size = plain_and_size(value, limits, limits.max_depth)
    if size >= SHORT_TEXT:
        count_size(size, notes)
    return value


def count_size(size: int, notes: Notes) -> bool:
    """Count a long string or a plain value. It returns True, so that it can stand in a condition."""
    notes.size += size
    limits = notes.context.limits
    if notes.size > limits.max_bytes:
        notes.needs_exact_check = True
        # Not at the limit itself, since a value that is tried or converted is counted more than once.
        if notes.size > 4 * limits.max_bytes:
            raise too_large(limits)
    return True


def count_containers(number: int, notes: Notes) -> None:
    """Count the members of a list or map of objects, before they are encoded."""
    notes.containers += number
    limits = notes.context.limits
    if notes.containers * SHORT_TEXT > limits.max_bytes:
        notes.needs_exact_check = True
    if notes.containers > 2 * limits.max_containers:
        raise too_many_containers(limits)


def enter_recursive(notes: Notes) -> None:
    """Count a record that can hold itself. Its encoder lowers `notes.depth` again."""
    notes.depth += 1
    notes.needs_exact_check |= notes.depth > _SHALLOW_RECORDS
    count_containers(1, notes)
