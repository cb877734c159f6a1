"""Turning a value that the solver found into an instance of a definition that both schemas have."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import Any

from ..model.revision import ROOT
from ..model.types import Ref, Union
from ..model.walk import arms
from .changes import Witness
from .frames import message_frame
from .pairs import OLD, SIDES, Both, Pair, Pairs
from .side import Side
from .solver import Constraint, Found, Mode
from .solver.terms import Values

_MAX_PLACES = 100


class Witnesses:
    def __init__(self, sides: Both[Side], pairs: Pairs) -> None:
        self._sides = sides
        self._pairs = pairs

    def near(self, pair: Pair, sender: int, found: Found) -> Witness | None:
        """Return a witness for the nearest definition around the pair that shows the difference."""
        for names in (self._names, self._wider_names):
            for outer, value in islice(self._outward(pair, sender, found), _MAX_PLACES):
                if witness := self._confirm(names(outer, sender), sender, value):
                    return witness
        return None

    def of_message(self, name: str, sender: int, *, batch: int | None = None) -> Witness | None:
        """Return a message, or a batch of that many, that the other side's union of messages rejects."""
        frame = message_frame(self._pairs, sender, name, batch=batch)
        return self._confirm([*self._unions[sender].get(name, ()), ROOT], sender, frame.instance) if frame else None

    def _outward(self, pair: Pair, sender: int, found: Found) -> Iterator[tuple[Pair, Any]]:
        """Yield the pair with its value, then each pair around it with a value that contains that one."""
        terms, seen, todo = self._pairs.terms, {pair}, [(pair, found)]
        for inner, held in todo:
            if not held.built:
                continue
            yield inner, held.value
            for link in inner.uses:
                if link.answers[sender] and link.outer not in seen:
                    # Not `terms.values`, which may return an equal value that is written differently, as 1 for 1.0.
                    holding = Constraint(link.wrap(terms.negated(Values((held.value,)))), Mode.OUT)
                    around = self._pairs.solver.find((holding, *link.goals[sender]))
                    # If another arm accepts this value, use the link's own value, which no arm accepts.
                    around = around if isinstance(around, Found) else link.answers[sender]
                    if isinstance(around, Found):
                        seen.add(link.outer)
                        todo.append((link.outer, around))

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
            except (RecursionError, re.error):
                # It is too deep for `jsonschema`, or `unevaluatedProperties` gave a pattern to Python's `re`.
                return None
        return None
