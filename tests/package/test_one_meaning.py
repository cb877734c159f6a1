"""A model's attributes, its dump, its stored copy and its frame agree."""

import json
from typing import Any

import pytest
from pydantic import BaseModel, TypeAdapter, ValidationError

from mcp_codec import NULL, Codec, ErrorResponse, Message, ProtocolError, Request, Response, tables, types, v2026_07_28
from tests.support.session import REVISIONS, pending, session
from tests.support.wire import COMPLETE, NEWEST, TOOL, Wire, request, response

pytestmark = pytest.mark.filterwarnings("error")

OLD, NEW = Codec("2025-06-18"), Codec(NEWEST)
MESSAGES = TypeAdapter(Message)


def assigned(cls, name, value, **required):
    model = cls(**required, **{name: 1})
    setattr(model, name, value)
    return model


BY_HAND = {
    "constructor": lambda cls, name, value, **required: cls(**required, **{name: value}),
    "assignment": assigned,
    "copy": lambda cls, name, value, **required: cls(**required, **{name: 1}).model_copy(update={name: value}),
    "construct": lambda cls, name, value, **required: cls.model_construct(**required, **{name: value}),
}


@pytest.mark.parametrize("give", BY_HAND.values(), ids=BY_HAND)
@pytest.mark.parametrize("name", ["structured_content", "structuredContent"])
@pytest.mark.parametrize(("value", "sent"), [(None, {}), (NULL, {"structuredContent": None})])
def test_none_is_absent_and_null_is_null_where_any_value_may_stand(give, name, value, sent):
    result = give(types.CallToolResult, name, value, content=[])
    assert result.structured_content is None
    assert result.model_dump() == {"content": []} | sent
    assert NEW.dump(result) == {"content": []} | COMPLETE | sent
    exact = give(v2026_07_28.CallToolResult, name, value, content=[], result_type="complete")
    assert exact.model_dump() == {"content": []} | COMPLETE | sent


@pytest.mark.parametrize("revision", REVISIONS)
def test_copying_an_absent_field_adds_nothing(revision):
    source = types.CallToolResult(content=[])
    copied = types.CallToolResult(content=source.content, structured_content=source.structured_content)
    assert Codec(revision).dump(copied) == Codec(revision).dump(source)


def test_none_is_null_where_the_schema_names_null_or_requires_the_field():
    times = {"created_at": "a", "last_updated_at": "b"}
    assert types.Task(task_id="t", status="working", ttl=None, **times).model_dump()["ttl"] is None
    assert OLD.dump(types.LoggingMessageNotificationParams(level="info", data=None)) == {"level": "info", "data": None}


def test_null_is_refused_where_no_revision_allows_it():
    with pytest.raises(ValueError, match="next_cursor cannot be null"):
        types.ListToolsResult(tools=[], next_cursor=NULL)


def test_a_wire_key_sets_its_field():
    result = types.CallToolResult(content=[])
    result.isError = True
    assert (result.is_error, result.model_extra, OLD.dump(result)) == (True, {}, {"content": [], "isError": True})
    del result.isError
    assert OLD.dump(result) == {"content": []}
    listing = types.ListToolsResult(tools=[]).model_copy(update={"nextCursor": "2"})
    assert (listing.next_cursor, OLD.dump(listing)) == ("2", {"tools": [], "nextCursor": "2"})


def test_a_field_cannot_be_given_under_both_its_names():
    with pytest.raises(TypeError, match="is_error is given twice"):
        types.CallToolResult(content=[], is_error=True, isError=False)


def test_a_dict_in_a_constructors_arguments_may_use_attributes():
    tool = types.Tool(**TOOL, annotations={"read_only_hint": True})
    assert OLD.dump(tool)["annotations"] == {"readOnlyHint": True}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("Tool", TOOL | {"annotations": {"read_only_hint": True}, "meta": 1}),
        ("CallToolResult", {"content": [], "structured_content": 1, "result_type": "x", "is_error": 2} | COMPLETE),
        ("CallToolResult", {"content": [], "structuredContent": None, "structured_content": 1} | COMPLETE),
    ],
)
def test_an_unknown_key_that_is_spelt_like_an_attribute_is_stored_and_reloaded(name, value):
    model = NEW.load(name, value)
    reloaded = type(model).model_validate_json(model.model_dump_json())
    assert (reloaded, reloaded.model_fields_set) == (model, model.model_fields_set)
    assert NEW.dump(reloaded) == value


