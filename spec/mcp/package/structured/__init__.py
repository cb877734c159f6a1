"""The schemas of tools and forms, made from Python types, and values that are held to those very schemas.

`_annotations` gets pydantic's core schema of the return type. From it `_schema` derives the JSON Schema, and `_convert`
a pydantic validator whose output is the payload. `_check` has `jsonschema-rs` hold that payload to the JSON Schema.
`_input` and `_form` go the other way: they check what a peer sent against the JSON Schema, and pydantic then reads it.
"""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any, Generic, get_origin, overload

from pydantic_core import from_json, to_json
from typing_extensions import TypeForm, TypeVar

from .. import types
from .._runtime.errors import INTERNAL_ERROR, ProtocolError
from .._runtime.faults import pointer
from ._annotations import core_schema_for
from ._check import Checker, json_text
from ._convert import Converters
from ._errors import as_refusal, at, explained, printable
from ._form import Form
from ._input import ToolInput
from ._nodes import Node, alternatives, definitions_of
from ._schema import WRAPPER_KEY, output_schema
from ._unions import Conversion

__all__ = ["Form", "ToolInput", "ToolOutput"]

_Returned = TypeVar("_Returned", default=Any)


class ToolOutput(Generic[_Returned]):
    """The output of one tool, built once from its return type.

    A type that is not a JSON object is wrapped as `{"result": ...}`. `namespace` supplies names that postponed
    annotations use and that are no longer in scope. Raises `TypeError` for a type that has no JSON Schema.
    """

    @overload
    def __init__(self, return_type: TypeForm[_Returned], *, namespace: Mapping[str, Any] | None = None) -> None: ...
    @overload
    def __init__(self, return_type: object, *, namespace: Mapping[str, Any] | None = None) -> None: ...
    def __init__(self, return_type: Any, *, namespace: Mapping[str, Any] | None = None) -> None:
        is_class = isinstance(return_type, type) and get_origin(return_type) is None
        self._name = return_type.__name__ if is_class else repr(return_type)
        with explained(f"{self._name} has no output schema"):
            core = core_schema_for(return_type, namespace or {}, sys._getframe(1))
            self._passes_through = _is_result(core)
            if not self._passes_through:
                self._convert = Converters.for_root(core)
                self._schema, self._wrapped = output_schema(core)
                self._checker = Checker(self._schema)

    def __repr__(self) -> str:
        return f"ToolOutput({self._name})"

    @property
    def schema(self) -> dict[str, Any] | None:
        """The tool's `outputSchema`, as a new copy each time. A tool that returns `CallToolResult` has none."""
        return None if self._passes_through else from_json(to_json(self._schema))

    def result(self, value: _Returned | types.CallToolResult) -> types.CallToolResult:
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
        message = f"{printable(place) or 'the result'}: {text}; the tool returns {self._name}"
        error = ProtocolError(message, INTERNAL_ERROR, place)
        error.reply_code = INTERNAL_ERROR
        return error


def _is_result(core: Node) -> bool:
    """Whether the tool builds its own `CallToolResult`."""
    classes = [node.get("cls", object) for node in alternatives(core, definitions_of(core))]
    are_results = [issubclass(cls, types.CallToolResult) for cls in classes]
    if any(are_results) and not all(are_results):
        raise TypeError("a `CallToolResult` is sent as it is, so it cannot be in a union with other types")
    return any(are_results)
