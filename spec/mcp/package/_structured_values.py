"""Writers for scalars, arrays and dicts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import Enum, Flag
from math import isfinite
from typing import Any

from pydantic import Secret
from pydantic_core import SchemaSerializer, SchemaValidator, to_json

from ._runtime.faults import Fault, either
from ._structured_check import WrongTag
from ._structured_nodes import LEAVES, NO_FIT, Node, is_array, label, misfit
from ._structured_walk import MENDED, Walk, Write, Writer, member, under, wrong_kind

PLAIN: frozenset[type] = frozenset({str, int, bool, type(None)})
_ISO = ("date", "time", "datetime")


def _only(cls: type, expected: str) -> Write:
    def write(value: Any, walk: Walk) -> Any:
        if type(value) is not cls:
            raise wrong_kind(expected, value)
        return value

    return write


def _write_str(value: Any, walk: Walk) -> str:
    if not isinstance(value, str):
        raise wrong_kind("str", value)
    walk.cost += MENDED * (type(value) is not str)
    return str.__str__(value)


def _write_int(value: Any, walk: Walk) -> int:
    if type(value) is bool or not (isinstance(value, int) or (isinstance(value, float) and value.is_integer())):
        raise wrong_kind("int", value)
    walk.cost += MENDED * (type(value) is not int)
    return int(value)


def _write_float(value: Any, walk: Walk) -> float:
    if type(value) is not float:
        if type(value) is bool or not isinstance(value, int | float):
            raise wrong_kind("float", value)
        walk.cost += MENDED
        if isinstance(value, int) and abs(value) > 2**53:
            return int(value)  # As a float it would lose digits.
    if not isfinite(value):
        raise Fault("a number must be finite")
    return float(value)


def _write_secret(value: Any, walk: Walk) -> str:
    if not isinstance(value, Secret):
        raise wrong_kind("Secret", value)
    return _write_str(str(value), walk)


SECRET = Writer(_write_secret, {"type": "string"})
SCALAR_WRITERS = {
    kind: Writer(write, {"type": name}, frozenset({cls}))
    for kind, write, name, cls in (
        ("none", _only(type(None), "None"), "null", type(None)),
        ("bool", _only(bool, "bool"), "boolean", bool),
        ("int", _write_int, "integer", int),
        ("float", _write_float, "number", float),
        ("str", _write_str, "string", str),
    )
}


def choice(node: Node, write_any: Write) -> Writer:
    """For a `Literal` or an enum. A member's value will do for it."""
    cls = node.get("cls")
    options = node["members"] if cls else node["expected"]
    values = [_value_of(each) for each in options]
    table = {(type(each), each) for each in values if type(each) in PLAIN}
    members = {id(each) for each in options if isinstance(each, Enum)}
    exact = {(type(each), each) for each in options if type(each) in PLAIN}
    is_open = cls is not None and issubclass(cls, Flag)

    def write(value: Any, walk: Walk) -> Any:
        plain = _value_of(value)
        if id(value) in members or (type(value) in PLAIN and (type(value), value) in exact):
            return plain if type(plain) in PLAIN else write_any(plain, walk)
        if is_open and type(value) is cls:
            return write_any(plain, walk)
        if cls is None or not isinstance(value, Enum):
            for each in values:
                if isinstance(plain, type(each)) and (type(plain) is bool) == (type(each) is bool) and plain == each:
                    walk.cost += MENDED * (type(each) in PLAIN or cls is not None)
                    return write_any(each, walk)
        raise wrong_kind(cls.__name__, value) if cls else WrongTag(either(to_json(each).decode() for each in values))

    return Writer(write, {"enum": values} if len(table) == len(values) and not is_open else {})


def _value_of(value: Any) -> Any:
    return value.value if isinstance(value, Enum) else value


