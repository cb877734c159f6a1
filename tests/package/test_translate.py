"""`translate`, and the conversions that it shares with `encode`. The cases' expected values are model-labelled."""

import copy
import json
import re
from collections import Counter
from pathlib import Path

import pytest

from mcp_codec import Codec, ErrorResponse, Limits, ProtocolError, Response, translate, types
from tests.support.mutants import places, pointer
from tests.support.oracle import Oracle, traffic
from tests.support.session import REVISIONS, pending, session
from tests.support.wire import (
    CACHED,
    COMPLETE,
    META,
    NEWEST,
    OLDER,
    TOOL,
    Wire,
    assert_same,
    failure,
    notification,
    request,
    response,
)

CASES = [c for c in json.loads(Path(__file__).with_name("cases.json").read_bytes()) if c["operation"] == "translate"]
VERSION, CAPABILITIES = META
IDENTITY, LOG_LEVEL = "io.modelcontextprotocol/clientInfo", "io.modelcontextprotocol/logLevel"
TEXT = {"type": "text", "text": "ebb"}
IMAGE = {"type": "image", "data": "AAAA", "mimeType": "image/png"}
AUDIO = {"type": "audio", "data": "BBBB", "mimeType": "audio/wav", "annotations": {"priority": 1}}
LINK = {"type": "resource_link", "uri": "tide://dover", "name": "dover", "description": "Today's tides"}
LISTS = ("tools/list", "prompts/list", "resources/list", "resources/templates/list")


def carry(frame, source, target, method=None, sender=None, **options):
    """Whatever else a test asks, the caller's frame stays as it was, and the bytes say what the frame does."""
    before = copy.deepcopy(frame)
    try:
        done = translate(frame, source=source, target=target, sender=sender, pending=pending(frame, method), **options)
        assert json.loads(done.data) == done.frame
        assert_nothing_vanished(frame, done)
        return done
    finally:
        assert frame == before


def assert_nothing_vanished(frame, done):
    """Each drop holds what its pointer names, and each value that no drop covers has arrived in its place."""
    source = {pointer(path): value for path, value in places(frame)}
    arrived = {pointer(path): value for path, value in places(done.frame)}
    for drop in done.dropped:
        assert source.get(drop.pointer) == drop.value, drop
    covered = tuple(drop.pointer + "/" for drop in done.dropped)
    for place, value in source.items():
        if not isinstance(value, dict | list) and not (place + "/").startswith(covered):
            assert place in arrived and arrived[place] == value, place


def refusal(*arguments, **options):
    with pytest.raises(ProtocolError) as caught:
        carry(*arguments, **options)
    return caught.value


def pointers(done):
    return [drop.pointer for drop in done.dropped]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_a_hard_case_is_translated_as_expected(case):
    arguments = case["frame"], case["revision"], case["target"], case["method"], case["sender"]
    if case["expect"] == "reject":
        assert case["target"] in str(refusal(*arguments))
    else:
        assert_same(carry(*arguments).frame, case["output"])


def outcomes(records, valid):
    """Translate each record to each revision, and count the refusals by method and reason."""
    refusals = Counter()
    for each in records:
        for target in REVISIONS:
            try:
                done = carry(each["frame"], each["revision"], target, each["method"], each["sender"])
            except ProtocolError as error:
                assert target != each["revision"] and str(error).endswith(target), (error, each)
                refusals[each["method"], re.sub(r"^/\S*: |; this connection.*", "", str(error))] += 1
            else:
                assert valid(target, done.frame, each["sender"], each["method"]), (target, each)
    return refusals


def distinct(records):
    """Most recorded frames differ from another only in their id."""
    return {
        json.dumps([each["revision"], each["sender"], each["method"], _blank(each["frame"])]): each for each in records
    }


def _blank(frame):
    return frame | {"id": type(frame["id"]).__name__} if isinstance(frame, dict) and "id" in frame else frame


def judge(data):
    oracles = {revision: Oracle(data, revision) for revision in REVISIONS}
    verdicts = {}

    def valid(target, frame, sender, method):
        if isinstance(frame, dict) and "error" in frame and frame.get("id", 0) is None and target <= "2025-06-18":
            frame = frame | {"id": 0}  # JSON-RPC asks for this null, which these schemas forgot
        key = json.dumps([target, sender, method, _blank(frame)])
        if key not in verdicts:
            verdicts[key] = oracles[target].valid(frame, sender, method)
        return verdicts[key]

    return valid


