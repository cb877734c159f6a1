"""The formats of `revgen diff`. Each escapes for itself the text that came from a schema."""

import html
import json
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import click

from ..diff import Change, Comparison
from ..diff.baseline import Entry
from ..diff.summary import TITLES, Group, Level, level, place, sections, tally, verdict
from ..files import shorten
from .shared import counted, escape_ci_commands, printable

_COLOURS: dict[Level, str] = {
    "breaking": "red",
    "undecided": "magenta",
    "source": "yellow",
    "compatible": "green",
    "accepted": "blue",
}
_WIDTH = 110
_MAX_WITNESS_LENGTH = 300


@dataclass(frozen=True)
class Outcome:
    comparison: Comparison
    failing: frozenset[int]
    """The `id` of each change that fails the run."""
    stale: Sequence[Entry]
    baseline: str

    @property
    def conclusion(self) -> str:
        causes = [counted(len(self.failing), "change")] if self.failing else []
        causes += [counted(len(self.stale), "stale baseline entry", "stale baseline entries")] if self.stale else []
        summary = tally(self.comparison.changes).capitalize()
        return f"{summary}. Failed on {' and '.join(causes)}." if causes else f"{summary}."


def _example(change: Change, quote: Callable[[str], str] = printable) -> str:
    """The change's witness or, if it has none, its frame."""

    def shown(instance: object) -> str:
        return quote(shorten(json.dumps(instance, ensure_ascii=False), _MAX_WITNESS_LENGTH))

    if witness := change.witness:
        return f"only the {witness.valid_in} {quote(witness.definition)} accepts {shown(witness.instance)}"
    if frame := change.frame:
        return f"a peer on the {frame.sent_in} revision may send {shown(frame.instance)}"
    return ""


def _entry_text(entry: Entry) -> str:
    return f"{entry.rule} {entry.type}{entry.path} {entry.subject or ''}".strip()


def text(outcome: Outcome) -> Iterator[str]:
    """No line starts with a schema's text, which a CI runner could take for a command."""
    comparison = outcome.comparison
    yield click.style(printable(f"From {comparison.old} to {comparison.new}"), bold=True)
    yield from map(printable, comparison.notes)
    for name, groups in sections(comparison.changes).items():
        count = sum(len(group.changes) for group in groups)
        yield "\n" + click.style(f"{TITLES[name]} ({count})", fg=_COLOURS[name], bold=True)
        for group in groups:
            first = group.first
            rule, where = click.style(first.rule, fg=_COLOURS[name]), click.style(printable(group.heading), bold=True)
            if first.breaks:
                yield ""
            yield f"  {rule} {where}: {printable(first.message)}"
            yield from (click.style(line, dim=True) for line in _details(group))
    if outcome.stale:
        yield "\n" + click.style(printable(f"Stale entries in {outcome.baseline}: remove them"), fg="red", bold=True)
        yield from (f"  {printable(_entry_text(entry))}" for entry in outcome.stale)
    yield f"\n{outcome.conclusion}"


def _details(group: Group) -> Iterator[str]:
    def lines(label: str, names: Sequence[str]) -> Iterator[str]:
        yield from textwrap.wrap(
            printable(", ".join(names)),
            _WIDTH,
            initial_indent=f"      {label} ",
            subsequent_indent="        ... ",
            break_long_words=False,
            break_on_hyphens=False,
        )

    first = group.first
    if first.breaks:
        yield f"      {printable(verdict(first))}"
    if len(group.changes) > 1:
        yield from lines("in", [change.type for change in group.changes])
    yield from lines("reaches", group.methods)
    if example := _example(first):
        yield f"      {example}"
    if first.accepted:
        yield f"      reason: {printable(first.accepted)}"


