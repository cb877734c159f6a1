"""The Streamable HTTP example, on loopback. `make conformance` runs the official suite against it too."""

import asyncio
import json
import queue
import socket
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx2
import pytest
from conformance.__main__ import report
from http_server import MAX_BODY_BYTES, Endpoint, tides
from mcp import Client

from mcp_codec import Codec, http, types
from support.connections import cancel, initialize
from support.serving import serving
from support.wire import META, NEWEST, request, response

ROUTE = {"type": "object", "properties": {"region": {"type": "string", "x-mcp-header": "Region"}}}
TOOLS = {"route": types.Tool(name="route", input_schema=ROUTE)}
EVENTS = queue.SimpleQueue()


async def handler(call):
    name = getattr(call.request.params, "name", None)
    if isinstance(call.request, types.ListToolsRequest):
        return types.ListToolsResult(tools=[*TOOLS.values()])
    if name == "route":
        return types.CallToolResult(content=[types.TextContent(text=call.request.params.arguments["region"])])
    if name == "crash":
        raise KeyError("secret")
    if name == "ask":
        roots = (await call.ask(types.ListRootsRequest(id="q"))).roots
        return types.CallToolResult(content=[types.TextContent(text=roots[0].uri)])
    if name == "stream":
        await call.send(types.ProgressNotification(params={"progressToken": 1, "progress": 1}))
    if name in ("wait", "stream"):
        EVENTS.put("started")
        try:
            await asyncio.Event().wait()
        finally:
            EVENTS.put("stopped")
    return await tides(call)


@pytest.fixture(scope="module")
def url():
    with serving(Endpoint(handler, TOOLS, max_sessions=3).app()) as url:
        yield url


@pytest.fixture(scope="module")
def client():
    with httpx2.Client(trust_env=False, timeout=20) as client:
        yield client


@pytest.fixture
def open_session(url, client):
    def open_session(revision="2025-11-25"):
        answer = client.post(url, json=initialize(revision))
        assert answer.json()["result"]["protocolVersion"] == revision
        return {http.SESSION_ID: answer.headers[http.SESSION_ID], http.PROTOCOL_VERSION: revision}

    return open_session


def tool_call(name, **params):
    return request("tools/call", {"name": name, **params})


def events(answer):
    return (json.loads(line[5:]) for line in answer.iter_lines() if line.startswith("data:"))


@pytest.mark.parametrize(("mode", "revision"), [("legacy", "2025-11-25"), ("auto", NEWEST)])
def test_the_official_client_can_call_a_tool_with_a_mirrored_parameter(url, mode, revision):
    async def use():
        async with Client(url, mode=mode) as client:
            await client.list_tools()
            return client.protocol_version, (await client.call_tool("route", {"region": " Ålesund"})).content[0].text

    assert asyncio.run(use()) == (revision, " Ålesund")


@pytest.mark.parametrize("revision", ["2025-03-26", "2025-06-18", "2025-11-25"])
def test_a_session_is_held_to_its_revision_until_it_is_deleted(url, client, open_session, revision):
    headers, frame = open_session(revision), tool_call("bulletin", arguments={"port": "dover"})
    answer = client.post(url, json=frame, headers=headers)
    result = Codec(revision, strict=True).decode(answer.content, pending={7: "tools/call"}).result
    assert result.content[2].type == ("text" if revision == "2025-03-26" else "resource_link")
    assert client.get(url, headers=headers).status_code == 405
    assert client.delete(url, headers=headers).status_code == 204
    assert client.post(url, json=frame, headers=headers).status_code == 404


def test_a_get_is_told_that_there_is_no_stream(url, client, open_session):
    for headers in ({}, open_session(), {http.SESSION_ID: "gone"}, {http.PROTOCOL_VERSION: NEWEST}):
        answer = client.get(url, headers=headers | {"Accept": "text/event-stream"})
        assert (answer.status_code, set(answer.headers["Allow"].split(", "))) == (405, {"POST", "DELETE"})


def test_a_batch_is_answered_at_the_revision_that_has_them(url, client, open_session):
    batch = [request("ping"), request("ping") | {"id": 8}]
    assert [each["id"] for each in client.post(url, json=batch, headers=open_session("2025-03-26")).json()] == [7, 8]
    assert client.post(url, json=batch, headers=open_session("2025-06-18")).status_code == 400


def test_only_a_successful_handshake_opens_a_session(url, client):
    stateless = request("tools/list", {"_meta": META})
    answers = [
        client.post(url, json=request("initialize", {})),
        client.post(url, json=request("tools/list")),
        client.post(url, json=stateless, headers=http.request_headers(stateless, NEWEST, {})),
    ]
    assert [each.status_code for each in answers] == [400, 400, 200]
    assert not any(http.SESSION_ID in each.headers for each in answers)


