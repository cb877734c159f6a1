"""Keys that the negotiated revision does not declare: later, retired, unknown and never foreign."""

import pytest

from mcp_codec import Response, types
from tests.support.mutants import WRONG
from tests.support.wire import CACHED, COMPLETE, META, NEWEST, OLDER, TOOL, Wire, notification, request, response

CACHEABLE = {
    "tools/list": ("tools", "ListToolsResult"),
    "prompts/list": ("prompts", "ListPromptsResult"),
    "resources/list": ("resources", "ListResourcesResult"),
    "resources/templates/list": ("resourceTemplates", "ListResourceTemplatesResult"),
    "resources/read": ("contents", "ReadResourceResult"),
}
PEER = {"name": "harbor", "version": "1"}
both_modes = pytest.mark.parametrize("strict", [False, True], ids=["default", "strict"])


@both_modes
@pytest.mark.parametrize("method", CACHEABLE)
@pytest.mark.parametrize("revision", OLDER)
def test_bad_cache_hints_cannot_fail_an_older_connection(revision, method, strict):
    key, name = CACHEABLE[method]
    hints = {"ttlMs": -1, "cacheScope": "session", "resultType": {"not": "a tag"}}
    wire = Wire(revision, strict=strict)
    result = wire.decode(response({key: [], "x-vendor": [1]} | hints), method).result
    assert type(result) is getattr(types, name)
    assert (result.ttl_ms, result.cache_scope, result.result_type) == (0, "private", "complete")
    assert not result.model_fields_set & {"ttl_ms", "cache_scope", "result_type", *hints}
    assert result.model_extra == {"x-vendor": [1]}
    assert wire.dropped == {f"/result/{key}": value for key, value in hints.items()}
    assert wire.codec.dump(result) == {key: [], "x-vendor": [1]}


@both_modes
@pytest.mark.parametrize("method", CACHEABLE)
def test_a_bad_cache_scope_is_refused_where_it_is_declared(method, strict):
    frame = response(CACHED | {CACHEABLE[method][0]: [], "cacheScope": "session"})
    assert Wire(NEWEST, strict=strict).refusal(frame, method).pointer == "/result/cacheScope"


@pytest.mark.parametrize("revision", OLDER)
@pytest.mark.parametrize(
    ("method", "key", "name"),
    [("tools/call", "content", "CallToolResult"), ("prompts/get", "messages", "GetPromptResult")],
)
def test_a_result_type_does_not_route_an_older_connection(revision, method, key, name):
    wire = Wire(revision)
    for tag in ["input_required", "task", *WRONG]:
        assert type(wire.decode(response({key: [], "resultType": tag}), method).result) is getattr(types, name)
        assert not wire.accepts(response({"resultType": tag, "requestState": "s"}), method)


@both_modes
@pytest.mark.parametrize("value", WRONG, ids=repr)
def test_later_fields_are_dropped_at_every_depth_whatever_their_value(value, strict):
    block = {"type": "text", "text": "hi", "annotations": {"priority": 1, "lastModified": value}}
    frame = response({"content": [{"type": "text", "text": ""}, block], "structuredContent": value})
    wire = Wire("2025-03-26", strict=strict)
    result = wire.decode(frame, "tools/call").result
    assert wire.dropped == {"/result/structuredContent": value, "/result/content/1/annotations/lastModified": value}
    assert all("2025-0" in drop.reason for drop in wire.drops)
    assert result.structured_content is None
    assert result.model_fields_set == {"content"}
    assert result.content[1].annotations.model_fields_set == {"priority"}
    assert not result.content[1].annotations.model_extra


def test_a_later_field_of_one_type_is_an_unknown_key_on_another():
    wire = Wire("2025-06-18")
    message = wire.assert_round_trip(response({"tools": [TOOL | {"ttlMs": -1}]}), "tools/list")
    assert message.result.tools[0].model_extra == {"ttlMs": -1}


def test_a_drop_in_a_batch_points_into_the_batch():
    wire = Wire("2025-03-26")
    wire.decode([response({"tools": []}), response({"tools": [TOOL | {"title": "T"}]}) | {"id": 8}], "tools/list")
    assert wire.dropped == {"/1/result/tools/0/title": "T"}


def test_only_the_union_arm_that_matched_reports_drops():
    blob = {"uri": "u", "blob": "AAAA", "mimeType": None}
    wire = Wire("2025-06-18")
    wire.decode(response({"contents": [blob]}), "resources/read")
    assert [drop.pointer for drop in wire.drops] == ["/result/contents/0/mimeType"]


