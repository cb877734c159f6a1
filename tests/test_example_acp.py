"""The Agent Client Protocol: JSON-RPC with methods by annotation."""

import json
import shutil
from functools import partial
from pathlib import Path

import acp
import pytest
from acp import schema

from support.examples import build_example, made_up_names, run_guide, type_errors
from support.instances import Instances
from support.mutants import Mutants
from support.packages import lint_findings, revgen
from support.verdicts import Judge

REVISIONS = ["0.6.3", "0.10.8", "1.21.0", "2.0.0-alpha.3"]
SENDERS = {"agent": ["client"], "client": ["agent"], "protocol": ["agent", "client"]}


@pytest.fixture(scope="module")
def built(data, tmp_path_factory):
    return build_example("acp", data, tmp_path_factory.mktemp("acp"))


@pytest.fixture(scope="module")
def package(built):
    return built[0]


def call(method, params, **more):
    return {"jsonrpc": "2.0", **more, "method": method, "params": params}


@pytest.mark.parametrize("revision", REVISIONS)
def test_every_definition_agrees_with_jsonschema(built, revision):
    package, schemas = built
    judge, oracle, mutants = Judge(package, revision), Instances(schemas[revision]), Mutants(schemas.values())
    root = {"anyOf": schemas[revision]["anyOf"]}
    for name, part in {**{name: name for name in oracle.definitions}, "Document": root}.items():
        for value in oracle.valid(part, 20 if part is root else 3):
            for each in (value, *mutants.of(value, 4)):
                assert judge.fault_as(name, each, partial(oracle.accepts, part)) is None, (name, each)


@pytest.mark.parametrize("revision", REVISIONS)
def test_every_method_is_held_to_its_own_definition(built, revision):
    package, schemas = built
    judge, oracle, mutants = (
        Judge(package, revision, ["/result"]),
        Instances(schemas[revision]),
        Mutants(schemas.values()),
    )
    annotated = {name: each for name, each in oracle.definitions.items() if "x-method" in each}
    assert {each["x-method"] for each in annotated.values()} == set().union(*package.tables.METHODS[revision].values())
    for name, definition in annotated.items():
        method, side = definition["x-method"], definition["x-side"]
        key, sender = ("result", side) if name.endswith("Response") else ("params", SENDERS[side][0])
        frame = {"jsonrpc": "2.0"} | ({} if name.endswith("Notification") else {"id": 7})
        frame |= {"method": method} if key == "params" else {}
        setting = {"sender": sender, "pending": {7: method}}

        def valid(each, name=name, key=key):
            return key not in each or oracle.accepts(name, each[key])

        for value in oracle.valid(name, 3):
            for payload in (value, *mutants.of(value, 6)):
                fault = judge.fault(
                    frame | {key: payload},
                    lambda codec, each, setting=setting: codec.decode(json.dumps(each), **setting),
                    lambda codec, message: json.loads(codec.encode(message)),
                    valid,
                )
                assert fault is None, (name, payload)


def test_messages_built_by_the_official_package_decode(package):
    def wire(model):
        return model.model_dump(mode="json", by_alias=True, exclude_none=True)

    codec, types = package.Codec("1.21.0", strict=True), package.types
    blocks = [
        schema.TextContentBlock(type="text", text="hi"),
        schema.ImageContentBlock(type="image", data="aGk=", mime_type="image/png"),
        schema.ResourceContentBlock(type="resource_link", name="a", uri="file:///a"),
    ]
    requests = {
        "initialize": acp.InitializeRequest(protocol_version=acp.PROTOCOL_VERSION),
        "session/new": acp.NewSessionRequest(cwd="/project", mcp_servers=[]),
        "session/prompt": acp.PromptRequest(session_id="s", prompt=blocks),
    }
    for method, params in requests.items():
        frame = call(method, wire(params), id=1)
        message = codec.decode(json.dumps(frame), sender="client")
        assert type(message.params).__name__ == type(params).__name__
        assert codec.dump(message) == frame
    assert [type(each) for each in message.params.prompt] == [types.TextContent, types.ImageContent, types.ResourceLink]

    edit = schema.FileEditToolCallContent(type="diff", path="/a", new_text="new")
    step = schema.PlanEntry(content="step", priority="high", status="pending")
    updates = {
        types.SessionUpdateAgentMessageChunk: schema.AgentMessageChunk(content=blocks[0]),
        types.ToolCall: schema.ToolCallStart(tool_call_id="t", title="Edit", kind="edit", content=[edit]),
        types.SessionUpdateToolCallUpdate: schema.ToolCallProgress(tool_call_id="t", status="completed"),
        types.Plan: schema.AgentPlanUpdate(entries=[step]),
    }
    for expected, update in updates.items():
        frame = call("session/update", wire(acp.SessionNotification(session_id="s", update=update)))
        message = codec.decode(json.dumps(frame), sender="agent")
        assert type(message.params.update) is expected
        assert codec.dump(message) == frame

    answer = {"jsonrpc": "2.0", "id": 1, "result": wire(acp.PromptResponse(stop_reason="end_turn"))}
    assert codec.decode(answer, sender="agent", pending={1: "session/prompt"}).result.stop_reason == "end_turn"
    failure = {"jsonrpc": "2.0", "id": 1, "error": acp.RequestError.method_not_found("x").to_error_obj()}
    assert codec.decode(failure).error.code == package.error_codes.METHOD_NOT_FOUND


