"""A user's program. `assert_type` fails on `Any`, and each ignored error must really be one."""

# pyright: strict, reportUnnecessaryTypeIgnoreComment=error

from typing import Any, assert_type

from mcp_codec import Codec, ErrorResponse, ProtocolError, Request, Response, error_codes, tables, types, v2025_06_18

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


if __name__ == "__main__":
    reply = answer(b'{"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": {"name": "tide"}}')
    print(texts(reply or b""))
