"""Comparing schemas that a test gives, and judging witnesses without revgen."""

import json
from pathlib import Path

from revgen.config import Config
from revgen.diff import Side, compare
from revgen.load import load_bytes
from revgen.lower import lower

from .instances import Instances


def side(schema, *, locked=False):
    """With `locked`, as if it came from a lock: the schema itself is not at hand."""
    source = load_bytes(json.dumps(schema).encode(), "schema.json", path=Path("schema.json"))
    return Side(lower(source, "schema", Config(package="schema", revisions=[])), None if locked else source)


def changes(old, new):
    return compare(side(old), side(new)).changes


def accepts(schema, definition, value):
    return Instances(schema).accepts(schema if definition == "Document" else definition, value)


def proves(witness, old, new):
    verdicts = [accepts(schema, witness["definition"], witness["instance"]) for schema in (old, new)]
    return verdicts == [witness["valid_in"] == "old", witness["valid_in"] == "new"]


def record(properties, *required, **more):
    return {"type": "object", "properties": properties, "required": list(required), **more}


def ref(name):
    return {"$ref": f"#/$defs/{name}"}
