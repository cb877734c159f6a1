"""Reads pydantic's core schema of a type, and serialises any one node of it."""

from __future__ import annotations

from collections.abc import Iterator
from inspect import signature
from typing import Any

from pydantic_core import SchemaSerializer, core_schema

Node = dict[str, Any]
"""A core schema. Its many shapes are told apart by `type`, and differ between versions of pydantic."""

ANY: Node = {"type": "any"}
UNIONS = ("union", "tagged-union")
CLASSES = ("model", "dataclass")
_WRAPPERS = ("default", "nullable", "custom-error", "function-before", "function-after", "function-wrap", "definitions")
# Pydantic prefers a class's existing serializer to an edited schema. After 2.12 it can be told not to.
_FROM_THE_SCHEMA = {"_use_prebuilt": False} if "_use_prebuilt" in signature(SchemaSerializer).parameters else {}
_USER_DATA = ("default", "metadata", "expected", "members", "custom_error_context")


class Nodes:
    """The nodes of one type."""

    def __init__(self, root: Node) -> None:
        self.root = root
        self.definitions: dict[str, Any] = {each["ref"]: each for each in root.get("definitions", ())}
        self._serializers: dict[tuple[int, int], SchemaSerializer] = {}

    def unwrapped(self, node: Node) -> Node:
        """The first node under `node` that has a say in how a value is written."""
        while not has_custom_serializer(node):
            if node["type"] == "definition-ref":
                node = self.definitions[node["schema_ref"]]
            elif node["type"] in _WRAPPERS and "serialization" not in node:
                node = node["schema"]
            elif node["type"] == "json-or-python" and node["json_schema"]["type"] == "list":
                node = node["json_schema"]
            else:
                break
        return node

    def serializer(self, node: Node, owner: Node) -> SchemaSerializer:
        """Writes `node` with the settings of `owner`, the class that holds it."""
        key = id(node), id(owner)
        if key not in self._serializers:
            alone: Any = node["schema"] if node["type"] == "definitions" else node
            whole = core_schema.definitions_schema(alone, [*self.definitions.values()])
            # By default a NaN inside `Any` becomes null. Kept as it is, it can be refused.
            config: Any = {**owner.get("config", {}), "ser_json_inf_nan": "constants"}
            self._serializers[key] = SchemaSerializer(whole, config, **_FROM_THE_SCHEMA)
        return self._serializers[key]


def write(serializer: SchemaSerializer, value: Any, include: set[str] | None = None) -> Any:
    # On a mere warning pydantic would write a mismatched value whole, with its excluded fields and secrets.
    return serializer.to_python(value, mode="json", by_alias=True, warnings="error", include=include)


def has_custom_serializer(node: Node) -> bool:
    """Whether a function that is neither pydantic's nor this package's writes the node's values."""
    function = node.get("serialization", {}).get("function")
    module = getattr(getattr(function, "func", function), "__module__", None) or ""
    return function is not None and module.rpartition(".")[0] not in ("pydantic", "pydantic._internal", __package__)


def arms(union: Node) -> list[Node]:
    choices = union["choices"].values() if union["type"] == "tagged-union" else union["choices"]
    return list({id(arm): arm for arm in (each[0] if isinstance(each, tuple) else each for each in choices)}.values())


def is_node(part: Any) -> bool:
    return isinstance(part, dict) and isinstance(part.get("type"), str)


def holds_nodes(node: Node, key: str) -> bool:
    return not is_node(node) or key not in _USER_DATA


def descendants(part: Any) -> Iterator[Node]:
    """The nodes in any part of a core schema. Follows no reference."""
    if is_node(part):
        yield part
    if isinstance(part, dict):
        part = [each for key, each in part.items() if holds_nodes(part, key)]
    if isinstance(part, list | tuple):
        for each in part:
            yield from descendants(each)
