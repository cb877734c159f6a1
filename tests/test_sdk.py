"""`mcp_codec.sdk.install`, seen from the wire. The servers run in this process, on the SDK's stream loop."""

import asyncio
import json
import logging
import math

import anyio
import fastmcp
import pytest
from mcp import types
from mcp.server import Server
from mcp.server.mcpserver import Context, MCPServer
from mcp.shared.message import SessionMessage
from mcp_types import jsonrpc_message_adapter
from pydantic import BaseModel

from mcp_codec import Codec, ProtocolError, tables
from mcp_codec.sdk import install
from support.fresh import run_fresh
from support.media_servers import LINK, make_server

*HANDSHAKES, STATELESS = tables.REVISIONS
META = {"io.modelcontextprotocol/protocolVersion": STATELESS, "io.modelcontextprotocol/clientCapabilities": {}}
CLIENT = {"capabilities": {"sampling": {}, "elicitation": {}}, "clientInfo": {"name": "skiff", "version": "1"}}
ANSWERS = {
    "sampling/createMessage": {"role": "assistant", "content": {"type": "text", "text": "Noon."}, "model": "almanac"},
    "elicitation/create": {"action": "accept", "content": {"port": "dover"}},
}
LINK_AS_TEXT = {"type": "text", "text": "dover: tide://ports/dover"}
SESSION = [
    ("tools/list", {}),
    ("tools/call", {"name": "height"}),
    ("tools/call", {"name": "bulletin"}),
    ("prompts/list", {}),
    ("prompts/get", {"name": "brief"}),
    ("prompts/get", {"name": "missing"}),
    ("resources/list", {}),
]
ASK = ("tools/call", {"name": "ask", "_meta": {"progressToken": 4}})

each_kind = pytest.mark.parametrize("kind", ["sdk", "fastmcp"])


def talk(server, revision, *requests):
    """Every frame that the server sends. A request's id is its method."""
    low_level = getattr(server, "_mcp_server", None) or getattr(server, "_lowlevel_server", server)
    if revision == STATELESS:
        requests = [(method, params | {"_meta": META}) for method, params in requests]
    else:
        requests = [("initialize", CLIENT | {"protocolVersion": revision}), *requests]
    frames = []

    async def run():
        to_server, read_stream = anyio.create_memory_object_stream(9)
        write_stream, from_server = anyio.create_memory_object_stream(9)

        async def send(**frame):
            await to_server.send(SessionMessage(jsonrpc_message_adapter.validate_python({"jsonrpc": "2.0", **frame})))

        async with anyio.create_task_group() as tasks, from_server, to_server:
            tasks.start_soon(low_level.run, read_stream, write_stream, low_level.create_initialization_options())
            for method, params in requests:
                await send(id=method, method=method, params=params)
                async for sent in from_server:
                    frames.append(frame := json.loads(sent.message.model_dump_json(by_alias=True, exclude_unset=True)))
                    if "method" not in frame:
                        break
                    if "id" in frame:
                        await send(id=frame["id"], result=ANSWERS[frame["method"]])
                if method == "initialize":
                    await send(method="notifications/initialized")

    asyncio.run(asyncio.wait_for(run(), 60))
    return frames


def faults(frames, revision):
    """All in the frames that is invalid at the revision, or is a later revision's."""
    found = []
    codec = Codec(revision, strict=True, on_drop=lambda drop: found.append(drop.pointer))
    for frame in frames:
        try:
            codec.decode(frame, "server", {frame.get("id"): frame.get("id")})
        except ProtocolError as error:
            found.append(error.pointer)
    return found


def installed(server, **options):
    install(server, **options)
    return server


def with_tool(function, kind="sdk"):
    server = MCPServer("harbor", log_level="ERROR") if kind == "sdk" else fastmcp.FastMCP("harbor")
    server.tool(name="it")(function)
    return server


def call(server, revision):
    """What follows the handshake, when the one tool is called."""
    return talk(server, revision, ("tools/call", {"name": "it"}))[1:]


def answering(result):
    """A server whose middleware answers each call itself. The SDK does not check such a result."""

    async def answer(ctx, call_next):
        return result if ctx.method == "tools/call" else await call_next(ctx)

    return MCPServer("harbor", middleware=[answer], log_level="CRITICAL")


@pytest.fixture
def logged(caplog):
    caplog.set_level(logging.WARNING, "mcp_codec.sdk")
    return lambda: [(each.levelname, each.getMessage()) for each in caplog.records if each.name == "mcp_codec.sdk"]


