"""Relating an old record to the arms of a later union that can hold its values, where no one arm is its successor."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from ..model.algebra import Algebra
from ..model.matching import MIN_OVERLAP, Arm, values_conflict
from ..model.types import Enum, JsonText, Object
from ..model.walk import Resolve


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


def split(shape: Object, old: Arm, new: Mapping[str, Arm], resolve: Resolve) -> dict[str | None, Object] | None:
    """Divide a record's values among the classes that fit it, by their tags or else by the keys that they require.

    The last part takes the values that are left. It is under None if no class takes them. The result is None if fewer
    than two classes fit, or if one of them takes every value.
    """
    fitting = {name: arm for name, arm in new.items() if fits(old, arm)}
    if len(fitting) < 2:
        return None
    # Sorted, so that the record with most in common comes last.
    names = sorted(fitting, key=lambda name: (len(old.keys & fitting[name].keys), name))
    for key in sorted(tag_keys(fitting.values()) & old.keys):
        tagged = {name: fitting[name].values[key] for name in names if key in fitting[name].values}
        takes_all = key in old.values and any(old.values[key] <= values for values in tagged.values())
        if takes_all or not any(key in fitting[name].required for name in tagged):
            continue
        parts: dict[str | None, Object] = {
            name: _with_tag(shape, key, values, key in fitting[name].required, resolve)
            for name, values in tagged.items()
        }
        covered = key in old.values and old.values[key] <= frozenset().union(*tagged.values())
        if not covered or not all(key in old.required or key not in fitting[name].required for name in tagged):
            parts[next((name for name in reversed(names) if name not in tagged), None)] = shape
        return parts
    if not all(arm.required - old.required for arm in fitting.values()):
        return None
    return {name: shape if name == names[-1] else _requiring(shape, fitting[name].required) for name in names}


def _with_tag(shape: Object, key: str, values: frozenset[JsonText], required: bool, resolve: Resolve) -> Object:
    old = shape.by_key[key]
    type_ = Algebra(resolve).intersect(Enum(tuple(sorted(values))), old.type)
    tag = replace(old, type=type_, required=old.required or required, default=None)
    return replace(shape, fields=tuple(tag if each is old else each for each in shape.fields))


def _requiring(shape: Object, keys: frozenset[str]) -> Object:
    return replace(
        shape, fields=tuple(replace(each, required=each.required or each.key in keys) for each in shape.fields)
    )
