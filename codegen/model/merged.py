"""The version-free model: what aligning the revisions yields."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from .revision import Revision
from .types import Field, JsonText, Ref, Type
from .walk import parts, reachable

Tolerance: TypeAlias = Literal["absent", "null", "below-minimum", "invalid", "null-for-empty", "later-arm"]
VersionValue: TypeAlias = str | int | float
Cases: TypeAlias = Mapping[str, tuple[Type, ...]]
"""The keys that only a record's rules declare. Where the rules give one several types, its field is a `Union` of those,
and each arm applies to the records that are of the type at the same position here."""


@dataclass(frozen=True)
class ModelDefault:
    """How to decode a default that holds records."""

    revision: str
    type: Type
    classes: frozenset[str]


@dataclass(frozen=True)
class Attribute:
    """A field of a version-free class."""

    key: str
    name: str
    """The Python attribute. A key has the same one on the surface classes."""
    type: Type
    """All that any revision allows, without bounds or rules. An `Object` here is a `dict` of `extra`."""
    revisions: tuple[str, ...]
    required: bool
    """The constructor needs it. Otherwise it reads as `default`, or as None."""
    default: JsonText | None = None
    model_default: ModelDefault | None = None
    nullable: bool = False
    """Some revision allows `null`."""
    none_is_absent: bool = False
    """It is optional, and allows `null` only because it allows every JSON type. So a None given by hand is no null."""
    is_flag: bool = False
    tag: bool = False
    """A required constant: it is dumped even if it was not set."""
    description: str = ""

    @property
    def has_mutable_default(self) -> bool:
        return self.default is not None and self.default.startswith(("[", "{"))

    summary: str = ""
    """The config's own words, where `description` has the schema's."""


@dataclass(frozen=True)
class Entry:
    """The type of the values in `model_extra` whose keys match `regex`. None stands for all other keys."""

    regex: str | None
    type: Type


@dataclass(frozen=True)
class Class:
    name: str
    attributes: tuple[Attribute, ...]
    """Every attribute, including those inherited from `base`."""
    revisions: tuple[str, ...]
    base: str | None = None
    """For a message, the class of its envelope."""
    ancestors: tuple[str, ...] = ()
    """Every class that it inherits from, in Python's order."""
    is_plain: bool = False
    """It describes a value that messages hold as plain JSON."""
    description: str = ""
    synonyms: tuple[tuple[str, str], ...] = ()
    """For a message that is not JSON-RPC: `id`, `params` and the like, each with the attribute that it reads."""
    summary: str = ""
    link: str = ""
    entries: tuple[Entry, ...] = ()
    """The first that matches a key applies. Empty unless some entry holds a class."""

    @property
    def held_types(self) -> list[Type]:
        return [*(each.type for each in self.attributes), *(each.type for each in self.entries)]


@dataclass(frozen=True)
class Alias:
    """A named union, enum, map or scalar; or another revision's name for a class."""

    name: str
    type: Type
    revisions: tuple[str, ...]
    description: str = ""
    summary: str = ""
    link: str = ""


@dataclass(frozen=True)
class Policy:
    """What the config says of one field at one revision."""

    opaque: bool = False
    never_foreign: bool = False
    essential: bool = False
    flag: bool = False
    tolerate: tuple[Tolerance, ...] = ()
    convert: str | None = None
    repair: str | None = None

    @property
    def may_be_absent(self) -> bool:
        """Whether a tolerance can leave a required field without a value."""
        return any(each not in ("null-for-empty", "later-arm") for each in self.tolerate)


_NO_POLICY = Policy()


@dataclass(frozen=True)
class Version:
    """What a field that states the revision holds at one of them."""

    own: VersionValue
    others: tuple[VersionValue, ...]
    listed: tuple[VersionValue, ...]
    """Those of `others` that this revision's enum has too."""


@dataclass(frozen=True)
class View:
    """A revision as its codec sees it: configured defaults and values applied, each record given its class."""

    revision: Revision
    classes: Mapping[str, str]
    """Definition to class. A record whose places have several classes is copied, as `Record as Class`."""
    policies: Mapping[tuple[str, str], Policy]
    """By class and wire key; absent where the config says nothing."""
    conditional: Mapping[str, tuple[Field, ...]] = field(default_factory=dict)
    """By record, the fields that only its rules declare. They type a value that fits, and check nothing."""
    cases: Mapping[str, Cases] = field(default_factory=dict)
    """By record."""
    kept: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """By record, the other keys of its class to which this revision gives a meaning."""
    reused: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """By record, the keys of its class that hold another JSON type here, by a pattern or as entries of a map."""
    versions: Mapping[tuple[str, str], Version] = field(default_factory=dict)
    """By class and wire key."""

    def policy(self, class_name: str, key: str) -> Policy:
        return self.policies.get((class_name, key), _NO_POLICY)

    def class_of(self, type_: Type) -> str | None:
        return self.classes.get(self.revision.origin(type_).name) if isinstance(type_, Ref) else None


@dataclass(frozen=True)
class Model:
    revisions: tuple[Revision, ...]
    """Oldest first, exactly as lowered."""
    views: tuple[View, ...]
    """In the same order."""
    classes: Mapping[str, Class]
    aliases: Mapping[str, Alias]
    never_foreign: frozenset[str]
    """The classes under which no field is foreign."""

    def types_within(self, types: Iterable[Type]) -> Iterable[Type]:
        """These types of attributes and all that they are made of, through aliases but not into classes."""

        def inside(type_: Type) -> Iterable[Type]:
            alias = self.aliases.get(type_.name) if isinstance(type_, Ref) else None
            return [alias.type] if alias else parts(type_)

        return reachable(types, inside)
