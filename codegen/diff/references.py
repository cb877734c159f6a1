"""Which definitions refer to which."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

from ..model.revision import Revision
from ..model.types import Array, Object, Ref, Refined, Type, Unevaluated
from ..model.walk import parts, subjects

_Node = TypeVar("_Node", bound=Hashable)


def reachable(starts: Iterable[_Node], following: Callable[[_Node], Iterable[_Node]]) -> dict[_Node, None]:
    """Nearest first."""
    seen = dict.fromkeys(starts)
    todo = list(seen)
    for node in todo:
        for each in following(node):
            if each not in seen:
                seen[each] = None
                todo.append(each)
    return seen


def references(revision: Revision) -> dict[str, list[str]]:
    return {name: list(_mentioned(definition.type)) for name, definition in revision.definitions.items()}


def referrers(graph: dict[str, list[str]]) -> dict[str, list[str]]:
    users: dict[str, list[str]] = {name: [] for name in graph}
    for name, targets in graph.items():
        for target in targets:
            users[target].append(name)
    return users


def unchanged(old: Revision, new: Revision) -> frozenset[str]:
    """The definitions that are equal, as is all that they refer to."""
    edited = (
        name
        for name, definition in old.definitions.items()
        if name not in new.definitions or new.definitions[name].type != definition.type
    )
    return frozenset(old.definitions).difference(reachable(edited, referrers(references(old)).__getitem__))


def _mentioned(type_: Type) -> Iterator[str]:
    inner = list(parts(type_))
    match type_:
        case Ref(name):
            yield name
        case Array():
            inner += (each.type for each in type_.contains)
        case Object():
            inner.append(type_.keys)
    for rule in type_.rules if isinstance(type_, Object | Refined) else ():
        inner += subjects(rule)
        if isinstance(rule, Unevaluated):
            inner += (rule.type, *(each for cover in rule.covers for each in cover.contains))
    for each in inner:
        yield from _mentioned(each)
