"""Lowering and aligning schemas given in a test, with no files and no generated code."""

import json
from pathlib import Path

from revgen.align import align
from revgen.load import load_bytes, parse_config
from revgen.lower import lower

TEXT, INTEGER = {"type": "string"}, {"type": "integer"}


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


def const(value):
    return {"const": value}


def record(*optional, **required):
    """An object: `record("note", id=INTEGER)` may have a string `note`, and must have an integer `id`."""
    return {"type": "object", "properties": dict.fromkeys(optional, TEXT) | required, "required": list(required)}


def aligned(*schemas, config=""):
    """The model of revisions "1", "2" and so on."""
    names = [str(index + 1) for index in range(len(schemas))]
    entries = "".join(f'\n[[revisions]]\nname = "{name}"\npath = "unread.json"\n' for name in names)
    settings = parse_config(f'package = "sample"\n{config}\n{entries}', Path("revgen.toml"))
    sources = [load_bytes(json.dumps(schema).encode(), "schema.json") for schema in schemas]
    return align([lower(source, name, settings) for source, name in zip(sources, names, strict=True)], settings)


def lowered(config="", **definitions):
    return aligned({"$defs": definitions}, config=config).revisions[0]
