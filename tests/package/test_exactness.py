"""No coercion, absent is not null, and the few faults that are tolerated by default."""

import copy
import json

import pytest

from mcp_codec import NULL, Codec, Response, types
from tests.support.session import REVISIONS, pending, session
from tests.support.wire import CACHED, COMPLETE, NEWEST, TASK, TOOL, Wire, failure, notification, request, response

STAMP = "io.modelcontextprotocol/serverInfo"


def completion(total):
    return response({"completion": {"values": [], "total": total}})


@pytest.mark.parametrize("value", ["5", True, False, 5.5, [5], {}], ids=repr)
def test_nothing_is_coerced_to_an_integer(value):
    assert Wire("2025-06-18").refusal(completion(value), "completion/complete").pointer == "/result/completion/total"


@pytest.mark.parametrize("value", [1, 0, 1.0, "true", ""], ids=repr)
def test_nothing_is_coerced_to_a_boolean(value):
    frame = response({"content": [], "isError": value})
    assert Wire("2025-06-18").refusal(frame, "tools/call").pointer == "/result/isError"


@pytest.mark.parametrize("value", [5.0, 1e22, 2**80, -(2**80)])
def test_any_whole_number_is_an_integer(value):
    message = Wire("2025-06-18", strict=True).assert_round_trip(completion(value), "completion/complete")
    assert message.result.completion.total == value


@pytest.mark.parametrize(
    ("value", "fits"), [(0, True), (1, True), (1.0, True), (-0.01, False), (1.01, False), (True, False)]
)
def test_bounds_include_their_ends(value, fits):
    frame = response({"content": [{"type": "text", "text": "", "annotations": {"priority": value}}]})
    assert Wire("2025-06-18").accepts(frame, "tools/call") is fits


def test_a_bound_holds_only_at_the_revisions_that_state_it():
    frame = response(COMPLETE | {"completion": {"values": ["a"] * 101}})
    assert Wire("2025-11-25").accepts(frame, "completion/complete")
    assert Wire(NEWEST).refusal(frame, "completion/complete").pointer == "/result/completion/values"


@pytest.mark.parametrize("uri", ["HTTP://Example.COM:80/a/../b", "http://example.com", "not a uri", ""])
def test_uris_are_neither_checked_nor_normalised(uri):
    assert Wire("2025-06-18", strict=True).assert_round_trip(request("resources/read", {"uri": uri})).params.uri == uri


@pytest.mark.parametrize("number", ["1", "1.0", "-0.0", "0.1", "123456789012345678901234567890"])
def test_a_number_keeps_its_digits(number):
    text = json.dumps(notification("notifications/progress", {"progressToken": 1, "progress": "N"}))
    codec = Codec("2025-06-18")
    message = codec.decode(text.replace('"N"', number))
    for output in (codec.encode(message), message.model_dump_json()):
        assert json.loads(output, parse_int=str, parse_float=str)["params"]["progress"] == number


@pytest.mark.parametrize("revision", REVISIONS)
def test_bytes_text_and_parsed_frames_decode_alike_and_are_left_unchanged(revision):
    codec = Codec(revision)
    for record in session(revision):
        frame, waiting = copy.deepcopy(record["frame"]), pending(record["frame"], record["method"])
        forms = [json.dumps(frame).encode(), f" {json.dumps(frame)}\r\n", frame]
        first, *others = [codec.decode(form, sender=record["sender"], pending=waiting) for form in forms]
        assert others == [first, first]
        assert (frame, waiting) == (record["frame"], pending(frame, record["method"]))


@pytest.mark.parametrize(
    ("revision", "frame", "method"),
    [
        ("2025-11-25", response({"task": TASK}), "tools/call"),
        ("2025-11-25", response(TASK), "tasks/get"),
        ("2025-06-18", notification("notifications/message", {"level": "info", "data": None}), None),
        (NEWEST, response(COMPLETE | {"content": [], "structuredContent": None}), "tools/call"),
        (NEWEST, response(COMPLETE | {"content": []}), "tools/call"),
        ("2025-06-18", response({"tools": [TOOL]}), "tools/list"),
        ("2025-06-18", request("tools/list"), None),
        ("2025-06-18", request("tools/list", {}), None),
        ("2025-06-18", failure(id=7, error={"code": 1, "message": "m", "data": None}), None),
        (NEWEST, failure(), None),
    ],
)
def test_absent_stays_absent_and_null_stays_null(revision, frame, method):
    wire = Wire(revision, strict=True)
    message = wire.decode(frame, method)
    assert wire.encode(message) == message.model_dump() == json.loads(message.model_dump_json()) == frame


