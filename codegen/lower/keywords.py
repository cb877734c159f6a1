"""What each JSON Schema keyword means, as a type."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from ..from_runtime import compile_pattern
from ..model.algebra import Algebra, refine, union
from ..model.types import (
    ANYTHING,
    NOTHING,
    Array,
    Boolean,
    Contains,
    Cover,
    Enum,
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
    Union,
    json_text,
)
from ..model.walk import UNCONSTRAINED, Resolve, kinds
from .choices import Choices
from .disjointness import Disjointness
from .openapi import discriminated, is_nullable
from .subschemas import Key, Subschema, Subschemas


def _requiring(*keys: str) -> Object:
    return Object(tuple(Field(key, ANYTHING, required=True) for key in sorted(keys)))


def _count(node: Subschema, keyword: str) -> int | None:
    return int(node.schema[keyword]) if node.has(keyword) else None


def _regex(node: Subschema, keyword: str, regex: str) -> str:
    try:
        compile_pattern(regex)
    except ValueError:
        cause = f"the pattern {regex!r} is not an ECMA-262 regular expression, or is too large to compile"
        raise node.error(keyword, cause, "rewrite it, in the schema or by an erratum") from None
    return regex


def _only_a_reference(node: Subschema) -> bool:
    """Up to draft 7, the keywords beside a `$ref` are ignored."""
    return node.has("$ref") and not node.since("2019-09")


def _titled(type_: Type, node: Subschema) -> Type:
    """Keep the title of a record, also if it is written in place without `type`, or allows null."""
    is_definition = node.path[-2:-1] in ((), ("$defs",), ("definitions",), ("schemas",))
    if isinstance(type_, Union) and node.has("properties") and not is_definition:
        records = [arm for arm in type_.arms if isinstance(arm, Object)]
        return type_ if records[1:] else Union(tuple(_titled(arm, node) for arm in type_.arms))
    return replace(type_, hint=node.text("title")) if isinstance(type_, Object) and not type_.hint else type_


class Reader:
    """Reads subschemas. `refer` gives the type that stands for the target of a reference."""

    def __init__(
        self,
        subschemas: Subschemas,
        resolve: Resolve,
        refer: Callable[[Subschema], Type],
        descriptions: bool,
        has_methods: bool,
    ) -> None:
        self._subschemas = subschemas
        self._resolve = resolve
        self._choices = Choices(resolve, has_methods)
        self._algebra = Algebra(resolve)
        self._disjointness = Disjointness(resolve, self._algebra)
        self._refer = refer
        self._descriptions = descriptions
        self._read: dict[Key, Type] = {}

    def description(self, node: Subschema) -> str:
        if not self._descriptions or not isinstance(node.schema, dict):
            return ""
        # A definition that extends another often keeps its text in the part that it adds.
        parts = [] if _only_a_reference(node) else node.each("allOf")
        return next(filter(None, (each.text("description") for each in (node, *parts))), "")

    def read(self, node: Subschema) -> Type:
        if isinstance(node.schema, bool):
            return ANYTHING if node.schema else NOTHING
        if node.key not in self._read:
            is_root = node.key == self._subschemas.root.key
            found = self._algebra.intersect_all(
                self._choices.beside_properties(list(self._parts(node)), is_root=is_root)
            )
            found = _titled(found, node)
            self._read[node.key] = union([found, Null()]) if is_nullable(node, self._subschemas) else found
        return self._read[node.key]

    def _at(self, node: Subschema, keyword: str) -> Type:
        return self.read(node.enter(keyword)) if node.has(keyword) else ANYTHING

    def _parts(self, node: Subschema) -> Iterator[Type]:
        yield from map(self._refer, self._subschemas.targets(node))
        if _only_a_reference(node):
            return
        yield from map(self.read, node.each("allOf"))
        yield self._by_kind(node)
        if node.has("enum"):
            yield union(Enum((json_text(value),)) for value in node.schema["enum"])
        if node.has("const", "draft-06"):
            yield Enum((json_text(node.schema["const"]),))
        if node.has("anyOf"):
            yield self._choices.of(self._options(node, "anyOf"), counted=False)
        if node.has("oneOf"):
            options = self._options(node, "oneOf")
            yield self._choices.of(options, counted=not self._disjointness.all_disjoint(options))
        rules = list(self._rules(node))
        entries = {rule: found for rule in rules if (found := self._as_entries(rule))}
        yield from entries.values()
        yield refine(ANYTHING, (rule for rule in rules if rule not in entries))

    def _as_entries(self, rule: Rule) -> Type | None:
        """Where no condition decides what is evaluated, `unevaluatedProperties` is `additionalProperties`.

        A rule has no classes, so one whose values may hold records is given in that form.
        """
        if not isinstance(rule, Unevaluated) or rule.of != "object":
            return None
        is_fixed = not any(cover.when or cover.everything for cover in rule.covers)
        if not is_fixed or kinds(rule.type, self._resolve).isdisjoint({"object", "array"}):
            return None
        keys = sorted({key for cover in rule.covers for key in cover.keys})
        regexes = sorted({regex for cover in rule.covers for regex in cover.patterns})
        fields, patterns = (Field(key, ANYTHING) for key in keys), (Pattern(regex, ANYTHING) for regex in regexes)
        return union((UNCONSTRAINED | {"object": Object(tuple(fields), tuple(patterns), rule.type)}).values())

    def _options(self, node: Subschema, keyword: str) -> tuple[Type, ...]:
        return discriminated(node, keyword, [*map(self.read, node.each(keyword))], self._resolve)

    def _by_kind(self, node: Subschema) -> Type:
        declared = node.schema.get("type", list(UNCONSTRAINED))
        readers: dict[str, Callable[[], Type]] = {
            "null": Null,
            "boolean": Boolean,
            "number": lambda: self._number(node),
            "integer": lambda: replace(self._number(node), integer=True, no_fraction=not node.since("draft-06")),
            "string": lambda: self._string(node),
            "array": lambda: self._array(node),
            "object": lambda: self._object(node),
        }
        return union(readers[name]() for name in ([declared] if isinstance(declared, str) else declared))

    def _number(self, node: Subschema) -> Number:
        get = node.schema.get
        minimum, maximum, above, below = map(get, ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"))
        if not node.since("draft-06"):
            minimum, above = (None, minimum) if above else (minimum, None)
            maximum, below = (None, maximum) if below else (maximum, None)
        factors = (get("multipleOf"),) if node.has("multipleOf") else ()
        return Number(minimum=minimum, maximum=maximum, above=above, below=below, multiple_of=factors)

    def _string(self, node: Subschema) -> String:
        patterns = (_regex(node, "pattern", node.schema["pattern"]),) if node.has("pattern") else ()
        return String(_count(node, "minLength") or 0, _count(node, "maxLength"), patterns)

    def _positions(self, node: Subschema) -> tuple[list[Subschema], str]:
        """The schemas of an array's first items, and the keyword that governs the rest."""
        if node.since("2020-12"):
            return node.each("prefixItems"), "items"
        if isinstance(node.schema.get("items"), list):
            return node.each("items"), "additionalItems"
        return [], "items"

    def _array(self, node: Subschema) -> Array:
        prefix, rest = self._positions(node)
        contains: tuple[Contains, ...] = ()
        if node.has("contains", "draft-06"):
            counted = node.since("2019-09")
            least, most = (_count(node, each) if counted else None for each in ("minContains", "maxContains"))
            contains = (Contains(self._at(node, "contains"), 1 if least is None else least, most),)
        return Array(
            items=self._at(node, rest),
            prefix=tuple(map(self.read, prefix)),
            min_items=_count(node, "minItems") or 0,
            max_items=_count(node, "maxItems"),
            unique=node.schema.get("uniqueItems", False),
            contains=contains,
        )

    def _object(self, node: Subschema) -> Object:
        shape = Object(
            patterns=tuple(
                Pattern(_regex(node, "patternProperties", regex), self.read(each))
                for regex, each in sorted(node.named("patternProperties").items())
            ),
            extra=self._at(node, "additionalProperties"),
            keys=self._at(node, "propertyNames") if node.since("draft-06") else ANYTHING,
            min_keys=_count(node, "minProperties") or 0,
            max_keys=_count(node, "maxProperties"),
            rules=tuple(self._dependencies(node)),
        )
        declared, required = node.named("properties"), set(node.schema.get("required", ()))
        only_patterns = replace(shape, extra=ANYTHING)
        fields = []
        for key in sorted(required.union(declared)):
            if key not in declared:
                fields.append(replace(self._algebra.field(shape, key), required=True))
                continue
            each = declared[key]
            type_ = self._algebra.intersect(self.read(each), self._algebra.field(only_patterns, key).type)
            about = self.description(each), self._subschemas.annotations(each), each.position
            fields.append(Field(key, type_, key in required, self._default(each), *about))
        return replace(shape, fields=tuple(fields))

    def _default(self, node: Subschema) -> JsonText | None:
        """Return the nearest `default`, so that moving a schema into a `$ref` or an `allOf` changes nothing."""
        nearest, seen = [node], set()
        for each in nearest:
            if each.has("default"):
                return json_text(each.schema["default"])
            if isinstance(each.schema, dict) and each.key not in seen:
                seen.add(each.key)
                nearest += self._subschemas.targets(each)
                nearest += () if _only_a_reference(each) else each.each("allOf")
        return None

    def _dependents(self, node: Subschema) -> Iterator[tuple[str, Subschema]]:
        for keyword in ("dependentRequired", "dependentSchemas") if node.since("2019-09") else ("dependencies",):
            yield from sorted(node.named(keyword).items())

    def _dependencies(self, node: Subschema) -> Iterator[Rule]:
        for key, each in self._dependents(node):
            yield If(_requiring(key), _requiring(*each.schema) if isinstance(each.schema, list) else self.read(each))

    def _rules(self, node: Subschema) -> Iterator[Rule]:
        if node.has("not"):
            yield Not(self._at(node, "not"))
        if node.has("if", "draft-07") and (node.has("then") or node.has("else")):
            yield If(self._at(node, "if"), self._at(node, "then"), self._at(node, "else"))
        for keyword in ("unevaluatedProperties", "unevaluatedItems"):
            if node.has(keyword, "2019-09") and (rest := self._at(node, keyword)) != ANYTHING:
                covers = tuple(dict.fromkeys(self._covers(node, keyword, (), ())))
                yield Unevaluated("array" if keyword == "unevaluatedItems" else "object", rest, covers)

    def _covers(self, node: Subschema, keyword: str, when: tuple[Type, ...], trail: tuple[Key, ...]) -> Iterator[Cover]:
        """Yield the keys or items that each in-place subschema evaluates, and the conditions for it to apply."""
        if isinstance(node.schema, bool | list) or node.key in trail:
            return
        inner: list[tuple[Subschema, tuple[Type, ...]]] = [(each, ()) for each in self._subschemas.targets(node)]
        if not _only_a_reference(node):
            cover = self._own_cover(node, keyword)
            if trail and node.has(keyword):
                cover = Cover(everything=True)
            if cover != Cover():
                yield replace(cover, when=when)
            inner += [(each, ()) for each in node.each("allOf")]
            inner += [(each, (self.read(each),)) for each in node.each("anyOf") + node.each("oneOf")]
            inner += [(each, (_requiring(key),)) for key, each in self._dependents(node)]
            if node.has("if", "draft-07"):
                holds = self._at(node, "if")
                branches = {"if": holds, "then": holds, "else": refine(ANYTHING, [Not(holds)])}
                inner += [(node.enter(name), (test,)) for name, test in branches.items() if node.has(name)]
        for each, conditions in inner:
            yield from self._covers(each, keyword, when + conditions, (*trail, node.key))

    def _own_cover(self, node: Subschema, keyword: str) -> Cover:
        if keyword == "unevaluatedItems":
            prefix, rest = self._positions(node)
            contains = (self._at(node, "contains"),) if node.has("contains", "2020-12") else ()
            return Cover(everything=node.has(rest), prefix=len(prefix), contains=contains)
        return Cover(
            everything=node.has("additionalProperties"),
            keys=tuple(sorted(node.named("properties"))),
            patterns=tuple(sorted(node.named("patternProperties"))),
        )
