"""Changes arranged for people: by how much they matter, with each cause once."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from .changes import Change, Direction, Rule
from .describe import some_of

Level: TypeAlias = Literal["breaking", "undecided", "format", "source", "compatible", "accepted", "ignored"]

TITLES: dict[Level, str] = {
    "breaking": "Breaking",
    "undecided": "Undecided",
    "format": "Breaks peers that act on formats",
    "source": "Breaks only code that imports the package",
    "compatible": "Compatible",
    "accepted": "Accepted by the baseline",
    "ignored": "Ignored",
}
_COUNTED_AS = {"source": "source-only", "format": "of format"}
_ENUM_RULES = {Rule.ENUM_VALUE_ADDED: "now allows ", Rule.ENUM_VALUE_REMOVED: "no longer allows "}


def level(change: Change) -> Level:
    if change.ignored:
        return "ignored"
    if change.accepted:
        return "accepted"
    if change.breaks:
        return "undecided" if change.undecided == change.breaks else "breaking"
    return "format" if change.format else "source" if change.source else "compatible"


def verdict(change: Change) -> str:
    """Who is broken, in plain words."""
    if change.rule is Rule.REVISION_REMOVED:
        return "peers still on a removed revision or extension are no longer understood"
    return "; ".join(_who_breaks(change, direction) for direction in change.breaks or change.format)


def _who_breaks(change: Change, direction: Direction) -> str:
    sends = direction == "old-senders"
    if old := change.peers.get(direction):
        new, things, send = change.new_peers.get(direction, ()), "messages", "send"
    else:
        old, new = (("writer",), ("reader",)) if sends else (("reader",), ("writer",))
        things, send = "documents", "produce"
    those, others = (" and ".join(f"{name}s" for name in names) or "peers" for names in (old, new))
    will = "will" if change.breaks else "may"
    effect = f"{send} {things} that new {others} refuse" if sends else f"refuse {things} that new {others} {send}"
    doubt = "the diff cannot decide whether " if direction in change.undecided else ""
    return f"{doubt}{those} still on the old revision {will} {effect}"


def place(change: Change) -> str:
    return change.type + change.path + _revision(change)


def _revision(change: Change) -> str:
    if change.predecessor:
        return f" from {change.predecessor} to {change.revision}"
    is_named = change.rule in (Rule.REVISION_ADDED, Rule.REVISION_REMOVED)
    return f" at {change.revision}" if change.revision and not is_named else ""


@dataclass(frozen=True)
class Group:
    """One cause: the same change in one or more places, or the enum values that came to the same places."""

    changes: tuple[Change, ...]

    @property
    def first(self) -> Change:
        """The change that stands for the group. It has a witness if any does, and its message covers them all."""
        first = next((each for each in self.changes if each.witness), self.changes[0])
        if first.rule not in _ENUM_RULES:
            return first
        verb = _ENUM_RULES[first.rule]
        by_arm: dict[str, dict[str, None]] = {}
        for change in self.changes:
            by_arm.setdefault(change.arm, {})[change.message.removeprefix(verb)] = None
        parts = (f"{arm} ({some_of([*values], 4)})" if arm else some_of([*values]) for arm, values in by_arm.items())
        return replace(first, message=verb + ", ".join(parts))

    @property
    def places(self) -> list[str]:
        return list(dict.fromkeys(change.type + change.path for change in self.changes))

    @property
    def heading(self) -> str:
        if len(self.places) == 1:
            return place(self.changes[0])
        keys = {_last_key(change) for change in self.changes}
        key = f"/{keys.pop()} " if len(keys) == 1 and keys.isdisjoint(("", "*")) else ""
        return f"{key}in {len(self.places)} places{_revision(self.changes[0])}"

    @property
    def methods(self) -> list[str]:
        """The methods that the change affects. Empty for a change to a method, whose message names it."""
        reached = {method for change in self.changes for method in change.methods}
        return [] if self.changes[0].rule.startswith("method-") else sorted(reached)


def sections(changes: Iterable[Change]) -> dict[Level, list[Group]]:
    found: dict[Level, list[Group]] = {each: [] for each in TITLES}
    for group in sorted(_groups(changes), key=_order):
        found[level(group.changes[0])].append(group)
    return {name: groups for name, groups in found.items() if groups}


def _groups(changes: Iterable[Change]) -> Iterator[Group]:
    causes: dict[tuple[Hashable, ...], list[Change]] = {}
    for change in changes:
        kind = change.rule, level(change), _revision(change), change.accepted, verdict(change)
        # These messages do not say enough to tell one cause from another.
        is_vague = "field-" in change.rule or change.rule is Rule.CONDITION_CHANGED
        where = (_last_key(change) or change.type) if is_vague else ""
        causes.setdefault((kind, where, change.arm or change.message), []).append(change)
    by_places: dict[Hashable, list[Change]] = {}
    for cause, members in causes.items():
        if members[0].rule in _ENUM_RULES:
            by_places.setdefault((cause[0], frozenset(map(place, members))), []).extend(members)
        else:
            yield Group(tuple(members))
    yield from (Group(tuple(members)) for members in by_places.values())


def _last_key(change: Change) -> str:
    return change.path.rpartition("/")[2]


def _order(group: Group) -> tuple[bool, str, str]:
    """Put changes to revisions, methods and batches before changes to types."""
    first = group.changes[0]
    of_messages = first.rule.startswith(("revision-", "method-", "batch-"))
    return not of_messages, first.rule if of_messages else "", first.message if of_messages else place(first)


def tally(changes: Iterable[Change]) -> str:
    counts = [f"{len(groups):,} {_COUNTED_AS.get(name, name)}" for name, groups in sections(changes).items()]
    return ", ".join(counts) or "no changes"
