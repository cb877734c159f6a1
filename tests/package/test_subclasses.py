"""A codec sends the fields of a user's subclass where `model_dump` writes them."""

from datetime import date
from typing import Any

import pytest
from pydantic import Field

from mcp_codec import Codec, Connection, Request, Response, types
from tests.support.wire import COMPLETE, NEWEST, TOOL, Wire, request


class Traced(types.CallToolResult):
    trace: Any = Field(default="t", alias="x-trace")
    day: date = date(2026, 1, 2)
    secret: str = Field(default="s", exclude=True)


SENT = {"content": [], "x-trace": "t", "day": "2026-01-02"}


def test_a_results_own_fields_are_sent_by_every_route():
    result, codec, server = Traced(content=[], other=1), Codec(NEWEST), Connection("server", "2025-06-18")
    server.receive(request("tools/call", {"name": "tide"}))
    sent = server.send(Response(id=7, result=result))
    assert Codec("2025-06-18").decode(sent, pending={7: "tools/call"}).result.model_dump() == SENT | {"other": 1}
    assert Wire(NEWEST).encode(Response(id=7, result=result))["result"] == SENT | COMPLETE | {"other": 1}
    assert codec.dump(result) == codec.dump(result, "CallToolResult") == SENT | COMPLETE | {"other": 1}
    assert type(result) is Traced and result.model_extra == {"other": 1}


def test_what_a_subclass_loses_is_reported_in_its_place():
    wire = Wire("2025-06-18")
    assert wire.encode(Response(id=7, result=Traced(content=[], result_type="complete")))["result"] == SENT
    assert wire.dropped == {"/result/resultType": "complete"}


@pytest.mark.parametrize("value", [float("nan"), object(), "\ud800"], ids=["nan", "object", "surrogate"])
def test_an_own_field_that_is_not_json_is_refused(value):
    error = Wire(NEWEST).encode_refusal(Response(id=7, result=Traced(content=[], trace=value)))
    assert error.pointer.startswith("/result")


def test_a_messages_own_fields_are_sent_unless_they_change_its_kind():
    class Routed(Request):
        hop: int = 1

    class Confused(Response):
        method: str = "ping"

    wire = Wire("2025-06-18")
    assert wire.encode(Routed(id=7, method="acme/ask")) == request("acme/ask") | {"hop": 1}
    wire.encode_refusal(Confused(id=7, result=types.Result()))


def test_within_another_model_a_subclass_is_written_as_the_declared_class():
    class Registered(types.Tool):
        run: Any = print

    listing = types.ListToolsResult(tools=[Registered(**TOOL)])
    assert Codec("2025-06-18").dump(listing) == listing.model_dump() == {"tools": [TOOL]}
