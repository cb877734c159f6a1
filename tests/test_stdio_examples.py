"""The example server and the gateway, as processes, with real peers from PyPI."""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from threading import Timer

import pytest
from mcp import Client, MCPError, StdioServerParameters, types

from mcp_codec import Connection, Rejected, tables
from support.old_sdks import python_with_mcp

ROOT = Path(__file__).parents[1]
PATH = {"PYTHONPATH": str(ROOT / "generated")}
SERVER = [sys.executable, str(ROOT / "examples/server.py")]
SDK_SERVER = [sys.executable, str(ROOT / "tests/support/sdk_server.py")]
*HANDSHAKES, STATELESS = tables.REVISIONS
BRIEF = "Write a sailing brief for dover."


def gateway(server, revision=None):
    pinned = ["--revision", revision] if revision else []
    return [sys.executable, str(ROOT / "examples/gateway.py"), *pinned, "--", *server]


@pytest.fixture(scope="session")
def old_client():
    """Runs the 1.9.4 client."""
    python = python_with_mcp("1.9.4")

    def run(server):
        command = [python, "-I", ROOT / "tests/support/old_client.py", *server]
        environment = os.environ | {"SERVER_PATH": PATH["PYTHONPATH"]}
        return json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)

    return run


def with_current_client(server, work, **options):
    async def run():
        parameters = StdioServerParameters(command=server[0], args=server[1:], env=PATH)
        async with Client(parameters, read_timeout_seconds=120, **options) as client:
            await work(client)

    asyncio.run(run())


class Wire:
    """A client that writes frames by hand. Whatever comes back must be exactly of the connection's revision."""

    def __init__(self, process):
        self.process, self.others = process, []
        self.observer = Connection(strict=True, on_drop=lambda drop: pytest.fail(f"leaked: {drop}"))

    def write(self, frame):
        self.observer.feed(frame, "client")
        self.process.stdin.write((frame if isinstance(frame, bytes) else json.dumps(frame).encode()) + b"\n")
        self.process.stdin.flush()

    def read(self):
        line = self.process.stdout.readline()
        frame = json.loads(line)
        if b'"id":null' not in line:
            assert not [each for each in self.observer.feed(line, "server") if isinstance(each, Rejected)], line
        return frame

    def ask(self, method, **params):
        self.write(request("r", method, **params))
        while (frame := self.read()).get("id") != "r":
            self.others.append(frame)
        return frame.get("result", frame)

    def open(self, revision, **capabilities):
        result = self.ask("initialize", **offer(revision, **capabilities))
        self.write({"jsonrpc": "2.0", "method": "notifications/initialized"})
        return result


def request(request_id, method, **params):
    return {"jsonrpc": "2.0", "id": request_id, "method": method, "params": params}


def offer(revision, **capabilities):
    return {"protocolVersion": revision, "capabilities": capabilities, "clientInfo": {"name": "skiff", "version": "1"}}


@contextmanager
def wire(command):
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | PATH) as process:
        watchdog = Timer(120, process.kill)
        watchdog.start()
        try:
            yield Wire(process)
        finally:
            process.stdin.close()
            process.wait()
            watchdog.cancel()
    assert process.returncode == 0


def kinds(result):
    return [block["type"] for block in result["content"]]


def bulletin_at(revision):
    return {"2024-11-05": ["resource", "text"], "2025-03-26": ["audio", "text"]}.get(
        revision, ["audio", "resource_link"]
    )


async def use_tools_resources_and_prompts(client):
    assert {"heights", "bulletin"} <= {tool.name for tool in (await client.list_tools()).tools}
    spoken = await client.call_tool("bulletin", {"port": "dover"})
    assert [block.type for block in spoken.content][-2:] == ["audio", "resource_link"]
    assert "tide://ports/dover" in [each.uri for each in (await client.list_resources()).resources]
    assert (await client.read_resource("tide://ports/dover")).contents[0].text == "6.1,6.3"
    assert [each.name for each in (await client.list_prompts()).prompts] == ["brief"]
    assert (await client.get_prompt("brief", {"port": "dover"})).messages[0].content.text == BRIEF


