"""`mcp_codec.http`: the headers that mirror a request, who may send one, and the status of the answer."""

import enum
import json
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from mcp_codec import (
    Connection,
    ErrorResponse,
    Extension,
    ProtocolError,
    Rejected,
    Request,
    Response,
    http,
    meta,
    meta_keys,
    types,
)
from tests.support.connections import cancel, idle, initialize
from tests.support.fresh import run_fresh
from tests.support.wire import META, NEWEST, OLDER, notification, request, response

BASE = {"Host": "localhost:8000", "Content-Type": "application/json"}
VERSION = http.PROTOCOL_VERSION


def marked(name, kind="string"):
    return {"type": kind, "x-mcp-header": name}


def tool(**schema):
    return types.Tool(name="tide", input_schema={"type": "object", **schema})


WHEN = {"properties": {"day": marked("Day", "integer")}}
TOOLS = {"tide": tool(properties={"port": marked("Port"), "spring": marked("Spring", "boolean"), "when": WHEN})}
CALL_HEADERS = {VERSION: NEWEST, "Mcp-Method": "tools/call", "Mcp-Name": "tide"}


def call(**arguments):
    return request("tools/call", {"name": "tide", "arguments": arguments, "_meta": META})


def post(frame, headers, server=None, error=None, tools=TOOLS, **options):
    """The status, and the code of the error or else None. A valid request is answered with `error`, or succeeds."""
    server = server or Connection("server", supported=options.get("supported"))
    exchange = http.Exchange("POST", BASE | headers, **options)

    def reply_to(message):
        if isinstance(message, Rejected):
            return server.reject(message)
        if not isinstance(message, Request):
            return None
        if error:
            return server.reject(error, message)
        result = {"content": [], "protocolVersion": server.revision, "capabilities": {}}
        return server.send(Response(id=message.id, result=result | {"serverInfo": {"name": "s", "version": "1"}}))

    received = exchange.receive(server, frame if isinstance(frame, bytes) else json.dumps(frame), tools)
    data = received.pack(map(reply_to, received))
    assert idle(server)
    sent = json.loads(data or b"{}")
    return exchange.status(data), sent.get("error", {}).get("code") if isinstance(sent, dict) else None


def test_nothing_loads_the_module_but_its_import():
    code = "import sys; from mcp_codec import *; Connection('server'); print([m for m in sys.modules if %s])"
    assert run_fresh(code % "m.startswith('mcp_codec.http') or m == 'mcp_codec.meta'") == "[]"


class Port(str, enum.Enum):
    DOVER = "dover"


@pytest.mark.parametrize(
    ("value", "header"),
    [
        ("le havre", "le havre"),
        ("", ""),
        (-7, "-7"),
        (True, "true"),
        (Port.DOVER, "dover"),
        ("å", "=?base64?w6U=?="),
        (" a", "=?base64?IGE=?="),
        ("a\r\nb", "=?base64?YQ0KYg==?="),
        ("=?base64?YQ==?=", "=?base64?PT9iYXNlNjQ/WVE9PT89?="),
        ("=?BASE64?YQ==?=", "=?BASE64?YQ==?="),
    ],
)
def test_a_value_is_written_plainly_unless_it_needs_base64(value, header):
    assert http.encode_value(value) == header


@given(
    port=st.none() | st.text() | st.text("=?base64 \tYQ").map("=?base64?{}?=".format),
    day=st.none() | st.integers(-(2**53) + 1, 2**53 - 1),
    spring=st.none() | st.booleans(),
)
def test_a_server_accepts_the_headers_that_a_client_builds(port, day, spring):
    frame = call(port=port, spring=spring, when={"day": day})
    headers = http.request_headers(frame, NEWEST, TOOLS)
    assert all(each.isascii() and each.isprintable() and each == each.strip() for each in headers.values())
    assert (port is None) == ("Mcp-Param-Port" not in headers)
    assert port is None or http.decode_value(headers["Mcp-Param-Port"]) == port
    assert post(frame, headers) == (200, None)


class OwnParams(BaseModel):
    task_id: str = Field(alias="taskId")


class OwnParamsWithMeta(OwnParams):
    stamp: dict | None = Field(default=None, alias="_meta")


@pytest.mark.parametrize("model", [OwnParams, OwnParamsWithMeta])
def test_params_in_a_users_own_model_are_read_like_any_other(model):
    extensions = [Extension(requests={"tasks/update": (model, model)})]
    message = Request(id=1, method="tasks/update", params=model(taskId="t"))
    headers = http.request_headers(message, NEWEST, {})
    body = Connection("client", NEWEST, extensions=extensions).send(message)
    [received] = http.Exchange("POST", BASE | headers).receive(Connection("server", extensions=extensions), body, {})
    assert (headers["Mcp-Name"], type(received.params), meta.protocol_version(received)) == ("t", model, NEWEST)


