"""Encoding fills what a revision requires, and raises rather than emit an invalid frame."""

import pytest

from mcp_codec import Codec, ErrorResponse, Notification, ProtocolError, Request, Response, types
from tests.support.session import REVISIONS
from tests.support.wire import CACHED, COMPLETE, META, NEWEST, OLDER, TASK, Wire, failure, request, response

VERSION, CAPABILITIES = META


def call(**params):
    return types.CallToolRequest(id=7, params=types.CallToolRequestParams(name="tide", **params))


def reply(*content, **members):
    return Response(id=7, result=types.CallToolResult(content=list(content), **members))


def test_required_fields_with_defaults_are_filled():
    wire = Wire(NEWEST)
    listing = Response(id=7, result=types.ListToolsResult(tools=[]))
    assert wire.encode(listing) == response(CACHED | {"tools": []})
    assert listing.result.model_fields_set == {"tools"}
    assert wire.encode(reply(types.TextContent(text="hi"))) == response(
        COMPLETE | {"content": [{"type": "text", "text": "hi"}]}
    )
    waiting = Response(id=7, result=types.InputRequiredResult(request_state="s"))
    assert wire.encode(waiting) == response({"resultType": "input_required", "requestState": "s"})


def test_a_request_gets_the_meta_that_its_revision_requires():
    listing = types.ListToolsRequest(id=7)
    assert Wire(NEWEST).encode(listing) == request("tools/list", {"_meta": META})
    assert Wire("2025-11-25").encode(listing) == request("tools/list")


def test_filling_meta_keeps_the_callers_entries_and_leaves_the_model_alone():
    given = {"progressToken": 4, CAPABILITIES: {"roots": {}}}
    message = call(meta=dict(given))
    assert Wire(NEWEST).encode(message)["params"]["_meta"] == given | {VERSION: NEWEST}
    assert message.params.meta == given


def test_filled_defaults_are_not_shared_between_dumps():
    codec = Codec(NEWEST)
    codec.dump(call())["params"]["_meta"][CAPABILITIES]["roots"] = {}
    assert codec.dump(call())["params"]["_meta"] == META


def test_a_field_assigned_after_decoding_is_encoded():
    wire = Wire("2025-06-18")
    message = wire.decode(response({"content": []}), "tools/call")
    message.result.is_error = True
    message.result.content.append(types.TextContent(text="hi"))
    expected = {"content": [{"type": "text", "text": "hi"}], "isError": True}
    assert wire.encode(message)["result"] == message.result.model_dump() == expected
    assert wire.decode(response({"content": []}), "tools/call").result.model_fields_set == {"content"}


@pytest.mark.parametrize(
    ("changes", "at"),
    [
        ({"is_error": "no"}, "/result/isError"),
        ({"is_error": 1}, "/result/isError"),
        ({"content": "hi"}, "/result/content"),
        ({"content": ["hi"]}, "/result/content/0"),
        ({"content": None}, "/result"),
        ({"meta": []}, "/result/_meta"),
    ],
    ids=repr,
)
def test_a_wrong_value_that_bypassed_the_constructor_raises(changes, at):
    message = reply()
    message.result = message.result.model_copy(update=changes)
    assert Wire("2025-06-18").encode_refusal(message).pointer.startswith(at)


def test_bounds_and_opaque_shapes_are_checked_on_encode():
    wire = Wire(NEWEST)
    assert wire.encode_refusal(types.ListToolsResult(tools=[]).model_copy(update={"ttl_ms": -1})).pointer == "/ttlMs"
    assert wire.encode_refusal(types.Tool(name="t", input_schema={"type": "array"})).pointer == "/inputSchema/type"
    assert wire.encode_refusal(call(meta={"progressToken": 1.5})).pointer == "/params/_meta/progressToken"


@pytest.mark.parametrize(
    ("revision", "message"),
    [
        (NEWEST, lambda: types.PingRequest(id=7)),
        (NEWEST, lambda: Request(id=7, method="ping")),
        ("2025-11-25", lambda: types.DiscoverRequest(id=7)),
        ("2025-11-25", lambda: Response(id=7, result=types.InputRequiredResult(request_state="s"))),
        ("2025-06-18", lambda: Wire("2025-11-25").decode(response({"task": TASK}), "tools/call")),
        ("2024-11-05", lambda: reply(types.AudioContent(data="AAAA", mime_type="audio/wav"))),
        ("2025-03-26", lambda: reply(types.ResourceLink(uri="u", name="n"))),
    ],
)
def test_a_method_or_arm_that_the_revision_lacks_raises(revision, message):
    assert revision in str(Wire(revision).encode_refusal(message()))


