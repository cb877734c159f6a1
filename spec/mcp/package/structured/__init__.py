"""Tool results whose `structuredContent` always satisfies the `outputSchema` that the tool publishes.

`_annotations` gets pydantic's core schema of the return type. From it `_schema` derives the JSON Schema, and `_convert`
a pydantic validator whose output is the payload. `_check` has `jsonschema-rs` hold that payload to the JSON Schema.
"""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any, get_origin

from pydantic import PydanticSchemaGenerationError
from pydantic_core import from_json, to_json

from .. import types
from .._runtime.errors import INTERNAL_ERROR, ProtocolError
from .._runtime.faults import Fault, pointer
from ._annotations import core_schema_for
from ._check import Checker, json_text
from ._convert import Converters
from ._errors import as_refusal, at
from ._nodes import Node, alternatives, definitions_of
from ._schema import WRAPPER_KEY, output_schema
from ._unions import Conversion

__all__ = ["ToolOutput"]


class ToolOutput:
    """The output of one tool, built once from its return type.

    A type that is not a JSON object is wrapped as `{"result": ...}`. `namespace` supplies names that postponed
    annotations use and that are no longer in scope. Raises `TypeError` for a type that has no JSON Schema.
    """

    def __init__(self, return_type: Any, *, namespace: Mapping[str, Any] | None = None) -> None:
        is_class = isinstance(return_type, type) and get_origin(return_type) is None
        self._name = return_type.__name__ if is_class else repr(return_type)
        try:
            core = core_schema_for(return_type, namespace or {}, sys._getframe(1))
            self._passes_through = _is_result(core)
            if not self._passes_through:
                self._convert = Converters.for_root(core)
                self._schema, self._wrapped = output_schema(core)
                self._checker = Checker(self._schema)
        except Exception as error:
            # Pydantic goes on to advise `arbitrary_types_allowed`, which gives no schema either.
            cause = str(error).partition(". " if isinstance(error, PydanticSchemaGenerationError) else "\n")[0]
            cause = f"{pointer(error.path)}: {error.text}" if isinstance(error, Fault) else cause
            raise TypeError(f"{self._name} has no output schema: {cause}") from error

    def __repr__(self) -> str:
        return f"ToolOutput({self._name})"

    @property
    def schema(self) -> dict[str, Any] | None:
        """The tool's `outputSchema`, as a new copy each time. A tool that returns `CallToolResult` has none."""
        return None if self._passes_through else from_json(to_json(self._schema))

    def result(self, value: Any) -> types.CallToolResult:
        """The result of a call that returned `value`, with the same JSON as structured content and as text.

        A `CallToolResult` is returned as it is, if it is the declared type or reports an error.
        Raises `ProtocolError`, whose pointer names the field, for a value that cannot satisfy the schema.
        """
        if isinstance(value, types.CallToolResult) and (self._passes_through or value.is_error):
            return value
        if self._passes_through:
            raise self._error("", f"expected CallToolResult, got {type(value).__name__}")
        try:
            if self._wrapped:
                payload = {WRAPPER_KEY: at(WRAPPER_KEY, self._convert, value, Conversion())}
            else:
                payload = self._convert(value, Conversion())
            text = json_text(payload)
            self._checker.check(payload)
        except Exception as error:
            refusal = as_refusal(error)
            raise self._error(pointer(("structuredContent", *refusal.path)), refusal.text) from refusal.__cause__
        return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=payload)

    def _error(self, place: str, text: str) -> ProtocolError:
        # A key can hold anything, and the message may be logged or sent on.
        shown = place if place.isprintable() else ascii(place)
        error = ProtocolError(f"{shown or 'the result'}: {text}; the tool returns {self._name}", INTERNAL_ERROR, place)
        error.reply_code = INTERNAL_ERROR
        return error


def _is_result(core: Node) -> bool:
    """Whether the tool builds its own `CallToolResult`."""
    classes = [node.get("cls", object) for node in alternatives(core, definitions_of(core))]
    are_results = [issubclass(cls, types.CallToolResult) for cls in classes]
    if any(are_results) and not all(are_results):
        raise TypeError("a `CallToolResult` is sent as it is, so it cannot be in a union with other types")
    return any(are_results)
