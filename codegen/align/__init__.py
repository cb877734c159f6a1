"""Align: decide which types are the same across revisions, and merge them."""

from collections.abc import Sequence

from ..config import Config
from ..model.merged import Model
from ..model.revision import Revision, spellings
from .bases import add_bases
from .classes import merge_classes
from .config_names import check_names
from .names import choose_names
from .places import Aligner
from .policy import Policies, Selector
from .version_free import VersionFreeTypes
from .views import record_classes, view_of


def align(revisions: Sequence[Revision], config: Config) -> Model:
    """Merge revisions, given oldest first, into one model."""
    revisions, final_names = choose_names(revisions, config)
    by_spelling = final_names | spellings(each for revision in revisions for each in revision.definitions.values())
    aligner = Aligner(config, [[by_spelling.get(name, name) for name in group] for group in config.names.same])
    aligned = [aligner.add(revision) for revision in reversed(revisions)][::-1]
    shapes = aligner.shapes
    keys = {
        name: frozenset(key for working, each in found for key in working.shape(each).by_key)
        for name, found in shapes.items()
    }
    class_of = {name: each for working in aligned for name, each in working.classes.items()}
    class_of.update((name, name) for name in keys)
    class_of = {old: class_of[name] for old, name in by_spelling.items() if name in class_of} | class_of
    selector = Selector(config, keys, class_of)
    check_names(revisions, config, by_spelling, aligner, selector)
    policies, held = Policies(config, selector), record_classes(shapes)
    views = tuple(view_of(working, policies, held) for working in aligned)
    types = VersionFreeTypes(views, shapes)
    never_foreign = frozenset(selector.class_named(name, "never_foreign") for name in config.never_foreign)
    classes = add_bases(merge_classes(views, types, config, selector), types.aliases, views)
    return Model(tuple(revisions), views, classes, types.aliases, never_foreign)
