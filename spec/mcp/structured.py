"""Tool results whose `structuredContent` always satisfies the `outputSchema` that the tool publishes."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any, get_origin

from pydantic_core import PydanticSerializationError, from_json, to_json

from . import types
from ._runtime.errors import INTERNAL_ERROR, ProtocolError
from ._runtime.faults import Fault, pointer
from ._structured_adapter import adapter_for
from ._structured_check import Checker, at, check_sendable
from ._structured_schema import WRAPPER_KEY, output_schema
from ._structured_screen import screen
from ._structured_values import Dumper

__all__ = ["ToolOutput"]


class ToolOutput:
    """The output of one tool, built once from its return type.

    A type that is not a JSON object is wrapped as `{"result": ...}`. `namespace` supplies names that postponed
    annotations use and that are no longer in scope. Raises `TypeError` for a type that has no JSON Schema.
    """

    def __init__(self, return_type: Any, *, namespace: Mapping[str, Any] | None = None) -> None:
        self._name = _name(return_type)
        try:
            core = adapter_for(return_type, namespace or {}, sys._getframe(1)).core_schema
            self._schema, self._wrapped = output_schema(core)
            self._dumper = Dumper(core)
            self._checker = Checker(self._schema.get("$defs", {}))
            self._screen = screen(self._schema, self._checker)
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
            dump = self._dumper.dump
            payload = {WRAPPER_KEY: at(WRAPPER_KEY, dump, value)} if self._wrapped else dump(value)
            text = _text(payload)
            if not self._screen.isinstance_python(payload):
                self._checker.check(self._schema, payload)
        except Fault as fault:
            raise self._refusal(fault) from fault.__cause__
        except RecursionError:
            raise self._refusal(Fault("is nested too deeply")) from None
        return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=payload)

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


def _text(payload: Any) -> str:
    try:
        text = to_json(payload).decode()
    except PydanticSerializationError:
        check_sendable(payload)
        raise
    if "NaN" in text or "Infinity" in text:
        check_sendable(payload)
    return text