def as_json(outcome: Outcome) -> Iterator[str]:
    def record(change: Change) -> dict[str, object]:
        examples = {"witness": change.witness and vars(change.witness), "frame": change.frame and vars(change.frame)}
        return vars(change) | examples | {"level": level(change), "fails": id(change) in outcome.failing}

    comparison = outcome.comparison
    document = {
        "format": 1,
        "old": comparison.old,
        "new": comparison.new,
        "notes": comparison.notes,
        "changes": [record(change) for change in comparison.changes],
        "stale": [entry.model_dump() for entry in outcome.stale],
    }
    yield escape_ci_commands(json.dumps(document, indent=2))


def _entities(words: str) -> str:
    return re.sub(r"[\\`*_\[\]|~$]", lambda match: f"&#{ord(match[0])};", html.escape(printable(words), quote=False))


def _code(words: str) -> str:
    return f"<code>{_entities(words)}</code>" if re.search(r"[`<>&|]|^$", words) else f"`{printable(words)}`"


def _prose(words: str) -> str:
    """GitHub makes links of mentions, issue numbers and addresses anywhere but in code."""
    return _code(words) if re.search(r"[@#]|://|www\.", words) else _entities(words)


def markdown(outcome: Outcome) -> Iterator[str]:
    comparison = outcome.comparison
    yield f"## Changes from {_prose(comparison.old)} to {_prose(comparison.new)}\n\n{outcome.conclusion}"
    yield from (f"\n{_prose(note)}" for note in comparison.notes)
    if outcome.stale:
        yield f"\n### Stale entries in {_code(outcome.baseline)}\n"
        yield from (f"- {_code(_entry_text(entry))}" for entry in outcome.stale)
    for name, groups in sections(comparison.changes).items():
        title = f"{TITLES[name]} ({sum(len(group.changes) for group in groups)})"
        folded = not any(id(change) in outcome.failing for group in groups for change in group.changes)
        folded &= name not in ("breaking", "undecided")
        yield f"\n<details><summary>{title}</summary>\n" if folded else f"\n### {title}\n"
        for group in groups:
            first = group.first
            places = ", ".join(_code(place(each)) for each in group.changes)
            yield f"- {places}: {_prose(first.message)} (`{first.rule}`)"
            if first.breaks:
                yield f"  - **{_prose(verdict(first))}**"
            if group.methods:
                yield f"  - reaches {', '.join(map(_code, group.methods))}"
            if example := _example(first, _code):
                yield f"  - {example}"
            if first.accepted:
                yield f"  - reason: {_prose(first.accepted)}"
        if folded:
            yield "\n</details>"


def _annotation(command: str, file: str, title: str, *lines: str) -> str:
    def escaped(words: str, special: str = "") -> str:
        return re.sub(f"[%{special}]", lambda match: f"%{ord(match[0]):02X}", printable(words))

    message = "%0A".join(escaped(line) for line in lines if line)
    return f"::{command} file={escaped(file, ':,')},title={escaped(title, ':,')}::{message}"


def github(outcome: Outcome) -> Iterator[str]:
    """Errors first, as GitHub shows only the first few of each kind."""
    comparison = outcome.comparison
    for entry in outcome.stale:
        yield _annotation("error", outcome.baseline, "stale baseline entry", f"{_entry_text(entry)} matches no change")
    for change in sorted(comparison.changes, key=lambda each: id(each) not in outcome.failing):
        harmless = level(change) in ("compatible", "accepted")
        yield _annotation(
            "error" if id(change) in outcome.failing else "notice" if harmless else "warning",
            comparison.file,
            f"{change.rule} {place(change)}",
            f"{place(change)}: {change.message}",
            verdict(change),
            f"reaches {', '.join(change.methods)}" if change.methods else "",
            _example(change),
        )
    yield from (_annotation("notice", comparison.file, "revgen diff", note) for note in comparison.notes)
    yield outcome.conclusion


FORMATS: dict[str, Callable[[Outcome], Iterator[str]]] = {
    "text": text,
    "json": as_json,
    "markdown": markdown,
    "github": github,
}