@each_kind
@pytest.mark.parametrize("revision", HANDSHAKES)
def test_results_notifications_and_requests_are_exactly_of_the_revision(kind, revision, logged):
    stock = talk(make_server(kind), revision, *SESSION, ASK)
    held = talk(installed(make_server(kind)), revision, *SESSION, ASK)
    assert bool(faults(stock, revision)) == (revision != "2025-11-25")
    assert faults(held, revision) == logged() == []
    assert [frame.keys() for frame in held] == [frame.keys() for frame in stock]
    progress, sampling, result = held[-3:]
    assert ("message" in progress["params"]) == (revision != "2024-11-05")
    assert isinstance(sampling["params"]["messages"][0]["content"], list) == (revision == "2025-11-25")
    assert result["result"]["content"] == [{"type": "text", "text": "Noon."}]


@each_kind
@pytest.mark.parametrize("revision", ["2025-11-25", STATELESS, "1999-01-01"])
def test_a_current_client_gets_what_it_got_before(kind, revision):
    assert talk(installed(make_server(kind)), revision, *SESSION) == talk(make_server(kind), revision, *SESSION)


def test_one_server_gives_each_client_its_own_revision_and_keeps_its_own_objects():
    result = {"content": [LINK.model_dump(by_alias=True, exclude_none=True)]}
    server = installed(answering(result))
    seen = [call(server, revision)[0]["result"]["content"][0]["type"] for revision in ["2025-03-26", "2025-06-18"] * 2]
    assert seen == ["text", "resource_link"] * 2


def test_a_low_level_server_is_held_too():
    async def call_tool(ctx, params):
        return types.CallToolResult(content=[LINK])

    server = installed(Server("harbor", on_call_tool=call_tool))
    assert call(server, "2025-03-26")[0]["result"]["content"] == [LINK_AS_TEXT]


def test_a_mounted_fastmcp_server_is_held_by_its_parent():
    parent = installed(fastmcp.FastMCP("coast"))
    parent.mount(make_server("fastmcp"))
    assert talk(parent, "2025-03-26", ("tools/call", {"name": "bulletin"}))[1]["result"]["content"][1] == LINK_AS_TEXT


def test_a_session_that_is_kept_beyond_its_request_is_still_held():
    sessions = []

    async def tool(ctx: Context) -> None:
        sessions.append(ctx.session)
        await sessions[0].send_progress_notification(4, len(sessions), message="later")

    frames = talk(installed(with_tool(tool)), "2024-11-05", *[("tools/call", {"name": "it"})] * 2)
    assert frames[-2]["params"] == {"progressToken": 4, "progress": 2}


def test_what_is_sent_during_the_handshake_is_held():
    async def greet(ctx, call_next):
        if ctx.method == "initialize":
            await ctx.session.send_progress_notification(4, 1, message="starting")
        return await call_next(ctx)

    frames = talk(installed(MCPServer("harbor", title="Harbor", middleware=[greet])), "2024-11-05")
    assert len(frames) == 2 and faults(frames, "2024-11-05") == []


@pytest.mark.parametrize("revision", HANDSHAKES)
@pytest.mark.parametrize(
    "result", [types.CallToolResult(content=[LINK]), {"content": [], "resultType": "complete"}], ids=["model", "dict"]
)
def test_a_result_from_other_middleware_is_held(result, revision):
    assert "/result/resultType" in faults(call(answering(result), "2025-11-25"), "2025-11-25")
    frames = call(installed(answering(result)), revision)
    assert "result" in frames[0] and faults(frames, revision) == []


def test_an_error_that_middleware_returns_stays_an_error():
    server = installed(answering(types.ErrorData(code=-32000, message="Busy")), strict=True)
    assert call(server, "2025-03-26")[0]["error"] == {"code": -32000, "message": "Busy"}


def test_unknown_keys_and_vendor_methods_pass(logged):
    async def vendor(ctx, call_next):
        if ctx.method == "acme/pulse":
            return {"title": None, "beats": [1.5]}
        return await call_next(ctx) | {"x-tier": "gold"} if ctx.method == "tools/list" else await call_next(ctx)

    server = installed(MCPServer("harbor", middleware=[vendor]))
    _, pulse, tools = talk(server, "2024-11-05", ("acme/pulse", {}), ("tools/list", {}))
    assert pulse["result"] == {"title": None, "beats": [1.5]}
    assert (tools["result"], logged()) == ({"tools": [], "x-tier": "gold"}, [])


class Tide(BaseModel):
    port: str
    metres: float | None = None


@each_kind
@pytest.mark.parametrize(
    ("returns", "value"),
    [
        (str, "high"),
        (str, "7"),
        (float, 6.1),
        (bool, False),
        (int | None, None),
        (list[str], []),
        (list[str], ["high", "low"]),
        (list[list[int | None]], [[1, None], [2]]),
        (list[Tide], [Tide(port="dover")]),
        (Tide, Tide(port="dover")),
        (dict[str, int], {"result": 1}),
    ],
    ids=repr,
)
def test_an_old_client_reads_a_returned_value_once(kind, returns, value):
    def tool():
        return value

    tool.__annotations__["return"] = returns
    (stock,), (held,) = call(with_tool(tool, kind), "2025-03-26"), call(installed(with_tool(tool, kind)), "2025-03-26")
    del stock["result"]["structuredContent"]
    assert held == stock


