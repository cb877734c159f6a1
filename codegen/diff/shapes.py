"""Comparing two types of the same kind, one constraint at a time. Every constraint of a type must be covered here."""

import json
from dataclasses import replace
from functools import partial
from typing import TypeVar

from ..from_runtime import matches
from ..model.algebra import comparable
from ..model.types import ANYTHING, NOTHING, Array, Field, Number, Object, Refined, String
from .annotations import annotation_differences
from .changes import Rule
from .comparer import Comparer
from .conditions import compare_conditions
from .describe import describe, show
from .pairs import NEW, OLD, SIDES, Both, Pair, Pairs
from .renames import renamed_fields
from .solver import Term
from .solver.terms import TOP, ArrayShape, ObjectShape
from .unions import compare_unions

_Bounded = TypeVar("_Bounded", Number, String, Array, Object)
_BOUNDS: dict[type, dict[str, str]] = {
    Number: {
        "minimum": "minimum",
        "maximum": "maximum",
        "above": "exclusiveMinimum",
        "below": "exclusiveMaximum",
        "multiple_of": "multipleOf",
    },
    String: {"min_length": "minLength", "max_length": "maxLength", "patterns": "pattern"},
    Array: {"min_items": "minItems", "max_items": "maxItems", "unique": "uniqueItems"},
    Object: {"min_keys": "minProperties", "max_keys": "maxProperties"},
}


def compare_pair(pairs: Pairs, pair: Pair) -> None:
    old, new = (pairs.revisions[side].resolve(pair.types[side]) for side in SIDES)
    comparer = Comparer(pairs, pair, pairs.terms_of((old, new)))
    match old, new:
        case (Refined(), _) | (_, Refined()):
            bases = (
                old.base if isinstance(old, Refined) else old if pair.inline_root is None else pair.types[OLD],
                new.base if isinstance(new, Refined) else new if pair.inline_root is None else pair.types[NEW],
            )
            comparer.descend(bases, lambda term: term)
            compare_conditions(comparer, bases)
        case Object(), Object():
            _objects(comparer, old, new)
        case Array(), Array():
            _arrays(comparer, old, new)
        case Number(), Number():
            _numbers(comparer, old, new)
        case String(), String():
            _bounds(comparer, old, new)
        case _:
            compare_unions(comparer)


def _bounds(comparer: Comparer, old: _Bounded, new: _Bounded) -> None:
    blank = type(old)()
    for attribute, keyword in _BOUNDS[type(old)].items():
        before, after, unset = (getattr(each, attribute) for each in (old, new, blank))
        if before == after:
            continue
        was, now = (", ".join(map(show, each)) if isinstance(each, tuple) else show(each) for each in (before, after))
        change = (
            f"{now} added" if before == unset else f"{was} removed" if after == unset else f"was {was}, is now {now}"
        )
        comparer.record(
            Rule.PATTERN_CHANGED if keyword == "pattern" else Rule.BOUND_CHANGED,
            f"{keyword} {change}",
            (replace(blank, **{attribute: before}), replace(blank, **{attribute: after})),
            subject=keyword,
        )


def _numbers(comparer: Comparer, old: Number, new: Number) -> None:
    kinds = Number(old.integer, old.no_fraction), Number(new.integer, new.no_fraction)
    was, now = (
        "integer without .0" if e.no_fraction and old.integer == new.integer else "integer" if e.integer else "number"
        for e in kinds
    )
    narrowed = (new.integer, new.no_fraction) > (old.integer, old.no_fraction)
    comparer.record(Rule.TYPE_NARROWED if narrowed else Rule.TYPE_WIDENED, f"was {was}, is now {now}", kinds)
    _bounds(comparer, old, new)


def _arrays(comparer: Comparer, old: Array, new: Array) -> None:
    def item(index: int, term: Term) -> Term:
        return comparer.pairs.terms.make(ArrayShape, (*[TOP] * index, term), TOP)

    width = max(len(old.prefix), len(new.prefix))
    before, after = (each.prefix + (each.items,) * (width - len(each.prefix)) for each in (old, new))
    for index in range(width):
        comparer.descend((before[index], after[index]), partial(item, index), str(index))
    comparer.descend((old.items, new.items), partial(comparer.pairs.terms.make, ArrayShape, (TOP,) * width), "*")
    _bounds(comparer, old, new)
    parts = Array(contains=old.contains), Array(contains=new.contains)
    comparer.record(Rule.CONDITION_CHANGED, "what the array must contain changed", parts, subject="contains")


def _objects(comparer: Comparer, old: Object, new: Object) -> None:
    keys = sorted(old.by_key | new.by_key)
    renamed: set[str] = set()
    for before, after in renamed_fields(comparer.pairs, old, new):
        renamed |= {before.key, after.key}
        _renamed_field(comparer, (before.key, after.key), (old, new))
    for key in keys:
        if key in old.by_key and key in new.by_key:
            _field(comparer, old.by_key[key], new.by_key[key])
        elif key not in renamed:
            _added_or_removed_field(comparer, key, (old, new))
    _other_keys(comparer, keys, _respelt(comparer.pairs, old, new), new)
    _bounds(comparer, old, new)
    parts = Object(keys=old.keys), Object(keys=new.keys)
    comparer.record(Rule.KEYS_CHANGED, "the names that keys may have changed", parts, subject="propertyNames")
    if old.rules or new.rules:
        compare_conditions(comparer, (replace(old, rules=()), replace(new, rules=())))


