"""A frame that a `Connection` refuses leaves no request waiting, tells the peer nothing of ours, and is not kept."""

import json
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcp_codec import Codec, Connection, ErrorResponse, Limits, ProtocolError, Rejected, Response, translate, types
from mcp_codec.structured import ToolOutput
from tests.support.connections import idle, one, reply
from tests.support.fresh import run_fresh
from tests.support.wire import NEWEST, Wire, failure, request, response

SECRET = "hunter2"
UNREADABLE = {
    "a lone surrogate": rb'"cut \ud83d"',
    "not UTF-8": b'"\xff"',
    "too deep": b"[" * 5000 + b"]" * 5000,
    "a huge number": b"1e999",
    "NaN": b"NaN",
    "a repeated key": b'{"a":1,"a":2}',
    "too many values": b"[%b0]" % (b"0," * 20_000),
    "too large": b'"%b"' % (b"\\\\" * 70_000 + rb"\"]"),
    "many ids": b"[%b NaN]" % (b'{"id":8},' * 100_001),
}
LIMITS = Limits(max_bytes=100_000, max_values=10_000)


def asking(*ids, revision="2025-03-26", **options):
    client = Connection("client", revision, **options)
    for each in ids:
        client.send(types.PingRequest(id=each))
    return client


@pytest.mark.parametrize(
    "layout", [b'{"jsonrpc":"2.0","id":7,%b}', b'\xef\xbb\xbf {%b, "jsonrpc": "2.0", "id" : 7 }\r\n']
)
@pytest.mark.parametrize("value", UNREADABLE.values(), ids=UNREADABLE)
def test_a_frame_that_cannot_be_read_is_still_matched_by_its_id(layout, value):
    client = asking(7, 8, strict=True, limits=LIMITS)
    error = one(client, layout % b'"result":{"id":8,"x":%b}' % value)
    assert (error.role, error.id, client.reject(error), list(client.pending["client"])) == ("response", 7, None, [8])
    server = Connection("server", "2025-03-26", strict=True, limits=LIMITS)
    assert reply(server, layout % b'"params":{"id":8,"x":%b},"method":"ping"' % value)["id"] == 7 and idle(server)


@pytest.mark.parametrize(
    "data",
    [
        b'{"jsonrpc":"2.0","id":7,"result":{"cut',
        '{"jsonrpc":"2.0","id":7,"error":\ud83d}',
        {"jsonrpc": "2.0", "id": 7},
        response({"x": {1}}),
        [response({})],
    ],
    ids=["cut short", "text", "no result", "parsed", "a batch where there are none"],
)
def test_any_refused_answer_ends_its_request_and_gets_no_reply(data):
    client = asking(7, revision="2025-06-18")
    [error] = client.receive(data)
    assert (error.role, error.id, client.reject(error)) == ("response", 7, None) and idle(client)


@pytest.mark.parametrize(
    "data",
    [b'{"result":{"x":{"id":7}', b'{"id":7,"id":8,"result":NaN}', b'{"result":NaN,"id":7', b'log: {"id":7,"result":1}'],
)
def test_an_id_that_is_in_doubt_ends_nothing(data):
    client = asking(7, 8)
    assert one(client, data).id is None and list(client.pending["client"]) == [7, 8]


def test_each_member_of_a_batch_that_cannot_be_read_is_matched():
    client = asking(7, 8, 9)
    received = client.receive(b'[{"result":{"a":[[]],"id":9},"id":7},5,{"id":8,"error":NaN}]')
    assert [each.id for each in received] == [7, 8] and list(client.pending["client"]) == [9]
    received = client.receive(b'[{"id":1,"method":"ping"},{"method":"ping","params":NaN,"id":2}]')
    assert [each["id"] for each in json.loads(received.pack(map(client.reject, received)))] == [1, 2]


words = st.text('id"\\[]{}:,7', max_size=6) | st.sampled_from(["id", "method", '"id":8,'])
values = st.recursive(words | st.just(8), lambda inner: st.lists(inner) | st.dictionaries(words, inner), max_leaves=10)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(words, values, values, st.sampled_from([None, 1]))
def test_no_payload_is_taken_for_the_id(request_id, before, after, indent):
    client = asking(request_id, 8)
    text = json.dumps({"result": [before, float("nan")], "id": request_id, "x": after}, indent=indent)
    assert client.receive(text)[0].id == request_id and list(client.pending["client"]) == [8]


@pytest.mark.parametrize("frame", [response({}), failure()], ids=["result", "error"])
@pytest.mark.parametrize(("asked", "answered"), [(3, "3"), ("3", 3)])
def test_an_id_that_comes_back_as_the_other_type_is_tolerated(asked, answered, frame):
    drops, frame = [], frame | {"id": answered}
    client = asking(asked, on_drop=drops.append)
    assert one(client, frame).id == asked and idle(client) and [drop[:2] for drop in drops] == [("/id", answered)]
    assert translate(frame, "2025-03-26", "2025-06-18", pending={asked: "ping"}).frame["id"] == asked
    strict = asking(asked, strict=True)
    error = one(strict, frame)
    assert (error.pointer, error.id) == ("/id", asked) and idle(strict)


