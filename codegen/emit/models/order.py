"""The order in which declarations can be executed, and the names that they can then use."""

import builtins
from collections.abc import Iterator, Mapping, Sequence

from .declarations import Declaration, Declarations

Graph = Mapping[str, Sequence[str]]


def cycles(graph: Graph) -> list[list[str]]:
    """The strongly connected components, each after those that it needs (Kosaraju's, without recursion)."""
    users: dict[str, list[str]] = {name: [] for name in graph}
    for name, needs in graph.items():
        for each in needs:
            users[each].append(name)
    seen: set[str] = set()
    finished = [each for name in reversed(list(graph)) for each in _finish(name, users, seen)]
    seen = set()
    return [group for name in reversed(finished) if (group := sorted(_finish(name, graph, seen)))]


def _finish(start: str, graph: Graph, seen: set[str]) -> Iterator[str]:
    """The unseen nodes that `start` reaches, in depth-first post-order."""
    stack = [] if start in seen else [(start, iter(graph[start]))]
    seen.add(start)
    while stack:
        following = next((each for each in stack[-1][1] if each not in seen), None)
        if following is None:
            yield stack.pop()[0]
        else:
            seen.add(following)
            stack.append((following, iter(graph[following])))


def groups(declarations: Declarations) -> list[list[str]]:
    """Declarations that need each other, each group after those that it needs.

    Within a group the classes come first, as they can name what follows them and a plain alias cannot.
    """
    found = []
    for group in cycles({name: each.needs for name, each in declarations.items()}):
        aliases = dict.fromkeys(name for name in group if not declarations[name].is_class)
        classes = sorted(
            (name for name in group if name not in aliases), key=lambda name: len(declarations[name].bases)
        )
        among = {name: [each for each in declarations[name].needs if each in aliases] for name in aliases}
        found.append(classes + [name for cycle in cycles(among) for name in cycle])
    return found


def forward_references(ordered: Sequence[Declaration]) -> dict[str, set[str]]:
    """For each declaration of a module, those that it names before they are defined."""
    positions = {each.name: index for index, each in enumerate(ordered)}
    return {
        each.name: {name for name in each.needs if positions.get(name, -1) >= index}
        for index, each in enumerate(ordered)
    }


def hidden_names(ordered: Sequence[Declaration]) -> set[str]:
    """The names under which an annotation would not find a declaration.

    An attribute hides a type of the same name, which happens in scripts without case. A forward reference to
    `Warning` finds the builtin.
    """
    forward = {name for names in forward_references(ordered).values() for name in names}
    return {member.name for each in ordered for member in each.members} | forward.intersection(dir(builtins))
