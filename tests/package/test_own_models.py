"""A user's own models for a vendor's methods and results."""

import json
from datetime import date
from typing import Any, Literal

import pytest
from pydantic import BaseModel, ConfigDict, Field

from mcp_codec import Codec, Connection, Extension, Notification, ProtocolError, Request, Response, translate, types
from mcp_codec.extensions import tasks

NEW, OLD = "2026-07-28", "2025-03-26"
META = {"io.modelcontextprotocol/protocolVersion": NEW, "io.modelcontextprotocol/clientCapabilities": {"roots": {}}}
SEARCH = {1: "acme/search"}


class Range(BaseModel):
    kind: Literal["range"] = "range"
    start: date | None = None
    end: date | None


class Query(BaseModel):
    text: str
    max_hits: int | None = Field(default=None, alias="maxHits")
    within: list[Range] | None = None
    hints: dict[str, Any] | None = None


class Hits(BaseModel):
    urls: list[str]
    tool: types.Tool | None = None


class Closed(BaseModel):
    model_config = ConfigDict(extra="forbid")
    count: int = 0


class Deferred(BaseModel):
    ticket: str


class Page(types.Result):
    number: int
    note: str | None = None


class PageParams(types.RequestParams):
    number: int


class Moved(types.Result):
    result_type: Literal["acme/moved"] = "acme/moved"
    to: str


ACME = Extension(
    requests={"acme/search": (Query, Hits), "acme/count": (Closed, Closed), "acme/page": (PageParams, Page)},
    notifications={"acme/indexed": Closed},
    results={"acme/deferred": Deferred, "acme/moved": Moved},
)
ON = {"extensions": [ACME]}


def request(params, method="acme/search"):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def response(result):
    return {"jsonrpc": "2.0", "id": 1, "result": result}


@pytest.mark.parametrize("revision", [OLD, NEW])
def test_an_exchange_is_typed_at_both_ends(revision):
    client, server = (Connection(side, revision, extensions=[ACME, tasks.NAME]) for side in ("client", "server"))
    [asked] = server.receive(client.send(Request(id=1, method="acme/search", params=Query(text="owls", maxHits=3))))
    assert (type(asked.params), asked.params.max_hits) == (Query, 3)
    [answer] = client.receive(server.send(Response(id=1, result=Hits(urls=["a"]))))
    assert (type(answer.result), answer.result.urls) == (Hits, ["a"])
    [told] = client.receive(server.send(Notification(method="acme/indexed")))
    assert told.params.count == 0


def test_an_absent_option_is_no_key_and_a_meant_null_is_sent():
    query = Query(text="a", maxHits=None, within=[Range(end=None), Range(end=date(2026, 1, 2))], hints={"x": None})
    within = [{"kind": "range", "end": None}, {"kind": "range", "end": "2026-01-02"}]
    frame = Codec(OLD, **ON).dump(Request(id=1, method="acme/search", params=query))
    assert frame == request({"text": "a", "within": within, "hints": {"x": None}})
    assert Codec(OLD, **ON).decode(frame).params.within[1].end == date(2026, 1, 2)


@pytest.mark.parametrize(
    ("params", "pointer"),
    [
        ({}, "/params/text"),
        ({"text": "a", "maxHits": "3"}, "/params/maxHits"),
        ({"text": "a", "within": [{"end": "soon"}]}, "/params/within/0/end"),
    ],
)
def test_a_bad_payload_is_refused_both_ways_at_its_place(params, pointer):
    codec = Codec(OLD, **ON)
    for attempt in (lambda: codec.decode(request(params)), lambda: codec.encode(Request(**request(params)))):
        with pytest.raises(ProtocolError) as caught:
            attempt()
        assert (caught.value.code, caught.value.pointer) == (-32602, pointer)


def test_a_model_that_was_spoilt_or_is_another_methods_is_not_sent():
    spoilt = Hits(urls=[])
    spoilt.urls = [5]
    for result in (spoilt, Closed()):
        with pytest.raises(ProtocolError, match="/result/urls"):
            Codec(OLD, **ON).encode(Response(id=1, result=result), pending=SEARCH)
    with pytest.raises(ProtocolError, match="/result/urls"):
        Codec(OLD, **ON).encode(Response(id=1, result=spoilt))


def test_unknown_keys_and_meta_survive_a_relay():
    frame = request({"_meta": META, "text": "a", "new": 1, "within": [{"kind": "range", "end": None, "zone": "UTC"}]})
    [received] = Connection("server", **ON).receive(frame)
    assert received.params.model_extra == {"_meta": META, "new": 1}
    assert json.loads(Connection("client", NEW, **ON).relay(received, NEW)) == frame


def test_a_model_that_forbids_unknown_keys_still_takes_the_protocols():
    codec = Codec(NEW, **ON)
    assert codec.decode(request({"_meta": META, "count": 2}, "acme/count")).params.count == 2
    assert codec.decode(response({"resultType": "complete", "count": 2}), pending={1: "acme/count"}).result.count == 2
    with pytest.raises(ProtocolError, match="/params/cont"):
        codec.decode(request({"_meta": META, "cont": 2}, "acme/count"))


