"""Deciding which arm of an old union became which arm of the new one."""

from collections import Counter
from collections.abc import Callable, Hashable
from itertools import product

from ..model.types import Enum, Object, Ref, Type, Union
from ..model.walk import arms, constants, kinds
from .pairs import NEW, OLD, SIDES, Both, Pairs

_MAX_CANDIDATES = 2500


class Matching:
    """A poor match costs only clarity: whom a change breaks is decided against the whole union."""

    def __init__(self, pairs: Pairs, types: Both[Type]) -> None:
        self._pairs = pairs
        self.matched: list[Both[Type]] = []
        shapes = [pairs.revisions[side].resolve(types[side]) for side in SIDES]
        self.left = [
            list(shape.arms) if isinstance(shape, Union) else [types[side]] for side, shape in enumerate(shapes)
        ]
        self.of_unions = any(isinstance(shape, Union) for shape in shapes)
        if self.of_unions:
            # A named union inside this one keeps its changes to itself.
            self._match_by(self._name)
            for side in SIDES:
                self.left[side] = arms(Union(tuple(self.left[side])), pairs.revisions[side].resolve)
            self._match_by(self._name)
            self._match_by(lambda side, arm: pairs.translators[side](arm))
            self._match_by(lambda side, arm: frozenset(self._tags(side, arm).items()))
            self._match_by_likeness()

    def _shape(self, side: int, arm: Type) -> Type:
        return self._pairs.revisions[side].resolve(arm)

    def _name(self, side: int, arm: Type) -> str:
        """Generated names do not count, as they can depend on the order of arms."""
        named = isinstance(arm, Ref) and self._pairs.revisions[side].definitions[arm.name].origin == "schema"
        return arm.name if named and isinstance(arm, Ref) else ""

    def _tags(self, side: int, arm: Type) -> dict[str, object]:
        shape = self._shape(side, arm)
        return constants(shape, self._pairs.revisions[side].resolve) if isinstance(shape, Object) else {}

    def _match_by(self, key: Callable[[int, Type], Hashable]) -> None:
        groups: dict[Hashable, Both[list[Type]]] = {}
        for side in SIDES:
            for arm in self.left[side]:
                groups.setdefault(key(side, arm), ([], []))[side].append(arm)
        self._take([(old[0], new[0]) for each, (old, new) in groups.items() if each and len(old) == len(new) == 1])

    def _take(self, matches: list[Both[Type]]) -> None:
        self.matched += matches
        for side in SIDES:
            taken = {match[side] for match in matches}
            self.left[side] = [arm for arm in self.left[side] if arm not in taken]

    def _match_by_likeness(self) -> None:
        kind = [
            {
                arm: kinds(arm, self._pairs.revisions[side].resolve)
                for arm in self.left[side]
                if not isinstance(self._shape(side, arm), Enum)
            }
            for side in SIDES
        ]
        if len(kind[OLD]) * len(kind[NEW]) > _MAX_CANDIDATES:
            return
        counts = Counter([*kind[OLD].values(), *kind[NEW].values()])
        scores = {}
        for old, new in product(*kind):
            if kind[OLD][old] == kind[NEW][new]:
                score = self._likeness(old, new)
                if score >= 0.5 or (score > 0 and counts[kind[OLD][old]] == 2):
                    scores[old, new] = score
        for old, new in sorted(scores, key=lambda each: -scores[each]):
            if old in self.left[OLD] and new in self.left[NEW]:
                self._take([(old, new)])

    def _likeness(self, old: Type, new: Type) -> float:
        before, after = self._tags(OLD, old), self._tags(NEW, new)
        if any(after.get(key, value) != value for key, value in before.items()):
            return 0
        first, second = self._shape(OLD, old), self._shape(NEW, new)
        bonus = float(self._pairs.equivalent(self._pairs.terms_of((old, new))))
        if isinstance(first, Object) and isinstance(second, Object) and first.fields and second.fields:
            return bonus + len(first.by_key.keys() & second.by_key.keys()) / len(first.by_key | second.by_key)
        return bonus + 0.25
