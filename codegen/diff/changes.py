"""What a comparison yields."""

import enum
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from ..config import Compatibility
from ..model.types import Position

Direction: TypeAlias = Literal["old-senders", "old-receivers"]
Category: TypeAlias = Direction | Literal["undecided", "format", "source"]

DIRECTIONS: tuple[Direction, Direction] = ("old-senders", "old-receivers")
"""Indexed by the side, `OLD` or `NEW`, that sends the value which the other rejects."""
CATEGORIES: tuple[Category, ...] = (*DIRECTIONS, "undecided", "format", "source")
PROTECTED: dict[Compatibility, tuple[Direction, ...]] = {
    "full": DIRECTIONS,
    "backward": ("old-senders",),
    "forward": ("old-receivers",),
}


class Rule(enum.StrEnum):
    """Baselines store these ids, so they never change. A rule says what changed; whom that breaks is computed."""

    REVISION_ADDED = "revision-added"
    REVISION_REMOVED = "revision-removed"
    METHOD_ADDED = "method-added"
    METHOD_REMOVED = "method-removed"
    METHOD_KIND_CHANGED = "method-kind-changed"
    METHOD_SENDER_ADDED = "method-sender-added"
    METHOD_SENDER_REMOVED = "method-sender-removed"
    METHOD_RESULT_ADDED = "method-result-added"
    METHOD_RESULT_REMOVED = "method-result-removed"
    BATCH_ADDED = "batch-added"
    BATCH_REMOVED = "batch-removed"
    FIELD_ADDED = "field-added"
    REQUIRED_FIELD_ADDED = "required-field-added"
    FIELD_REMOVED = "field-removed"
    FIELD_RENAMED = "field-renamed"
    FIELD_REQUIRED = "field-required"
    FIELD_OPTIONAL = "field-optional"
    DEFAULT_CHANGED = "default-changed"
    FORMAT_CHANGED = "format-changed"
    DEPRECATION_CHANGED = "deprecation-changed"
    ACCESS_CHANGED = "access-changed"
    TYPE_NARROWED = "type-narrowed"
    TYPE_WIDENED = "type-widened"
    TYPE_CHANGED = "type-changed"
    NULL_ADDED = "null-added"
    NULL_REMOVED = "null-removed"
    ENUM_VALUE_ADDED = "enum-value-added"
    ENUM_VALUE_REMOVED = "enum-value-removed"
    ARM_ADDED = "arm-added"
    ARM_REMOVED = "arm-removed"
    BOUND_CHANGED = "bound-changed"
    PATTERN_CHANGED = "pattern-changed"
    OBJECT_OPENED = "object-opened"
    OBJECT_CLOSED = "object-closed"
    KEYS_CHANGED = "keys-changed"
    CONDITION_CHANGED = "condition-changed"
    TYPE_REMOVED = "type-removed"
    TYPE_RENAMED = "type-renamed"
    ATTRIBUTE_REMOVED = "attribute-removed"
    ATTRIBUTE_RENAMED = "attribute-renamed"


@dataclass(frozen=True)
class Witness:
    definition: str
    """As both schemas spell it; `Document` is the root."""
    instance: Any
    valid_in: Literal["old", "new"]


@dataclass(frozen=True)
class Frame:
    """A whole frame that a peer may send. It can show a change to a method, where no definition has a witness."""

    instance: Any
    sent_in: Literal["old", "new"]


@dataclass(frozen=True)
class Change:
    rule: Rule
    type: str
    path: str
    """A JSON Pointer into a value of the type, with `*` for any item or key."""
    message: str
    subject: str = ""
    """The method, value, arm or keyword, where one place can have several changes under one rule."""
    arm: str = ""
    """For an enum value: the definition that it came or went with, as a whole arm of a union."""
    breaks: tuple[Direction, ...] = ()
    undecided: tuple[Direction, ...] = ()
    """The directions in `breaks` that the solver could neither prove nor rule out."""
    format: tuple[Direction, ...] = ()
    """For a change of `format`: whom it breaks if peers act on formats, which validators need not."""
    source: bool = False
    """It breaks code that imports the generated package."""
    methods: tuple[str, ...] = ()
    peers: Mapping[Direction, tuple[str, ...]] = field(default_factory=dict)
    """Who the old senders or receivers are."""
    new_peers: Mapping[Direction, tuple[str, ...]] = field(default_factory=dict)
    """Who is at the other end from those, on the new revision."""
    witness: Witness | None = None
    witness_path: tuple[str | int, ...] = ()
    """The keys and indexes that lead to the part of the witness that shows the change."""
    frame: Frame | None = None
    inside: tuple[str, ...] = ()
    """For a removed method: the messages and results that still carry its message."""
    revision: str = ""
    """Set when a revision is compared with its own past, or with its `predecessor`."""
    predecessor: str = ""
    """Set when that revision is new, and so has no past."""
    position: Position | None = None
    """Where the new schema has the place, if that schema was read."""
    ignored: bool = False
    """Its rule is one that the user ignores."""
    accepted: str = ""
    """The baseline's reason."""

    @property
    def categories(self) -> frozenset[Category]:
        found: set[Category] = set(self.breaks)
        if self.undecided:
            found.add("undecided")
        if self.format:
            found.add("format")
        if self.source:
            found.add("source")
        return frozenset(found)


@dataclass(frozen=True)
class Comparison:
    old: str
    new: str
    changes: tuple[Change, ...]
    file: str = ""
    """The file that stands for a change without a position."""
    notes: tuple[str, ...] = ()
