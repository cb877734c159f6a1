"""Align: decide which types are the same across revisions, and merge them."""

from collections.abc import Sequence

from ..config import Config
from ..model.merged import Model
from ..model.revision import Revision
from .classes import merge_classes
from .free_types import FreeTypes
from .places import Aligner
from .policy import Policies, Selector
from .views import record_classes, view_of


def align(revisions: Sequence[Revision], config: Config) -> Model:
    """Merge revisions, given oldest first."""
    aligner = Aligner(config.names.same)
    drafts = [aligner.add(revision) for revision in reversed(revisions)][::-1]
    shapes = aligner.shapes
    keys = {
        name: frozenset(key for draft, each in found for key in draft.shape(each).by_key)
        for name, found in shapes.items()
    }
    spellings = {name: each for draft in drafts for name, each in draft.classes.items()} | {each: each for each in keys}
    selector = Selector(config, keys, spellings)
    for index, group in enumerate(config.names.same):
        for name in group:
            selector.class_named(name, f"/names/same/{index}")
    policies, held = Policies(config, selector), record_classes(shapes)
    views = tuple(view_of(draft, policies, held) for draft in drafts)
    free = FreeTypes(views, shapes)
    never_foreign = frozenset(selector.class_named(name, "/never_foreign") for name in config.never_foreign)
    return Model(tuple(revisions), views, merge_classes(views, free, config, selector), free.aliases, never_foreign)
