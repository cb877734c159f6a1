"""Turning a value that the solver found into an instance of a definition that both schemas have."""

import re
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, TypeAlias

from referencing.exceptions import Unresolvable

from ..model.revision import ROOT
from ..model.types import Ref, Union
from ..model.walk import arms
from .changes import Witness
from .frames import message_frame
from .pairs import OLD, SIDES, Both, Finding, Link, Pair, Pairs
from .side import Side
from .solver import Constraint, Found, Goal, Mode
from .solver.goals import first_found, satisfies
from .solver.terms import TooComplex, Values

_MAX_PLACES = 100

Steps: TypeAlias = tuple[str | int, ...]


@dataclass(frozen=True)
class _Example:
    """A value of a pair that has a difference, under the member `step`, or else in itself."""

    pair: Pair
    goal: Goal
    found: Found
    step: str | None
    inner: "_Example | None" = None


def _steps(outermost: _Example) -> Iterator[str | int]:
    example: _Example | None = outermost
    value = outermost.found.value
    while example:
        if example.step is not None:
            members = dict(enumerate(value)) if isinstance(value, list) else value if isinstance(value, dict) else {}
            keys = [key for key in members if example.step in (str(key), "*")]
            if example.inner and keys[1:]:
                with suppress(TooComplex):
                    keys = [key for key in keys if satisfies(example.inner.goal, members[key])]
            if not keys:
                return
            yield keys[0]
            value = members[keys[0]]
        example = example.inner


class Witnesses:
    def __init__(self, sides: Both[Side], pairs: Pairs) -> None:
        self._sides = sides
        self._pairs = pairs

    def near(self, pair: Pair, finding: Finding, sender: int) -> tuple[Witness, Steps] | None:
        """Return a witness for the nearest definition around the pair, and the way to the difference in it."""
        found = finding.answers[sender]
        if not isinstance(found, Found):
            return None
        key = next(iter(finding.place.path[len(pair.place.path) :]), None)
        for names in (self._names, self._wider_names):
            for each in islice(self._outward(_Example(pair, finding.goals[sender], found, key), sender), _MAX_PLACES):
                if witness := self._confirm(names(each.pair, sender), sender, each.found.value):
                    return witness, tuple(_steps(each))
        return None

    def of_message(self, name: str, sender: int, *, batch: int | None = None) -> Witness | None:
        """Return a message, or a batch of that many, that the other side's union of messages rejects."""
        frame = message_frame(self._pairs, sender, name, batch=batch)
        return self._confirm([*self._unions[sender].get(name, ()), ROOT], sender, frame.instance) if frame else None

    def is_hidden(self, pair: Pair, sender: int, goal: Goal, roots: Container[Pair]) -> bool:
        """Whether it is proved that no value of a root shows the difference, as when other arms accept them all."""
        todo = [(pair, goal)]
        for inner, inner_goal in islice(todo, _MAX_PLACES):
            if inner in roots:
                return False
            outer = (
                (link.outer, self._around(link, sender, inner_goal)) for link in inner.uses if link.answers[sender]
            )
            todo += (each for each in outer if self._pairs.solver.find(each[1]))
        return len(todo) <= _MAX_PLACES

    def _around(self, link: Link, sender: int, goal: Goal) -> Goal:
        """Return the goal of an outer value that is refused, and whose member satisfies `goal`."""
        terms = self._pairs.terms
        escapes = terms.any_of(terms.negated(term) if mode is Mode.IN else term for term, mode in goal)
        return (*link.goals[sender], Constraint(link.wrap(escapes), Mode.REFUSED))

    def _outward(self, start: _Example, sender: int) -> Iterator[_Example]:
        """Yield the example, then one for each pair around it that shows the same difference."""
        terms, seen, todo = self._pairs.terms, {start.pair}, [start]
        for inner in todo:
            if not inner.found.built:
                continue
            yield inner
            for link in inner.pair.uses:
                if link.answers[sender] and link.outer not in seen:
                    # Not `terms.values`, which may return an equal value that is written differently, as 1 for 1.0.
                    holding = Constraint(link.wrap(terms.negated(Values((inner.found.value,)))), Mode.OUT)
                    goal = self._around(link, sender, inner.goal)
                    # If another arm accepts this value, look for another that has the difference.
                    around = first_found(map(self._pairs.solver.find, [(holding, *link.goals[sender]), goal]))
                    if isinstance(around, Found):
                        seen.add(link.outer)
                        todo.append(_Example(link.outer, goal, around, link.step, inner))

    def _names(self, pair: Pair, sender: int) -> list[str]:
        other = self._pairs.names(pair, 1 - sender)
        return [name for name in self._pairs.names(pair, sender)[::-1] if name in other]

    def _wider_names(self, pair: Pair, sender: int) -> Iterator[str]:
        own = self._pairs.names(pair, sender)[::-1]
        yield from (*own, *self._pairs.names(pair, 1 - sender)[::-1])
        yield from (union for name in own for union in self._unions[sender].get(name, ()))
        revision = self._sides[sender].revision
        if revision.envelope and any(method.message in own for method in revision.methods):
            yield from (revision.envelope.request, revision.envelope.notification)

    @cached_property
    def _unions(self) -> Both[dict[str, list[str]]]:
        """For each definition, the named unions that have it as an arm."""
        holders: Both[dict[str, list[str]]] = {}, {}
        for side in SIDES:
            revision = self._sides[side].revision
            for name, definition in revision.definitions.items():
                for arm in arms(definition.type, revision.resolve) if isinstance(definition.type, Union) else ():
                    if isinstance(arm, Ref):
                        holders[side].setdefault(arm.name, []).append(name)
        return holders

    def _confirm(self, names: Iterable[str], sender: int, value: Any) -> Witness | None:
        own, other = self._sides[sender], self._sides[1 - sender]
        for name in names:
            source_name = own.revision.definitions[name].source_name if name in own.revision.definitions else ""
            try:
                if (
                    source_name in own.named
                    and source_name in other.named
                    and own.accepts(source_name, value)
                    and not other.accepts(source_name, value)
                ):
                    return Witness(source_name, value, "old" if sender == OLD else "new")
            except (RecursionError, re.error, Unresolvable):
                # It is too deep for `jsonschema`, or `unevaluatedProperties` gave a pattern to Python's `re`, or a
                # dynamic reference leads from one file to another.
                return None
        return None
