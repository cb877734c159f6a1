"""The three ways of declaring methods, on small protocols of our own."""

import pytest

from revgen.errors import RevgenError
from support.lowering import INTEGER, TEXT, aligned, const, record, ref
from support.packages import build_package

LISTED = {
    "Calls": {"anyOf": [ref("AddRequest")]},
    "AddRequest": record(method=const("add"), params=record(n=INTEGER)),
    "AddResult": record(sum=INTEGER),
}
LISTED_CONFIG = '[envelope]\n[methods]\nrequests = { client = "Calls" }\n'

ANNOTATED = {
    "AddRequest": record(n=INTEGER) | {"x-call": "add", "x-by": "server"},
    "AddResult": {"oneOf": [record(sum=INTEGER, ok=const(1)), record(ok=const(0))], "x-call": "add"},
    "Tick": record("note") | {"x-call": "tick", "x-by": "client"},
}
ANNOTATED_CONFIG = """
[envelope]
[methods.annotations]
method = "x-call"
side = "x-by"
senders = { server = ["client"], client = ["server"] }
"""

TAGGED = {
    "Ask": record("with", "op", t=const("ask"), n=INTEGER),
    "Tell": record("with", "op", t=const("tell")),
    "Answer": record("op", "result", t=const("answer"), to=INTEGER, ok={"type": "boolean"}),
    "Failure": {"allOf": [ref("Answer"), record(why=TEXT)]},
    "EchoRequest": {"allOf": [ref("Ask"), record(op=const("echo"))]},
    "EchoResult": {"allOf": [ref("Answer"), record(result=TEXT)]},
}
TAGGED_CONFIG = """
[envelope.tagged]
tag = "t"
success = "ok"
request = { definition = "Ask", sender = "client", id = "n", method = "op", params = "with" }
notification = { definition = "Tell", sender = "server", method = "op", params = "with" }
response = { definition = "Answer", id = "to", method = "op", result = "result" }
error = { definition = "Failure", error = "why" }
"""


def test_a_schema_without_an_envelope_gets_json_rpcs_own(tmp_path):
    package = build_package(tmp_path, {"1": {"$defs": LISTED}}, LISTED_CONFIG)
    codec, frame = package.Codec("1", strict=True), {"jsonrpc": "2.0", "id": 1, "method": "add", "params": {"n": 2}}
    assert codec.decode(frame, sender="client").params.n == 2
    assert codec.decode({"jsonrpc": "2.0", "id": 1, "result": {"sum": 2}}, pending={1: "add"}).result.sum == 2
    assert codec.dump(package.ErrorResponse(id=1, error={"code": 1, "message": "no"}))["jsonrpc"] == "2.0"
    for bad in (frame | {"jsonrpc": "1.0"}, frame | {"id": None}, [frame]):
        with pytest.raises(package.ProtocolError):
            codec.decode(bad)


def test_annotations_give_each_method_a_message_of_its_own(tmp_path):
    config = ANNOTATED_CONFIG + '[names.types]\nAddRequest = "Sum"\nTickMessage = "Beat"'
    package = build_package(tmp_path, {"1": {"$defs": ANNOTATED}}, config)
    codec, types = package.Codec("1", strict=True), package.types
    assert package.tables.METHODS["1"] == {"client": {"add"}, "server": {"tick"}}
    assert codec.dump(types.SumMessage(id=1, params=types.Sum(n=2)))["method"] == "add"
    # Params may be left out only where nothing in them is required.
    assert type(codec.decode({"jsonrpc": "2.0", "method": "tick"})) is types.Beat
    with pytest.raises(package.ProtocolError, match="/params: this key is required"):
        codec.decode({"jsonrpc": "2.0", "id": 1, "method": "add"})
    answer = {"jsonrpc": "2.0", "id": 1, "result": {"ok": 0}}
    assert codec.dump(codec.decode(answer, pending={1: "add"})) == answer


