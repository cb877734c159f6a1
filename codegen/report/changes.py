"""A comparison as the page shows it: the diff's own groups and words, with links."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..diff import Change, Comparison, summary
from .links import Links, Target


@dataclass(frozen=True)
class Place:
    label: str
    target: Target | None


@dataclass(frozen=True)
class Example:
    caption: str
    json: tuple[str, str, str]
    """The text before, of and after the part that shows the change. As text, since JavaScript rounds large numbers."""


@dataclass(frozen=True)
class Entry:
    id: str
    """Its name in an address. It does not depend on the other entries, so a link outlives a rebuild of the page."""
    level: summary.Level
    rule: str
    message: str
    verdict: str
    broken: Mapping[str, tuple[str, ...]]
    """For each direction that it breaks, the sides that are broken."""
    places: tuple[Place, ...]
    values: tuple[str, ...]
    """The enum values that came or went. The message names only the first few."""
    methods: tuple[str, ...]
    example: Example | None


@dataclass(frozen=True)
class Pair:
    old: str
    new: str
    notes: tuple[str, ...]
    entries: tuple[Entry, ...]


DOCUMENT_SIDES = {"old-senders": "writer", "old-receivers": "reader"}
"""The sides of a format that has no methods, and so no named peers."""


def pair_of(comparison: Comparison, old: Links, new: Links) -> Pair:
    def place(change: Change) -> Place:
        paths = ((links, path) for path in (change.path, "") for links in (new, old))
        return Place(
            summary.place(change), next(filter(None, (each.target(change.type, at) for each, at in paths)), None)
        )

    def entries() -> Iterator[Entry]:
        used: Counter[str] = Counter()
        for level, groups in summary.sections(comparison.changes).items():
            for group in groups:
                first = group.first
                name = ":".join(filter(None, (first.rule, group.places[0], group.changes[0].subject)))
                used[name] += 1
                yield Entry(
                    name if used[name] == 1 else f"{name}:{used[name]}",
                    level,
                    first.rule,
                    first.message,
                    summary.verdict(first),
                    {each: first.peers.get(each, (DOCUMENT_SIDES[each],)) for each in first.breaks or first.format},
                    tuple(dict.fromkeys(map(place, (first, *group.changes)))),
                    tuple(dict.fromkeys(each.subject for each in group.changes if each.rule.startswith("enum-value-"))),
                    tuple(sorted({method for change in group.changes for method in change.methods})),
                    _example(first, comparison),
                )

    return Pair(comparison.old, comparison.new, comparison.notes, tuple(entries()))


def _example(change: Change, comparison: Comparison) -> Example | None:
    names = {"old": comparison.old, "new": comparison.new}
    if frame := change.frame:
        caption, instance = f"A peer on {names[frame.sent_in]} may send this frame", frame.instance
    elif witness := change.witness:
        valid, invalid = names.pop(witness.valid_in), names.popitem()[1]
        caption, instance = f"This {witness.definition} is valid at {valid}, and not at {invalid}", witness.instance
    else:
        return None
    return Example(caption, _split(instance, change.witness_path))


def _split(value: Any, path: Sequence[str | int]) -> tuple[str, str, str]:
    """Return a value as JSON in three parts, with the member at `path` in the middle."""
    dump = partial(json.dumps, ensure_ascii=False)
    if not path:
        return dump(value), "", ""
    keys: list[Any] = list(value if isinstance(value, dict) else range(len(value)))
    labels = [f"{dump(key)}: " if isinstance(value, dict) else "" for key in keys]
    members = [label + dump(value[key]) for label, key in zip(labels, keys, strict=True)]
    index = keys.index(path[0])
    before, marked, after = "", members[index], ""
    if path[1:]:
        before, marked, after = _split(value[path[0]], path[1:])
        before = labels[index] + before
    opening, closing = ("{", "}") if isinstance(value, dict) else ("[", "]")
    return opening + ", ".join([*members[:index], before]), marked, ", ".join([after, *members[index + 1 :]]) + closing