@pytest.mark.parametrize(
    "value", [types.TextContent, types.PingRequest, object()], ids=["class", "message class", "object"]
)
def test_what_is_no_model_raises(value):
    Wire("2025-06-18").encode_refusal(value)


def test_a_request_that_is_only_embedded_cannot_be_sent():
    with pytest.raises(ProtocolError, match="roots/list"):
        Codec(NEWEST).encode(types.ListRootsRequest(id=7))


@pytest.mark.parametrize(
    "message",
    [
        lambda: Request(id=7, method="tools/call", params={"name": 5}),
        lambda: Request(id=7, method="tools/call"),
        lambda: Notification(method="notifications/progress", params={}),
        lambda: Notification(method="tools/list"),
        lambda: types.PingRequest(id=7).model_copy(update={"id": None}),
        lambda: types.PingRequest(id=7).model_copy(update={"method": "tools/call"}),
        lambda: reply().model_copy(update={"error": {"code": 1, "message": "m"}}),
        lambda: Wire("2025-06-18").decode(failure(id=7)).model_copy(update={"result": {}}),
    ],
)
def test_a_generic_or_altered_envelope_cannot_carry_an_invalid_frame(message):
    wire = Wire("2025-06-18", strict=True)
    built = message()
    try:
        frame = wire.encode(built)
    except ProtocolError:
        wire.encode_refusal(built)
    else:
        assert wire.accepts(frame, "tools/call"), frame


SAMPLING = {"messages": [], "maxTokens": 1}


@pytest.mark.parametrize(
    ("source", "target", "method", "params", "key", "value"),
    [
        ("2025-11-25", "2025-06-18", "tools/call", {"name": "t"}, "task", {}),
        ("2025-11-25", NEWEST, "tools/call", {"name": "t"}, "task", {"ttl": 5}),
        ("2025-11-25", "2025-06-18", "sampling/createMessage", SAMPLING, "tools", []),
        ("2025-11-25", "2025-06-18", "sampling/createMessage", SAMPLING, "toolChoice", {"mode": "none"}),
        (NEWEST, "2025-11-25", "tools/call", {"name": "t", "_meta": META}, "inputResponses", {}),
        (NEWEST, "2025-11-25", "resources/read", {"uri": "u", "_meta": META}, "requestState", ""),
    ],
)
def test_an_essential_field_raises_rather_than_drops(source, target, method, params, key, value):
    frame = request(method, params | {key: value})
    assert Wire(target).encode_refusal(Wire(source).decode(frame)).pointer == f"/params/{key}"
    assert Wire(target).encode(Wire(source).decode(request(method, params)))["method"] == method


@pytest.mark.parametrize("revision", OLDER[:3])
def test_an_essential_field_from_a_later_revision_cannot_fail_decoding(revision):
    wire = Wire(revision, strict=True)
    assert wire.decode(request("tools/call", {"name": "t", "task": {}})).params.task is None
    assert wire.dropped == {"/params/task": {}}


@pytest.mark.parametrize("revision", REVISIONS)
def test_an_error_without_an_id_is_written_as_its_revision_asks(revision):
    message = ErrorResponse(error=types.Error(code=-32700, message="no luck"))
    assert Wire(revision).encode(message) == (failure(id=None) if revision in OLDER[:3] else failure())


def test_an_encoded_frame_is_one_line_of_utf8():
    text = "line\nbreak\r \u2028 🌊 \x00"
    codec = Codec("2025-06-18")
    data = codec.encode(reply(types.TextContent(text=text)))
    assert len(data.splitlines()) == 1
    assert codec.decode(data.decode(), pending={7: "tools/call"}).result.content[0].text == text


@pytest.mark.parametrize("revision", [*OLDER, NEWEST])
def test_a_deleted_field_is_absent(revision):
    codec = Codec(revision)
    result = Codec(NEWEST).load(
        "CallToolResult", {"content": [], "isError": True, "structuredContent": None, "_meta": {}}
    )
    del result.is_error, result.structured_content, result.meta
    assert codec.dump(result) == codec.dump(types.CallToolResult(content=[]))
    del result.content
    assert Wire(revision).encode_refusal(result)


def test_a_class_in_place_of_a_value_never_breaks_the_report():
    icon = types.Icon.model_construct(src=types.TextContent)
    wire = Wire("2025-06-18")
    assert wire.codec.dump(types.Implementation(name="a", version="1", icons=[icon])) == {"name": "a", "version": "1"}
    assert wire.dropped == {"/icons": [{"src": types.TextContent}]}
    wire.encode_refusal(Response)
