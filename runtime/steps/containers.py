"""Applying steps to the members of arrays and maps, and to the arms of unions."""

from __future__ import annotations

import re
from typing import Any

from ..faults import Fault
from ..notes import Note, Notes, Step, attempt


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
    return next((step for regex, step in patterns if re.search(regex, key)), otherwise)


def as_is(value: Any, notes: Notes) -> Any:
    return value


def any_arm(value: Any, notes: Notes, *arms: tuple[Step, tuple[str, ...], tuple[str, ...]]) -> Any:
    """Check a value by `best_arm`, where it does not matter which arm takes it."""
    try:
        return arms[0][0](value, notes)
    except Fault:
        return best_arm(value, notes, *arms)


def best_arm(value: Any, notes: Notes, *arms: tuple[Step, tuple[str, ...], tuple[str, ...]]) -> Any:
    """Convert a value by an arm that no tag picks. Each comes with its required keys and its optional ones.

    The arm that knows the most of the value's keys goes first, and one that needs no tolerance wins.
    """
    if type(value) is dict:
        keys = value.keys()
        ranked = sorted(arms, key=lambda arm: -len(keys & arm[1]) - len(keys & arm[2]))
        arms = tuple(arm for arm in ranked if all(key in value for key in arm[1])) or (ranked[0],)
    fallback: tuple[Any, list[Note]] | None = None
    faults: list[Fault] = []
    for step, _, _ in arms:
        outcome, made = attempt(step, value, notes)
        if type(outcome) is Fault:
            faults.append(outcome)
        elif not any(note.tolerated for note in made):
            notes += made
            return outcome
        elif fallback is None:
            fallback = outcome, made
    if fallback is None:
        raise max(faults, key=lambda fault: len(fault.path)).copy()
    notes += fallback[1]
    return fallback[0]