def _field(comparer: Comparer, old: Field, new: Field) -> None:
    key = old.key
    if old.required != new.required:
        parts = Object((Field(key, ANYTHING, old.required),)), Object((Field(key, ANYTHING, new.required),))
        if new.required:
            comparer.record(Rule.FIELD_REQUIRED, "is now required", parts, key)
        else:
            comparer.record(Rule.FIELD_OPTIONAL, "is now optional", parts, key)
    before, after = (each.default and comparable(json.loads(each.default)) for each in (old, new))
    if before != after:
        message = f"default was {old.default or 'not set'}, is now {new.default or 'not set'}"
        comparer.record(Rule.DEFAULT_CHANGED, message, (ANYTHING, ANYTHING), key, notable=True)
    for steps, rule, message, subject, format_ in annotation_differences(comparer.pairs, (old, new)):
        comparer.add(rule, message, ((), ()), (None, None), key, *steps, subject=subject, notable=True, format_=format_)
    comparer.descend(
        (old.type, new.type), lambda term: comparer.pairs.terms.make(ObjectShape, ((key, term),), (), (), TOP, TOP), key
    )


def _renamed_field(comparer: Comparer, keys: Both[str], shapes: Both[Object]) -> None:
    def part(side: int) -> Object:
        return Object(tuple(comparer.pairs.algebras[side].field(shapes[side], key) for key in sorted(keys)))

    message = f"is now called {show(keys[NEW])}"
    comparer.record(Rule.FIELD_RENAMED, message, (part(OLD), part(NEW)), keys[OLD], subject=keys[NEW], notable=True)


def _added_or_removed_field(comparer: Comparer, key: str, shapes: Both[Object]) -> None:
    owner = NEW if key in shapes[NEW].by_key else OLD
    field, other = shapes[owner].by_key[key], comparer.pairs.algebras[1 - owner].field(shapes[1 - owner], key)
    # If the other side has the field too, through a pattern, only a break is worth reporting.
    notable = other.type == ANYTHING or not any(matches(each.regex, key) for each in shapes[1 - owner].patterns)
    what = f"{'required' if field.required else 'optional'} field"
    if owner == NEW:
        rule = Rule.REQUIRED_FIELD_ADDED if field.required else Rule.FIELD_ADDED
        message = f"new {what}: {describe(field.type, comparer.pairs.revisions[NEW])}"
        comparer.record(rule, message, (Object((other,)), Object((field,))), key, notable=notable)
    else:
        comparer.record(
            Rule.FIELD_REMOVED, f"{what} removed", (Object((field,)), Object((other,))), key, notable=notable
        )


def _respelt(pairs: Pairs, old: Object, new: Object) -> Object:
    """Return the old object, with each key pattern as the new one writes it, where both match the same keys."""
    added = sorted({each.regex for each in new.patterns} - {each.regex for each in old.patterns})

    def spelling(regex: str) -> str:
        same = (each for each in added if pairs.equivalent((String(patterns=(regex,)), String(patterns=(each,)))))
        return regex if any(each.regex == regex for each in new.patterns) else next(same, regex)

    return replace(old, patterns=tuple(replace(each, regex=spelling(each.regex)) for each in old.patterns))


def _other_keys(comparer: Comparer, keys: list[str], old: Object, new: Object) -> None:
    named = tuple(Field(key, ANYTHING) for key in keys)
    parts = Object(named, old.patterns, old.extra), Object(named, new.patterns, new.extra)
    before, after = ({each.regex: each.type for each in shape.patterns} for shape in (old, new))
    if sorted(each.regex for each in old.patterns) != sorted(after) or len(new.patterns) > len(after):
        was, now = (", ".join(map(show, each)) or "none" for each in (before, after))
        comparer.record(
            Rule.KEYS_CHANGED, f"key patterns were {was}, are now {now}", parts, subject="patternProperties"
        )
        return

    def wrap(chosen: str | None, term: Term) -> Term:
        tests = {regex: comparer.pairs.translators[NEW](String(patterns=(regex,))) for regex in after}
        patterns = tuple((test, term if regex == chosen else TOP) for regex, test in tests.items())
        rest = term if chosen is None else TOP
        return comparer.pairs.terms.make(ObjectShape, tuple((key, TOP) for key in keys), (), patterns, rest, TOP)

    for regex in after:
        comparer.descend((before[regex], after[regex]), partial(wrap, regex), "*")
    if NOTHING not in (old.extra, new.extra):
        comparer.descend((old.extra, new.extra), partial(wrap, None), "*")
    elif old.extra != new.extra:
        blanks = tuple(replace(each, type=ANYTHING) for each in new.patterns)
        parts = Object(named, blanks, old.extra), Object(named, blanks, new.extra)
        if new.extra == NOTHING:
            comparer.record(Rule.OBJECT_CLOSED, "undeclared keys are now refused", parts)
        else:
            comparer.record(Rule.OBJECT_OPENED, "undeclared keys are now allowed", parts)