@pytest.mark.parametrize(("mode", "revision"), [("auto", STATELESS), ("legacy", "2025-11-25")])
def test_the_current_client_uses_the_example_server(mode, revision):
    async def work(client):
        assert (client.protocol_version, client.server_info.name) == (revision, "tides")
        await use_tools_resources_and_prompts(client)
        heights = await client.call_tool("heights", {"port": "dover"})
        if revision == STATELESS:
            assert heights.structured_content == [6.1, 6.3]
        else:
            assert (heights.structured_content, heights.content[0].text) == (None, "[6.1,6.3]")
        with pytest.raises(MCPError) as missing:
            await client.read_resource("tide://ports/atlantis")
        assert missing.value.code == (-32602 if revision == STATELESS else -32002)

    with_current_client(SERVER, work, mode=mode)


@pytest.mark.parametrize(
    ("server", "name"),
    [(SERVER, "tides"), (gateway(SDK_SERVER, STATELESS), "harbor"), (gateway(SDK_SERVER), "harbor")],
    ids=["the example server", "a stateless SDK server", "an SDK server with a handshake"],
)
def test_the_old_client_uses(old_client, server, name):
    seen = old_client(server)
    assert (seen["initialize"]["protocolVersion"], seen["initialize"]["serverInfo"]["name"]) == ("2025-03-26", name)
    assert seen["ping"] == {}
    assert {"heights", "bulletin"} <= {tool["name"] for tool in seen["tools"]["tools"]}
    assert not any("outputSchema" in tool for tool in seen["tools"]["tools"])
    assert "6.1" in seen["heights"]["content"][0]["text"] and "structuredContent" not in seen["heights"]
    assert kinds(seen["bulletin"])[-2:] == ["audio", "text"]
    assert seen["bulletin"]["content"][-1]["text"] == "dover: tide://ports/dover"
    assert seen["resources"]["resources"][0]["uri"] == "tide://ports/dover"
    assert seen["read"]["contents"][0]["text"] == "6.1,6.3"
    assert seen["prompts"]["prompts"][0]["name"] == "brief"
    assert seen["prompt"]["messages"][0]["content"]["text"] == BRIEF
    assert seen["missing"]["code"] in (-32002, -32602)


@pytest.mark.parametrize("upstream", [STATELESS, "2025-06-18"])
def test_the_current_client_uses_an_sdk_server_through_the_gateway(upstream):
    progress = []

    async def elicit(context, params):
        return types.ElicitResult(action="accept", content={"number": 12})

    async def note(done, total, message):
        progress.append((done, total))

    async def work(client):
        assert (client.protocol_version, client.instructions) == ("2025-11-25", "Ask about tides.")
        await use_tools_resources_and_prompts(client)
        assert (await client.call_tool("heights", {"port": "dover"})).structured_content == {"result": [6.1, 6.3]}
        assert (await client.call_tool("caller", {}, progress_callback=note)).content[0].text == upstream
        assert (await client.call_tool("moor", {})).content[0].text == "moored at 12"

    with_current_client(gateway(SDK_SERVER, upstream), work, elicitation_callback=elicit)
    assert progress == [(1, 2)]


@pytest.mark.parametrize("revision", HANDSHAKES)
@pytest.mark.parametrize("command", [SERVER, gateway(SERVER, STATELESS)], ids=["directly", "through the gateway"])
def test_each_handshake_revision_gets_only_what_it_has(command, revision):
    with wire(command) as peer:
        assert peer.open(revision)["protocolVersion"] == revision
        assert peer.ask("ping") == {}
        assert "outputSchema" not in peer.ask("tools/list")["tools"][0]
        assert kinds(peer.ask("tools/call", name="bulletin", arguments={"port": "brest"}))[1:] == bulletin_at(revision)
        assert peer.ask("tools/call", name="heights", arguments={"port": "oz"})["isError"] is True
        assert peer.ask("resources/templates/list")["resourceTemplates"][0]["name"] == "port"
        assert peer.ask("prompts/get", name="brief")["error"]["code"] == -32602


