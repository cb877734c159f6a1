"""Which class a frame becomes, and what the error says when there is none."""

import itertools
import pickle

import pytest

from mcp_codec import Codec, ErrorResponse, Notification, ProtocolError, Request, Response, types
from tests.support.session import REVISIONS
from tests.support.wire import (
    CACHED,
    COMPLETE,
    META,
    NEWEST,
    SUBSCRIBED,
    TASK,
    Wire,
    failure,
    notification,
    request,
    response,
)

WAITING = {"resultType": "input_required", "requestState": "s"}
AUDIO = {"type": "audio", "data": "AAAA", "mimeType": "audio/wav"}


@pytest.mark.parametrize("revision", REVISIONS)
def test_each_kind_of_frame_has_its_class(revision):
    wire = Wire(revision)
    call = wire.decode(request("tools/call", {"name": "tide", "_meta": META}))
    assert isinstance(call, types.CallToolRequest) and isinstance(call, Request)
    assert (call.id, call.method, call.params.name) == (7, "tools/call", "tide")
    told = wire.decode(notification("notifications/tools/list_changed", SUBSCRIBED))
    assert isinstance(told, types.ToolListChangedNotification) and isinstance(told, Notification)
    assert isinstance(wire.decode(response(COMPLETE | {"content": []}), "tools/call"), Response)
    failed = wire.decode(failure(id="7"))
    assert isinstance(failed, ErrorResponse)
    assert (failed.id, failed.error.code, failed.error.message) == ("7", -32700, "no luck")


@pytest.mark.parametrize("method", ["tools/call", "prompts/get", "resources/read"])
def test_the_tag_routes_a_result(method):
    wire = Wire(NEWEST)
    whole = CACHED | {"content": [], "messages": [], "contents": []}
    assert type(wire.decode(response(whole | WAITING), method).result) is types.InputRequiredResult
    assert type(wire.decode(response(whole | {"requestState": "s"}), method).result) is not types.InputRequiredResult


@pytest.mark.parametrize("result", [COMPLETE, {}, COMPLETE | {"requestState": "s"}, {"requestState": "s"}], ids=repr)
def test_a_malformed_result_never_becomes_an_empty_success(result):
    assert "content" in str(Wire(NEWEST).refusal(response(result), "tools/call"))


def test_only_some_methods_may_ask_for_input():
    assert not Wire(NEWEST).accepts(response(CACHED | WAITING | {"tools": []}), "tools/list")


def test_a_task_answers_a_call_only_where_tasks_exist():
    frame = response({"task": TASK})
    assert type(Wire("2025-11-25").decode(frame, "tools/call").result) is types.CreateTaskResult
    assert not Wire("2025-11-25").accepts(frame, "prompts/get")
    assert not Wire("2025-06-18").accepts(frame, "tools/call")


@pytest.mark.parametrize("method", ["tools/call", "tools/list", "acme/ask"])
def test_an_unknown_result_type_passes_only_as_a_registered_extension(method):
    frame = response({"resultType": "task", "content": 5, "ttlMs": -1, "x": None})
    assert Wire(NEWEST).refusal(frame, method).pointer == "/result/resultType"
    assert not Wire(NEWEST, extension_results=["other"]).accepts(frame, method)
    wire = Wire(NEWEST, strict=True, extension_results=["task"])
    assert wire.encode(wire.decode(frame, method)) == frame


def test_another_revisions_method_passes_only_as_a_registered_extension():
    asked, answer = request("tasks/get", {"taskId": 5, "x": None, "_meta": META}), response(COMPLETE | {"status": 5})
    refusal = Wire(NEWEST).refusal(asked)
    assert (refusal.code, refusal.pointer) == (-32601, "/method")
    assert not Wire(NEWEST).accepts(answer, "tasks/get")
    wire = Wire(NEWEST, strict=True, extension_methods=["tasks/get"])
    assert wire.assert_round_trip(asked, sender="client").params == asked["params"]
    assert wire.encode(wire.decode(answer, "tasks/get")) == answer


def test_a_method_is_refused_from_the_wrong_sender():
    wire = Wire("2025-11-25")
    assert wire.refusal(request("tools/list"), sender="server").code == -32601
    assert not wire.accepts(response({"tools": []}), "tools/list", sender="client")
    for sender in ("client", "server", None):
        assert wire.accepts(request("tasks/get", {"taskId": "t"}), sender=sender)


def test_requests_that_are_only_embedded_have_no_frame_of_their_own():
    wire = Wire(NEWEST)
    assert wire.refusal(request("roots/list")).code == -32601
    frame = response(WAITING | {"inputRequests": {"r": {"method": "roots/list"}}})
    assert wire.assert_round_trip(frame, "tools/call").result.input_requests["r"].method == "roots/list"


