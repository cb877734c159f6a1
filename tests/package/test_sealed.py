"""A large tool result is encoded from the JSON that `ToolOutput` wrote, unless anyone could have changed it."""

import copy
import json
import pickle
from typing import Any

import pytest
from pydantic import BaseModel

from mcp_codec import Codec, Limits, ProtocolError, Response, tables, types
from mcp_codec.structured import ToolOutput

OUTPUT = ToolOutput(dict[str, Any])
NEWEST = Codec(tables.REVISIONS[-1])


def rows(label='é"\\'):
    return {f"{label}{index}": [index, 0.5, None] for index in range(100)}


def by_hand(value):
    text = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=value)


class Holder(BaseModel):
    typed: types.CallToolResult
    untyped: Any


@pytest.mark.parametrize("pending", [None, {1: "tools/call"}])
@pytest.mark.parametrize("revision", tables.REVISIONS)
def test_it_encodes_and_reports_as_a_result_built_by_hand_does(revision, pending):
    def sent(result):
        dropped = []
        codec = Codec(revision, on_drop=dropped.append)
        return [codec.encode(Response(id=1, result=result), pending=pending) for _ in range(2)], dropped

    assert sent(OUTPUT.result(rows())) == sent(by_hand(rows()))


def test_encoding_does_not_look_at_the_value_again():
    result = OUTPUT.result(rows())
    object.__getattribute__(result, "__dict__")["structured_content"].clear()
    assert json.loads(NEWEST.encode(Response(id=1, result=result)))["result"]["structuredContent"] == rows()


@pytest.mark.parametrize(
    "use",
    [
        repr,
        dict,
        copy.copy,
        copy.deepcopy,
        lambda result: result,
        lambda result: pickle.loads(pickle.dumps(result)),
        lambda result: result.model_dump_json(),
        lambda result: NEWEST.dump(Response(id=1, result=result)),
        lambda result: Response(id=1, result=result).model_dump(),
        lambda result: Holder(typed=result, untyped=result).model_dump_json(),
    ],
)
def test_it_behaves_as_an_ordinary_model(use):
    assert use(OUTPUT.result(rows())) == use(by_hand(rows()))
    assert use(by_hand(rows())) == use(OUTPUT.result(rows()))


def test_a_change_after_encoding_is_sent_and_checked():
    message = Response(id=1, result=OUTPUT.result(rows()))
    NEWEST.encode(message)
    message.result.structured_content["added"] = 1
    assert json.loads(NEWEST.encode(message))["result"]["structuredContent"] == rows() | {"added": 1}
    message.result.structured_content["added"] = float("nan")
    with pytest.raises(ProtocolError, match=r"^/result/structuredContent/added: "):
        NEWEST.encode(message)


def test_an_assignment_is_sent():
    result = OUTPUT.result(rows())
    result.structured_content = {"other": 1}
    assert json.loads(NEWEST.encode(Response(id=1, result=result)))["result"]["structuredContent"] == {"other": 1}


@pytest.mark.parametrize("added", [{"huge": 10**4400}, {"deep": [[[[[[[[0]]]]]]]]}, {"long": "x" * 20_000}])
def test_the_limits_hold(added):
    limits = Limits(max_bytes=30_000, max_depth=8 if "deep" in added else 200)
    with pytest.raises(ProtocolError, match=r"digits|max_depth|max_bytes"):
        Codec(NEWEST.revision, limits=limits).encode(Response(id=1, result=OUTPUT.result(rows() | added)))