def test_encode_omits_and_reports_later_fields():
    tool = types.Tool(name="tide", title="Tide", input_schema={"type": "object"})
    wire = Wire("2025-03-26")
    frame = wire.encode(Response(id=7, result=types.ListToolsResult(tools=[tool], ttl_ms=5)))
    assert frame == response({"tools": [TOOL]})
    assert wire.dropped == {"/result/tools/0/title": "Tide", "/result/ttlMs": 5}
    assert tool.title == "Tide"


def test_a_default_that_was_never_set_is_not_reported_as_dropped():
    wire = Wire("2025-03-26")
    assert wire.encode(Response(id=7, result=types.ListToolsResult(tools=[]))) == response({"tools": []})
    assert wire.drops == []


@pytest.mark.parametrize("value", [{"taskSupport": "optional"}, "anything", None], ids=repr)
def test_a_retired_field_decodes_like_an_unknown_key(value):
    wire = Wire(NEWEST, strict=True)
    frame = response(CACHED | {"tools": [TOOL | {"execution": value}]})
    tool = wire.decode(frame, "tools/list").result.tools[0]
    assert (tool.execution, tool.model_extra, wire.drops) == (None, {"execution": value}, [])
    wire.assert_round_trip(frame, "tools/list")


def test_a_retired_attribute_is_omitted_on_encode():
    tool = types.Tool(
        name="tide", input_schema={"type": "object"}, execution=types.ToolExecution(task_support="optional")
    )
    assert Wire(NEWEST).codec.dump(tool) == TOOL
    assert Wire("2025-11-25").codec.dump(tool) == TOOL | {"execution": {"taskSupport": "optional"}}


def test_unknown_keys_pass_through_at_every_level():
    vendor = {"x-tier": {"a": [None, 1.0]}}
    frame = response({"content": [{"type": "text", "text": "hi"} | vendor]} | vendor) | vendor
    message = Wire("2025-06-18", strict=True).assert_round_trip(frame, "tools/call")
    assert message.model_extra == message.result.model_extra == message.result.content[0].model_extra == vendor


@pytest.mark.parametrize(
    "key", ["is_error", "meta", "structured_content", "model_extra", "model_dump", "__class__", ""]
)
def test_a_key_spelt_like_an_attribute_is_just_unknown(key):
    frame = response({"content": [], key: "yes"})
    result = Wire("2025-06-18", strict=True).assert_round_trip(frame, "tools/call").result
    assert result.model_extra == {key: "yes"}
    assert (result.is_error, result.meta, result.structured_content) == (None, None, None)


def test_a_key_spelt_like_an_attribute_lives_beside_the_real_field():
    frame = response({"content": [], "is_error": "yes", "isError": False})
    assert Wire("2025-06-18").assert_round_trip(frame, "tools/call").result.is_error is False


def test_a_key_spelt_like_a_required_attribute_does_not_stand_in_for_it():
    frame = response({"tools": [{"name": "tide", "input_schema": {"type": "object"}}]})
    assert "inputSchema" in str(Wire("2025-06-18").refusal(frame, "tools/list"))


@pytest.mark.parametrize("revision", [*OLDER, NEWEST])
def test_methods_that_no_revision_knows_pass_through(revision):
    wire = Wire(revision, strict=True)
    params = {"ttlMs": -1, "n": None} | ({"_meta": META} if revision == NEWEST else {})
    asked = wire.assert_round_trip(request("acme/ask", params), sender="client")
    told = wire.assert_round_trip(notification("acme/tell", params), sender="server")
    assert (type(asked), asked.method, asked.params) == (types.JSONRPCRequest, "acme/ask", params)
    assert (type(told), told.params) == (types.JSONRPCNotification, params)
    answer = response({"n": None} | (COMPLETE if revision == NEWEST else {}))
    assert wire.encode(wire.decode(answer, "acme/ask")) == answer


def test_an_unknown_key_that_the_target_declares_is_dropped_on_encode():
    frame = response(CACHED | {"tools": [TOOL | {"execution": {"taskSupport": "optional"}, "x-tier": 1}]})
    older = Wire("2025-11-25")
    assert older.encode(Wire(NEWEST).decode(frame, "tools/list"))["result"]["tools"] == [TOOL | {"x-tier": 1}]
    assert older.dropped["/result/tools/0/execution"] == {"taskSupport": "optional"}


