"""Comparing every revision with what an earlier commit had."""

import os
from dataclasses import replace

from ..config import Config
from ..errors import RevgenError
from ..files import decode_text
from ..load import parse_config
from ..lock import lock_path, read_lock, revisions_of
from ..model.revision import Revision
from .changes import DIRECTIONS, Change, Comparison, Rule
from .compare import compare
from .git import Commit
from .names import package_changes
from .side import Side


def compare_against(config: Config, ref: str) -> Comparison:
    commit = Commit(ref, config.file.parent)
    past = _past_config(commit, config)
    lock = lock_path(config)
    before: tuple[Revision, ...] = ()
    if (locked := commit.find(lock)) is not None:
        before = read_lock(locked.decode(errors="replace"), commit.label(lock))
    elif past and all(entry.path for entry in past.revisions):
        before = revisions_of(past, read=commit.read)
    after = revisions_of(config)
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


def _past_config(commit: Commit, config: Config) -> Config | None:
    data, label = commit.find(config.file), commit.label(config.file)
    try:
        return parse_config(decode_text(data, label), config.file) if data else None
    except RevgenError as error:
        raise RevgenError(label, error.pointer, error.cause, "compare with a commit whose config is sound") from None
