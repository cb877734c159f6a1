"""Trying a step that may fail: for the arms of a union that no tag tells apart, and for `if`, `not` and the like."""

from __future__ import annotations

from typing import Any

from ..faults import Fault
from ..notes import Note, Notes, Step

Arm = tuple[Step, tuple[str, ...], tuple[str, ...]]
"""The step for one arm of a union, with the keys that it requires and those that it may have."""


def try_step(step: Step, value: Any, notes: Notes) -> tuple[Any, list[Note]]:
    """The step's result or its `Fault`, and the notes that it made, which are not kept.

    No step is tried twice on one value, so nested alternatives take polynomial time.
    """
    if notes.trials is None:
        notes.trials = {}
    key = step, id(value)
    if key not in notes.trials:
        start, depth = len(notes), notes.depth
        try:
            result = step(value, notes)
        except Fault as fault:
            result = fault.copy()  # The copy has no traceback, which would keep much alive.
            notes.depth = depth
        notes.trials[key] = value, result, notes[start:]  # Holding the value keeps its id from being reused.
        del notes[start:]
    return notes.trials[key][1:]


def is_valid(check: Step, value: Any, notes: Notes) -> bool:
    return type(try_step(check, value, notes)[0]) is not Fault


def any_arm(value: Any, notes: Notes, *arms: Arm) -> Any:
    """Check a value, where it does not matter which arm takes it."""
    try:
        return arms[0][0](value, notes)
    except Fault:
        for arm in arms[1:]:
            if type(result := try_step(arm[0], value, notes)[0]) is not Fault:
                return result
    return best_arm(value, notes, *arms)  # It says which arm came closest.


def best_arm(value: Any, notes: Notes, *arms: Arm) -> Any:
    """Convert a value by the arm that declares the most of its keys, but prefer any arm that needs no tolerance."""
    if type(value) is dict:
        keys = value.keys()
        ranked = sorted(arms, key=lambda arm: -len(keys & arm[1]) - len(keys & arm[2]))
        arms = tuple(arm for arm in ranked if all(key in value for key in arm[1])) or (ranked[0],)
    tolerant: tuple[Any, list[Note]] | None = None
    faults: list[Fault] = []
    for step, _, _ in arms:
        result, made = try_step(step, value, notes)
        if type(result) is Fault:
            faults.append(result)
        elif not any(note.tolerated for note in made):
            notes += made
            return result
        elif tolerant is None:
            tolerant = result, made
    if tolerant is None:
        raise max(faults, key=lambda fault: len(fault.path)).copy()
    notes += tolerant[1]
    return tolerant[0]


def closest_arm(value: Any, notes: Notes, *steps: Step) -> Any:
    """Encode a value by the arm that leaves out the least, and of those by the one that fills in the least."""
    tried = [try_step(step, value, notes) for step in steps]
    if not (written := [each for each in tried if type(each[0]) is not Fault]):
        raise max((fault for fault, _ in tried), key=lambda fault: len(fault.path)).copy()
    result, made = min(written, key=lambda each: (len(each[1]), len(each[0]) if type(each[0]) is dict else 0))
    notes += made
    return result
