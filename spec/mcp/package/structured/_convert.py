"""Rewrites a type's core schema as one whose validator takes a returned value and gives its JSON.

`dump_python` would not say where it failed, and would take an object of any class for a model, guess among the arms of
a union, merge keys, and write null for some NaNs. `validate_python` would run the user's validators a second time.
A serializer with a guard against those at each node is no shorter than this, and is slower than the `mcp` server.
"""

from __future__ import annotations

import dataclasses
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Set
from enum import Enum
from functools import cache, lru_cache, partial
from typing import Any

from pydantic import BaseModel, TypeAdapter
from pydantic.dataclasses import is_pydantic_dataclass
from pydantic_core import SchemaSerializer, SchemaValidator, ValidationError

from . import _nodes as nodes
from . import _values as values
from ._errors import Refusal, WrongType, first_refusal
from ._nodes import ANY, CLASSES, UNIONS, Node, schemas
from ._patterns import matching
from ._read import reader, type_checker
from ._records import owner_for, record
from ._unions import GUESSED, Conversion, Convert, union
from ._values import JSON, JSON_DEFINITION, SCALARS, STR, before, call

_ARRAYS = {"list": list, "set": set, "frozenset": frozenset, "deque": deque, "generator": Iterable}
_TUPLES = ("tuple", "named-tuple", "call")
_DICTS = ("dict", "frozendict", "ordered-dict", "counter")
_SCALAR_CLASSES = {"str": str, "int": int, "float": float, "bool": bool}


def _converter(schema: Node) -> Convert:
    validate = SchemaValidator(schemas.definitions_schema(schema, [JSON_DEFINITION])).validate_python

    def convert(value: Any, state: Conversion) -> Any:
        try:
            return validate(value, context=state)
        except ValidationError as error:
            refusal = first_refusal(error)
        raise refusal

    return convert


@lru_cache(maxsize=256)
def _class_converter(cls: Any) -> Convert:
    """For a pydantic class that is met where any value may stand."""
    return Converters.for_root(TypeAdapter(cls).core_schema)


