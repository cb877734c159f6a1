"""The file of changes that are known and accepted."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import Field

from ..config import Section
from ..errors import RevgenError
from ..files import read_text, shorten, suggest
from ..toml import parse_toml, toml_string
from .changes import Change, Comparison, Rule

FORMAT = 1
_KEYS = ("rule", "type", "path", "subject", "revision", "reason")


class Entry(Section):
    rule: str
    type: str
    reason: str = ""
    path: str = ""
    subject: str | None = None
    revision: str | None = None

    def covers(self, change: Change) -> bool:
        return self.subject in (None, change.subject) and self.revision in (None, change.revision)


class _Baseline(Section):
    format: Literal[1] = 1
    accept: list[Entry] = Field(default_factory=list)


def read_baseline(path: Path) -> list[Entry]:
    return parse_baseline(read_text(path, "check the path, or write one with --print-baseline"), str(path))


def parse_baseline(text: str, label: str) -> list[Entry]:
    entries = parse_toml(text, label, _Baseline, FORMAT).accept
    for index, entry in enumerate(entries):
        if entry.rule not in list(Rule):
            cause = f"there is no rule {shorten(entry.rule)!r}"
            raise RevgenError(label, f"/accept/{index}/rule", cause, suggest(entry.rule, map(str, Rule)))
        if not entry.reason.strip():
            fix = "say why the change is acceptable"
            raise RevgenError(label, f"/accept/{index}/reason", "the entry gives no reason", fix)
    return entries


def apply_baseline(comparison: Comparison, entries: list[Entry], merged: list[Entry]) -> tuple[Comparison, list[Entry]]:
    """The comparison with its accepted changes marked, and the entries that match no change.

    The old side has the `merged` entries already, and so their changes too. They are not stale, and they do not accept
    a further change at the same place.
    """
    spent = [each for each in entries if each in merged]
    entries = [each for each in entries if each not in merged]
    notes = [
        f"The baseline's entry for {entry.rule} {entry.type}{entry.path} accepted an earlier change. "
        "To accept this one too, give it a new reason."
        for entry in spent
        if any(_place(entry) == _place(each) and entry.covers(each) for each in comparison.changes)
    ]
    by_place: dict[tuple[str, str, str], list[Entry]] = {}
    for entry in entries:
        by_place.setdefault(_place(entry), []).append(entry)
    changes, used = [], set()
    for change in comparison.changes:
        covering = [each for each in by_place.get(_place(change), ()) if each.covers(change)]
        used.update(covering)
        changes.append(replace(change, accepted=covering[0].reason) if covering else change)
    marked = replace(comparison, changes=tuple(changes), notes=(*comparison.notes, *notes))
    return marked, [entry for entry in entries if entry not in used]


def _place(item: Change | Entry) -> tuple[str, str, str]:
    return item.rule, item.type, item.path


def write_baseline(changes: Iterable[Change]) -> str:
    """A change that is not accepted yet gets an empty reason, which must be filled in."""
    tables = []
    for change in changes:
        values = change.rule, change.type, change.path, change.subject, change.revision, change.accepted
        rows = [f"{k} = {toml_string(v)}" for k, v in zip(_KEYS, values, strict=True) if v or k in ("type", "reason")]
        tables.append("\n".join(["[[accept]]", *rows]))
    return "\n\n".join([f"format = {FORMAT}", *dict.fromkeys(tables)])
