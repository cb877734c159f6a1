"""Reads pydantic's core schema of a type."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from pydantic import Secret, TypeAdapter
from pydantic_core import core_schema

schemas: Any = core_schema
"""Pydantic's functions that make nodes, without their types, which allow no node to be handled generically."""
Node = Mapping[str, Any]
"""A core schema. Its many shapes are told apart by `type`, and differ between versions of pydantic."""

ANY: Node = {"type": "any"}
STANDS_FOR = "__stands_for__"
CLASSES = ("model", "dataclass")
UNIONS = ("union", "tagged-union")
TEMPORAL = ("date", "time", "datetime", "timedelta")
VALIDATORS = ("function-before", "function-after", "function-wrap")
_USER_DATA = ("default", "metadata", "expected", "members", "custom_error_context", "config")


def _is_node(part: Any) -> bool:
    return isinstance(part, dict) and isinstance(part.get("type"), str)


def descendants(part: Any) -> Iterator[Node]:
    """The nodes in any part of a core schema. Follows no reference."""
    if _is_node(part):
        yield part
        part = [each for key, each in part.items() if key not in _USER_DATA]
    if isinstance(part, dict | list | tuple):
        for each in part.values() if isinstance(part, dict) else part:
            yield from descendants(each)


def map_children(node: Node, change: Callable[[Node], Node]) -> dict[str, Any]:
    """A copy of `node` for validation only, with `change` applied to the nodes directly under it."""

    def within(part: Any) -> Any:
        if isinstance(part, dict):
            return change(part) if _is_node(part) else {key: within(each) for key, each in part.items()}
        return type(part)(map(within, part)) if type(part) in (list, tuple) else part

    kept = node.keys() - {"ref", "serialization", "computed_fields"}
    return {key: node[key] if key in _USER_DATA else within(node[key]) for key in kept}


def definitions_of(core: Node) -> dict[str, Node]:
    return {each["ref"]: each for each in core.get("definitions", ())}


def without_validators(node: Node) -> Node:
    return without_validators(node["schema"]) if node["type"] in VALIDATORS else node


def class_within(node: Node) -> Node | None:
    """The model or dataclass, if `node` is one or is that class's own validators around one."""
    inner = without_validators(node)
    return inner if inner["type"] in CLASSES and (inner is node or "ref" in node) else None


def arms(union: Node) -> list[Node]:
    choices = union["choices"].values() if union["type"] == "tagged-union" else union["choices"]
    return list({id(arm): arm for arm in (each[0] if isinstance(each, tuple) else each for each in choices)}.values())


def alternatives(node: Node, definitions: Mapping[str, Node]) -> list[Node]:
    """What a value of the node's type can be, through references, validators and unions."""
    node = without_validators(node)
    if node["type"] == "definition-ref":
        others = {ref: each for ref, each in definitions.items() if ref != node["schema_ref"]}
        return alternatives(definitions.get(node["schema_ref"], ANY), others)
    if node["type"] in UNIONS:
        return [each for arm in arms(node) for each in alternatives(arm, definitions)]
    if node["type"] in ("definitions", "nullable", "default"):
        return alternatives(node["schema"], definitions) + [{"type": "none"}] * (node["type"] == "nullable")
    return [node]


def class_of(node: Node) -> Any:
    """The user's class of a model or dataclass, without type arguments."""
    cls = node.get("generic_origin") or node["cls"]
    return getattr(cls, STANDS_FOR, cls)


def body_of(node: Node) -> Node:
    """The node that holds the fields of a model, dataclass or `TypedDict`."""
    return node if "fields" in node and node["type"] != "dataclass" else body_of(node["schema"])


def fields_of(node: Node) -> dict[str, Node]:
    fields = body_of(node)["fields"]
    return dict(fields) if isinstance(fields, dict) else {field["name"]: field for field in fields}


def has_custom_serializer(node: Node) -> bool:
    """Whether a function that is not pydantic's writes the node's values."""
    function = node.get("serialization", {}).get("function")
    module = getattr(getattr(function, "func", function), "__module__", None) or ""
    return function is not None and module.partition(".")[0] != "pydantic"


def is_secret(node: Node) -> bool:
    """Whether it is a `Secret[...]`, which pydantic describes by the value that the mask hides."""
    return node.get("serialization", {}).get("function") is _SECRET["serialization"]["function"]


_SECRET: Node = TypeAdapter(Secret[int]).core_schema
