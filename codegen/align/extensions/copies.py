"""Telling an extension's own definitions from the copies that a bundled schema holds."""

from collections.abc import Mapping, Sequence

from ...model.renaming import with_names, with_references
from ...model.revision import ROOT, Revision, spellings
from ...model.types import Object, Type
from ...model.walk import constants, mentions, reachable


def has_tag(shape: Object, revision: Revision) -> bool:
    return any(shape.by_key[key].required for key in constants(shape, revision.resolve))


def equal_definitions(extension: Revision, revision: Revision, listed: Sequence[str]) -> dict[str, str]:
    """The definitions that have the name and the type of one of the revision's, given that the `listed` ones do."""
    in_revision = spellings(revision.definitions.values())
    equal = {name: in_revision[name] for name in extension.definitions if name in in_revision and name != ROOT}

    def is_equal(name: str) -> bool:
        own = extension.definitions[name]
        renamed = with_references(own.type, lambda each: equal.get(each, ""))
        return own.source_name in listed or name in listed or renamed == revision.definitions[equal[name]].type

    while differing := [name for name in equal if not is_equal(name)]:
        for name in differing:
            del equal[name]
    return equal


def without_copied_arms(extension: Revision) -> Revision:
    """A bundled schema repeats a tagged record wherever a union has it. Make each union refer to one definition."""
    originals: dict[Type, str] = {}
    names = {}
    definitions = extension.definitions.values()
    for each in sorted(definitions, key=lambda each: (each.origin != "schema", not each.renamed, len(each.name))):
        if isinstance(each.type, Object) and has_tag(each.type, extension):
            original = originals.setdefault(each.type, each.name)
            names[each.name] = original if each.origin == "inline" else each.name
    return with_names(extension, dict(sorted(names.items(), key=lambda pair: pair[0] != pair[1])))


def own_definitions(extension: Revision, shared: Mapping[str, str]) -> list[str]:
    """All but the shared definitions, and what only those use."""

    def used_by(name: str) -> list[str]:
        return list(mentions(extension.definitions[name].type))

    behind_shared = reachable(shared, used_by)
    roots = [
        name
        for name, each in extension.definitions.items()
        if each.origin == "schema" and name not in behind_shared and (name != ROOT or each.is_class)
    ]
    return sorted(reachable(roots, lambda name: [each for each in used_by(name) if each not in shared]))
