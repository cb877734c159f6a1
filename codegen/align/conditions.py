"""Bringing into the classes what a revision declares only inside rules, such as the properties under `then`."""

from collections import ChainMap, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ..config import Config
from ..model.algebra import refine, union
from ..model.merged import Cases
from ..model.revision import ROOT, Definition, Revision
from ..model.types import (
    ANYTHING,
    NOTHING,
    Also,
    Array,
    ExactlyOne,
    Field,
    If,
    Not,
    Object,
    Ref,
    Refined,
    Rule,
    Type,
    Union,
)
from ..model.walk import UNCONSTRAINED, arms, constants, kinds, mentions, rebuild
from ..naming import fallback_names, pascal
from .meanings import type_under


class _Declaration(NamedTuple):
    field: Field
    conditions: tuple[Type, ...]
    """It applies to the values that are of all these."""


class Conditions:
    """Rewrites a revision for aligning.

    A record gains the fields that its rules declare, so that they are aligned like any other. They are no constraint,
    and `view_of` takes them out again. An `if` that chooses between two records becomes their union.
    """

    def __init__(self, revision: Revision, config: Config) -> None:
        self.conditional: dict[str, Cases] = {}
        """The keys that each record has gained."""
        self._renames = config.names.types
        self._lowered = revision.definitions
        self._definitions = dict(revision.definitions)
        # What a reference means is what was lowered, without the fields that it gains here.
        self._resolve = replace(revision, definitions=ChainMap(dict(self._lowered), self._definitions)).resolve
        self._named: dict[Type, Ref] = {}
        """Each record that was met, with the rules around it. It may be met again inside itself."""
        self._used = {ROOT, *(name for each in self._lowered.values() for name in mentions(each.type))}
        self._holder = Definition(ROOT, ANYTHING)
        for name, definition in self._lowered.items():
            if definition.origin != "frame":
                self._holder = definition
                self._define(self._definitions[name])
        self.revision = replace(revision, definitions=self._definitions)

    def _define(self, definition: Definition, outer: Iterable[Rule] = ()) -> None:
        """`outer` has the rules that apply to a record, but stand around it."""
        name, type_ = definition.name, self._as_union(definition.type)
        if isinstance(type_, Object):
            gained = [self._field(name, type_, each) for each in self._declarations(type_, outer).values()]
            type_ = replace(type_, fields=tuple(sorted((*type_.fields, *gained), key=lambda each: each.key)))
        type_ = self._inside(type_, name)
        self._definitions[name] = replace(definition, type=type_)

    def _inside(self, type_: Type, path: str) -> Type:
        match type_:
            case Object():
                others = rebuild(replace(type_, fields=()), lambda each: self._visit(each, f"{path}Value"))
                assert isinstance(others, Object)
                fields = (replace(each, type=self._visit(each.type, path + pascal(each.key))) for each in type_.fields)
                return replace(others, fields=tuple(fields))
            case Array():
                return rebuild(type_, lambda each: self._visit(each, f"{path}Item"))
            case Refined(base, rules):
                return Refined(self._with_outer_rules(base, rules, path), rules)
        return rebuild(type_, lambda each: self._visit(each, path))

    def _with_outer_rules(self, base: Type, rules: tuple[Rule, ...], path: str) -> Type:
        """A record that may also be null, or of any JSON type, has its rules around the union."""
        objects = [arm for arm in arms(base, lambda each: each) if "object" in kinds(arm, self._resolve)]
        # Where there are several records, any other rule only tells them apart.
        outer = [rule for rule in rules if isinstance(rule, If) or not objects[1:]]

        def visit(arm: Type) -> Type:
            if isinstance(arm, Ref) and (record := self._definitions[arm.name]).origin == "inline" and record.is_class:
                assert isinstance(record.type, Object)
                if refine(arm, outer) not in self._named and self._declarations(record.type, outer):
                    self._named[refine(arm, outer)] = arm
                    self._define(record, outer)
            return self._visit(arm, path, outer)

        return rebuild(base, visit) if isinstance(base, Union) else visit(base)

    def _visit(self, type_: Type, path: str, outer: Iterable[Rule] = ()) -> Type:
        """Give a name to each record that has none: lowering names none inside a rule."""
        type_ = self._as_union(type_)
        if not isinstance(type_, Object) or not (type_.fields or self._declarations(type_, outer)):
            return self._inside(type_, path)
        key = refine(type_, outer)
        if key not in self._named:
            wanted = next(
                each for each in fallback_names(path) if self._renames.get(each, each) not in self._definitions
            )
            name = self._renames.get(wanted, wanted)
            self._named[key] = Ref(name)
            renamed = wanted if wanted in self._renames else ""
            self._definitions[name] = Definition(name, type_, "inline", self._holder.pointer, renamed=renamed)
            self._define(self._definitions[name], outer)
        return self._named[key]

    def _as_union(self, type_: Type) -> Type:
        """Rewrite a type that has nothing to say but `if`, `then` and `else`, where these lead to records."""
        if not isinstance(type_, Object | Refined) or not type_.rules or self._holder.name not in self._used:
            return type_
        base = replace(type_, rules=()) if isinstance(type_, Object) else type_.base
        if base not in (ANYTHING, Object()):
            return type_
        for rule in type_.rules:
            if isinstance(rule, If) and ANYTHING not in (rule.then, rule.otherwise):
                then, otherwise = self._as_union(rule.then), self._as_union(rule.otherwise)
                if any(each.fields for each in self._shapes([then, otherwise])):
                    # Of two classes that fit a dict equally well, pydantic takes the first. A dict that has the key
                    # which the condition asks for fits `then` better.
                    chosen = [refine(otherwise, [Not(rule.condition)]), refine(then, [Also(rule.condition)])]
                    others = [each for each in type_.rules if each is not rule]
                    return refine(union(chosen), others + ([] if base == ANYTHING else [Also(base)]))
        return type_

    def _declarations(self, shape: Object, outer: Iterable[Rule]) -> dict[str, list[_Declaration]]:
        """By key, what the rules declare and the record does not."""
        found: dict[str, list[_Declaration]] = defaultdict(list)
        todo, seen = list(_applied((*shape.rules, *outer), ())), set()
        for type_, conditions in todo:
            if type_ in seen:
                continue
            seen.add(type_)
            todo += self._following(type_, conditions)
            for each in type_.fields if isinstance(type_, Object) else ():
                if each.key not in shape.by_key and NOTHING not in (each.type, type_under(shape, each.key)):
                    found[each.key].append(_Declaration(each, conditions))
        return found

    def _following(self, type_: Type, conditions: tuple[Type, ...]) -> Iterator[tuple[Type, tuple[Type, ...]]]:
        if isinstance(type_, Ref):
            yield self._lowered[type_.name].type, conditions
        if isinstance(type_, Union):
            yield from ((arm, (*conditions, arm)) for arm in type_.arms)
        if isinstance(type_, Refined):
            yield type_.base, conditions
        if isinstance(type_, Object | Refined):
            yield from _applied(type_.rules, conditions)

    def _field(self, name: str, shape: Object, declarations: list[_Declaration]) -> Field:
        """Make one field of a key's declarations, and note it as a conditional field of the record `name`."""
        key = declarations[0].field.key
        # A subschema that names no JSON type only adds a constraint to one that does.
        typed = [each for each in declarations if kinds(each.field.type, self._resolve) != UNCONSTRAINED.keys()]
        typed = typed or [each for each in declarations if each.field.type != ANYTHING]
        types = [each.field.type for each in typed]
        type_, cases = union(types) if typed else type_under(shape, key), tuple[Type, ...]()
        if len({each for each in types if kinds(each, self._resolve) & {"object", "array"}}) > 1:
            # A value may fit several, so only the condition tells its class.
            type_ = Union(tuple(map(self._titled, typed)))
            cases = tuple(refine(ANYTHING, map(Also, each.conditions)) for each in typed)
        self.conditional[name] = {**self.conditional.get(name, {}), key: cases}
        description = next(filter(None, (each.field.description for each in declarations)), "")
        return Field(key, type_, description=description)

    def _titled(self, declaration: _Declaration) -> Type:
        """Give a record the tag that its condition tests for as a title, from which it will be named."""
        field, conditions = declaration
        tags = (tag for shape in self._shapes(conditions) for tag in constants(shape, self._resolve).values())
        label = next((pascal(tag) for tag in tags if isinstance(tag, str)), "")
        if label and isinstance(field.type, Object) and not field.type.hint:
            return replace(field.type, hint=label + pascal(field.key))
        return field.type

    def _shapes(self, types: Iterable[Type]) -> Iterator[Object]:
        found = (self._resolve(arm) for each in types for arm in arms(each, self._resolve, refined=True))
        return (each for each in found if isinstance(each, Object))


def _applied(rules: Iterable[Rule], conditions: tuple[Type, ...]) -> Iterator[tuple[Type, tuple[Type, ...]]]:
    """The types that a value may have to be of by these rules, each with the conditions under which it must."""
    for rule in rules:
        match rule:
            case Also(type_):
                yield type_, conditions
            case ExactlyOne(members):
                yield Union(members), conditions
            case If(condition, then, otherwise):
                yield then, (*conditions, condition)
                yield otherwise, (*conditions, Refined(ANYTHING, (Not(condition),)))
