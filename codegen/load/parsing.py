"""Parsing JSON and YAML strictly: repeated keys, NaN and anything else that parsers disagree on is an error."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any

from ..errors import RevgenError
from ..files import check_size, pointer_to, shorten

MAX_DEPTH = 64

_SURROGATE = re.compile("[\ud800-\udfff]")
_TOO_DEEP = (f"is nested deeper than the limit of {MAX_DEPTH} levels", "move inner schemas to $defs, and use $ref")


@dataclass(frozen=True)
class _Repeated:
    """Marks the value of a repeated key, so that `_check` can report it with its pointer."""


def is_json(data: bytes, label: str) -> bool:
    """A file is JSON or YAML, as its name says. One with another name, such as a pipe, is JSON if `{` opens it."""
    name = label.partition("?")[0].lower()
    return name.endswith(".json") or (data.lstrip().startswith(b"{") and not name.endswith((".yaml", ".yml")))


def parse_file(data: bytes, label: str) -> Any:
    if is_json(data, label):
        return parse_json(data, label)
    from .yaml import parse_yaml  # Most runs read no YAML, and the library is slow to import.

    try:
        root = parse_yaml(check_size(data, label), label)
    except RecursionError:
        raise RevgenError(label, "", *_TOO_DEEP) from None
    _check(root, (), label)
    return root


def parse_json(data: bytes, label: str) -> Any:
    try:
        root = json.loads(check_size(data, label), object_pairs_hook=_object)
    except RecursionError:
        raise RevgenError(label, "", *_TOO_DEEP) from None
    except ValueError as error:
        raise RevgenError(label, "", f"is not valid JSON: {shorten(str(error))}", "correct the syntax") from None
    _check(root, (), label)
    return root


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in pairs:
        result[key] = _Repeated() if key in result else value
    return result


def _check(value: Any, path: tuple[object, ...], label: str) -> None:
    match value:
        case str() if not value.isascii() and _SURROGATE.search(value):
            problem = ("has half of a surrogate pair", "complete or remove the \\u escape")
        case dict() | list() if len(path) >= MAX_DEPTH:
            problem = _TOO_DEEP
        case dict():
            for key, item in value.items():
                _check(key, path, label)
                _check(item, (*path, key), label)
            return
        case list():
            for index, item in enumerate(value):
                _check(item, (*path, index), label)
            return
        case float() if not math.isfinite(value):
            problem = ("is not a finite number", "JSON has no NaN or Infinity; remove the bound or give a finite one")
        case _Repeated():
            problem = ("this key occurs twice in its object", "keep one")
        case _:
            return
    raise RevgenError(label, shorten(pointer_to(path)), *problem)
