"""A codec sends the fields of a user's subclass where `model_dump` writes them."""

from datetime import date
from typing import Any

import pytest
from pydantic import Field, SecretStr, field_serializer

from mcp_codec import Codec, Connection, ProtocolError, Request, Response, types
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


class Dry(types.CallToolRequestParams):
    dry_run: bool | None = Field(default=None, alias="dryRun")


def test_a_nested_subclasss_own_field_neither_vanishes_nor_leaks():
    message = types.CallToolRequest(id=7, params=Dry(name="rm", dry_run=True))
    error = Wire("2025-06-18").encode_refusal(message)
    assert error.pointer == "/params" and "Dry adds dryRun" in str(error)
    with pytest.raises(ValueError, match="Dry adds dryRun"):
        message.model_dump()
    unset = types.CallToolRequest(id=7, params=Dry(name="rm"))
    assert Wire("2025-06-18").encode(unset) == unset.model_dump() == request("tools/call", {"name": "rm"})


def test_a_nested_subclass_may_keep_its_fields_back_or_send_them():
    class Registered(types.Tool):
        run: Any = Field(default=print, exclude=True)

    class Priced(Registered, send_own_fields=True):
        price: int = 3
        note: str | None = None

    listing = types.ListToolsResult(tools=[Registered(**TOOL), Priced(**TOOL)])
    assert Codec("2025-06-18").dump(listing) == listing.model_dump() == {"tools": [TOOL, TOOL | {"price": 3}]}


def test_being_given_at_the_top_too_does_not_let_a_nested_instance_send_its_fields():
    class Signed(types.TextContent):
        author: str = "me"

    block = Signed(text="hi")
    assert Codec(NEWEST).dump([block] * 2) == [{"type": "text", "text": "hi", "author": "me"}] * 2
    assert Wire(NEWEST).encode_refusal(Response(id=7, result=types.CallToolResult(content=[block])))
    with pytest.raises(ProtocolError, match=r"^/1/content/0: Signed adds author"):
        Codec(NEWEST).dump([block, types.CallToolResult(content=[block])])


class Quiet(types.TextContent):
    meta: dict[str, Any] | None = Field(default=None, exclude=True)


class Masked(types.TextContent):
    @field_serializer("text")
    def _mask(self, text):
        return "***"

    @field_serializer("meta")
    def _mask_values(self, meta):
        return meta and dict.fromkeys(meta, "***")


class Typed(types.TextContent):
    text: SecretStr


class Censored(types.CallToolResult):
    @field_serializer("content")
    def _first_only(self, content):
        return content[:1]


@pytest.mark.parametrize(
    ("result", "block"),
    [
        (types.CallToolResult(content=[Quiet(text="hi", meta={"key": "s3"})]), {"text": "hi"}),
        (types.CallToolResult(content=[Masked(text="s3", meta={"k": "s3"})]), {"text": "***", "_meta": {"k": "***"}}),
        (types.CallToolResult(content=[Typed(text=SecretStr("s3"))]), {"text": "**********"}),
        (Censored(content=[Masked(text="s3"), types.TextContent(text="s3")]), {"text": "***"}),
    ],
)
def test_what_a_subclass_excludes_or_masks_is_not_sent_at_any_depth(result, block):
    message, sent = Response(id=7, result=result), {"content": [{"type": "text"} | block]}
    assert Wire("2025-06-18").encode(message)["result"] == message.model_dump(mode="json")["result"] == sent
    assert Codec("2025-06-18").dump(result.content[0]) == sent["content"][0]


def test_a_subclass_may_give_an_inherited_field_another_default():
    class Failure(types.CallToolResult):
        is_error: bool = True

    assert Codec("2025-06-18").dump(Failure(content=[])) == Failure(content=[]).model_dump()
    assert Failure(content=[]).model_dump() == {"content": [], "isError": True}


def test_a_substitute_holds_nothing_that_the_subclass_hides():
    class Link(types.ResourceLink):
        uri: SecretStr
        description: str | None = Field(default=None, exclude=True)

    class Audio(types.AudioContent):
        @field_serializer("data")
        def silence(self, data):
            return "AAAA"

    class Priced(types.ResourceLink):
        price: int = 3

    codec = Codec("2024-11-05", substitute=True)
    link, audio = Link(name="a", uri=SecretStr("x:y"), description="mine"), Audio(data="mine", mime_type="audio/wav")
    text, blob = codec.dump(types.CallToolResult(content=[link, audio]))["content"]
    assert (text["text"], blob["resource"]["blob"]) == ("a: **********", "AAAA")
    assert codec.dump(types.PromptMessage(role="user", content=link))["content"] == text
    with pytest.raises(ProtocolError, match="/content/0: Priced adds price"):
        codec.dump(types.CallToolResult(content=[Priced(name="a", uri="x:y")]))


def test_a_masked_block_does_not_count_as_holding_the_structured_content():
    class Masked(types.TextContent):
        @field_serializer("text")
        def mask(self, text):
            return "***"

    result = types.CallToolResult(content=[Masked(text="[1]")], structured_content=[1])
    assert [each["text"] for each in Codec("2025-06-18").dump(result)["content"]] == ["***", "[1]"]


def test_a_class_for_a_plain_value_sends_its_own_fields_only_if_it_says_so():
    class Private(types.RequestMetaObject):
        token: str = "mine"

    class Public(types.RequestMetaObject, send_own_fields=True):
        token: SecretStr = SecretStr("mine")

    codec = Codec("2025-06-18")
    with pytest.raises(ValueError, match="Private adds token"):
        types.PaginatedRequestParams(meta=Private())
    with pytest.raises(ProtocolError, match="/params/_meta: Private adds token"):
        codec.dump(Request(id=1, method="tools/list", params={"_meta": Private()}))
    assert codec.dump(types.PaginatedRequestParams(meta=Public())) == {"_meta": {"token": "**********"}}
