"""The graph of the places where two revisions differ."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias, TypeVar

from ..model.algebra import Algebra
from ..model.revision import Definition, Revision
from ..model.types import Number, Object, Position, Ref, Refined, Type
from ..model.walk import parts, subjects
from .changes import Direction, Rule
from .declared import Declared
from .describe import display_name
from .references import unchanged
from .solver import Answer, Constraint, Goal, Mode, Solver, Term, Terms, Translator

_T = TypeVar("_T")
Both: TypeAlias = tuple[_T, _T]
"""Old, then new."""

OLD, NEW = SIDES = 0, 1

Wrap: TypeAlias = Callable[[Term], Term]
"""Turns a term for a field or item into a term for the object or array around it."""


class Place(NamedTuple):
    type: str
    path: tuple[str, ...] = ()

    def at(self, *steps: str) -> Place:
        return Place(self.type, self.path + steps)


@dataclass(frozen=True)
class Finding:
    rule: Rule
    place: Place
    message: str
    goals: Both[Goal]
    answers: Both[Answer]
    """For each side, a value that it allows and that the other side rejects because of this difference."""
    subject: str = ""
    notable: bool = False
    """Worth reporting even if it breaks nobody."""
    position: Position | None = None
    arm: str = ""
    format: tuple[Direction, ...] = ()


@dataclass(frozen=True, eq=False)
class Link:
    """From a pair to a pair of its members or arms."""

    outer: Pair
    inner: Pair
    step: str | None
    """The member's key or index, or `*`. None for an arm, which is the same value."""
    wrap: Wrap
    goals: Both[Goal]
    answers: Both[Answer]
    """None where the outer types hide the inner difference, as when another arm takes the value."""


@dataclass(eq=False)
class Pair:
    """An old type, and the new type that is at the same place."""

    types: Both[Type]
    place: Place
    inline_root: Place | None = None
    """For a pair with no definition of its own: the first place on the way here that had none."""
    position: Position | None = None
    findings: list[Finding] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    uses: list[Link] = field(default_factory=list)


def aliases(type_: Type, revision: Revision) -> list[Definition]:
    """Return the chain of definitions that a reference leads through. The last one has the type's shape."""
    found = []
    while isinstance(type_, Ref):
        found.append(revision.definitions[type_.name])
        type_ = found[-1].type
    return found


def unframed(definition: Definition, revision: Revision) -> Definition:
    return revision.definitions[definition.base] if definition.base else definition


def has_draft_4_integers(revision: Revision) -> bool:
    def inside(type_: Type) -> bool:
        if isinstance(type_, Number):
            return type_.no_fraction
        rules = type_.rules if isinstance(type_, Object | Refined) else ()
        return any(map(inside, (*parts(type_), *(each for rule in rules for each in subjects(rule)))))

    return any(inside(each.type) for each in revision.definitions.values())


class Pairs:
    def __init__(self, old: Revision, new: Revision) -> None:
        self.revisions = old, new
        self.terms = Terms()
        self.solver = Solver(self.terms)
        self.all: dict[Hashable, Pair] = {}
        self.annotated = old.annotated and new.annotated
        self.shared = unchanged(old, new)
        # Later drafts call 1.0 an integer, and draft 4 does not. Leaving draft 4 makes no sender write it that way.
        loose = has_draft_4_integers(old)
        self.translators = (
            Translator(self.terms, old, self.shared, loose_integers=loose),
            Translator(self.terms, new, self.shared, loose_integers=loose),
        )
        self.declared = [Declared(self.terms, self.revisions[side], self.translators[side]) for side in SIDES]
        self.algebras = Algebra(old.resolve), Algebra(new.resolve)
        self._unvisited: deque[Pair] = deque()

    def terms_of(self, types: Both[Type]) -> Both[Term]:
        return self.translators[OLD](types[OLD]), self.translators[NEW](types[NEW])

    def ask(self, goals: Both[Goal]) -> Both[Answer]:
        return self.solver.find(goals[OLD]), self.solver.find(goals[NEW])

    def equivalent(self, types: Both[Type]) -> bool:
        terms = self.terms_of(types)
        goals = ((Constraint(terms[side]), Constraint(terms[1 - side], Mode.OUT)) for side in SIDES)
        return not any(map(self.solver.find, goals))

    def names(self, pair: Pair, side: int) -> list[str]:
        revision = self.revisions[side]
        return [unframed(each, revision).name for each in aliases(pair.types[side], revision)]

    def edited(self) -> list[str]:
        """The names that both schemas define, though differently."""
        old, new = (each.definitions for each in self.revisions)
        return [
            name
            for name in sorted((old.keys() & new.keys()) - self.shared)
            if old[name].origin == new[name].origin == "schema"
        ]

    def root(self, old: str, new: str) -> Pair:
        return self._pair((Ref(old), Ref(new)), Place(display_name(new, self.revisions[NEW])), None, None)

    def link(
        self, outer: Pair, types: Both[Type], place: Place, wrap: Wrap, goals: Both[Goal], step: str | None = None
    ) -> None:
        inner = self._pair(types, place, outer.inline_root, self.position(outer, step))
        link = Link(outer, inner, step, wrap, goals, self.ask(goals))
        outer.links.append(link)
        link.inner.uses.append(link)

    def position(self, pair: Pair, key: str | None) -> Position | None:
        """Return where the new schema has a field of the pair or, failing that, the pair itself."""
        shape = self.revisions[NEW].resolve(pair.types[NEW])
        member = shape.by_key.get(key) if isinstance(shape, Object) and key is not None else None
        return (member and member.position) or pair.position

    def unvisited(self) -> Iterator[Pair]:
        while self._unvisited:
            yield self._unvisited.popleft()

    def _pair(self, types: Both[Type], place: Place, inline_root: Place | None, position: Position | None) -> Pair:
        names = [aliases(types[side], self.revisions[side]) for side in SIDES]
        ends = tuple(Ref(names[side][-1].name) if names[side] else types[side] for side in SIDES)
        key: Hashable
        if own_place := self._definition_place(types, names, place):
            place, inline_root, key = own_place, None, ends
            position = unframed(names[NEW][-1], self.revisions[NEW]).position or position
        else:
            inline_root = inline_root or place
            # Only references can form a cycle, so only they let two paths share one pair.
            key = ends, inline_root if any(names) else place
        if key not in self.all:
            self.all[key] = Pair(types, place, inline_root, position)
            self._unvisited.append(self.all[key])
        return self.all[key]

    def _definition_place(self, types: Both[Type], names: list[list[Definition]], place: Place) -> Place | None:
        """Return the one place where a definition's changes are reported, or None if the reference itself changed."""
        old, new = self.revisions
        records = all(isinstance(self.revisions[side].resolve(types[side]), Object) for side in SIDES)
        if not names[NEW] or not (names[OLD] or records):
            return None
        now = unframed(names[NEW][-1], new)
        if now.origin == "inline":
            return place
        same = names[OLD] and unframed(names[OLD][-1], old).name == now.name
        return Place(now.source_name) if same or now.name not in old.definitions else None