def test_each_recorded_frame_is_valid_at_each_revision_or_refused_for_what_that_lacks(data):
    records = distinct(each for each in traffic(data) if each["valid"]).values()
    refusals = outcomes(records, judge(data))
    assert len(records) > 1000 and refusals
    assert not [key for key in refusals if key[0] in LISTS]
    lacks = "exists (from|until)|is not sent by|only on a subscription|a client sends no responses"
    assert not [key for key in refusals if not re.search(lacks, key[1])]


@pytest.mark.parametrize("source", REVISIONS)
def test_frames_drawn_from_the_schema_are_valid_at_each_revision_or_refused(data, source):
    oracle = Oracle(data, source, seed=4)
    records = [
        {"revision": source, "sender": sender, "method": key[2], "frame": frame}
        for key in oracle.methods
        for sender, frame in oracle.frames(*key, 3)
        if oracle.valid(frame, sender, key[2])
    ]
    assert sum(outcomes(records, judge(data)).values()) < len(records) * len(REVISIONS) / 2


def test_an_ordinary_session_loses_only_the_methods_that_the_target_lacks():
    def strictly(target, frame, sender, method):
        wire = Wire(target, strict=True)
        return wire.accepts(frame, method, sender) and not wire.drops

    refusals = outcomes([each for revision in REVISIONS for each in session(revision)], strictly)
    assert all(reason.startswith(f'"{method}" exists') for method, reason in refusals)


@pytest.mark.parametrize("form", [json.dumps, lambda frame: json.dumps(frame).encode()], ids=["text", "bytes"])
def test_a_frame_may_be_given_unparsed(form):
    assert translate(form(request("ping")), "2024-11-05", "2025-11-25").frame == request("ping")


def test_drops_from_decoding_and_from_encoding_both_point_into_the_source():
    tools = [TOOL | {"icons": 5}, TOOL | {"title": "Tide", "x-tier": 1}]
    done = carry(response({"tools": tools}), "2025-06-18", "2025-03-26", "tools/list")
    assert done.frame["result"] == {"tools": [TOOL, TOOL | {"x-tier": 1}]}
    assert [tuple(drop) for drop in done.dropped] == [
        ("/result/tools/0/icons", 5, '"icons" exists from 2025-11-25'),
        ("/result/tools/1/title", "Tide", '"title" exists from 2025-06-18'),
    ]


def test_an_invalid_source_is_refused_in_the_name_of_its_own_revision():
    error = refusal(request("tools/call", {"name": 5}), "2025-06-18", NEWEST)
    assert (error.code, error.pointer) == (-32602, "/params/name") and str(error).endswith("2025-06-18")


def test_strict_refuses_what_is_otherwise_tolerated_and_reported():
    frame = response({"tools": [], "nextCursor": None})
    assert pointers(carry(frame, "2025-06-18", NEWEST, "tools/list")) == ["/result/nextCursor"]
    assert refusal(frame, "2025-06-18", NEWEST, "tools/list", strict=True).pointer == "/result/nextCursor"


def test_a_batch_goes_only_to_a_revision_with_batches():
    batch = [request("tools/call", {"name": "tide", "task": {}}), notification("notifications/initialized")]
    done = carry(batch, "2025-03-26", "2025-03-26")
    assert (len(done.frame), pointers(done)) == (2, ["/0/params/task"])
    for target in ("2024-11-05", "2025-06-18", NEWEST):
        assert "a batch exists" in str(refusal(batch, "2025-03-26", target))


@pytest.mark.parametrize(
    ("source", "target", "params", "key"),
    [
        ("2025-11-25", "2025-06-18", {"task": {}}, "task"),
        ("2025-11-25", NEWEST, {"task": {"ttl": 5}}, "task"),
        (NEWEST, "2025-11-25", {"_meta": META, "requestState": "s"}, "requestState"),
        (NEWEST, "2024-11-05", {"_meta": META, "inputResponses": {}}, "inputResponses"),
    ],
)
def test_an_essential_field_of_the_source_is_never_dropped(source, target, params, key):
    assert refusal(request("tools/call", {"name": "tide"} | params), source, target).pointer == f"/params/{key}"


