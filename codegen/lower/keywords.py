"""What each JSON Schema keyword means, as a type."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from ..model.algebra import Algebra, refine, union
from ..model.types import (
    ANYTHING,
    NOTHING,
    Array,
    Boolean,
    Contains,
    Cover,
    Enum,
    ExactlyOne,
    Field,
    If,
    JsonText,
    Not,
    Null,
    Number,
    Object,
    Pattern,
    Rule,
    String,
    Type,
    Unevaluated,
    json_text,
)
from ..model.walk import UNCONSTRAINED, Resolve
from .disjointness import Disjointness
from .places import Key, Place, Places


def _having(*keys: str) -> Object:
    return Object(tuple(Field(key, ANYTHING, required=True) for key in sorted(keys)))


def _count(place: Place, keyword: str) -> int | None:
    return int(place.schema[keyword]) if place.has(keyword) else None


def _regex(place: Place, keyword: str, regex: str) -> str:
    try:
        re.compile(regex)
    except (re.error, OverflowError) as error:
        cause = f"the pattern {regex!r} is not supported by Python's re: {error}"
        raise place.error(keyword, cause, "rewrite it, in the schema or by an erratum") from None
    return regex


def _only_a_reference(place: Place) -> bool:
    """Up to draft 7, whatever stands beside a `$ref` is ignored."""
    return place.has("$ref") and not place.since("2019-09")


class Reader:
    """Reads subschemas. `refer` gives the type that stands for the target of a reference."""

    def __init__(self, places: Places, resolve: Resolve, refer: Callable[[Place], Type], descriptions: bool) -> None:
        self._places = places
        self._algebra = Algebra(resolve)
        self._disjointness = Disjointness(resolve, self._algebra)
        self._refer = refer
        self._descriptions = descriptions
        self._read: dict[Key, Type] = {}

    def description(self, place: Place) -> str:
        if not self._descriptions or not isinstance(place.schema, dict):
            return ""
        # A definition that extends another often keeps its text in the part that it adds.
        parts = [] if _only_a_reference(place) else place.each("allOf")
        return next(filter(None, (each.text("description") for each in (place, *parts))), "")

    def read(self, place: Place) -> Type:
        if isinstance(place.schema, bool):
            return ANYTHING if place.schema else NOTHING
        if place.key not in self._read:
            found = self._algebra.intersect_all(self._parts(place))
            if isinstance(found, Object) and not found.hint:
                found = replace(found, hint=place.text("title"))
            self._read[place.key] = found
        return self._read[place.key]

    def _at(self, place: Place, keyword: str) -> Type:
        return self.read(place.enter(keyword)) if place.has(keyword) else ANYTHING

    def _parts(self, place: Place) -> Iterator[Type]:
        yield from map(self._refer, self._places.targets(place))
        if _only_a_reference(place):
            return
        yield from map(self.read, place.each("allOf"))
        yield self._by_kind(place)
        if place.has("enum"):
            yield union(Enum((json_text(value),)) for value in place.schema["enum"])
        if place.has("const", "draft-06"):
            yield Enum((json_text(place.schema["const"]),))
        if place.has("anyOf"):
            yield union(map(self.read, place.each("anyOf")))
        if place.has("oneOf"):
            options = tuple(map(self.read, place.each("oneOf")))
            yield (
                union(options)
                if self._disjointness.all_disjoint(options)
                else refine(union(options), [ExactlyOne(options)])
            )
        yield refine(ANYTHING, self._rules(place))

    def _by_kind(self, place: Place) -> Type:
        declared = place.schema.get("type", list(UNCONSTRAINED))
        readers: dict[str, Callable[[], Type]] = {
            "null": Null,
            "boolean": Boolean,
            "number": lambda: self._number(place),
            "integer": lambda: replace(self._number(place), integer=True, no_fraction=not place.since("draft-06")),
            "string": lambda: self._string(place),
            "array": lambda: self._array(place),
            "object": lambda: self._object(place),
        }
        return union(readers[name]() for name in ([declared] if isinstance(declared, str) else declared))

    def _number(self, place: Place) -> Number:
        get = place.schema.get
        minimum, maximum, above, below = map(get, ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"))
        if not place.since("draft-06"):
            minimum, above = (None, minimum) if above else (minimum, None)
            maximum, below = (None, maximum) if below else (maximum, None)
        factors = (get("multipleOf"),) if place.has("multipleOf") else ()
        return Number(minimum=minimum, maximum=maximum, above=above, below=below, multiple_of=factors)

    def _string(self, place: Place) -> String:
        patterns = (_regex(place, "pattern", place.schema["pattern"]),) if place.has("pattern") else ()
        return String(_count(place, "minLength") or 0, _count(place, "maxLength"), patterns)

    def _positions(self, place: Place) -> tuple[list[Place], str]:
        """The schemas of an array's first items, and the keyword that governs the rest."""
        if place.since("2020-12"):
            return place.each("prefixItems"), "items"
        if isinstance(place.schema.get("items"), list):
            return place.each("items"), "additionalItems"
        return [], "items"

    def _array(self, place: Place) -> Array:
        prefix, rest = self._positions(place)
        contains: tuple[Contains, ...] = ()
        if place.has("contains", "draft-06"):
            counted = place.since("2019-09")
            least, most = (_count(place, each) if counted else None for each in ("minContains", "maxContains"))
            contains = (Contains(self._at(place, "contains"), 1 if least is None else least, most),)
        return Array(
            items=self._at(place, rest),
            prefix=tuple(map(self.read, prefix)),
            min_items=_count(place, "minItems") or 0,
            max_items=_count(place, "maxItems"),
            unique=place.schema.get("uniqueItems", False),
            contains=contains,
        )

    def _object(self, place: Place) -> Object:
        shape = Object(
            patterns=tuple(
                Pattern(_regex(place, "patternProperties", regex), self.read(each))
                for regex, each in sorted(place.named("patternProperties").items())
            ),
            extra=self._at(place, "additionalProperties"),
            keys=self._at(place, "propertyNames") if place.since("draft-06") else ANYTHING,
            min_keys=_count(place, "minProperties") or 0,
            max_keys=_count(place, "maxProperties"),
            rules=tuple(self._dependencies(place)),
        )
        declared, required = place.named("properties"), set(place.schema.get("required", ()))
        only_patterns = replace(shape, extra=ANYTHING)
        fields = []
        for key in sorted(required.union(declared)):
            if key not in declared:
                fields.append(replace(self._algebra.field(shape, key), required=True))
                continue
            each = declared[key]
            type_ = self._algebra.intersect(self.read(each), self._algebra.field(only_patterns, key).type)
            fields.append(Field(key, type_, key in required, self._default(each), self.description(each)))
        return replace(shape, fields=tuple(fields))

    def _default(self, place: Place) -> JsonText | None:
        """The nearest one, so that moving a schema into a `$ref` or an `allOf` changes nothing."""
        nearest, seen = [place], set()
        for each in nearest:
            if each.has("default"):
                return json_text(each.schema["default"])
            if isinstance(each.schema, dict) and each.key not in seen:
                seen.add(each.key)
                nearest += self._places.targets(each)
                nearest += () if _only_a_reference(each) else each.each("allOf")
        return None

    def _dependents(self, place: Place) -> Iterator[tuple[str, Place]]:
        for keyword in ("dependentRequired", "dependentSchemas") if place.since("2019-09") else ("dependencies",):
            yield from sorted(place.named(keyword).items())

    def _dependencies(self, place: Place) -> Iterator[Rule]:
        for key, each in self._dependents(place):
            yield If(_having(key), _having(*each.schema) if isinstance(each.schema, list) else self.read(each))

    def _rules(self, place: Place) -> Iterator[Rule]:
        if place.has("not"):
            yield Not(self._at(place, "not"))
        if place.has("if", "draft-07") and (place.has("then") or place.has("else")):
            yield If(self._at(place, "if"), self._at(place, "then"), self._at(place, "else"))
        for keyword in ("unevaluatedProperties", "unevaluatedItems"):
            if place.has(keyword, "2019-09") and (rest := self._at(place, keyword)) != ANYTHING:
                covers = tuple(dict.fromkeys(self._covers(place, keyword, (), ())))
                yield Unevaluated("array" if keyword == "unevaluatedItems" else "object", rest, covers)

    def _covers(self, place: Place, keyword: str, when: tuple[Type, ...], trail: tuple[Key, ...]) -> Iterator[Cover]:
        """What the schemas that apply to the value itself evaluate, each under the conditions that it applies."""
        if isinstance(place.schema, bool | list) or place.key in trail:
            return
        inner: list[tuple[Place, tuple[Type, ...]]] = [(each, ()) for each in self._places.targets(place)]
        if not _only_a_reference(place):
            cover = self._own_cover(place, keyword)
            if trail and place.has(keyword):
                cover = Cover(everything=True)
            if cover != Cover():
                yield replace(cover, when=when)
            inner += [(each, ()) for each in place.each("allOf")]
            inner += [(each, (self.read(each),)) for each in place.each("anyOf") + place.each("oneOf")]
            inner += [(each, (_having(key),)) for key, each in self._dependents(place)]
            if place.has("if", "draft-07"):
                holds = self._at(place, "if")
                branches = {"if": holds, "then": holds, "else": refine(ANYTHING, [Not(holds)])}
                inner += [(place.enter(name), (test,)) for name, test in branches.items() if place.has(name)]
        for each, conditions in inner:
            yield from self._covers(each, keyword, when + conditions, (*trail, place.key))

    def _own_cover(self, place: Place, keyword: str) -> Cover:
        if keyword == "unevaluatedItems":
            prefix, rest = self._positions(place)
            contains = (self._at(place, "contains"),) if place.has("contains", "2020-12") else ()
            return Cover(everything=place.has(rest), prefix=len(prefix), contains=contains)
        return Cover(
            everything=place.has("additionalProperties"),
            keys=tuple(sorted(place.named("properties"))),
            patterns=tuple(sorted(place.named("patternProperties"))),
        )
