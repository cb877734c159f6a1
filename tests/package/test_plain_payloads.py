"""A known method's payload, given to `encode` as plain data, is written as its model would be."""

import json
from copy import deepcopy

import pytest

from mcp_codec import Codec, Notification, ProtocolError, Request, Response, translate, types
from tests.support.mutants import ABSENT, edited, places
from tests.support.oracle import Oracle
from tests.support.session import REVISIONS, pending
from tests.support.wire import CACHED, META, NEWEST, OLDER, TOOL, Wire, request, response


def written(revision, method, result):
    drops, before = [], deepcopy(result)
    data = Codec(revision, on_drop=drops.append).encode(Response(id=7, result=result), pending={7: method})
    assert result == before
    return json.loads(data)["result"], {drop.pointer: drop.value for drop in drops}


def test_required_fields_of_a_result_are_filled_and_that_is_no_drop():
    assert written(NEWEST, "tools/list", {"tools": [TOOL], "x": 1}) == ({"tools": [TOOL], "x": 1} | CACHED, {})


@pytest.mark.parametrize("params", [None, {"cursor": "c"}])
def test_a_request_gets_the_meta_that_its_revision_requires(params):
    frame = Wire(NEWEST).encode(Request(id=7, method="tools/list", params=params))
    assert frame["params"] == (params or {}) | {"_meta": META}


@pytest.mark.parametrize("revision", OLDER[:3])
@pytest.mark.parametrize(("key", "value"), [("task", {}), ("requestState", "s"), ("inputResponses", {})])
def test_an_essential_field_raises_rather_than_drops(revision, key, value):
    message = Request(id=7, method="tools/call", params={"name": "tide", key: value})
    assert Wire(revision).encode_refusal(message).pointer == f"/params/{key}"


@pytest.mark.parametrize("revision", OLDER)
def test_structured_content_that_cannot_travel_becomes_text(revision):
    result, dropped = written(revision, "tools/call", {"content": [], "structuredContent": [1]})
    assert result == {"content": [{"type": "text", "text": "[1]"}]}
    assert dropped == {"/result/structuredContent": [1]}


def test_later_fields_are_dropped_whatever_their_value_and_reported_where_they_stood():
    listing = {"tools": [TOOL, TOOL | {"title": 5, "icons": None}], "ttlMs": "soon"}
    result, dropped = written("2024-11-05", "tools/list", listing)
    assert result == {"tools": [TOOL, TOOL]}
    assert dropped == {"/result/tools/1/title": 5, "/result/tools/1/icons": None, "/result/ttlMs": "soon"}


@pytest.mark.parametrize(
    ("revision", "result", "at"),
    [
        (NEWEST, CACHED | {"tools": [], "cacheScope": "session"}, "/result/cacheScope"),
        (NEWEST, CACHED | {"tools": [], "ttlMs": -1}, "/result/ttlMs"),
        ("2025-11-25", {"tools": [TOOL | {"inputSchema": {}}]}, "/result/tools/0/inputSchema/type"),
        (NEWEST, CACHED | {"tools": [], "resultType": "task"}, "/result/resultType"),
        ("2025-11-25", {"tools": [TOOL | {"title": 5}]}, "/result/tools/0/title"),
        ("2025-11-25", {"tools": [TOOL | {"_meta": 5}]}, "/result/tools/0/_meta"),
        ("2025-11-25", {"tools": [TOOL | {"execution": 5}]}, "/result/tools/0/execution"),
    ],
)
def test_a_wrong_value_raises_even_if_another_revision_would_ignore_it(revision, result, at):
    with pytest.raises(ProtocolError) as caught:
        written(revision, "tools/list", result)
    assert caught.value.pointer == at


@pytest.mark.parametrize("revision", [*OLDER, NEWEST])
def test_a_forgotten_result_is_no_empty_success(revision):
    assert Wire(revision).encode_refusal(Response(id=7, result=None)).pointer == "/result"


FILLED_IN = {"ttlMs", "cacheScope", "resultType", "params", "_meta", *META}


def outcome(revision, message, method):
    """What is written and what is reported, or the place of the error."""
    drops = []
    try:
        frame = Codec(revision, on_drop=drops.append).dump(message, pending={7: method})
    except ProtocolError as error:
        return error.pointer
    for path, _ in list(places(frame)):
        if path[-1:] == ("elicitationId",):  # It may be a new one.
            frame = edited(frame, path, "")
    return frame, sorted(drop.pointer for drop in drops)


def without_what_is_filled_in(payload):
    """The payload, and each form of it that leaves out one thing that the writer fills in."""
    yield payload
    for path, value in places(payload):
        if path and path[-1] in FILLED_IN and len(path) < 4 and value != "input_required":
            yield edited(payload, path, ABSENT)


