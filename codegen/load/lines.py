"""Finding the line on which a value of a JSON or YAML file is written."""

import json
import re
from collections.abc import Iterator
from typing import Any, TypeAlias

from .parsing import is_json

Steps: TypeAlias = tuple[str, ...]
_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[{}\[\],\n]')


def lines_of(data: bytes, label: str) -> dict[Steps, int]:
    """Return the line of each key, and of each item that is an object. The file must be one that loads."""
    if is_json(data, label):
        return dict(_json_lines(data.decode(json.detect_encoding(data), "replace")))
    from ruamel.yaml import YAML  # Most runs read no YAML, and the library is slow to import.

    return dict(_yaml_lines(YAML(typ="safe", pure=True).compose(data), (), set()))


def _json_lines(text: str) -> Iterator[tuple[Steps, int]]:
    """`json` does not say where it found a value."""
    line, wants_key = 1, False
    path: list[str | int] = []
    for token in _TOKEN.findall(text):
        if token == "\n":
            line += 1
        elif token in "{[":
            if path and isinstance(path[-1], int):
                yield tuple(map(str, path)), line
            wants_key = token == "{"
            path.append("" if wants_key else 0)
        elif token in "}]":
            path.pop()
            wants_key = False
        elif token == "," and isinstance(path[-1], int):
            path[-1] += 1
        elif token == ",":
            wants_key = True
        elif wants_key:
            path[-1], wants_key = json.loads(token), False
            yield tuple(map(str, path)), line


def _yaml_lines(node: Any, path: Steps, seen: set[int]) -> Iterator[tuple[Steps, int]]:
    """What an alias repeats is found at the alias."""
    if node is None or node.id == "scalar" or id(node) in seen:
        return
    seen.add(id(node))
    for index, item in enumerate(node.value):
        marked, inner = item if node.id == "mapping" else (item, item)
        step = str(marked.value if node.id == "mapping" else index)
        yield (*path, step), marked.start_mark.line + 1
        yield from _yaml_lines(inner, (*path, step), seen)
