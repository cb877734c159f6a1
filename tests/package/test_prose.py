"""The rules that MCP's specification gives in words only."""

import json

import pytest

from mcp_codec import (
    Codec,
    Connection,
    ErrorResponse,
    Notification,
    ProtocolError,
    Rejected,
    Request,
    Response,
    translate,
    types,
)
from tests.support.connections import VERSION, cancel, greeting, idle, initialize, one, reply
from tests.support.prose import BROKEN, TOLERATED, error_frame
from tests.support.session import pending
from tests.support.wire import CACHED, COMPLETE, META, NEWEST, OLDER, SUBSCRIBED, Wire, notification, request, response

LISTEN = request("subscriptions/listen", {"notifications": {"toolsListChanged": True}, "_meta": META})
ACKNOWLEDGED = notification("notifications/subscriptions/acknowledged", SUBSCRIBED | {"notifications": {}})


def as_message(frame):
    kind = {"result": Response, "error": ErrorResponse, "id": Request, "method": Notification}
    return next(kind[key] for key in kind if key in frame)(**frame)


def after_handshake(revision, **options):
    server = Connection("server", **options)
    one(server, initialize(revision))
    server.send(as_message(greeting(revision)))
    return server


def observed(method, **options):
    observer = Connection(revision=NEWEST, **options)
    if method:
        params = LISTEN["params"] if method == LISTEN["method"] else {"name": "tide", "_meta": META}
        assert isinstance(observer.feed(request(method, params), "client")[0], Request)
    return observer


@pytest.mark.parametrize(("frame", "sender", "method", "pointer"), BROKEN)
def test_a_broken_rule_is_refused_by_every_reader(frame, sender, method, pointer):
    options = {"extension_methods": ["tasks/get"]}
    assert Wire(NEWEST, **options).refusal(frame, method, sender).pointer == pointer
    with pytest.raises(ProtocolError) as caught:
        translate(frame, NEWEST, NEWEST, sender, pending(frame, method), **options)
    [error] = observed(method, **options).feed(frame, sender)
    assert caught.value.pointer == error.pointer == pointer


@pytest.mark.parametrize(("frame", "sender", "method", "pointer"), TOLERATED)
def test_what_official_sdks_send_is_reported_and_only_a_strict_reader_refuses_it(frame, sender, method, pointer):
    wire = Wire(NEWEST)
    assert wire.decode(frame, method, sender).error.code == frame["error"]["code"] and list(wire.dropped) == [pointer]
    assert Wire(NEWEST, strict=True).refusal(frame, method, sender).pointer == pointer


@pytest.mark.parametrize(("frame", "sender", "method", "pointer"), BROKEN + TOLERATED)
def test_a_broken_rule_is_never_written(frame, sender, method, pointer):
    codec = Codec(NEWEST, extension_methods=["tasks/get"])
    try:
        data = codec.encode(as_message(frame), sender, pending(frame, method))
    except ProtocolError as error:
        assert error.pointer == pointer
    else:
        mended = json.loads(data)
        assert mended in (error_frame(-32602), response(COMPLETE | SUBSCRIBED)) or mended["params"]["_meta"] == META


def test_dump_keeps_the_rules_too():
    for message in (Response(id=7, result=types.InputRequiredResult()), types.ToolListChangedNotification()):
        Wire(NEWEST).encode_refusal(message)


@pytest.mark.parametrize("code", [-32042, -32022, -32050])
def test_a_handlers_code_that_the_revision_forbids_still_gets_its_request_answered(code):
    server = Connection("server")
    data = server.reject(ProtocolError("log in", code), one(server, request("tools/list", {"_meta": META})))
    assert json.loads(data)["error"] == {"code": -32603, "message": "log in"} and idle(server)


def test_a_stateless_client_replies_to_nothing():
    client = Connection("client", NEWEST)
    assert reply(client, request("acme/ask", {"_meta": META})) is None and reply(client, b"{") is None
    assert idle(client)


def test_initialize_is_never_part_of_a_batch():
    batch, wire = [request("ping") | {"id": 1}, initialize("2025-03-26")], Wire("2025-03-26")
    assert wire.refusal(batch).pointer == "/1/method"
    assert wire.encode_refusal([wire.decode(each) for each in batch]).pointer == "/1/method"
    server = Connection("server", "2025-03-26")
    ping, error = server.receive([batch[0], initialize("2024-11-05")])
    assert (type(ping), error.id, error.code, server.revision) == (types.PingRequest, 7, -32600, "2025-03-26")


def test_a_server_with_only_handshakes_lets_a_probing_client_fall_back():
    server = Connection("server", supported=OLDER)
    assert reply(server, request("server/discover", {"_meta": META}))["error"]["code"] == -32601
    assert reply(server, request("tools/list", {"_meta": META}))["error"]["code"] == -32600
    assert isinstance(one(server, initialize(OLDER[0])), types.InitializeRequest)


def test_a_second_initialize_is_refused_and_changes_nothing():
    server = after_handshake("2025-06-18")
    assert reply(server, initialize("2024-11-05"))["error"]["code"] == -32600
    assert server.revision == "2025-06-18" and idle(server)


def test_of_two_offers_at_once_the_first_answer_settles_the_revision():
    observer = Connection()
    observer.feed(initialize("2025-06-18"), "client")
    observer.feed(initialize("2024-11-05") | {"id": 8}, "client")
    observer.feed(greeting("2025-06-18"), "server")
    [error] = observer.feed(greeting("2024-11-05") | {"id": 8}, "server")
    assert isinstance(error, Rejected) and observer.revision == "2025-06-18"


