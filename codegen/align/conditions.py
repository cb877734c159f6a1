"""Bringing into the classes what a revision declares only inside rules, such as the properties under `then`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..config import Config
from ..model.algebra import refine, union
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
from ..model.walk import UNCONSTRAINED, arms, kinds, mentions, reachable, rebuild
from ..naming import fallback_names, pascal
from .meanings import type_under


class Conditions:
    """Rewrites a revision for aligning.

    A record gains the fields that its rules declare, so that they are aligned like any other. They are no constraint,
    and `view_of` takes them out again. An `if` that chooses between two records becomes their union.
    """

    def __init__(self, revision: Revision, config: Config) -> None:
        self.conditional: dict[str, frozenset[str]] = {}
        """The keys that each record has gained."""
        self._resolve = revision.resolve
        self._renames = config.names.types
        self._lowered = revision.definitions
        self._definitions = dict(revision.definitions)
        self._named: dict[Type, Ref] = {}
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
        if isinstance(type_, Object) and (gained := self._conditional_fields(type_, outer)):
            self.conditional[name] = self.conditional.get(name, frozenset()).union(each.key for each in gained)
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
                if self._conditional_fields(record.type, outer):
                    self._define(record, outer)
            return self._visit(arm, path, outer)

        return rebuild(base, visit) if isinstance(base, Union) else visit(base)

    def _visit(self, type_: Type, path: str, outer: Iterable[Rule] = ()) -> Type:
        """Give a name to each record that has none: lowering names none inside a rule."""
        type_ = self._as_union(type_)
        if not isinstance(type_, Object) or not (type_.fields or self._conditional_fields(type_, outer)):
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
                    chosen = [refine(then, [Also(rule.condition)]), refine(otherwise, [Not(rule.condition)])]
                    others = [each for each in type_.rules if each is not rule]
                    return refine(union(chosen), others + ([] if base == ANYTHING else [Also(base)]))
        return type_

    def _conditional_fields(self, shape: Object, outer: Iterable[Rule]) -> list[Field]:
        """The fields that the rules declare and the record does not, each with all the types that they give it."""
        found: dict[str, list[Field]] = defaultdict(list)
        applied = reachable(_applied((*shape.rules, *outer)), self._following)
        for each in (field for type_ in applied if isinstance(type_, Object) for field in type_.fields):
            if each.key not in shape.by_key and NOTHING not in (each.type, type_under(shape, each.key)):
                found[each.key].append(each)
        fields = []
        for key, declarations in found.items():
            # A subschema that names no JSON type only adds a constraint to one that does.
            typed = [each for each in declarations if kinds(each.type, self._resolve) != UNCONSTRAINED.keys()]
            typed = typed or [each for each in declarations if each.type != ANYTHING]
            type_ = union(each.type for each in typed) if typed else type_under(shape, key)
            description = next(filter(None, (each.description for each in declarations)), "")
            fields.append(Field(key, type_, description=description))
        return fields

    def _following(self, type_: Type) -> Iterator[Type]:
        if isinstance(type_, Ref):
            yield self._lowered[type_.name].type
        if isinstance(type_, Union):
            yield from type_.arms
        if isinstance(type_, Refined):
            yield type_.base
        if isinstance(type_, Object | Refined):
            yield from _applied(type_.rules)

    def _shapes(self, types: Iterable[Type]) -> Iterator[Object]:
        found = (self._resolve(arm) for each in types for arm in arms(each, self._resolve, refined=True))
        return (each for each in found if isinstance(each, Object))


def _applied(rules: Iterable[Rule]) -> Iterator[Type]:
    """The types that a value may have to be of, by these rules."""
    for rule in rules:
        match rule:
            case Also(type_):
                yield type_
            case ExactlyOne(members):
                yield from members
            case If(_, then, otherwise):
                yield from (then, otherwise)
