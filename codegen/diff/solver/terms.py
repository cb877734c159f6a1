"""The types of two revisions as terms of one Boolean algebra. Terms are interned, so `is` compares them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any, TypeAlias, TypeVar, cast

from ...from_runtime import is_multiple, matches
from ...model import types as t
from ...model.algebra import comparable
from ...model.revision import Revision
from ...model.walk import kind_of

MAX_CONDITIONAL_COVERS = 8


@dataclass(frozen=True, eq=False)
class AllOf:
    terms: tuple[Term, ...]


@dataclass(frozen=True, eq=False)
class AnyOf:
    terms: tuple[Term, ...]

    @cached_property
    def members(self) -> frozenset[Term]:
        return frozenset(self.terms)

    @cached_property
    def by_tag(self) -> dict[str, dict[str, list[Term]]]:
        """For the key that most arms fix, the arms under each of its values; the other arms are under ""."""
        tags = [tags_of(term) for term in self.terms]
        spread: dict[str, set[str]] = {}
        for each in tags:
            for key, value in each.items():
                spread.setdefault(key, set()).add(value)
        if not spread:
            return {}
        key = max(spread, key=lambda each: len(spread[each]))
        index: dict[str, list[Term]] = {}
        for term, each in zip(self.terms, tags, strict=True):
            index.setdefault(each.get(key, ""), []).append(term)
        return {key: index}


@dataclass(frozen=True, eq=False)
class Negated:
    term: Term


@dataclass(frozen=True, eq=False)
class Named:
    """A definition, translated on first use so that it can refer to itself."""

    translate: Callable[[], Term]

    @cached_property
    def term(self) -> Term:
        return self.translate()


@dataclass(frozen=True, eq=False)
class Values:
    values: tuple[Any, ...]

    @cached_property
    def texts(self) -> frozenset[str]:
        return frozenset(map(comparable, self.values))


@dataclass(frozen=True, eq=False)
class Scalar:
    type: t.Null | t.Boolean | t.Number | t.String


@dataclass(frozen=True, eq=False)
class ArrayShape:
    prefix: tuple[Term, ...]
    rest: Term
    least: int = 0
    most: int | None = None
    unique: bool = False

    def at(self, index: int) -> Term:
        return self.prefix[index] if index < len(self.prefix) else self.rest


@dataclass(frozen=True, eq=False)
class AtLeast:
    """The arrays with `count` or more items of a term."""

    term: Term
    count: int


@dataclass(frozen=True, eq=False)
class ObjectShape:
    pairs: tuple[tuple[str, Term], ...]
    required: tuple[str, ...]
    patterns: tuple[tuple[Term, Term], ...]
    """For each `patternProperties` entry, the term for its keys and the term for their values."""
    rest: Term
    keys: Term
    least: int = 0
    most: int | None = None

    @cached_property
    def fields(self) -> dict[str, Term]:
        return dict(self.pairs)

    @cached_property
    def tags(self) -> dict[str, str]:
        """The required keys that have one possible value."""
        held = {key: unnamed(self.fields[key]) for key in self.required}
        return {key: min(term.texts) for key, term in held.items() if isinstance(term, Values) and len(term.texts) == 1}

    def at(self, key: str) -> list[Term]:
        """All that the value under a key must satisfy."""
        if not holds(self.keys, key):
            return [BOTTOM]
        if key in self.fields:
            return [self.fields[key]]
        return [value for keys, value in self.patterns if holds(keys, key)] or [self.rest]


Atom: TypeAlias = Values | Scalar | ArrayShape | AtLeast | ObjectShape
Term: TypeAlias = AllOf | AnyOf | Negated | Named | Atom
_Term = TypeVar("_Term", bound=Term)

TOP = AllOf(())
BOTTOM = AnyOf(())


def unnamed(term: Term) -> Term:
    while isinstance(term, Named):
        term = term.term
    return term


def tags_of(term: Term) -> dict[str, str]:
    match shape := unnamed(term):
        case ObjectShape():
            return shape.tags
        case AllOf((first, *_)):
            return tags_of(first)
    return {}


def between(least: int, count: int, most: int | None) -> bool:
    return least <= count and (most is None or count <= most)


def holds(term: Term, value: Any) -> bool:
    match term:
        case AllOf(terms):
            return all(holds(each, value) for each in terms)
        case AnyOf(terms):
            return any(holds(each, value) for each in terms)
        case Negated(inner):
            return not holds(inner, value)
        case Named():
            return holds(term.term, value)
        case Values():
            return comparable(value) in term.texts
        case Scalar(type_):
            return scalar_holds(type_, value)
        case ArrayShape() if isinstance(value, list):
            return (
                between(term.least, len(value), term.most)
                and not (term.unique and len(set(map(comparable, value))) < len(value))
                and all(holds(term.at(index), item) for index, item in enumerate(value))
            )
        case AtLeast(inner, count) if isinstance(value, list):
            return sum(holds(inner, item) for item in value) >= count
        case ObjectShape() if isinstance(value, dict):
            return (
                between(term.least, len(value), term.most)
                and all(key in value for key in term.required)
                and all(holds(each, item) for key, item in value.items() for each in term.at(key))
            )
    return False


def scalar_holds(type_: t.Type, value: Any) -> bool:
    match type_, kind_of(value):
        case (t.Null(), "null") | (t.Boolean(), "boolean"):
            return True
        case t.String(least, most, patterns), "string":
            return between(least, len(value), most) and all(matches(each, value) for each in patterns)
        case t.Number() as number, "number":
            return (
                not (number.integer and value != int(value))
                and not (number.no_fraction and isinstance(value, float))
                and (number.minimum is None or value >= number.minimum)
                and (number.maximum is None or value <= number.maximum)
                and (number.above is None or value > number.above)
                and (number.below is None or value < number.below)
                and all(is_multiple(value, step) for step in number.multiple_of)
            )
    return False


class Terms:
    """Creates terms, and interns them."""

    def __init__(self) -> None:
        self._made: dict[Hashable, Term] = {}

    def intern(self, key: Hashable, make: Callable[[], _Term]) -> _Term:
        if key not in self._made:
            self._made[key] = make()
        return cast(_Term, self._made[key])

    def make(self, kind: Callable[..., _Term], *parts: Hashable) -> _Term:
        return self.intern((kind, parts), lambda: kind(*parts))

    def all_of(self, terms: Iterable[Term]) -> Term:
        return self._join(AllOf, TOP, BOTTOM, terms)

    def any_of(self, terms: Iterable[Term]) -> Term:
        return self._join(AnyOf, BOTTOM, TOP, terms)

    def _join(self, kind: type[AllOf | AnyOf], neutral: Term, absorbing: Term, terms: Iterable[Term]) -> Term:
        kept = tuple(dict.fromkeys(term for term in terms if term is not neutral))
        if absorbing in kept:
            return absorbing
        return (
            self.intern((neutral, frozenset(kept)), lambda: kind(kept)) if len(kept) > 1 else next(iter(kept), neutral)
        )

    def negated(self, term: Term) -> Term:
        return BOTTOM if term is TOP else TOP if term is BOTTOM else self.make(Negated, term)

    def values(self, values: Iterable[Any]) -> Term:
        made = Values(tuple(values))
        return self.intern(made.texts, lambda: made)

    def only(self, value: list[Any] | dict[str, Any]) -> Term:
        """Return the shape whose only value is this one."""
        if isinstance(value, list):
            return self.make(ArrayShape, tuple(self.values([item]) for item in value), BOTTOM, len(value))
        pairs = tuple((key, self.values([item])) for key, item in value.items())
        return self.make(ObjectShape, pairs, tuple(value), (), BOTTOM, TOP)


class TooComplex(Exception):
    """A type has no term of a reasonable size."""


class Translator:
    """Turns one revision's types into terms. The `shared` definitions are the same in the other revision.

    With `loose_integers`, draft 4's integers are read as those of later drafts.
    """

    def __init__(self, terms: Terms, revision: Revision, shared: frozenset[str], *, loose_integers: bool) -> None:
        self._loose_integers = loose_integers
        self._terms = terms
        self._revision = revision
        self._shared = shared

    def __call__(self, type_: t.Type) -> Term:
        terms = self._terms
        match type_:
            case t.Anything():
                return TOP
            case t.Nothing():
                return BOTTOM
            case t.Ref(name):
                owner = None if name in self._shared else self
                return terms.intern((owner, name), lambda: Named(lambda: self(self._revision.definitions[name].type)))
            case t.Enum():
                return terms.values(type_.values)
            case t.Number(no_fraction=True) if self._loose_integers:
                return self(replace(type_, no_fraction=False))
            case t.Union(arms):
                return terms.any_of(map(self, arms))
            case t.Refined(base, rules):
                return terms.all_of([self(base), *map(self._rule, rules)])
            case t.Array():
                prefix = tuple(map(self, type_.prefix))
                items = terms.make(
                    ArrayShape, prefix, self(type_.items), type_.min_items, type_.max_items, type_.unique
                )
                return terms.all_of([items, *(term for each in type_.contains for term in self._contains(each))])
            case t.Object():
                members = terms.make(
                    ObjectShape,
                    tuple((field.key, self(field.type)) for field in type_.fields),
                    tuple(field.key for field in type_.fields if field.required),
                    tuple((self(t.String(patterns=(each.regex,))), self(each.type)) for each in type_.patterns),
                    self(type_.extra),
                    self(type_.keys),
                    type_.min_keys,
                    type_.max_keys,
                )
                return terms.all_of([members, *map(self._rule, type_.rules)])
        return terms.make(Scalar, type_)

    def _contains(self, contains: t.Contains) -> Iterator[Term]:
        terms, wanted = self._terms, self(contains.type)

        def at_least(count: int) -> Term:
            if count == 1:
                return terms.negated(terms.make(ArrayShape, (), terms.negated(wanted), 0, None, False))
            return terms.make(AtLeast, wanted, count) if count else TOP

        yield at_least(contains.least)
        if contains.most is not None:
            yield terms.negated(at_least(contains.most + 1))

    def _rule(self, rule: t.Rule) -> Term:
        terms = self._terms
        match rule:
            case t.Also(type_):
                return self(type_)
            case t.Not(type_):
                return terms.negated(self(type_))
            case t.ExactlyOne(arms):
                members = [self(arm) for arm in arms]
                return terms.all_of([terms.any_of(members), terms.negated(self._overlap(members))])
            case t.If(condition, then, otherwise):
                test = self(condition)
                return terms.all_of(
                    [terms.any_of([terms.negated(test), self(then)]), terms.any_of([test, self(otherwise)])]
                )
        # Translate lazily: if the rule is too complex, only the goals that need it should be undecided.
        return terms.intern((self, rule), lambda: Named(lambda: self._unevaluated(rule)))

    def _overlap(self, members: list[Term]) -> Term:
        """The values of two or more members. Halving keeps the term small."""
        if len(members) < 2:
            return BOTTOM
        terms, left, right = self._terms, members[: len(members) // 2], members[len(members) // 2 :]
        across = terms.all_of([terms.any_of(left), terms.any_of(right)])
        return terms.any_of([across, self._overlap(left), self._overlap(right)])

    def _unevaluated(self, rule: t.Unevaluated) -> Term:
        """More covers only allow more values, so the rule need only hold for some subset of those that apply."""
        certain = [cover for cover in rule.covers if not cover.when]
        patterns = {regex for cover in certain for regex in cover.patterns}
        conditional = [cover for cover in rule.covers if cover.when]
        # A cover that only names keys needs no case of its own: its keys can be decided one by one.
        naming = [e for e in conditional if rule.of == "object" and not e.everything and patterns >= set(e.patterns)]
        possible = [cover for cover in conditional if cover not in naming]
        if len(possible) > MAX_CONDITIONAL_COVERS:
            raise TooComplex
        cases = [self._terms.negated(self(t.Object() if rule.of == "object" else t.Array()))]
        for size in range(len(possible) + 1):
            for chosen in combinations(possible, size):
                applying = [*certain, *chosen]
                conditions = [each for cover in chosen for each in cover.when]
                allowed = map(self, [_covered(rule, [*applying, *naming]), *conditions])
                cases.append(self._terms.all_of([*allowed, *self._named_keys(rule, applying, naming)]))
        return self._terms.any_of(cases)

    def _named_keys(self, rule: t.Unevaluated, applying: list[t.Cover], naming: list[t.Cover]) -> Iterator[Term]:
        for key in sorted({key for cover in naming for key in cover.keys}):
            if not any(e.everything or key in e.keys or any(matches(p, key) for p in e.patterns) for e in applying):
                covered = (self._terms.all_of(map(self, cover.when)) for cover in naming if key in cover.keys)
                yield self._terms.any_of([self(t.Object((t.Field(key, rule.type),))), *covered])


def _covered(rule: t.Unevaluated, covers: list[t.Cover]) -> t.Type:
    if any(cover.everything for cover in covers):
        return t.ANYTHING
    if rule.of == "array":
        prefix = (t.ANYTHING,) * max((cover.prefix for cover in covers), default=0)
        return t.Array(t.Union((rule.type, *(each for cover in covers for each in cover.contains))), prefix)
    return t.Object(
        tuple(t.Field(key, t.ANYTHING) for key in sorted({key for cover in covers for key in cover.keys})),
        tuple(t.Pattern(regex, t.ANYTHING) for cover in covers for regex in cover.patterns),
        rule.type,
    )