def test_a_client_sends_the_headers_of_its_revision():
    params = types.CallToolRequestParams(name="tide", arguments={"port": "dover", "when": {"day": 3.0}})
    message = types.CallToolRequest(id=1, params=params)
    always = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    mirrored = CALL_HEADERS | {"Mcp-Param-Port": "dover", "Mcp-Param-Day": "3"}
    assert http.request_headers(message, NEWEST, TOOLS, session_id="s") == always | mirrored
    in_session = always | {VERSION: "2025-06-18", "Mcp-Session-Id": "s"}
    assert http.request_headers(message, "2025-06-18", TOOLS, session_id="s") == in_session
    assert http.request_headers([message], "2025-06-18", TOOLS, session_id="s") == in_session
    assert http.request_headers(initialize("2025-06-18"), "2025-06-18", {}) == always
    assert http.request_headers(call(), "2025-06-18", TOOLS) == always | CALL_HEADERS


@pytest.mark.parametrize(
    ("method", "key"),
    [("prompts/get", "name"), ("resources/read", "uri"), ("tasks/get", "taskId"), ("tasks/update", "taskId")],
)
def test_each_named_method_mirrors_its_name(method, key):
    assert http.request_headers(request(method, {key: "å"}), NEWEST, {})["Mcp-Name"] == "=?base64?w6U=?="


@pytest.mark.parametrize(
    "frame", [call(port=["a"]), call(port="\ud800"), call(when={"day": 2**53}), call(port=1.5), request("a\r\nb")]
)
def test_a_client_refuses_what_no_header_can_hold(frame):
    with pytest.raises(ProtocolError):
        http.request_headers(frame, NEWEST, TOOLS)


@pytest.mark.parametrize(
    "changed",
    [
        {VERSION: None},
        {VERSION: "2025-11-25"},
        {VERSION: "2099-01-01"},
        {"Mcp-Method": None},
        {"Mcp-Method": "TOOLS/CALL"},
        {"Mcp-Method": "=?base64?dG9vbHMvY2FsbA==?="},
        {"Mcp-Name": None},
        {"Mcp-Name": "other"},
        {"Mcp-Param-Port": None},
        {"Mcp-Param-Port": "å"},
        {"Mcp-Param-Port": "=?base64?w6U?="},
        {"Mcp-Param-Port": "=?base64?w6!U=?="},
        {"Mcp-Param-Port": "=?base64?5Q==?="},
        {"Mcp-Param-Day": "43"},
        {"Mcp-Param-Day": "4_2"},
        {"Mcp-Param-Day": "9" * 5000},
        {"Mcp-Param-Spring": "true"},
        {"MCP-NAME": "tide"},
    ],
    ids=lambda changed: str(changed)[:50],
)
def test_a_header_that_does_not_mirror_the_body_is_refused(changed):
    frame = call(port="å", when={"day": 42})
    headers = http.request_headers(frame, NEWEST, TOOLS) | changed
    assert post(frame, {name: value for name, value in headers.items() if value is not None}) == (400, -32020)


def test_case_padding_and_the_spelling_of_a_number_do_not_matter():
    headers = {name.upper(): f" {value}\t" for name, value in (CALL_HEADERS | {"Mcp-Param-Day": "42.0"}).items()}
    assert post(call(when={"day": 42}), headers | {"Mcp-Param-Unknown": "å"}) == (200, None)


def test_an_argument_that_no_header_can_hold_cannot_pass_a_proxy_unseen():
    assert post(call(port=["dover"]), CALL_HEADERS) == (400, -32602)


@pytest.mark.parametrize("revision", OLDER)
def test_a_later_revisions_headers_cannot_fail_an_older_call(revision):
    frame = request("tools/call", {"name": "tide", "arguments": {"port": ["dover"]}})
    for headers in ({}, {VERSION: revision, "Mcp-Method": "other", "Mcp-Name": "other"}):
        assert post(frame, headers, Connection("server", revision)) == (200, None)


def test_a_stateless_header_cannot_vouch_for_a_request_that_is_not_checked():
    frame = request("tools/call", {"name": "other"})
    assert post(frame, CALL_HEADERS, Connection("server", "2025-11-25")) == (400, -32020)
    assert post(initialize("2025-11-25"), CALL_HEADERS) == (400, -32020)
    assert post(cancel(1), CALL_HEADERS) == (400, None)


