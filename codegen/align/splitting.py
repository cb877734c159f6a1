"""Relating an old record to the arms of a later union that can hold its values, where no one arm is its successor."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from ..model.algebra import Algebra, union
from ..model.matching import MIN_OVERLAP, Arm, values_conflict
from ..model.types import ANYTHING, Enum, Field, JsonText, Not, Object
from ..model.walk import Resolve


class Part(NamedTuple):
    """Some of a record's values, and their class. That is None for those which no later class takes."""

    class_name: str | None
    shape: Object


def tag_keys(arms: Iterable[Arm]) -> set[str]:
    """The keys whose values tell some of the arms apart."""
    seen: dict[str, frozenset[JsonText]] = {}
    return {key for arm in arms for key, values in arm.values.items() if seen.setdefault(key, values) != values}


def fits(old: Arm, new: Arm) -> bool:
    """Whether some value may be of both records, with the keys that either requires known to the other."""
    knows_required = old.required <= new.keys and new.required <= old.keys
    return bool(old.keys & new.keys) and knows_required and not values_conflict(old, new)


def is_absorbed(old: Arm, new: Arm, siblings: Iterable[Arm]) -> bool:
    """Whether a later record took in an old arm. An arm for the tags that its siblings do not name takes in none."""
    left_open = (old.tags.keys() & new.keys) - new.values.keys()
    is_catch_all = any(left_open & each.values.keys() for each in siblings)
    is_recognised = bool(old.required) or len(old.keys & new.keys) >= MIN_OVERLAP * len(old.keys)
    return fits(old, new) and is_recognised and not is_catch_all


def split(shape: Object, old: Arm, new: Mapping[str, Arm], resolve: Resolve) -> list[Part]:
    """Divide a record's values among the classes that fit it, by their tags or else by their keys.

    The result is empty if one class does for all the values, or if the classes are too unlike the record.
    """
    # The class with most in common comes last.
    names = sorted(
        (name for name in new if fits(old, new[name])), key=lambda name: (len(old.keys & new[name].keys), name)
    )
    fitting = {name: new[name] for name in names}
    known = old.keys & frozenset().union(*(arm.keys for arm in fitting.values()))
    if len(fitting) < 2 or len(known) < MIN_OVERLAP * len(old.keys):
        return []
    return _split_by_tag(shape, old, fitting, resolve) or _split_by_keys(shape, old, fitting)


def _split_by_tag(shape: Object, old: Arm, fitting: Mapping[str, Arm], resolve: Resolve) -> list[Part]:
    for key in sorted(tag_keys(fitting.values()) & old.keys):
        tagged = {name: arm for name, arm in fitting.items() if key in arm.values}
        takes_all = key in old.values and any(old.values[key] <= arm.values[key] for arm in tagged.values())
        if takes_all or not any(key in arm.required for arm in tagged.values()):
            continue
        parts = [
            Part(name, _with_tag(shape, key, arm.values[key], key in arm.required, resolve))
            for name, arm in tagged.items()
        ]
        listed = frozenset().union(*(arm.values[key] for arm in tagged.values()))
        may_lack_tag = key not in old.required and all(key in arm.required for arm in tagged.values())
        if may_lack_tag or key not in old.values or not old.values[key] <= listed:
            parts.append(Part(next((name for name in reversed(list(fitting)) if name not in tagged), None), shape))
        return parts
    return []


def _split_by_keys(shape: Object, old: Arm, fitting: Mapping[str, Arm]) -> list[Part]:
    """The class with most in common takes what no other does. Another is needed only for values that it cannot hold."""
    *others, closest = fitting
    is_demanding = bool(fitting[closest].required - old.required)
    needed = [
        name
        for name in others
        if (old.keys & fitting[name].keys) - fitting[closest].keys
        or (is_demanding and not fitting[closest].required - old.required <= fitting[name].required)
    ]
    if not needed:
        return []
    # Of the parts that accept a value, the decoder takes the first.
    if any(fitting[name].required <= old.required for name in needed):
        needed.insert(0, closest)
    needed.sort(key=lambda name: -len(fitting[name].required - old.required))
    return [*(Part(name, _held_by(shape, fitting[name])) for name in needed), Part(closest, shape)]


def _with_tag(shape: Object, key: str, values: frozenset[JsonText], required: bool, resolve: Resolve) -> Object:
    old = shape.by_key[key]
    type_ = Algebra(resolve).intersect(Enum(tuple(sorted(values))), old.type)
    tag = replace(old, type=type_, required=old.required or required, default=None)
    return replace(shape, fields=tuple(tag if each is old else each for each in shape.fields))


def _held_by(shape: Object, arm: Arm) -> Object:
    """The values of a record that have the keys which the arm requires, and none that it does not know."""
    fields = (replace(each, required=each.required or each.key in arm.required) for each in shape.fields)
    unknown = [Object((Field(key, ANYTHING, required=True),)) for key in shape.by_key if key not in arm.keys]
    rules = (*shape.rules, Not(union(unknown))) if unknown else shape.rules
    return replace(shape, fields=tuple(each for each in fields if each.key in arm.keys), rules=rules)
