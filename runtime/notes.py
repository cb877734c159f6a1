"""The state of one call of a codec: what was dropped so far, and which trials were made."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from .faults import Fault
from .limits import Limits


class Note(NamedTuple):
    """A drop, which names its container rather than its path: paths are worked out only if someone asks."""

    holder: Any
    """The dict, list or model of the input that held the value."""
    key: str | int
    """The wire key or index."""
    value: Any
    reason: str = ""
    """Empty for a field of other revisions, whose reason comes from the tables."""
    tolerated: bool = False
    """The frame is invalid for it, so a strict codec refuses it."""
    owner: str = ""
    """The class of a field of other revisions."""
    via: tuple[str | int, ...] = ()
    """The way from `holder` to the container, where that was only a working copy."""


def foreign_note(holder: Any, key: str, value: Any, owner: str) -> Note:
    # Twice as quick as `Note(...)`, and old peers cause many of these.
    return tuple.__new__(Note, (holder, key, value, "", False, owner, ()))


class Context(NamedTuple):
    """What encoders and conversions may need to know."""

    revision: str
    limits: Limits
    trusted: bool = False
    """Plain values come straight from a decoder, so they are known to be JSON."""
    options: Mapping[str, Any] = {}
    deep: bool = False
    """A plain value was so deep that, with all that is around it, it may pass the limit."""


class Notes(list[Note]):
    """To decode, a plain list will do, and is quicker to make."""

    __slots__ = ("context", "sealed", "trials")

    context: Context
    """Set while encoding."""
    sealed: tuple[bytes, ...]
    """Set while encoding to bytes: the JSON that is still to be spliced in."""
    trials: dict[tuple[Step, int], tuple[Any, Any, list[Note]]]
    """Set by the first trial."""


Step = Callable[[Any, Notes], Any]
"""Every generated function: it checks or converts a value, or raises a `Fault`."""


def attempt(step: Step, value: Any, notes: Notes) -> tuple[Any, list[Note]]:
    """Run a step on trial: its result or its `Fault`, and its notes, which are not kept.

    No step is tried twice on one value, so nested alternatives take polynomial time.
    """
    if not hasattr(notes, "trials"):
        notes = notes if type(notes) is Notes else Notes()
        notes.trials = {}
    key = step, id(value)
    if key not in notes.trials:
        mark = len(notes)
        try:
            outcome = step(value, notes)
        except Fault as fault:
            outcome = fault.copy()  # without the traceback, which would keep every frame alive
        notes.trials[key] = value, outcome, notes[mark:]  # holding the value keeps its id from being reused
        del notes[mark:]
    return notes.trials[key][1:]


def fits(check: Step, value: Any, notes: Notes) -> bool:
    return type(attempt(check, value, notes)[0]) is not Fault


def members(node: Any) -> Iterable[tuple[Any, Any]]:
    """What a dict, list or model holds, by wire key or index."""
    if isinstance(node, dict):
        return node.items()
    if isinstance(node, (list, tuple)):
        return enumerate(node)
    if not hasattr(type(node), "__kind__"):
        return ()
    layout, given = node.__layout__, node.__pydantic_fields_set__
    held = ((name, value) for name, value in node.__dict__.items() if name in given or name in layout.tags)
    own = [(layout.keys.get(name, name), value) for name, value in held if value is not None or name in layout.nullable]
    return [*own, *(node.__pydantic_extra__ or {}).items()]


Path = tuple[str | int, ...]


def paths(notes: Sequence[Note], root: Any) -> list[Path]:
    """Where each note's value was in the input."""
    places = [(id(note.holder), note.key) for note in notes]
    if len(set(places)) == len(notes):
        nearest = _nearest({holder for holder, _ in places}, root)
        return [(*nearest.get(id(note.holder), ()), *note.via, note.key) for note in notes]
    # One container may stand in several places, and then has a note for each.
    counts = Counter(places)
    needed: dict[int, int] = {}
    for (holder, _), count in counts.items():
        needed[holder] = max(needed.get(holder, 0), count)
    homes = _occurrences(needed, root)
    found = []
    for note in reversed(notes):
        counts[id(note.holder), note.key] -= 1
        own = homes[id(note.holder)] or [()]
        found.append((*own[min(counts[id(note.holder), note.key], len(own) - 1)], *note.via, note.key))
    return found[::-1]


def _inside(node: Any, path: Path) -> list[tuple[Any, Path]]:
    """The members that may be containers, each with its path."""
    return [(item, (*path, step)) for step, item in members(node) if not isinstance(item, (str, int, float))]


def _nearest(wanted: set[int], root: Any) -> dict[int, Path]:
    """The paths of containers, by id. It goes a level at a time, so it never enters the payloads below them."""
    found: dict[int, Path] = {}
    level: list[tuple[Any, Path]] = [(root, ())]
    while level:
        found = {id(node): path for node, path in reversed(level) if id(node) in wanted} | found
        if len(found) == len(wanted):
            break
        level = [each for node, path in level for each in _inside(node, path)]
    return found


def _occurrences(needed: Mapping[int, int], root: Any) -> dict[int, list[Path]]:
    """The first so many paths of each container, by id, in the order of the input."""
    homes: dict[int, list[Path]] = {holder: [] for holder in needed}
    wanted = set(needed)
    stack: list[tuple[Any, Path]] = [(root, ())]
    while stack and wanted:
        node, path = stack.pop()
        if id(node) in wanted:
            homes[id(node)].append(path)
            if len(homes[id(node)]) == needed[id(node)]:
                wanted.remove(id(node))
        stack += reversed(_inside(node, path))
    return homes