def test_a_model_built_by_hand_tells_absent_from_null():
    codec = Codec(NEWEST)
    assert codec.dump(types.CallToolResult(content=[])) == COMPLETE | {"content": []}
    assert codec.dump(types.CallToolResult(content=[], structured_content=NULL))["structuredContent"] is None
    assert "structuredContent" not in types.CallToolResult(content=[]).model_dump()


def test_none_for_a_field_that_cannot_be_null_means_absent():
    result = types.ListToolsResult(tools=[], next_cursor=None)
    assert Codec("2025-06-18").dump(result) == result.model_dump() == {"tools": []}


def test_a_null_that_only_another_revision_allows_is_never_written():
    wire = Wire("2025-06-18")
    result = types.CallToolResult(content=[types.TextContent(text="hi")], structured_content=NULL)
    blocks = [{"type": "text", "text": text} for text in ("hi", "null")]
    assert wire.encode(Response(id=7, result=result)) == response({"content": blocks})
    assert wire.dropped == {"/result/structuredContent": None}


TOLERATED = {
    "null option": (
        "2025-06-18",
        response({"tools": [], "nextCursor": None}),
        "tools/list",
        "/result/nextCursor",
        response({"tools": []}),
    ),
    "deep null": (
        "2025-06-18",
        response({"tools": [TOOL | {"title": None}]}),
        "tools/list",
        "/result/tools/0/title",
        response({"tools": [TOOL]}),
    ),
    "null params": ("2025-06-18", request("ping", None), None, "/params", request("ping")),
    "null meta": ("2025-06-18", response({"_meta": None}), "ping", "/result/_meta", response({})),
    "null error id": (NEWEST, failure(id=None), None, "/id", failure()),
    "old null error id": ("2024-11-05", failure(id=None), None, "/id", failure(id=None)),
    "no result type": (
        NEWEST,
        response({"content": []}),
        "tools/call",
        "/result/resultType",
        response(COMPLETE | {"content": []}),
    ),
    "negative ttl": (
        NEWEST,
        response(CACHED | {"tools": [], "ttlMs": -5}),
        "tools/list",
        "/result/ttlMs",
        response(CACHED | {"tools": []}),
    ),
    "bad stamp": (
        NEWEST,
        response(COMPLETE | {"content": [], "_meta": {STAMP: {"name": 5}, "k": 1}}),
        "tools/call",
        "/result/_meta/io.modelcontextprotocol~1serverInfo",
        response(COMPLETE | {"content": [], "_meta": {"k": 1}}),
    ),
}


@pytest.mark.parametrize(("revision", "frame", "method", "at", "mended"), TOLERATED.values(), ids=TOLERATED)
def test_a_tolerated_fault_is_mended_and_reported_but_refused_when_strict(revision, frame, method, at, mended):
    wire = Wire(revision)
    given = copy.deepcopy(frame)
    message = wire.codec.decode(given, pending=pending(frame, method))
    assert [drop.pointer for drop in wire.drops] == [at]
    assert given == frame
    assert wire.encode(message) == mended
    assert not Wire(revision, strict=True).accepts(frame, method)


def test_tolerated_values_read_as_their_defaults():
    frame = response({"tools": [], "ttlMs": -5, "cacheScope": "public", "nextCursor": None})
    result = Wire(NEWEST).decode(frame, "tools/list").result
    assert (result.result_type, result.ttl_ms, result.next_cursor) == ("complete", 0, None)
    assert "next_cursor" not in result.model_fields_set


@pytest.mark.parametrize(
    "fault",
    [
        {"tools": None},
        {"tools": [None]},
        {"ttlMs": "-5"},
        {"ttlMs": -0.5},
        {"ttlMs": None},
        {"cacheScope": None},
        {"resultType": None},
        {"_meta": 5},
    ],
    ids=repr,
)
def test_tolerance_goes_no_further(fault):
    assert not Wire(NEWEST).accepts(response(CACHED | {"tools": []} | fault), "tools/list")
