"""MCP's tasks extension: against its official schema, against its text, and where it is not enabled."""

import json
import pickle
import re

import pytest
from pydantic import TypeAdapter

from mcp_codec import Codec, Connection, Message, ProtocolError, Rejected, Request, Response, tables, translate, types
from mcp_codec.extensions import tasks
from support.fresh import run_fresh
from support.instances import Instances
from support.mutants import Mutants
from support.oracle import corrected_schema

NEW, OLD = "2026-07-28", "2025-11-25"
ON = {"extensions": [tasks.NAME]}
CAPABILITIES = "io.modelcontextprotocol/clientCapabilities"
SUBSCRIPTION = "io.modelcontextprotocol/subscriptionId"
UNDECLARED = {"io.modelcontextprotocol/protocolVersion": NEW, CAPABILITIES: {}}
DECLARED = UNDECLARED | {CAPABILITIES: {"extensions": {tasks.NAME: {}}}}
TASK = {"taskId": "t", "createdAt": "noon", "lastUpdatedAt": "noon", "ttlMs": None}
CREATED = {"resultType": "task", "status": "working", **TASK}


def request(method, meta=DECLARED, id=1, **params):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": {"_meta": meta, **params}}


def response(result):
    return {"jsonrpc": "2.0", "id": 1, "result": result}


def listen(**wanted):
    params = types.SubscriptionsListenRequestParams(notifications=tasks.SubscriptionFilter(**wanted))
    return types.SubscriptionsListenRequest(id=1, params=params)


@pytest.fixture(scope="module")
def official(data):
    """The extension's schema. Its copies of the protocol's definitions get the protocol's errata."""
    schema = json.loads((data / "schemas/mcp-tasks/draft/schema.json").read_bytes())
    schema["$defs"] |= {name: corrected_schema(data, NEW)["$defs"][name] for name in ("ElicitResult", "JSONValue")}
    for definition in schema["$defs"].values():
        definition.pop("$schema", None)
    return schema


@pytest.mark.parametrize(
    ("name", "answers"),
    [
        *((name, None) for name in ("GetTaskRequest", "UpdateTaskRequest", "CancelTaskRequest")),
        ("TaskStatusNotification", None),
        ("GetTaskResult", "tasks/get"),
        ("UpdateTaskResult", "tasks/update"),
        ("CancelTaskResult", "tasks/cancel"),
        ("CreateTaskResult", "tools/call"),
    ],
)
def test_frames_get_the_verdict_of_jsonschema_and_come_back_the_same(official, name, answers):
    instances, mutants, codec = Instances(official), Mutants([official]), Codec(NEW, strict=True, **ON)
    verdicts = []
    for valid in instances.valid(name, 15):
        for value in (valid, *mutants.of(valid, 15)):
            if answers:
                frame = response(value)
            elif isinstance(value, dict) and (value.get("method"), "id" in value) == (valid["method"], "id" in valid):
                frame = value
                if "id" in value and isinstance(value.get("params"), dict):
                    frame = value | {"params": value["params"] | {"_meta": DECLARED}}
            else:
                continue  # It has become another message.
            verdicts.append(instances.accepts(name, value))
            if not verdicts[-1]:
                with pytest.raises(ProtocolError):
                    codec.decode(frame, pending={1: answers})
                continue
            message = codec.decode(frame, pending={1: answers})
            assert type(message.result if answers else message).__module__.startswith(tasks.__name__)
            assert json.loads(codec.encode(message, pending={1: answers})) == frame
    assert verdicts.count(True) >= 15 and verdicts.count(False) >= 15


def test_the_examples_of_the_text_are_read(data):
    text = (data / "schemas/mcp-tasks/draft/tasks.md").read_text(encoding="utf-8")
    frames = [json.loads(each) for each in re.findall(r"^```json\n(.*?)^```", text, re.M | re.S)]
    assert len(frames) > 15
    for frame in frames:
        result = frame.get("result", {})
        asked = "tools/call" if result.get("resultType") == "task" else "tasks/get" if "taskId" in result else None
        if "method" in frame and "id" in frame:
            frame["params"]["_meta"] = DECLARED
        pending = {frame.get("id"): asked or "tasks/update"}
        assert translate(frame, NEW, NEW, pending=pending, strict=True, **ON).frame == frame