FUTURE = request("tools/list", {"_meta": META | {meta_keys.PROTOCOL_VERSION: "2099-01-01"}})


@pytest.mark.parametrize(
    ("frame", "version", "outcome"),
    [
        (b"{", NEWEST, (400, -32700)),
        (b"", None, (400, -32700)),
        ([call()], NEWEST, (400, -32600)),
        (request("tools/list"), NEWEST, (400, -32602)),
        (request("tools/list"), "2025-11-25", (400, -32602)),
        (request("tools/call", {"_meta": META}), NEWEST, (400, -32602)),
        (request("ping", {"_meta": META}), NEWEST, (404, -32601)),
        (request("initialize", {"_meta": META}), NEWEST, (404, -32601)),
        (FUTURE, "2099-01-01", (400, -32022)),
        (FUTURE, NEWEST, (400, -32020)),
        (FUTURE, None, (400, -32020)),
        (initialize("2025-03-26"), None, (200, None)),
        (initialize("2099-01-01"), "2099-01-01", (200, None)),
        (notification("acme/pulse"), NEWEST, (202, None)),
    ],
)
def test_the_status_without_a_session(frame, version, outcome):
    assert post(frame, {VERSION: version} if version else {}) == outcome


@pytest.mark.parametrize(
    ("frame", "version", "outcome"),
    [
        (request("ping"), "2025-06-18", (200, None)),
        (request("ping"), "nonsense", (400, -32600)),
        (request("tasks/list"), "2025-03-26", (200, -32601)),
        (request("tools/call", {}), "2025-03-26", (200, -32602)),
        (b"{", "2025-03-26", (400, -32700)),
        (request("ping", {"_meta": META}), "2025-03-26", (400, -32020)),
        (call(), "2025-03-26", (400, -32020)),
        (notification("notifications/initialized"), "2025-03-26", (202, None)),
        (notification("notifications/initialized"), "nonsense", (400, None)),
        (notification("notifications/progress", {}), "2025-03-26", (400, None)),
        (response({}), "2025-03-26", (400, None)),
        ([request("ping"), "nonsense"], "2025-03-26", (200, None)),
    ],
)
def test_the_status_in_a_session(frame, version, outcome):
    assert post(frame, {VERSION: version}, Connection("server", "2025-03-26")) == outcome


@pytest.mark.parametrize(
    ("error", "outcome"),
    [
        (ProtocolError("no", -32601), (404, -32601)),
        (ProtocolError("no", -32021, data={"requiredCapabilities": {}}), (400, -32021)),
        (ProtocolError("no", -32021), (200, -32603)),
        (ProtocolError("no", -32002), (200, -32602)),
    ],
)
def test_a_handlers_error_gets_the_status_of_the_code_that_is_sent(error, outcome):
    assert post(call(), CALL_HEADERS, error=error) == outcome
    assert post(request("ping"), {}, Connection("server", "2025-11-25"), error)[0] == 200


@pytest.mark.parametrize(
    "error", [{"data": 1, "message": "no", "code": -32601}, types.MethodNotFoundError(message="no", extra=1)]
)
def test_the_status_does_not_depend_on_how_an_error_was_built(error):
    server, exchange = Connection("server"), http.Exchange("POST", BASE | CALL_HEADERS)
    exchange.receive(server, call(), TOOLS)
    assert exchange.status(server.send(ErrorResponse(extra=1, id=7, error=error))) == 404


def test_a_server_with_only_handshakes_lets_a_newer_client_fall_back():
    headers = {VERSION: NEWEST, "Mcp-Method": "server/discover"}
    assert post(request("server/discover", {"_meta": META}), headers, supported=OLDER) == (400, -32601)
    assert post(call(), CALL_HEADERS, supported=OLDER) == (400, -32600)


def test_a_server_without_handshakes_tells_an_older_client_what_it_supports():
    assert post(initialize("2025-11-25"), {}, supported=[NEWEST]) == (400, -32022)


def test_the_headers_tell_the_session_and_the_revision():
    def told(headers):
        exchange = http.Exchange("POST", BASE | headers)
        return exchange.session_id, exchange.revision, exchange.is_stateless

    assert told({"mcp-session-id": "s"}) == ("s", "2025-03-26", False)
    assert told({"mcp-session-id": "s", VERSION: NEWEST}) == (None, NEWEST, True)
    assert told({VERSION: "nonsense"}) == (None, None, False)


def status_of(headers, method="POST", **options):
    try:
        http.Exchange(method, headers, **options)
    except http.Refused as refusal:
        return refusal.status
    return None


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:1", "127.0.0.1:8000", "[::1]:8000", "[::1]"])
def test_loopback_is_allowed_by_default(host):
    assert status_of(BASE | {"Host": host, "Origin": f"http://{host}"}) is None