def test_an_essential_field_that_the_source_lacks_is_dropped_like_any_other():
    done = carry(request("tools/call", {"name": "tide", "task": {}}), "2025-06-18", "2025-11-25")
    assert (done.frame["params"], pointers(done)) == ({"name": "tide"}, ["/params/task"])


@pytest.mark.parametrize("target", OLDER)
@pytest.mark.parametrize("value", [[1, 2], "é", 0, False, None])
def test_structured_content_that_is_no_object_travels_as_text(target, value):
    result = COMPLETE | {"content": [IMAGE], "structuredContent": value}
    done = carry(response(result), NEWEST, target, "tools/call")
    text = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    assert done.frame["result"] == {"content": [IMAGE, {"type": "text", "text": text}]}
    assert "text block" in next(drop.reason for drop in done.dropped if drop.pointer == "/result/structuredContent")


def test_structured_content_that_is_an_object_stays_wherever_it_can():
    frame = response({"content": [], "structuredContent": {"m": 2}})
    assert carry(frame, "2025-11-25", "2025-06-18", "tools/call").frame == frame
    older = carry(frame, "2025-11-25", "2025-03-26", "tools/call")
    assert older.frame["result"] == {"content": [{"type": "text", "text": '{"m":2}'}]}


@pytest.mark.parametrize("schema", [{"type": "array"}, {}, {"type": ["object", "null"]}, {"$ref": "#/$defs/x"}])
def test_an_output_schema_that_is_not_of_an_object_costs_only_itself(schema):
    kept = TOOL | {"outputSchema": {"type": "object"}}
    frame = response(CACHED | {"tools": [TOOL | {"outputSchema": schema}, kept]})
    assert carry(frame, NEWEST, "2025-06-18", "tools/list").frame["result"] == {"tools": [TOOL, kept]}


def test_a_list_of_one_sampling_block_becomes_that_block_and_a_longer_one_is_refused():
    def asking(content):
        return request("sampling/createMessage", {"messages": [{"role": "user", "content": content}], "maxTokens": 9})

    def answering(content):
        return response({"role": "assistant", "model": "m", "content": content})

    for frame in (asking, answering):
        arguments = "2025-11-25", "2025-06-18", "sampling/createMessage"
        assert carry(frame([TEXT]), *arguments).frame == frame(TEXT)
        assert carry(frame([TEXT]), "2025-11-25", "2025-11-25", arguments[2]).frame == frame([TEXT])
        for blocks in ([], [TEXT, TEXT]):
            assert "exists from 2025-11-25" in str(refusal(frame(blocks), *arguments))


@pytest.mark.parametrize("as_models", [False, True])
@pytest.mark.parametrize(
    "frame", [request("tools/list"), request("tools/list", {"_meta": {"progressToken": 1}}), request("acme/x")]
)
def test_a_request_to_a_stateless_revision_tells_what_the_caller_knows_of_the_client(frame, as_models):
    capabilities, identity = {"roots": {"listChanged": True}}, {"name": "skiff", "version": "1"}
    told = {CAPABILITIES: capabilities, IDENTITY: identity, LOG_LEVEL: "info"}
    if as_models:
        capabilities, identity = types.ClientCapabilities(**capabilities), types.Implementation(**identity)
    done = carry(frame, "2025-06-18", NEWEST, client_capabilities=capabilities, client_info=identity, log_level="info")
    assert done.frame["params"]["_meta"] == frame.get("params", {}).get("_meta", {}) | META | told
    assert done.dropped == []


def test_a_stale_version_in_meta_is_replaced_and_reported():
    done = carry(request("tools/list", {"_meta": {VERSION: "2025-06-18"}}), "2025-06-18", NEWEST)
    assert done.frame["params"]["_meta"] == META
    assert pointers(done) == ["/params/_meta/io.modelcontextprotocol~1protocolVersion"]


@pytest.mark.parametrize("frame", [request("tools/list"), request("tools/list", {})])
@pytest.mark.parametrize(
    "option", [{"client_info": {"name": "skiff"}}, {"log_level": "loud"}, {"client_capabilities": {"x": float("nan")}}]
)
def test_a_wrong_option_never_reaches_the_wire(frame, option):
    assert refusal(frame, "2025-06-18", NEWEST, **option).pointer.startswith("/params/_meta/")