def test_an_id_is_matched_exactly_where_it_can_be_and_we_answer_with_no_other():
    client = asking(3, "3")
    assert one(client, response({}) | {"id": "3"}).id == "3"
    assert isinstance(one(client, response({}) | {"id": "03"}), Rejected) and list(client.pending["client"]) == [3]
    one(client, request("ping"))
    with pytest.raises(ProtocolError, match="no pending request"):
        client.send(Response(id="7", result=types.Result()))


def fail_in_send(server):
    server.send(Response(id=7, result={"content": SECRET}))


def fail_in_another_request(server):
    params = {"messages": [], "maxTokens": SECRET}
    server.send(types.JSONRPCRequest(id=1, method="sampling/createMessage", params=params))


def fail_in_a_key(server):
    Codec(NEWEST).dump(types.CallToolResult(content=[], structured_content={SECRET: {1}}))


def fail_in_a_tool(server):
    ToolOutput(dict[str, int]).result({SECRET: SECRET})


def fail_upstream(server):
    raise one(asking(7), response(SECRET))


@pytest.mark.parametrize("fail", [fail_in_send, fail_in_another_request, fail_in_a_key, fail_in_a_tool, fail_upstream])
def test_a_reply_never_holds_our_own_values(fail):
    server = Connection("server", "2025-06-18")
    call = one(server, request("tools/call", {"name": "tide"}))
    with pytest.raises(ProtocolError, match=SECRET) as caught:
        fail(server)
    assert json.loads(server.reject(caught.value, call))["error"] == {"code": -32603, "message": "Internal error"}


def test_a_request_that_cannot_be_relayed_is_answered_with_the_code_for_why():
    server = Connection("server", "2025-06-18")
    ping = one(server, request("ping"))
    with pytest.raises(ProtocolError) as caught:
        Connection("client", NEWEST).relay(ping, "2025-06-18")
    assert json.loads(server.reject(caught.value, ping))["error"] == {"code": -32601, "message": "Method not found"}


@pytest.mark.parametrize(("key", "echoed"), [("id", None), ("method", 7)])
def test_a_long_id_or_method_is_neither_read_nor_written(key, echoed):
    longest, wire = request("acme/ask") | {key: "x" * 1024}, Wire("2025-06-18")
    message, too_long = wire.assert_round_trip(longest), longest | {key: "x" * 1025}
    assert wire.refusal(too_long).pointer == f"/{key}"
    assert wire.encode_refusal(message.model_copy(update={key: too_long[key]})).pointer == f"/{key}"
    answer = reply(Connection("server", "2025-06-18"), too_long)
    assert answer["id"] == echoed and "max_name" in answer["error"]["message"]


def test_an_id_that_cannot_be_written_is_not_echoed():
    for request_id in ("\ud83d", 10**5000):
        server = Connection("server", "2025-06-18", strict=True)
        [error] = server.receive(request("ping", {"x": {1}}) | {"id": request_id})
        assert json.loads(server.reject(error))["id"] is None


def test_cancelled_requests_with_long_names_fit_in_little_memory():
    output = run_fresh(f"""
        import tracemalloc
        if {sys.platform == "linux"}:
            import resource
            resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
        from mcp_codec import Connection

        server, long = Connection("server", "2025-06-18"), b"x" * 2**20
        server.receive(b'{{"jsonrpc":"2.0","id":"first","method":"ping"}}')
        tracemalloc.start()
        for number in range(600):
            for name, method in ((b"%d" % number, long), (b'"%d%b"' % (number, long), b"ping")):
                server.receive(b'{{"jsonrpc":"2.0","id":%b,"method":"%b"}}' % (name, method))
                server.receive(b'{{"jsonrpc":"2.0","method":"notifications/cancelled","params":{{"requestId":%b}}}}' % name)
        print(tracemalloc.get_traced_memory()[0])
    """)  # noqa: E501
    assert int(output) < 10 * 2**20


def test_a_batch_of_answers_that_is_too_long_ends_them_all():
    client = asking(*range(5), limits=Limits(max_batch=2))
    received = client.receive(json.dumps([response({}) | {"id": each} for each in range(5)]))
    assert [each.id for each in received] == [*range(5)] and idle(client)


@pytest.mark.parametrize("bad", [request("tools/call", {"name": 5}), request(5), request("ping") | {"jsonrpc": "1"}])
@pytest.mark.parametrize("first_reply", ["reject", "send", None])
def test_a_rejection_never_answers_a_later_request_with_its_id(bad, first_reply):
    server = Connection("server", "2025-06-18")
    error = one(server, bad)
    if first_reply == "reject":
        assert json.loads(server.reject(error))["id"] == 7
        assert server.reject(error) is None
    elif first_reply == "send":
        server.send(ErrorResponse(id=7, error=types.Error(code=1, message="no")))
    else:
        server.pending["client"].clear()
    later = one(server, request("ping"))
    assert server.reject(error) is None
    assert json.loads(server.send(Response(id=later.id, result={}))) == response({})


def test_no_limits_means_the_default_limits_by_every_route():
    frame, old = request("x" * 2000), "2025-06-18"
    assert "max_name" in str(one(Connection("server", old, limits=None), frame))
    with pytest.raises(ProtocolError, match="max_name"):
        Codec(old, limits=None).decode(frame)
    with pytest.raises(ProtocolError, match="max_name"):
        translate(frame, old, old, limits=None)
