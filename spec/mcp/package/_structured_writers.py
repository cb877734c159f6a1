"""Compiles a core schema to the writer of its values.

Pydantic's own serializer is left the leaves. Above them it would say nothing of where it failed, take an object of any
class for a model, guess among the arms of a union, merge keys, and write null for some NaNs.
"""

from __future__ import annotations

import dataclasses
from collections import deque
from collections.abc import Iterator, Mapping, Set
from enum import Enum
from functools import lru_cache
from typing import Any, cast

from pydantic_core import SchemaSerializer, core_schema

from . import _structured_nodes as nodes
from ._structured_nodes import ANY, ARRAYS, CLASSES, DICTS, NO_FIT, UNIONS, Node
from ._structured_records import as_instance, instance, typed_dict
from ._structured_values import PLAIN, SCALAR_WRITERS, SECRET, array, choice, fixed_array, leaf, mapping
from ._structured_walk import Walk, Write, Writer, member, nullable, under, union, wrong_kind


def writer_for(core: Mapping[str, Any]) -> Writer:
    definitions = {each["ref"]: each for each in core.get("definitions", ())}
    return _Compiler(definitions, {}, {}).compile(dict(core))


@lru_cache(maxsize=256)
def _class_writer(cls: Any) -> Write:
    """For a pydantic class that is met where any value may stand."""
    return writer_for(cls.__pydantic_core_schema__).write


class _Compiler:
    """Compiles the nodes that one class's settings govern. `made` has the writers of definitions, and is shared."""

    def __init__(self, definitions: dict[str, Node], config: dict[str, Any], made: dict[Any, Writer]) -> None:
        self._definitions, self._config, self._made = definitions, config, made
        self._any = _any_writer(leaf(ANY, config, {}).write)

    def compile(self, node: Node, name: str = "") -> Writer:
        """`name` is that of the field that holds the node."""
        if node.get("config", self._config) is not self._config:
            return _Compiler(self._definitions, node["config"], self._made).compile(node, name)
        serialization = node.get("serialization")
        if serialization is None:
            return self._bare(node, name)
        if nodes.has_custom_serializer(node):
            return self._custom(node, name)
        if nodes.is_secret(node):
            return SECRET
        if nodes.serializer_name(node) == "serialize_sequence_via_list":
            return array(list, self.compile(serialization.get("schema", ANY)))
        if serialization["type"] == "function-wrap":  # The rest of pydantic's own only hand the value on.
            return self.compile(serialization["schema"], name) if "schema" in serialization else self._bare(node, name)
        if serialization["type"] == "any":
            return self._by_own_class(node)
        return leaf(node, self._config, self._definitions)

    def _bare(self, node: Node, name: str) -> Writer:
        """The writer that the node has without its serializer."""
        kind = node["type"]
        if kind in SCALAR_WRITERS:
            return SCALAR_WRITERS[kind]
        if kind == "definition-ref":
            return self._defined(node["schema_ref"])
        if kind in CLASSES:
            return self._instance(node)
        if kind == "typed-dict":
            return typed_dict(node, self.compile)
        if kind in ("literal", "enum"):
            return choice(node, self._any.write)
        if kind == "nullable":
            return nullable(self.compile(node["schema"], name))
        if kind in UNIONS:
            return union([self.compile(arm, name) for arm in nodes.arms(node)])
        if kind in DICTS:
            keys, values = node.get("keys_schema", ANY), node.get("values_schema", ANY)
            return mapping(DICTS[kind], self.compile(keys), self.compile(values))
        if kind in ARRAYS:
            first, rest = nodes.item_nodes(node)
            if rest and not first:
                return array(ARRAYS[kind], self.compile(rest))
            return fixed_array([self.compile(each) for each in first], self.compile(rest) if rest else None)
        if kind in ("any", "function-plain"):
            return self._any
        if kind == "is-instance":
            return self._by_own_class(node)
        inner = node.get("schema") or node.get("json_schema") or node.get("strict_schema") or node.get("steps", [0])[-1]
        if inner:
            return self.compile(inner, name)
        return leaf({key: node[key] for key in node.keys() - {"serialization", "ref"}}, self._config, {})

    def _defined(self, ref: str) -> Writer:
        node = self._definitions[ref]
        key = ref, id(node.get("config", self._config))
        if key not in self._made:
            # What a recursive type finds while it is being compiled.
            self._made[key] = early = Writer(lambda value, walk: writer.write(value, walk), cls=nodes.exact_class(node))
            self._made[key] = writer = self.compile(node)
            early.shape["anyOf"] = [writer.shape]
        return self._made[key]

    def _instance(self, node: Node) -> Writer:
        declared, cls = instance(node, self.compile), nodes.class_of(node)
        if not self._config.get("polymorphic_serialization"):
            return declared

        def write(value: Any, walk: Walk) -> Any:
            is_subclass = isinstance(value, cls) and type(value) not in (cls, node["cls"])
            return (self._any if is_subclass else declared).write(value, walk)

        return Writer(write, cls=declared.cls)

    def _admit(self, node: Node, value: Any, walk: Walk) -> None:
        """Keeps values of other types from a function that would take them."""
        cost = nodes.misfit(node, value, self._definitions)
        if cost == NO_FIT:
            raise wrong_kind(nodes.label(node), value)
        walk.cost += cost

    def _by_own_class(self, node: Node) -> Writer:
        def write(value: Any, walk: Walk) -> Any:
            self._admit(node, value, walk)
            return self._any.write(value, walk)

        return Writer(write)

    def _custom(self, node: Node, name: str) -> Writer:
        """Calls a user's serializer as pydantic does, and writes what it returns as the type that it declares."""
        serialization = node["serialization"]
        function, wraps = serialization["function"], serialization["type"] == "function-wrap"
        inner = self.compile(serialization["schema"], name) if "schema" in serialization else self._bare(node, name)
        returned = self.compile(serialization.get("return_schema", ANY))
        as_is = returned.as_is - {float}
        is_method = serialization.get("is_field_serializer", False)
        info = [_serialization_info(name, is_method)] if serialization.get("info_arg") else []
        skips_none = serialization.get("when_used", "").endswith("unless-none")
        target = self._definitions[node["schema_ref"]] if node["type"] == "definition-ref" else node
        is_class = target["type"] in CLASSES

        def write(value: Any, walk: Walk) -> Any:
            if value is None and skips_none:
                return inner.write(value, walk)
            arguments = [walk.owner] if is_method else []
            if is_class:
                value = as_instance(target, value, walk)
            elif type(value) not in inner.as_is:
                self._admit(node, value, walk)
            arguments.append(value)
            if wraps:
                # A copy, which the function may edit: a union hands out the same JSON for the same value.
                arguments.append(lambda each, index_key=None: self._any.write(inner.write(each, walk), walk))
            result = function(*arguments, *info)
            return result if type(result) in as_is else returned.write(result, walk)

        return Writer(write, {"anyOf": [returned.shape, inner.shape]} if skips_none else returned.shape, cls=inner.cls)