@pytest.mark.parametrize("revision", OLDER)
def test_a_progress_token_is_carried_and_checked_at_every_revision(revision):
    wire = Wire(revision, strict=True)
    call = wire.assert_round_trip(request("tools/call", {"name": "tide", "_meta": {"progressToken": 4}}))
    assert call.params.meta == {"progressToken": 4}
    refusal = wire.refusal(request("tools/call", {"name": "tide", "_meta": {"progressToken": []}}))
    assert refusal.pointer == "/params/_meta/progressToken"


@pytest.mark.parametrize("value", [{"com.example/a": 1}, *WRONG], ids=repr)
def test_meta_cannot_fail_a_type_that_does_not_declare_it(value):
    wire = Wire("2024-11-05", strict=True)
    frame = response({"tools": [TOOL | {"_meta": value}]})
    tool = wire.decode(frame, "tools/list").result.tools[0]
    assert tool.meta == (value if isinstance(value, dict) else None)
    assert wire.drops == []
    wire.assert_round_trip(frame, "tools/list")


@pytest.mark.parametrize("value", [{"com.example/maps": {}}, 5, None, {"com.example/maps": 5}], ids=repr)
@pytest.mark.parametrize("revision", OLDER)
def test_later_capabilities_are_carried_both_ways(revision, value):
    wire = Wire(revision, strict=True)
    frame = response({"protocolVersion": revision, "serverInfo": PEER, "capabilities": {"extensions": value}})
    message = wire.assert_round_trip(frame, "initialize")
    assert wire.encode(message) == frame
    assert message.result.capabilities.extensions == (value if value == {"com.example/maps": {}} else None)


def test_the_whole_initialize_request_is_carried_and_typed_where_it_fits():
    info = PEER | {"title": "Harbor", "icons": [{"src": "i.png"}], "websiteUrl": 5}
    frame = request("initialize", {"protocolVersion": "x", "capabilities": {"tasks": {"list": {}}}, "clientInfo": info})
    wire = Wire("2024-11-05", strict=True)
    message = wire.decode(frame)
    client = message.params.client_info
    assert (client.title, client.icons[0].src, client.website_url) == ("Harbor", "i.png", None)
    assert message.params.capabilities.tasks.list_ == {}
    assert wire.encode(message) == frame


def test_the_initialize_result_does_lose_later_fields():
    wire = Wire("2024-11-05")
    frame = response({"protocolVersion": "x", "capabilities": {}, "serverInfo": PEER | {"title": "Harbor"}})
    wire.decode(frame, "initialize")
    assert wire.dropped == {"/result/serverInfo/title": "Harbor"}


def test_opaque_values_stay_plain_and_whole():
    schema = {"type": "object", "$schema": 5, "properties": {"a": {"default": None}}, "title": None}
    wire = Wire("2025-06-18")
    tool = wire.decode(response({"tools": [TOOL | {"inputSchema": schema}]}), "tools/list").result.tools[0]
    assert (type(tool.input_schema), tool.input_schema, wire.drops) == (dict, schema, [])
    form = {"type": "object", "properties": {"port": {"type": "string", "default": 5}}}
    asked = wire.decode(request("elicitation/create", {"message": "Where?", "requestedSchema": form}))
    assert (asked.params.requested_schema, wire.drops) == (form, [])
    meta = META | {"io.modelcontextprotocol/clientInfo": PEER}
    assert Wire(NEWEST).decode(request("tools/list", {"_meta": meta})).params.meta == meta


@pytest.mark.parametrize(
    ("revision", "frame", "method", "at"),
    [
        (
            "2025-06-18",
            response({"tools": [TOOL | {"inputSchema": {"type": "array"}}]}),
            "tools/list",
            "/result/tools/0/inputSchema/type",
        ),
        ("2025-06-18", response({"content": [], "structuredContent": [1]}), "tools/call", "/result/structuredContent"),
        (
            "2025-06-18",
            request("prompts/get", {"name": "p", "arguments": {"a/b~": 1}}),
            None,
            "/params/arguments/a~1b~0",
        ),
        (
            NEWEST,
            request("tools/list", {"_meta": META | {"io.modelcontextprotocol/logLevel": "loud"}}),
            None,
            "/params/_meta/io.modelcontextprotocol~1logLevel",
        ),
    ],
)
def test_opaque_values_are_checked_against_the_revision(revision, frame, method, at):
    assert Wire(revision).refusal(frame, method).pointer == at
