"""The state of one call of the reader or the writer. Every generated function is given it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from .compiled import COMPILED
from .faults import Path
from .limits import Limits

if TYPE_CHECKING:
    from .extensions.added_fields import AddedFields


class Note(NamedTuple):
    """Something that was left out or changed. It becomes a `Drop` if anyone asks, and only then is its path found."""

    holder: Any
    """The dict, list or model of the input that held the value."""
    key: str | int | None
    """The wire key or index. None if the note is about the holder itself."""
    value: Any
    reason: str = ""
    """Empty for a foreign field, whose reason comes from the tables."""
    tolerated: bool = False
    """The frame is invalid for it, so a strict codec refuses it."""
    owner: str = ""
    """The class of a foreign field."""
    via: Path = ()
    """The path from `holder` to the real container, where that was only a working copy."""


def foreign_note(holder: Any, key: str, value: Any, owner: str) -> Note:
    # Twice as quick as `Note(...)`, and old peers cause many of these.
    return tuple.__new__(Note, (holder, key, value, "", False, owner, ()))


class Context:
    """What encoders and conversions may need to know."""

    def __init__(
        self,
        revision: str,
        limits: Limits,
        options: Mapping[str, Any],
        just_decoded: bool,
        added_fields: AddedFields | None,
    ) -> None:
        self.revision = revision
        self.limits = limits
        self.max_bytes, self.max_containers = limits.max_bytes, limits.max_containers
        self.options = options
        self.just_decoded = just_decoded
        """The message comes straight from a decoder, so its plain values are known to be JSON."""
        self.added_fields = added_fields


class Notes(list[Note]):
    """The notes made so far, and what else the call must remember. Each attribute starts as None, False or 0."""

    root: Any
    """The frame that was read, or what the caller asked to have written. The paths of the notes start there."""
    trials: dict[tuple[Step, int], tuple[Any, Any, list[Note]]] | None
    """What `try_step` has found."""
    has_float: bool
    """A decoder has kept a float, which may have lost digits."""
    is_finite: bool
    """What is decoded has passed `to_plain_json`, so `check_finite` has nothing to find."""
    will_fill_in: bool
    """What is decoded is our own plain payload, on its way to an encoder."""
    added_fields: AddedFields | None
    """When decoding, the fields that the enabled extensions add to the protocol's classes."""

    # The rest is for encoding only.
    context: Context
    originals: dict[int, tuple[Any, Any]] | None
    """By `id`, each copy that was encoded in place of a user's subclass, with the user's instance."""
    size: int
    containers: int
    depth: int
    needs_exact_check: bool
    """The frame may be past a limit. `steps/budget.py` keeps this and the three counts."""


if not COMPILED:  # Cython starts the attributes so by itself, and refuses defaults for them.
    Notes.root = Notes.trials = Notes.added_fields = Notes.originals = None
    Notes.has_float = Notes.is_finite = Notes.will_fill_in = Notes.needs_exact_check = False
    Notes.size = Notes.containers = Notes.depth = 0


Step = Callable[[Any, Notes], Any]
"""A generated check, decoder or encoder: it returns the value or what it made of it, or raises a `Fault`."""
