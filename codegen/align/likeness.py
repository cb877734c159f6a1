"""Telling which records are the same by their looks, where a place holds several."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from ..model.types import Type
from .drafts import Draft

ALIKE = 0.6
"""The share of keys that two records must have in common to be matched on their looks."""

Seen: TypeAlias = Sequence[tuple[Draft, Type]]
"""What stands at one place in the later revisions, nearest first."""


class Likeness(NamedTuple):
    tags: int
    """How many constants two records share; -1 if one differs."""
    overlap: float
    """The mean of the shares of keys in common, so that a record which only grew stays alike."""
    one_is_open: bool
    """One fixes a key that the other leaves open, as a union's arm for unknown tags does."""


def likeness(draft: Draft, name: str, later: Draft, other: str) -> Likeness:
    old, new = draft.shape(name), later.shape(other)
    ours, theirs = draft.constants(name), later.constants(other)
    agree = [ours[key] == theirs[key] for key in ours.keys() & theirs.keys()]
    shared = old.by_key.keys() & new.by_key.keys()
    sizes = len(old.fields), len(new.fields)
    return Likeness(
        len(agree) if all(agree) else -1,
        sum(len(shared) / size for size in sizes) / 2 if all(sizes) else float(not any(sizes)),
        not shared.isdisjoint(ours.keys() ^ theirs.keys()),
    )


def match_records(draft: Draft, names: list[str], seen: Seen, settled: Collection[str]) -> Iterator[tuple[str, str]]:
    """Pair the records at a place with the classes that it has later, the likeliest pairs first."""
    offered: dict[str, tuple[Draft, str]] = {}
    for later, type_ in seen if names else ():
        for other in later.records(type_):
            offered.setdefault(later.classes[other], (later, other))
    alone = len(names) == len(offered) == 1
    unmatched = {name for name in names if draft.classes.get(name) not in offered}
    for name in names:
        offered.pop(draft.classes.get(name, ""), None)
    free = {name for name in unmatched if alone or not (name in draft.classes or name in settled)}
    scores = []
    for name, class_name in _candidates(draft, free, offered):
        later, other = offered[class_name]
        tags, overlap, one_is_open = likeness(draft, name, later, other)
        if tags >= 0 and (alone or name == other or ((overlap >= ALIKE or tags > 0) and not one_is_open)):
            scores.append((name != other, -overlap, -tags, name, class_name))
    for *_, name, class_name in sorted(scores):
        if name in free and class_name in offered:
            del offered[class_name]
            free.remove(name)
            yield name, class_name


def _candidates(draft: Draft, names: set[str], offered: Mapping[str, tuple[Draft, str]]) -> Iterator[tuple[str, str]]:
    """The pairs worth scoring. A tag leaves few, so that a long union is not all pairs."""
    fixing: dict[tuple[str, object], list[str]] = defaultdict(list)
    silent: dict[str, list[str]] = {key: [] for name in names for key in draft.constants(name)}
    for class_name, (later, other) in offered.items() if names else ():
        for item in later.constants(other).items():
            fixing[item].append(class_name)
        for key in silent.keys() - later.constants(other).keys():
            silent[key].append(class_name)
    for name in names:
        options = [fixing[key, value] + silent[key] for key, value in draft.constants(name).items()]
        yield from ((name, class_name) for class_name in min(options, key=len, default=list(offered)))
