"""`translate`, `Connection`, hooks and `revgen check` for protocols of our own."""

import cProfile
import json
from pathlib import Path

import pytest

from revgen.errors import RevgenError
from support.examples import build_example
from support.packages import build_package, revgen, write_project


def record(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


TEXT, NUMBER = {"type": "string"}, {"type": "number"}
DOCUMENTS = {
    "1": record(["name"], name=TEXT, feet=NUMBER, kind={"enum": ["sail"]}),
    "2": record(["name"], name=TEXT, metres=NUMBER, kind={"enum": ["sail", "steam"]}),
}
DOCS = (Path(__file__).parents[1] / "docs/translation.md").read_text(encoding="utf-8")
METRES_TO_FEET = DOCS.partition("```py\n")[2].partition("```")[0]
CONVERT = 'modules = ["conversions.py"]\n[[fields]]\nat = ["*.metres"]\nuntil = "1"\nconvert = "{}"\n'


def rpc(**depth):
    head = {"jsonrpc": {"const": "2.0"}, "id": {"type": ["string", "integer"]}}
    frames = {
        "Call": record(["jsonrpc", "id", "method"], **head, method=TEXT, params={"type": "object"}),
        "Note": record(["jsonrpc", "method"], jsonrpc=head["jsonrpc"], method=TEXT, params={"type": "object"}),
        "Answer": record(["jsonrpc", "id", "result"], **head, result={"type": "object"}),
        "Failure": record(["jsonrpc", "id", "error"], **head, error=ref("Problem")),
    }
    return {
        "$defs": frames
        | {
            "Frame": {"anyOf": [ref(name) for name in frames]},
            "Problem": record(["code", "message"], code={"type": "integer"}, message=TEXT),
            "SoundRequest": record(["method"], method={"const": "sound"}, params=record(place=TEXT)),
            "SoundResult": record(["depth"], depth=NUMBER, **depth),
            "Requests": {"anyOf": [ref("SoundRequest")]},
        }
    }


RPC = {"1": rpc(), "2": rpc(bottom=TEXT)}
RPC_CONFIG = '[envelope]\nmessage = "Frame"\n[methods]\nrequests = { client = "Requests" }\n'
ASK = {"jsonrpc": "2.0", "id": 1, "method": "sound"}
ANSWER = {"jsonrpc": "2.0", "id": 1, "result": {"depth": 4, "bottom": "mud"}}


def check(folder, frames, *arguments):
    (folder / "t.jsonl").write_text("".join(json.dumps(each) + "\n" for each in frames))
    return revgen("check", "-c", folder / "revgen.toml", folder / "t.jsonl", *arguments)


def findings(done):
    return [(each["line"], each["kind"], each["pointer"]) for each in json.loads(done.stdout)["findings"]]


def test_a_document_is_translated_and_checked(tmp_path):
    package = build_package(tmp_path, DOCUMENTS, formatted=True)
    done = package.translate({"name": "Ada", "metres": 4, "x": 1}, source="2", target="1")
    assert (done.frame, [drop.pointer for drop in done.dropped]) == ({"name": "Ada", "x": 1}, ["/metres"])
    with pytest.raises(package.ProtocolError, match='"steam" exists from 2'):
        package.translate(b'{"name": "Ada", "kind": "steam"}', source="2", target="1")
    with pytest.raises(TypeError, match="colour"):
        package.translate({"name": "Ada"}, source="1", target="2", colour="red")
    assert not hasattr(package, "Connection")

    documents = [
        {"name": "Ada", "feet": 9, "metres": 3},
        {"name": 5},
        {"revision": "2", "frame": {"name": "Bo", "feet": 9}},
    ]
    assert findings(check(tmp_path, [*documents, documents[0]], "--revision", "1", "--format", "json")) == [
        (1, "foreign", "/metres"),
        (2, "invalid", "/name"),
        (3, "foreign", "/feet"),
        (4, "foreign", "/metres"),
    ]
    unsure = check(tmp_path, documents)
    assert unsure.exit_code == 2 and "pass --revision" in unsure.stderr


def test_the_conversion_in_the_docs_runs_on_translate_and_on_encode(tmp_path):
    (tmp_path / "conversions.py").write_text(METRES_TO_FEET)
    package = build_package(tmp_path, DOCUMENTS, CONVERT.format("to_feet"))
    done = package.translate({"name": "Ada", "metres": 4}, source="2", target="1")
    assert (done.frame, done.dropped) == ({"name": "Ada", "feet": 4 / 0.3048}, [("/metres", 4, "it became feet")])
    assert package.Codec("1").dump(package.types.Document(name="Ada", metres=4)) == done.frame
    assert package.translate({"name": "Ada", "metres": 4}, source="2", target="2").dropped == []


@pytest.mark.parametrize(
    ("config", "module", "words"),
    [
        (CONVERT.format("to_fet"), METRES_TO_FEET, "/fields/0/convert.*\n.*did you mean 'to_feet'"),
        (CONVERT.format("to feet"), METRES_TO_FEET, "names nothing"),
        (CONVERT.format("to_feet").partition("\n")[2], METRES_TO_FEET, "not among the modules"),
        (CONVERT.format("to_feet"), "def to_feet(:", "conversions.py: is not valid Python"),
        ('modules = ["conversions.py"]\n[hooks]\nadapter = "conversions.x"', "", "/hooks/adapter.*does not define"),
        ('[hooks]\nadapter = "adapter"', "", "names nothing"),
        ('[hooks]\nadapter = ""', "", "names nothing"),
        ('[hooks]\nsession = "conversions.Session"', "", "only a JSON-RPC protocol"),
    ],
)
def test_a_hook_that_does_not_exist_stops_the_build(tmp_path, config, module, words):
    (tmp_path / "conversions.py").write_text(module)
    with pytest.raises(RevgenError, match=words):
        build_package(tmp_path, DOCUMENTS, config)
    assert not (tmp_path / "generated").exists()


def test_a_json_rpc_protocol_with_no_hooks_has_a_connection_and_is_checked(tmp_path):
    package = build_package(tmp_path, RPC, RPC_CONFIG, formatted=True)
    with pytest.raises(ValueError, match="do not tell their revision"):
        package.Connection("server")
    server = package.Connection("server", "1")
    [request] = server.receive(ASK)
    result = package.types.SoundResult(depth=4, bottom="mud")
    assert json.loads(server.send(package.Response(id=request.id, result=result)))["result"] == {"depth": 4}
    [error] = server.receive(ASK | {"params": {"place": 5}})
    assert json.loads(server.reject(error))["error"]["code"] == -32602
    assert package.translate(ANSWER, "2", "1", pending={1: "sound"}).frame["result"] == {"depth": 4}

    assert findings(check(tmp_path, [ASK, ANSWER], "--revision", "1", "--format", "json")) == [
        (2, "foreign", "/result/bottom")
    ]
    assert check(tmp_path, [ASK, ANSWER], "--revision", "2").exit_code == 0
    assert check(tmp_path, [ASK, ANSWER]).exit_code == 2


def test_a_protocol_with_a_tagged_envelope_is_translated_and_checked(data, tmp_path):
    package, _ = build_example("dap", data, tmp_path)
    revgen("generate", "-c", tmp_path / "revgen.toml")  # `check` wants the output as the command lays it out.
    oldest, *_, newest = package.tables.REVISIONS
    event = {"seq": 2, "type": "event", "event": "output", "body": {"output": "a", "locationReference": 4}}
    answer = {"seq": 1, "type": "response", "request_seq": 1, "success": True, "command": "threads", "body": {}}
    assert package.translate(event, newest, oldest).frame == event | {"body": {"output": "a"}}
    assert findings(check(tmp_path, [answer, event], "--revision", oldest, "--format", "json")) == [
        (1, "invalid", "/body/threads"),
        (2, "foreign", "/body/locationReference"),
    ]
    unknown = [answer | {"command": "acme"}, event | {"event": "threads"}]
    done = check(tmp_path, unknown, "--revision", oldest, "--format", "json")
    assert findings(done) == [(1, "unchecked", ""), (2, "unchecked", "")]


def test_check_asks_for_the_package_to_be_generated(tmp_path):
    write_project(tmp_path, DOCUMENTS)
    done = check(tmp_path, [{}])
    assert done.exit_code == 2 and "revgen generate" in done.stderr


def test_a_protocols_own_rules_hold_in_every_front(tmp_path):
    (tmp_path / "rules.py").write_text(DOCS.rpartition("```py\n")[2].partition("```")[0], encoding="utf-8")
    config = 'modules = ["rules.py"]\n' + RPC_CONFIG + '[hooks]\nrules = "rules.rules"\n'
    package, asked = build_package(tmp_path, RPC, config, formatted=True), ASK | {"params": {"place": ""}}
    message = package.Codec("1").decode(asked)
    for refused in (
        lambda: package.Codec("2").decode(asked),
        lambda: package.Codec("2").encode(message),
        lambda: package.translate(asked, "1", "2"),
        lambda: package.Connection("client", "2").send(message),
    ):
        with pytest.raises(package.ProtocolError, match="/params/place: a place needs a name"):
            refused()
    assert findings(check(tmp_path, [asked], "--revision", "2", "--format", "json")) == [
        (1, "invalid", "/params/place")
    ]


def test_a_plain_payload_gets_the_defaults_of_the_config(tmp_path):
    config = RPC_CONFIG + '[[fields]]\nat = ["SoundResult.depth"]\ndefault = 0\n'
    package, result = build_package(tmp_path, RPC, config), {"bottom": "mud"}
    frame = package.Codec("2").dump(package.Response(id=1, result=result), pending={1: "sound"})
    assert (frame["result"], result) == ({"depth": 0, "bottom": "mud"}, {"bottom": "mud"})
    with pytest.raises(package.ProtocolError, match="/result/bottom"):
        package.Codec("2").encode(package.Response(id=1, result={"bottom": 5}), pending={1: "sound"})


def test_the_defaults_of_a_plain_payload_take_no_decoding_of_their_own(tmp_path):
    schema = rpc(casts={"type": "array", "items": ref("Cast")})
    schema["$defs"]["Cast"] = record(["unit"], unit=TEXT, depth=NUMBER)
    package = build_package(tmp_path, {"1": schema}, RPC_CONFIG + '[[fields]]\nat = ["Cast.unit"]\ndefault = "m"\n')
    codec = package.Codec("1")

    def calls_to_write(count):
        reply = package.Response(id=1, result={"depth": 1, "casts": [{"depth": each} for each in range(count)]})
        with cProfile.Profile() as profile:
            frame = codec.dump(reply, pending={1: "sound"})
        assert frame["result"]["casts"] == [{"depth": each, "unit": "m"} for each in range(count)]
        return sum(each.callcount for each in profile.getstats())

    calls_to_write(1)
    assert calls_to_write(200) < 2.1 * calls_to_write(100)
    with pytest.raises(package.ProtocolError, match="/unit: this key is required"):
        codec.load("Cast", {"depth": 1})