@pytest.mark.parametrize("execution", [1, {"taskSupport": "optional"}])
def test_a_round_trip_dump_keeps_a_retired_key_apart_from_its_field(execution):
    tool = NEW.load("Tool", TOOL | {"execution": execution})
    reloaded = types.Tool.model_validate_json(tool.model_dump_json(round_trip=True))
    assert reloaded == tool
    assert NEW.dump(reloaded) == TOOL | {"execution": execution}


def assert_survives_storage(revision, frame, method):
    codec = Codec(revision)
    message = codec.decode(frame, pending=pending(frame, method))
    reloaded = MESSAGES.validate_json(MESSAGES.dump_json(message))
    assert type(reloaded) is type(message)
    assert json.loads(codec.encode(reloaded)) == json.loads(codec.encode(message))
    # A result does not name its method, so its class is not always clear.
    assert reloaded == message or isinstance(reloaded.result, dict) or method == "tasks/result"


@pytest.mark.parametrize("revision", REVISIONS)
def test_a_stored_message_encodes_to_the_same_frame(revision):
    for record in session(revision):
        assert_survives_storage(revision, record["frame"], record["method"])


def test_every_recorded_message_survives_storage(data):
    lines = [line for file in sorted(data.glob("mcp-traffic/*.jsonl")) for line in file.read_bytes().split(b"\n")]
    records = [each for each in map(json.loads, filter(None, lines)) if each["valid"] and type(each["frame"]) is dict]
    assert len(records) > 4000
    for record in records:
        assert_survives_storage(record["revision"], record["frame"], record["method"])


def test_a_stored_result_is_still_held_to_each_revision():
    stored = Response(id=7, result=types.ListToolsResult(tools=[], cache_scope="public"))
    reloaded = Response.model_validate_json(stored.model_dump_json())
    assert reloaded == stored
    assert OLD.dump(reloaded) == response({"tools": []})
    assert Response(id=7, result={"tools": []}).result == {"tools": []}


class Log(BaseModel):
    m: Message


CALL = request("tools/call", {"name": "login", "arguments": {"password": "s3"}})


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"exclude": {"m": {"params"}}}, request("tools/call")),
        ({"exclude": {"m": {"params": {"arguments"}}}}, request("tools/call", {"name": "login"})),
        ({"include": {"m": {"id"}}}, {"id": 7}),
        ({"include": {"m": {"params": {"name"}}}, "exclude_unset": True}, {"params": {"name": "login"}}),
    ],
)
def test_a_message_in_a_users_model_honours_exclude_and_include(options, expected):
    log = Log(m=OLD.decode(CALL))
    assert log.model_dump(**options) == json.loads(log.model_dump_json(**options)) == {"m": expected}


@pytest.mark.parametrize("option", ["exclude_unset", "exclude_defaults"])
def test_tags_are_dumped_whatever_is_unset(option):
    result = types.CallToolResult(content=[types.TextContent(text="hi")])
    assert result.model_dump(**{option: True}) == {"content": [{"type": "text", "text": "hi"}]}
    assert result.content[0].model_dump(exclude={"type"}, **{option: True}) == {"text": "hi"}
    assert Log(m=types.PingRequest(id=7)).model_dump(**{option: True}) == {"m": request("ping")}


@pytest.mark.parametrize(
    "frame",
    [
        request("tools/call", {"name": 5}),
        request("tools/call"),
        {"jsonrpc": "2.0", "method": "notifications/progress", "params": {}},
        {"jsonrpc": "2.0", "id": None, "method": "acme/ask"},
        {"jsonrpc": "2.0", "id": 7},
        {"jsonrpc": "2.0", "id": 7, "error": 5},
    ],
)
def test_a_malformed_message_is_no_message_of_another_kind(frame):
    with pytest.raises(ValidationError):
        MESSAGES.validate_python(frame)


def test_a_vendors_method_validates_as_the_base_class():
    assert type(MESSAGES.validate_python(request("acme/ask", {"a": 1}))) is Request


def test_messages_and_results_are_instances_of_what_their_names_say():
    for name, role in tables.ROLES.items():
        if role in ("request", "notification"):
            assert issubclass(getattr(types, name), getattr(types, role.title())), name
    for name in {name for names in tables.RESULTS.values() for name in names}:
        assert issubclass(getattr(types, name), types.Result), name
    assert isinstance(OLD.decode(CALL), types.Request)
    assert issubclass(types.ListTasksResult, types.PaginatedResult)
    assert issubclass(types.TextResourceContents, types.ResourceContents)
    assert issubclass(types.Tool, types.BaseMetadata) and issubclass(types.TextContent, types.Annotated)
    assert not issubclass(types.CallToolResult, types.CacheableResult)