@pytest.mark.parametrize("source", REVISIONS)
def test_plain_and_typed_payloads_are_written_alike_for_every_method_and_revision(data, source):
    oracle, reader, compared = Oracle(data, source, seed=11, unknown_keys=False), Wire(source), set()
    for key in oracle.methods:
        method = key[2]
        for sender, frame in oracle.frames(*key, count=3):
            if "error" in frame:
                continue
            decoded = reader.decode(frame, method, sender)
            kind = Response if "result" in frame else Request if "id" in frame else Notification
            typed_class = type(decoded.result if kind is Response else decoded)
            for form in without_what_is_filled_in(reader.codec.dump(decoded, pending=pending(frame, method))):
                try:
                    typed = typed_class.model_validate(form["result"] if kind is Response else form)
                except ValueError:
                    continue  # No model lacks that.
                typed = Response(id=7, result=typed) if kind is Response else typed
                for target in REVISIONS:
                    expected, found = (outcome(target, each, method) for each in (typed, kind(**form)))
                    if isinstance(expected, str) and target != source:
                        assert isinstance(found, str), (target, form)
                    else:
                        assert found == expected, (target, form)
                        compared.add(method)
    assert compared == {key[2] for key in oracle.methods}


@pytest.mark.parametrize(
    ("message", "method", "at"),
    [
        (Request(id=7, method="subscriptions/listen", params={"notifications": 5}), "", "/params/notifications"),
        (Request(id=7, method="subscriptions/listen"), "", "/params/notifications"),
        (Request(id=7, method="tools/list", params={"cursor": 5}), "", "/params/cursor"),
        (Response(id=7, result={"capabilities": {}}), "server/discover", "/result/supportedVersions"),
        (Response(id=7, result={"tools": 5}), "tools/list", "/result/tools"),
    ],
)
def test_an_error_blames_the_wrong_value_and_not_what_would_be_filled_in(message, method, at):
    assert outcome(NEWEST, message, method) == at


SAMPLED = {"role": "assistant", "model": "m", "content": {"type": "text", "text": "Paris."}}


@pytest.mark.parametrize(
    ("result", "name"),
    [
        ({"content": [], "action": "a vendor's", "model": "too"}, "CallToolResult"),
        (SAMPLED, "CreateMessageResult"),
        ({"action": "accept", "content": {"port": "dover"}}, "ElicitResult"),
        ({"_meta": {}}, "GetTaskPayloadResult"),
    ],
)
def test_a_tasks_result_is_that_of_the_request_that_made_the_task(result, name):
    typed = Wire("2025-11-25", strict=True).decode(response(result), "tasks/result").result
    assert type(typed).__name__ == name
    assert written("2025-11-25", "tasks/result", typed) == written("2025-11-25", "tasks/result", result) == (result, {})


@pytest.mark.parametrize("make", [dict, types.GetTaskPayloadResult], ids=["plain", "as unknown keys"])
def test_a_tasks_result_is_checked_and_converted(make):
    result, dropped = written(
        "2025-11-25", "tasks/result", make(content=[], structuredContent=[1], resultType="complete")
    )
    assert result == {"content": [{"type": "text", "text": "[1]"}]} and "/result/structuredContent" in dropped
    for wrong, at in (({"content": 5}, "content"), ({"action": "no"}, "action"), (SAMPLED | {"model": 5}, "model")):
        assert outcome("2025-11-25", Response(id=7, result=make(**wrong)), "tasks/result") == f"/result/{at}"
        assert Wire("2025-11-25").refusal(response(wrong), "tasks/result").pointer == f"/result/{at}"


@pytest.mark.parametrize(
    ("text", "rows", "is_added"),
    [
        ("Found 2 rows", [{"a": 1, "b": 2}, {}], True),
        ('[\n  {"b": 2.0, "a": 1}, {}]', [{"a": 1, "b": 2}, {}], False),
        ("[true]", [1], True),
    ],
)
def test_structured_content_is_added_beside_text_unless_that_is_its_json(text, rows, is_added):
    blocks = [{"type": "text", "text": text}]
    result, _ = written("2025-03-26", "tools/call", {"content": blocks, "structuredContent": rows})
    assert result["content"][:1] == blocks
    assert [json.loads(block["text"]) for block in result["content"][1:]] == [rows] * is_added


def test_a_url_elicitation_gets_a_new_id_where_it_needs_one():
    params, wire = {"mode": "url", "url": "https://harbor.example/in", "message": "Log in"}, Wire("2025-11-25")
    typed = types.ElicitRequest(id=7, params=types.ElicitRequestURLParams(**params))
    plain = Request(id=7, method="elicitation/create", params=params)
    assert len({wire.encode(each)["params"]["elicitationId"] for each in (typed, plain) * 2}) == 4
    own = request("elicitation/create", params | {"elicitationId": "mine"})
    assert translate(own, "2025-11-25", "2025-11-25").frame == wire.encode(Request(**own)) == own


def test_a_plain_payload_may_mix_what_only_one_revision_has_with_what_only_another_has():
    tool = TOOL | {"execution": {"taskSupport": "optional"}, "outputSchema": {"type": "array"}}
    for revision, lost in (("2025-11-25", "outputSchema"), (NEWEST, "execution")):
        result, dropped = written(revision, "tools/list", {"tools": [tool]})
        assert result["tools"] == [{key: tool[key] for key in tool if key != lost}]
        assert list(dropped) == [f"/result/tools/0/{lost}"]
