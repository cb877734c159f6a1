"""The file of changes that are known and accepted."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..errors import RevgenError
from ..files import read_text, shorten, suggest
from ..toml import parse_toml, toml_string
from .changes import Change, Comparison, Rule

FORMAT = 1
_KEYS = ("rule", "type", "path", "subject", "revision", "reason")


@dataclass(frozen=True)
class Entry:
    rule: str
    type: str
    reason: str
    path: str = ""
    subject: str | None = None
    revision: str | None = None

    def covers(self, change: Change) -> bool:
        return self.subject in (None, change.subject) and self.revision in (None, change.revision)


def read_baseline(path: Path) -> list[Entry]:
    data = parse_toml(read_text(path, "check the path, or write one with --print-baseline"), str(path), FORMAT)
    if data.pop("format", FORMAT) != FORMAT:
        raise RevgenError(str(path), "/format", "names no format", f"write format = {FORMAT}, without quotes")
    tables = data.pop("accept", [])
    if data or not isinstance(tables, list) or not all(isinstance(each, dict) for each in tables):
        mend = "write each entry as an [[accept]] table"
        raise RevgenError(str(path), f"/{next(iter(data), 'accept')}", "is no part of a baseline", mend)
    return [_entry(table, str(path), f"/accept/{index}") for index, table in enumerate(tables)]


def _entry(table: dict[str, Any], file: str, here: str) -> Entry:
    for key, value in table.items():
        if key not in _KEYS:
            raise RevgenError(file, here, f"unknown key {shorten(key)!r}", suggest(key, _KEYS))
        if not isinstance(value, str):
            raise RevgenError(file, f"{here}/{key}", "must be a string", "put the value in quotes")
    for key in ("rule", "type"):
        if key not in table:
            raise RevgenError(file, here, f"the key {key!r} is missing", "add it")
    if table["rule"] not in list(Rule):
        raise RevgenError(
            file, f"{here}/rule", f"there is no rule {shorten(table['rule'])!r}", suggest(table["rule"], map(str, Rule))
        )
    if not table.get("reason", "").strip():
        raise RevgenError(file, f"{here}/reason", "the entry gives no reason", "say why the change is acceptable")
    return Entry(**table)


def apply_baseline(comparison: Comparison, entries: list[Entry]) -> tuple[Comparison, list[Entry]]:
    """The comparison with its accepted changes marked, and the entries that match no change."""
    by_place: dict[tuple[str, str, str], list[Entry]] = {}
    for entry in entries:
        by_place.setdefault((entry.rule, entry.type, entry.path), []).append(entry)
    changes, used = [], set()
    for change in comparison.changes:
        covering = [each for each in by_place.get((change.rule, change.type, change.path), ()) if each.covers(change)]
        used.update(covering)
        changes.append(replace(change, accepted=covering[0].reason) if covering else change)
    return replace(comparison, changes=tuple(changes)), [entry for entry in entries if entry not in used]


def write_baseline(changes: Iterable[Change]) -> str:
    """A change that is not accepted yet gets an empty reason, which must be filled in."""
    tables = []
    for change in changes:
        values = change.rule, change.type, change.path, change.subject, change.revision, change.accepted
        rows = [f"{k} = {toml_string(v)}" for k, v in zip(_KEYS, values, strict=True) if v or k in ("type", "reason")]
        tables.append("\n".join(["[[accept]]", *rows]))
    return "\n\n".join([f"format = {FORMAT}", *dict.fromkeys(tables)])