@pytest.mark.parametrize("command", [SERVER, gateway(SERVER, STATELESS)], ids=["directly", "through the gateway"])
def test_bad_frames_and_bad_members_of_a_batch_get_their_own_errors(command):
    with wire(command) as peer:
        peer.open("2025-03-26")
        peer.write(b"{not json")
        assert peer.read()["error"]["code"] == -32700
        peer.write([request(1, "prompts/list"), request(2, "tools/call"), request(3, "acme/x"), request(4, "ping")])
        codes = {each["id"]: each.get("error", {}).get("code") for each in peer.read()}
        assert codes == {1: None, 2: -32602, 3: -32601, 4: None}


def test_a_stateless_servers_changes_reach_a_client_that_subscribed_the_old_way():
    with wire(gateway(SDK_SERVER, STATELESS)) as peer:
        assert peer.open("2024-11-05")["capabilities"]["resources"]["subscribe"] is True
        assert peer.ask("resources/subscribe", uri="tide://ports/dover") == {}
        assert peer.ask("logging/setLevel", level="debug") == {}
        assert kinds(peer.ask("tools/call", name="bulletin")) == bulletin_at("2024-11-05")
        peer.ask("tools/call", name="survey")
        while len(peer.others) < 2:
            peer.others.append(peer.read())
        told = {each["method"] for each in peer.others}
        assert told == {"notifications/tools/list_changed", "notifications/resources/updated"}


# It has no handshake, prints a banner, never answers "wait", and tells of the cancellations that it gets.
STATELESS_ONLY = """
import json, sys
print("listening on stdio", flush=True)
cancelled = []
for line in sys.stdin:
    frame = json.loads(line)
    method, params = frame["method"], frame.get("params", {})
    if method == "notifications/cancelled":
        cancelled.append(params["requestId"] == waiting)
        continue
    if params.get("name") == "wait":
        waiting = frame["id"]
        continue
    if params.get("name") == "die":
        break
    reply = {
        "initialize": {"error": {"code": -32601, "message": "no such method"}},
        "server/discover": {"result": {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}}},
        "tools/call": {"result": {"content": [], "structuredContent": {"cancelled": cancelled, "meta": params.get("_meta")}}},
    }[method]
    if "result" in reply:
        reply["result"] |= {"resultType": "complete", "ttlMs": 0, "cacheScope": "public"} if method != "tools/call" else {}
    print(json.dumps({"jsonrpc": "2.0", "id": frame["id"], **reply}), flush=True)
"""  # noqa: E501