def test_a_task_holds_the_protocols_own_classes():
    form = {"message": "Name?", "requestedSchema": {"type": "object", "properties": {}}}
    asking = {"inputRequests": {"name": {"method": "elicitation/create", "params": form}}}
    frame = response({"resultType": "complete", "status": "input_required", **TASK, **asking})
    result = Codec(NEW, **ON).decode(frame, "server", {1: "tasks/get"}).result
    assert isinstance(result, tasks.InputRequiredTaskResult) and isinstance(result, tasks.Task)
    assert type(result.input_requests["name"]) is types.ElicitRequest
    assert pickle.loads(pickle.dumps(result)) == result == type(result).model_validate(result.model_dump())
    update = request("tasks/update", taskId="t", inputResponses={"name": {"action": "accept", "content": {"x": 0.5}}})
    assert type(Codec(NEW, **ON).decode(update).params.input_responses["name"]) is types.ElicitResult


def test_no_time_limit_is_null_and_an_absent_option_is_no_key():
    created = tasks.CreateTaskResult(status="working", status_message=None, poll_interval_ms=None, **TASK)
    assert json.loads(Codec(NEW, **ON).encode(Response(id=1, result=created))) == response(CREATED)


def test_a_task_without_a_time_to_live_is_not_given_that_of_a_cache():
    lacking = {key: value for key, value in CREATED.items() if key != "ttlMs"}
    with pytest.raises(ProtocolError, match="/result/ttlMs: this key is required"):
        Codec(NEW, **ON).decode(response(lacking), "server", {1: "tools/call"})


@pytest.mark.parametrize(("result", "method"), [({}, "tasks/cancel"), ({"status": "working", **TASK}, "tasks/get")])
def test_a_result_without_its_type_is_tolerated_as_complete(result, method):
    codec = Codec(NEW, **ON)
    message = codec.decode(response(result), pending={1: method})
    assert codec.dump(message) == response(result | {"resultType": "complete"})
    with pytest.raises(ProtocolError, match="/result/resultType"):
        Codec(NEW, strict=True, **ON).decode(response(result), pending={1: method})


def test_plain_payloads_are_checked_too():
    codec = Codec(NEW, **ON)
    assert codec.dump(Response(id=1, result=CREATED), pending={1: "tools/call"}) == response(CREATED)
    assert codec.dump(Response(id=1, result={}), pending={1: "tasks/cancel"}) == response({"resultType": "complete"})
    assert codec.dump(Request(id=1, method="tasks/get", params={"taskId": "t"})) == request("tasks/get", taskId="t")
    with pytest.raises(ProtocolError, match="/result/status"):
        codec.encode(Response(id=1, result=CREATED | {"status": "idle"}), pending={1: "tools/call"})
    with pytest.raises(ProtocolError, match="/params/taskId"):
        codec.encode(Request(id=1, method="tasks/get", params={"taskId": 5}))


def test_a_plain_task_needs_no_pending_request():
    assert Codec(NEW, **ON).dump(Response(id=1, result=CREATED)) == response(CREATED)
    with pytest.raises(ProtocolError, match="/result/status"):
        Codec(NEW, **ON).encode(Response(id=1, result=CREATED | {"status": "idle"}))


@pytest.mark.parametrize(
    "message",
    [
        tasks.GetTaskRequest(id=1, params=tasks.GetTaskRequestParams(task_id="t")),
        tasks.TaskStatusNotification(params=tasks.WorkingTaskParams(**TASK)),
        Response(id=1, result=tasks.CreateTaskResult(**CREATED)),
        Response(id=1, result=tasks.CancelTaskResult()),
    ],
)
def test_a_stored_message_is_reloaded_as_it_was(message):
    codec, messages = Codec(NEW, **ON), TypeAdapter(Message)
    stored = messages.dump_json(message, round_trip=True)
    for reloaded in (messages.validate_json(stored), type(message).model_validate_json(stored)):
        assert reloaded == message
        assert codec.encode(reloaded) == codec.encode(message)


def test_only_a_tool_call_is_answered_by_a_task():
    codec = Codec(NEW, **ON)
    with pytest.raises(ProtocolError, match="/result"):
        codec.decode(response(CREATED), "server", {1: "prompts/get"})
    with pytest.raises(ProtocolError, match="/result"):
        codec.encode(Response(id=1, result=tasks.CreateTaskResult(**CREATED)), "server", {1: "prompts/get"})
    usual = codec.decode(response({"resultType": "complete", "content": []}), "server", {1: "tools/call"})
    assert type(usual.result) is types.CallToolResult


@pytest.mark.parametrize(
    ("method", "sender"), [("tasks/list", "client"), ("tasks/result", "client"), ("tasks/get", "server")]
)
def test_what_the_extension_lacks_is_not_found(method, sender):
    with pytest.raises(ProtocolError) as caught:
        Codec(NEW, **ON).decode(request(method, taskId="t"), sender)
    assert caught.value.code == -32601


