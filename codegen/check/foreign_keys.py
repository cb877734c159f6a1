"""Finding the fields that only earlier revisions declare, or only an extension that does not apply.

Decoding keeps them as unknown keys, and says nothing.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ..files import pointer_to


class ForeignKeys:
    """`protocol` is the package's description of itself, with the extensions that are enabled."""

    def __init__(self, protocol: Any, revision: str) -> None:
        tables = protocol.tables
        self._reasons: dict[str, dict[str, str]] = defaultdict(dict)
        """By class and key."""
        self._added: dict[str, dict[str, str]] = defaultdict(dict)
        """By class, the key of each attribute that an extension gives it."""
        for kind, fields in tables.FIELD_REVISIONS.items():
            retired = fields.keys() & tables.RETIRED_FIELDS[revision].get(kind, ())
            self._reasons[kind] = {key: f'"{key}" exists until {fields[key][-1]}' for key in retired}
        for name, module in protocol.extensions.items():
            extension = protocol.extension_module(module, "_protocol").EXTENSION
            for subclass, record in extension.additions:
                kind, keys = subclass.__class_name__, record.__layout__.keys
                if name in protocol.enabled and revision in extension.revisions:
                    self._added[kind] |= keys
                else:
                    reason = f"belongs to the extension {name}, which does not apply"
                    self._reasons[kind] |= {key: f'"{key}" {reason}' for key in keys.values()}
        keys = {key for reasons in self._reasons.values() for key in reasons}
        # Only a line that contains such a key, or an escape that could spell one, needs to be searched.
        self._prefilter = re.compile("|".join([*map(re.escape, sorted(keys)), r"\\"])) if keys else None

    def find(self, message: Any, line: str) -> Iterator[tuple[str, str]]:
        """Yield the pointer and the reason for each such field in a message or batch that was decoded from `line`."""
        if self._prefilter and self._prefilter.search(line):
            yield from self._walk(message, ())

    def _walk(self, node: Any, path: tuple[str | int, ...]) -> Iterator[tuple[str, str]]:
        if kind := getattr(node, "__class_name__", None):
            for key in sorted(self._reasons[kind].keys() & node.model_extra):
                yield pointer_to((*path, key)), self._reasons[kind][key]
            keys = node.__layout__.keys | self._added[kind]
            members: Any = ((key, getattr(node, name, None)) for name, key in keys.items())
        else:
            members = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
        for step, member in members:
            if member is not None and not isinstance(member, str | int | float):
                yield from self._walk(member, (*path, step))
