"""Converting the model's dataclasses to plain data and back. Fields that have their default value are left out."""

import dataclasses
import json
from collections.abc import Callable
from functools import cache
from types import NoneType
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

from ..model import types
from ..model.types import JsonText, Number, Ref, json_text
from ..naming import snake

_TAG = "is"
_CLASSES = {snake(each.__name__): each for each in (*get_args(types.Type), *get_args(types.Rule))}
_TAGS = {each: tag for tag, each in _CLASSES.items()}
_BY_WORD = {tag: _CLASSES[tag]() for tag in ("anything", "nothing", "null", "boolean", "number", "string", "object")}
_BY_WORD["integer"] = Number(integer=True)


class _Converter(NamedTuple):
    write: Callable[[Any], Any]
    read: Callable[[Any], Any]


def to_record(value: Any) -> dict[str, Any]:
    kind: type = type(value)
    return {
        name: converter.write(getattr(value, name))
        for name, (converter, default) in _members(kind).items()
        if getattr(value, name) != default
    }


def from_record(kind: type, record: dict[str, Any]) -> Any:
    members = _members(kind)
    return kind(**{name: members[name][0].read(value) for name, value in record.items()})


@cache
def _members(kind: type) -> dict[str, tuple[_Converter, Any]]:
    hints = get_type_hints(kind)
    stored = (each for each in dataclasses.fields(kind) if each.name != "position")
    return {each.name: (_converter(hints[each.name]), each.default) for each in stored}


def _converter(hint: Any) -> _Converter:
    arms = [each for each in get_args(hint) if each is not NoneType]
    if get_origin(hint) is tuple:
        item = _converter(arms[0])
        return _Converter(lambda values: [*map(item.write, values)], lambda values: tuple(map(item.read, values)))
    if hint is JsonText:
        return _Converter(json.loads, json_text)
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return _Converter(to_record, lambda record: from_record(hint, record))
    if len(arms) == 1 and NoneType in get_args(hint):
        return _converter(arms[0])
    if arms and all(each in _TAGS for each in arms):
        return _Converter(_write_type, _read_type)
    return _Converter(lambda value: value, lambda value: value)


def _write_type(value: Any) -> Any:
    if isinstance(value, Ref) and value.name not in _BY_WORD:
        return value.name
    tag, record = _TAGS[type(value)], to_record(value)
    if tag == "number" and record == {"integer": True}:
        return "integer"
    return tag if tag in _BY_WORD and not record else {_TAG: tag, **record}


def _read_type(data: Any) -> Any:
    if isinstance(data, str):
        return _BY_WORD.get(data) or Ref(data)
    return from_record(_CLASSES[data[_TAG]], {key: value for key, value in data.items() if key != _TAG})
