"""Comparing every revision with what an earlier commit had, and a new revision with the one before it."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise

from ..config import Compatibility, Config
from ..diff import Side, compare
from ..diff.changes import DIRECTIONS, Change, Comparison, Rule
from ..diff.names import package_changes
from ..diff.notes import OPENAPI_NOTE
from ..lock import open_lock
from ..model.merged import Model
from .past import Past
from .revisions import load_and_lower
from .sides import configured_sides, side_of


def compare_against(config: Config, past: Past, compatibility: Compatibility) -> Comparison:
    lock = open_lock(config)
    lowered = {entry.name: load_and_lower(entry, config, lock) for entry in config.revisions}
    old, new = past.revisions(), {name: each.locked for name, each in lowered.items()}

    @cache
    def side(name: str) -> Side:
        return side_of(lowered[name], config) if lowered[name].source else configured_sides(config, [name])[0]

    changes, notes = list(_added_or_removed(list(old), list(new))), list(_notes_on_config(past, config))
    for name in (each for each in old if each in new and old[each] != new[each]):
        locked, source = past.from_schema(name)
        found = compare(Side(locked.revision, source), side(name), compatibility=compatibility, every_definition=True)
        changes += (replace(change, revision=name) for change in found.changes)
        notes += found.notes
    for before, name in pairwise(new) if old else ():
        if name not in old:
            found = compare(side(before), side(name), compatibility=compatibility)
            changes += (replace(change, revision=name, predecessor=before) for change in found.changes)
            notes += (f"Revision {name} is new, so it was compared with {before}.", *found.notes)
    notes += (OPENAPI_NOTE for each in new.values() if each.revision.openapi)
    before_all, after_all = ([each.revision for each in locked.values()] for locked in (old, new))

    @cache
    def models() -> tuple[Model, Model]:
        from ..align import align  # Most runs find nothing changed.

        return align(before_all, past.config or config), align(after_all, config)

    if past.config and (before_all != after_all or past.config.model_dump() != config.model_dump()):
        changes += package_changes(*models())
    if past.locked_extensions or (past.config and past.config.extensions):
        from .against_extensions import compare_extensions  # It imports the aligner too.

        for found in compare_extensions(config, lock, past, models, compatibility):
            changes += found.changes
            notes += found.notes
    file = os.path.relpath(config.file)
    return Comparison(past.commit.ref, "the working tree", tuple(changes), file, tuple(dict.fromkeys(notes)))


def _added_or_removed(old: list[str], new: list[str]) -> Iterator[Change]:
    for name in (each for each in old if each not in new):
        yield Change(Rule.REVISION_REMOVED, name, "", "revision removed", breaks=DIRECTIONS, source=True, revision=name)
    yield from (Change(Rule.REVISION_ADDED, name, "", "new revision", revision=name) for name in new if name not in old)


def _notes_on_config(past: Past, config: Config) -> Iterator[str]:
    if past.config and past.config.file != config.file:
        yield f"The config was {past.commit.label(past.config.file)}."
    elif not past.config and not past.revisions():
        yield (
            f"{past.commit.label(past.lock_file)} does not exist, nor does the config under any name, "
            "so every revision is new and none can have changed."
        )
