"""The search through unions, intersections and negations, and the fixed point that recursive types need."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ...model import types as t
from ...model.walk import KIND_OF_TYPE
from .arrays import find_array
from .backtracking import Budget, OutOfBudget
from .goals import UNKNOWN, Answer, Constraint, Found, Goal, Mode, first_found, satisfies
from .numbers import find_number
from .objects import find_object
from .strings import find_string
from .terms import (
    AllOf,
    AnyOf,
    ArrayShape,
    AtLeast,
    Atom,
    Named,
    Negated,
    ObjectShape,
    Scalar,
    Term,
    Terms,
    TooComplex,
    Values,
)

_MAX_DEPTH = 12
"""Goals below this many others wait in a queue, so that a long chain of definitions needs no deep stack."""
_MAX_STEPS = 20_000
_MAX_GOALS = 100_000
_WIDE = 8
# The order in which kinds are tried: the first make the plainest witnesses.
_KINDS: tuple[t.Kind, ...] = ("number", "string", "boolean", "null", "object", "array")


@dataclass(eq=False)
class _Entry:
    goal: Goal
    answer: Answer = None
    readers: dict[_Entry, None] = field(default_factory=dict)


class Solver:
    """Each goal starts out as "no value". When one gets a value, the goals that depended on it are solved again."""

    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._entries: dict[frozenset[Constraint], _Entry] = {}
        self._active: list[_Entry] = []
        self._queue: dict[_Entry, None] = {}
        self._most_goals = 0

    def find(self, goal: Goal) -> Answer:
        self._most_goals = len(self._entries) + _MAX_GOALS
        self._ask(goal)
        while self._queue:
            self._update(self._queue.popitem()[0])
        return self._ask(goal)

    def _ask(self, goal: Goal) -> Answer:
        key = frozenset(goal)
        entry = self._entries.get(key)
        if entry is None:
            entry = self._entries[key] = _Entry(tuple(dict.fromkeys(goal)))
            if len(self._entries) > self._most_goals:
                entry.answer = UNKNOWN
            elif len(self._active) < _MAX_DEPTH:
                self._update(entry)
            else:
                self._queue[entry] = None
        if self._active and not isinstance(entry.answer, Found):
            entry.readers[self._active[-1]] = None
        return entry.answer

    def _update(self, entry: _Entry) -> None:
        if isinstance(entry.answer, Found):
            return
        depth = len(self._active)
        self._active.append(entry)
        try:
            answer = self._search(_Branch(), entry.goal, Budget(_MAX_STEPS))
        except (OutOfBudget, TooComplex, RecursionError):
            answer = UNKNOWN
        del self._active[depth:]
        if answer is not None and answer is not entry.answer:
            entry.answer = answer
            self._queue.update(entry.readers)

    def _search(self, parent: _Branch, constraints: Iterable[Constraint], budget: Budget) -> Answer:
        budget.spend()
        branch = parent.copy()
        if not branch.assume(constraints):
            return None
        atoms = [Constraint(term, mode) for term, mode in branch.known.items() if isinstance(term, Atom)]
        listed = [term for term, mode in atoms if mode is Mode.IN and isinstance(term, Values)]
        if listed:
            everything = [Constraint(*each) for each in branch.known.items()]
            return _pick(min(listed, key=lambda each: len(each.values)).values, everything)
        answer = self._solve_atoms(atoms, budget)
        if answer is None or not branch.choices:
            return answer
        # Branch on the largest choice: picking a union's arm decides more than picking a side of a condition.
        choice = max(branch.choices, key=len)
        branch.choices.remove(choice)
        return first_found(self._search(branch, [each], budget) for each in choice)

    def _solve_atoms(self, atoms: list[Constraint], budget: Budget) -> Answer:
        needed = {_kind(term) for term, mode in atoms if mode is Mode.IN}
        kinds = [kind for kind in _KINDS if needed <= {kind}]
        return first_found(
            self._solve_kind(kind, [each for each in atoms if _kind(each.term) in (kind, None)], budget)
            for kind in kinds
        )

    def _solve_kind(self, kind: t.Kind, atoms: list[Constraint], budget: Budget) -> Answer:
        match kind:
            case "null":
                return _pick([None], atoms)
            case "boolean":
                return _pick([False, True], atoms)
            case "number":
                return find_number(atoms)
            case "string":
                return find_string(atoms)
        # To exclude an array or object of an enum, exclude the shape that has only that value.
        shapes = [each for each in atoms if not isinstance(each.term, Values)] + [
            Constraint(self._terms.only(value), Mode.OUT)
            for term, _ in atoms
            if isinstance(term, Values)
            for value in term.values
            if isinstance(value, list if kind == "array" else dict)
        ]
        return (find_array if kind == "array" else find_object)(shapes, self._terms, self._ask, budget)


def _kind(atom: Term) -> t.Kind | None:
    match atom:
        case Scalar(type_):
            return KIND_OF_TYPE[type(type_)]
        case ArrayShape() | AtLeast():
            return "array"
        case ObjectShape():
            return "object"
    return None


def _pick(values: Iterable[Any], goal: list[Constraint]) -> Answer:
    return next((Found(each) for value in values for each in _equal_numbers(value) if satisfies(goal, each)), None)


def _equal_numbers(value: Any) -> Iterator[Any]:
    yield value
    if type(value) is int and abs(value) < 2**53:
        yield float(value)
    elif type(value) is float and value.is_integer():
        yield int(value)


@dataclass
class _Branch:
    """What has been assumed on the way to one case."""

    known: dict[Term, Mode] = field(default_factory=dict)
    choices: list[list[Constraint]] = field(default_factory=list)
    wide: list[tuple[AnyOf, Mode]] = field(default_factory=list)
    """Large unions that the value must not be in. They are expanded once a tag is known, which rules out most arms."""

    def copy(self) -> _Branch:
        return _Branch(dict(self.known), list(self.choices), list(self.wide))

    def assume(self, constraints: Iterable[Constraint]) -> bool:
        """Add the constraints and all that follow from them. Return False if they contradict each other."""
        todo = list(constraints)
        while todo:
            for term, mode in todo:
                before = self.known.get(term)
                if before is not None and (before is Mode.IN) != (mode is Mode.IN):
                    return False
                if before is None or mode > before:
                    self.known[term] = mode
                    todo += self._unfold(term, mode)
            inside = [term for term, mode in self.known.items() if mode is Mode.IN]
            if any(not union.members.isdisjoint(inside) for union, _ in self.wide):
                return False
            self.choices = [
                [each for each in choice if self._verdict(each) is None]
                for choice in self.choices
                if not any(map(self._verdict, choice))
            ]
            if not all(self.choices):
                return False
            todo = [choice[0] for choice in self.choices if len(choice) == 1] or self._expand_wide(inside)
        return True

    def _verdict(self, constraint: Constraint) -> bool | None:
        """Return whether a constraint is satisfied, or None if the known terms do not decide it directly."""
        term, mode = constraint
        if term in self.known:
            return (self.known[term] is Mode.IN) == (mode is Mode.IN)
        if not isinstance(term, AnyOf):
            return None
        if self._inside(term):
            return mode is Mode.IN
        return mode is not Mode.IN if all(arm in self.known for arm in term.terms) else None

    def _inside(self, union: AnyOf) -> bool:
        return any(self.known[arm] is Mode.IN for arm in union.members.intersection(self.known))

    def _unfold(self, term: Term, mode: Mode) -> list[Constraint]:
        match term:
            case Named():
                return [Constraint(term.term, mode)]
            case Negated(inner):
                return [Constraint(inner, Mode.OUT if mode is Mode.IN else Mode.IN)]
            case AnyOf(terms) if mode is not Mode.IN and len(terms) > _WIDE:
                self.wide.append((term, mode))
            case AnyOf() if mode is Mode.IN and self._inside(term):
                pass
            case AllOf(terms) | AnyOf(terms):
                parts = [Constraint(each, mode) for each in terms]
                if isinstance(term, AllOf) == (mode is Mode.IN):
                    return parts
                self.choices.append(parts)
        return []

    def _expand_wide(self, inside: list[Term]) -> list[Constraint]:
        tags = {key: value for term in inside if isinstance(term, ObjectShape) for key, value in term.tags.items()}
        if not tags and any(len(choice) > _WIDE for choice in self.choices):
            return []
        constraints = []
        for union, mode in self.wide:
            arms: Iterable[Term] = union.terms
            for key in union.by_tag.keys() & tags.keys():
                arms = union.by_tag[key].get(tags[key], []) + union.by_tag[key].get("", [])
            constraints += [Constraint(arm, mode) for arm in arms]
        self.wide = []
        return constraints
