"""A user's program. `assert_type` fails on `Any`, and each ignored error must really be one."""

# pyright: strict, reportUnnecessaryTypeIgnoreComment=error

from typing import Any, assert_type

from mcp_codec import (
    Codec,
    Connection,
    ErrorResponse,
    ProtocolError,
    Request,
    Response,
    error_codes,
    tables,
    translate,
    types,
    v2025_06_18,
)

codec = Codec(tables.REVISIONS[2])


def answer(data: bytes) -> bytes | None:
    try:
        message = codec.decode(data, sender="client")
    except ProtocolError as error:
        assert_type(error.pointer, str)
        return codec.encode(ErrorResponse(error=types.Error(code=error.code, message=str(error))))
    match message:
        case types.CallToolRequest(params=params):
            assert_type(params.name, str)
            result = types.CallToolResult(content=[types.TextContent(text=params.name)], is_error=False)
            return codec.encode(Response(id=message.id, result=result))
        case types.ListToolsRequest():
            tool = types.Tool(name="tide", input_schema={"type": "object"})
            return codec.encode(Response(id=message.id, result=types.ListToolsResult(tools=[tool])))
        case Request():
            unknown = types.Error(code=error_codes.METHOD_NOT_FOUND, message=message.method)
            return codec.encode(ErrorResponse(id=message.id, error=unknown))
        case _:
            return None


def texts(data: bytes) -> list[str]:
    message = codec.decode(data, sender="server", pending={7: "tools/call"})
    if isinstance(message, Response) and isinstance(message.result, types.CallToolResult):
        assert_type(message.result.is_error, bool | None)
        return [block.text for block in message.result.content if isinstance(block, types.TextContent)]
    return []


def mistakes(tool: types.Tool, exact: v2025_06_18.Tool) -> list[Any]:
    assert_type(exact.name, str)
    return [
        types.TextContent(text=5),  # type: ignore[arg-type]
        types.Tool(name="tide"),  # type: ignore[call-arg]
        tool.inputSchema,  # type: ignore[attr-defined]
        types.Nonesuch,  # type: ignore[attr-defined]
    ]


def typed(connection: Connection, request: types.CreateMessageRequest, revision: str) -> None:
    assert_type(codec.load(types.Tool, {}), types.Tool)
    assert_type(connection.send(Response(id=request.id, result=types.Result())), bytes | None)
    assert_type(connection.relay(request, revision, log_level="info"), bytes)
    assert_type(connection.relay(message=request, source="2025-06-18"), bytes)
    assert_type(Codec(revision, strict=True), Codec)
    assert_type(Codec("2025-06-18"), Codec)
    assert_type(Connection("server", revision), Connection)
    assert_type(Connection(revision="2026-07-28"), Connection)
    assert_type(Connection("client"), Connection)
    assert_type(translate(b"", revision, "2025-06-18", sender="client").data, bytes)
    assert_type(translate(b"", source="2025-06-18", target=revision, strict=True).data, bytes)
    ErrorResponse(id=request.id, error=types.MethodNotFoundError(message="no"))


def misspelt(connection: Connection, request: Request, revision: str) -> list[Any]:
    return [
        codec.decode(b"", sender="clinet"),  # type: ignore[arg-type]
        codec.encode(request, sender="sever"),  # type: ignore[arg-type]
        Connection("sever"),  # type: ignore[arg-type]
        connection.relay(request, revision, loglevel="info"),  # type: ignore[call-overload]
        translate(b"", revision, revision, sender="clinet"),  # type: ignore[arg-type]
        # mypy cannot tell a literal from a string that is read at run time.
        Codec("2025-06-81"),  # pyright: ignore
        Connection("server", "2025-06-81"),  # pyright: ignore
        Connection(revision="2025-06-81"),  # pyright: ignore
        translate(b"", "2025-06-81", revision),  # pyright: ignore
        translate(b"", "2025-06-18", "2025-06-81"),  # pyright: ignore
        translate(b"", source=revision, target="2025-06-81"),  # pyright: ignore
        connection.relay(request, "2025-06-81"),  # pyright: ignore
    ]


if __name__ == "__main__":
    reply = answer(b'{"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": {"name": "tide"}}')
    print(texts(reply or b""))
