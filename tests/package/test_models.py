"""The version-free models and the surfaces, as ordinary pydantic models."""

import copy
import json
import pickle
from typing import Any

import pytest
from pydantic import BaseModel, ValidationError

from mcp_codec import NULL, Codec, ProtocolError, types, v2025_06_18
from mcp_codec.wire import v2026_07_28 as wire
from support.fresh import run_fresh

pytestmark = pytest.mark.filterwarnings("error")

RESULT = {"content": [{"type": "text", "text": "hi", "annotations": {"priority": 1}}], "isError": False}


def dumps(model):
    """Both bare dumps, which must agree."""
    assert json.dumps(model.model_dump()) == json.dumps(json.loads(model.model_dump_json()))
    return model.model_dump()


def test_importing_types_loads_no_class():
    program = "import sys, mcp_codec.types as t; print('Tool' in dir(t), 'pydantic' in sys.modules)"
    assert run_fresh(program) == "True False"


def test_an_unknown_type_is_an_attribute_error():
    with pytest.raises(AttributeError, match="Tol"):
        types.Tol  # noqa: B018


def test_a_model_is_built_by_attribute_or_wire_key_and_needs_no_tag():
    built = types.CallToolResult(content=[types.TextContent(text="hi", annotations={"priority": 1})], is_error=False)
    assert built == types.CallToolResult.model_validate(RESULT) == Codec("2025-06-18").load("CallToolResult", RESULT)
    assert dumps(built) == RESULT
    assert isinstance(built.content[0], types.ContentBlock)


@pytest.mark.parametrize("wrong", [{"ttl_ms": "5"}, {"ttl_ms": True}, {"ttl_ms": 5.5}, {"next_cursor": 1}])
def test_a_model_coerces_nothing(wrong):
    with pytest.raises(ValidationError):
        types.ListToolsResult(tools=[], **wrong)


def test_a_default_is_read_but_dumped_only_if_set():
    result = types.ListToolsResult(tools=[], next_cursor=None)
    assert (result.ttl_ms, dumps(result)) == (0, {"tools": []})
    result.ttl_ms = 0
    assert dumps(result) == {"tools": [], "ttlMs": 0}


def test_a_legal_null_is_dumped_only_if_set():
    assert dumps(types.CallToolResult(content=[])) == {"content": []}
    assert dumps(types.CallToolResult(content=[], structured_content=NULL))["structuredContent"] is None


def test_numbers_keep_their_form():
    assert types.ListToolsResult(tools=[], ttl_ms=5.0).model_dump_json() == '{"ttlMs":5.0,"tools":[]}'
    assert types.Annotations(priority=1).model_dump_json() == '{"priority":1}'
    assert "null" not in types.CallToolRequestParams(name="a", arguments={"x": float("nan")}).model_dump_json()


def test_dump_options_still_work():
    result = types.CallToolResult(content=[], is_error=True)
    assert result.model_dump(by_alias=False) == {"content": [], "is_error": True}
    assert result.model_dump(exclude={"content"}) == {"isError": True}


def test_an_unknown_key_spelt_like_an_attribute_survives():
    value = {"content": [], "is_error": "vendor"}
    assert dumps(Codec("2025-06-18").load("CallToolResult", value)) == value


def test_a_retired_key_survives_until_its_attribute_is_set():
    value = {"name": "a", "inputSchema": {"type": "object"}, "execution": 1}
    tool = Codec("2026-07-28").load("Tool", value)
    assert dumps(tool) == value
    tool.execution = types.ToolExecution()
    assert (dumps(tool)["execution"], tool.model_extra) == ({}, {"execution": 1})


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_models_copy_and_pickle(clone):
    value = RESULT | {"vendor": None}
    for model in (Codec("2025-06-18").load("CallToolResult", value), v2025_06_18.CallToolResult.model_validate(value)):
        assert clone(model) == model
        assert dumps(clone(model)) == value


def test_models_are_fields_of_a_users_model():
    class Entry(BaseModel):
        request: types.JSONRPCRequest
        block: types.ContentBlock
        exact: v2025_06_18.TextContent
        anything: Any

    text = {"type": "text", "text": "hi"}
    request = types.CallToolRequest(id=1, params=types.CallToolRequestParams(name="a"))
    assert dumps(Entry(request=request, block=text, exact=text, anything=[types.TextContent(text="hi")])) == {
        "request": {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "a"}},
        "block": text,
        "exact": text,
        "anything": [text],
    }


def test_a_users_subclass_keeps_its_kind_and_adds_fields():
    class Signed(types.TextContent):
        author: str = "me"

    assert (Signed.__class_name__, Signed.__layout__) == ("TextContent", types.TextContent.__layout__)
    assert dumps(Signed(text="hi")) == {"type": "text", "text": "hi", "author": "me"}


def test_a_decoded_model_dumps_inside_any_before_its_class_is_built():
    program = f"""
import pydantic_core
from mcp_codec import Codec
result = Codec("2025-06-18").load("CallToolResult", {RESULT!r})
assert not result.__pydantic_complete__
print(pydantic_core.to_json([result]).decode())
"""
    assert json.loads(run_fresh(program)) == [RESULT]


def test_first_use_from_many_threads_is_safe():
    program = f"""
import sys, threading
from concurrent.futures import ThreadPoolExecutor
from mcp_codec import types

sys.setswitchinterval(1e-5)
start = threading.Barrier(12)

def use(n):
    start.wait()
    getattr(types, types.__all__[n * 7])
    if n % 3 == 0:
        from mcp_codec.v2025_06_18 import CallToolResult
        return CallToolResult.model_validate({RESULT!r}).model_dump()
    if n % 3 == 1:
        return types.CallToolResult.model_validate({RESULT!r}).model_dump()
    from mcp_codec import Codec, Response
    return Response(id=1, result=Codec("2025-06-18").load("CallToolResult", {RESULT!r})).model_dump()["result"]

with ThreadPoolExecutor(12) as pool:
    print(list(pool.map(use, range(12))) == [{RESULT!r}] * 12)
"""
    assert run_fresh(program) == "True"


def test_typed_dicts_know_their_optional_keys():
    assert wire.Tool.__required_keys__ == {"name", "inputSchema"}
    assert "$schema" in wire.ToolInputSchema.__optional_keys__


def test_load_takes_a_class_or_a_subclass():
    class Priced(types.Tool):
        price: int

    codec, value = Codec("2025-03-26"), {"name": "a", "inputSchema": {"type": "object"}, "title": "later"}
    assert codec.load(types.Tool, value) == codec.load("Tool", value)
    priced = codec.load(Priced, value | {"price": 3})
    assert (type(priced), priced.price, priced.title) == (Priced, 3, None)
    with pytest.raises(ProtocolError, match=r"^/price: "):
        codec.load(Priced, value)
    with pytest.raises(ProtocolError, match="ResourceLink exists from 2025-06-18"):
        codec.load(types.ResourceLink, {})
    with pytest.raises(TypeError, match="give a class of `types`"):
        codec.load(v2025_06_18.Tool, value)
