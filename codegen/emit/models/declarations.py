"""The classes and aliases of each module, with their types widened to what an annotation can express."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import TypeAlias

from ...config import Config
from ...errors import RevgenError
from ...model.algebra import union
from ...model.merged import Alias, Attribute, Class, Entry, Model, View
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
from ...model.walk import Resolve, arms, constants, kinds, parts, rebuild, takes_every_kind
from ...naming import attribute_names
from ..tables import envelope_classes
from ..text import literal


@dataclass(frozen=True)
class Member:
    name: str
    key: str
    type: Type
    required: bool
    nullable: bool
    default: JsonText | None = None
    """On a surface only a tag has a default, and validation still requires its key."""
    doc: tuple[str, ...] = ()
    none_is_absent: bool = False
    summary: str = ""
    is_required_in_frame: bool = False
    """The envelope requires it, and only a message that is embedded in another goes without."""
    has_model_default: bool = False

    @property
    def annotation_takes_none(self) -> bool:
        """References are not followed: a type that is referred to may have rules against `null`."""
        return self.type == ANYTHING or Null() in arms(self.type, lambda each: each)

    @property
    def type_when_read(self) -> Type:
        """An absent attribute with no default reads as `None`."""
        return self.type if self.required or self.default else union([self.type, Null()])


@dataclass(frozen=True)
class Declaration:
    """A class, which has members, or an alias, which has a type."""

    name: str
    body: tuple[Member, ...] | Type
    doc: tuple[str, ...] = ()
    """Paragraphs."""
    bases: tuple[str, ...] = ()
    exact: bool = True
    """Whether the annotations alone accept exactly what the schema does."""
    synonyms: tuple[tuple[str, Member], ...] = ()
    """Read-only properties, each with the member that it reads."""
    not_inherited: tuple[str, ...] = ()
    """The attributes of its bases that no revision gives this class."""
    is_envelope: bool = False
    entries: tuple[Entry, ...] = ()

    @property
    def members(self) -> tuple[Member, ...]:
        return self.body if isinstance(self.body, tuple) else ()

    @property
    def is_class(self) -> bool:
        return isinstance(self.body, tuple)

    @cached_property
    def leaves(self) -> list[Type]:
        types = [each.type for each in self.body] if isinstance(self.body, tuple) else [self.body]
        types += [each.type for each in self.entries]
        return [leaf for type_ in types for leaf in _leaves(type_)]

    @cached_property
    def needs(self) -> list[str]:
        """The declarations that this one names."""
        named = {each.name for each in self.leaves if isinstance(each, Ref)}
        return sorted(named.union(self.bases))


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
            facts.append(_describe_revisions(each.revisions, order))
        doc = _paragraphs(each.description, config, " ".join(facts), each.summary)
        in_base = model.classes[owner.base].attributes if owner.base else ()
        return Member(
            each.name,
            each.key,
            _widen(each.type, resolve),
            each.required,
            each.nullable,
            each.default,
            doc,
            has_model_default=each.model_default is not None,
            summary=each.summary,
            is_required_in_frame=not (each.required or each.default)
            and any(other.required and other.key == each.key for other in in_base),
        )

    def declare(source: Class | Alias) -> Declaration:
        facts = _describe_revisions(source.revisions, order) + (f" See {source.link}" if source.link else "")
        doc = _paragraphs(source.description, config, facts, source.summary)
        if isinstance(source, Alias):
            return Declaration(source.name, _widen(source.type, resolve), doc)
        members = {each.name: member(each, source) for each in source.attributes}
        synonyms = tuple((synonym, members[name]) for synonym, name in source.synonyms)
        inherited = {each.name for base in source.ancestors for each in model.classes[base].attributes}
        return Declaration(
            source.name,
            tuple(members.values()),
            doc,
            source.ancestors,
            synonyms=synonyms,
            not_inherited=tuple(sorted(inherited - members.keys())),
            is_envelope=source.name in envelope_classes(model).values(),
            entries=tuple(replace(each, type=_widen(each.type, resolve)) for each in source.entries),
        )

    return _by_name([*map(declare, model.classes.values()), *map(declare, model.aliases.values())], config)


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
        doc = _paragraphs(definition.description, config, summary=free.summary if free else "")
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
            not field.required and takes_every_kind(held, revision.resolve),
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
    return _skip_second_names({each.name: each for each in sorted(declarations, key=lambda each: each.name)})


def _skip_second_names(declarations: Declarations) -> Declarations:
    """Where `A = B`, have other aliases name `B`. pyright cannot follow a cycle of aliases through `A`."""

    def direct(type_: Type) -> Type:
        if not isinstance(type_, Ref):
            return rebuild(type_, direct)
        target = declarations[type_.name]
        return direct(target.body) if isinstance(target.body, Ref) and target.exact else type_

    return {
        name: each if isinstance(each.body, tuple) else replace(each, body=direct(each.body))
        for name, each in declarations.items()
    }


def _leaves(type_: Type) -> list[Type]:
    return [leaf for part in parts(type_) for leaf in _leaves(part)] or [type_]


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


def _describe_revisions(present: Sequence[str], order: Sequence[str]) -> str:
    """`Revisions: 1 to 3, 5 on.`"""
    if len(present) == len(order):
        return "Revisions: all."
    runs = [list(run) for inside, run in groupby(order, key=present.__contains__) if inside]
    spans = (f"{run[0]} on" if run[-1] == order[-1] else " to ".join(dict.fromkeys([run[0], run[-1]])) for run in runs)
    return f"Revisions: {', '.join(spans)}."


def _paragraphs(description: str, config: Config, facts: str = "", summary: str = "") -> tuple[str, ...]:
    return tuple(filter(None, (summary.strip(), description.strip() if config.descriptions else "", facts)))
