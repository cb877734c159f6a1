"""What `revgen diff` tells people, before it is laid out as text or Markdown."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby
from typing import Any, NamedTuple

from ..diff import Change, Comparison
from ..diff.baseline import Entry
from ..diff.summary import Group, Level, sections, tally, verdict
from ..files import shorten
from ..model.types import Position
from .shared import counted

_MAX_EXAMPLE_LENGTH = 240


@dataclass(frozen=True)
class Outcome:
    comparison: Comparison
    failing: frozenset[int]
    """The `id` of each change that fails the run."""
    stale: Sequence[Entry]
    baseline: str
    everything: bool
    """Whether to list what is otherwise summarised."""
    locate: Callable[[Position], tuple[str, int | None]]
    """Returns a file's path from the top of the repository, and the line."""

    @cached_property
    def sections(self) -> Mapping[Level, list[Group]]:
        return sections(self.comparison.changes)

    def fails(self, group: Group) -> bool:
        return any(id(change) in self.failing for change in group.changes)

    def is_summarised(self, level: Level) -> bool:
        is_harmless = level in ("source", "compatible", "accepted", "ignored")
        return is_harmless and not self.everything and not any(map(self.fails, self.sections[level]))

    @property
    def conclusion(self) -> str:
        failing = sum(self.fails(group) for groups in self.sections.values() for group in groups)
        causes = [counted(failing, "change")] if failing else []
        causes += [counted(len(self.stale), "stale baseline entry", "stale baseline entries")] if self.stale else []
        summary = tally(self.comparison.changes).capitalize()
        return f"{summary}. Failed on {' and '.join(causes)}." if causes else f"{summary}."


def by_verdict(groups: Sequence[Group]) -> Iterator[tuple[str, list[Group]]]:
    """Yield each sentence on who is broken, with its groups. Those that break old senders come first."""

    def key(group: Group) -> tuple[bool, int, str]:
        change = group.changes[0]
        directions = change.breaks or change.format
        sentence = verdict(change) and f"{verdict(change)} ({', '.join(directions)})"
        return "old-senders" not in directions, -len(directions), sentence[:1].upper() + sentence[1:]

    for (*_, sentence), members in groupby(sorted(groups, key=key), key):
        yield sentence, list(members)


def by_rule(groups: Sequence[Group]) -> dict[str, list[Group]]:
    found: dict[str, list[Group]] = {}
    for group in groups:
        found.setdefault(group.changes[0].rule, []).append(group)
    return dict(sorted(found.items()))


def example(change: Change, quote: Callable[[str], str]) -> str:
    """The change's witness or, if it has none, its frame."""
    if witness := change.witness:
        shown = _abridged(witness.instance, change.witness_path)
        return f"only the {witness.valid_in} {quote(witness.definition)} accepts {quote(shown)}"
    if frame := change.frame:
        return f"a peer on the {frame.sent_in} revision may send {quote(_abridged(frame.instance, ()))}"
    return ""


def _abridged(value: Any, path: Sequence[str | int]) -> str:
    """Shorten a long value by leaving out what is not on the way to the change."""
    whole = json.dumps(value, ensure_ascii=False)
    if len(whole) <= _MAX_EXAMPLE_LENGTH or not path:
        return shorten(whole, _MAX_EXAMPLE_LENGTH)
    inner, rest = _abridged(value[path[0]], path[1:]), ", ..." if len(value) > 1 else ""
    if isinstance(value, list):
        return f"[{'..., ' if path[0] else ''}{inner}{rest if path[0] != len(value) - 1 else ''}]"
    return f"{{{shorten(json.dumps(path[0], ensure_ascii=False))}: {inner}{rest}}}"


def entry_text(entry: Entry) -> str:
    return f"{entry.rule} {entry.type}{entry.path} {entry.subject or ''}".strip()


class Item(NamedTuple):
    """A line, and the lines under it that can be left out."""

    line: str
    details: Sequence[str] = ()


def fitted(items: Sequence[Item], limit: int, size: Callable[[str], int]) -> tuple[list[str], bool]:
    """Return as many lines as fit, and whether that is all. Details go first, from the end, and then whole items."""
    sizes = list(accumulate(size(item.line) for item in items))
    room = limit - max(sizes, default=0)
    lines: list[str] = []
    for item, used in zip(items, sizes, strict=True):
        if used > limit:
            break
        room -= sum(map(size, item.details))
        lines += [item.line, *(item.details if room >= 0 else ())]
    return lines, room >= 0
