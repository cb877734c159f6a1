"""What real peers send against the schema is accepted and reported, refused when strict, and can be passed on."""

import json
import pickle
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcp_codec import Codec, Connection, ProtocolError, Rejected, translate, types
from tests.support.session import pending
from tests.support.wire import COMPLETE, NEWEST, TOOL, Wire, notification, request, response

LINK = {"type": "resource_link", "uri": "tide://dover", "name": "dover"}
TEXT = {"type": "text", "text": "hi"}
OPTIONAL = {"anyOf": [{"type": "integer"}, {"type": "null"}], "default": None, "title": "Age"}
FIELD = "/params/requestedSchema/properties/age"


def form(field, **more):
    schema = {"type": "object", "properties": {"age": field}, **more}
    return request("elicitation/create", {"message": "?", "requestedSchema": schema})


def content(*blocks):
    return response({"content": list(blocks)})


def tools(schema):
    return response({"tools": [TOOL, TOOL | {"inputSchema": schema}]})


# The revision, the frame, the method that it answers, what is reported, and the frame that it reads as.
CASES = {
    "half an emoji": (
        "2025-06-18",
        content(TEXT | {"text": "cut \ud83d"}),
        "tools/call",
        ["/result/content/0/text"],
        content(TEXT | {"text": "cut \ufffd"}),
    ),
    "half an emoji in a key and a list": (
        "2025-06-18",
        request("acme/ask", {"\udc00": 1, "a": ["😀", "\\ud83d", "\ud83d"]}),
        None,
        ["/params/\ufffd", "/params/a/2"],
        request("acme/ask", {"\ufffd": 1, "a": ["😀", "\\ud83d", "\ufffd"]}),
    ),
    "null in an answer": (
        "2025-11-25",
        response({"action": "accept", "content": {"name": "Ann", "age": None}}),
        "elicitation/create",
        ["/result/content/age"],
        response({"action": "accept", "content": {"name": "Ann"}}),
    ),
    "optional field": ("2025-06-18", form(OPTIONAL), None, [FIELD], form({"type": "integer", "title": "Age"})),
    "required field that may be null": (
        "2025-11-25",
        form({"type": ["integer", "null"]}, required=["age"]),
        None,
        [FIELD],
        form({"type": "integer"}, required=[]),
    ),
    "null default": ("2025-11-25", form({"type": "string", "default": None}), None, [FIELD], form({"type": "string"})),
    "no cache hints": (
        NEWEST,
        response(COMPLETE | {"tools": []}),
        "tools/list",
        ["/result/cacheScope", "/result/ttlMs"],
        response(COMPLETE | {"tools": [], "ttlMs": 0, "cacheScope": "private"}),
    ),
    "no type": ("2025-06-18", tools({}), "tools/list", ["/result/tools/1/inputSchema/type"], tools({"type": "object"})),
    "null for required": (
        "2024-11-05",
        tools({"type": "object", "required": None}),
        "tools/list",
        ["/result/tools/1/inputSchema/required"],
        tools({"type": "object"}),
    ),
}


@pytest.mark.parametrize("form", [json.dumps, dict], ids=["text", "parsed"])
@pytest.mark.parametrize(("revision", "frame", "method", "reported", "meant"), CASES.values(), ids=CASES)
def test_it_is_reported_by_default_refused_when_strict_and_passed_on(form, revision, frame, method, reported, meant):
    before, drops, asked = json.dumps(frame), [], pending(frame, method)
    Codec(revision, on_drop=drops.append).decode(form(frame), pending=asked)
    assert [drop.pointer for drop in drops] == reported
    with pytest.raises(ProtocolError) as caught:
        Codec(revision, strict=True).decode(form(frame), pending=asked)
    assert caught.value.pointer == reported[0]
    assert json.loads(translate(form(frame), revision, revision, pending=asked).data) == meant
    assert json.dumps(frame) == before


@pytest.mark.parametrize(
    ("frame", "method"),
    [
        (form({"anyOf": [{"type": "object"}, {"type": "null"}]}), None),
        (tools({"type": "array"}), "tools/list"),
        (content({"type": "resource_link"}), "tools/call"),
        (content({"type": "hologram"}), "tools/call"),
        (request("acme/ask", {chr(0xD800): 1, chr(0xD801): 2}), None),
    ],
)
def test_what_has_no_clear_meaning_is_still_refused(frame, method):
    Wire("2025-03-26" if method else "2025-06-18").refusal(frame, method)


