"""`mcp_codec.sdk.install`: what it adds to a request to the official SDK's `MCPServer`.

A request goes from its bytes to the bytes of its response through the SDK's stream loop, as on stdio but without the
pipes. The noise in that is a few microseconds, so the middleware is also timed alone, around a handler that answers at
once. That understates what it adds to a whole request, so the target for older clients applies to the whole request.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

import anyio
from mcp.server.mcpserver import MCPServer
from mcp.shared.message import SessionMessage
from mcp_types import AudioContent, CallToolResult, ResourceLink, TextContent, jsonrpc_message_adapter
from pydantic import BaseModel

from mcp_codec import tables
from mcp_codec.sdk import install

from .harness import Row, Target, at_most, race

CURRENT = tables.REVISIONS[-1]
CLIENT = {"name": "benchmark", "version": "1"}
META = {"io.modelcontextprotocol/protocolVersion": CURRENT, "io.modelcontextprotocol/clientCapabilities": {}}
RETURNS = {"number": "a number", "model": "a model", "media": "a link and audio"}


class Tide(BaseModel):
    port: str
    metres: float


def make_server(tools: int) -> MCPServer:
    server = MCPServer("tides", log_level="ERROR")

    @server.tool()
    async def number() -> float:
        return 6.1

    @server.tool()
    async def model() -> Tide:
        return Tide(port="dover", metres=6.1)

    @server.tool()
    async def media() -> CallToolResult:
        link, audio = ResourceLink(uri="tide://dover", name="dover"), AudioContent(data="AAAA", mime_type="audio/wav")
        return CallToolResult(content=[TextContent(text="Dover"), link, audio])

    async def height(port: str, day: int = 0, metric: bool = True) -> float:
        """The height of the next high water at a port."""
        return 6.1

    for index in range(tools - len(RETURNS)):
        server.add_tool(height, name=f"height_{index}", title=f"Height {index}")
    return server


@contextmanager
def connect(runner: asyncio.Runner, server: MCPServer, revision: str) -> Iterator[Callable[..., Awaitable[str]]]:
    """Serves one client, and gives the function that sends a request of that client."""
    to_server, read_stream = anyio.create_memory_object_stream[Any](1)
    write_stream, from_server = anyio.create_memory_object_stream[Any](1)
    low_level = server._lowlevel_server
    serving = runner.get_loop().create_task(
        low_level.run(read_stream, write_stream, low_level.create_initialization_options())
    )

    async def ask(method: str, **params: Any) -> str:
        params |= {"_meta": META} if revision == CURRENT else {}
        line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        await to_server.send(SessionMessage(jsonrpc_message_adapter.validate_json(line)))
        response = (await from_server.receive()).message
        if not hasattr(response, "result"):
            raise AssertionError(f"{method} failed: {response}")
        return response.model_dump_json(by_alias=True, exclude_unset=True)

    if revision != CURRENT:
        runner.run(ask("initialize", protocolVersion=revision, capabilities={}, clientInfo=CLIENT))
    with to_server, from_server:
        yield ask
        to_server.close()
        runner.get_loop().run_until_complete(serving)


def repeated(runner: asyncio.Runner, times: int, work: Callable[[], Awaitable[object]]) -> Callable[[], None]:
    async def repeat() -> None:
        for _ in range(times):
            await work()

    return lambda: runner.get_loop().run_until_complete(repeat())


def whole_request(runner: asyncio.Runner, revision: str, tools: int, method: str, **params: Any) -> dict[str, float]:
    stock, installed = make_server(tools), make_server(tools)
    install(installed, strict=revision < "2025-11-25")  # So that a frame which passes untranslated cannot look quick.
    times = 2 if method == "tools/list" else 20
    with connect(runner, stock, revision) as first, connect(runner, installed, revision) as second:
        contenders = {
            "stock": repeated(runner, times, lambda: first(method, **params)),
            "installed": repeated(runner, times, lambda: second(method, **params)),
        }
        return race(contenders, per=times, rounds=25)


def middleware_alone(runner: asyncio.Runner, revision: str, tool: str) -> dict[str, float]:
    server, seen = make_server(len(RETURNS)), []

    async def record(ctx: Any, call_next: Any) -> Any:
        seen.append((ctx, await call_next(ctx)))
        return seen[-1][1]

    server.middleware.insert(0, record)
    with connect(runner, server, revision) as ask:
        runner.run(ask("tools/call", name=tool))
    ctx, result = seen[-1]

    async def answer(ctx: Any) -> Any:
        return result

    install(server, strict=revision < "2025-11-25")
    middleware = server.middleware[0]
    return race({"middleware alone": repeated(runner, 200, lambda: middleware(ctx, answer))}, per=200, rounds=15)


def run() -> Iterator[Row]:
    with asyncio.Runner() as runner:
        for revision in reversed(tables.REVISIONS):
            for tool, returns in RETURNS.items():
                costs = whole_request(runner, revision, len(RETURNS), "tools/call", name=tool)
                costs |= middleware_alone(runner, revision, tool)
                if revision == CURRENT:
                    target = Target("under 1 µs alone", costs["middleware alone"] < 1e-6)
                else:
                    target = Target("at most 25 µs more", costs["installed"] - costs["stock"] <= 25e-6)
                yield Row(f"{revision}: a call that returns {returns}", costs, target)
            costs = whole_request(runner, revision, 200, "tools/list")
            yield Row(f"{revision}: a list of 200 tools", costs, at_most(1.2, "installed", costs))