@pytest.mark.parametrize("revision", REVISIONS)
def test_one_hand_built_message_serves_every_revision(package, revision):
    types, codec = package.types, package.Codec(revision)
    block = types.TextContent(text="hi")
    message = types.PromptRequestMessage(id=1, params=types.PromptRequest(session_id="s", prompt=[block]))
    assert isinstance(message, package.Request)
    wanted = {"type": "text", "text": "hi"}
    assert codec.dump(message) == call("session/prompt", {"sessionId": "s", "prompt": [wanted]}, id=1)
    assert codec.dump(block) == wanted


def test_a_method_is_sent_by_the_side_that_does_not_handle_it(package):
    codec, cancel = package.Codec("1.21.0"), call("session/cancel", {"sessionId": "s"})
    assert isinstance(codec.decode(cancel, sender="client"), package.Notification)
    with pytest.raises(package.ProtocolError, match="is not sent by the agent"):
        codec.decode(cancel, sender="agent")
    for sender in ("agent", "client"):
        assert codec.decode(call("$/cancel_request", {"requestId": 3}), sender=sender).params.request_id == 3


def test_an_extension_method_keeps_plain_params(package):
    message = package.Codec("0.10.8").decode(call("_vendor/x", {"sessionId": 5}, id=1))
    assert (type(message), message.params) == (package.Request, {"sessionId": 5})


def test_a_request_with_a_null_id_is_refused(package):
    with pytest.raises(package.ProtocolError, match="/id"):
        package.Codec("1.21.0").decode(call("session/new", {"cwd": "/", "mcpServers": []}, id=None))


def test_batches_exist_only_where_the_schema_has_them(package):
    batch = [call("session/cancel", {"sessionId": "s"})]
    assert package.Codec("2.0.0-alpha.3").decode(batch)[0].params.session_id == "s"
    for revision, frames in (("1.21.0", batch), ("2.0.0-alpha.3", [])):
        with pytest.raises(package.ProtocolError, match="batch"):
            package.Codec(revision).decode(frames)


def test_a_retired_variant_is_not_mistaken_for_the_catch_all_that_came_later(package):
    assert package.tables.TYPE_REVISIONS["McpServerSse"] == tuple(REVISIONS[:3])
    assert package.tables.TYPE_REVISIONS["McpServerOther"] == tuple(REVISIONS[3:])


def test_the_guides_example_runs(package):
    assert run_guide(package)["prompt"].session_id == "s1"


def test_the_package_passes_ruff(package):
    assert lint_findings(package) == ""


def test_no_name_is_numbered(package):
    assert made_up_names(package) == []


def test_check_audits_a_transcript_though_a_renamed_type_has_retired_fields(package, data, tmp_path, monkeypatch):
    monkeypatch.setenv("REVGEN_MIRROR", str(data / "schemas"))
    config = Path(shutil.copy(Path(package.__file__).parents[2] / "revgen.toml", tmp_path))
    config.write_text(config.read_text().replace('"acp_codec"', '"checked_acp_codec"'))
    frames = [call("session/cancel", {"sessionId": "s"}), call("session/cancel", {"sessionId": 5})]
    (tmp_path / "frames.jsonl").write_text("\n".join(map(json.dumps, frames)))
    assert revgen("generate", "-c", config).exit_code == 0
    done = revgen("check", "-c", config, "--revision", "1.21.0", tmp_path / "frames.jsonl")
    assert (done.exit_code, done.stdout.count("/params/sessionId")) == (1, 1)


def test_the_package_passes_the_strict_type_checker(package):
    program = """
from acp_codec import Codec, types

match Codec("1.21.0").decode(b""):
    case types.PromptRequestMessage(params=params):
        texts: list[str] = [each.text for each in params.prompt if isinstance(each, types.TextContent)]
"""
    assert type_errors(package, program) == ""


@pytest.mark.parametrize("revision", REVISIONS)
def test_null_for_an_empty_result_is_tolerated(package, revision):
    frame, dropped, method = {"jsonrpc": "2.0", "id": 1, "result": None}, [], {1: "session/set_mode"}
    if "session/set_mode" not in package.tables.METHODS[revision]["client"]:
        method = {1: "session/close"}
    codec = package.Codec(revision, on_drop=dropped.append)
    assert codec.dump(codec.decode(frame, pending=method))["result"] == {}
    assert [each.pointer for each in dropped] == ["/result"]
    with pytest.raises(package.ProtocolError, match=r"^/result: null is not allowed"):
        package.Codec(revision, strict=True).decode(frame, pending=method)
    with pytest.raises(package.ProtocolError, match=r"^/result: expected an object"):
        codec.decode(frame, pending={1: "session/new"})
