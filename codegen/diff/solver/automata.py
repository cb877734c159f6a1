"""Patterns as automata, so that the solver can search for a string that some patterns match and others do not."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from re import _parser  # type: ignore[attr-defined]  # It gives the groups and repeats, which ECMA-262 writes alike.
from typing import Any, TypeAlias

from ...from_runtime import tokens
from .characters import contains

_MAX_NODES = 5000
_OPERATOR = re.compile(r"[$^|*+?()]|\{.+|\(\?:")
_NAMED_GROUP = re.compile(r"\(\?P?<\w+>")
_UNSUPPORTED = re.compile(r"\(\?|\\[1-9bBk]")
_FIRST_PLACEHOLDER = 0x100

State: TypeAlias = frozenset[tuple[int, bool]]
"""Each node that has been reached, and whether a `$` was passed on the way, so that the string must end."""


class Unsupported(Exception):
    """The pattern has a flag, a lookaround, a word boundary or a back-reference, or is too large."""


@lru_cache(maxsize=1024)
def automaton(pattern: str) -> Automaton | None:
    try:
        return Automaton(pattern)
    except (Unsupported, re.error, OverflowError):
        return None


class Automaton:
    def __init__(self, pattern: str) -> None:
        self.classes: list[str] = []
        """The parts of the pattern that match one character, such as `a`, `.` or `[^\\d]`."""
        self._reads: dict[int, tuple[list[str], int]] = {}
        self._skips: list[list[tuple[int, str]]] = []
        self._moves: dict[tuple[State, str], State] = {}
        parsed = _parser.parse("".join(map(self._for_parser, tokens(pattern))))
        self._final = self._link(self._sequence(parsed, self._node()))
        self._reads[self._final] = (["[^]"], self._final)
        self.start = self._close([(0, False)], first=True)

    def accepts(self, state: State) -> bool:
        return any(node == self._final for node, _ in state)

    def move(self, state: State, char: str) -> State:
        if (state, char) not in self._moves:
            reached = [(0, False)]
            for node, ended in state:
                classes, target = self._reads[node]
                if not ended and any(contains(each, char) for each in classes):
                    reached.append((target, False))
            self._moves[state, char] = self._close(reached, first=False)
        return self._moves[state, char]

    def _for_parser(self, token: str) -> str:
        """Python would read a class in its own way, so it sees a placeholder for each."""
        if _OPERATOR.fullmatch(token):
            return token
        if _NAMED_GROUP.fullmatch(token):
            return "("
        if _UNSUPPORTED.match(token):
            raise Unsupported
        if token not in self.classes:
            self.classes.append(token)
        return chr(_FIRST_PLACEHOLDER + self.classes.index(token))

    def _close(self, reached: Iterable[tuple[int, bool]], *, first: bool) -> State:
        seen = set(reached)
        todo = list(seen)
        for node, ended in todo:
            for target, anchor in self._skips[node]:
                after = target, ended or anchor == "AT_END"
                if after not in seen and (first or anchor != "AT_BEGINNING"):
                    seen.add(after)
                    todo.append(after)
        matched = self._final, False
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
            case "LITERAL" | "IN":
                # The parser turns `a|b` into `[ab]`.
                codes = [argument] if operation == "LITERAL" else [code for _, code in argument]
                self._reads[node] = [self.classes[code - _FIRST_PLACEHOLDER] for code in codes], self._node()
                return self._reads[node][1]
            case "AT":
                return self._link(node, anchor=argument.name)
            case "SUBPATTERN":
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
