"""Finding the fields that only earlier revisions declare. Decoding keeps them as unknown keys, and says nothing."""

import re
from collections.abc import Iterator
from typing import Any

from ..files import pointer_to


class Retired:
    def __init__(self, tables: Any, revision: str) -> None:
        self._tables = tables
        self._keys: dict[str, frozenset[str]] = tables.RETIRED_FIELDS[revision]
        keys = frozenset[str]().union(*self._keys.values())
        # Only a line that contains such a key, or an escape that could spell one, needs to be searched.
        self._prefilter = re.compile("|".join([*map(re.escape, sorted(keys)), r"\\"])) if keys else None

    def find(self, message: Any, line: str) -> Iterator[tuple[str, str]]:
        """Yield the pointer and the reason for each such field in a message or batch that was decoded from `line`."""
        if self._prefilter and self._prefilter.search(line):
            yield from self._walk(message, ())

    def _walk(self, node: Any, path: tuple[str | int, ...]) -> Iterator[tuple[str, str]]:
        if kind := getattr(node, "__class_name__", None):
            for key in sorted(self._keys.get(kind, frozenset()).intersection(node.model_extra)):
                yield pointer_to((*path, key)), f'"{key}" exists until {self._tables.FIELD_REVISIONS[kind][key][-1]}'
            members: Any = ((key, getattr(node, name)) for name, key in node.__layout__.keys.items())
        else:
            members = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
        for step, member in members:
            if member is not None and not isinstance(member, str | int | float):
                yield from self._walk(member, (*path, step))
