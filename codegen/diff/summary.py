"""Changes arranged for people: by how much they matter, with equal ones together."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from .changes import Change, Direction, Rule

Level: TypeAlias = Literal["breaking", "undecided", "source", "compatible", "accepted"]

TITLES: dict[Level, str] = {
    "breaking": "Breaking",
    "undecided": "Undecided",
    "source": "Breaks only code that imports the package",
    "compatible": "Compatible",
    "accepted": "Accepted by the baseline",
}


def level(change: Change) -> Level:
    if change.accepted:
        return "accepted"
    if change.breaks:
        return "undecided" if change.undecided == change.breaks else "breaking"
    return "source" if change.source else "compatible"


def verdict(change: Change) -> str:
    """Whom it breaks, as in "breaks old-senders (clients)"."""

    def phrase(direction: Direction) -> str:
        peers = ", ".join(f"{peer}s" for peer in change.peers.get(direction, ()))
        verb = "cannot decide if it breaks" if direction in change.undecided else "breaks"
        return f"{verb} {direction}" + (f" ({peers})" if peers else "")

    return "; ".join(map(phrase, change.breaks))


def place(change: Change) -> str:
    revision = change.revision if change.rule not in (Rule.REVISION_ADDED, Rule.REVISION_REMOVED) else ""
    return change.type + change.path + (f" at {revision}" if revision else "")


@dataclass(frozen=True)
class Group:
    """The same change in several types."""

    changes: tuple[Change, ...]

    @property
    def first(self) -> Change:
        return self.changes[0]

    @property
    def heading(self) -> str:
        if len(self.changes) == 1:
            return place(self.first)
        return f"{place(self.first).removeprefix(self.first.type)} in {len(self.changes)} types".lstrip()

    @property
    def methods(self) -> list[str]:
        """The methods that the change affects. Empty for a change to a method, whose message names it."""
        reached = {method for change in self.changes for method in change.methods}
        return [] if self.first.rule.startswith("method-") else sorted(reached)


def sections(changes: Iterable[Change]) -> dict[Level, list[Group]]:
    found: dict[Level, dict[object, list[Change]]] = {each: {} for each in TITLES}
    for change in changes:
        key = change.rule, change.path, change.message, change.revision, change.accepted, verdict(change)
        found[level(change)].setdefault(key, []).append(change)
    return {
        name: sorted((Group(tuple(each)) for each in groups.values()), key=_order)
        for name, groups in found.items()
        if groups
    }


def _order(group: Group) -> tuple[bool, str, str]:
    """Put changes to revisions, methods and batches before changes to types."""
    first = group.first
    of_messages = first.rule.startswith(("revision-", "method-", "batch-"))
    return not of_messages, first.rule if of_messages else "", first.message if of_messages else place(first)


def tally(changes: Iterable[Change]) -> str:
    levels = [level(change) for change in changes]
    counts = [
        f"{levels.count(each)} {'source-only' if each == 'source' else each}" for each in TITLES if each in levels
    ]
    return ", ".join(counts) or "no changes"