def test_the_session_that_was_used_least_recently_makes_room(url, client, open_session):
    def statuses(*sessions):
        return [client.post(url, json=request("ping"), headers=each).status_code for each in sessions]

    first, second, third = open_session(), open_session(), open_session()
    statuses(first)
    assert statuses(open_session(), first, second, third) == [200, 200, 404, 200]


@pytest.mark.parametrize("headers", [{"Host": "other.test"}, {"Origin": "http://other.test"}])
def test_a_page_from_elsewhere_is_forbidden(url, client, open_session, headers):
    assert client.post(url, json=initialize("2025-11-25"), headers=headers).status_code == 403
    assert client.delete(url, headers=open_session() | headers).status_code == 403


def test_the_example_binds_to_loopback_by_default(monkeypatch):
    import http_server

    started = {}
    monkeypatch.setattr("sys.argv", ["http_server.py"])
    monkeypatch.setattr("uvicorn.run", lambda app, **options: started.update(options))
    http_server.main()
    assert started["host"] == "127.0.0.1"


def test_a_body_past_the_limit_is_refused(url, client):
    headers = {"Content-Type": "application/json"}
    assert client.post(url, content=b" " * (MAX_BODY_BYTES + 1), headers=headers).status_code == 413


def test_a_crash_tells_the_client_nothing(url, client, open_session):
    answer = client.post(url, json=tool_call("crash"), headers=open_session())
    assert answer.json()["error"] == {"code": -32603, "message": "Internal error"}


@pytest.mark.parametrize(
    ("result", "status", "key"), [({"roots": [{"uri": "file:///a"}]}, 202, "result"), ({"roots": 5}, 400, "error")]
)
def test_a_handler_can_ask_the_client(url, client, open_session, result, status, key):
    headers = open_session()
    with client.stream("POST", url, json=tool_call("ask"), headers=headers) as answer:
        frames = events(answer)
        assert next(frames)["method"] == "roots/list"
        assert client.post(url, json=response(result) | {"id": "q"}, headers=headers).status_code == status
        [last] = frames
    assert key in last


@pytest.mark.parametrize("name", ["wait", "stream"])
def test_hanging_up_cancels_a_stateless_request(url, name):
    frame = tool_call(name, _meta=META)
    body, address = json.dumps(frame), httpx2.URL(url)
    headers = http.request_headers(frame, NEWEST, {}) | {"Host": "localhost", "Content-Length": len(body)}
    lines = ["POST /mcp HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items()), "", body]
    with socket.create_connection((address.host, address.port)) as peer:
        peer.sendall("\r\n".join(lines).encode())
        assert EVENTS.get(timeout=20) == "started"
    assert EVENTS.get(timeout=20) == "stopped"


def test_in_a_session_only_a_notification_cancels(url, client, open_session):
    headers = open_session()
    with client.stream("POST", url, json=tool_call("stream"), headers=headers):
        assert EVENTS.get(timeout=20) == "started"
    assert client.post(url, json=tool_call("route", _meta=META) | {"id": 8}, headers=headers).status_code == 400
    with pytest.raises(queue.Empty):
        EVENTS.get(timeout=0.2)
    assert client.post(url, json=cancel(7), headers=headers).status_code == 202
    assert EVENTS.get(timeout=20) == "stopped"


def test_deleting_a_session_ends_its_requests(url, client, open_session):
    headers = open_session()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(client.post, url, json=tool_call("wait"), headers=headers)
        assert EVENTS.get(timeout=20) == "started"
        client.delete(url, headers=headers)
        assert waiting.result().json()["error"]["code"] == -32603
    assert EVENTS.get(timeout=20) == "stopped"


@pytest.mark.parametrize(
    ("name", "statuses", "is_good"),
    [
        ("ping", ["SUCCESS", "INFO"], True),
        ("ping", ["SUCCESS", "FAILURE"], False),
        ("ping", ["SUCCESS", "WARNING"], False),
        ("ping", ["SKIPPED"], False),
        ("ping", [], False),
        ("server-sse-polling", ["WARNING"], True),
        ("server-sse-polling", ["SUCCESS"], False),
    ],
)
def test_the_conformance_run_fails_on_anything_unexpected(name, statuses, is_good):
    checks = [{"id": "check", "status": each, "description": "words"} for each in statuses]
    assert report(NEWEST, SimpleNamespace(returncode=0), {name: checks}) is is_good
