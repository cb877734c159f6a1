"""Turning a value that the solver found into an instance of a definition that both schemas have."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import Any

from ..model.revision import ROOT
from ..model.types import Ref, Union
from ..model.walk import arms
from .changes import Witness
from .pairs import OLD, SIDES, Both, Pair, Pairs, aliases, unframed
from .side import Side
from .solver import Demand, Found, Mode
from .solver.terms import Values

_MAX_PLACES = 100


class Witnesses:
    def __init__(self, sides: Both[Side], pairs: Pairs) -> None:
        self._sides = sides
        self._pairs = pairs

    def near(self, pair: Pair, sender: int, found: Found) -> Witness | None:
        """In the nearest definition around the pair that shows the difference."""
        for names in (self._names, self._wider_names):
            for outer, value in islice(self._outward(pair, sender, found), _MAX_PLACES):
                if witness := self._confirm(names(outer, sender), sender, value):
                    return witness
        return None

    def of_message(self, name: str, sender: int, *, batch: int | None = None) -> Witness | None:
        """A message, or a batch of so many, that the other side has no place for, under a union of messages."""
        revision = self._sides[sender].revision
        found = self._pairs.solver.find((Demand(self._pairs.translators[sender](Ref(revision.framed(name)))),))
        if not isinstance(found, Found) or not found.built:
            return None
        value = found.value if batch is None else [found.value] * batch
        return self._confirm([*self._unions[sender].get(name, ()), ROOT], sender, value)

    def _outward(self, pair: Pair, sender: int, found: Found) -> Iterator[tuple[Pair, Any]]:
        terms, seen, todo = self._pairs.terms, {pair}, [(pair, found)]
        for inner, held in todo:
            if not held.built:
                continue
            yield inner, held.value
            for link in inner.uses:
                if link.answers[sender] and link.outer not in seen:
                    # Not `terms.values`, which may return an equal value that is written differently, as 1 for 1.0.
                    holding = Demand(link.slot(terms.negated(Values((held.value,)))), Mode.OUT)
                    around = self._pairs.solver.find((holding, *link.goals[sender]))
                    # If another arm takes this very value, one that it does not take shows the break as well.
                    around = around if isinstance(around, Found) else link.answers[sender]
                    if isinstance(around, Found):
                        seen.add(link.outer)
                        todo.append((link.outer, around))

    def _own(self, pair: Pair, side: int) -> list[str]:
        revision = self._sides[side].revision
        return [unframed(each, revision).name for each in reversed(aliases(pair.types[side], revision))]

    def _names(self, pair: Pair, sender: int) -> list[str]:
        other = self._own(pair, 1 - sender)
        return [name for name in self._own(pair, sender) if name in other]

    def _wider_names(self, pair: Pair, sender: int) -> Iterator[str]:
        own = self._own(pair, sender)
        yield from (*own, *self._own(pair, 1 - sender))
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
            spelt = own.revision.definitions[name].source_name if name in own.revision.definitions else ""
            try:
                if (
                    spelt in own.named
                    and spelt in other.named
                    and own.accepts(spelt, value)
                    and not other.accepts(spelt, value)
                ):
                    return Witness(spelt, value, "old" if sender == OLD else "new")
            except RecursionError:  # Too deep for `jsonschema`, so it cannot be shown.
                return None
        return None