@pytest.mark.parametrize(
    "frame",
    [
        request("tasks/get", UNDECLARED, taskId="t"),
        request("tasks/cancel", UNDECLARED, taskId="t"),
        request("tasks/update", UNDECLARED, taskId="t", inputResponses={}),
        request("subscriptions/listen", UNDECLARED, notifications={"taskIds": ["t"]}),
    ],
)
def test_a_request_that_does_not_declare_the_extension_is_told_so(frame):
    server = Connection("server", **ON)
    [refused] = server.receive(frame)
    error = json.loads(server.reject(refused))["error"]
    assert (error["code"], error["data"]) == (-32021, {"requiredCapabilities": {"extensions": {tasks.NAME: {}}}})
    with pytest.raises(ProtocolError) as caught:
        Codec(NEW, **ON).decode(frame)
    assert (caught.value.code, caught.value.data) == (error["code"], error["data"])


def test_writing_declares_the_extension_and_leaves_the_callers_data_alone():
    meta = {CAPABILITIES: {"extensions": {"com.example/other": {}}}}
    message = tasks.GetTaskRequest(id=1, params=tasks.GetTaskRequestParams(task_id="t", meta=meta))
    written = Codec(NEW, **ON).dump(message)["params"]["_meta"]
    assert list(written[CAPABILITIES]["extensions"]) == ["com.example/other", tasks.NAME]
    assert message.params.meta == {CAPABILITIES: {"extensions": {"com.example/other": {}}}}


def test_a_task_answers_only_the_request_that_declared_the_extension():
    server, answer = Connection("server", **ON), Response(id=1, result=tasks.CreateTaskResult(**CREATED))
    server.receive(request("tools/call", name="build"))
    assert json.loads(server.send(answer)) == response(CREATED)
    server.receive(request("tools/call", UNDECLARED, name="build"))
    for each in (answer, Response(id=1, result=CREATED)):
        with pytest.raises(ProtocolError, match="a task answers only a request that has"):
            server.send(each)
    assert server.send(Response(id=1, result=types.CallToolResult(content=[])))


def test_a_subscription_carries_only_the_tasks_that_it_asked_for():
    client, server = Connection("client", NEW, **ON), Connection("server", **ON)
    [asked] = server.receive(client.send(listen(task_ids=["t"], tools_list_changed=True)))
    wanted, meta = asked.params.notifications, {SUBSCRIPTION: 1}
    assert (type(wanted), wanted.task_ids, wanted.model_extra) == (tasks.SubscriptionFilter, ["t"], {})
    params = types.SubscriptionsAcknowledgedNotificationParams(notifications=wanted, meta=meta)
    [agreed] = client.receive(server.send(types.SubscriptionsAcknowledgedNotification(params=params)))
    assert agreed.params.notifications == tasks.SubscriptionFilter(task_ids=["t"], tools_list_changed=True)
    [told] = client.receive(
        server.send(tasks.TaskStatusNotification(params=tasks.WorkingTaskParams(meta=meta, **TASK)))
    )
    assert told.params.status == "working"
    with pytest.raises(ProtocolError, match='did not ask for the task "other"'):
        server.send(
            tasks.TaskStatusNotification(params=tasks.WorkingTaskParams(meta=meta, **TASK | {"taskId": "other"}))
        )


def test_task_ids_are_checked_only_where_the_extension_is_enabled():
    frame = request("subscriptions/listen", notifications={"taskIds": [5]})
    unchecked = Codec(NEW, strict=True).decode(frame)
    assert type(unchecked.params.notifications) is types.SubscriptionFilter
    assert Codec(NEW).dump(unchecked) == frame
    for attempt in (lambda codec: codec.decode(frame), lambda codec: codec.encode(unchecked)):
        with pytest.raises(ProtocolError, match="/params/notifications/taskIds/0: expected a string"):
            attempt(Codec(NEW, **ON))


def test_null_for_task_ids_is_tolerated_like_any_other():
    frame, dropped = request("subscriptions/listen", notifications={"taskIds": None}), []
    codec = Codec(NEW, on_drop=dropped.append, **ON)
    assert codec.dump(codec.decode(frame))["params"]["notifications"] == {}
    assert [each.pointer for each in dropped] == ["/params/notifications/taskIds"]
    assert codec.dump(listen(task_ids=None))["params"]["notifications"] == {}


