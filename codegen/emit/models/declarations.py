"""What each module declares, in the terms that annotations can state."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

from ...config import Config
from ...errors import RevgenError
from ...model.algebra import union
from ...model.merged import Attribute, Class, Model, View
from ...model.revision import Definition, Revision
from ...model.types import (
    ANYTHING,
    Array,
    Enum,
    Field,
    JsonText,
    Null,
    Number,
    Object,
    Ref,
    Refined,
    String,
    Type,
    Union,
)
from ...model.walk import Resolve, arms, constants, kinds, parts, rebuild
from ...naming import attribute_names
from ..text import literal


@dataclass(frozen=True)
class Member:
    name: str
    key: str
    type: Type
    required: bool
    nullable: bool
    default: JsonText | None = None
    """On a surface only a tag has one, and is required all the same."""
    doc: tuple[str, ...] = ()

    @property
    def states_null(self) -> bool:
        """Whether the type itself has a `null` arm. One that it refers to may have rules against it."""
        return Null() in arms(self.type, lambda each: each)


@dataclass(frozen=True)
class Declaration:
    """A class, which has members, or an alias, which has a type."""

    name: str
    body: tuple[Member, ...] | Type
    doc: tuple[str, ...] = ()
    """Paragraphs."""
    base: str | None = None
    exact: bool = True
    """The annotations say all that the schema does."""
    synonyms: tuple[tuple[str, str], ...] = ()

    @property
    def members(self) -> tuple[Member, ...]:
        return self.body if isinstance(self.body, tuple) else ()

    @property
    def is_class(self) -> bool:
        return isinstance(self.body, tuple)

    @cached_property
    def leaves(self) -> list[Type]:
        types = [each.type for each in self.body] if isinstance(self.body, tuple) else [self.body]
        return [each for type_ in types for each in _within(type_) if not parts(each)]

    @cached_property
    def needs(self) -> list[str]:
        """The declarations that this one names."""
        named = {each.name for each in self.leaves if isinstance(each, Ref)}
        return sorted(named | {self.base} if self.base else named)


Declarations: TypeAlias = Mapping[str, Declaration]


def version_free_declarations(model: Model, config: Config) -> Declarations:
    order = [each.name for each in model.revisions]

    def resolve(type_: Type) -> Type:
        while isinstance(type_, Ref) and type_.name in model.aliases:
            type_ = model.aliases[type_.name].type
        return type_

    def member(each: Attribute, owner: Class) -> Member:
        facts = [f"Wire name: `{literal(each.key)[1:-1]}`."] if each.key != each.name else []
        if each.revisions and each.revisions != owner.revisions:
            facts.append(_revisions(each.revisions, order))
        doc = _paragraphs(each.description, config, " ".join(facts))
        return Member(each.name, each.key, _widen(each.type, resolve), each.required, each.nullable, each.default, doc)

    classes = [
        Declaration(
            name,
            tuple(member(attribute, each) for attribute in each.attributes),
            _paragraphs(each.description, config, _revisions(each.revisions, order)),
            each.base,
            synonyms=each.synonyms,
        )
        for name, each in model.classes.items()
    ]
    aliases = [
        Declaration(
            name, _widen(each.type, resolve), _paragraphs(each.description, config, _revisions(each.revisions, order))
        )
        for name, each in model.aliases.items()
    ]
    return _by_name([*classes, *aliases], config)


def surface_declarations(revision: Revision, view: View, model: Model, config: Config) -> Declarations:
    def declare(definition: Definition) -> Declaration:
        name, shape, doc = definition.name, definition.type, _paragraphs(definition.description, config)
        if not (definition.is_class and isinstance(shape, Object)):
            return Declaration(name, _widen(shape, revision.resolve), doc, exact=not needs_check(definition))
        free = model.classes.get(view.classes.get(name, ""))
        names = {each.key: each.name for each in free.attributes} if free else {}
        names |= attribute_names([key for key in shape.by_key if key not in names], names.values())
        tags = constants(shape, revision.resolve)
        members = tuple(member(each, names[each.key], each.required and each.key in tags) for each in shape.fields)
        return Declaration(name, members, doc, exact=not needs_check(definition))

    def member(field: Field, name: str, tag: bool) -> Member:
        held = revision.resolve(field.type)
        return Member(
            name,
            field.key,
            _widen(field.type, revision.resolve),
            field.required,
            "null" in kinds(held, revision.resolve),
            held.texts[0] if tag and isinstance(held, Enum) else None,
            _paragraphs(field.description, config),
        )

    return _by_name([declare(each) for each in revision.definitions.values() if each.origin != "frame"], config)


def needs_check(definition: Definition) -> bool:
    """Whether the definition says more than annotations can, so that its surface calls `verify`."""
    shape = definition.type
    if definition.is_class and isinstance(shape, Object):
        return replace(shape, fields=()) != Object() or not all(_is_exact(each.type) for each in shape.fields)
    return not _is_exact(shape)


def _by_name(declarations: Sequence[Declaration], config: Config) -> Declarations:
    for each in declarations:
        enums = [leaf.values for leaf in each.leaves if isinstance(leaf, Enum)]
        try:
            json.dumps([enums, [member.key for member in each.members]], ensure_ascii=False).encode()
        except UnicodeEncodeError:
            cause = f"a key or constant of {each.name} has a lone surrogate, which pydantic cannot hold"
            raise RevgenError(str(config.file), "/revisions", cause, "remove it with an erratum") from None
    return {each.name: each for each in sorted(declarations, key=lambda each: each.name)}


def _within(type_: Type) -> Iterator[Type]:
    yield type_
    for part in parts(type_):
        yield from _within(part)


def _widen(type_: Type, resolve: Resolve) -> Type:
    """The narrowest type around this one that an annotation can state: plain lists and maps, and no rules."""
    match shape := rebuild(type_, lambda part: _widen(part, resolve)):
        case Ref() if resolve(shape) == Null():
            # Python refuses `A | B` if both are None.
            return Null()
        case Refined(base):
            return base
        case Union(members):
            return union(members)
        case Array():
            return Array(union(parts(shape)))
        case Object():
            return Object(extra=union(parts(shape)))
        case String():
            return replace(shape, patterns=())
        case Number():
            return replace(shape, multiple_of=())
    return shape


def _is_exact(type_: Type) -> bool:
    """Whether widening leaves the type as it is."""
    return _widen(type_, lambda _: ANYTHING) == type_


def _revisions(present: Sequence[str], order: Sequence[str]) -> str:
    """`Revisions: 1 to 3, 5 on.`"""
    if len(present) == len(order):
        return "Revisions: all."
    runs: list[list[str]] = []
    for before, name in zip([None, *order], order, strict=False):
        if name in present:
            if before not in present:
                runs.append([])
            runs[-1].append(name)
    spans = (f"{run[0]} on" if run[-1] == order[-1] else " to ".join(dict.fromkeys([run[0], run[-1]])) for run in runs)
    return f"Revisions: {', '.join(spans)}."


def _paragraphs(description: str, config: Config, facts: str = "") -> tuple[str, ...]:
    return tuple(filter(None, (description.strip() if config.descriptions else "", facts)))