def test_a_misspelt_option_is_an_error():
    with pytest.raises(TypeError, match="clientinfo"):
        translate(request("ping"), "2025-06-18", "2025-06-18", clientinfo={})


@pytest.mark.parametrize("method", ["tools/list", "acme/x"])
def test_a_request_from_a_stateless_revision_loses_only_the_reserved_keys(method):
    reserved = META | {IDENTITY: {"name": "skiff", "version": "1"}, LOG_LEVEL: "info"}
    kept = {"progressToken": 4, "com.example/trace": "x"}
    done = carry(request(method, {"_meta": reserved | kept}), NEWEST, "2024-11-05")
    assert (done.frame["params"], len(done.dropped)) == ({"_meta": kept}, 4)
    assert carry(request(method, {"_meta": reserved}), NEWEST, "2025-11-25").frame["params"] == {}
    assert carry(request(method, {"_meta": reserved}), NEWEST, NEWEST).frame["params"] == {"_meta": reserved}


@pytest.mark.parametrize("frame", [notification("acme/x", {"title": None}), response({"title": [1.0]})])
def test_a_vendors_message_survives_a_trip_to_any_revision_and_back(frame):
    for target in REVISIONS:
        there = carry(frame, "2024-11-05", target, "acme/x").frame
        assert_same(carry(there, target, "2024-11-05", "acme/x").frame, frame)


@pytest.mark.parametrize(("method", "tag"), [("acme/x", "input_required"), ("tools/call", "task")])
def test_an_unfinished_result_never_passes_for_a_complete_one(method, tag):
    frame = response({"resultType": tag, "content": [], "requestState": "s"})
    assert carry(frame, NEWEST, NEWEST, method, extension_results=["task"]).frame == frame
    assert refusal(frame, NEWEST, "2025-11-25", method, extension_results=["task"]).pointer == "/result/resultType"


@pytest.mark.parametrize(("source", "target"), [("2025-11-25", NEWEST), (NEWEST, "2025-11-25")])
def test_a_registered_method_of_another_revision_crosses_both_ways(source, target):
    frame = request("tasks/get", {"taskId": "t"} | ({"_meta": META} if source == NEWEST else {}))
    done = carry(frame, source, target, extension_methods=["tasks/get"])
    assert done.frame["params"] == {"taskId": "t"} | ({"_meta": META} if target == NEWEST else {})
    assert refusal(frame, source, target).code == -32601


def test_an_error_keeps_its_code_unless_the_target_renumbered_it():
    for code, target, expected in [(-32002, NEWEST, -32602), (-32002, "2024-11-05", -32002), (-32000, NEWEST, -32000)]:
        done = carry(failure(id=7, error={"code": code, "message": "no"}), "2025-11-25", target)
        assert (done.frame["error"]["code"], len(done.dropped)) == (expected, code != expected)


def test_content_that_the_target_lacks_is_refused_by_name():
    error = refusal(response({"content": [TEXT, AUDIO]}), "2025-06-18", "2024-11-05", "tools/call")
    assert str(error) == '/result/content/1: "audio" content exists from 2025-03-26; this connection is 2024-11-05'


def test_substitution_gives_the_nearest_thing_and_reports_it():
    frame = response({"content": [AUDIO, TEXT, LINK]})
    done = carry(frame, "2025-06-18", "2024-11-05", "tools/call", substitute=True)
    blob, text, link = done.frame["result"]["content"]
    assert blob["resource"] == {"uri": blob["resource"]["uri"], "blob": "BBBB", "mimeType": "audio/wav"}
    assert (blob["annotations"], text) == ({"priority": 1}, TEXT)
    assert link == {"type": "text", "text": "dover: tide://dover\nToday's tides"}
    assert pointers(done) == ["/result/content/0", "/result/content/2"]
    assert pointers(carry(frame, "2025-06-18", "2025-03-26", "tools/call", substitute=True)) == ["/result/content/2"]


def test_substitution_reaches_the_messages_of_a_prompt():
    frame = response({"messages": [{"role": "user", "content": LINK}]})
    done = carry(frame, "2025-06-18", "2025-03-26", "prompts/get", substitute=True)
    assert done.frame["result"]["messages"][0]["content"]["type"] == "text"


