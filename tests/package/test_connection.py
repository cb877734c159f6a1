"""`Connection`: negotiation, pending requests, error replies and batches."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcp_codec import Connection, ErrorResponse, Limits, ProtocolError, Rejected, Request, Response, types
from tests.support.connections import PEER, VERSION, cancel, greeting, idle, initialize, one, reply
from tests.support.oracle import traffic
from tests.support.session import REVISIONS, session
from tests.support.wire import CACHED, META, NEWEST, OLDER, failure, notification, request, response


@pytest.mark.parametrize("revision", REVISIONS)
def test_an_observer_follows_a_session_with_no_help(revision):
    observer = Connection(strict=True)
    for record in session(revision):
        [message] = observer.feed(record["frame"], record["sender"])
        assert hasattr(message.result if isinstance(message, Response) else message, "__class_name__")
    assert observer.revision == revision and idle(observer)


@pytest.mark.parametrize("revision", REVISIONS)
def test_a_client_and_a_server_hold_a_session(revision):
    observer = Connection()
    ends = {"client": Connection("client"), "server": Connection("server")}
    for record in session(revision):
        [message] = observer.feed(record["frame"], record["sender"])
        data = ends[record["sender"]].send(message)
        assert ends["server" if record["sender"] == "client" else "client"].receive(data) == [message]
    assert all(end.revision == revision and idle(end) for end in ends.values())


def test_recorded_connections_get_their_verdicts_from_their_frames_alone(data):
    checked = 0
    for file in sorted((data / "mcp-traffic").glob("*.jsonl")):
        observer = Connection(strict=True)
        for record in map(json.loads, file.read_bytes().splitlines()):
            received = observer.feed(record["frame"], record["sender"])
            # Some recorded requests ask for a revision of the future, which no schema forbids.
            invalid = any(isinstance(each, Rejected) and each.code != -32022 for each in received)
            # A probe that was refused is valid, though not at the revision that the two then agreed on.
            valid = record["valid"] or (record["method"], observer.revision) == ("server/discover", NEWEST)
            assert invalid is not valid, (file.name, record["frame"], received)
            checked += 1
        assert observer.revision == record["revision"]
    assert checked == len(traffic(data))


@pytest.mark.parametrize(("offered", "answered"), [("2024-11-05",) * 2, ("2031-01-01", OLDER[-1]), (NEWEST, OLDER[-1])])
def test_after_an_offer_the_revision_is_the_one_to_answer_with(offered, answered):
    server = Connection("server")
    assert isinstance(one(server, initialize(offered)), types.InitializeRequest)
    assert server.revision == answered


def test_the_servers_answer_settles_the_revision_and_is_read_at_it():
    drops = []
    observer = Connection(on_drop=drops.append)
    observer.feed(initialize("2025-11-25"), "client")
    answer = greeting("2024-11-05")
    answer["result"]["serverInfo"] = PEER | {"title": "Skiff"}
    observer.feed(answer, "server")
    assert (observer.revision, [drop.pointer for drop in drops]) == ("2024-11-05", ["/result/serverInfo/title"])


def test_an_answer_with_an_unsupported_revision_is_rejected():
    observer = Connection(supported=OLDER[2:])
    observer.feed(initialize("2025-11-25"), "client")
    [error] = observer.feed(greeting("2024-11-05"), "server")
    assert (error.pointer, error.id, observer.revision) == ("/result/protocolVersion", 7, None)


def test_a_client_may_fall_back_from_either_way_of_opening():
    probe = request("server/discover", {"_meta": META})
    for first, second, revision in [(probe, initialize(OLDER[0]), OLDER[0]), (initialize(OLDER[0]), probe, NEWEST)]:
        observer = Connection()
        observer.feed(first, "client")
        observer.feed(failure(id=7), "server")
        assert isinstance(observer.feed(second, "client")[0], Request) and observer.revision == revision


def test_a_response_is_written_at_the_revision_of_its_request():
    server = Connection("server")
    one(server, request("tools/list", {"_meta": META}))
    one(server, initialize("2024-11-05") | {"id": 8})
    result = json.loads(server.send(Response(id=7, result=types.ListToolsResult(tools=[]))))["result"]
    assert result == CACHED | {"tools": []}


@pytest.mark.parametrize(
    ("supported", "frame", "requested"),
    [
        (REVISIONS, request("tools/list", {"_meta": META | {VERSION: "2031-01-01"}}), "2031-01-01"),
        ([NEWEST], initialize("2025-11-25"), "2025-11-25"),
    ],
)
def test_an_unsupported_revision_is_answered_with_those_that_are_supported(supported, frame, requested):
    server = Connection("server", supported=supported)
    error = reply(server, frame)["error"]
    assert (error["code"], error["data"]) == (-32022, {"requested": requested, "supported": list(supported)})
    assert server.revision is None and idle(server)


def test_only_a_ping_may_be_asked_before_the_revision_is_known():
    server = Connection("server")
    assert "not known yet" in reply(server, request("tools/list"))["error"]["message"]
    assert isinstance(one(server, request("ping")), types.PingRequest) and server.revision is None


def test_the_two_sides_may_use_one_id_at_once():
    server = Connection("server", "2025-06-18")
    one(server, request("tools/list"))
    server.send(types.ListRootsRequest(id=7))
    assert isinstance(one(server, response({"roots": []})).result, types.ListRootsResult)
    assert server.pending["client"][7].method == "tools/list" and not server.pending["server"]


@pytest.mark.parametrize(
    ("frame", "code", "request_id"),
    [
        (b"{", -32700, None),
        (b"\xff", -32700, None),
        (5, -32600, None),
        ({}, -32600, None),
        ([], -32600, None),
        ({"jsonrpc": "2.0", "method": 1}, -32600, None),
        ({"jsonrpc": "2.0", "id": 7}, -32600, 7),
        (request("ping") | {"id": None}, -32600, None),
        (request("ping") | {"id": True}, -32600, None),
        (request("ping") | {"id": [7]}, -32600, None),
        (request("ping") | {"jsonrpc": "1.0"}, -32600, 7),
        (request("server/discover"), -32601, 7),
        (request("roots/list"), -32601, 7),
        (request("tools/call", {"name": 5}), -32602, 7),
    ],
)
def test_a_bad_request_gets_the_reply_that_json_rpc_asks_for(frame, code, request_id):
    server = Connection("server", "2025-06-18")
    answer = reply(server, frame)
    assert (answer["error"]["code"], answer["id"]) == (code, request_id) and idle(server)


@pytest.mark.parametrize("frame", [notification("notifications/progress", {}), response({}), failure(id=7, result={})])
def test_a_bad_notification_or_response_gets_no_reply(frame):
    assert reply(Connection("server", "2025-06-18"), frame) is None


def test_a_reply_is_given_even_if_it_is_longer_than_the_limit_on_frames():
    server = Connection("server", "2025-06-18", limits=Limits(max_bytes=60))
    assert reply(server, request("tools/call"))["id"] == 7 and idle(server)
    assert "max_bytes" in reply(server, request("tools/call", {"name": "tide" * 20}))["error"]["message"]


def test_a_bad_response_ends_its_request_and_says_which():
    client = Connection("client", "2025-06-18")
    client.send(types.ListToolsRequest(id=7))
    error = one(client, response({"tools": 5}))
    assert (error.role, error.id, error.pointer) == ("response", 7, "/result/tools") and idle(client)


def test_a_result_that_cannot_be_sent_leaves_its_request_open_for_the_error():
    server = Connection("server", "2024-11-05")
    call = one(server, request("tools/call", {"name": "tide"}))
    audio = types.CallToolResult(content=[types.AudioContent(data="", mime_type="audio/wav")])
    for result in (audio, types.ListToolsResult(tools=[])):
        with pytest.raises(ProtocolError) as caught:
            server.send(Response(id=7, result=result))
    answer = json.loads(server.reject(caught.value, call))
    assert (answer["id"], answer["error"]["code"]) == (7, -32603) and idle(server)


def test_a_result_needs_an_open_request():
    with pytest.raises(ProtocolError, match="no pending request"):
        Connection("server", "2025-06-18").send(Response(id=7, result=types.Result()))


def test_a_second_request_with_an_open_id_does_not_disturb_the_first():
    server = Connection("server", "2025-06-18")
    one(server, request("tools/list"))
    assert reply(server, request("ping"))["id"] is None
    assert server.pending["client"][7].method == "tools/list"


def test_a_bad_member_of_a_batch_does_not_lose_the_others():
    drops = []
    server = Connection("server", "2025-03-26", on_drop=drops.append)
    late = request("tools/call", {"name": "tide", "task": {}}) | {"id": 9}
    frames = [{}, request("ping"), request("tools/call") | {"id": 8}, response({}), [], late, notification("acme/x")]
    received = server.receive(frames)
    assert [each.pointer for each in received if isinstance(each, Rejected)] == ["/0", "/2/params", "/3/id", "/4"]
    assert [drop.pointer for drop in drops] == ["/5/params/task"]
    replies = [server.reject(each) for each in received if isinstance(each, Rejected)]
    replies.append(server.send(Response(id=7, result=types.Result())))
    assert [each["id"] for each in json.loads(received.pack(replies))] == [None, 8, None, 7]
    assert list(server.pending["client"]) == [9]


def test_a_batch_of_notifications_gets_no_frame_back_and_a_lone_request_no_array():
    server = Connection("server", "2025-03-26")
    assert server.receive([notification("acme/x")]).pack([None]) is None
    assert server.receive(request("ping")).pack([b"{}"]) == b"{}"


def test_a_batch_is_rejected_whole_where_there_are_none():
    server = Connection("server", "2025-06-18")
    received = server.receive([request("ping")])
    assert json.loads(received.pack(map(server.reject, received)))["error"]["code"] == -32600 and idle(server)


def test_a_batch_is_sent_whole_or_not_at_all():
    client = Connection("client", "2025-03-26", max_pending=2)
    for ids in ([1, 1], [1, 2, 3]):
        with pytest.raises(ProtocolError):
            client.send([types.PingRequest(id=each) for each in ids])
        assert idle(client)
    client.send([types.PingRequest(id=1), types.ListToolsRequest(id=2)])
    answers = client.receive([response({"tools": []}) | {"id": 2}, response({}) | {"id": 1}])
    assert [type(each.result) for each in answers] == [types.ListToolsResult, types.Result] and idle(client)


def test_the_pending_table_is_bounded_for_each_side():
    server = Connection("server", "2025-06-18", max_pending=2)
    for number in range(2):
        one(server, request("ping") | {"id": number})
        server.send(types.PingRequest(id=number))
    assert reply(server, request("ping"))["error"]["code"] == -32603
    with pytest.raises(ProtocolError, match="max_pending"):
        server.send(types.PingRequest(id=7))
    server.send(Response(id=0, result=types.Result()))
    assert isinstance(one(server, request("ping")), Request)


def test_a_cancelled_request_leaves_the_table_and_its_late_response_is_ignored():
    client = Connection("client", "2025-06-18")
    client.send(types.ListToolsRequest(id=7))
    client.send(types.CancelledNotification(params=types.CancelledNotificationParams(request_id=7)))
    assert idle(client) and client.receive(response({"tools": []})) == []
    assert isinstance(one(client, response({"tools": []})), Rejected)


def test_cancellations_are_not_remembered_for_ever():
    observer = Connection(revision="2025-06-18", max_pending=2)
    for number in range(3):
        observer.feed(request("ping") | {"id": number}, "client")
        observer.feed(cancel(number), "client")
    assert [len(observer.feed(response({}) | {"id": number}, "server")) for number in range(3)] == [1, 0, 0]


def test_a_side_cancels_only_its_own_requests_except_that_a_stateless_server_ends_subscriptions():
    listen = request("subscriptions/listen", {"notifications": {}, "_meta": META})
    for revision, asked, left in (("2025-11-25", request("tools/list"), [7]), (NEWEST, listen, [])):
        observer = Connection(revision=revision)
        observer.feed(asked, "client")
        assert isinstance(observer.feed(cancel(7), "server")[0], types.CancelledNotification)
        assert list(observer.pending["client"]) == left


def test_relay_translates_a_received_message_and_leaves_it_as_it_was():
    drops = []
    old, new = Connection("server", "2024-11-05"), Connection("client", NEWEST)
    message = one(old, request("tools/call", {"name": "tide", "_meta": {"progressToken": 1}}))
    data = new.relay(message, "2024-11-05", client_info=PEER)
    stamped = {"progressToken": 1, "io.modelcontextprotocol/clientInfo": PEER} | META
    assert json.loads(data)["params"]["_meta"] == stamped and message.params.meta == {"progressToken": 1}
    back = Connection("client", "2025-06-18", on_drop=drops.append).relay(one(Connection("server"), data), NEWEST)
    assert json.loads(back)["params"]["_meta"] == {"progressToken": 1} and len(drops) == 3


@pytest.mark.parametrize("message", [None, {"jsonrpc": "2.0"}, types.Result(), [], [5], ErrorResponse])
def test_sending_what_is_no_message_is_a_protocol_error(message):
    with pytest.raises(ProtocolError):
        Connection("server", "2025-03-26").send(message)


scalars = st.sampled_from([None, True, 7, 7.0, 1.5, "7", NEWEST, "2025-03-26", [], {}])
frames = st.fixed_dictionaries(
    {"jsonrpc": st.just("2.0")},
    optional={
        "id": scalars,
        "method": scalars | st.sampled_from(["initialize", "ping", "tools/list", "notifications/cancelled", "x"]),
        "params": scalars
        | st.builds(lambda v: initialize(v)["params"] | {"requestId": v, "_meta": META | {VERSION: v}}, scalars),
        "result": scalars | st.builds(lambda v: greeting(v)["result"], scalars),
        "error": scalars | st.just(failure()["error"]),
    },
)
usual = st.sampled_from([initialize("2025-03-26"), greeting("2025-03-26"), request("ping"), response({}), cancel(7)])


@settings(max_examples=300)
@given(st.lists(st.tuples(st.booleans(), usual | frames | st.lists(usual | frames | scalars, max_size=3)), max_size=8))
def test_no_order_of_frames_makes_receiving_or_rejecting_raise(steps):
    server = Connection("server", max_pending=2)
    for ours, frame in steps:
        for message in server.feed(frame, "server" if ours else "client"):
            if isinstance(message, Rejected) and not ours and (data := server.reject(message)):
                assert "error" in json.loads(data)
        assert max(map(len, server.pending.values())) <= 2


def test_a_stateless_clients_vendor_request_tells_its_revision():
    asked, server = Request(id=7, method="acme/ask", params={"a": 1}), Connection("server")
    assert one(server, Connection("client", NEWEST).send(asked)).params == {"a": 1, "_meta": META}
    assert server.revision == NEWEST and asked.params == {"a": 1}


def test_a_refused_handshake_leaves_a_stateless_connection_as_it_was():
    server = Connection("server")
    one(server, request("tools/list", {"_meta": META}) | {"id": 1})
    assert reply(server, request("initialize", {}))["error"]["code"] == -32602
    assert server.revision == NEWEST


def test_a_handlers_error_is_sent_whatever_its_message_holds():
    server = Connection("server", "2025-06-18")
    data = server.reject(ProtocolError("no file \udcff"), one(server, request("ping")))
    assert json.loads(data)["error"]["message"] == "no file \\udcff" and idle(server)


def test_a_batch_cannot_answer_one_request_twice():
    server = Connection("server", "2025-03-26")
    one(server, request("ping"))
    with pytest.raises(ProtocolError, match="one id"):
        server.send([Response(id=7, result=types.Result())] * 2)
    assert 7 in server.pending["client"]


def test_each_member_of_a_relayed_batch_is_translated():
    asked, drops = one(Connection("server"), request("tools/list", {"_meta": META | {"x": 1}})), []
    data = Connection("client", "2025-03-26", on_drop=drops.append).relay([asked], NEWEST)
    assert json.loads(data) == [request("tools/list", {"_meta": {"x": 1}})]
    assert [drop.pointer.rpartition("/")[0] for drop in drops] == ["/0/params/_meta"] * 2


def test_a_relay_that_on_drop_stops_leaves_nothing_open():
    def forbid(drop):
        raise LookupError(drop.pointer)

    client = Connection("client", "2025-06-18", on_drop=forbid)
    with pytest.raises(LookupError):
        client.relay(one(Connection("server"), request("tools/list", {"_meta": META})), NEWEST)
    assert idle(client)


def test_an_extensions_result_needs_an_open_request_too():
    client, result = Connection("client", NEWEST, extension_results={"task"}), response({"resultType": "task"})
    assert one(client, result).pointer == "/id"
    client.send(types.CallToolRequest(id=7, params=types.CallToolRequestParams(name="tide")))
    assert one(client, result).result == {"resultType": "task"}


@pytest.mark.parametrize("junk", [types.Result(), {1}, [], types.Result], ids=repr)
@pytest.mark.parametrize("name", ["id", "method"])
def test_a_message_with_junk_for_its_id_or_method_is_a_protocol_error(name, junk):
    client = Connection("client", NEWEST)
    for message in (types.ListToolsRequest(id=7), Response(id=7, result=types.Result())):
        with pytest.raises(ProtocolError):
            client.relay(message.model_copy(update={name: junk}), "2025-06-18", log_level="info")
