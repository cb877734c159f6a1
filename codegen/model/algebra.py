"""Union and intersection of types."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, TypeVar

from ..from_runtime import matches
from .types import (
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
from .walk import UNCONSTRAINED, Resolve, arms, kind_of, kinds

MAX_PRODUCT = 256
"""Two unions are multiplied out only up to this many pairs of arms."""
MAX_NESTED = 200
"""One intersection merges only this many containers inside others. Recursive unions would multiply without end."""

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
            return replace(base, rules=_without_repeats(base.rules, added))
    return Refined(base, added)


def _without_repeats(first: tuple[_T, ...], second: tuple[_T, ...]) -> tuple[_T, ...]:
    return tuple(dict.fromkeys(first + second))


def lowest(*bounds: _Bound | None) -> _Bound | None:
    return min((bound for bound in bounds if bound is not None), default=None)


def highest(*bounds: _Bound | None) -> _Bound | None:
    return max((bound for bound in bounds if bound is not None), default=None)


def comparable(value: Any) -> str:
    """Return a key that is equal for the values that JSON Schema calls equal: `1` and `1.0`, but not `true`."""
    match value:
        case float() if value.is_integer():
            return json_text(int(value))
        case list():
            return str([comparable(item) for item in value])
        case dict():
            return str({key: comparable(value[key]) for key in sorted(value)})
    return json_text(value)


@dataclass
class _Work:
    """Counts the work done for the outermost intersection, to enforce `MAX_NESTED`."""

    calls: int = 0
    containers: int = 0
    merged: int = 0


class Algebra:
    """Operations that must look through references.

    `resolve` hands a `Ref` back where its definition is not known yet.
    """

    def __init__(self, resolve: Resolve) -> None:
        self._look_up = resolve
        self._work = _Work()
        self._merging: set[tuple[Type, Type]] = set()

    def _resolve(self, type_: Type) -> Type:
        if not isinstance(type_, Ref):
            return type_
        # Resolving may lower another definition, whose intersections get a budget of their own.
        work, self._work = self._work, _Work()
        try:
            return self._look_up(type_)
        finally:
            self._work = work

    def intersect_all(self, types: Iterable[Type]) -> Type:
        return reduce(self.intersect, [ANYTHING, *types])

    def intersect(self, first: Type, second: Type) -> Type:
        """Return the type of the values that are in both. A reference is kept if the other type adds nothing to it."""
        if first == second or isinstance(second, Anything) or isinstance(first, Nothing):
            return first
        if isinstance(first, Anything) or isinstance(second, Nothing):
            return second
        work = self._work
        work.merged = work.merged if work.calls else 0
        work.calls += 1
        try:
            named = isinstance(first, Ref) or isinstance(second, Ref)
            return self._merge_named(first, second) if named else self._merge(first, second)
        finally:
            work.calls -= 1

    def _merge_named(self, first: Type, second: Type) -> Type:
        named, other = (first, second) if isinstance(first, Ref) else (second, first)
        shapes = self._resolve(first), self._resolve(second)
        if any(isinstance(shape, Ref) for shape in shapes) or (first, second) in self._merging or self._over_budget():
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
                    minimum=highest(first.minimum, second.minimum),
                    maximum=lowest(first.maximum, second.maximum),
                    above=highest(first.above, second.above),
                    below=lowest(first.below, second.below),
                    multiple_of=_without_repeats(first.multiple_of, second.multiple_of),
                )
            case String(), String():
                return String(
                    max(first.min_length, second.min_length),
                    lowest(first.max_length, second.max_length),
                    _without_repeats(first.patterns, second.patterns),
                )
            case (Array(), Array()) | (Object(), Object()):
                return refine(first, [Also(second)]) if self._over_budget() else self._merge_containers(first, second)
        return NOTHING

    def _over_budget(self) -> bool:
        return self._work.containers > 0 and self._work.merged >= MAX_NESTED

    def _merge_containers(self, first: Any, second: Any) -> Type:
        work = self._work
        work.merged += work.containers > 0
        work.containers += 1
        try:
            return (self._merge_arrays if isinstance(first, Array) else self._merge_objects)(first, second)
        finally:
            work.containers -= 1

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
            max_items=lowest(first.max_items, second.max_items),
            unique=first.unique or second.unique,
            contains=_without_repeats(first.contains, second.contains),
        )

    def field(self, shape: Object, key: str) -> Field:
        """Return the constraints that an object puts on a key, whether or not it declares the key."""
        if key in shape.by_key:
            return shape.by_key[key]
        matching = [each.type for each in shape.patterns if matches(each.regex, key)]
        return Field(key, self.intersect_all(matching) if matching else shape.extra)

    def _patterns_beside(self, shape: Object, other: Object) -> tuple[Pattern, ...] | None:
        """An object's patterns with the `extra` of another applied, or None if it is unclear which keys that covers."""
        if not other.patterns:
            return tuple(Pattern(each.regex, self.intersect(each.type, other.extra)) for each in shape.patterns)
        are_shared = {each.regex for each in shape.patterns} <= {each.regex for each in other.patterns}
        return shape.patterns if are_shared or other.extra == ANYTHING else None

    def _merge_objects(self, first: Object, second: Object) -> Type:
        own, others = self._patterns_beside(first, second), self._patterns_beside(second, first)
        if own is None or others is None:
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
                tuple(sorted({*one.annotations, *other.annotations})),
                other.position or one.position,
            )
            if field.required and field.type == NOTHING:
                return NOTHING
            fields.append(field)
        return Object(
            fields=tuple(fields),
            patterns=_without_repeats(own, others),
            extra=self.intersect(first.extra, second.extra),
            keys=self.intersect(first.keys, second.keys),
            min_keys=max(first.min_keys, second.min_keys),
            max_keys=lowest(first.max_keys, second.max_keys),
            rules=_without_repeats(first.rules, second.rules),
            hint=first.hint or second.hint,
        )
