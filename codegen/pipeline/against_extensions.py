"""Comparing each extension with what an earlier commit had. It is compared inside the revisions that it applies to."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from ..align.extensions import link
from ..align.extensions.linking import Linked
from ..config import Compatibility, Config, ExtensionEntry
from ..diff import Side, compare
from ..diff.changes import DIRECTIONS, Change, Comparison, Rule
from ..errors import RevgenError
from ..files import find_schemas, read_bytes
from ..lock import Lock, Locked
from ..model.frames import add_frames
from ..model.merged import Model
from ..model.revision import Revision
from ..model.types import Object
from .extensions import lower_extension
from .past import Past


class _Version(NamedTuple):
    """An extension as one side has it."""

    config: Config
    number: int
    locked: Locked

    @property
    def entry(self) -> ExtensionEntry:
        return self.config.extensions[self.number]

    @property
    def revisions(self) -> list[str]:
        return [name for name in self.config.order if self.entry.covers(name, self.config.order)]

    def linked(self, model: Model, revisions: list[str]) -> list[Linked]:
        entries = [each for each in self.config.revisions if each.name in revisions]
        own = self.config.for_extension(self.number, revisions=entries)
        return link(self.locked.revision, self.entry, model, own)


def compare_extensions(
    config: Config, lock: Lock, past: Past, models: Callable[[], tuple[Model, Model]], compatibility: Compatibility
) -> Iterator[Comparison]:
    """`models` returns the protocol's old and new model."""
    numbers = {entry.name: number for number, entry in enumerate(config.extensions)}
    if past.config is None:
        for name in past.locked_extensions:
            cause = f"has the extension {name}, which cannot be compared without that commit's config"
            raise RevgenError(past.commit.label(past.lock_file), "", cause, "name it: --against GITREF:path.toml")
        return
    for number, entry in enumerate(past.config.extensions):
        if entry.name not in numbers:
            yield Comparison("", "", (_removed(entry.name, "extension removed"),))
            continue
        own_lock = Lock() if config.extensions[numbers[entry.name]].path else lock
        locked = lower_extension(numbers[entry.name], config, own_lock, read_bytes, find_schemas)
        old, new = _Version(past.config, number, past.extension(number)), _Version(config, numbers[entry.name], locked)
        for name in (each for each in old.revisions if each in config.order and each not in new.revisions):
            yield Comparison("", "", (_removed(entry.name, f"the extension no longer applies to {name}", name),))
        if old.locked != new.locked or old.entry != new.entry:
            yield _compare(old, new, models(), compatibility)


def _removed(extension: str, message: str, subject: str = "") -> Change:
    return Change(
        Rule.REVISION_REMOVED, extension, "", message, subject, breaks=DIRECTIONS, source=True, revision=extension
    )


def _compare(old: _Version, new: _Version, models: tuple[Model, Model], compatibility: Compatibility) -> Comparison:
    revisions = [name for name in new.revisions if name in old.revisions]
    old_model, new_model = models
    after = {each.revision.name: each for each in new.linked(new_model, revisions)}
    try:
        # With the same protocol on both sides, its own changes are not reported a second time.
        before, old_model = old.linked(new_model, revisions), new_model
    except RevgenError:
        before = old.linked(old_model, revisions)  # It uses something that the protocol no longer has.
    changes: dict[object, Change] = {}
    notes: list[str] = []
    for was in before:
        now = after[was.revision.name]
        sides = _side(old, was, old_model, now.additions), _side(new, now, new_model, was.additions)
        found = compare(*sides, compatibility=compatibility, every_definition=True)
        notes += found.notes
        for each in found.changes:
            key = each.rule, each.type, each.path, each.subject, each.message, each.breaks
            changes.setdefault(key, replace(each, revision=new.entry.name))
    return Comparison("", "", tuple(changes.values()), notes=tuple(notes))


def _side(version: _Version, linked: Linked, model: Model, other_additions: Mapping[str, str]) -> Side:
    """A record that both sides add to the same class is compared by its name. Any other is put into that class."""
    additions = {owner: name for owner, name in linked.additions.items() if other_additions.get(owner) != name}
    revision = _with_added_fields(linked.revision, additions, model)
    annotated = revision.annotated and version.locked.revision.annotated
    return Side(replace(revision, annotated=annotated), parties=version.config.senders)


def _with_added_fields(revision: Revision, additions: Mapping[str, str], model: Model) -> Revision:
    classes = next(view.classes for view in model.views if view.revision.name == revision.name)
    definitions = {name: each for name, each in revision.definitions.items() if each.origin != "frame"}
    for name, definition in definitions.items():
        if isinstance(shape := definition.type, Object) and classes.get(name) in additions:
            added = revision.shape(additions[classes[name]])
            fields = tuple(field for _, field in sorted((added.by_key | shape.by_key).items()))
            definitions[name] = replace(definition, type=replace(shape, fields=fields))
    return add_frames(replace(revision, definitions=definitions))
