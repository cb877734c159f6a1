"""A known method's payload, given to `encode` as plain data, is written as its model would be."""

import json
from copy import deepcopy

import pytest

from mcp_codec import Codec, ProtocolError, Request, Response
from tests.support.wire import CACHED, META, NEWEST, OLDER, TOOL, Wire


def written(revision, method, result):
    drops, before = [], deepcopy(result)
    data = Codec(revision, on_drop=drops.append).encode(Response(id=7, result=result), pending={7: method})
    assert result == before
    return json.loads(data)["result"], {drop.pointer: drop.value for drop in drops}


def test_required_fields_of_a_result_are_filled_and_that_is_no_drop():
    assert written(NEWEST, "tools/list", {"tools": [TOOL], "x": 1}) == ({"tools": [TOOL], "x": 1} | CACHED, {})


@pytest.mark.parametrize("params", [None, {"cursor": "c"}])
def test_a_request_gets_the_meta_that_its_revision_requires(params):
    frame = Wire(NEWEST).encode(Request(id=7, method="tools/list", params=params))
    assert frame["params"] == (params or {}) | {"_meta": META}


@pytest.mark.parametrize("revision", OLDER[:3])
@pytest.mark.parametrize(("key", "value"), [("task", {}), ("requestState", "s"), ("inputResponses", {})])
def test_an_essential_field_raises_rather_than_drops(revision, key, value):
    message = Request(id=7, method="tools/call", params={"name": "tide", key: value})
    assert Wire(revision).encode_refusal(message).pointer == f"/params/{key}"


@pytest.mark.parametrize("revision", OLDER)
def test_structured_content_that_cannot_travel_becomes_text(revision):
    result, dropped = written(revision, "tools/call", {"content": [], "structuredContent": [1]})
    assert result == {"content": [{"type": "text", "text": "[1]"}]}
    assert dropped == {"/result/structuredContent": [1]}


def test_later_fields_are_dropped_whatever_their_value_and_reported_where_they_stood():
    listing = {"tools": [TOOL, TOOL | {"title": 5, "icons": None}], "ttlMs": "soon"}
    result, dropped = written("2024-11-05", "tools/list", listing)
    assert result == {"tools": [TOOL, TOOL]}
    assert dropped == {"/result/tools/1/title": 5, "/result/tools/1/icons": None, "/result/ttlMs": "soon"}


@pytest.mark.parametrize(
    ("revision", "result", "at"),
    [
        (NEWEST, CACHED | {"tools": [], "cacheScope": "session"}, "/result/cacheScope"),
        (NEWEST, CACHED | {"tools": [], "resultType": "task"}, "/result/resultType"),
        ("2025-11-25", {"tools": [TOOL | {"title": 5}]}, "/result/tools/0/title"),
        ("2025-11-25", {"tools": [TOOL | {"_meta": 5}]}, "/result/tools/0/_meta"),
        ("2025-11-25", {"tools": [TOOL | {"execution": 5}]}, "/result/tools/0/execution"),
    ],
)
def test_a_wrong_value_raises_even_if_another_revision_would_ignore_it(revision, result, at):
    with pytest.raises(ProtocolError) as caught:
        written(revision, "tools/list", result)
    assert caught.value.pointer == at


@pytest.mark.parametrize("revision", [*OLDER, NEWEST])
def test_a_forgotten_result_is_no_empty_success(revision):
    assert Wire(revision).encode_refusal(Response(id=7, result=None)).pointer == "/result"
