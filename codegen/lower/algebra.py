"""Union, intersection and disjointness of types."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations
from typing import Any, TypeVar

from ..model.types import (
    ANYTHING,
    NOTHING,
    Also,
    Anything,
    Array,
    Enum,
    Field,
    JsonText,
    Nothing,
    Number,
    Object,
    Pattern,
    Ref,
    Refined,
    Rule,
    String,
    Type,
    Union,
    json_text,
)
from ..model.walk import UNCONSTRAINED, Resolve, arms, kind_of, kinds

MAX_PRODUCT = 256
"""Two unions are multiplied out only up to this many pairs of arms."""

_T = TypeVar("_T")
_Bound = TypeVar("_Bound", int, float)


def union(types: Iterable[Type]) -> Type:
    members: list[Type] = []
    texts: list[JsonText] = []
    for type_ in types:
        for arm in arms(type_, lambda each: each):
            if isinstance(arm, Enum):
                texts += arm.texts
            else:
                members.append(arm)
    if texts:
        members.insert(0, Enum(tuple(dict.fromkeys(texts))))
    distinct = dict.fromkeys(members)
    if ANYTHING in distinct or all(each in distinct for each in UNCONSTRAINED.values()):
        return ANYTHING
    if Number() in distinct:
        distinct = {arm: None for arm in distinct if arm == Number() or not isinstance(arm, Number)}
    return Union(tuple(distinct)) if len(distinct) > 1 else next(iter(distinct), NOTHING)


def refine(base: Type, rules: Iterable[Rule]) -> Type:
    added = tuple(rules)
    match base:
        case _ if not added or base == NOTHING:
            return base
        case Object() | Refined():
            return replace(base, rules=_joined(base.rules, added))
    return Refined(base, added)


def _joined(first: tuple[_T, ...], second: tuple[_T, ...]) -> tuple[_T, ...]:
    return tuple(dict.fromkeys(first + second))


def _least(*bounds: _Bound | None) -> _Bound | None:
    return min((bound for bound in bounds if bound is not None), default=None)


def _most(*bounds: _Bound | None) -> _Bound | None:
    return max((bound for bound in bounds if bound is not None), default=None)


def comparable(value: Any) -> str:
    """Equal for the values that JSON Schema calls equal: `1` and `1.0`, but not `true`."""
    match value:
        case float() if value.is_integer():
            return json_text(int(value))
        case list():
            return str([comparable(item) for item in value])
        case dict():
            return str({key: comparable(value[key]) for key in sorted(value)})
    return json_text(value)


class Algebra:
    """Operations that must look through references.

    `resolve` hands a `Ref` back where its definition is not known yet.
    """

    def __init__(self, resolve: Resolve) -> None:
        self._resolve = resolve
        self._merging: set[tuple[Type, Type]] = set()
        self._proving: set[tuple[Type, Type]] = set()
        self._disjoint: dict[tuple[Type, Type], bool] = {}

    def intersect_all(self, types: Iterable[Type]) -> Type:
        return reduce(self.intersect, [ANYTHING, *types])

    def intersect(self, first: Type, second: Type) -> Type:
        """The values of both. A reference survives wherever the other side adds nothing to it."""
        if first == second or isinstance(second, Anything) or isinstance(first, Nothing):
            return first
        if isinstance(first, Anything) or isinstance(second, Nothing):
            return second
        if not isinstance(first, Ref) and not isinstance(second, Ref):
            return self._merge(first, second)
        named, other = (first, second) if isinstance(first, Ref) else (second, first)
        shapes = self._resolve(first), self._resolve(second)
        if any(isinstance(shape, Ref) for shape in shapes) or (first, second) in self._merging:
            return refine(named, [Also(other)])
        self._merging.add((first, second))
        try:
            merged = self.intersect(*shapes)
        finally:
            self._merging.remove((first, second))
        if merged == self._resolve(named):
            return named
        return replace(merged, hint=named.name) if isinstance(merged, Object) and isinstance(named, Ref) else merged

    def _merge(self, first: Type, second: Type) -> Type:
        match first, second:
            case Refined(base, rules), _:
                return refine(self.intersect(base, second), rules)
            case _, Refined(base, rules):
                return refine(self.intersect(first, base), rules)
            case Union(left), Union(right) if len(left) * len(right) > MAX_PRODUCT:
                return refine(first, [Also(second)])
            case Union(members), _:
                return union(self.intersect(arm, second) for arm in members)
            case _, Union(members):
                return union(self.intersect(first, arm) for arm in members)
            case Enum(), _:
                return self._filter(first, second)
            case _, Enum():
                return self._filter(second, first)
            case Number(), Number():
                return Number(
                    integer=first.integer or second.integer,
                    no_fraction=first.no_fraction or second.no_fraction,
                    minimum=_most(first.minimum, second.minimum),
                    maximum=_least(first.maximum, second.maximum),
                    above=_most(first.above, second.above),
                    below=_least(first.below, second.below),
                    multiple_of=_joined(first.multiple_of, second.multiple_of),
                )
            case String(), String():
                return String(
                    max(first.min_length, second.min_length),
                    _least(first.max_length, second.max_length),
                    _joined(first.patterns, second.patterns),
                )
            case Array(), Array():
                return self._merge_arrays(first, second)
            case Object(), Object():
                return self._merge_objects(first, second)
        return NOTHING

    def _filter(self, enum: Enum, other: Type) -> Type:
        if isinstance(other, Enum):
            allowed = set(map(comparable, other.values))
            kept = [value for value in enum.values if comparable(value) in allowed]
        else:
            kept = [value for value in enum.values if kind_of(value) in kinds(other, self._resolve)]
        if other == Number(integer=True):
            kept = [value for value in kept if value == int(value)]
        elif kept and not isinstance(other, Enum) and other not in UNCONSTRAINED.values():
            return refine(Enum(tuple(map(json_text, kept))), [Also(other)])
        return Enum(tuple(map(json_text, kept))) if kept else NOTHING

    def _merge_arrays(self, first: Array, second: Array) -> Array:
        def item(array: Array, index: int) -> Type:
            return array.prefix[index] if index < len(array.prefix) else array.items

        positions = range(max(len(first.prefix), len(second.prefix)))
        return Array(
            items=self.intersect(first.items, second.items),
            prefix=tuple(self.intersect(item(first, index), item(second, index)) for index in positions),
            min_items=max(first.min_items, second.min_items),
            max_items=_least(first.max_items, second.max_items),
            unique=first.unique or second.unique,
            contains=_joined(first.contains, second.contains),
        )

    def field(self, shape: Object, key: str) -> Field:
        """What an object asks of a key, whether or not it declares it."""
        if key in shape.by_key:
            return shape.by_key[key]
        matching = [each.type for each in shape.patterns if re.search(each.regex, key)]
        return Field(key, self.intersect_all(matching) if matching else shape.extra)

    def _merge_objects(self, first: Object, second: Object) -> Type:
        if first.patterns and second.patterns and (first.extra, second.extra) != (ANYTHING, ANYTHING):
            return refine(first, [Also(second)])
        fields = []
        for key in sorted(first.by_key | second.by_key):
            one, other = self.field(first, key), self.field(second, key)
            field = Field(
                key,
                self.intersect(one.type, other.type),
                one.required or other.required,
                other.default or one.default,
                other.description or one.description,
            )
            if field.required and field.type == NOTHING:
                return NOTHING
            fields.append(field)
        return Object(
            fields=tuple(fields),
            patterns=_joined(
                tuple(Pattern(each.regex, self.intersect(each.type, second.extra)) for each in first.patterns),
                tuple(Pattern(each.regex, self.intersect(each.type, first.extra)) for each in second.patterns),
            ),
            extra=self.intersect(first.extra, second.extra),
            keys=self.intersect(first.keys, second.keys),
            min_keys=max(first.min_keys, second.min_keys),
            max_keys=_least(first.max_keys, second.max_keys),
            rules=_joined(first.rules, second.rules),
            hint=first.hint or second.hint,
        )

    def all_disjoint(self, types: Sequence[Type]) -> bool:
        groups = self._split_by_tag(types) if len(types) > 2 else [types]
        return all(self.disjoint(first, second) for group in groups for first, second in combinations(group, 2))

    def _split_by_tag(self, types: Sequence[Type]) -> Iterable[Sequence[Type]]:
        """Groups that share no value, so that a long union of constants or of tagged records is not all pairs."""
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
                return self._filter(first, second) == NOTHING
            case Object(), Object():
                required = (field.key for field in first.fields + second.fields if field.required)
                return any(self.disjoint(self.field(first, key).type, self.field(second, key).type) for key in required)
        return kinds(first, self._resolve).isdisjoint(kinds(second, self._resolve))
