"""Invented schemas of any size, and projects that generate from them."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

Schema = dict[str, Any]
REVGEN = Path(sys.executable).with_name("revgen")


def _ref(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}


def _record(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties)[:1]}


def _document(root: str, definitions: dict[str, Schema]) -> Schema:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **_ref(root), "$defs": definitions}


def protocol(size: int, revision: int = 0) -> Schema:
    """A tree of `size` definitions, every fifth a tagged union. Each revision adds a field to one record in 50."""
    definitions = {}
    for n in range(size):
        if n % 5 == 4:
            definitions[f"Type{n}"] = {"anyOf": [_ref(f"Type{n - 1}"), _ref(f"Type{n - 2}")]}
            continue
        children = {
            f"part{c}": {"type": "array", "items": _ref(f"Type{c}")} for c in range(3 * n + 1, min(3 * n + 4, size))
        }
        added = {f"since{r}": {"type": "string"} for r in range(1, revision + 1) if r % 50 == n % 50}
        count = {"type": "integer", "minimum": 0}
        definitions[f"Type{n}"] = _record(
            kind={"const": f"k{n}"}, label={"type": "string"}, count=count, **children, **added
        )
    return _document("Type0", definitions)


def nested_unions(depth: int) -> Schema:
    """At each level two arms share the key that leads down, and differ only in the type of a later one."""
    definitions: dict[str, Schema] = {f"Level{depth}": {"type": "integer"}}
    for n in range(depth):
        definitions[f"Level{n}"] = {"anyOf": [_ref(f"Left{n}"), _ref(f"Right{n}")]}
        definitions[f"Left{n}"] = _record(child=_ref(f"Level{n + 1}"), mark={"type": "string"})
        definitions[f"Right{n}"] = _record(child=_ref(f"Level{n + 1}"), mark={"type": "boolean"})
    return _document("Level0", definitions)


def project(folder: Path, revisions: Sequence[Schema]) -> Path:
    """Writes a project whose package is named after `folder`, and returns its config. Revisions count from "0"."""
    folder.mkdir()
    text = f'package = "{folder.name}"\n'
    for number, schema in enumerate(revisions):
        (folder / f"{number}.json").write_text(json.dumps(schema))
        text += f'[[revisions]]\nname = "{number}"\npath = "{number}.json"\n'
    (folder / "revgen.toml").write_text(text)
    return folder / "revgen.toml"
