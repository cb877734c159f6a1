"""`install(server)` holds what a server on the official SDK sends to the revision of each client.

The SDK writes 2025-11-25 to every client that has a handshake, whichever revision it negotiated. This module translates
that on its way out, through the SDK's middleware. `mcp` is imported only once there is a server of its making.
"""

from __future__ import annotations

import logging
import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from jiter import from_json
from pydantic import BaseModel
from pydantic_core import PydanticSerializationError, to_json

from . import Limits, ProtocolError, error_codes, methods, tables, translate

if TYPE_CHECKING:
    from mcp.server.context import CallNext, HandlerResult, ServerRequestContext

__all__ = ["install"]

logger = logging.getLogger(__name__)

_NEEDS = "install takes an MCPServer, a low-level Server or a FastMCP server, running on mcp 2.4 or later"
_SDK_REVISION = "2025-11-25"
_HANDSHAKES = tables.METHOD_REVISIONS[methods.INITIALIZE]
_WITH_STRUCTURED_CONTENT = tables.FIELD_REVISIONS["CallToolResult"]["structuredContent"]
_UNTRANSLATABLE = ProtocolError, PydanticSerializationError
# Limits guard against a peer. These frames are the server's own, and a large one needs translating like any other.
_NO_LIMITS = Limits(max_bytes=sys.maxsize, max_values=sys.maxsize, max_containers=sys.maxsize)


def install(server: object, *, strict: bool = False) -> None:
    """Make an `MCPServer`, a low-level `Server` or a FastMCP server send each client only what its revision has.

    Content that the revision lacks is substituted. A frame that cannot be translated is sent unchanged, and a warning
    is logged. With `strict` it is not sent: the client gets an error in place of a result, and the code that sends a
    notification or a request gets a `ProtocolError`. Installing again replaces the earlier settings.
    """
    # FastMCP's own `middleware` is of another kind, and sees neither the wire's form nor what the server sends unasked.
    chain = getattr(getattr(server, "_mcp_server", server), "middleware", None)
    if not isinstance(chain, list):
        raise TypeError(f"{_NEEDS}; got {type(server).__module__}.{type(server).__qualname__}")
    # The first is the closest to the wire, so it also sees what other middleware adds.
    chain[:] = [_Middleware(strict), *(each for each in chain if not isinstance(each, _Middleware))]


