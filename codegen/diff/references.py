"""Which definitions refer to which."""

from ..model.revision import Revision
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
    edited = (
        name
        for name, definition in old.definitions.items()
        if name not in new.definitions or new.definitions[name].type != definition.type
    )
    return frozenset(old.definitions).difference(reachable(edited, referrers(references(old)).__getitem__))
