"""Comparing two types of one kind, a demand at a time. Together the demands are all that the types ask."""

import json
from dataclasses import replace
from functools import partial
from typing import TypeVar

from ..model.algebra import comparable
from ..model.types import ANYTHING, NOTHING, Array, Field, Number, Object, Refined, String, Type
from .changes import Rule
from .describe import describe, show
from .pairs import NEW, OLD, SIDES, Both, Finding, Pair, Pairs
from .renames import renamed_fields
from .site import Site
from .solver import Demand, Term
from .solver.terms import TOP, Items, Members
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
    site = Site(pairs, pair, pairs.terms_of((old, new)))
    match old, new:
        case (Refined(), _) | (_, Refined()):
            bases = (
                old.base if isinstance(old, Refined) else old if pair.anchor is None else pair.types[OLD],
                new.base if isinstance(new, Refined) else new if pair.anchor is None else pair.types[NEW],
            )
            site.descend(bases, lambda term: term)
            _conditions(site, bases)
        case Object(), Object():
            _objects(site, old, new)
        case Array(), Array():
            _arrays(site, old, new)
        case Number(), Number():
            _numbers(site, old, new)
        case String(), String():
            _bounds(site, old, new)
        case _:
            compare_unions(site)


def _conditions(site: Site, bases: Both[Type]) -> None:
    """Blame the rules only for values that the rest of the type takes; any other is reported where it fails."""
    terms, goals = site.pairs.terms_of(bases), site.goals(site.wholes)
    answers = site.pairs.ask(((*goals[OLD], Demand(terms[NEW])), (*goals[NEW], Demand(terms[OLD]))))
    effect = "changed" if all(answers) else "now refuses more" if answers[OLD] else "now allows more"
    message = f"a condition (not, oneOf, if, dependencies or unevaluated members) {effect}"
    site.pair.findings.append(Finding(Rule.CONDITION_CHANGED, site.pair.place, message, answers))


def _bounds(site: Site, old: _Bounded, new: _Bounded) -> None:
    blank = type(old)()
    for attribute, keyword in _BOUNDS[type(old)].items():
        before, after, unset = (getattr(each, attribute) for each in (old, new, blank))
        if before == after:
            continue
        was, now = (", ".join(map(show, each)) if isinstance(each, tuple) else show(each) for each in (before, after))
        change = (
            f"{now} added" if before == unset else f"{was} removed" if after == unset else f"was {was}, is now {now}"
        )
        site.note(
            Rule.PATTERN_CHANGED if keyword == "pattern" else Rule.BOUND_CHANGED,
            f"{keyword} {change}",
            (replace(blank, **{attribute: before}), replace(blank, **{attribute: after})),
            subject=keyword,
        )


def _numbers(site: Site, old: Number, new: Number) -> None:
    kinds = Number(old.integer, old.no_fraction), Number(new.integer, new.no_fraction)
    was, now = (
        "integer without .0" if e.no_fraction and old.integer == new.integer else "integer" if e.integer else "number"
        for e in kinds
    )
    narrowed = (new.integer, new.no_fraction) > (old.integer, old.no_fraction)
    site.note(Rule.TYPE_NARROWED if narrowed else Rule.TYPE_WIDENED, f"was {was}, is now {now}", kinds)
    _bounds(site, old, new)


def _arrays(site: Site, old: Array, new: Array) -> None:
    def item(index: int, term: Term) -> Term:
        return site.pairs.terms.make(Items, (*[TOP] * index, term), TOP)

    width = max(len(old.prefix), len(new.prefix))
    before, after = (each.prefix + (each.items,) * (width - len(each.prefix)) for each in (old, new))
    for index in range(width):
        site.descend((before[index], after[index]), partial(item, index), str(index))
    site.descend((old.items, new.items), partial(site.pairs.terms.make, Items, (TOP,) * width), "*")
    _bounds(site, old, new)
    facets = Array(contains=old.contains), Array(contains=new.contains)
    site.note(Rule.CONDITION_CHANGED, "what the array must contain changed", facets, subject="contains")