def test_a_result_does_not_inherit_a_field_that_it_never_had():
    assert "result_type" not in types.InitializeResult.model_fields


def test_one_result_is_not_taken_for_another():
    with pytest.raises(ProtocolError, match="expected Result"):
        OLD.encode(Response(id=7, result=types.CallToolResult(content=[])), pending={7: "ping"})


@pytest.mark.parametrize("revision", REVISIONS)
def test_the_class_for_an_error_code_is_an_error(revision):
    message = ErrorResponse(id=7, error=types.MethodNotFoundError(message="no"))
    assert Wire(revision).encode(message)["error"] == message.model_dump()["error"] == {"code": -32601, "message": "no"}


def test_a_class_that_describes_a_plain_value_can_stand_for_it():
    params = types.CallToolRequestParams(name="t", meta=types.RequestMetaObject(progress_token=3))
    assert NEW.dump(params)["_meta"]["progressToken"] == params.meta["progressToken"] == 3
    tool = types.Tool(name="t", input_schema=types.ToolInputSchema(required=["a"]))
    assert OLD.dump(tool)["inputSchema"] == {"type": "object", "required": ["a"]}
    form = {"type": "object", "properties": {"a": types.StringSchema(min_length=1)}}
    ask = types.ElicitRequestFormParams(message="?", requested_schema=form)
    assert OLD.dump(ask) == ask.model_dump()
    assert OLD.dump(ask)["requestedSchema"]["properties"] == {"a": {"type": "string", "minLength": 1}}


def test_a_class_whose_fields_depend_on_the_revision_cannot_hide_in_a_plain_value():
    with pytest.raises(ProtocolError, match="expected a JSON value"):
        OLD.encode(Response(id=7, result={"tool": types.Tool(**TOOL)}))


def capabilities_by_every_route(revision, value):
    built = types.ServerCapabilities()
    for key, member in value.items():
        setattr(built, key, member)
    by_constructor, validated = types.ServerCapabilities(**value), types.ServerCapabilities.model_validate(value)
    return [built, by_constructor, validated, Codec(revision).load("ServerCapabilities", value)]


@pytest.mark.parametrize("revision", REVISIONS)
def test_an_empty_capability_is_true(revision):
    value: dict[str, Any] = {"logging": {}, "completions": {}}
    for capabilities in capabilities_by_every_route(revision, value):
        assert capabilities.logging and capabilities.completions and not capabilities.tools
        assert Codec(revision).dump(capabilities) == capabilities.model_dump() == value
    assert Codec(revision).load("ClientCapabilities", {"sampling": {"tools": {}}}).sampling.tools


@pytest.mark.parametrize(("data", "written"), [(None, {}), (NULL, {"data": None})])
def test_a_dict_for_a_nested_model_tells_none_from_null_as_a_constructor_does(data, written):
    error = {"code": 1, "message": "no"}
    message = ErrorResponse(id=1, error=error | {"data": data})
    assert message.error.data is None
    assert message.model_dump()["error"] == OLD.dump(message)["error"] == error | written
    assert MESSAGES.validate_python(message.model_dump()).model_dump() == message.model_dump()


@pytest.mark.parametrize("call", [{"method": "tools/call"}, {"method": "notifications/progress", "id": 1}])
def test_a_stored_call_of_the_wrong_kind_is_an_error(call):
    with pytest.raises(ValidationError, match=r"is a \w+, not a"):
        MESSAGES.validate_python({"jsonrpc": "2.0", "params": {"name": "tide"}} | call)


@pytest.mark.parametrize(
    ("method", "result"),
    [
        ("ping", {}),
        ("acme/list", {"tools": [TOOL | {"title": "Tide"}]}),
        ("tasks/get", {"taskId": "t", "status": "working", "createdAt": "a", "lastUpdatedAt": "a", "ttl": None}),
        ("tools/list", {"tools": [TOOL]}),
    ],
)
def test_a_stored_result_keeps_its_class_even_if_its_keys_do_not_tell_it(method, result):
    message = Codec("2025-11-25").decode(response(result), pending={7: method})
    stored = MESSAGES.dump_json(message, round_trip=True)
    assert MESSAGES.validate_json(stored) == message
    assert (b"$resultClass" in stored) == (method != "tools/list")
    assert message.model_dump() == response(result)
