"""Deciding which arm of an old union became which arm of the new one. `align` and `diff` both ask this."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from .types import Enum, JsonText, Object, Type, json_text
from .walk import Resolve, constants

MIN_OVERLAP = 0.6
"""Two records with no tag in common match only if their `overlap` is at least this."""

_Id = TypeVar("_Id", str, int)
_VERSION_NUMBER = re.compile(r"[0-9]\.[0-9]|(?<![^/])v[0-9]")


class Arm(NamedTuple):
    shape: Type
    keys: frozenset[str]
    tags: Mapping[str, Any]
    """The value of each key that can hold only one."""
    required: frozenset[str]
    values: Mapping[str, frozenset[JsonText]]
    """The values of each key that holds an enum, be it of one value or more."""

    @classmethod
    def of(cls, type_: Type, resolve: Resolve) -> "Arm":
        shape = resolve(type_)
        record = shape if isinstance(shape, Object) else Object()
        held = {each.key: resolve(each.type) for each in record.fields}
        return cls(
            shape,
            frozenset(record.by_key),
            constants(record, resolve),
            frozenset(each.key for each in record.fields if each.required),
            {key: frozenset(each.texts) for key, each in held.items() if isinstance(each, Enum)},
        )


def is_version(key: str, value: object) -> bool:
    """Whether a constant states a version, as `"version": 2` and `"api": "batch/v1"` do."""
    return "version" in key.lower() or (isinstance(value, str) and bool(_VERSION_NUMBER.search(value)))


def without_versions(arms: Mapping[_Id, Arm]) -> dict[_Id, Arm]:
    """Given the arms at one place, take the version constants from their tags, unless those tell the arms apart."""
    values: dict[str, set[Any]] = defaultdict(set)
    for arm in arms.values():
        for key, value in arm.tags.items():
            values[key].add(value)
    versions = {key for key, found in values.items() if len(found) == 1 and is_version(key, *found)}
    return {
        name: arm._replace(
            tags={key: value for key, value in arm.tags.items() if key not in versions},
            values={key: value for key, value in arm.values.items() if key not in versions},
        )
        for name, arm in arms.items()
    }


def tags_conflict(old: Arm, new: Arm) -> bool:
    return any(new.tags.get(key, value) != value for key, value in old.tags.items())


def values_conflict(old: Arm, new: Arm) -> bool:
    """Whether some key holds an enum in both, with no value in common."""
    return any(values.isdisjoint(new.values[key]) for key, values in old.values.items() if key in new.values)


def one_is_catch_all(old: Arm, new: Arm) -> bool:
    """Whether one arm leaves a tag of the other open, as a union's arm for unknown tags does.

    An enum that lists the tag's value does not: it has only grown.
    """
    return any(
        key in other.keys and key not in other.tags and json_text(value) not in other.values.get(key, ())
        for one, other in ((old, new), (new, old))
        for key, value in one.tags.items()
    )


def overlap(old: Arm, new: Arm) -> float:
    """Return the share of each arm's keys that the other has, averaged, so that a record that only grew scores well."""
    if not old.keys or not new.keys:
        return float(old.shape == new.shape)
    shared = len(old.keys & new.keys)
    return (shared / len(old.keys) + shared / len(new.keys)) / 2


def match_arms(
    old: Mapping[_Id, Arm], new: Mapping[_Id, Arm], is_same: Callable[[_Id, _Id], bool]
) -> Iterator[tuple[_Id, _Id]]:
    """Yield the ids of matching arms, using each arm at most once. Arms with conflicting tags never match.

    Pairs for which the caller's `is_same` holds come first, then those with the most keys and tags in common.
    """
    ranked = []
    for old_id, new_id in _candidates(old, new):
        before, after = old[old_id], new[new_id]
        if tags_conflict(before, after):
            continue
        same, score, tags = is_same(old_id, new_id), overlap(before, after), len(before.tags.keys() & after.tags.keys())
        if same or ((score >= MIN_OVERLAP or tags) and not one_is_catch_all(before, after)):
            ranked.append((not same, -score, -tags, old_id, new_id))
    old_left, new_left = set(old), set(new)
    for _, _, _, old_id, new_id in sorted(ranked):
        if old_id in old_left and new_id in new_left:
            old_left.remove(old_id)
            new_left.remove(new_id)
            yield old_id, new_id


def _candidates(old: Mapping[_Id, Arm], new: Mapping[_Id, Arm]) -> Iterator[tuple[_Id, _Id]]:
    """Yield the pairs worth scoring. An index of the tags keeps a long tagged union from taking quadratic time."""
    with_tag: dict[tuple[str, object], list[_Id]] = defaultdict(list)
    without_tag: dict[str, list[_Id]] = {key: [] for arm in old.values() for key in arm.tags}
    for new_id, arm in new.items():
        for tag in arm.tags.items():
            with_tag[tag].append(new_id)
        for key in without_tag.keys() - arm.tags.keys():
            without_tag[key].append(new_id)
    for old_id, arm in old.items():
        options = [with_tag[key, value] + without_tag[key] for key, value in arm.tags.items()]
        yield from ((old_id, new_id) for new_id in min(options, key=len, default=list(new)))
