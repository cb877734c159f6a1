"""Running a step on a value that is no part of the caller's message as the protocol's classes see it."""

from typing import Any

from ..faults import Path
from ..notes import Notes, Step
from ..paths import note_paths


def run_detached(step: Step, value: Any, notes: Notes, holder: Any, path: Path = ()) -> Any:
    """What the step leaves out is noted as if `value` stood under `path` in `holder`."""
    made = Notes()
    made.context = notes.context
    result = step(value, made)
    notes.needs_exact_check |= made.needs_exact_check
    for note, place in zip(made, note_paths(made, value), strict=True):
        notes.append(note._replace(holder=holder, via=(*path, *(place if note.key is None else place[:-1]))))
    return result
