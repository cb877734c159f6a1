"""`revgen.lock` as text: JSON, laid out with a line for each field."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..config import Config
from ..errors import RevgenError
from ..files import content_hash, read_bytes
from ..model.revision import Revision
from .lines import Entries, Line, Lines, from_lines, to_lines
from .ranges import Ranges

FORMAT = 1


@dataclass(frozen=True)
class Locked:
    revision: Revision
    inputs: str = ""
    """The hash of everything that the revision was lowered from."""
    files: tuple[str, ...] = ()
    """The local files that it was lowered from, by their paths from the config's folder."""
    urls: tuple[str, ...] = ()
    """The URLs that its references name."""


@dataclass(frozen=True)
class Lock:
    revisions: Mapping[str, Locked] = field(default_factory=dict)
    damage: str = ""
    """Why the file could not be used, if it is damaged."""
    extensions: Mapping[str, Locked] = field(default_factory=dict)
    """The schema of each, lowered as if it were a revision."""


class _DamagedLock(RevgenError):
    """The lock cannot be read, but it can be rebuilt from the schemas."""


def lock_path(config: Config) -> Path:
    return config.file.with_suffix(".lock")


def open_lock(config: Config, read: Callable[[Path], bytes] = read_bytes) -> Lock:
    """Read a config's lock. A missing or damaged file gives a lock without revisions."""
    path = lock_path(config)
    try:
        text = read(path).decode(errors="replace")
    except RevgenError:
        return Lock()
    try:
        return parse_lock(text, str(path)) if text else Lock()
    except _DamagedLock as error:
        return Lock(damage=f"{path} {error.cause}")


def write_lock(
    locked: Sequence[Locked], classes: Sequence[Mapping[str, str]] = (), extensions: Sequence[Locked] = ()
) -> str:
    """`classes` has each revision's map from definition to class. It is written for review, and never read."""
    content = _content(locked)
    content["aligned"] = _merge([_aligned(each) for each in classes], Ranges([each.revision.name for each in locked]))
    if extensions:
        content["extensions"] = {each.revision.name: _content([each]) for each in extensions}
    sections = [f'"format": {FORMAT}', f'"checksum": "{content_hash(content)}"']
    sections += [f'"{key}": {_layout(value, "  ")}' for key, value in content.items()]
    return "{\n  " + ",\n  ".join(sections) + "\n}\n"


def _content(locked: Sequence[Locked]) -> dict[str, Any]:
    ranges = Ranges([each.revision.name for each in locked])
    lines = [to_lines(each.revision) for each in locked]
    return {
        "revisions": [
            {**own.head, "inputs": each.inputs}
            | {key: list(value) for key, value in (("files", each.files), ("urls", each.urls)) if value}
            for each, own in zip(locked, lines, strict=True)
        ],
        "methods": _merge([each.methods for each in lines], ranges),
        "types": _merge([each.types for each in lines], ranges),
    }


def read_lock(text: str, label: str) -> list[Locked]:
    return list(parse_lock(text, label).revisions.values())


def parse_lock(text: str, label: str) -> Lock:
    try:
        content = json.loads(text.removeprefix("\ufeff"))
        version, checksum = content.pop("format"), content.pop("checksum", None)
        if version > FORMAT:
            raise RevgenError(label, "/format", f"is newer than format {FORMAT}, which this reads", "upgrade revgen")
        if checksum != content_hash(content):
            raise ValueError
        extensions = {name: _locked(each)[name] for name, each in content.get("extensions", {}).items()}
        return Lock(_locked(content), extensions=extensions)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        cause = "is not a lock as revgen wrote it: it was edited, merged or cut short"
        raise _DamagedLock(label, "", cause, "restore it, or run `revgen generate` with the schemas at hand") from None


def _locked(content: Mapping[str, Any]) -> dict[str, Locked]:
    ranges = Ranges([head["name"] for head in content["revisions"]])
    lines = [Lines(head) for head in content["revisions"]]
    _split(content["methods"], [each.methods for each in lines], ranges)
    _split(content["types"], [each.types for each in lines], ranges)
    return {
        head["name"]: Locked(
            from_lines(each), head["inputs"], tuple(head.get("files", ())), tuple(head.get("urls", ()))
        )
        for each, head in zip(lines, content["revisions"], strict=True)
    }


def may_be_lock(text: str) -> bool:
    """Whether a file is blank or a lock, however damaged, rather than another program's."""
    return not text.strip() or bool(re.search(r'"(checksum|inputs)": *"[0-9a-f]{64}"', text))


def _aligned(classes: Mapping[str, str]) -> Entries:
    entries: Entries = defaultdict(list)
    for definition, name in sorted(classes.items()):
        if definition != name:
            entries[name].append({"definition": definition})
    return entries


def _merge(revisions: list[Entries], ranges: Ranges) -> Entries:
    """Merge equal lines. `in` lists a line's revisions, unless it is in all (for a field: all that have its type)."""
    merged: Entries = {}
    for name in sorted({name for entries in revisions for name in entries}):
        shared: dict[str, tuple[Line, set[int]]] = {}
        for index, entries in enumerate(revisions):
            for line in entries.get(name, ()):
                shared.setdefault(json.dumps(line), (line, set()))[1].add(index)
        with_type = sum(name in entries for entries in revisions)
        merged[name] = [
            line
            if len(where) == (with_type if "key" in line else len(revisions))
            else {**line, "in": ranges.write(where)}
            for line, where in sorted(shared.values(), key=lambda each: ("key" in each[0], each[0].get("key", "")))
        ]
    return merged


def _split(merged: Entries, revisions: list[Entries], ranges: Ranges) -> None:
    for name, lines in merged.items():
        for line in lines:
            implied = [index for index, entries in enumerate(revisions) if "key" not in line or name in entries]
            for index in ranges.read(line.pop("in")) if "in" in line else implied:
                revisions[index][name].append(line)


def _layout(value: Any, indent: str) -> str:
    inner = f"{indent}  "
    if isinstance(value, dict):
        rows, ends = [f"{json.dumps(name)}: {_layout(lines, inner)}" for name, lines in value.items()], "{}"
    else:
        rows, ends = [json.dumps(line) for line in value], "[]"
    return f"{ends[0]}\n{inner}" + f",\n{inner}".join(rows) + f"\n{indent}{ends[1]}" if rows else ends
