"""Comparing `format`, `deprecated`, `readOnly` and `writeOnly`. They refuse no value, so the solver has no say."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..files import pointer_to
from ..model.revision import Definition, Revision
from ..model.types import Annotation, Array, Enum, Field, Object, Ref, Refined, Type, Union
from ..model.walk import kinds, reachable, subjects
from .changes import DIRECTIONS, Direction, Rule
from .describe import show
from .pairs import NEW, OLD, SIDES, Both, Pairs

_FLAGS = {"deprecated": Rule.DEPRECATION_CHANGED, "readOnly": Rule.ACCESS_CHANGED, "writeOnly": Rule.ACCESS_CHANGED}
_KEYS = "propertyNames"
_WIDER_FORMATS = {
    "float": ("double",),
    "email": ("idn-email",),
    "hostname": ("idn-hostname",),
    "uri": ("uri-reference", "iri", "iri-reference"),
    "uri-reference": ("iri-reference",),
    "iri": ("iri-reference",),
}


class Difference(NamedTuple):
    steps: tuple[str, ...]
    rule: Rule
    message: str
    subject: str = ""
    format: tuple[Direction, ...] = ()


def annotation_differences(pairs: Pairs, holders: Both[Field] | Both[Definition]) -> list[Difference]:
    """Return what changed, less what is reported at a definition that both sides refer to."""

    def is_inherited(difference: Difference) -> bool:
        for length in range(len(difference.steps) + 1):
            outer, inner = difference.steps[:length], difference.steps[length:]
            old, new = (_types_at(holders[side].type, outer, pairs.revisions[side]) for side in SIDES)
            for name in (each.name for each in old if isinstance(each, Ref) and each in new):
                definitions = pairs.revisions[OLD].definitions[name], pairs.revisions[NEW].definitions[name]
                if difference._replace(steps=inner) in _differences(pairs, definitions):
                    return True
        return False

    return [_at_its_value(each) for each in dict.fromkeys(_differences(pairs, holders)) if not is_inherited(each)]


def _at_its_value(difference: Difference) -> Difference:
    """No pointer leads to a key, so the format of keys is reported at their object."""
    if difference.steps[-1:] != (_KEYS,):
        return difference
    return difference._replace(steps=difference.steps[:-1], message=f"the keys' {difference.message}", subject=_KEYS)


def _differences(pairs: Pairs, holders: Both[Field] | Both[Definition]) -> Iterator[Difference]:
    old, new = (each.annotations for each in holders)
    if old == new or not pairs.annotated:
        return
    for flag, rule in _FLAGS.items():
        if (Annotation(flag) in old) != (Annotation(flag) in new):
            yield Difference((), rule, f"is {'now' if Annotation(flag) in new else 'no longer'} {flag}", flag)
    for key, path in dict.fromkeys((each.key, each.path) for each in (*old, *new) if each.keyword == "format"):
        steps = tuple(each.replace("~1", "/").replace("~0", "~") for each in path.split("/")[1:])
        here = [[e for e in side if (e.keyword, e.key, e.path) == ("format", key, path)] for side in (old, new)]
        if key is None:
            # A JSON type that only one side allows is a change of type, which is reported as that.
            before, after = (_kinds_at(holders[side].type, steps, pairs.revisions[side]) for side in SIDES)
            for kind in sorted(before & after):
                was, now = ({each.value for each in side if each.kind in (kind, "")} for side in here)
                yield from _format_difference(steps, was, now)
        else:
            was, now = ({each.value for each in side} for side in here)
            yield from _restated_difference(pairs, (holders[OLD].type, holders[NEW].type), (key, *steps), was, now)


def _restated_difference(
    pairs: Pairs, types: Both[Type], steps: tuple[str, ...], was: set[str], now: set[str]
) -> Iterator[Difference]:
    """Compare the formats that parts and conditions give to a field, less those that are compared with the field."""
    before, after = (set(_field_formats(types[side], steps, pairs.revisions[side])) for side in SIDES)
    if before == after:
        if not (was and now):
            lacking = NEW if was else OLD
            members = _members_at(types[lacking], steps, pairs.revisions[lacking])
            moved = {each.value for member in members for each in member.annotations if each.keyword == "format"}
            if not members or (was or now) <= moved:
                return  # The format came or went with its field, or it is in a definition that a condition refers to.
        yield from _format_difference(steps, was - before, now - after)
    elif was and now and not (before and after):
        yield from _format_difference(steps, was, now)


def _field_formats(type_: Type, steps: tuple[str, ...], revision: Revision) -> Iterator[str]:
    """Yield the formats that the fields of records give to the value at `steps`."""
    for shape in _types_at(type_, (), revision) if steps else ():
        for member in _members(shape, steps[0]):
            wanted = "format", None, pointer_to(steps[1:])
            yield from (each.value for each in member.annotations if (each.keyword, each.key, each.path) == wanted)
            yield from _field_formats(member.type, steps[1:], revision)


def _members_at(type_: Type, steps: tuple[str, ...], revision: Revision) -> list[Field]:
    """Return the fields or items that the type and its conditions have at `steps`."""

    def with_conditions(each: Type) -> list[Type]:
        rules = each.rules if isinstance(each, Object | Refined) else ()
        return [*_types_at(each, (), revision), *(subject for rule in rules for subject in subjects(rule))]

    found = [Field("", type_)]
    for step in steps:
        shapes = reachable((each.type for each in found), with_conditions)
        found = [member for shape in shapes for member in _members(shape, step)]
    return found


def _members(shape: Type, step: str) -> list[Field]:
    if isinstance(shape, Object) and step in shape.by_key:
        return [shape.by_key[step]]
    return [Field(step, each) for each in _items(shape, step) if isinstance(shape, Array) or step in ("*", _KEYS)]


def _format_difference(steps: tuple[str, ...], old: set[str], new: set[str]) -> Iterator[Difference]:
    if old != new:
        was, now = (" | ".join(map(show, sorted(each))) for each in (old, new))
        change = f"was {was}, is now {now}" if old and new else f"{was} removed" if old else f"{now} added"
        broken = (not _are_within(old, new), not _are_within(new, old))
        directions = tuple(DIRECTIONS[side] for side in SIDES if broken[side]) or DIRECTIONS
        yield Difference(steps, Rule.FORMAT_CHANGED, f"format {change}", format=directions)


def _are_within(formats: set[str], others: set[str]) -> bool:
    """Having no format allows everything."""
    return not others or (bool(formats) and all(any(_is_within(a, b) for b in others) for a in formats))


def _is_within(format_: str, other: str) -> bool:
    own, wider = (re.fullmatch(r"(u?)int(\d{1,3})", each) for each in (format_, other))
    if own and wider and own != wider and (own[1] or not wider[1]) and int(own[2]) < int(wider[2]):
        return True
    return other in (format_, *_WIDER_FORMATS.get(format_, ()))


def _kinds_at(type_: Type, steps: tuple[str, ...], revision: Revision) -> set[str]:
    leaves = (each for each in _types_at(type_, steps, revision) if not isinstance(each, Ref | Union | Refined | Enum))
    return {kind for each in leaves for kind in kinds(each, revision.resolve)}


def _types_at(type_: Type, steps: tuple[str, ...], revision: Revision) -> dict[Type, None]:
    """Return the types of the items at `steps`, with the references and unions that lead to them."""

    def in_place(each: Type) -> tuple[Type, ...]:
        if isinstance(each, Ref):
            return (revision.definitions[each.name].type,)
        return each.arms if isinstance(each, Union) else (each.base,) if isinstance(each, Refined) else ()

    found = reachable([type_], in_place)
    for step in steps:
        found = reachable((item for each in found for item in _items(each, step)), in_place)
    return found


def _items(shape: Type, step: str) -> Iterator[Type]:
    if isinstance(shape, Array):
        yield shape.prefix[int(step)] if step.isdecimal() and int(step) < len(shape.prefix) else shape.items
    elif isinstance(shape, Object) and step == _KEYS:
        yield shape.keys
    elif isinstance(shape, Object):
        yield from (shape.extra, *(each.type for each in shape.patterns))
