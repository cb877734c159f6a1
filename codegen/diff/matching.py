"""Pairing the arms of an old type with those of the new one, for the diff.

A poor match only makes the output less clear: whom a change breaks is decided against the whole union.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from ..model.matching import Arm, match_arms, one_is_catch_all, overlap, tags_conflict
from ..model.types import Enum, Ref, Type, Union
from ..model.walk import arms, kinds
from .pairs import NEW, OLD, SIDES, Both, Pairs

_MAX_EQUIVALENCE_CHECKS = 2500
_NEARLY_ALL_KEYS = 0.8
_T = TypeVar("_T")


def group_by(key: Callable[[int, _T], Hashable], items: Iterable[Iterable[_T]]) -> list[Both[list[_T]]]:
    """Group the old and the new items by `key(side, item)`. An item whose key is None is left out."""
    groups: dict[Hashable, Both[list[_T]]] = {}
    for side, of_side in enumerate(items):
        for item in of_side:
            groups.setdefault(key(side, item), ([], []))[side].append(item)
    return [group for each, group in groups.items() if each is not None]


def match_by(key: Callable[[int, _T], Hashable], items: Iterable[Iterable[_T]]) -> list[Both[_T]]:
    """Pair each old item with the new one that has the same key, where no other item has it."""
    return [(old[0], new[0]) for old, new in group_by(key, items) if len(old) == len(new) == 1]


class Matching:
    def __init__(self, pairs: Pairs, types: Both[Type]) -> None:
        self._pairs = pairs
        self._resolve = [each.resolve for each in pairs.revisions]
        self.matched: list[Both[Type]] = []
        shapes = [self._resolve[side](types[side]) for side in SIDES]
        self.left = [
            list(shape.arms) if isinstance(shape, Union) else [types[side]] for side, shape in enumerate(shapes)
        ]
        self.of_unions = any(isinstance(shape, Union) for shape in shapes)
        if not self.of_unions:
            return
        # Named arms are matched before nested unions are flattened, so that such a union reports its own changes.
        self._take(match_by(self._name, self.left))
        self.left = [arms(Union(tuple(self.left[side])), self._resolve[side]) for side in SIDES]
        self._take(match_by(self._name, self.left))
        self._take(match_by(lambda side, arm: pairs.translators[side](arm), self.left))
        for old, new in group_by(self._kinds, self.left):
            self._take(self._match_similar(old, new))
        self._take([each for each in match_by(self._kinds, self.left) if self._are_related(*each)])

    def _take(self, matches: list[Both[Type]]) -> None:
        self.matched += matches
        for side in SIDES:
            taken = {match[side] for match in matches}
            self.left[side] = [arm for arm in self.left[side] if arm not in taken]

    def _name(self, side: int, arm: Type) -> str | None:
        """Generated names do not count, as they can depend on the order of arms."""
        definitions = self._pairs.revisions[side].definitions
        return arm.name if isinstance(arm, Ref) and definitions[arm.name].origin == "schema" else None

    def _kinds(self, side: int, arm: Type) -> Hashable:
        """Enums are not matched, because they are compared value by value."""
        return None if isinstance(self._resolve[side](arm), Enum) else kinds(arm, self._resolve[side])

    def _match_similar(self, old: list[Type], new: list[Type]) -> list[Both[Type]]:
        def are_equivalent(i: int, j: int) -> bool:
            return len(old) * len(new) <= _MAX_EQUIVALENCE_CHECKS and self._pairs.equivalent((old[i], new[j]))

        before = {index: Arm.of(arm, self._resolve[OLD]) for index, arm in enumerate(old)}
        after = {index: Arm.of(arm, self._resolve[NEW]) for index, arm in enumerate(new)}
        found = dict(match_arms(before, after, are_equivalent))
        # An arm whose tag became an enum, or the reverse, looks like a catch-all, but it keeps nearly all its keys.
        before = {i: arm for i, arm in before.items() if i not in found}
        after = {j: after[j] for j in sorted(after.keys() - found.values())}
        found.update(match_arms(before, after, lambda i, j: overlap(before[i], after[j]) >= _NEARLY_ALL_KEYS))
        return [(old[i], new[j]) for i, j in found.items()]

    def _are_related(self, old: Type, new: Type) -> bool:
        """Whether the last two arms of a JSON type should match, although they are not very similar."""
        before, after = Arm.of(old, self._resolve[OLD]), Arm.of(new, self._resolve[NEW])
        has_siblings = any(self._kinds(OLD, other) == self._kinds(OLD, old) for other, _ in self.matched)
        if has_siblings and one_is_catch_all(before, after):
            return False
        return not tags_conflict(before, after) and bool(before.keys & after.keys or not before.keys or not after.keys)