def test_one_result_is_encoded_for_every_peer_and_stays_as_it_was_built():
    result = types.CallToolResult(content=[types.ResourceLink(**LINK)], structured_content=[1])
    before = result.model_copy(deep=True)
    written = {name: Wire(name, substitute=True).encode(Response(id=7, result=result))["result"] for name in REVISIONS}
    assert [block["text"] for block in written["2025-03-26"]["content"]] == [
        "dover: tide://dover\nToday's tides",
        "[1]",
    ]
    assert written["2025-11-25"] == {"content": [LINK, {"type": "text", "text": "[1]"}]}
    assert written[NEWEST] == COMPLETE | {"content": [LINK], "structuredContent": [1]}
    assert result == before
    assert Wire("2025-03-26").encode_refusal(Response(id=7, result=result)).pointer == "/result/content/0"


def test_encode_renumbers_resource_not_found():
    error = ErrorResponse(id=7, error=types.Error(code=-32002, message="no"))
    assert [Codec(name).dump(error)["error"]["code"] for name in REVISIONS] == [-32002] * 4 + [-32602]


@pytest.mark.parametrize("value", [[float("inf")], ["\ud800"], [object()]])
def test_structured_content_that_is_not_json_is_refused_rather_than_turned_into_text(value):
    result = types.CallToolResult(content=[], structured_content=value)
    assert Wire("2025-06-18").encode_refusal(Response(id=7, result=result)).pointer == "/result/structuredContent/0"


def test_limits_hold_for_the_source_and_for_the_bytes_that_come_out():
    data = json.dumps(request("tools/list")).encode()
    with pytest.raises(ProtocolError, match="max_bytes"):
        translate(data, "2025-06-18", NEWEST, limits=Limits(max_bytes=len(data) - 1))
    with pytest.raises(ProtocolError, match="max_bytes"):
        _ = translate(data, "2025-06-18", NEWEST, limits=Limits(max_bytes=len(data))).data


@pytest.mark.parametrize("params", ['{"name":"t","arguments":{"x":1e999}}', '{"name":"t","x":[1e999]}'])
def test_an_overflowing_number_is_refused(params):
    with pytest.raises(ProtocolError, match="too large"):
        translate(f'{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}', "2025-06-18", NEWEST)


@pytest.mark.parametrize("tag", ["input_required", "garbage", None])
def test_an_older_vendors_result_stays_complete_whatever_its_keys(tag):
    done = translate(response({"resultType": tag, "a": 1}), "2025-06-18", NEWEST, pending={7: "acme/ask"})
    assert done.frame["result"] == {"resultType": "complete", "a": 1}
    assert [(drop.pointer, drop.value) for drop in done.dropped] == [("/result/resultType", tag)]


def test_a_wrong_model_as_an_option_is_named_by_its_place_in_the_frame():
    with pytest.raises(ProtocolError) as caught:
        translate(
            request("tools/list"), "2025-06-18", NEWEST, client_info=types.Implementation.model_construct(name="a")
        )
    assert caught.value.pointer == "/params/_meta/io.modelcontextprotocol~1clientInfo/version"


@pytest.mark.parametrize("block", [types.AudioContent.model_construct(), types.ResourceLink.model_construct(name="a")])
def test_substitution_does_not_disguise_a_broken_block(block):
    with pytest.raises(ProtocolError) as caught:
        Codec("2024-11-05", substitute=True).dump(types.CallToolResult(content=[block]))
    assert caught.value.pointer == "/content/0"


def test_a_translation_with_extensions_changes_no_other_codec():
    options = {"extension_methods": {"tasks/get"}}
    frame = {"jsonrpc": "2.0", "id": 1, "method": "tasks/get", "params": {"taskId": 5}}
    assert translate(frame, "2025-11-25", "2026-07-28", **options).frame["params"]["taskId"] == 5
    with pytest.raises(ProtocolError, match=r"^/params/taskId: expected a string"):
        Codec("2025-11-25", strict=True, **options).decode(frame)


def test_the_drops_are_those_of_the_source_as_it_was_given():
    tool = {"name": "tide", "title": "Tide", "inputSchema": {"type": "object"}}
    frame = response({"tools": [tool]})
    done = translate(frame, "2025-03-26", "2025-03-26", pending={7: "tools/list"})
    frame["result"]["tools"].clear()
    assert [drop.pointer for drop in done.dropped] == ["/result/tools/0/title"]
