"""The set of generated functions: asking for one, sharing those that come out equal, and naming them."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ...naming import revision_slug
from ..text import environment
from .plans import Plan

Module: TypeAlias = Literal["_checks", "_decoders", "_encoders"]

# `literal` escapes NUL, so no text from a schema can look like a call.
_CALL = re.compile(r"\0(\d+)\0")


@dataclass
class Function:
    module: Module
    stem: str
    revision: str
    plan: Callable[[], Plan]
    body: str = ""


class Functions:
    def __init__(self) -> None:
        self._all: list[Function] = []
        self._by_key: dict[Hashable, str] = {}
        self._unplanned: deque[Function] = deque()
        self._names: list[str] = []

    def ask(self, key: Hashable, module: Module, stem: str, revision: str, plan: Callable[[], Plan]) -> str:
        """A stand-in for the function's name. It is planned later, so types may be recursive."""
        if key not in self._by_key:
            self._by_key[key] = f"\0{len(self._all)}\0"
            self._all.append(Function(module, stem, revision, plan))
            self._unplanned.append(self._all[-1])
        return self._by_key[key]

    def finish(self, order: list[str]) -> dict[Module, dict[str, str]]:
        """The body of each distinct function, by module and name."""
        macros = environment().get_template("codecs/functions.jinja").module
        bodies: dict[Plan, str] = {}
        while self._unplanned:
            function = self._unplanned.popleft()
            if (plan := function.plan()) not in bodies:
                bodies[plan] = getattr(macros, type(plan).__name__.lower())(plan)
            function.body = bodies[plan]
        groups = self._equal_groups()
        position = {revision: index for index, revision in enumerate(order)}
        firsts: dict[int, Function] = {}
        ranked = sorted(
            zip(groups, self._all, strict=True), key=lambda each: (position[each[1].revision], each[1].stem)
        )
        for group, function in ranked:
            firsts.setdefault(group, function)
        names = _names(firsts)
        self._names = [names[group] for group in groups]
        modules: dict[Module, dict[str, str]] = defaultdict(dict)
        for group, function in sorted(firsts.items(), key=lambda each: names[each[0]]):
            modules[function.module][names[group]] = self.spell(function.body)
        return modules

    def spell(self, text: str) -> str:
        """Put names in place of the stand-ins, once finished."""
        return _CALL.sub(lambda call: self._names[int(call[1])], text)

    def _equal_groups(self) -> list[int]:
        """Functions are equal if their text is, and their callees are in turn. Split groups until that holds."""
        callees = [[int(each) for each in _CALL.findall(function.body)] for function in self._all]
        groups = _numbered([(function.module, _CALL.sub("\0", function.body)) for function in self._all])
        while True:
            finer = _numbered(
                [(own, *(groups[i] for i in called)) for own, called in zip(groups, callees, strict=True)]
            )
            if finer == groups:
                return groups
            groups = finer


def _numbered(keys: list[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(key, len(numbers)) for key in keys]


def _names(firsts: dict[int, Function]) -> dict[int, str]:
    """The oldest form of a function has the plain name, so that a new revision renames nothing."""
    names: dict[int, str] = {}
    oldest: dict[str, str] = {}
    used: Counter[str] = Counter()
    for group, function in firsts.items():
        name = function.stem
        if oldest.setdefault(name, function.revision) != function.revision:
            name = f"{name}_{revision_slug(function.revision)}"
        used[name] += 1
        # No stem has two underscores in a row.
        names[group] = name if used[name] == 1 else f"{name}__{used[name]}"
    return names
