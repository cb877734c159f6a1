"""Applying steps to the members of arrays and maps."""

from __future__ import annotations

from typing import Any

from ..faults import Fault
from ..notes import Notes, Step
from ..patterns import matches


def as_is(value: Any, notes: Notes) -> Any:
    return value


def each_item(step: Step, items: Any, notes: Notes) -> list[Any]:
    done: list[Any] = []
    try:
        for item in items:
            done.append(step(item, notes))
    except Fault as fault:
        raise fault.under(len(done)) from None
    return done


def each_position(first: tuple[Step, ...], rest: Step, items: Any, notes: Notes) -> list[Any]:
    steps = iter(first)
    return each_item(lambda item, notes: next(steps, rest)(item, notes), items, notes)


def each_value(
    step: Step, data: Any, notes: Notes, patterns: tuple[tuple[str, Step], ...] = (), skip: tuple[str, ...] = ()
) -> dict[str, Any]:
    """Convert each value by the first pattern that its key matches, or else by `step`."""
    done = {}
    for key, value in data.items():
        if not isinstance(key, str):
            raise Fault("a key must be a string")
        if key not in skip:
            chosen = _by_pattern(key, patterns, step) if patterns else step
            try:
                done[key] = chosen(value, notes)
            except Fault as fault:
                raise fault.under(key) from None
    return done


def _by_pattern(key: str, patterns: tuple[tuple[str, Step], ...], otherwise: Step) -> Step:
    return next((step for regex, step in patterns if matches(regex, key)), otherwise)
