"""Proving that types share no value. A `oneOf` of such types is a plain union, with no need to count matches."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations

from ..model.algebra import Algebra, comparable
from ..model.types import NOTHING, Enum, Object, Type
from ..model.walk import Resolve, arms, kinds


class Disjointness:
    def __init__(self, resolve: Resolve, algebra: Algebra) -> None:
        self._resolve = resolve
        self._algebra = algebra
        self._proving: set[tuple[Type, Type]] = set()
        self._disjoint: dict[tuple[Type, Type], bool] = {}

    def all_disjoint(self, types: Sequence[Type]) -> bool:
        groups = self._split_by_tag(types) if len(types) > 2 else [types]
        return all(self.disjoint(first, second) for group in groups for first, second in combinations(group, 2))

    def _split_by_tag(self, types: Sequence[Type]) -> Iterable[Sequence[Type]]:
        """Split types into groups by their tags, so that only the types within a group need to be compared."""
        tags = [self._tags(each) for each in types]
        groups: dict[object, list[Type]] = defaultdict(list)
        common = [key for key in tags[0] if all(key in each for each in tags)]
        for type_, own in zip(types, tags, strict=True):
            groups[tuple(own[key] for key in common)].append(type_)
        return groups.values()

    def _tags(self, type_: Type) -> dict[str | None, str]:
        """The one value that each required key can hold; under None, the one value of the type itself."""
        shape = self._resolve(type_)
        fields = shape.fields if isinstance(shape, Object) else ()
        held = {None: shape} | {each.key: self._resolve(each.type) for each in fields if each.required}
        return {
            k: comparable(each.values[0]) for k, each in held.items() if isinstance(each, Enum) and not each.texts[1:]
        }

    def disjoint(self, first: Type, second: Type) -> bool:
        """True only if no value is of both types. False means that this could not be proved."""
        pair = first, second
        if pair not in self._disjoint and pair not in self._proving:
            self._proving.add(pair)
            try:
                self._disjoint[pair] = all(
                    self._arms_disjoint(self._resolve(one), self._resolve(other))
                    for one in arms(first, self._resolve, refined=True)
                    for other in arms(second, self._resolve, refined=True)
                )
            finally:
                self._proving.remove(pair)
        return self._disjoint.get(pair, False)

    def _arms_disjoint(self, first: Type, second: Type) -> bool:
        match first, second:
            case Enum(), Enum():
                return self._algebra.intersect(first, second) == NOTHING
            case Object(), Object():
                required = (field.key for field in first.fields + second.fields if field.required)
                return any(
                    self.disjoint(self._algebra.field(first, key).type, self._algebra.field(second, key).type)
                    for key in required
                )
        return kinds(first, self._resolve).isdisjoint(kinds(second, self._resolve))