def test_a_tagged_envelope_may_call_its_parts_anything(tmp_path):
    package = build_package(tmp_path, {"1": {"$defs": TAGGED}}, TAGGED_CONFIG)
    codec = package.Codec("1", strict=True)
    asked = codec.decode({"t": "ask", "n": 4, "op": "echo", "with": "hi"}, sender="client")
    assert (type(asked), asked.id, asked.method, asked.params) == (package.types.EchoRequest, 4, "echo", "hi")
    for method in ("echo", "vendor"):
        frame = {"t": "answer", "to": 4, "ok": True, "op": method, "result": "hi"}
        assert (codec.decode(frame).result, codec.dump(codec.decode(frame))) == ("hi", frame)
    assert codec.decode({"t": "answer", "to": 4, "ok": False, "why": "no"}).error == "no"


@pytest.mark.parametrize(
    ("definitions", "config", "pointer"),
    [
        (LISTED, LISTED_CONFIG.replace("Calls", "Cals"), "/methods/requests/client"),
        (LISTED, LISTED_CONFIG.replace("Calls", "AddResult"), "/methods/requests/client"),
        (LISTED, LISTED_CONFIG.replace("[envelope]", ""), "/methods"),
        (LISTED, LISTED_CONFIG.replace("[envelope]", '[envelope]\nmessage = "Frame"'), "/envelope/message"),
        (LISTED, LISTED_CONFIG.replace("[envelope]", '[envelope]\nmessage = "Calls"'), "/envelope/message"),
        (LISTED, LISTED_CONFIG.replace("[envelope]", '[envelope]\nresult_tag = "knd"'), "/envelope/result_tag"),
        (LISTED, LISTED_CONFIG + 'result_suffix = "Reply"', "/methods/results"),
        (LISTED, LISTED_CONFIG + 'results = { add = ["AddResult", "Typo"] }', "/methods/results/add"),
        (LISTED, LISTED_CONFIG + 'results = { ad = ["AddResult"] }', "/methods/results/ad"),
        (LISTED, LISTED_CONFIG + 'senders = { ad = ["client"] }', "/methods/senders/ad"),
        (LISTED, LISTED_CONFIG + 'senders = { add = ["clint"] }', "/methods/senders/add"),
        (ANNOTATED, ANNOTATED_CONFIG.replace("x-call", "x-cal"), "/methods/annotations/method"),
        (ANNOTATED, ANNOTATED_CONFIG.replace("x-by", "x-b"), "/methods/annotations/side"),
        (ANNOTATED, ANNOTATED_CONFIG.replace("{ server", "{ servr"), "/methods/annotations/senders"),
        (ANNOTATED, ANNOTATED_CONFIG + '[methods]\nresult_suffix = "Reply"', "/methods/result_suffix"),
        (ANNOTATED, ANNOTATED_CONFIG + '[methods]\nrequests = { client = "Tick" }', "/methods"),
        (TAGGED, TAGGED_CONFIG.replace('"Tell"', '"Tel"'), "/envelope/tagged/notification/definition"),
        (TAGGED, TAGGED_CONFIG.replace('"to"', '"too"'), "/envelope/tagged/response/id"),
        (TAGGED, TAGGED_CONFIG.replace('"ok"', '"okay"'), "/envelope/tagged/success"),
        (TAGGED, TAGGED_CONFIG.replace('"t"', '"op"'), "/envelope/tagged/tag"),
        (TAGGED | {"Echoed": {"allOf": [ref("Tell"), record(op=const("echo"))]}}, TAGGED_CONFIG, "/methods"),
    ],
    ids=lambda each: each if isinstance(each, str) and each.startswith("/") else "",
)
def test_a_mistake_in_the_config_is_an_error_at_its_key(definitions, config, pointer):
    with pytest.raises(RevgenError) as caught:
        aligned({"$defs": definitions}, config=config)
    assert (caught.value.file, caught.value.pointer) == ("revgen.toml", pointer)
