"""Refusing a file that is no schema. Nearly any JSON object is a valid schema, since unknown keywords are ignored."""

from typing import Any

from ..errors import RevgenError
from ..files import shorten
from ..model.walk import kind_of
from .dialects import VALIDATORS, is_meta_schema, schema_errors

WANTED = "give a JSON Schema or an OpenAPI document"

_KEYWORDS = {"$defs", "definitions"}.union(*(each.VALIDATORS for each in VALIDATORS.values())) - {"format"}
_ANNOTATIONS = {"id", "title", "description", "default", "examples", "format", "deprecated", "then", "else"}
_SHAPES = {"type", "properties", "$ref", "allOf", "anyOf", "oneOf", "enum", "const", "$defs", "definitions"}
_FORMATS = {
    "openrpc": "an OpenRPC document",
    "asyncapi": "an AsyncAPI document",
    "__schema": "a GraphQL introspection result",
    "apiVersion": "a Kubernetes resource",
    "@context": "a JSON-LD document",
}
"""By a key that each has at its top."""


def refuse_other_formats(root: Any, label: str) -> None:
    if seeming := _other_format(root):
        raise RevgenError(label, "", f"is not a schema: it seems to be {seeming}", WANTED)


def _other_format(root: Any) -> str:
    if not isinstance(root, dict):
        kind = kind_of(root)
        return {"boolean": "", "null": "empty", "string": "plain text"}.get(kind, f"a data file with one {kind}")
    if is_meta_schema(root.get("$schema")):
        return ""
    for key, name in _FORMATS.items():
        if key in root:
            return name
    if root.get("type") == "record" and "fields" in root:
        return "an Avro schema"
    unknown = [key for key in root if key not in _KEYWORDS | _ANNOTATIONS and not key.startswith(("$", "x-"))]
    known = {key: root[key] for key in root.keys() & _KEYWORDS}
    # A data file may have a key such as `type` or `items`, but seldom with a value that a schema would have there.
    fitting = {key for key, value in known.items() if _fits(key, value)}
    if not unknown or fitting & _SHAPES or len(fitting) > len(unknown):
        return ""
    follows = f" that follows {shorten(root['$schema'])}" if isinstance(root.get("$schema"), str) else ""
    return f"a data file{follows}, with the keys {shorten(', '.join(list(root)[:6]))}"


def _fits(keyword: str, value: Any) -> bool:
    if keyword in ("properties", "$defs", "definitions"):
        return isinstance(value, dict) and any(isinstance(each, dict) for each in value.values())
    if keyword in ("allOf", "anyOf", "oneOf"):
        return isinstance(value, list)
    return not schema_errors({keyword: value}, "draft-07")
