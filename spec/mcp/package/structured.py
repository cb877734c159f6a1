"""Tool results whose `structuredContent` always satisfies the `outputSchema` that the tool publishes."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any, get_origin

from pydantic_core import PydanticSerializationError, from_json, to_json

from . import types
from ._runtime.errors import INTERNAL_ERROR, ProtocolError
from ._runtime.faults import Fault, pointer
from ._runtime.sealed import seal
from ._structured_check import Checker, check_sendable
from ._structured_schema import WRAPPER_KEY, output_schema
from ._structured_screen import is_implied, screen
from ._structured_types import core_schema_for
from ._structured_walk import Walk, as_fault, member
from ._structured_writers import writer_for

__all__ = ["ToolOutput"]


class ToolOutput:
    """The output of one tool, built once from its return type.

    A type that is not a JSON object is wrapped as `{"result": ...}`. `namespace` supplies names that postponed
    annotations use and that are no longer in scope. Raises `TypeError` for a type that has no JSON Schema.
    """

    def __init__(self, return_type: Any, *, namespace: Mapping[str, Any] | None = None) -> None:
        self._name = _name(return_type)
        try:
            core = core_schema_for(return_type, namespace or {}, sys._getframe(1))
            writer = writer_for(core)
            self._schema, self._wrapped = output_schema(core)
            self._write = writer.write
            self._checker = Checker(self._schema.get("$defs", {}))
            shape = writer.shape
            if self._wrapped:
                shape = {"type": "object", "properties": {WRAPPER_KEY: shape}, "required": [WRAPPER_KEY]}
            # Where the schema asks for no more than the writer has seen to, a second look could find nothing.
            is_certain = is_implied(shape, self._schema, self._checker)
            self._screen = None if is_certain else screen(self._schema, self._checker)
        except Exception as error:
            raise TypeError(f"{self._name} has no output schema: {_cause(error)}") from error

    def __repr__(self) -> str:
        return f"ToolOutput({self._name})"

    @property
    def schema(self) -> dict[str, Any]:
        """The tool's `outputSchema`, as a new copy each time."""
        schema: dict[str, Any] = from_json(to_json(self._schema))
        return schema

    def result(self, value: Any) -> types.CallToolResult:
        """The result of a call that returned `value`, with the same JSON as structured content and as text.

        Raises `ProtocolError`, whose pointer names the field, for a value that cannot satisfy the schema.
        """
        try:
            write, walk = self._write, Walk()
            payload = {WRAPPER_KEY: member(WRAPPER_KEY, write, value, walk)} if self._wrapped else write(value, walk)
            json = _json(payload)
            if self._screen and not self._screen.isinstance_python(payload):
                self._checker.check(self._schema, payload)
        except Exception as error:
            fault = as_fault(error)
            raise self._refusal(fault) from fault.__cause__
        result = types.CallToolResult(content=[types.TextContent(text=json.decode())], structured_content=payload)
        seal(result, "structured_content", json)
        return result

    def _refusal(self, fault: Fault) -> ProtocolError:
        place = pointer(("structuredContent", *fault.path))
        # A key can hold anything, and the message may be logged or sent on.
        shown = place if place.isprintable() else ascii(place)
        return ProtocolError(f"{shown}: {fault.text}; the tool returns {self._name}", INTERNAL_ERROR, place)


def _name(annotation: Any) -> str:
    is_class = isinstance(annotation, type) and get_origin(annotation) is None
    return annotation.__name__ if is_class else repr(annotation)


def _cause(error: Exception) -> str:
    if isinstance(error, Fault):
        return f"{pointer(error.path)}: {error.text}" if error.path else error.text
    # Pydantic goes on to advise `arbitrary_types_allowed`, which gives no schema either.
    return str(error).partition("\n")[0].partition(" Set `arbitrary_types_allowed")[0]


def _json(payload: Any) -> bytes:
    try:
        return to_json(payload)
    except PydanticSerializationError:  # A lone surrogate, or nesting: find out where.
        check_sendable(payload)
        raise
