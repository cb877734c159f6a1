"""The graph of the places where two revisions differ."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias, TypeVar

from ..model.algebra import Algebra
from ..model.revision import Definition, Revision
from ..model.types import Object, Ref, Type
from .changes import Rule
from .describe import display_name
from .references import unchanged
from .solver import Answer, Demand, Goal, Mode, Solver, Term, Terms, Translator

_T = TypeVar("_T")
Both: TypeAlias = tuple[_T, _T]
"""Old, then new."""

OLD, NEW = SIDES = 0, 1

Slot: TypeAlias = Callable[[Term], Term]
"""Gives the values whose members at some position, if they have any, are all of a term."""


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
    answers: Both[Answer]
    """For each side, a value that it sends and the other refuses because of this."""
    subject: str = ""
    notable: bool = False
    """Worth reporting even if it breaks nobody."""


@dataclass(frozen=True, eq=False)
class Link:
    """From a pair to a pair of its members or arms."""

    outer: Pair
    inner: Pair
    slot: Slot
    goals: Both[Goal]
    answers: Both[Answer]
    """None where the outer types hide the inner difference, as when another arm takes the value."""


@dataclass(eq=False)
class Pair:
    types: Both[Type]
    place: Place
    anchor: Place | None = None
    """Where the walk left named places, if this is not one."""
    findings: list[Finding] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    uses: list[Link] = field(default_factory=list)


def aliases(type_: Type, revision: Revision) -> list[Definition]:
    """The definitions that a type goes by, the one with its shape last."""
    found = []
    while isinstance(type_, Ref):
        found.append(revision.definitions[type_.name])
        type_ = found[-1].type
    return found


def unframed(definition: Definition, revision: Revision) -> Definition:
    return revision.definitions[definition.base] if definition.base else definition


class Pairs:
    def __init__(self, old: Revision, new: Revision) -> None:
        self.revisions = old, new
        self.terms = Terms()
        self.solver = Solver(self.terms)
        self.all: dict[Hashable, Pair] = {}
        self.shared = shared = unchanged(old, new)
        self.translators = Translator(self.terms, old, shared), Translator(self.terms, new, shared)
        self.algebras = Algebra(old.resolve), Algebra(new.resolve)
        self._unvisited: deque[Pair] = deque()

    def terms_of(self, types: Both[Type]) -> Both[Term]:
        return self.translators[OLD](types[OLD]), self.translators[NEW](types[NEW])

    def ask(self, goals: Both[Goal]) -> Both[Answer]:
        return self.solver.find(goals[OLD]), self.solver.find(goals[NEW])

    def equivalent(self, types: Both[Type]) -> bool:
        terms = self.terms_of(types)
        return not any(self.solver.find((Demand(terms[side]), Demand(terms[1 - side], Mode.OUT))) for side in SIDES)

    def edited(self) -> list[str]:
        """The names that both schemas define, though differently."""
        old, new = (each.definitions for each in self.revisions)
        return [
            name
            for name in sorted((old.keys() & new.keys()) - self.shared)
            if old[name].origin == new[name].origin == "schema"
        ]

    def root(self, old: str, new: str) -> Pair:
        return self._pair((Ref(old), Ref(new)), Place(display_name(new, self.revisions[NEW])), None)

    def link(self, outer: Pair, types: Both[Type], place: Place, slot: Slot, goals: Both[Goal]) -> None:
        link = Link(outer, self._pair(types, place, outer.anchor), slot, goals, self.ask(goals))
        outer.links.append(link)
        link.inner.uses.append(link)

    def unvisited(self) -> Iterator[Pair]:
        while self._unvisited:
            yield self._unvisited.popleft()

    def _pair(self, types: Both[Type], place: Place, anchor: Place | None) -> Pair:
        names = [aliases(types[side], self.revisions[side]) for side in SIDES]
        ends = tuple(Ref(names[side][-1].name) if names[side] else types[side] for side in SIDES)
        key: Hashable
        if home := self._home(types, names, place):
            place, anchor, key = home, None, ends
        else:
            anchor = anchor or place
            # Only references can lead back to a pair, and so only they may merge two paths.
            key = ends, anchor if any(names) else place
        if key not in self.all:
            self.all[key] = Pair(types, place, anchor)
            self._unvisited.append(self.all[key])
        return self.all[key]

    def _home(self, types: Both[Type], names: list[list[Definition]], place: Place) -> Place | None:
        """Where a definition's changes are reported, however many places use it. None if the use itself changed."""
        old, new = self.revisions
        records = all(isinstance(self.revisions[side].resolve(types[side]), Object) for side in SIDES)
        if not names[NEW] or not (names[OLD] or records):
            return None
        now = unframed(names[NEW][-1], new)
        if now.origin == "inline":
            return place
        same = names[OLD] and unframed(names[OLD][-1], old).name == now.name
        return Place(now.source_name) if same or now.name not in old.definitions else None