def test_task_ids_do_not_reach_a_connection_without_the_extension():
    [received] = Connection("server", **ON).receive(
        Codec(NEW, **ON).encode(listen(task_ids=["t"], tools_list_changed=True))
    )
    dropped = []
    sent = json.loads(Connection("client", NEW, on_drop=dropped.append).send(received))
    assert sent["params"]["notifications"] == {"toolsListChanged": True}
    assert [(each.pointer, each.value) for each in dropped] == [("/params/notifications/taskIds", ["t"])]
    assert received.params.notifications.task_ids == ["t"]


@pytest.mark.parametrize(
    "message",
    [
        tasks.GetTaskRequest(id=1, params=tasks.GetTaskRequestParams(task_id="t")),
        tasks.TaskStatusNotification(params=tasks.WorkingTaskParams(**TASK)),
        Response(id=1, result=tasks.CreateTaskResult(**CREATED)),
    ],
)
def test_its_messages_are_refused_where_it_does_not_apply(message):
    with pytest.raises(ProtocolError, match=f'needs "{tasks.NAME}" among the extensions'):
        Codec(NEW).encode(message)
    with pytest.raises(ProtocolError, match=r"from 2026-07-28|not tasks\.GetTaskRequest"):
        Codec(OLD, **ON).encode(message)


def test_the_two_designs_of_tasks_are_not_taken_for_each_other():
    old = {"jsonrpc": "2.0", "id": 1, "method": "tasks/get", "params": {"taskId": "t"}}
    assert type(Codec(OLD, **ON).decode(old)) is types.GetTaskRequest
    with pytest.raises(ProtocolError, match=r"is tasks\.GetTaskRequest here, not GetTaskRequest"):
        translate(old, OLD, NEW, **ON)
    with pytest.raises(ProtocolError, match=r"is GetTaskRequest here, not tasks\.GetTaskRequest"):
        translate(request("tasks/get", taskId="t"), NEW, OLD, **ON)
    with pytest.raises(ProtocolError):
        translate(response(CREATED), NEW, OLD, "server", {1: "tools/call"}, **ON)


def test_the_options_of_translate_apply_to_its_messages_too():
    gateway = {"name": "gateway", "version": "1"}
    frame = request("tasks/update", taskId="t", inputResponses={})
    meta = translate(frame, NEW, NEW, client_info=gateway, client_capabilities={}, **ON).frame["params"]["_meta"]
    assert meta == DECLARED | {"io.modelcontextprotocol/clientInfo": gateway}
    told = {"jsonrpc": "2.0", "method": "notifications/tasks", "params": {"status": "working", **TASK}}
    assert translate(told, NEW, NEW, subscription_id=7, **ON).frame["params"]["_meta"] == {SUBSCRIPTION: 7}


def test_enabling_it_changes_no_other_codec():
    before = repr(vars(tables))
    Codec(NEW, **ON).decode(request("tasks/get", taskId="t"))
    assert repr(vars(tables)) == before
    [refused] = Connection("server").receive(request("tasks/get", taskId="t"))
    assert isinstance(refused, Rejected) and refused.code == -32601
    plain = Connection("server", extension_methods={"tasks/get"}, extension_results={"task"})
    assert type(plain.receive(request("tasks/get", UNDECLARED, taskId=5))[0]) is Request
    plain.receive(request("tools/call", UNDECLARED, id=2, name="build"))
    assert plain.send(Response(id=2, result={"resultType": "task"}))


def test_nothing_of_an_extension_is_imported_unasked():
    code = f"""
        import sys
        from mcp_codec import Connection, Response, types
        server = Connection("server")
        server.receive({request("tools/call", name="build")})
        server.send(Response(id=1, result=types.CallToolResult(content=[])))
        print([name for name in sys.modules if ".extensions" in name or name == "mcp_codec._tasks"])
    """
    assert run_fresh(code) == "[]"


def test_each_class_says_what_it_is():
    classes = [each for name in tasks.__all__ if isinstance(each := getattr(tasks, name), type)]
    documented = [each for each in classes if hasattr(each, "__layout__")]
    assert len(documented) > 25
    assert [each for each in documented if each.__doc__.startswith("Revisions")] == []


def test_a_misspelt_extension_is_refused():
    with pytest.raises(ValueError, match=f"no extension 'tasks': it has '{tasks.NAME}'"):
        Codec(NEW, extensions=["tasks"])
    assert Codec(NEW, extensions=None, extension_methods=None).revision == NEW
    with pytest.raises(TypeError, match="not as one string"):
        Connection("server", extensions=tasks.NAME)
