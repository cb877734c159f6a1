"""Finding places in plain JSON and in models, by wire key."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from .faults import Path
from .models.class_names import class_name
from .notes import Note, Notes


def members(node: Any) -> Iterable[tuple[Any, Any]]:
    """What a dict, list or model holds, by wire key or index."""
    if isinstance(node, dict):
        return node.items()
    if isinstance(node, (list, tuple)):
        return enumerate(node)
    if not class_name(node):
        return ()
    layout, given = node.__layout__, node.model_fields_set
    fields = [
        (layout.keys.get(name, name), value)
        for name, value in vars(node).items()
        if layout.is_present(name, value, given)
    ]
    return [*fields, *(node.model_extra or {}).items()]


def value_at(node: Any, *path: str | int) -> Any:
    """What lies under these wire keys and indexes, or None."""
    for key in path:
        if isinstance(node, dict):
            node = node.get(key)
        elif class_name(node):
            node = vars(node).get(node.__layout__.attributes.get(key))
        elif isinstance(node, list) and isinstance(key, int):
            node = node[key]
        else:
            return None
    return node


def note_paths(notes: Notes, root: Any) -> list[Path]:
    """Where each note's value was in the input."""
    originals = notes.originals or {}
    holders = [id(originals[id(note.holder)][1] if id(note.holder) in originals else note.holder) for note in notes]
    # One container may stand in several places. It then has the same note several times, once for each place in turn.
    seen: Counter[tuple[int, Path, str | int | None]] = Counter()
    turns, wanted = [], dict.fromkeys(holders, 1)
    for holder, note in zip(holders, notes, strict=True):
        turns.append(turn := seen[holder, note.via, note.key])
        seen[holder, note.via, note.key] += 1
        wanted[holder] = max(wanted[holder], turn + 1)
    found = _container_paths(wanted, root)
    return [
        (*(found[holder][turn : turn + 1] or found[holder][-1:] or [()])[0], *note.via, *_own_key(note))
        for holder, turn, note in zip(holders, turns, notes, strict=True)
    ]


def _own_key(note: Note) -> Path:
    return () if note.key is None else (note.key,)


def _container_paths(wanted: Mapping[int, int], root: Any) -> dict[int, list[Path]]:
    """Up to `wanted[id]` paths of each container.

    It goes a level at a time, so it never enters the payloads below the containers that it looks for.
    """
    found: dict[int, list[Path]] = {holder: [] for holder in wanted}
    missing = sum(wanted.values())
    level: list[tuple[Any, Path]] = [(root, ())]
    while level:
        for node, path in level:
            if id(node) in wanted and len(found[id(node)]) < wanted[id(node)]:
                found[id(node)].append(path)
                missing -= 1
        if not missing:
            break
        level = [
            (member, (*path, key))
            for node, path in level
            for key, member in members(node)
            if not isinstance(member, (str, int, float))
        ]
    return found