class Converters:
    """Rewrites the nodes that one class's settings govern. `made` has the converters of definitions, and is shared."""

    def __init__(self, definitions: dict[str, Node], config: Node, made: dict[Any, Any]) -> None:
        self._definitions, self._config, self._made = definitions, config, made
        self._any_schema = values.exact_or(JSON, self._by_own_class)
        self._any = _converter(self._any_schema)
        self._any_list = _converter(self._array(Iterable, self._any_schema))
        self._any_dict = _converter(self._dict(ANY, ANY))
        self._any_leaf = values.leaf(ANY, {}, config)

    @classmethod
    def for_root(cls, core: Node) -> Convert:
        return _converter(cls(nodes.definitions_of(core), {}, {}).schema(core))

    def schema(self, node: Node, name: str = "", outer: Node | None = None) -> Any:
        """`name` is that of the field that holds the node, and `outer` is a class's node with its validators."""
        if node.get("config", self._config) != self._config:
            return Converters(self._definitions, node["config"], self._made).schema(node, name, outer)
        serialization = node.get("serialization")
        if serialization is None:
            return self._without_serializer(node, name, outer)
        if nodes.has_custom_serializer(node):
            return self._with_serializer(node, name, outer)
        if serialization["type"] == "function-wrap":  # Pydantic's own only hand the value on.
            is_opaque = node["type"] in ("any", "function-plain", "is-instance") and "schema" in serialization
            return (
                self.schema(serialization["schema"], name) if is_opaque else self._without_serializer(node, name, outer)
            )
        if serialization["type"] == "any":
            return before(self._type_check(node, None), self._any_schema)
        return call(values.leaf(node, self._definitions, self._config))

    def _without_serializer(self, node: Node, name: str, outer: Node | None) -> Any:
        kind = node["type"]
        if kind in SCALARS:
            return SCALARS[kind]
        if kind == "str":
            return matching(node["pattern"]) if "pattern" in node else STR
        if kind in ("literal", "enum"):
            return values.choice(node, self._any)
        if kind in ("any", "function-plain", "json") and "schema" not in node:
            return self._any_schema
        if kind == "is-instance":
            return before(self._type_check(node, None), self._any_schema)
        if kind == "nullable":
            return schemas.nullable_schema(self.schema(node["schema"], name))
        if kind in _ARRAYS:
            return self._array(_ARRAYS[kind], self.schema(node.get("items_schema", ANY)))
        if kind in _TUPLES:
            return self._tuple(node)
        if kind in _DICTS:
            return self._dict(node.get("keys_schema", ANY), node.get("values_schema", ANY))
        if kind in UNIONS:
            return self._union(node, name)
        if kind in CLASSES or kind == "typed-dict":
            return self._record(node, outer)
        if kind == "definition-ref":
            return self._reference(node["schema_ref"])
        inner = node.get("schema") or node.get("json_schema") or node.get("strict_schema") or node.get("steps", [0])[-1]
        if inner:
            return self.schema(inner, name, outer or (node if nodes.class_within(node) else None))
        return call(values.leaf({key: node[key] for key in node.keys() - {"serialization", "ref"}}, {}, self._config))

    def _array(self, cls: type, items: Node) -> Any:
        return before(partial(values.as_list, cls), schemas.list_schema(items, fail_fast=True))

    def _tuple(self, node: Node) -> Any:
        fields = node.get("fields") or node.get("arguments_schema", {}).get("arguments_schema", ())
        items = [self.schema(each) for each in node.get("items_schema") or [field["schema"] for field in fields]]
        variadic = node.get("variadic_item_index")

        def counted(value: Any, state: Conversion) -> Any:
            given = values.as_list(tuple, value, state)
            if variadic is None and len(given) != len(items):
                raise Refusal(f"expected {len(items)} items, got {len(given)}")
            return given

        schema = before(counted, schemas.tuple_schema(items, variadic_item_index=variadic))
        return schemas.no_info_after_validator_function(list, schema)

    def _dict(self, keys: Node, members: Node) -> Any:
        key_schema = self.schema(keys)
        prepare = values.as_dict if key_schema == STR else partial(values.with_text_keys, _converter(key_schema))
        return before(prepare, schemas.dict_schema(STR, self.schema(members), fail_fast=True))

    def _union(self, node: Node, name: str) -> Any:
        arms = [arm for arm in nodes.arms(node) if arm["type"] != "missing-sentinel"]
        converters = [_converter(self.schema(arm, name)) for arm in arms]
        classes = [
            (each["cls"] if each["type"] == "model" else _SCALAR_CLASSES.get(each["type"]), convert)
            for arm, convert in zip(arms, converters, strict=True)
            for each in nodes.alternatives(arm, self._definitions)
        ]
        counts = Counter(cls for cls, _ in classes)
        return call(union(converters, {cls: convert for cls, convert in classes if cls and counts[cls] == 1}))

    def _reference(self, ref: str) -> Any:
        node = self._definitions[ref]
        key = ref, repr(nodes.without_validators(node).get("config", self._config))
        if key not in self._made:
            self._made[key] = call(lambda value, state: convert(value, state))  # A recursive type finds this.
            convert = _converter(self.schema(node))
        return self._made[key]

    def _owner(self, node: Node, outer: Node | None) -> Convert:
        return owner_for(node, cache(partial(reader, outer or node, self._definitions, self._config)))

    def _record(self, node: Node, outer: Node | None) -> Any:
        as_owner = self._owner(node, outer)

        def root_of(value: Any, state: Conversion) -> Any:
            state.owner = as_owner(value, state)
            return state.owner.root

        if node.get("root_model"):
            return before(root_of, self.schema(node["schema"], "root"))
        schema = record(node, self.schema, as_owner)
        if node["type"] not in CLASSES or not self._config.get("polymorphic_serialization"):
            return schema
        declared, cls = _converter(schema), nodes.class_of(node)

        def convert(value: Any, state: Conversion) -> Any:
            is_subclass = isinstance(value, cls) and type(value) not in (cls, node["cls"])
            return (self._any if is_subclass else declared)(value, state)

        return call(convert)

    def _by_own_class(self, value: Any, state: Conversion) -> Any:
        """For a value of no declared type that is not plain JSON."""
        cls: Any = type(value)
        if isinstance(value, Enum):
            return self._any(value.value, state)
        if isinstance(value, float):
            return values.as_float(value, state)
        if isinstance(value, BaseModel) or is_pydantic_dataclass(cls):
            return _class_converter(cls)(value, state)
        if dataclasses.is_dataclass(cls):
            return self._any_dict({field.name: getattr(value, field.name) for field in dataclasses.fields(cls)}, state)
        if isinstance(value, Mapping):
            return self._any_dict(value, state)
        if isinstance(value, list | tuple | Set | deque | Iterator):
            return self._any_list(value, state)
        return self._any_leaf(value, state)

    def _type_check(self, node: Node, outer: Node | None, convert: Convert | None = None) -> Convert:
        """Keeps values of other types from a serializer, which would take anything. `convert` judges a near miss."""
        target = self._definitions[node["schema_ref"]] if node["type"] == "definition-ref" else node
        if inner := nodes.class_within(target):
            return self._owner(inner, outer or target)
        checker = type_checker(node, self._definitions)
        may_differ = any(
            each["type"] in ("function-after", "function-wrap")
            for each in nodes.descendants({**node, "serialization": None})
        )
        make_reader = cache(partial(reader, node, self._definitions, self._config))

        def check(value: Any, state: Conversion) -> Any:
            if checker.isinstance_python(value, strict=True):
                state.cost += GUESSED * (node["type"] == "function-plain")
                return value
            if may_differ:  # A validator may have made it something else.
                state.cost += GUESSED
                return value
            if convert is None:
                raise WrongType(getattr(node.get("cls"), "__name__", "a value of the declared type"), value)
            convert(value, state)
            return make_reader().validate_python(value)

        return check

    def _with_serializer(self, node: Node, name: str, outer: Node | None) -> Any:
        """Calls a user's serializer as pydantic does, and converts what it returns as the type that it declares."""
        serialization = node["serialization"]
        function, wraps = serialization["function"], serialization["type"] == "function-wrap"
        has_schema = "schema" in serialization
        inner = _converter(
            self.schema(serialization["schema"], name) if has_schema else self._without_serializer(node, name, outer)
        )
        returned = _converter(self.schema(serialization.get("return_schema", ANY)))
        check, is_method = self._type_check(node, outer, inner), serialization.get("is_field_serializer", False)
        info = [_serialization_info(name, is_method)] if serialization.get("info_arg") else []
        skips_none = serialization.get("when_used", "").endswith("unless-none")

        def convert(value: Any, state: Conversion) -> Any:
            if value is None and skips_none:
                return inner(value, state)
            arguments = [state.owner, check(value, state)] if is_method else [check(value, state)]
            if wraps:
                # A copy, which the function may edit: a union hands out the same JSON for the same value.
                arguments.append(lambda each, index_key=None: self._any(inner(each, state), state))
            return returned(function(*arguments, *info), state)

        return call(convert)


def _serialization_info(name: str, is_method: bool) -> Any:
    """The `info` that pydantic gives a serializer of this field. Only pydantic can make one."""
    given: list[Any] = []
    keep = schemas.plain_serializer_function_ser_schema(
        lambda *arguments: given.extend(arguments), is_field_serializer=is_method, info_arg=True
    )
    holder = schemas.typed_dict_schema({name: schemas.typed_dict_field(schemas.any_schema(serialization=keep))})
    SchemaSerializer(holder).to_python({name: 0}, mode="json", by_alias=True)
    return given[-1]
