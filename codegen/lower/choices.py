"""Deciding when the arms of an `anyOf` or `oneOf` are records of their own, and when they are a rule on one record."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..model.algebra import refine, union
from ..model.types import ANYTHING, NOTHING, Also, Anything, Enum, ExactlyOne, Field, Not, Object, Ref, Refined, Type
from ..model.walk import Resolve, arms, parts, reachable

_FRAME_KEYS = frozenset({"method", "result", "error"})


class Choices:
    """With `has_methods`, arms that may be a protocol's frames stay apart, as its methods are found among them."""

    def __init__(self, resolve: Resolve, has_methods: bool) -> None:
        self._resolve = resolve
        self._frame_keys = _FRAME_KEYS if has_methods else frozenset()

    def of(self, options: Sequence[Type], *, counted: bool) -> Type:
        """Return the union of the options, with one record for those that differ only in required or forbidden keys.

        With `counted`, a value must be of exactly one option.
        """
        found = arms(union(options), lambda each: each)
        records, others = dict[Type, Object](), dict[Type, Type]()
        for arm in found:
            record, others[arm] = _record_and_rest(arm)
            if isinstance(record, Object) and self._frame_keys.isdisjoint(record.by_key):
                records[arm] = record
        allowed = {f.key: f for shape in reversed(records.values()) for f in shape.fields if not _is_forbidden(f)}
        groups: dict[Type, dict[Type, Object]] = defaultdict(dict)
        for arm, record in records.items():
            shape = _forbidding_by_rule(record, allowed)
            groups[_without_requirements(shape)][arm] = shape
        merged: dict[Type, Type] = {}
        for group in groups.values():
            if len(group) > 1:
                record = _one_record(list(group.values()), counted)
                merged |= {arm: union([record, others[arm]]) for arm in group}
        return refine(union(merged.get(arm, arm) for arm in found), [ExactlyOne(tuple(options))] if counted else [])

    def beside_properties(self, types: Sequence[Type], *, is_root: bool) -> list[Type]:
        """Given the types that one subschema intersects, make a rule of each union that should not multiply its record.

        Arms stay records if they add fields. Those of the root must also have tags, or be JSON-RPC's.
        """
        if sum(each != ANYTHING for each in types) < 2:
            return list(types)
        objects = [self._objects(each) for each in types]
        records = [shape for found in objects if len(found) == 1 for shape in found]
        declared = {each.key: each.type for shape in records for each in shape.fields if each.type != ANYTHING}

        def is_rule(found: Sequence[Object]) -> bool:
            if any(self._frame_keys.intersection(shape.by_key) for shape in found):
                return False
            if any(self._adds(each, declared) for shape in found for each in shape.fields):
                return is_root and not self._have_tags(found) and "jsonrpc" not in declared
            return True

        return [
            self._as_rule(type_) if declared and len(found) > 1 and is_rule(found) else type_
            for type_, found in zip(types, objects, strict=True)
        ]

    def _objects(self, type_: Type) -> list[Object]:
        """The shapes of the arms that an object may be of."""
        shapes = (self._resolve(arm) for arm in arms(type_, self._resolve, refined=True))
        return [
            each if isinstance(each, Object) else Object() for each in shapes if isinstance(each, Object | Anything)
        ]

    def _adds(self, field: Field, declared: Mapping[str, Type]) -> bool:
        """Whether an arm's field is more than a constraint on a value that the record describes already."""
        if field.type in (ANYTHING, declared.get(field.key)):
            return False
        if field.key not in declared:
            return True
        inside = map(self._resolve, reachable([field.type], lambda each: parts(self._resolve(each))))
        return any(isinstance(shape, Ref) or (isinstance(shape, Object) and shape.fields) for shape in inside)

    def _have_tags(self, shapes: Sequence[Object]) -> bool:
        values: dict[str, set[Type]] = defaultdict(set)
        for field in (each for shape in shapes for each in shape.fields):
            if isinstance(held := self._resolve(field.type), Enum):
                values[field.key].add(held)
        return any(len(found) > 1 for found in values.values())

    def _as_rule(self, type_: Type) -> Type:
        found = arms(type_, self._resolve, refined=True)
        base = union(Object() if isinstance(self._resolve(arm), Object) else arm for arm in found)
        match type_:
            case Refined(options, (ExactlyOne(members),)) if union(members) == options:
                # Counting the arms checks them too.
                return refine(base, type_.rules)
        return refine(base, [Also(type_)])


def _record_and_rest(arm: Type) -> tuple[Type, Type]:
    """Split an arm that allows other values beside its record. Its rules then stand around them all."""
    if isinstance(arm, Refined):
        members = arms(arm.base, lambda each: each)
        if len(records := [each for each in members if isinstance(each, Object) and each.fields]) == 1:
            rest = union(each for each in members if each not in records)
            return refine(records[0], arm.rules), refine(rest, arm.rules)
    return arm, NOTHING


def _is_forbidden(field: Field) -> bool:
    """Whether the key's schema is `false`, or `{"not": {}}`."""
    return field.type == NOTHING or (isinstance(field.type, Object | Refined) and Not(ANYTHING) in field.type.rules)


def _forbidding_by_rule(shape: Object, allowed: Mapping[str, Field]) -> Object:
    """The same values, but each key that the record forbids has the type that another arm allows, and a rule."""
    forbidden = [each.key for each in shape.fields if _is_forbidden(each) and not each.required and each.key in allowed]
    fields = (replace(allowed[each.key], required=False) if each.key in forbidden else each for each in shape.fields)
    rules = (Not(Object((Field(key, ANYTHING, required=True),))) for key in forbidden)
    return replace(shape, fields=tuple(fields), rules=(*shape.rules, *rules))


def _without_requirements(shape: Object) -> Object:
    is_open = shape.extra == ANYTHING and not shape.patterns
    fields = (Field(each.key, each.type) for each in shape.fields if each.type != ANYTHING or not is_open)
    return replace(shape, fields=tuple(fields), rules=())


def _one_record(group: list[Object], counted: bool) -> Type:
    required = [{each.key for each in shape.fields if each.required} for shape in group]
    always = set.intersection(*required)
    rules = tuple(rule for rule in group[0].rules if all(rule in shape.rules for shape in group))
    fields = {each.key: each for shape in reversed(group) for each in shape.fields}
    record = replace(
        group[0],
        fields=tuple(replace(fields[key], required=key in always) for key in sorted(fields)),
        rules=rules,
        hint=group[0].hint if all(shape.hint == group[0].hint for shape in group) else "",
    )
    differences = [
        Object(
            tuple(Field(key, ANYTHING, required=True) for key in sorted(keys - always)),
            rules=tuple(rule for rule in shape.rules if rule not in rules),
        )
        for shape, keys in zip(group, required, strict=True)
    ]
    # Counting the options already asks for one of the differences.
    return record if counted or Object() in differences else refine(record, [Also(union(differences))])