def test_a_block_of_a_later_revision_decodes_to_its_class_and_is_never_written():
    frame, wire = content(TEXT | {"annotations": {"lastModified": 5}}, LINK), Wire("2025-03-26")
    message = wire.decode(frame, "tools/call")
    assert [type(each) for each in message.result.content] == [types.TextContent, types.ResourceLink]
    assert [drop.pointer for drop in wire.drops] == ["/result/content/0/annotations/lastModified", "/result/content/1"]
    assert wire.encode_refusal(message).pointer == "/result/content/1"
    assert Wire("2025-03-26", strict=True).refusal(frame, "tools/call").pointer == "/result/content/1"
    assert translate(frame, "2025-03-26", "2025-06-18", pending={7: "tools/call"}).frame["result"]["content"][1] == LINK
    substituted = translate(frame, "2025-03-26", "2025-03-26", pending={7: "tools/call"}, substitute=True)
    assert substituted.frame["result"]["content"][1]["type"] == "text"


def test_half_an_emoji_spoils_only_its_own_member_of_a_batch():
    batch = json.dumps([request("ping"), request("acme/ask", {"a": "\ud83d"}) | {"id": 8}])
    good, bad = Connection("server", "2025-03-26", strict=True).receive(batch)
    assert (good.id, type(bad), bad.id, bad.pointer) == (7, Rejected, 8, "/1/params/a")


def test_a_repeated_key_is_refused_when_strict():
    data = b'{"jsonrpc":"2.0","id":7,"method":"acme/ask","params":{"a":[{"b":1,"b":2}]}}'
    assert Codec(NEWEST).decode(data.replace(b'"id":7,', b"")).params == {"a": [{"b": 2}]}
    with pytest.raises(ProtocolError, match='duplicate key "b"'):
        Codec(NEWEST, strict=True).decode(data)


NUMBERS = ["12345678901234567.89", "1e-400", "-0.1000000000000000000001", "4.9E-324", "1e-" + "9" * 5000]
NUMBERS += ["1.2345678901234567891e300"]
HOLDERS = {
    "plain": request("tools/call", {"name": "t", "arguments": {"a": [0.5, "HOLE"]}}),
    "long list": request("acme/ask", {"a": [1] * 100 + ["HOLE"]}),
    "typed": notification("notifications/progress", {"progressToken": 1, "progress": "HOLE"}),
    "unknown key": request("ping", {"x": "HOLE"}),
    "never foreign": request("tools/list", {"_meta": {"a": "HOLE"}}),
}


@pytest.mark.parametrize("number", NUMBERS, ids=lambda each: each[:24])
@pytest.mark.parametrize("frame", HOLDERS.values(), ids=HOLDERS)
def test_a_number_keeps_its_digits(frame, number):
    text, codec = json.dumps(frame).replace('"HOLE"', number), Codec("2025-03-26")
    sent = [
        translate(text, "2025-03-26", "2025-06-18").data,
        codec.encode(pickle.loads(pickle.dumps(codec.decode(text)))),
    ]
    for data in (text, f"[{text}]"):
        [message] = Connection("server", "2025-03-26").receive(data)
        sent.append(Connection("client", "2025-06-18").relay(message, "2025-03-26"))
    assert all(number.encode() in each for each in sent)


def test_a_number_that_only_rounds_to_an_integer_is_no_integer():
    data = b'{"jsonrpc":"2.0","id":7,"error":{"code":12345678901234567.89,"message":""}}'
    with pytest.raises(ProtocolError, match="expected an integer"):
        Codec(NEWEST).decode(data)


@given(st.from_regex(r"-?(0|[1-9][0-9]{0,20})\.[0-9]{1,22}([eE]-[0-9]{1,3}|[eE][0-9]{1,2})?", fullmatch=True))
def test_every_number_keeps_its_value(number):
    codec = Codec("2025-06-18")
    message = codec.decode(json.dumps(request("acme/ask", {"a": "HOLE"})).replace('"HOLE"', number))
    assert message.params["a"] == float(number)
    assert json.loads(codec.encode(message), parse_float=Decimal)["params"]["a"] == Decimal(number)


@pytest.mark.parametrize("after", ["", " ", "\t", "\r\n", ",1"])
@pytest.mark.parametrize("number", ["0.10000000000000000001", "71101.105302209901", "-1E-400", "1712345678.1234567"])
@pytest.mark.parametrize("text", ["\\u2019", "1.2.3.4.5.6.7.8.9, 0e999 ", "00000000000000000000]"])
def test_a_number_keeps_its_digits_whatever_stands_around_it(text, number, after):
    codec = Codec("2025-06-18")
    frame = json.dumps(request("acme/ask", {"a": "HOLE"})).replace('"HOLE"', f'["{text}",{number}{after}]')
    written = codec.encode(codec.decode(frame))
    assert json.loads(written, parse_float=Decimal) == json.loads(frame, parse_float=Decimal)
