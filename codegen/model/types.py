"""Types, as sets of JSON values. Every stage after lowering works on these, never on JSON Schema."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NewType, TypeAlias

Kind: TypeAlias = Literal["null", "boolean", "number", "string", "array", "object"]

JsonText = NewType("JsonText", str)
"""A JSON value as canonical text: hashable, and `true` is not `1` as it is in Python."""


def json_text(value: object) -> JsonText:
    return JsonText(json.dumps(value, sort_keys=True, separators=(",", ":")))


@dataclass(frozen=True)
class Anything:
    """Every JSON value."""


@dataclass(frozen=True)
class Nothing:
    """No value."""


ANYTHING = Anything()
NOTHING = Nothing()


@dataclass(frozen=True)
class Ref:
    """A named type: a key of `Revision.definitions`, or a class or alias of the version-free model."""

    name: str


@dataclass(frozen=True)
class Null:
    pass


@dataclass(frozen=True)
class Boolean:
    pass


@dataclass(frozen=True)
class Number:
    integer: bool = False
    no_fraction: bool = False
    """Draft 4's integer, which `5.0` is not."""
    minimum: int | float | None = None
    maximum: int | float | None = None
    above: int | float | None = None
    below: int | float | None = None
    multiple_of: tuple[int | float, ...] = ()


@dataclass(frozen=True)
class String:
    min_length: int = 0
    max_length: int | None = None
    patterns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Enum:
    """Exactly these values; a constant is an enum of one."""

    texts: tuple[JsonText, ...]

    @cached_property
    def values(self) -> tuple[Any, ...]:
        return tuple(json.loads(text) for text in self.texts)


@dataclass(frozen=True)
class Contains:
    type: Type
    least: int = 1
    most: int | None = None


@dataclass(frozen=True)
class Array:
    items: Type = ANYTHING
    """The type of each item past `prefix`."""
    prefix: tuple[Type, ...] = ()
    min_items: int = 0
    max_items: int | None = None
    unique: bool = False
    contains: tuple[Contains, ...] = ()


@dataclass(frozen=True, order=True)
class Annotation:
    """`format`, or one of `deprecated`, `readOnly` and `writeOnly` that is true."""

    keyword: str
    value: str = ""
    path: str = ""
    """The items that a format is about, such as `/*`, or `/propertyNames` for keys. Empty for the value itself."""
    kind: str = ""
    """The JSON type that a format is about, if its subschema names one."""
    key: str | None = None
    """The field that a format is about, if it stands in a part, an arm or a condition."""


@dataclass(frozen=True)
class Position:
    """Where a subschema is written. The lock does not keep this."""

    file: str
    steps: tuple[str, ...]


@dataclass(frozen=True)
class Field:
    key: str
    type: Type
    """All that the value must satisfy, the object's matching `patterns` included."""
    required: bool = False
    default: JsonText | None = None
    description: str = field(default="", compare=False)
    annotations: tuple[Annotation, ...] = field(default=(), compare=False)
    position: Position | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Pattern:
    regex: str
    type: Type


@dataclass(frozen=True)
class Object:
    fields: tuple[Field, ...] = ()
    """Sorted by key."""
    patterns: tuple[Pattern, ...] = ()
    """An undeclared key must satisfy every pattern that it matches."""
    extra: Type = ANYTHING
    """The type under an undeclared key that matches no pattern. `NOTHING` closes the object."""
    keys: Type = ANYTHING
    min_keys: int = 0
    max_keys: int | None = None
    rules: tuple[Rule, ...] = ()
    hint: str = field(default="", compare=False)
    """The definition this was merged from, or its title. It only helps to name the type."""

    @cached_property
    def by_key(self) -> dict[str, Field]:
        return {each.key: each for each in self.fields}


@dataclass(frozen=True)
class Union:
    """A value of at least one arm. A `oneOf` whose arms may overlap is this plus an `ExactlyOne` rule."""

    arms: tuple[Type, ...]


@dataclass(frozen=True)
class Refined:
    """The values of `base` that satisfy every rule. An `Object` holds its own rules."""

    base: Type
    rules: tuple[Rule, ...]


@dataclass(frozen=True)
class Also:
    """An intersection that could not be merged: it is recursive, or merging would multiply arms."""

    type: Type


@dataclass(frozen=True)
class Not:
    type: Type


@dataclass(frozen=True)
class ExactlyOne:
    arms: tuple[Type, ...]


@dataclass(frozen=True)
class If:
    """`if`/`then`/`else`, and the dependency keywords."""

    condition: Type
    then: Type
    otherwise: Type = ANYTHING


@dataclass(frozen=True)
class Cover:
    """The keys or items that a subschema evaluates, provided that the value is of every type in `when`."""

    when: tuple[Type, ...] = ()
    everything: bool = False
    keys: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    prefix: int = 0
    contains: tuple[Type, ...] = ()


@dataclass(frozen=True)
class Unevaluated:
    """In a value of kind `of`, each key or item that no `Cover` evaluates must be of `type`."""

    of: Literal["object", "array"]
    type: Type
    covers: tuple[Cover, ...]


Rule: TypeAlias = Also | Not | ExactlyOne | If | Unevaluated
"""A condition that is checked but has no effect on the classes. Objects inside one stay inline and unnamed."""

Type: TypeAlias = Anything | Nothing | Ref | Null | Boolean | Number | String | Enum | Array | Object | Union | Refined
