"""Finding the keys to which a revision gives a meaning, although a record does not list them. None is foreign."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from ..from_runtime import matches
from ..model.algebra import refine
from ..model.matching import Arm, values_conflict
from ..model.revision import Revision
from ..model.types import (
    ANYTHING,
    NOTHING,
    Also,
    Enum,
    Field,
    Kind,
    Not,
    Object,
    Ref,
    Refined,
    Type,
    Unevaluated,
    Union,
)
from ..model.values import may_hold, types_under
from ..model.walk import Resolve, arms, kinds, parts, reachable, subjects


def type_under(shape: Object, key: str) -> Type:
    """The one type that an object gives to a key, whether or not it lists the key."""
    first, *others = [each for each in types_under(shape, key) if each != ANYTHING] or [ANYTHING]
    return refine(first, map(Also, others))


def implied_field(shape: Object, key: str, resolve: Resolve) -> Field | None:
    """The field that an object declares through a pattern, or through `additionalProperties` with a type."""
    type_ = type_under(shape, key)
    is_declared = resolve(type_) != ANYTHING or any(matches(each.regex, key) for each in shape.patterns)
    return Field(key, type_) if is_declared and type_ != NOTHING and may_hold(shape.keys, key, resolve) else None


def with_implied_fields(shape: Object, elsewhere: Mapping[str, frozenset[Kind]], resolve: Resolve) -> Object:
    """List the implied fields that other revisions list. `elsewhere` has the JSON types that each key has there.

    A key that cannot have any of those types here stands for something else, and stays an unknown key.
    """
    if not shape.patterns and shape.extra in (ANYTHING, NOTHING):
        return shape
    implied = (implied_field(shape, key, resolve) for key in elsewhere if key not in shape.by_key)
    fields = [each for each in implied if each and kinds(each.type, resolve) & elsewhere[each.key]]
    return replace(shape, fields=tuple(sorted((*shape.fields, *fields), key=lambda each: each.key)))


def is_free_form(shape: Object) -> bool:
    """Whether a record stands for any object: it is open, and says of no key what that holds."""
    return shape.extra == ANYTHING and all(each.required and each.type == ANYTHING for each in shape.fields)


class Meanings:
    """Answers for one revision. `classes` has the class of each record."""

    def __init__(self, revision: Revision, classes: Mapping[str, str], free_form: Container[str]) -> None:
        self._free_form = free_form
        self._revision = revision
        self._resolve = revision.resolve
        self._classes = classes
        self._describing: dict[tuple[Type, str], list[tuple[Type, Arm]]] = {}

    def has_meaning(self, name: str, key: str) -> bool:
        """Whether a key that the record does not list means something in a value that is decoded as that record."""
        shape = self._resolve(Ref(name))
        assert isinstance(shape, Object)
        if name in self._free_form:
            return self._classes[name] not in self._payloads
        is_open = type_under(shape, key) != NOTHING
        if is_open and self._describes(shape, key):
            return True
        is_open &= not any(isinstance(rule, Unevaluated) and rule.type == NOTHING for rule in shape.rules)
        own = Arm.of(shape, self._resolve)
        for around in self._around.get(name, ()):
            if isinstance(around, Refined):
                if is_open and self._describes(replace(around, base=ANYTHING), key, own):
                    return True
                continue
            for arm, sibling in self._arms_describing(around, key):
                # A closed record leaves the key to its sibling, unless the encoder cannot tell the two apart by class.
                is_twin = isinstance(arm, Ref) and self._classes.get(self._origin(arm)) == self._classes[name]
                if (is_open or is_twin) and not values_conflict(own, sibling):
                    return True
        return False

    def _describes(self, type_: Type, key: str, own: Arm | None = None) -> bool:
        """Whether the type, or a rule of it, says what the key holds. Those whose tags conflict with `own` cannot."""

        def following(each: Type) -> Iterator[Type]:
            if isinstance(each, Ref):
                yield self._resolve(each)
            if isinstance(each, Union | Refined):
                yield from parts(each)
            if isinstance(each, Object | Refined):
                yield from (inner for rule in each.rules if not isinstance(rule, Not) for inner in subjects(rule))

        for each in reachable([type_], following):
            if isinstance(each, Object | Refined) and any(map(_types_other_keys, each.rules)):
                return True
            is_declared = isinstance(each, Object) and self._declares(each, key)
            if is_declared and not (own and values_conflict(own, Arm.of(each, self._resolve))):
                return True
        return False

    def _declares(self, shape: Object, key: str) -> bool:
        if key in shape.by_key:
            return shape.by_key[key].type != NOTHING
        names = self._resolve(shape.keys)
        return bool(implied_field(shape, key, self._resolve)) or (isinstance(names, Enum) and key in names.values)

    def _arms_describing(self, union: Type, key: str) -> list[tuple[Type, Arm]]:
        if (union, key) not in self._describing:
            found = (arm for arm in arms(union, self._resolve, refined=True) if self._describes(arm, key))
            self._describing[union, key] = [(arm, Arm.of(arm, self._resolve)) for arm in found]
        return self._describing[union, key]

    @cached_property
    def _around(self) -> dict[str, list[Type]]:
        """For each record, the unions that it is an arm of, and the types that add rules to it."""
        definitions = self._revision.definitions
        # A protocol's unions of all requests or results are never decoded: the method picks the record.
        starts: list[Type] = [*map(Ref, self._classes if self._revision.envelope else definitions)]

        def following(each: Type) -> Iterable[Type]:
            return [definitions[each.name].type] if isinstance(each, Ref) else parts(each)

        around = defaultdict(list)
        for type_ in reachable(starts, following):
            for arm in arms(type_, self._resolve, refined=True) if isinstance(type_, Union | Refined) else ():
                if isinstance(arm, Ref):
                    around[self._origin(arm)].append(type_)
        return around

    @cached_property
    def _payloads(self) -> set[str]:
        """The classes of the methods' params and results. Where one has no fields, it is empty, not free-form."""
        revision, types = self._revision, list[Type]()
        if revision.envelope is None:
            return set()
        for method in revision.methods:
            for name in (method.message, *method.results):
                shape = self._resolve(Ref(name))
                keys = {revision.envelope.parts(method.kind).params, revision.envelope.parts("response").result}
                types += [Ref(name), *(each.type for each in getattr(shape, "fields", ()) if each.key in keys)]
        found = (arm for each in types for arm in arms(each, self._resolve, refined=True) if isinstance(arm, Ref))
        return {self._classes[name] for name in map(self._origin, found) if name in self._classes}

    def _origin(self, ref: Ref) -> str:
        return self._revision.origin(ref).name


def _types_other_keys(rule: object) -> bool:
    return isinstance(rule, Unevaluated) and rule.of == "object" and rule.type != NOTHING