BAD_ENVELOPES = {
    "null id": request("acme/ask") | {"id": None},
    "boolean id": request("acme/ask") | {"id": True},
    "fractional id": request("acme/ask") | {"id": 1.5},
    "list id": response(COMPLETE) | {"id": []},
    "null id on a result": response(COMPLETE) | {"id": None},
    "result and error": failure(id=7, result=COMPLETE),
    "null result and error": failure(id=7, result=None),
    "neither": {"jsonrpc": "2.0", "id": 7},
    "no version": {"id": 7, "method": "acme/ask"},
    "numeric version": request("acme/ask") | {"jsonrpc": 2.0},
    "list method": request(["ping"]),
    "scalar": 5,
    "null": None,
}


@pytest.mark.parametrize("frame", BAD_ENVELOPES.values(), ids=BAD_ENVELOPES)
@pytest.mark.parametrize("revision", REVISIONS)
def test_a_bad_envelope_is_an_invalid_request(revision, frame):
    assert Wire(revision).refusal(frame, "acme/ask").code == -32600


def test_a_request_needs_an_id():
    assert not Wire("2025-06-18").accepts(notification("tools/list"))


@pytest.mark.parametrize("revision", REVISIONS)
def test_batches_exist_at_one_revision(revision):
    batch = [request("acme/ask", {"_meta": META}), notification("notifications/tools/list_changed", SUBSCRIBED)]
    wire = Wire(revision)
    if revision == "2025-03-26":
        assert [type(item) for item in wire.assert_round_trip(batch)] == [Request, types.ToolListChangedNotification]
    else:
        assert wire.refusal(batch).code == -32600
        wire.encode_refusal([wire.decode(item) for item in batch])


def test_a_batch_neither_nests_nor_mixes_requests_with_responses():
    wire = Wire("2025-03-26")
    mixed = [request("ping"), response({})]
    assert not wire.accepts([[request("ping")]])
    assert not wire.accepts(mixed, "ping")
    wire.encode_refusal([wire.decode(item, "ping") for item in mixed])
    assert wire.refusal([request("ping"), request("tools/call", {"name": 5})]).pointer == "/1/params/name"


def test_ids_that_differ_in_type_are_different_requests():
    codec, waiting = Codec("2025-06-18"), {7: "tools/list", "7": "prompts/list"}
    result = {"tools": [], "prompts": []}
    assert type(codec.decode(response(result), pending=waiting).result) is types.ListToolsResult
    assert type(codec.decode(response(result) | {"id": "7"}, pending=waiting).result) is types.ListPromptsResult


def test_an_error_names_the_place_the_value_and_both_revisions():
    error = Wire("2024-11-05", strict=True).refusal(response({"content": [AUDIO]}), "tools/call")
    assert isinstance(error, ValueError)
    assert error.pointer == "/result/content/0"
    assert str(error) == '/result/content/0: "audio" content exists from 2025-03-26; this connection is 2024-11-05'


def test_an_error_uses_wire_names():
    error = Wire("2025-06-18").refusal(request("sampling/createMessage", {"messages": []}))
    assert error.code == -32602
    assert "maxTokens" in str(error) and "2025-06-18" in str(error)


def test_an_error_survives_pickling():
    error = Wire("2025-06-18").refusal(request("tools/call", {"name": 5}))
    clone = pickle.loads(pickle.dumps(error))
    assert (type(clone), clone.code, clone.pointer, str(clone)) == (ProtocolError, -32602, "/params/name", str(error))


def test_an_unknown_revision_is_an_error_that_lists_the_known_ones():
    with pytest.raises(ValueError, match="2025-01-01") as caught:
        Codec("2025-01-01")
    assert all(revision in str(caught.value) for revision in REVISIONS)


def test_load_builds_one_named_type_under_the_same_rules():
    wire = Wire("2025-03-26")
    tool = wire.codec.load("Tool", {"name": "tide", "inputSchema": {"type": "object"}, "title": 5})
    assert (type(tool), tool.title, wire.dropped) == (types.Tool, None, {"/title": 5})
    with pytest.raises(ProtocolError) as caught:
        wire.codec.load("Tool", {"name": 5, "inputSchema": {"type": "object"}})
    assert caught.value.pointer == "/name"


@pytest.mark.parametrize("name", ["Task", "Nonesuch"])
def test_load_refuses_a_type_that_the_revision_lacks(name):
    with pytest.raises(ValueError, match=name):
        Codec("2025-03-26").load(name, TASK)


@pytest.mark.parametrize("revision", REVISIONS)
def test_a_codec_answers_the_same_on_its_first_call_and_later(revision):
    def outcome(codec, frame):
        try:
            return codec.decode(frame, sender="server", pending={7: "tools/list"})
        except ProtocolError as error:
            return error.code, str(error)

    members = {
        "jsonrpc": ["2.0"],
        "id": [7, 8, True, None, []],
        "method": ["ping", "notifications/tools/list_changed", "acme/pulse", {}],
        "result": [{"tools": [], **CACHED}, None],
        "error": [{"code": 1, "message": "no"}],
    }
    choices = itertools.product(*([{}, *({key: value} for value in values)] for key, values in members.items()))
    frames = [{key: value for part in parts for key, value in part.items()} for parts in choices]
    used = Codec(revision)
    for frame in [*frames, ["method"], ["error"], '"result"', "5"]:
        assert outcome(used, frame) == outcome(Codec(revision), frame), frame