def _serialization_info(name: str, is_method: bool) -> Any:
    """The `info` that pydantic gives a serializer of this field. Only pydantic can make one."""
    given: list[Any] = []
    keep = core_schema.plain_serializer_function_ser_schema(
        lambda *arguments: given.extend(arguments), is_field_serializer=is_method, info_arg=True
    )
    holder = core_schema.typed_dict_schema(
        {name: core_schema.typed_dict_field(core_schema.any_schema(serialization=keep))}
    )
    SchemaSerializer(holder).to_python({name: 0}, mode="json", by_alias=True)
    return given[-1]


def _any_writer(write_leaf: Write) -> Writer:
    """Writes a value by its own class."""

    def write(value: Any, walk: Walk) -> Any:
        kind = type(value)
        if kind is dict:
            # Most members need no work, so a copy is mended, which is quicker than `write_dict`.
            for key in value:
                if type(key) is not str:
                    return write_dict(value, walk)
            written = value.copy()
            try:
                for key in value:
                    each = value[key]
                    if type(each) in PLAIN:
                        continue
                    if type(each) is list:
                        for item in each:
                            if type(item) not in PLAIN:
                                break
                        else:
                            written[key] = each.copy()
                            continue
                    written[key] = write(each, walk)
                return written
            except Exception as error:
                fault = under(key, error)
            raise fault
        if kind is list:
            return write_list(value, walk)
        if kind in PLAIN:
            return value
        if isinstance(value, float):
            return write_float(float(value), walk)
        if hasattr(kind, "__pydantic_core_schema__"):
            return _class_writer(cast("Any", kind))(value, walk)
        if isinstance(value, Enum):
            return write(value.value, walk)
        if dataclasses.is_dataclass(kind):
            names = [field.name for field in dataclasses.fields(kind)]
            return {name: member(name, write, getattr(value, name), walk) for name in names}
        if isinstance(value, Mapping):
            return write_dict(dict(value), walk)
        if isinstance(value, list | tuple | Set | deque | Iterator):
            return write_list(walk.drained(value) if isinstance(value, Iterator) else list(value), walk)
        return write_leaf(value, walk)

    writer = Writer(write, as_is=PLAIN | {float})
    write_dict, write_list = mapping(dict, writer, writer).write, array(list, writer).write
    write_float = SCALAR_WRITERS["float"].write
    return writer
