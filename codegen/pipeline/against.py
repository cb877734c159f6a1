"""Comparing every revision with what an earlier commit had."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ..config import Config
from ..diff import Side, compare
from ..diff.changes import DIRECTIONS, Change, Comparison, Rule
from ..diff.names import package_changes
from ..errors import RevgenError
from ..files import FindSchemas, decode_text, find_schemas, read_bytes
from ..load import parse_config
from ..lock import lock_path, open_lock, read_lock
from ..model.revision import Revision
from .git import Commit
from .revisions import load_and_lower


def compare_against(config: Config, ref: str) -> Comparison:
    commit = Commit(ref, config.file.parent)
    past = _past_config(commit, config)
    lock = lock_path(config)
    before: list[Revision] = []
    if (locked := commit.find(lock)) is not None:
        before = [each.revision for each in read_lock(locked.decode(errors="replace"), commit.label(lock))]
    elif past and all(entry.path for entry in past.revisions):
        before = _revisions(past, commit.read, commit.find_schemas)
    after = _revisions(config, read_bytes, find_schemas)
    old, new = ({each.name: each for each in revisions} for revisions in (before, after))
    changes = []
    for name in old | new:
        if name not in new:
            changes.append(
                Change(
                    Rule.REVISION_REMOVED, name, "", "revision removed", breaks=DIRECTIONS, source=True, revision=name
                )
            )
        elif name not in old:
            changes.append(Change(Rule.REVISION_ADDED, name, "", "new revision", revision=name))
        elif old[name] != new[name]:
            found = compare(Side(old[name]), Side(new[name], parties=config.senders), every_definition=True)
            changes += (replace(change, revision=name) for change in found.changes)
    if past and before and (before != after or past != config):
        from ..align import align  # Most runs find nothing changed.

        changes += package_changes(align(before, past), align(after, config))
    note = f"{commit.label(lock)} does not exist, so every revision is new and none can have changed."
    return Comparison(ref, "the working tree", tuple(changes), os.path.relpath(lock), () if before else (note,))


def _revisions(config: Config, read: Callable[[Path], bytes], find: FindSchemas) -> list[Revision]:
    lock = open_lock(config, read)
    return [load_and_lower(entry, config, lock, read, find).locked.revision for entry in config.revisions]


def _past_config(commit: Commit, config: Config) -> Config | None:
    data, label = commit.find(config.file), commit.label(config.file)
    try:
        return parse_config(decode_text(data, label), config.file) if data else None
    except RevgenError as error:
        raise RevgenError(label, error.pointer, error.cause, "compare with a commit whose config is valid") from None
