"""The Debug Adapter Protocol: a tagged envelope."""

import json
import subprocess
import sys
import threading
from functools import partial

import pytest
from pydantic import TypeAdapter

from support.examples import build_example, made_up_names, run_guide, type_errors
from support.instances import Instances
from support.mutants import Mutants
from support.packages import lint_findings
from support.verdicts import Judge

REVISIONS = ["1.40.0", "1.51.0", "1.65.0", "1.71.0"]


@pytest.fixture(scope="module")
def built(data, tmp_path_factory):
    return build_example("dap", data, tmp_path_factory.mktemp("dap"))


@pytest.fixture(scope="module")
def package(built):
    return built[0]


def request(command, **more):
    return {"seq": 1, "type": "request", "command": command, **more}


def response(command, **more):
    return {"seq": 2, "type": "response", "request_seq": 1, "success": True, "command": command, **more}


@pytest.mark.parametrize("revision", REVISIONS)
def test_every_definition_agrees_with_jsonschema(built, revision):
    package, schemas = built
    judge, oracle, mutants = Judge(package, revision, ["/seq"]), Instances(schemas[revision]), Mutants(schemas.values())
    for name in oracle.definitions:
        for value in oracle.valid(name, 2) if name != "RestartArguments" else [{}, {"arguments": {}}]:
            for each in (value, *mutants.of(value, 3)):
                if name != "ErrorResponse" or (isinstance(each, dict) and "body" in each):
                    assert judge.fault_as(name, each, partial(oracle.accepts, name)) is None, (name, each)


@pytest.mark.parametrize("revision", REVISIONS)
def test_every_frame_is_held_to_the_definition_of_its_command_or_event(built, revision):
    package, schemas = built
    judge, oracle, mutants = Judge(package, revision, ["/seq"]), Instances(schemas[revision]), Mutants(schemas.values())
    kinds = ("Request", "Response", "Event")
    for name in [each for each in oracle.definitions if each.endswith(kinds) and each not in (*kinds, "ErrorResponse")]:
        fixed = {}
        if name.endswith("Response"):
            fixed = {"success": True, "command": oracle.valid(name.replace("Response", "Request"), 1)[0]["command"]}
        for value in (each | fixed for each in oracle.valid(name, 2)):
            assert type(judge.strict.decode(value)).__name__ == name
            route = [(key, value.get(key)) for key in ("type", "command", "event", "success")]
            for frame in (value, *mutants.of(value, 5)):
                if isinstance(frame, dict) and all(frame.get(key) == held for key, held in route):
                    fault = judge.fault(
                        frame,
                        lambda codec, each: codec.decode(json.dumps(each)),
                        lambda codec, message: json.loads(codec.encode(message)),
                        partial(oracle.accepts, name),
                    )
                    assert fault is None, frame


class Adapter:
    """A real debugpy adapter: a child process, over its standard streams."""

    def __init__(self, process, codec):
        self.process, self.codec, self.received = process, codec, []

    def send(self, message):
        body = self.codec.encode(message, sender="client")
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def wait_for(self, kind):
        while True:
            size = int(self.process.stdout.readline().partition(b":")[2])
            self.process.stdout.readline()
            body = self.process.stdout.read(size)
            self.received.append(message := self.codec.decode(body, sender="adapter"))
            assert self.codec.dump(message).items() >= json.loads(body).items()
            if isinstance(message, kind):
                return message


def test_a_real_debugpy_adapter_is_understood(package, tmp_path):
    types = package.types
    command = [sys.executable, "-m", "debugpy.adapter"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=tmp_path) as process:
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        try:
            adapter = Adapter(process, package.Codec("1.71.0"))
            arguments = types.InitializeRequestArguments(adapter_id="test", supports_run_in_terminal_request=True)
            adapter.send(types.InitializeRequest(seq=1, arguments=arguments))
            answer = adapter.wait_for(package.Response)
            assert (type(answer), answer.id, answer.method) == (types.InitializeResponse, 1, "initialize")
            assert answer.result.supports_configuration_done_request is True

            adapter.send(types.ThreadsRequest(seq=2))
            refusal = adapter.wait_for(package.ErrorResponse)
            assert (refusal.id, refusal.method, type(refusal.error)) == (2, "threads", str)

            # The adapter asks its client to start the program, which this one never does.
            launch = {"program": str(tmp_path / "program.py"), "console": "integratedTerminal"}
            adapter.send(package.Request(seq=3, command="launch", arguments=launch))
            reverse = adapter.wait_for(package.Request)
            assert type(reverse) is types.RunInTerminalRequest
            assert launch["program"] in reverse.params.args
            assert types.OutputEvent in map(type, adapter.received)
        finally:
            watchdog.cancel()
            process.kill()


def test_a_response_needs_no_pending_request_but_may_not_contradict_one(package):
    codec, frame = package.Codec("1.71.0"), response("threads", body={"threads": [{"id": 1, "name": "main"}]})
    assert codec.decode(frame).result.threads[0].name == "main"
    assert codec.decode(frame, pending={1: "threads"}).id == 1
    with pytest.raises(package.ProtocolError, match='/command: the pending request 1 is "next"'):
        codec.decode(frame, pending={1: "next"})


def test_a_hand_built_response_knows_its_command_and_success(package):
    codec, types = package.Codec("1.40.0"), package.types
    assert codec.dump(types.NextResponse(seq=2, request_seq=1)) == response("next")
    failure = package.ErrorResponse(seq=2, request_seq=1, command="next", message="no")
    assert codec.dump(failure) == response("next", success=False, message="no", body={})


