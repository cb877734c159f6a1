"""Serialises a value as its declared type, without validating it.

Validators are for input: on a returned value they would run a second time, and could change it.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic_core import CoreSchema, core_schema

from ._runtime.faults import Fault
from ._structured_fit import Walk, failure
from ._structured_nodes import ANY, CLASSES, UNIONS, Node, Nodes, arms, descendants, holds_nodes, is_node, write

_NO_EXACT_ARM = "\0no arm fits exactly"
_LAST_ARM = core_schema.any_schema(
    serialization=core_schema.plain_serializer_function_ser_schema(lambda _: _NO_EXACT_ARM)
)


class Dumper:
    """Turns values of one type into plain JSON."""

    def __init__(self, core: CoreSchema) -> None:
        self._original = Nodes(dict(core))
        self._nodes = Nodes(self._rewritten(core, ANY))
        self._owner = self._nodes.unwrapped(self._nodes.root)
        self._serializer = self._nodes.serializer(self._nodes.root, self._owner)

    def dump(self, value: Any) -> Any:
        """Raises a `Fault` for a value that is not of the type."""
        try:
            return write(self._serializer, value)
        except Exception:
            pass  # Pydantic does not say where it failed, and gives up on a near miss.
        try:
            return write(self._serializer, Walk(self._nodes, self._owner).fit(self._nodes.root, value))
        except (Fault, RecursionError):
            raise
        except Exception as error:
            raise self._blame(value) or failure(error) from error

    def _blame(self, value: Any) -> Fault | None:
        try:
            Walk(self._nodes, self._owner, blame=True).fit(self._nodes.root, value)
        except Exception as error:
            return error if isinstance(error, Fault) else None
        return None

    def _rewritten(self, part: Any, owner: Node) -> Any:
        """A copy of the core schema in which `_write_union` settles each union that pydantic may get wrong.

        When no arm fits exactly (an `int` for a `float` is enough), pydantic gives up, or takes the first arm that
        nearly does. A last arm that takes anything keeps it from both.
        """
        if isinstance(part, list | tuple):
            return type(part)(self._rewritten(each, owner) for each in part)
        if not isinstance(part, dict):
            return part
        owner = part if is_node(part) and "config" in part else owner
        node = {key: self._rewritten(each, owner) if holds_nodes(part, key) else each for key, each in part.items()}
        if node.get("type") not in UNIONS + CLASSES or "serialization" in node or not self._is_fragile(part, set()):
            return node
        if node["type"] in CLASSES:
            # Otherwise pydantic 2.12 ignores this copy, and uses the serializer that the class already has.
            return {**node, "serialization": {key: each for key, each in node.items() if key != "ref"}}
        choices: list[Any] = [arm for arm in arms(node) if not _takes_anything(self._original.unwrapped(arm))]
        exactly = core_schema.union_schema([*choices, _LAST_ARM])
        settle = partial(self._write_union, node, owner)
        return {**node, "serialization": core_schema.wrap_serializer_function_ser_schema(settle, schema=exactly)}

    def _is_fragile(self, part: Node, seen: set[str]) -> bool:
        for node in descendants(part):
            # A wrong arm drops a dict's keys and an iterator's items. Pydantic 2.12 misses an excluded field.
            if (
                node["type"] in ("typed-dict", "generator")
                or "serialization_exclude_if" in node
                or _takes_anything(node)
            ):
                return True
            if node["type"] == "definition-ref" and node["schema_ref"] not in seen:
                seen.add(node["schema_ref"])
                if self._is_fragile(self._original.definitions[node["schema_ref"]], seen):
                    return True
        return False

    def _write_union(self, union: Node, owner: Node, value: Any, exactly: Callable[[Any], Any]) -> Any:
        written = exactly(value)
        if written != _NO_EXACT_ARM:
            return written
        arm, fitted = Walk(self._nodes, owner).choose(union, value)
        return write(self._nodes.serializer(arm, owner), fitted)


def _takes_anything(node: Node) -> bool:
    """A plain model serializer is called on whatever it is given, an instance of another class too."""
    return node["type"] in CLASSES and node.get("serialization", {}).get("type") == "function-plain"
