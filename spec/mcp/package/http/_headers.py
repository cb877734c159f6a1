"""Which headers mirror a request, and how a value is written in one. Clients and servers both follow this."""

from __future__ import annotations

import re
from base64 import b64decode, b64encode
from collections.abc import Mapping
from typing import Any, Final

from .. import error_codes, methods, types
from .._payloads import value_in
from .._runtime.errors import ProtocolError
from .._runtime.faults import describe, pointer
from .._runtime.paths import value_at
from ._parameters import parameter_headers

PROTOCOL_VERSION: Final = "MCP-Protocol-Version"
METHOD: Final = "Mcp-Method"
NAME: Final = "Mcp-Name"
SESSION_ID: Final = "Mcp-Session-Id"

Tools = Mapping[str, types.Tool]

_NAMED_BY = {
    methods.TOOLS_CALL: "name",
    methods.PROMPTS_GET: "name",
    methods.RESOURCES_READ: "uri",
    **dict.fromkeys((methods.TASKS_GET, "tasks/update", methods.TASKS_CANCEL), "taskId"),
}
_BASE64 = re.compile(r"=\?base64\?(.*)\?=")
_HEADER_TEXT = re.compile(r"[\t -~]*")
_LARGEST_INTEGER = 2**53 - 1


def mirrored_values(request: object, tools: Tools) -> dict[str, str | int | None]:
    """By header, the value in a request's params that it mirrors. None stands for a header that must be absent."""
    method, params = value_at(request, "method"), value_at(request, "params")
    if method not in _NAMED_BY:
        return {}
    name = _mirrored(params, NAME, _NAMED_BY[method])
    values = {NAME: name}
    if method == methods.TOOLS_CALL and isinstance(name, str) and name in tools:
        for header, keys in parameter_headers(tools[name]).items():
            values[header] = _mirrored(params, header, "arguments", *keys)
    return values


def encode_value(value: str | int) -> str:
    """A string, integer or boolean as the value of `Mcp-Name` or of an `Mcp-Param-` header."""
    text = _as_text(value)
    if text.isascii() and text.isprintable() and text == text.strip() and not _BASE64.fullmatch(text):
        return text
    try:
        return f"=?base64?{b64encode(text.encode()).decode()}?="
    except UnicodeEncodeError:
        raise ProtocolError("a header cannot hold a lone surrogate", error_codes.INVALID_PARAMS) from None


def decode_value(header: str) -> str:
    """The text in the value of `Mcp-Name` or of an `Mcp-Param-` header. A malformed one raises `ProtocolError`."""
    if not is_header_text(header):
        raise ProtocolError(f"{describe(header)} has characters that need base64", error_codes.HEADER_MISMATCH)
    header = header.strip()
    if not (encoded := _BASE64.fullmatch(header)):
        return header
    try:
        return b64decode(encoded[1], validate=True).decode()
    except ValueError:
        raise ProtocolError(f"{describe(header)} is not UTF-8 in base64", error_codes.HEADER_MISMATCH) from None


def is_header_text(text: str) -> bool:
    return _HEADER_TEXT.fullmatch(text) is not None


def is_same_value(text: str, value: str | int) -> bool:
    """Whether a decoded header stands for a value. An integer is compared as a number, so "42.0" stands for 42."""
    if type(value) is int and re.fullmatch(r"-?[0-9]{1,20}(\.0+)?", text):
        return int(text.partition(".")[0]) == value
    return text == _as_text(value)


def _as_text(value: str | int) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    # As in JSON, a member of an enum is written as its value.
    return str.__str__(value) if isinstance(value, str) else int.__repr__(value)


def _mirrored(params: Any, header: str, *keys: str) -> str | int | None:
    value = value_in(params, *keys)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if value is None or isinstance(value, str) or (isinstance(value, int) and abs(value) <= _LARGEST_INTEGER):
        return value
    place = pointer(("params", *keys))
    text = f"{place}: {header} holds a string, a boolean or an integer of at most 53 bits, not {describe(value)}"
    raise ProtocolError(text, error_codes.INVALID_PARAMS, place)
