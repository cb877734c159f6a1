"""The TOML files that users keep: the config and diff baselines."""

import json
import tomllib
from collections.abc import Iterator
from typing import Any, TypeVar, cast, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from .errors import RevgenError
from .files import pointer_to, shorten, suggest

_Model = TypeVar("_Model", bound=BaseModel)


def parse_toml(text: str, label: str, model: type[_Model], newest_format: int) -> _Model:
    """Parse and validate a file. An error names the key at fault, in the words of TOML rather than of pydantic."""
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise RevgenError(label, "", f"is not valid TOML: {shorten(str(error))}", "correct the syntax") from None
    version = data.get("format")
    if isinstance(version, int) and version > newest_format:
        raise RevgenError(label, "/format", f"is newer than format {newest_format}, which this reads", "upgrade revgen")
    if isinstance(version, str):
        raise RevgenError(label, "/format", "must be a number", f"write format = {newest_format}, without quotes")
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # A mistyped key also leaves a required one missing; the former is the cause.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise RevgenError(label, *_explain(first, data, model)) from None


def _error_path(error: ErrorDetails, data: Any) -> tuple[int | str, ...]:
    """pydantic's location, less the names of union arms that it puts between the keys."""
    path: tuple[int | str, ...] = ()
    for part in error["loc"]:
        if isinstance(data, dict | list) and part in (data if isinstance(data, dict) else range(len(data))):
            path, data = (*path, part), cast(Any, data)[part]
    return (*path, error["loc"][-1]) if error["type"] == "missing" else path


def _explain(error: ErrorDetails, data: dict[str, Any], model: type[BaseModel]) -> tuple[str, str, str]:
    path = _error_path(error, data)
    pointer, key = shorten(pointer_to(path)), shorten(str(path[-1]))
    match error["type"]:
        case "extra_forbidden":
            if key in model.model_fields and key not in _keys_at(path[:-1], model):
                return pointer, f"{key!r} is not a key of this table", "move it above the first [table] of the file"
            return pointer, f"unknown key {key!r}", suggest(key, _keys_at(path[:-1], model))
        case "missing":
            return pointer, f"the key {key!r} is missing", "add it"
        case "string_type" | "invalid-json-value" if not isinstance(error["input"], list | dict):
            return pointer, "must be a string", "put the value in quotes"
        case "list_type" if isinstance(error["input"], dict):
            return pointer, "must be a list of tables", f"write [[{key}]], with double brackets"
    return pointer, error["msg"].replace("Input should", "must"), "correct the value"


def _keys_at(path: tuple[int | str, ...], section: type[BaseModel]) -> list[str]:
    for part in path:
        if isinstance(part, str) and part in section.model_fields:
            section = next(_sections(section.model_fields[part].annotation), section)
    return list(section.model_fields)


def _sections(annotation: Any) -> Iterator[type[BaseModel]]:
    for argument in get_args(annotation):
        yield from _sections(argument)
    if not get_args(annotation) and isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation


def toml_string(text: str) -> str:
    quoted = json.dumps(text.encode(errors="replace").decode(), ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in quoted)
