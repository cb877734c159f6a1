"""Align: decide which types are the same across revisions, and merge them."""

from collections.abc import Sequence

from ..config import Config
from ..model.merged import Model
from ..model.revision import Revision, spellings
from .classes import merge_classes
from .free_types import FreeTypes
from .leftovers import check_names
from .places import Aligner
from .policy import Policies, Selector
from .views import record_classes, view_of


def align(revisions: Sequence[Revision], config: Config) -> Model:
    """Merge revisions, given oldest first."""
    spelt = spellings(each for revision in revisions for each in revision.definitions.values())
    aligner = Aligner(config, [[spelt.get(name, name) for name in group] for group in config.names.same])
    drafts = [aligner.add(revision) for revision in reversed(revisions)][::-1]
    shapes = aligner.shapes
    keys = {
        name: frozenset(key for draft, each in found for key in draft.shape(each).by_key)
        for name, found in shapes.items()
    }
    owners = {name: each for draft in drafts for name, each in draft.classes.items()} | {each: each for each in keys}
    selector = Selector(config, keys, {old: owners[name] for old, name in spelt.items() if name in owners} | owners)
    check_names(revisions, config, spelt, aligner, selector)
    policies, held = Policies(config, selector), record_classes(shapes)
    views = tuple(view_of(draft, policies, held) for draft in drafts)
    free = FreeTypes(views, shapes)
    never_foreign = frozenset(selector.class_named(name, "never_foreign") for name in config.never_foreign)
    return Model(tuple(revisions), views, merge_classes(views, free, config, selector), free.aliases, never_foreign)