def leaf(node: Node, config: Any, definitions: Mapping[str, Node]) -> Writer:
    """For what pydantic writes by itself, such as a date or a URL. Its JSON form will do for it."""
    whole: Any = {"type": "definitions", "schema": node, "definitions": [*definitions.values()]}
    if not any(key.endswith("schema") for key in node):
        whole = node
    to_python = SchemaSerializer(whole, config).to_python
    is_guarded = "serialization" in node  # A function, which might take anything.
    exact = None if is_guarded else LEAVES.get(node["type"])

    def serialise(value: Any, walk: Walk) -> Any:
        cost = misfit(node, value, definitions) if is_guarded else 0
        if value is None or cost == NO_FIT:
            raise ValueError
        # On a mere warning pydantic would write a mismatched value whole, with its excluded fields and secrets.
        written = to_python(value, mode="json", by_alias=True, warnings="error")
        walk.cost += cost
        return _write_float(written, walk) if type(written) is float else written

    def write(value: Any, walk: Walk) -> Any:
        try:
            return to_python(value, mode="json") if type(value) is exact else serialise(value, walk)
        except UnicodeError:
            raise Fault("these bytes are not UTF-8; declare them as `Base64Bytes`") from None
        except Exception as error:
            if type(value) in (str, int, float):
                with suppress(Exception):
                    walk.cost += MENDED
                    return serialise(SchemaValidator(whole).validate_json(to_json(value), strict=True), walk)
            raise wrong_kind("a value that JSON can hold" if node["type"] == "any" else label(node), value) from error

    is_iso = node["type"] in _ISO and config.get("ser_json_temporal", "iso8601") == "iso8601"
    return Writer(write, {"type": "string"} if (is_iso or node["type"] == "uuid") and not is_guarded else {})


def _items(value: Any, cls: type, walk: Walk) -> Any:
    if not is_array(value):
        raise wrong_kind(cls.__name__, value)
    walk.cost += MENDED * (not isinstance(value, cls))
    return walk.drained(value) if isinstance(value, Iterator) else value


def array(cls: type, items: Writer) -> Writer:
    as_is, write_item = items.as_is - {float}, items.write

    def write(value: Any, walk: Walk) -> Any:
        if type(value) is not list or cls is not list:
            value = _items(value, cls, walk)
        written = []
        try:
            for each in value:
                written.append(each if type(each) in as_is else write_item(each, walk))
            return written
        except Exception as error:
            fault = under(len(written), error)
        raise fault

    return Writer(write, {"type": "array", "items": items.shape})


def fixed_array(first: list[Writer], rest: Writer | None) -> Writer:
    def write(value: Any, walk: Walk) -> Any:
        items = _items(value, tuple, walk)
        writers = first + [rest] * (len(items) - len(first)) if rest else first
        if len(items) != len(writers):
            raise Fault(f"expected {len(writers)} items, got {len(items)}")
        return [member(index, writers[index].write, each, walk) for index, each in enumerate(items)]

    return Writer(write)


def mapping(cls: type, keys: Writer, values: Writer) -> Writer:
    as_is, write_value = values.as_is - {float}, values.write
    plain_key = str if str in keys.as_is else None

    def write(value: Any, walk: Walk) -> Any:
        if type(value) is not cls:
            if not isinstance(value, Mapping):
                raise wrong_kind("dict", value)
            walk.cost += MENDED
        written, may_collide = {}, False
        for key, each in value.items():
            if type(key) is not plain_key:
                key, may_collide = _key_text(member(key, keys.write, key, walk)), True
            try:
                if may_collide and key in written:
                    raise Fault("two keys have this one JSON form")
                written[key] = each if type(each) in as_is else write_value(each, walk)
                continue
            except Exception as error:
                fault = under(key, error)
            raise fault
        return written

    return Writer(write, {"type": "object", "additionalProperties": values.shape})


def _key_text(key: Any) -> str:
    """As pydantic spells it."""
    if type(key) is dict:
        raise Fault("a key is an object, which JSON cannot hold")
    if type(key) is list:
        return ",".join(map(_key_text, key))
    return str(key) if key is None or type(key) is str else to_json(key).decode()
