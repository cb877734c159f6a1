"""Walks a value that pydantic would not serialise, to find the field at fault or to mend a near miss."""

from __future__ import annotations

import copy
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from enum import Enum
from typing import Any

from pydantic_core import SchemaValidator, to_json

from ._runtime.faults import Fault, missing
from ._structured_check import WrongKind, WrongTag, at, likeliest
from ._structured_nodes import ANY, CLASSES, UNIONS, Node, Nodes, arms, has_custom_serializer, write

_ARRAYS: dict[str, Callable[[list[Any]], Any]] = {
    "list": list,
    "tuple": tuple,
    "named-tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "deque": deque,
    "generator": iter,
}
_DICTS: dict[str, Callable[[dict[Any, Any]], Any]] = {"dict": dict, "ordered-dict": OrderedDict, "counter": Counter}


class Walk:
    """One walk over one value. It copies, and never changes, what it is given.

    `owner` is the class whose settings hold at the start. With `blame`, each class's own serializers are tried too.
    """

    def __init__(self, nodes: Nodes, owner: Node, *, blame: bool = False) -> None:
        self._nodes = nodes
        self._owner = owner
        self._blames = blame
        self._ancestors: set[int] = set()

    def fit(self, node: Node, value: Any) -> Any:
        """`value` in the classes that `node` declares: a model for a dict, a list for a tuple, a date for its text."""
        if value is None:
            return None  # Whether it is allowed is for the schema to say.
        if isinstance(value, Iterator):
            raise Fault("an iterator cannot be read again to find what failed; return a list")
        node, outer = self._nodes.unwrapped(node), self._owner
        self._owner = node if "config" in node else outer
        try:
            return self._fitter(node, value)(node, value)
        finally:
            self._owner = outer

    def choose(self, union: Node, value: Any) -> tuple[Node, Any]:
        """The arm that keeps most of `value`, and `value` fitted to it."""
        fits, faults = [], []
        for arm in arms(union):
            try:
                fits.append((arm, self.fit(arm, value)))
            except Fault as fault:
                faults.append(fault)
        if not fits:
            raise likeliest(faults)
        arm, fitted = max(fits, key=lambda fit: (_kept(value, fit[1]), type(fit[1]) is type(value)))
        # A key with a bad value is a mistake, not a reason to take a narrower arm and leave the key out.
        for each in faults if isinstance(fitted, dict) else ():
            if each.path and each.path[0] in value.keys() - fitted.keys() and not isinstance(each, WrongTag):
                raise each
        return arm, fitted

    def _fitter(self, node: Node, value: Any) -> Callable[[Node, Any], Any]:
        kind = node["type"]
        if kind in CLASSES:
            return self._fit_instance
        if has_custom_serializer(node):
            return self._fit_custom
        if kind in UNIONS:
            return lambda union, each: self.choose(union, each)[1]
        if kind in _ARRAYS or (kind == "any" and isinstance(value, list | tuple)):
            return self._fit_array
        if kind in _DICTS or (kind == "any" and isinstance(value, Mapping)):
            return self._fit_dict
        return {"typed-dict": self._fit_typed_dict, "literal": _fit_literal}.get(kind, self._fit_leaf)

    def _member(self, step: Any, node: Node, value: Any) -> Any:
        if id(value) in self._ancestors:
            raise Fault("contains itself").under(step)
        self._ancestors.add(id(value))
        try:
            return at(step, self.fit, node, value)
        finally:
            self._ancestors.remove(id(value))

    def _try(self, node: Node, value: Any, include: set[str] | None = None) -> Any:
        return write(self._nodes.serializer(node, self._owner), value, include)

    def _fit_custom(self, node: Node, value: Any) -> Any:
        try:
            # A field serializer needs its instance, so it is tried with the class.
            if not node["serialization"].get("is_field_serializer"):
                self._try(node, value)
        except Exception as error:
            raise failure(error) from error
        return value

    def _fit_leaf(self, node: Node, value: Any) -> Any:
        kind = node["type"]
        try:
            written = self._try(node, value)
        except UnicodeError:
            raise Fault("these bytes are not UTF-8; declare them as `Base64Bytes`") from None
        except Exception as error:
            # The JSON form of a scalar will do for it. Only a plain validator would be the user's own code.
            if type(value) in (str, int, float) and kind != "function-plain":
                with suppress(Exception):
                    whole = int(value) if isinstance(value, float) and value.is_integer() else value
                    return SchemaValidator(node).validate_json(to_json(whole), strict=True)
            raise WrongKind(_label(node), type(value).__name__) from error
        return written if kind in ("int", "float") else value

    def _fit_array(self, node: Node, value: Any) -> Any:
        kind = node["type"]
        if not isinstance(value, Sequence | Set) or isinstance(value, str | bytes | bytearray):
            raise WrongKind(_label(node), type(value).__name__)
        nodes = _item_nodes(node, len(value))
        if len(nodes) != len(value):
            raise Fault(f"expected {len(nodes)} items, got {len(value)}")
        fitted = [self._member(index, *pair) for index, pair in enumerate(zip(nodes, value, strict=True))]
        return node["cls"]._make(fitted) if kind == "named-tuple" else _ARRAYS.get(kind, list)(fitted)

    def _fit_dict(self, node: Node, value: Any) -> Any:
        keys, values = node.get("keys_schema", ANY), node.get("values_schema", ANY)
        pairs = _mapping(value).items()
        fitted = {self._member(key, keys, key): self._member(key, values, each) for key, each in pairs}
        return _DICTS.get(node["type"], dict)(fitted)

    def _fit_typed_dict(self, node: Node, value: Any) -> dict[Any, Any]:
        fields = node["fields"]
        for name, field in fields.items():
            if name not in _mapping(value) and field.get("required", True) and not field.get("serialization_exclude"):
                raise missing().under(_wire_name(name, field))
        fitted = self._fit_fields(fields, _mapping(value))
        if node.get("extra_behavior") == "allow":
            for key in value:
                if key not in fields:
                    fitted[key] = self._member(key, node.get("extras_schema", ANY), value[key])
        return fitted

    def _fit_fields(self, fields: Mapping[str, Node], values: Mapping[str, Any]) -> dict[str, Any]:
        fitted = {name: values[name] for name in values if name in fields}
        # Tags come first, so that the wrong arm of a union fails on its tag, and before it descends.
        for name in sorted(fitted, key=lambda name: self._nodes.unwrapped(fields[name]["schema"])["type"] != "literal"):
            if not fields[name].get("serialization_exclude"):
                fitted[name] = self._member(_wire_name(name, fields[name]), fields[name]["schema"], fitted[name])
        return fitted

    def _fit_instance(self, node: Node, value: Any) -> Any:
        cls = node["cls"]
        is_instance = isinstance(value, node.get("generic_origin") or cls)
        if node.get("root_model"):
            return cls.model_construct(self.fit(node["schema"], value.root if is_instance else value))
        if not is_instance and not isinstance(value, Mapping):
            raise WrongKind(cls.__name__, type(value).__name__)
        body = self._nodes.unwrapped(node["schema"])
        fields = body["fields"] if node["type"] == "model" else {field["name"]: field for field in body["fields"]}
        fields = {name: field for name, field in fields.items() if not field.get("init_only")}
        instance = copy.copy(value) if is_instance else _construct(node, fields, value)
        for name, field in fields.items():
            if not hasattr(instance, name) and field["schema"]["type"] != "default":
                raise missing().under(_wire_name(name, field))
        held = {name: getattr(instance, name) for name in fields if hasattr(instance, name)}
        for name, fitted in self._fit_fields(fields, held).items():
            object.__setattr__(instance, name, fitted)
        if self._blames:
            computed = {each["property_name"]: each for each in body.get("computed_fields", ())}
            self._blame(node, fields | computed, instance)
        return instance

    def _blame(self, node: Node, fields: Mapping[str, Node], instance: Any) -> None:
        """Finds the field serializer, computed field or extra value that fails, by writing one field at a time."""
        extras = dict.fromkeys(getattr(instance, "__pydantic_extra__", None) or (), ANY)
        # What fails with no field at all is the class's own serializer.
        for name, field in (("", ANY), *fields.items(), *extras.items()):
            try:
                self._try(node, instance, {name})
            except Exception as error:
                raise failure(error, *([_wire_name(name, field)] if name else [])) from error


