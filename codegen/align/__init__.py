"""Align: decide which types are the same across revisions, and merge them."""

from collections.abc import Sequence

from ..config import Config
from ..model.merged import Model
from ..model.revision import Revision, spellings
from .bases import add_bases
from .classes import merge_classes
from .conditions import Conditions
from .config_names import check_names
from .names import choose_names
from .places import Aligner
from .plain_objects import adopt_plain_objects
from .policy import Policies, Selector
from .version_free import VersionFreeTypes
from .versions import find_versions
from .views import field_policies, kinds_by_key, view_of


def align(revisions: Sequence[Revision], config: Config) -> Model:
    """Merge revisions, given oldest first, into one model."""
    named = choose_names(revisions, config)
    revisions = [each.revision for each in named]
    conditions = [Conditions(revision, config) for revision in revisions]
    prepared = choose_names([each.revision for each in conditions], config, settled=revisions)
    final_names = {old: new for each in named for old, new in each.names.items()}
    by_spelling = final_names | spellings(each for one in prepared for each in one.revision.definitions.values())
    aligner = Aligner(config, [[by_spelling.get(name, name) for name in group] for group in config.names.same])
    aligned = [
        aligner.add(revision, {names.get(name, name): keys for name, keys in own.conditional.items()})
        for (revision, names), own in zip(reversed(prepared), reversed(conditions), strict=True)
    ][::-1]
    keys = kinds_by_key(aligned)
    class_of = {name: each for working in aligned for name, each in working.classes.items()}
    class_of |= {
        name: each.classes[record]
        for each in aligned
        for name, record in each.own_records.items()
        if record in each.classes
    }
    class_of.update((name, name) for name in keys)
    class_of = {old: class_of[name] for old, name in by_spelling.items() if name in class_of} | class_of
    selector = Selector(config, {name: frozenset(each) for name, each in keys.items()}, class_of)
    check_names([each.revision for each in prepared], config, by_spelling, aligner, selector)
    policies = Policies(config, selector)
    adopt_plain_objects(aligned, [field_policies(each, policies) for each in aligned])
    versions = find_versions(aligned, config)
    views = tuple(view_of(working, policies, keys, own) for working, own in zip(aligned, versions, strict=True))
    types = VersionFreeTypes(views, keys, [each.own_records for each in aligned])
    never_foreign = frozenset(selector.class_named(name, "never_foreign") for name in config.never_foreign)
    classes = add_bases(merge_classes(views, types, config, selector), types.aliases, views)
    return Model(tuple(revisions), views, classes, types.aliases, never_foreign)
