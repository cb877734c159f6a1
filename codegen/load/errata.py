"""Correcting a schema where it disagrees with its protocol."""

import copy
import json
from typing import Any, Literal

from jsonpointer import JsonPointer

from ..config import Config, Erratum
from ..errors import RevgenError
from ..files import pointer_to, shorten
from ..model.types import json_text

_ABSENT = object()
_OTHER_SPELLING = {"$defs": "definitions", "definitions": "$defs"}


def errata_of(revision: str, config: Config) -> dict[int, Erratum]:
    """Return the errata that apply to a revision, by their index in the config."""
    return {index: each for index, each in enumerate(config.errata) if each.covers(revision, config.order)}


def apply_erratum(root: Any, erratum: Erratum, label: str, entry: str) -> None:
    """Change `root` in place. `entry` is how errors name the erratum."""
    old, new = _value(erratum, "old"), _value(erratum, "new")
    parts: list[str] = JsonPointer(erratum.pointer).parts
    if parts[0] in _OTHER_SPELLING and _child(root, parts[0]) is _ABSENT:
        parts[0] = _OTHER_SPELLING[parts[0]]
    parent = root
    for part in parts[:-1]:
        parent = _child(parent, part)
    key, found = parts[-1], _child(parent, parts[-1])
    has_place = isinstance(parent, dict) or found is not _ABSENT
    has_place |= isinstance(parent, list) and key == str(len(parent))
    if has_place and _text(found) == _text(new):
        return
    if not has_place or _text(found) != _text(old):
        has = shorten(_text(found)) if has_place else "no such place"
        raise RevgenError(
            label,
            pointer_to(parts),
            f"the erratum {entry} is stale: it expects {shorten(_text(old))}, but the schema has {has}",
            "correct the erratum's pointer or old value, or end it at an earlier revision with until",
        )
    if isinstance(parent, list):
        parent[int(key) : int(key) + 1] = [] if new is _ABSENT else [new]
    elif new is _ABSENT:
        del parent[key]
    else:
        parent[key] = new


def _value(erratum: Erratum, which: Literal["old", "new"]) -> Any:
    value, text = (erratum.old, erratum.old_json) if which == "old" else (erratum.new, erratum.new_json)
    if text is not None:
        return json.loads(text.encode())
    return copy.deepcopy(value) if which in erratum.model_fields_set else _ABSENT


def _child(value: Any, part: str) -> Any:
    if isinstance(value, list):
        value = {str(index): item for index, item in enumerate(value)}
    return value.get(part, _ABSENT) if isinstance(value, dict) else _ABSENT


def _text(value: Any) -> str:
    return "nothing" if value is _ABSENT else json_text(value)