def test_the_gateway_finds_a_stateless_server_and_tells_it_of_the_client_and_its_cancellations():
    with wire(gateway([sys.executable, "-c", STATELESS_ONLY])) as peer:
        assert peer.open("2025-06-18", roots={})["capabilities"] == {"tools": {}}
        peer.write(request("slow", "tools/call", name="wait"))
        peer.write({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": "slow"}})
        peer.ask("ping")
        seen = peer.ask("tools/call", name="report")["structuredContent"]
        assert seen["cancelled"] == [True]
        assert seen["meta"]["io.modelcontextprotocol/clientCapabilities"] == {"roots": {}}
        assert seen["meta"]["io.modelcontextprotocol/clientInfo"]["name"] == "skiff"
        assert peer.ask("tools/call", name="die")["error"] == {"code": -32603, "message": "the server has gone"}
        assert peer.others == []


def test_the_gateway_answers_all_that_was_piped_in_before_the_end():
    frames = [request(0, "initialize", **offer("2024-11-05")), request(1, "prompts/list"), request(2, "tools/list")]
    lines = "".join(json.dumps(frame) + "\r\n\n" for frame in frames).encode()
    done = subprocess.run(gateway(SERVER, STATELESS), input=lines, capture_output=True, env=os.environ | PATH)
    assert sorted(frame["id"] for frame in map(json.loads, done.stdout.splitlines()) if "result" in frame) == [0, 1, 2]
    assert (done.returncode, done.stderr) == (0, b"")


# Its tool needs a login, which is done by the fourth try. It ends its first three subscriptions, each in another way.
LOGIN_AND_SHORT_SUBSCRIPTIONS = """
import json, sys
tries = listens = 0
def write(**frame):
    print(json.dumps({"jsonrpc": "2.0", **frame}), flush=True)
for frame in map(json.loads, sys.stdin):
    method, params, number = frame["method"], frame["params"], frame.get("id")
    if method == "server/discover":
        found = {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {"listChanged": "subscribe" in sys.argv}}}
        write(id=number, result=found | {"resultType": "complete", "ttlMs": 0, "cacheScope": "public"})
    elif method == "subscriptions/listen":
        listens, meta = listens + 1, {"_meta": {"io.modelcontextprotocol/subscriptionId": number}}
        write(method="notifications/subscriptions/acknowledged", params=meta | {"notifications": params["notifications"]})
        if listens == 1:
            write(id=number, result=meta | {"resultType": "complete"})
        elif listens == 2:
            write(method="notifications/cancelled", params={"requestId": number})
        elif listens == 3:
            write(id=number, error={"code": -32000, "message": "closed"})
        else:
            write(method="notifications/tools/list_changed", params={"_meta": meta["_meta"] | {"listens": listens}})
    elif (tries := tries + 1) < 4:
        login = {"method": "elicitation/create", "params": {"mode": "url", "url": "https://harbor.example/in", "message": "Log in"}}
        write(id=number, result={"resultType": "input_required", "inputRequests": {"login": login}})
    else:
        write(id=number, result={"resultType": "complete", "content": [], "structuredContent": params["inputResponses"]})
"""  # noqa: E501


def test_a_user_logs_in_at_a_url_once_and_the_call_then_finishes():
    with wire(gateway([sys.executable, "-c", LOGIN_AND_SHORT_SUBSCRIPTIONS], STATELESS)) as peer:
        peer.open("2025-11-25", elicitation={"url": {}})
        peer.write(request("call", "tools/call", name="moor"))
        asked = peer.read()
        assert asked["params"]["url"] == "https://harbor.example/in"
        peer.write({"jsonrpc": "2.0", "id": asked["id"], "result": {"action": "accept"}})
        assert peer.read()["params"] == {"elicitationId": asked["params"]["elicitationId"]}
        assert peer.read()["result"]["structuredContent"] == {"login": {"action": "accept"}}


def test_the_gateway_reopens_a_subscription_however_it_ended_and_has_the_client_look_again():
    with wire(gateway([sys.executable, "-c", LOGIN_AND_SHORT_SUBSCRIPTIONS, "subscribe"], STATELESS)) as peer:
        peer.open("2025-06-18")
        told = [peer.read() for _ in range(4)]
        assert {each["method"] for each in told} == {"notifications/tools/list_changed"}
        assert told[-1]["params"] == {"_meta": {"listens": 4}}


def test_the_current_client_logs_in_through_the_gateway():
    urls = []

    async def elicit(context, params):
        urls.append(params.url)
        return types.ElicitResult(action="accept")

    async def work(client):
        result = await client.session.send_request(
            types.CallToolRequest(params=types.CallToolRequestParams(name="moor")), types.CallToolResult
        )
        assert result.structured_content == {"login": {"action": "accept"}}

    server = gateway([sys.executable, "-c", LOGIN_AND_SHORT_SUBSCRIPTIONS], STATELESS)
    with_current_client(server, work, elicitation_callback=elicit)
    assert urls == ["https://harbor.example/in"]


def test_the_current_sdk_can_read_the_reply_to_a_first_frame_that_is_not_json():
    done = subprocess.run(SERVER, input=b"{not json\n", capture_output=True, env=os.environ | PATH, check=True)
    assert types.JSONRPCError.model_validate_json(done.stdout).error.code == -32700