@pytest.mark.parametrize(
    ("returns", "value"),
    [(float, math.nan), (list[float | None], [math.inf, None, 6.1]), (dict[str, float], {"metres": math.nan})],
    ids=repr,
)
def test_an_old_client_reads_a_number_that_json_lacks_once(returns, value):
    test_an_old_client_reads_a_returned_value_once("sdk", returns, value)  # FastMCP refuses these itself.


@pytest.mark.parametrize("structured", [{"result": [6.1]}, {"result": "Found", "more": 1}, {"metres": 6.1}])
def test_structured_content_that_the_text_lacks_reaches_an_old_client_as_text(structured):
    server = installed(answering({"content": [{"type": "text", "text": "Found"}], "structuredContent": structured}))
    summary, added = call(server, "2025-03-26")[0]["result"]["content"]
    assert (summary["text"], json.loads(added["text"])) == ("Found", structured)


@pytest.mark.parametrize("revision", ["2025-06-18", "2025-11-25"])
def test_a_nullable_field_of_a_form_is_sent_as_optional_and_may_be_left_out(revision):
    class Berth(BaseModel):
        port: str
        number: int | None

    async def tool(ctx: Context) -> str:
        answer = await ctx.session.elicit_form("Which berth?", Berth.model_json_schema())
        berth = Berth.model_validate(answer.content)
        return f"{berth.port} {berth.number}"

    assert faults(call(with_tool(tool), revision)[:1], revision)
    frames = call(installed(with_tool(tool)), revision)
    assert faults(frames, revision) == []
    assert frames[0]["params"]["requestedSchema"]["required"] == ["port"]
    assert frames[1]["result"]["content"][0]["text"] == "dover None"


def test_a_result_beyond_the_default_limits_is_translated():
    text = {"type": "text", "text": "x" * (65 << 20)}
    server = installed(answering({"content": [text, LINK]}), strict=True)
    assert call(server, "2025-03-26")[0]["result"]["content"][1] == LINK_AS_TEXT


async def elicits(ctx: Context) -> str:
    return (await ctx.elicit("Which port?", Tide)).data.port


async def completes(ctx: Context) -> None:
    await ctx.session.send_elicit_complete("e-1")


@pytest.mark.parametrize(
    ("make", "what"),
    [
        (lambda: answering({"content": [{"type": "hologram"}]}), "the result of 'tools/call'"),
        (lambda: with_tool(elicits), "'elicitation/create'"),
        (lambda: with_tool(completes), "'notifications/elicitation/complete'"),
    ],
    ids=["result", "request", "notification"],
)
class TestWhatCannotBeTranslated:
    def test_passes_unchanged_with_a_warning(self, make, what, logged):
        frames = call(installed(make()), "2025-03-26")
        assert frames[0] == call(make(), "2025-03-26")[0] and not frames[-1]["result"].get("isError")
        ((level, message),) = logged()
        assert level == "WARNING" and what in message and "2025-03-26" in message

    def test_is_not_sent_when_strict(self, make, what, logged):
        (frame,) = call(installed(make(), strict=True), "2025-03-26")
        assert frame["error"]["code"] == -32603 if "result of" in what else frame["result"]["isError"]
        assert "hologram" not in json.dumps(frame)
        ((level, message),) = logged()
        assert level == "ERROR" and what in message


def test_strict_checks_even_what_looks_checked_by_the_sdk():
    assert call(installed(answering({"content": 5}), strict=True), "2025-11-25")[0]["error"]["code"] == -32603


def test_installing_again_replaces_the_settings(logged):
    server = installed(installed(answering({"content": 5}), strict=True))
    assert call(server, "2025-03-26")[0]["result"] == {"content": 5}
    assert len(logged()) == 1


def test_anything_else_is_refused_by_name():
    with pytest.raises(TypeError, match=r"mcp 2\.4 or later; got starlette\.applications\.Starlette"):
        install(MCPServer("harbor").streamable_http_app())


def test_an_sdk_without_outgoing_middleware_is_refused_and_left_alone(monkeypatch):
    server = MCPServer("harbor")
    before = list(server.middleware)
    monkeypatch.delattr("mcp.server.OutgoingMiddleware")
    with pytest.raises(ImportError, match=r"mcp 2\.4 or later"):
        install(server)
    assert server.middleware == before


def test_the_module_loads_only_when_imported_and_loads_no_sdk():
    output = run_fresh("""
        import sys
        from mcp_codec import Codec, Connection, translate
        print("mcp_codec.sdk" in sys.modules)
        import mcp_codec.sdk
        print([name for name in ("mcp", "mcp_types", "fastmcp") if name in sys.modules])
    """)
    assert output.split() == ["False", "[]"]
