"""The formats of `revgen diff`. Each escapes for itself the text that came from a schema."""

import html
import json
import re
from collections.abc import Callable, Iterator, Sequence

import click

from ..diff import Change
from ..diff.describe import some_of
from ..diff.summary import TITLES, Group, Level, level, verdict
from ..files import shorten
from ..model.types import Position
from .diff_outline import Item, Outcome, by_rule, by_verdict, entry_text, example, fitted
from .shared import escape_ci_commands, printable

MAX_LINES = 600
MAX_MARKDOWN_BYTES = 65_000
"""GitHub allows a comment 65,536 characters."""

_COLOURS: dict[Level, str] = {
    "breaking": "red",
    "undecided": "magenta",
    "format": "red",
    "source": "yellow",
    "compatible": "green",
    "accepted": "blue",
    "ignored": "blue",
}
_NAMES_SHOWN = 8


def _listed(names: Sequence[str], outcome: Outcome, quote: Callable[[str], str] = printable) -> str:
    return some_of([quote(each) for each in names], len(names) if outcome.everything else _NAMES_SHOWN)


def _details(group: Group, outcome: Outcome, quote: Callable[[str], str], prose: Callable[[str], str]) -> list[str]:
    first = group.first
    lines = (
        group.places[1:] and f"in {_listed(group.places, outcome, quote)}",
        group.methods and f"reaches {_listed(group.methods, outcome, quote)}",
        example(first, quote),
        first.accepted and f"reason: {prose(first.accepted)}",
    )
    return [each for each in lines if each]


def _all_places(groups: Sequence[Group]) -> list[str]:
    return list(dict.fromkeys(place for group in groups for place in group.places))


def text(outcome: Outcome) -> Iterator[str]:
    """No line starts with a schema's text, which a CI runner could take for a command."""
    items = list(_text_items(outcome))
    if outcome.everything:
        yield from (line for item in items for line in (item.line, *item.details))
    else:
        lines, is_whole = fitted(items, MAX_LINES - 4, lambda _: 1)
        yield from lines
        if not is_whole:
            yield f"\nThis was cut to {MAX_LINES} lines. --all shows everything."
        elif any(outcome.is_summarised(name) and groups[1:] for name, groups in outcome.sections.items()):
            yield "\n--all lists every change."
    yield f"\n{outcome.conclusion}"


def _text_items(outcome: Outcome) -> Iterator[Item]:
    comparison = outcome.comparison
    yield Item(click.style(printable(f"From {comparison.old} to {comparison.new}"), bold=True))
    yield from (Item(printable(note)) for note in comparison.notes)
    if outcome.stale:
        yield Item("")
        yield Item(click.style(printable(f"Stale entries in {outcome.baseline}: remove them"), fg="red", bold=True))
        yield from (Item(f"  stale: {printable(entry_text(entry))}") for entry in outcome.stale)
    for name, groups in outcome.sections.items():
        yield from (Item(""), Item(click.style(f"{TITLES[name]} ({len(groups):,})", fg=_COLOURS[name], bold=True)))
        if outcome.is_summarised(name):
            for rule, members in by_rule(groups).items():
                several = f"{rule} ({len(members):,}): {_listed(_all_places(members), outcome)}"
                yield Item(f"  {several}") if members[1:] else _text_item(members[0], name, outcome)
            continue
        for sentence, members in by_verdict(groups):
            yield from (Item(""), Item(f"- {printable(sentence)}")) if sentence else ()
            yield from (_text_item(group, name, outcome) for group in members)


def _text_item(group: Group, name: Level, outcome: Outcome) -> Item:
    first = group.first
    rule, where = click.style(first.rule, fg=_COLOURS[name]), click.style(printable(group.heading), bold=True)
    details = [click.style(f"      {each}", dim=True) for each in _details(group, outcome, printable, printable)]
    return Item(f"  {rule} {where}: {printable(first.message)}", details)


def as_json(outcome: Outcome) -> Iterator[str]:
    groups = (group for groups in outcome.sections.values() for group in groups)
    causes = {id(change): index for index, group in enumerate(groups) for change in group.changes}

    def record(change: Change) -> dict[str, object]:
        file, line = _location(change, outcome)
        return {key: value for key, value in vars(change).items() if key != "position"} | {
            "witness": change.witness and vars(change.witness),
            "frame": change.frame and vars(change.frame),
            "file": file,
            "line": line,
            "cause": causes[id(change)],
            "level": level(change),
            "fails": id(change) in outcome.failing,
        }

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


