"""The parameters that a tool marks with `x-mcp-header`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from .. import error_codes, types
from .._runtime.errors import ProtocolError
from .._runtime.faults import describe, pointer

Path = tuple[str | int, ...]

_KEYWORD = "x-mcp-header"
_TOKEN = re.compile(r"[-!#$%&'*+.^_`|~0-9A-Za-z]+")
_TYPES = ("string", "integer", "boolean")
_MAPS_OF_SCHEMAS = {"properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions"}
_SCHEMAS = {
    *("allOf", "anyOf", "oneOf", "not", "if", "then", "else", "contentSchema"),
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames"),
}
"""The keywords that hold a schema or a list of them. What others hold, such as a `default`, is data."""


def parameter_headers(tool: types.Tool) -> dict[str, tuple[str, ...]]:
    """Each `Mcp-Param-` header of a tool, with the keys that lead to its value in a call's arguments.

    It raises `ProtocolError` if an `x-mcp-header` is invalid. A client must then leave the tool out of its list.
    """
    headers: dict[str, tuple[str, ...]] = {}
    taken: set[str] = set()
    for path, schema in _marked_schemas(tool.input_schema):
        name = schema[_KEYWORD]
        if problem := _problem(path, schema, taken):
            place = pointer(("inputSchema", *path, _KEYWORD))
            text = f"the tool {describe(tool.name)} has an {_KEYWORD}, {describe(name)}, that {problem}"
            raise ProtocolError(text, error_codes.INTERNAL_ERROR, place)
        taken.add(name.lower())
        headers[f"Mcp-Param-{name}"] = tuple(map(str, path[1::2]))
    return headers


def _problem(path: Path, schema: dict[str, Any], taken: set[str]) -> str | None:
    name, declared = schema[_KEYWORD], schema.get("type")
    if set(path[::2]) != {"properties"}:
        return 'is not reached through "properties" alone'
    if not isinstance(name, str) or not _TOKEN.fullmatch(name):
        return "cannot be the name of a header"
    if name.lower() in taken:
        return "is used twice"
    # A null argument has no header, so a parameter may allow it.
    allowed = [each for each in declared if each != "null"] if isinstance(declared, list) else [declared]
    if not allowed or any(each not in _TYPES for each in allowed):
        return 'is on a parameter whose "type" is not string, integer or boolean'
    return None


def _marked_schemas(root: Any) -> Iterator[tuple[Path, dict[str, Any]]]:
    found: list[tuple[Path, Any]] = [((), root)]
    for path, schema in found:
        if not isinstance(schema, dict):
            continue
        if _KEYWORD in schema:
            yield path, schema
        for keyword, value in schema.items():
            if keyword in _MAPS_OF_SCHEMAS and isinstance(value, dict):
                found += [((*path, keyword, key), each) for key, each in value.items()]
            elif keyword in _SCHEMAS and isinstance(value, list):
                found += [((*path, keyword, index), each) for index, each in enumerate(value)]
            elif keyword in _SCHEMAS:
                found.append(((*path, keyword), value))