def test_after_a_handshake_a_stateless_request_is_served_at_its_own_revision():
    server, listing = after_handshake("2025-06-18"), Response(id=7, result=types.ListToolsResult(tools=[]))
    for params, expected in (({"_meta": META}, CACHED), ({}, {})):
        one(server, request("tools/list", params))
        assert json.loads(server.send(listing))["result"] == expected | {"tools": []}
    assert server.revision == "2025-06-18"
    one(server, LISTEN)
    assert json.loads(server.send(as_message(ACKNOWLEDGED))) == ACKNOWLEDGED
    server.send(as_message(cancel(7)))
    assert idle(server)
    handshakes_only = after_handshake("2025-06-18", supported=OLDER)
    assert reply(handshakes_only, request("tools/list", {"_meta": META}))["error"]["code"] == -32600


def test_meta_cannot_choose_a_revision_that_has_a_handshake():
    server = Connection("server")
    error = reply(server, request("tools/list", {"_meta": META | {VERSION: "2025-06-18"}}))["error"]
    assert (error["code"], error["data"]["supported"], server.revision) == (-32022, [NEWEST], None)


def test_before_a_handshake_a_parse_error_has_a_null_id():
    data = Connection("server").reject(one(Connection("server"), b"{"))
    assert json.loads(data)["id"] is None
    assert isinstance(one(Connection("client"), data), ErrorResponse)
    assert "id" not in reply(after_handshake("2025-11-25"), b"{")


@pytest.mark.parametrize(
    ("revision", "asked", "canceller"),
    [(NEWEST, request("tools/list", {"_meta": META}), "server"), (OLDER[1], initialize(OLDER[1]), "client")],
)
def test_a_cancellation_that_is_not_allowed_is_neither_read_nor_written(revision, asked, canceller):
    ends = {"client": Connection("client", revision), "server": Connection("server", revision)}
    ends["server"].receive(ends["client"].send(as_message(asked)))
    with pytest.raises(ProtocolError, match="cancel"):
        ends[canceller].send(as_message(cancel(7)))
    assert one(ends["client" if canceller == "server" else "server"], cancel(7)).pointer == "/params/requestId"
    assert all(7 in end.pending["client"] for end in ends.values())


def test_nothing_more_is_written_for_a_cancelled_request():
    server = Connection("server")
    asked = one(server, request("tools/list", {"_meta": META | {"progressToken": "p"}}))
    progress = as_message(notification("notifications/progress", {"progressToken": "p", "progress": 1}))
    assert server.send(progress)
    one(server, cancel(7))
    assert server.send(progress) is None
    assert server.send(Response(id=7, result=types.ListToolsResult(tools=[]))) is None
    assert server.send(as_message(error_frame(1))) is None
    assert server.reject(ProtocolError("too late"), asked) is None


def test_a_batch_of_answers_leaves_out_those_that_were_cancelled():
    server = Connection("server", "2025-03-26")
    server.receive([request("ping"), request("ping") | {"id": 8}, cancel(7)])
    data = server.send([Response(id=each, result=types.Result()) for each in (7, 8)])
    assert json.loads(data) == [response({}) | {"id": 8}] and idle(server)


def test_a_subscription_is_acknowledged_first_and_carries_only_what_it_asked_for_until_it_is_cancelled():
    server, observer = Connection("server"), Connection()
    one(server, LISTEN), observer.feed(LISTEN, "client")
    tools, prompts = (notification(f"notifications/{kind}/list_changed", SUBSCRIBED) for kind in ("tools", "prompts"))
    log = notification("notifications/message", SUBSCRIBED | {"level": "info", "data": 1})
    for frame, allowed in ((tools, False), (ACKNOWLEDGED, True), (tools, True), (prompts, False), (log, False)):
        assert isinstance(observer.feed(frame, "server")[0], Notification) is allowed
        if allowed:
            assert json.loads(server.send(as_message(frame))) == frame
        else:
            with pytest.raises(ProtocolError, match="the subscription 7"):
                server.send(as_message(frame))
    one(server, cancel(7))
    assert server.send(as_message(tools)) is None


def test_a_subscription_is_remembered_however_many_others_come_and_go():
    server = Connection("server", max_pending=2)
    one(server, LISTEN)
    for number in range(10, 40):
        one(
            server,
            request("subscriptions/listen", LISTEN["params"] | {"_meta": META | {"progressToken": number}})
            | {"id": number},
        )
        server.send(as_message(error_frame(1) | {"id": number}))
    with pytest.raises(ProtocolError, match="acknowledged first"):
        server.send(as_message(notification("notifications/tools/list_changed", SUBSCRIBED)))


def test_a_change_gains_and_loses_its_subscription_in_translation():
    changed = notification("notifications/tools/list_changed")
    with pytest.raises(ProtocolError, match="only on a subscription"):
        translate(changed, "2025-06-18", NEWEST)
    there = translate(changed, "2025-06-18", NEWEST, subscription_id=7).frame
    assert there == changed | {"params": SUBSCRIBED}
    back = translate(there, NEWEST, "2025-06-18")
    assert back.frame["params"] == {} and [drop.value for drop in back.dropped] == [7]