@pytest.mark.parametrize(
    "name", ["other.test", "localhost.other.test", "localhost:80@other.test", "other.test/localhost", "null", ""]
)
def test_any_other_host_or_origin_is_forbidden(name):
    assert status_of(BASE | {"Host": name}) == 403
    assert status_of(BASE | {"Origin": f"http://{name}"}) == status_of(BASE | {"Origin": name}) == 403


def test_a_missing_or_repeated_host_is_forbidden():
    assert status_of({"Content-Type": "application/json"}) == 403
    assert status_of(SimpleNamespace(items=lambda: [("host", "other.test"), *BASE.items()])) == 403


@pytest.mark.parametrize("form", [dict, list, lambda pairs: map(list, pairs)], ids=["mapping", "tuples", "lists"])
@pytest.mark.parametrize(("port", "outcome"), [(b"dover", Request), (b"calais", Rejected), (b"\xff", Rejected)])
def test_headers_can_be_bytes_as_asgi_gives_them(form, port, outcome):
    pairs = [(name.lower().encode(), value.encode()) for name, value in (BASE | CALL_HEADERS).items()]
    exchange = http.Exchange("POST", form([*pairs, (b"mcp-param-port", port)]))
    [message] = exchange.receive(Connection("server"), json.dumps(call(port="dover")), TOOLS)
    assert exchange.revision == NEWEST and isinstance(message, outcome)


def test_a_repeated_host_among_pairs_is_forbidden():
    assert status_of([(b"host", b"other.test"), *BASE.items()]) == 403


def test_a_header_that_is_neither_text_nor_bytes_is_a_clear_error():
    with pytest.raises(TypeError, match="str or bytes, not NoneType"):
        status_of(BASE | {"Origin": None})


def test_further_hosts_and_origins_can_be_allowed():
    headers = BASE | {"Host": "mcp.test", "Origin": "https://app.test"}
    assert status_of(headers, hosts=["MCP.test"]) == 403
    assert status_of(headers, hosts=["MCP.test"], origins=["https://app.test"]) is None
    with pytest.raises(TypeError):
        status_of(headers, hosts="mcp.test")


def test_the_method_and_the_content_type_are_checked():
    session = BASE | {http.SESSION_ID: "s"}
    assert status_of(BASE | {"Content-Type": "text/plain"}) == 415
    assert status_of(BASE | {"Content-Type": "Application/JSON; charset=utf-8"}) is None
    assert status_of(session, "GET") is status_of(session, "DELETE") is None
    assert status_of(BASE, "GET") == status_of(session, "PUT") == status_of(session | {VERSION: NEWEST}, "GET") == 405
    assert status_of(session | {VERSION: "nonsense"}, "DELETE") == 400


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        ({"properties": {"a": marked("")}}, "name of a header"),
        ({"properties": {"a": marked("A\n")}}, "name of a header"),
        ({"properties": {"a": marked(5)}}, "name of a header"),
        ({"properties": {"a": marked("A"), "b": marked("a")}}, "twice"),
        ({"properties": {"a": marked("A", "number")}}, "type"),
        ({"properties": {"a": marked("A", ["null"])}}, "type"),
        ({"properties": {"a": {"x-mcp-header": "A"}}}, "type"),
        ({"properties": {"a": {"items": marked("A")}}}, "alone"),
        ({"anyOf": [{"properties": {"a": marked("A")}}]}, "alone"),
        ({"$defs": {"properties": marked("A")}}, "alone"),
        ({"x-mcp-header": "A"}, "alone"),
    ],
)
def test_an_invalid_annotation_is_refused_with_the_reason(schema, words):
    with pytest.raises(ProtocolError, match=words) as caught:
        http.parameter_headers(tool(**schema))
    assert caught.value.pointer.endswith("/x-mcp-header")
    assert post(call(), CALL_HEADERS, tools={"tide": tool(**schema)}) == (200, -32603)


def test_data_that_looks_like_an_annotation_is_none():
    properties = {"x-mcp-header": {"default": marked("A")}, "properties": marked("B", ["string", "null"]), "c": True}
    assert http.parameter_headers(tool(properties=properties)) == {"Mcp-Param-B": ("properties",)}


@pytest.mark.parametrize("host", ["mcp.test:8080", "[::1]:8080", "::1"])
def test_a_host_that_could_never_match_is_refused_as_a_setting(host):
    with pytest.raises(ValueError, match="without ports"):
        status_of(BASE, hosts=[host])
