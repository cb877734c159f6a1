"""Regular expressions as automata, with the meaning that `re.search` gives them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import lru_cache, reduce
from re import _parser  # type: ignore[attr-defined]  # Only Python's own parser reads a pattern as validators do.
from typing import Any, TypeAlias

_MAX_NODES = 5000
_CATEGORIES = {"DIGIT": r"\d", "NOT_DIGIT": r"\D", "SPACE": r"\s", "NOT_SPACE": r"\S", "WORD": r"\w", "NOT_WORD": r"\W"}
# What may still follow once an anchor has been passed: anything, a last newline, or nothing.
_OPEN, _NEWLINE, _ENDED = range(3)

State: TypeAlias = frozenset[tuple[int, int]]


class Unsupported(Exception):
    """The pattern has a flag, a lookaround or a back-reference, or is too large."""


@lru_cache(maxsize=1024)
def automaton(pattern: str) -> Automaton | None:
    try:
        return Automaton(pattern)
    except Unsupported:
        return None


def matches(pattern: str, text: str) -> bool:
    """Unlike `re`, an automaton takes linear time, whatever the pattern."""
    if machine := automaton(pattern):
        return machine.accepts(reduce(machine.move, text, machine.start))
    return re.search(pattern, text) is not None


class Automaton:
    def __init__(self, pattern: str) -> None:
        parsed = _parser.parse(pattern)
        if parsed.state.flags != re.UNICODE:
            raise Unsupported
        self.edges: set[int] = set()
        """The code points at which some class of characters starts or stops."""
        self.categories = False
        self._reads: dict[int, tuple[Callable[[str], object], int]] = {}
        self._skips: list[list[tuple[int, str]]] = []
        self._moves: dict[tuple[State, str], State] = {}
        self._final = self._sequence(parsed, self._node())
        end = self._final = self._link(self._final)
        self._reads[end] = (lambda _: True, end)
        self.start = self._close([(0, _OPEN)], first=True)

    def accepts(self, state: State) -> bool:
        return any(node == self._final for node, _ in state)

    def move(self, state: State, char: str) -> State:
        if (state, char) not in self._moves:
            reached = [(0, _OPEN)]
            for node, left in state:
                allowed = left == _OPEN or (left == _NEWLINE and char == "\n")
                if allowed and node in self._reads and self._reads[node][0](char):
                    reached.append((self._reads[node][1], _OPEN if left == _OPEN else _ENDED))
            self._moves[state, char] = self._close(reached, first=False)
        return self._moves[state, char]

    def _close(self, reached: Iterable[tuple[int, int]], *, first: bool) -> State:
        seen = set(reached)
        todo = list(seen)
        for node, left in todo:
            for target, anchor in self._skips[node]:
                after = target, max(left, {"AT_END": _NEWLINE, "AT_END_STRING": _ENDED}.get(anchor, _OPEN))
                if after not in seen and (first or not anchor.startswith("AT_BEGINNING")):
                    seen.add(after)
                    todo.append(after)
        matched = self._final, _OPEN
        return frozenset([matched] if matched in seen else (each for each in seen if each[0] in self._reads))

    def _node(self) -> int:
        if len(self._skips) > _MAX_NODES:
            raise Unsupported
        self._skips.append([])
        return len(self._skips) - 1

    def _link(self, *sources: int, anchor: str = "") -> int:
        node = self._node()
        for source in sources:
            self._skips[source].append((node, anchor))
        return node

    def _sequence(self, items: Any, node: int) -> int:
        for operation, argument in items:
            node = self._item(operation.name, argument, self._link(node))
        return node

    def _item(self, operation: str, argument: Any, node: int) -> int:
        match operation:
            case "LITERAL" | "NOT_LITERAL" | "ANY" | "IN":
                end = self._node()
                self._reads[node] = (re.compile(self._class(operation, argument)).match, end)
                return end
            case "AT" if "BOUNDARY" not in argument.name:
                return self._link(node, anchor=argument.name)
            case "SUBPATTERN" if not argument[1] and not argument[2]:
                return self._sequence(argument[3], node)
            case "BRANCH":
                return self._link(*(self._sequence(each, node) for each in argument[1]))
            case "MAX_REPEAT" | "MIN_REPEAT":
                least, most, items = argument
                for _ in range(least):
                    node = self._link(self._sequence(items, node))
                exits = [self._link(node)]
                if most == _parser.MAXREPEAT:
                    self._skips[self._sequence(items, exits[0])].append((exits[0], ""))
                else:
                    for _ in range(most - least):
                        exits.append(self._link(self._sequence(items, exits[-1])))
                return self._link(*exits)
        raise Unsupported

    def _class(self, operation: str, argument: Any) -> str:
        match operation:
            case "ANY":
                return "."
            case "NEGATE":
                return "^"
            case "NOT_LITERAL":
                return f"[^{self._class('LITERAL', argument)}]"
            case "IN":
                return f"[{''.join(self._class(each.name, inner) for each, inner in argument)}]"
            case "CATEGORY":
                self.categories = True
                return _CATEGORIES[argument.name.removeprefix("CATEGORY_")]
        low, high = argument if operation == "RANGE" else (argument, argument)
        self.edges.update((low, high + 1))
        return f"\\U{low:08x}" if low == high else f"\\U{low:08x}-\\U{high:08x}"
