"""Reads pydantic's core schema of a type."""

from __future__ import annotations

import datetime as dt
from collections import Counter, OrderedDict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from decimal import Decimal
from itertools import chain, repeat
from typing import Any
from uuid import UUID

from ._structured_walk import GUESSED, MENDED

Node = dict[str, Any]
"""A core schema. Its many shapes are told apart by `type`, and differ between versions of pydantic."""

ANY: Node = {"type": "any"}
STANDS_FOR = "__stands_for__"
UNIONS = ("union", "tagged-union")
CLASSES = ("model", "dataclass")
ARRAYS: dict[str, type] = {
    **{cls.__name__: cls for cls in (list, tuple, set, frozenset, deque)},
    **{"named-tuple": tuple, "call": tuple, "generator": Iterable},
}
DICTS: dict[str, type] = {"dict": dict, "ordered-dict": OrderedDict, "counter": Counter}
LEAVES: dict[str, type] = {
    **{"none": type(None), "bool": bool, "int": int, "float": float, "str": str},
    **{
        cls.__name__.lower(): cls
        for cls in (bytes, complex, Decimal, UUID, dt.date, dt.time, dt.datetime, dt.timedelta)
    },
}
_USER_DATA = ("default", "metadata", "expected", "members", "custom_error_context")
NO_FIT = float("inf")


def descendants(part: Any) -> Iterator[Node]:
    """The nodes in any part of a core schema. Follows no reference."""
    if isinstance(part, dict):
        is_node = isinstance(part.get("type"), str)
        if is_node:
            yield part
        part = [each for key, each in part.items() if not is_node or key not in _USER_DATA]
    if isinstance(part, list | tuple):
        for each in part:
            yield from descendants(each)


def has_custom_serializer(node: Node) -> bool:
    """Whether a function that is not pydantic's writes the node's values."""
    function = node.get("serialization", {}).get("function")
    module = getattr(getattr(function, "func", function), "__module__", None) or ""
    return function is not None and module.partition(".")[0] != "pydantic"


def serializer_name(node: Node) -> str:
    """The name of the function of pydantic's that writes the node's values, if one does."""
    return "" if has_custom_serializer(node) else getattr(node.get("serialization", {}).get("function"), "__name__", "")


def is_secret(node: Node) -> bool:
    """Whether it is a `Secret[...]`, whose schema pydantic takes from the value that the mask hides."""
    return serializer_name(node) == "_serialize_secret"


def class_of(node: Node) -> Any:
    cls = node.get("generic_origin") or node.get("cls")
    return getattr(cls, STANDS_FOR, cls)


def exact_class(node: Node) -> Any:
    """Of the instances of a model or dataclass. A generic model has one for each set of arguments."""
    return node["cls"] if node["type"] == "model" else class_of(node) if node["type"] == "dataclass" else None


def label(node: Node) -> str:
    """The type, for a message."""
    if "cls" in node:
        return str(class_of(node).__name__)
    return node["type"] if node["type"] in (*LEAVES, *ARRAYS, *DICTS) else "a value of the declared type"


def arms(union: Node) -> list[Node]:
    choices = union["choices"].values() if union["type"] == "tagged-union" else union["choices"]
    return list({id(arm): arm for arm in (each[0] if isinstance(each, tuple) else each for each in choices)}.values())


def item_nodes(array: Node) -> tuple[list[Node], Node | None]:
    """The nodes of the first items, and the node of all the rest if there can be more."""
    if array["type"] in ("named-tuple", "call"):
        fields = array["fields"] if "fields" in array else array["arguments_schema"]["arguments_schema"]
        return [field["schema"] for field in fields], None
    items = array.get("items_schema", ANY)
    if array["type"] != "tuple":
        return [], items
    return (items[:-1], items[-1]) if "variadic_item_index" in array else (items, None)


def is_array(value: Any) -> bool:
    return isinstance(value, Sequence | Set | Iterator) and not isinstance(value, str | bytes | bytearray)


def misfit(node: Node, value: Any, definitions: Mapping[str, Node]) -> float:
    """How far `value` is from being of the node's type: 0, the cost of a near miss or of a guess, or `NO_FIT`.

    It guards a serializer, which would take anything. It writes nothing, so a value need have no JSON form of its own.
    """

    def worst(pairs: Iterable[tuple[Node, Any]]) -> float:
        return max((misfit(inner, each, definitions) for inner, each in pairs), default=0)

    kind = node["type"]
    if kind == "any" or (kind == "nullable" and value is None):
        return 0
    if kind == "definition-ref":
        return misfit(definitions[node["schema_ref"]], value, definitions)
    if kind in UNIONS:
        return min(misfit(arm, value, definitions) for arm in arms(node))
    if kind in ("function-after", "function-wrap"):  # A validator may have made it something else.
        return min(GUESSED, misfit(node["schema"], value, definitions))
    if kind == "literal":
        return 0 if any(type(each) is type(value) and each == value for each in node["expected"]) else NO_FIT
    if kind in ARRAYS:
        first, rest = item_nodes(node)
        if isinstance(value, Iterator):
            return MENDED
        if not is_array(value) or (rest is None and len(value) != len(first)):
            return NO_FIT
        items = worst(zip(chain(first, repeat(rest or ANY)), value, strict=False))
        return items + MENDED * (not isinstance(value, ARRAYS[kind]))
    if kind in DICTS or kind == "typed-dict":
        if not isinstance(value, Mapping):
            return NO_FIT
        if kind in DICTS:
            keys, values = node.get("keys_schema", ANY), node.get("values_schema", ANY)
            return worst(chain(zip(repeat(keys), value), zip(repeat(values), value.values())))
        fields = node["fields"]
        if any(field.get("required", True) and name not in value for name, field in fields.items()):
            return NO_FIT
        known = worst((fields[name]["schema"], each) for name, each in value.items() if name in fields)
        return known + MENDED * len(value.keys() - fields.keys())
    if cls := LEAVES.get(kind) or class_of(node):
        if isinstance(value, cls) and not (type(value) is bool and cls is int):
            return MENDED * (type(value) is not cls and kind != "is-instance")
        is_near = isinstance(value, Mapping) if kind in CLASSES else type(value) is int and cls in (float, Decimal)
        return MENDED if is_near else NO_FIT
    inner = node.get("python_schema") or node.get("strict_schema") or node.get("schema") or node.get("steps", [None])[0]
    return misfit(inner, value, definitions) if inner else GUESSED