def failure(error: Exception, *path: str) -> Fault:
    return Fault(f"cannot be serialised ({type(error.__cause__ or error).__name__})").under(*path)


def _fit_literal(node: Node, value: Any) -> Any:
    for each in node["expected"]:
        plain = each.value if isinstance(each, Enum) else each
        if value is each or (isinstance(value, type(plain)) and value == plain):
            return each
    raise WrongTag(" or ".join(to_json(each).decode() for each in node["expected"]))


def _item_nodes(node: Node, count: int) -> list[Node]:
    if node["type"] == "named-tuple":
        return [field["schema"] for field in node["fields"]]
    if node["type"] != "tuple":
        return [node.get("items_schema", ANY)] * count
    items: list[Node] = node["items_schema"]
    index = node.get("variadic_item_index")
    return items if index is None else items[:index] + [items[index]] * (count - len(items) + 1) + items[index + 1 :]


def _mapping(value: Any) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping):
        raise WrongKind("dict", type(value).__name__)
    return value


def _label(node: Node) -> str:
    if "cls" in node:
        return str(node["cls"].__name__)
    if node["type"] == "any":
        return "a value that JSON can hold"
    return "a value of the declared type" if "-" in node["type"] else node["type"]


def _kept(value: Any, fitted: Any) -> int:
    """How many of the keys in `value`, at every depth, `fitted` still has."""
    if isinstance(value, Mapping):
        held = (
            fitted
            if isinstance(fitted, Mapping)
            else {key: getattr(fitted, key) for key in value if hasattr(fitted, str(key))}
        )
        return sum(1 + _kept(each, held[key]) for key, each in value.items() if key in held)
    if isinstance(value, list | tuple) and isinstance(fitted, list | tuple):
        return sum(map(_kept, value, fitted))
    return 0


def _wire_name(name: str, field: Node) -> str:
    return str(field.get("serialization_alias") or field.get("alias") or name)


def _construct(node: Node, fields: Mapping[str, Node], given: Mapping[Any, Any]) -> Any:
    """An instance from a dict that has the fields' names or aliases, with its defaults and with no validator run."""
    aliases = {
        alias: name
        for name, field in fields.items()
        for alias in (field.get("serialization_alias"), field.get("validation_alias"))
        if isinstance(alias, str) and alias not in fields
    }
    values = {aliases.get(key, str(key)): each for key, each in given.items()}
    if node["type"] == "model":
        return node["cls"].model_construct(**values)
    instance = object.__new__(node["cls"])
    for name, field in fields.items():
        if name not in values and field["schema"]["type"] != "default":
            raise missing().under(_wire_name(name, field))
        object.__setattr__(instance, name, values[name] if name in values else _default(field["schema"], values))
    return instance


def _default(node: Node, values: dict[str, Any]) -> Any:
    if "default" in node:
        return node["default"]
    return node["default_factory"](values) if node.get("default_factory_takes_data") else node["default_factory"]()
