"""What a protocol's text asks of one message, and its schemas do not say. The `rules` hook gives these."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from .faults import Fault
from .notes import Note, Notes

Check = Callable[[Any, str | None, Notes | None], None]
"""It is given a message as plain JSON, its sender if that is known, and the notes, which are None when writing."""


@dataclass(frozen=True)
class Rules:
    """The rules of one revision. One that is not given costs nothing."""

    check: Check | None = None
    """Runs on each message that the schema allows, read or written. It raises a `Fault`, or calls `tolerate`."""
    complete: Callable[[dict[str, Any]], dict[str, Any]] | None = None
    """JSON-RPC: returns a call whose params were given plain, with what a typed one would get. It copies to change."""
    unbatched: frozenset[str] = frozenset()
    """JSON-RPC: the methods that a batch may not hold."""
    answered_like: Mapping[str, Callable[[Any], str]] = field(default_factory=dict)
    """JSON-RPC: for a method that hands over the result of another, what tells that method from the result."""
    reserved_keys: frozenset[str] = frozenset()
    """The keys that the params or result of any method may have, even if a user's model of it forbids unknown keys."""


def no_rules(revision: str) -> Rules:
    """The hook of a protocol whose schemas say it all."""
    return Rules()


def tolerate(frame: dict[str, Any], path: tuple[str, ...], value: Any, text: str, notes: Notes | None) -> None:
    """Report a broken rule if the message is being read, which a strict reader then refuses. It is never written."""
    if notes is None:
        raise Fault(text).under(*path)
    notes.append(Note(frame, path[-1], value, text, tolerated=True, via=path[:-1]))
