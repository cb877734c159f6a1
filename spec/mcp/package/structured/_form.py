"""Flattens a model's JSON Schema into the few kinds of field that an elicitation form can have."""

from __future__ import annotations

import math
import sys
from collections.abc import Mapping
from typing import Any, Generic, cast

from pydantic_core import from_json, to_json
from typing_extensions import TypeVar

from .. import types
from ._annotations import core_schema_for
from ._check import resolved
from ._errors import Refusal, at, explained
from ._input import Input, invalid
from ._schema import DECIMAL_TEXT, input_schema

_Model = TypeVar("_Model", default=Any)
_Schema = dict[str, Any]
_FORMATS = ("date", "date-time", "email", "uri")
_LIMITS = {
    "string": ("minLength", "maxLength", "format"),
    "integer": ("minimum", "maximum"),
    "number": ("minimum", "maximum"),
    "boolean": (),
    "array": ("minItems", "maxItems"),
}
"""By type, those that a form can state. The others are checked when the answer is read."""


class Form(Generic[_Model]):
    """An elicitation form, built once from a model, a dataclass or a `TypedDict`.

    `namespace` is as for `ToolOutput`. Raises `TypeError`, with the field and the reason, if no form can express it.
    """

    def __init__(self, model: type[_Model], *, namespace: Mapping[str, Any] | None = None) -> None:
        self._name = getattr(model, "__name__", repr(model))
        with explained(f"{self._name} cannot be a form"):
            core = core_schema_for(model, namespace or {}, sys._getframe(1), is_input=True)
            whole = input_schema(core)
            if "properties" not in whole:
                raise TypeError("it has no named fields")
            definitions, required = whole.get("$defs", {}), whole.get("required", ())
            properties = whole["properties"]
            fields = {key: at(key, _field, key, each, definitions) for key, each in properties.items()}
            # A form has no null, so a field that must be given but can be `None` is `None` when it is left empty.
            self._blanks = {key: None for key in required if any(map(_is_null, _arms(properties[key], definitions)))}
            required = [key for key in required if key not in self._blanks]
            self._schema = {"type": "object", "properties": fields} | ({"required": required} if required else {})
            # The model may take more JSON types than the form asks for, such as a string for a `Decimal`.
            asked = {key: {"type": [each["type"], *["null"] * (key in self._blanks)]} for key, each in fields.items()}
            self._input = Input(core, whole | {"allOf": [*whole.get("allOf", ()), {"properties": asked}]}, "content")

    def __repr__(self) -> str:
        return f"Form({self._name})"

    @property
    def schema(self) -> dict[str, Any]:
        """The request's `requestedSchema`, as a new copy each time."""
        return cast(_Schema, from_json(to_json(self._schema)))

    def read(self, result: object) -> _Model | None:
        """The answers in an `ElicitResult`, or `None` if the user declined or cancelled: `result.action` says which.

        Raises `ProtocolError` with the code -32602 for answers that do not fit, and for any other kind of result.
        """
        if not isinstance(result, types.ElicitResult):
            raise invalid(f"expected an ElicitResult, got {type(result).__name__}", "action")
        if result.action != "accept":
            return None
        # What the form did not ask for must not reach a field that is hidden from it.
        content = {key: each for key, each in (result.content or {}).items() if key in self._schema["properties"]}
        return cast(_Model, self._input.read(self._blanks | content))


def _arms(schema: Any, definitions: _Schema) -> list[_Schema]:
    """What a value can be, with one arm for each choice. Each arm has the keywords that stood around it too."""
    whole = resolved(schema, definitions)
    if "anyOf" in whole or "oneOf" in whole:
        arms = whole.pop("oneOf", None) or whole.pop("anyOf")
        return [each for arm in arms for each in _arms({**whole, **arm, "choice": arm.get("title")}, definitions)]
    if "enum" not in whole or "const" in whole:
        return [whole]
    values = whole.pop("enum")
    titles = whole.get("enumNames") or [whole.get("choice") if len(values) == 1 else None] * len(values)
    if len(titles) != len(values):
        raise Refusal("`enumNames` must have one title for each choice")
    return [{**whole, "const": value, "choice": title} for value, title in zip(values, titles, strict=True)]


def _is_null(arm: _Schema) -> bool:
    return arm.get("type") == "null" or arm.get("const", "") is None


def _choices(arms: list[_Schema]) -> dict[str, str] | None:
    """The title of each choice, if the arms are all choices."""
    if not all(isinstance(arm.get("const"), str) for arm in arms):
        return None
    return {arm["const"]: arm.get("choice") or arm["const"] for arm in arms}


def _field(key: str, schema: _Schema, definitions: _Schema) -> _Schema:
    arms = [arm for arm in _arms(schema, definitions) if not _is_null(arm)]
    arms = [arm for arm in arms if arm.get("pattern") != DECIMAL_TEXT["pattern"]] or arms
    if not arms or any(arm.get("type", "string" if "const" in arm else None) not in _LIMITS for arm in arms):
        raise Refusal("a field must be a string, a number, a boolean, a choice or a list of choices")
    field = {"title": schema.get("title", key.replace("_", " ").strip().capitalize())}
    field |= {name: schema[name] for name in ("description", "default") if schema.get(name) is not None}
    if choices := _choices(arms):
        # Unlike `oneOf`, this is a choice with titles at 2025-06-18 too.
        titles = {} if [*choices] == [*choices.values()] else {"enumNames": [*choices.values()]}
        return {"type": "string", **field, "enum": [*choices], **titles}
    if any("const" in arm and not isinstance(arm["const"], str | bool) for arm in arms):
        raise Refusal("choices must be strings")
    if len(arms) > 1:
        raise Refusal("a field must have one type, and this is a union")
    arm, kind = _with_inclusive_bounds(arms[0]), arms[0]["type"]
    if arm.get("writeOnly"):
        raise Refusal("a form must not ask for a secret; use a URL elicitation")
    if arm.get("format") not in _FORMATS:
        arm.pop("format", None)
    if "default" in field and kind in ("integer", "number") and isinstance(field["default"], str):
        field["default"] = float(field["default"])  # Pydantic writes a `Decimal` as text.
    field = {"type": kind, **field, **{name: arm[name] for name in _LIMITS[kind] if name in arm}}
    return field | {"items": _items(arm, definitions)} if kind == "array" else field


def _items(array: _Schema, definitions: _Schema) -> _Schema:
    choices = _choices(_arms(array.get("items", {}), definitions))
    if not choices:
        raise Refusal("a list must hold choices: a `Literal` or an `Enum` of strings")
    if [*choices] == [*choices.values()]:
        return {"type": "string", "enum": [*choices]}
    return {"anyOf": [{"const": value, "title": title} for value, title in choices.items()]}


def _with_inclusive_bounds(arm: _Schema) -> _Schema:
    bounds, is_integer = {}, arm["type"] == "integer"
    if (low := arm.get("exclusiveMinimum")) is not None:
        bounds["minimum"] = math.floor(low) + 1 if is_integer else low
    if (high := arm.get("exclusiveMaximum")) is not None:
        bounds["maximum"] = math.ceil(high) - 1 if is_integer else high
    return bounds | arm
