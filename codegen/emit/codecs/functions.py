"""The set of generated functions: asking for one, sharing those that come out equal, and naming them."""

from collections import deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import is_dataclass, replace

from ...naming import revision_slug
from ..models.order import cycles
from .expressions import Function
from .plans import Container, Plan, WriteObject


class Functions:
    def __init__(self) -> None:
        self._by_key: dict[Hashable, Function] = {}
        self._unplanned: deque[tuple[Function, Callable[[], Plan]]] = deque()

    def request(self, key: Hashable, function: Function, plan: Callable[[], Plan]) -> Function:
        """The function that was first asked for under this key. It is planned later, so types may be recursive."""
        if key not in self._by_key:
            self._by_key[key] = function
            self._unplanned.append((function, plan))
        return self._by_key[key]

    def finish(self, revisions: list[str]) -> tuple[dict[Function, Plan], dict[Function, str]]:
        """The plan of each distinct function, in the order of their names; and the name of every function."""
        plans: dict[Function, Plan] = {}
        while self._unplanned:
            function, plan = self._unplanned.popleft()
            plans[function] = plan()
        callees: dict[Function, list[Function]] = {each: [] for each in plans}
        outlines = {each: (each.module, _outline(plan, callees[each])) for each, plan in plans.items()}
        groups = _equal_groups(outlines, callees)
        position = {revision: index for index, revision in enumerate(revisions)}
        oldest: dict[int, Function] = {}
        for function in sorted(plans, key=lambda each: (position[each.revision], each.variant, each.stem)):
            oldest.setdefault(groups[function], function)
        names = _names(list(oldest.values()))
        distinct = {function: plans[function] for function in sorted(names, key=names.__getitem__)}
        every_name = {function: names[oldest[group]] for function, group in groups.items()}
        graph = {names[function]: [every_name[each] for each in callees[function]] for function in distinct}
        recursive = {name for group in cycles(graph) for name in group if group[1:] or name in graph[name]}
        for function in distinct:
            if function.module == "_encoders" and names[function] in recursive:
                distinct[function] = _counting_depth(distinct[function])
        return distinct, every_name


def _counting_depth(plan: Plan) -> Plan:
    """A caller's value may hold itself, so each object or array that an encoder can come back to is counted."""
    if isinstance(plan, WriteObject) or (isinstance(plan, Container) and plan.wrong_type):
        return replace(plan, is_recursive=True)
    return plan


def _equal_groups(
    outlines: Mapping[Function, Hashable], callees: dict[Function, list[Function]]
) -> dict[Function, int]:
    """Functions are equal if their outlines are, and their callees are in turn. Split groups until that holds."""
    groups = _numbered(outlines)
    while True:
        finer = _numbered({each: (groups[each], *(groups[callee] for callee in callees[each])) for each in groups})
        if finer == groups:
            return groups
        groups = finer


def _outline(node: object, callees: list[Function]) -> Hashable:
    """A plan without the generated functions that it calls, which are added to `callees` in order."""
    if isinstance(node, Function):
        callees.append(node)
        return Function
    if isinstance(node, tuple):
        return tuple(_outline(each, callees) for each in node)
    if isinstance(node, str) or not is_dataclass(node):
        return node
    return type(node).__name__, _outline(tuple(vars(node).values()), callees)


def _numbered(keys: Mapping[Function, Hashable]) -> dict[Function, int]:
    numbers: dict[Hashable, int] = {}
    return {function: numbers.setdefault(key, len(numbers)) for function, key in keys.items()}


def _names(functions: Sequence[Function]) -> dict[Function, str]:
    """Given oldest first. The oldest form of a function has the plain name, so that a new revision renames nothing."""
    taken: dict[str, Function] = {}
    first_revision: dict[str, str] = {}
    for function in functions:
        is_later = first_revision.setdefault(function.stem, function.revision) != function.revision
        suffix = f"_{revision_slug(function.revision)}" if is_later else ""
        name = function.stem + suffix
        if name in taken and function.variant:
            name = f"{function.stem}_{function.variant}{suffix}"
        while name in taken:  # Two places of the schema differ only in case or punctuation.
            name += "_"
        taken[name] = function
    return {function: name for name, function in taken.items()}