def test_a_failure_is_not_held_to_the_body_of_its_command(package):
    frame = response("threads", success=False, message="no")
    assert type(package.Codec("1.71.0").decode(frame)) is package.ErrorResponse
    with pytest.raises(package.ProtocolError, match="/body"):
        package.Codec("1.71.0", strict=True).decode(frame)


def test_reverse_requests_go_the_other_way(package):
    codec, asked = package.Codec("1.71.0"), request("runInTerminal", arguments={"cwd": "/", "args": []})
    answered = response("runInTerminal", body={})
    assert codec.decode(asked, sender="adapter").method == codec.decode(answered, sender="client").method
    for frame, sender in ((asked, "client"), (answered, "adapter"), (request("threads"), "adapter")):
        with pytest.raises(package.ProtocolError, match=f"by the {sender}"):
            codec.decode(frame, sender=sender)


def test_a_later_command_is_refused_unless_it_is_registered(package):
    frame = request("writeMemory", arguments={"memoryReference": "m", "data": ""})
    typed = package.Codec("1.71.0").decode(frame)
    for attempt in (partial(package.Codec("1.40.0").decode, frame), partial(package.Codec("1.40.0").encode, typed)):
        with pytest.raises(package.ProtocolError, match=r"exists from 1\.51\.0") as caught:
            attempt()
        assert caught.value.code == -32601
    assert package.Codec("1.40.0", extension_methods=["writeMemory"]).decode(frame).params == frame["arguments"]


@pytest.mark.parametrize(
    "frame",
    [request("output", arguments=[1]), response("vendor", body=None), {"seq": 1, "type": "event", "event": "next"}],
)
def test_a_vendor_message_passes_even_if_another_kind_has_its_name(package, frame):
    codec = package.Codec("1.71.0", strict=True)
    assert type(message := codec.decode(frame)) in (package.Request, package.Response, package.Notification)
    assert codec.dump(message) == frame


@pytest.mark.parametrize(
    ("frame", "pointer", "code"),
    [
        ([request("threads")], "", -32600),
        ({"seq": 1}, "/type", -32600),
        (request("threads", type=["request"]), "/type", -32600),
        (request({}), "/command", -32600),
        (response("next", success=1), "/success", -32600),
        (request("next", arguments={"threadId": "1"}), "/arguments/threadId", -32602),
        (response("threads", body={}), "/body/threads", -32603),
    ],
)
def test_a_bad_frame_is_refused_at_its_fault(package, frame, pointer, code):
    with pytest.raises(package.ProtocolError) as caught:
        package.Codec("1.71.0").decode(frame)
    assert (caught.value.pointer, caught.value.code) == (pointer, code)


def test_a_plain_payload_of_a_known_command_is_checked_on_encode(package):
    with pytest.raises(package.ProtocolError, match="/arguments/threadId"):
        package.Codec("1.71.0").encode(package.Request(seq=1, command="next", arguments={}))


def test_translating_down_reports_the_later_fields(package):
    done = package.translate(request("next", arguments={"threadId": 1, "singleThread": True}), "1.71.0", "1.40.0")
    assert done.frame == request("next", arguments={"threadId": 1})
    assert [each.pointer for each in done.dropped] == ["/arguments/singleThread"]


def test_the_guides_example_runs(package):
    assert run_guide(package)["answer"].success is True


def test_the_package_passes_ruff(package):
    assert lint_findings(package) == ""


def test_no_name_is_numbered(package):
    assert made_up_names(package) == []


def test_the_package_passes_the_strict_type_checker(package):
    program = """
from dap_codec import Codec, types

match Codec("1.71.0").decode(b""):
    case types.ThreadsResponse(id=asked, result=result):
        names: dict[int, str] = {asked: each.name for each in result.threads}
"""
    assert type_errors(package, program) == ""


@pytest.mark.parametrize(
    "frame",
    [
        {"seq": 0, "type": "event", "event": "initialized"},
        {"seq": 0, "type": "response", "request_seq": 3, "command": "next", "success": True},
        {"seq": 0, "type": "response", "request_seq": 3, "command": "vendor", "success": True},
    ],
)
def test_an_adapter_that_numbers_everything_0_is_tolerated(package, frame):
    done = package.translate(frame, "1.71.0", "1.71.0")
    assert (done.frame, [each.pointer for each in done.dropped]) == (frame | {"seq": 1}, ["/seq"])
    with pytest.raises(package.ProtocolError, match=r"^/seq: "):
        package.Codec("1.71.0", strict=True).decode(frame)


@pytest.mark.parametrize(
    "frame",
    [
        {"seq": 0, "type": "request", "command": "threads"},
        {"seq": 1, "type": "response", "request_seq": 0, "command": "next", "success": True},
        {"seq": 1, "type": "request", "command": "restart", "arguments": {"arguments": {"program": "a.py"}}},
    ],
)
def test_what_the_errata_allow_passes_unchanged(package, frame):
    assert package.translate(frame, "1.71.0", "1.71.0").frame == frame


def test_a_stored_message_is_reloaded_as_its_own_class(package):
    adapter, head = TypeAdapter(package.Message), {"seq": 2, "type": "response", "request_seq": 1, "command": "threads"}
    for frame in (head | {"success": True, "body": {"threads": []}}, head | {"success": False, "body": {}}):
        message = package.Codec("1.71.0").decode(frame)
        assert adapter.validate_json(adapter.dump_json(message)) == message
    with pytest.raises(ValueError, match="threads"):
        adapter.validate_python(head | {"success": True, "body": {}})