class _Middleware:
    def __init__(self, strict: bool) -> None:
        try:
            from mcp.server import OutgoingMiddleware
        except ImportError as error:
            raise ImportError(f"{_NEEDS}; {error}") from error
        self._strict = strict
        self._with_outgoing = OutgoingMiddleware(self._send)

    async def __call__(self, ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
        if ctx.protocol_version not in _HANDSHAKES and ctx.method != methods.INITIALIZE:
            return await call_next(ctx)
        result = await self._with_outgoing(ctx, call_next)
        revision = _revision_of(ctx)
        if ctx.request_id is None or (revision == _SDK_REVISION and not self._strict and _is_from_handler(result)):
            return result
        return self._translate_result(ctx.method, result, revision)

    def _translate_result(self, method: str, result: HandlerResult, revision: str) -> HandlerResult:
        plain = _plain_result(result)
        if plain is None:
            return result
        if method == methods.TOOLS_CALL and revision not in _WITH_STRUCTURED_CONTENT and _repeats_its_text(plain):
            plain = {key: value for key, value in plain.items() if key != "structuredContent"}
        try:
            frame = self._translate({"jsonrpc": "2.0", "id": 0, "result": plain}, method, revision)
        except _UNTRANSLATABLE as error:
            from mcp import MCPError

            # The reason can quote the result, so it stays in the server's log.
            raise MCPError(error_codes.INTERNAL_ERROR, f"The result cannot be sent at revision {revision}") from error
        return result if frame is None else frame["result"]

    async def _send(self, message: Any, send: Any) -> Any:
        """Each notification and request that the server sends passes through here, as the SDK's `MCPMessage`."""
        call: dict[str, Any] = {"jsonrpc": "2.0", "method": message.method}
        if message.params:
            call["params"] = dict(message.params)
        if not message.is_notification:
            call["id"] = 0
        frame = self._translate(call, message.method, _revision_of(message.context))
        if frame is None or frame == call:
            return await send(message)
        answer = await send(replace(message, params=frame.get("params", {})))
        if message.method == methods.ELICITATION_CREATE:
            return _with_nulls(answer, message.params, frame["params"])
        return answer

    def _translate(self, frame: dict[str, Any], method: str, revision: str) -> Any:
        """The frame at the client's revision, or `None` if it must go as it is."""
        try:
            data = _as_sent(frame)
            done = translate(data, _SDK_REVISION, revision, "server", {0: method}, substitute=True, limits=_NO_LIMITS)
        except _UNTRANSLATABLE as error:
            what = f"the result of {method!r}" if "result" in frame else repr(method)
            if self._strict:
                logger.error("Refused to send %s to a client of %s: %s", what, revision, error)
                raise
            logger.warning("Sending %s untranslated to a client of %s: %s", what, revision, error)
            return None
        return done.frame


def _as_sent(value: object) -> bytes:
    """The bytes that the SDK would write."""
    return to_json(value, inf_nan_mode="null")


def _revision_of(ctx: ServerRequestContext[Any, Any]) -> str:
    """The SDK records a revision only after it has answered `initialize`, so there it is worked out as the SDK does."""
    if ctx.method == methods.INITIALIZE:
        revision = (ctx.params or {}).get("protocolVersion")
    else:
        revision = ctx.session.protocol_version
    return revision if revision in _HANDSHAKES else _SDK_REVISION


def _is_from_handler(result: HandlerResult) -> bool:
    """The SDK checks a handler's result, and leaves a dict with no `resultType`. It does not check a middleware's."""
    return isinstance(result, dict) and "resultType" not in result


def _plain_result(result: HandlerResult) -> dict[str, Any] | None:
    """The result as the SDK would write it, or `None` if it is empty or an error, which all revisions write alike."""
    if isinstance(result, BaseModel):
        from mcp.types import ErrorData

        if isinstance(result, ErrorData):
            return None
        return result.model_dump(by_alias=True, mode="json", exclude_none=True)
    return result if isinstance(result, dict) else None


def _repeats_its_text(result: Mapping[str, Any]) -> bool:
    """Whether a tool's text says all that its structured content does, as the SDK writes both.

    Translation would not find the SDK's `{"result": value}` in the text, nor the `null` that stands for a NaN there. It
    would add them, and the client would read each answer twice.
    """
    structured, blocks = result.get("structuredContent"), result.get("content")
    if not isinstance(structured, dict) or not isinstance(blocks, list):
        return False
    if structured.keys() == {"result"}:
        value = structured["result"]
        if _blocks_say(blocks, [value]) or _blocks_say(blocks, items := list(_flatten(value))):
            return True
        # A NaN in a list has a block, though it is None by now.
        if _blocks_say([block for block in blocks if not _block_says(block, None)], items):
            return True
    return _blocks_say(blocks, [structured])


def _flatten(value: Any) -> Iterator[Any]:
    """The SDK writes a block for each item of a list, however deep, and none for `None`."""
    if isinstance(value, list):
        for item in value:
            yield from _flatten(item)
    elif value is not None:
        yield value


def _blocks_say(blocks: list[Any], values: list[Any]) -> bool:
    return len(blocks) == len(values) and all(map(_block_says, blocks, values))


def _block_says(block: Any, value: Any) -> bool:
    text = block.get("text") if isinstance(block, dict) else None
    if not isinstance(text, str):
        return False
    try:
        return text == value or (said := from_json(text.encode())) == value or _as_sent(said) == _as_sent(value)
    except ValueError:
        return False


def _with_nulls(answer: dict[str, Any], asked: Mapping[str, Any], sent: Mapping[str, Any]) -> dict[str, Any]:
    """A form's required field that may be null is sent as optional. If it is left out, the server still needs it."""
    before, after = (params.get("requestedSchema", {}).get("required", ()) for params in (asked, sent))
    nulls = {key: None for key in before if key not in after}
    content = answer.get("content") or {}
    if nulls and answer.get("action") == "accept" and isinstance(content, dict):
        return {**answer, "content": nulls | content}
    return answer