def _location(change: Change, outcome: Outcome) -> tuple[str, int | None]:
    if change.position and (found := outcome.locate(change.position))[1]:
        return found
    return _file(outcome.comparison.file, outcome), None


def _file(path: str, outcome: Outcome) -> str:
    return outcome.locate(Position(path, ()))[0]


def _entities(words: str) -> str:
    return re.sub(r"[\\`*_\[\]|~$]", lambda match: f"&#{ord(match[0])};", html.escape(printable(words), quote=False))


def _code(words: str) -> str:
    return f"<code>{_entities(words)}</code>" if re.search(r"[`<>&|]|^$", words) else f"`{printable(words)}`"


def _prose(words: str) -> str:
    """GitHub makes links of mentions, issue numbers and addresses anywhere but in code."""
    return _code(words) if re.search(r"[@#]|://|www\.", words) else _entities(words)


def markdown(outcome: Outcome) -> Iterator[str]:
    cut = "\nThis was cut to fit a comment. `revgen diff --all` prints everything."
    items = list(_markdown_items(outcome))
    lines, is_whole = fitted(items, MAX_MARKDOWN_BYTES - len(cut) - 1, lambda line: len(line.encode()) + 1)
    yield from lines if is_whole else (*lines, cut)


def _markdown_items(outcome: Outcome) -> Iterator[Item]:
    comparison = outcome.comparison
    yield Item(f"## Changes from {_prose(comparison.old)} to {_prose(comparison.new)}\n\n{outcome.conclusion}")
    yield from (Item(f"\n{_prose(note)}") for note in comparison.notes)
    if outcome.stale:
        yield Item(f"\n### Stale entries in {_code(outcome.baseline)}\n")
        yield from (Item(f"- {_code(entry_text(entry))}") for entry in outcome.stale)
    for name, groups in outcome.sections.items():
        yield Item(f"\n### {TITLES[name]} ({len(groups):,})\n")
        if outcome.is_summarised(name):
            for rule, members in by_rule(groups).items():
                several = f"- `{rule}` ({len(members):,}): {_listed(_all_places(members), outcome, _code)}"
                yield Item(several) if members[1:] else _markdown_item(members[0], outcome)
            continue
        for sentence, members in by_verdict(groups):
            yield from [Item(f"\n**{_prose(sentence)}**\n")] if sentence else ()
            yield from (_markdown_item(group, outcome) for group in members)


def _markdown_item(group: Group, outcome: Outcome) -> Item:
    first = group.first
    line = f"- {_code(shorten(group.heading))}: {_prose(shorten(first.message, 1000))} (`{first.rule}`)"
    return Item(line, [f"  - {each}" for each in _details(group, outcome, _code, _prose)])


def _annotation(command: str, location: tuple[str, int | None], title: str, *lines: str) -> str:
    def escaped(words: str, special: str = "") -> str:
        return re.sub(f"[%{special}]", lambda match: f"%{ord(match[0]):02X}", printable(words))

    file, line = location
    message = "%0A".join(escaped(each) for each in lines if each)
    where = f"file={escaped(file, ':,')}" + (f",line={line}" if line else "")
    return f"::{command} {where},title={escaped(title, ':,')}::{message}"


def github(outcome: Outcome) -> Iterator[str]:
    """One annotation for each cause, at its first place. Errors come first, as GitHub shows only the first few."""
    for entry in outcome.stale:
        location = _file(outcome.baseline, outcome), None
        yield _annotation("error", location, "stale baseline entry", f"{entry_text(entry)} matches no change")
    shown = [(name, e) for name, groups in outcome.sections.items() if not outcome.is_summarised(name) for e in groups]
    for name, group in sorted(shown, key=lambda each: not outcome.fails(each[1])):
        first, harmless = group.first, name in ("compatible", "accepted", "ignored")
        yield _annotation(
            "error" if outcome.fails(group) else "notice" if harmless else "warning",
            _location(first, outcome),
            f"{first.rule} {group.heading}",
            f"{group.heading}: {first.message}",
            verdict(first),
            *_details(group, outcome, printable, printable),
        )
    location = _file(outcome.comparison.file, outcome), None
    yield from (_annotation("notice", location, "revgen diff", note) for note in outcome.comparison.notes)
    yield outcome.conclusion


FORMATS: dict[str, Callable[[Outcome], Iterator[str]]] = {
    "text": text,
    "json": as_json,
    "markdown": markdown,
    "github": github,
}