def _objects(site: Site, old: Object, new: Object) -> None:
    keys = sorted(old.by_key | new.by_key)
    renamed: set[str] = set()
    for before, after in renamed_fields(site.pairs, old, new):
        renamed |= {before.key, after.key}
        _renamed_field(site, (before.key, after.key), (old, new))
    for key in keys:
        if key in old.by_key and key in new.by_key:
            _field(site, old.by_key[key], new.by_key[key])
        elif key not in renamed:
            _lone_field(site, key, (old, new))
    _other_keys(site, keys, old, new)
    _bounds(site, old, new)
    facets = Object(keys=old.keys), Object(keys=new.keys)
    site.note(Rule.KEYS_CHANGED, "the names that keys may have changed", facets, subject="propertyNames")
    if old.rules or new.rules:
        _conditions(site, (replace(old, rules=()), replace(new, rules=())))


def _field(site: Site, old: Field, new: Field) -> None:
    key = old.key
    if old.required != new.required:
        facets = Object((Field(key, ANYTHING, old.required),)), Object((Field(key, ANYTHING, new.required),))
        if new.required:
            site.note(Rule.FIELD_REQUIRED, "is now required", facets, key)
        else:
            site.note(Rule.FIELD_OPTIONAL, "is now optional", facets, key)
    before, after = (each.default and comparable(json.loads(each.default)) for each in (old, new))
    if before != after:
        message = f"default was {old.default or 'not set'}, is now {new.default or 'not set'}"
        site.note(Rule.DEFAULT_CHANGED, message, (ANYTHING, ANYTHING), key, notable=True)
    site.descend(
        (old.type, new.type), lambda term: site.pairs.terms.make(Members, ((key, term),), (), (), TOP, TOP), key
    )


def _renamed_field(site: Site, keys: Both[str], shapes: Both[Object]) -> None:
    def facet(side: int) -> Object:
        return Object(tuple(site.pairs.algebras[side].field(shapes[side], key) for key in sorted(keys)))

    message = f"is now called {show(keys[NEW])}"
    site.note(Rule.FIELD_RENAMED, message, (facet(OLD), facet(NEW)), keys[OLD], subject=keys[NEW], notable=True)


def _lone_field(site: Site, key: str, shapes: Both[Object]) -> None:
    owner = NEW if key in shapes[NEW].by_key else OLD
    field, other = shapes[owner].by_key[key], site.pairs.algebras[1 - owner].field(shapes[1 - owner], key)
    what = f"{'required' if field.required else 'optional'} field"
    if owner == NEW:
        rule = Rule.REQUIRED_FIELD_ADDED if field.required else Rule.FIELD_ADDED
        message = f"new {what}: {describe(field.type, site.pairs.revisions[NEW])}"
        site.note(rule, message, (Object((other,)), Object((field,))), key, notable=True)
    else:
        site.note(Rule.FIELD_REMOVED, f"{what} removed", (Object((field,)), Object((other,))), key, notable=True)


def _other_keys(site: Site, keys: list[str], old: Object, new: Object) -> None:
    named = tuple(Field(key, ANYTHING) for key in keys)
    facets = Object(named, old.patterns, old.extra), Object(named, new.patterns, new.extra)
    before, after = ({each.regex: each.type for each in shape.patterns} for shape in (old, new))
    if sorted(each.regex for each in old.patterns) != sorted(after) or len(new.patterns) > len(after):
        was, now = (", ".join(map(show, each)) or "none" for each in (before, after))
        site.note(Rule.KEYS_CHANGED, f"key patterns were {was}, are now {now}", facets, subject="patternProperties")
        return

    def slot(chosen: str | None, term: Term) -> Term:
        tests = {regex: site.pairs.translators[NEW](String(patterns=(regex,))) for regex in after}
        patterns = tuple((test, term if regex == chosen else TOP) for regex, test in tests.items())
        rest = term if chosen is None else TOP
        return site.pairs.terms.make(Members, tuple((key, TOP) for key in keys), (), patterns, rest, TOP)

    for regex in after:
        site.descend((before[regex], after[regex]), partial(slot, regex), "*")
    if NOTHING not in (old.extra, new.extra):
        site.descend((old.extra, new.extra), partial(slot, None), "*")
    elif old.extra != new.extra:
        blanks = tuple(replace(each, type=ANYTHING) for each in new.patterns)
        facets = Object(named, blanks, old.extra), Object(named, blanks, new.extra)
        if new.extra == NOTHING:
            site.note(Rule.OBJECT_CLOSED, "undeclared keys are now refused", facets)
        else:
            site.note(Rule.OBJECT_OPENED, "undeclared keys are now allowed", facets)