def test_translation_adapts_a_typed_payload_as_it_does_a_plain_one():
    cases = [
        (request({"_meta": META, "text": "a", "maxHits": None, "within": [{"end": None}]}), NEW, OLD),
        (request({"text": "a"}), OLD, NEW),
        (response({"resultType": "complete", "urls": []}), NEW, OLD),
        (response({"urls": []}), OLD, NEW),
    ]
    for frame, source, target in cases:
        typed, plain = (translate(frame, source, target, pending=SEARCH, **options) for options in (ON, {}))
        assert (typed.frame, typed.dropped) == (plain.frame, plain.dropped)


def test_a_later_field_of_the_protocols_class_does_not_leak_from_inside_a_model():
    tool, dropped = types.Tool(name="a", title="A", input_schema={"type": "object"}), []
    frame = Codec(OLD, on_drop=dropped.append, **ON).dump(Response(id=1, result=Hits(urls=[], tool=tool)))
    assert frame["result"]["tool"] == {"name": "a", "inputSchema": {"type": "object"}}
    assert [each.pointer for each in dropped] == ["/result/tool/title"]


@pytest.mark.parametrize("revision", [OLD, NEW])
def test_a_model_may_extend_the_protocols_params_and_result(revision):
    codec, pending = Codec(revision, **ON), {1: "acme/page"}
    asked = codec.decode(codec.encode(Request(id=1, method="acme/page", params=PageParams(number=2))))
    assert (type(asked.params), asked.params.number, asked.params.meta is None) == (PageParams, 2, revision == OLD)
    answer = Response(id=1, result=Page(number=2, result_type="complete"))
    frame = codec.dump(answer, pending=pending)
    assert frame == response({"number": 2} | ({"resultType": "complete"} if revision == NEW else {}))
    assert type(codec.decode(frame, pending=pending).result) is Page


def test_the_tag_that_a_model_inherits_cannot_fail_a_revision_without_tags():
    frame = response({"number": 2, "resultType": 5})
    assert Codec(OLD, **ON).decode(frame, pending={1: "acme/page"}).result.number == 2


@pytest.mark.parametrize(("result", "tag"), [(Deferred(ticket="a"), "acme/deferred"), (Moved(to="b"), "acme/moved")])
def test_a_tagged_result_answers_any_request_where_results_have_tags(result, tag):
    codec, pending = Codec(NEW, **ON), {1: "tools/call"}
    frame = codec.dump(Response(id=1, result=result), pending=pending)
    assert frame == response({"resultType": tag, **result.model_dump()})
    assert type(codec.decode(frame, pending=pending).result) is type(result)
    assert translate(frame, NEW, NEW, pending=pending, **ON).frame == frame
    with pytest.raises(ProtocolError, match="this key is required"):
        codec.decode(response({"resultType": tag}), pending=pending)
    with pytest.raises(ProtocolError, match="exists from 2026-07-28"):
        Codec(OLD, **ON).encode(Response(id=1, result=result))
    with pytest.raises(ProtocolError):
        translate(frame, NEW, OLD, pending=pending, **ON)


def test_each_member_of_a_batch_is_typed():
    codec = Codec(OLD, **ON)
    batch = [types.PingRequest(id=2), Request(id=1, method="acme/search", params=Query(text="a"))]
    assert codec.decode(codec.encode(batch))[1].params.text == "a"
    with pytest.raises(ProtocolError, match="/1/params/text"):
        codec.decode([codec.dump(batch[0]), request({})])


def test_a_revision_that_has_the_method_keeps_its_own_class():
    own = Extension(requests={"ping": (Closed, Closed)})
    assert type(Codec(OLD, extensions=[own]).decode(request({}, "ping"))) is types.PingRequest
    assert type(Codec(NEW, extensions=[own]).decode(request({"_meta": META}, "ping")).params) is Closed


def test_a_codec_without_the_extension_reads_dicts_and_refuses_the_models():
    Codec(OLD, **ON).decode(request({"text": "a"}))
    assert Codec(OLD).decode(request({"text": 5})).params == {"text": 5}
    with pytest.raises(ProtocolError, match="Query"):
        Codec(OLD).encode(Request(id=1, method="acme/search", params=Query(text="a")))


def test_a_wrong_registration_says_what_is_wrong():
    with pytest.raises(TypeError, match="needs two models"):
        Extension(requests={"acme/search": Query})
    with pytest.raises(TypeError, match="needs a subclass of pydantic's BaseModel"):
        Extension(notifications={"acme/indexed": dict})
    with pytest.raises(ValueError, match="the protocol's own method"):
        Codec(NEW, extensions=[Extension(requests={"tools/call": (Query, Hits)})])
    with pytest.raises(ValueError, match="two of these extensions"):
        Codec(NEW, extensions=[ACME, Extension(notifications={"acme/indexed": Query})])
    with pytest.raises(ValueError, match="already marked"):
        Extension(results={"acme/a": Deferred, "acme/b": Deferred})
    for tag in ("complete", "input_required", "task"):
        with pytest.raises(ValueError, match="one of the protocol's own results"):
            Codec(NEW, extensions=[tasks.NAME, Extension(results={tag: Deferred})])
