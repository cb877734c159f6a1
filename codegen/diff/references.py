"""Which definitions refer to which."""

from ..model.revision import Definition, Revision
from ..model.types import Object
from ..model.walk import mentions, reachable


def references(revision: Revision) -> dict[str, list[str]]:
    return {name: list(mentions(definition.type)) for name, definition in revision.definitions.items()}


def referrers(graph: dict[str, list[str]]) -> dict[str, list[str]]:
    users: dict[str, list[str]] = {name: [] for name in graph}
    for name, targets in graph.items():
        for target in targets:
            users[target].append(name)
    return users


def unchanged(old: Revision, new: Revision) -> frozenset[str]:
    """Return the definitions that are equal in both revisions, and refer only to others that are."""

    def content(definition: Definition) -> object:
        if not (old.annotated and new.annotated):
            return definition.type
        fields = definition.type.fields if isinstance(definition.type, Object) else ()
        return definition.type, definition.annotations, [each.annotations for each in fields]

    edited = (
        name
        for name, definition in old.definitions.items()
        if name not in new.definitions or content(new.definitions[name]) != content(definition)
    )
    return frozenset(old.definitions).difference(reachable(edited, referrers(references(old)).__getitem__))
