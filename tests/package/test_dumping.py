"""What pydantic's own calls make of a model: `model_dump` in each mode, and the JSON Schema of a dump."""

import json
import pickle

import pytest
from pydantic import BaseModel, Field, TypeAdapter, model_serializer

from mcp_codec import NULL, Codec, tables, types, v2025_06_18
from tests.support.wire import TOOL

pytestmark = pytest.mark.filterwarnings("error")


def dumps(model, **options):
    return [
        model.model_dump(**options),
        model.model_dump(mode="json", **options),
        json.loads(model.model_dump_json(**options)),
    ]


def test_every_mode_tells_absent_from_null_at_every_depth():
    block = types.ToolResultContent(tool_use_id="u", content=[types.TextContent(text="t")], structured_content=NULL)
    message = types.SamplingMessage(role="user", content=[block], vendor=None)
    written = {"type": "tool_result", "toolUseId": "u", "content": [{"type": "text", "text": "t"}]}
    assert dumps(message) == [{"role": "user", "content": [written | {"structuredContent": None}], "vendor": None}] * 3


def test_a_filter_reaches_a_nested_model():
    listing = types.ListToolsResult(tools=[TOOL | {"title": "T"}, TOOL | {"title": "T"}])
    assert dumps(listing, exclude={"tools": {0: {"title"}}}) == [{"tools": [TOOL, TOOL | {"title": "T"}]}] * 3


def test_a_dump_shares_no_container_with_its_model():
    listing = types.ListToolsResult(tools=[types.Tool(name="t", input_schema={"required": []}, vendor=[])])
    (tool,) = listing.model_dump()["tools"]
    tool["inputSchema"]["required"].append("a")
    tool["vendor"].append("b")
    assert listing.model_dump() == {"tools": [{"name": "t", "inputSchema": {"required": []}, "vendor": []}]}


def test_a_subclasss_own_condition_for_a_field_holds_and_brings_no_null():
    class Modest(types.Tool):
        title: str | None = Field(default=None, exclude_if=lambda title: title == "best")

    for title, written in (("best", {}), (None, {}), ("good", {"title": "good"})):
        assert dumps(Modest(**TOOL, title=title)) == [TOOL | written] * 3


@pytest.mark.parametrize(
    ("base", "given"),
    [
        (types.Tool, TOOL),
        (types.CallToolResult, {"content": []}),
        (types.ListToolsResult, {"tools": []}),
        (types.PingRequest, {"id": 1}),
        (v2025_06_18.Tool, TOOL),
    ],
)
def test_a_subclasss_own_serializer_adds_what_it_says_and_no_absent_field(base, given):
    class Signed(base):
        @model_serializer(mode="wrap")
        def sign(self, handler):
            return handler(self) | {"_meta": {"by": "me"}}

    assert dumps(Signed(**given)) == [base(**given).model_dump() | {"_meta": {"by": "me"}}] * 3


@pytest.mark.parametrize("revision", tables.REVISIONS)
@pytest.mark.parametrize("mode", ["wrap", "plain"])
def test_a_subclasss_own_serializer_puts_no_null_on_the_wire(revision, mode):
    def wrap(self, handler):
        return handler(self)

    def plain(self):
        return {"content": self.content, "structuredContent": self.structured_content}

    class Own(types.CallToolResult):
        write = model_serializer(mode=mode)(wrap if mode == "wrap" else plain)

    codec = Codec(revision)
    assert codec.dump(Own(content=[])) == codec.dump(types.CallToolResult(content=[]))


def test_the_json_schema_of_a_dump_follows_a_subclasss_own_serializer():
    class Named(types.Tool):
        @model_serializer
        def write(self) -> str:
            return self.name

    assert dumps(Named(**TOOL)) == [TOOL["name"]] * 3
    assert Named.model_json_schema(mode="serialization")["type"] == "string"


@pytest.mark.parametrize("extra", ["forbid", "ignore"])
def test_a_subclass_that_keeps_no_unknown_keys_is_dumped_and_sent(extra):
    class Closed(types.Tool, extra=extra):
        pass

    dropped, listing = [], types.ListToolsResult(tools=[Closed(**TOOL, title="T")])
    assert dumps(listing) == [{"tools": [TOOL | {"title": "T"}]}] * 3
    assert Codec("2024-11-05", on_drop=dropped.append).dump(listing) == {"tools": [TOOL]}
    assert [drop.pointer for drop in dropped] == ["/tools/0/title"]


class Private(types.TextContent):
    secret: str = "pw"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("dump", ["model_dump", "model_dump_json"])
def test_a_subclasss_own_field_does_not_leak_through_a_union(dump):
    block = types.ToolResultContent(tool_use_id="u", content=[Private(text="t")])
    for holder in types.CallToolResult(content=block.content), types.SamplingMessage(role="user", content=[block]):
        for options in {}, {"exclude": {"content": {0: {"meta"}}}}:
            with pytest.raises(ValueError, match="Private adds secret"):
                getattr(holder, dump)(**options)
        for options in {"exclude": {"content"}}, {"exclude": {"content": True}}, {"include": {"meta"}}:
            assert "secret" not in str(getattr(holder, dump)(**options))


@pytest.mark.parametrize("module", [types, v2025_06_18])
def test_the_json_schema_of_a_dump_describes_its_fields(module):
    class Own(BaseModel):
        tools: list[module.Tool]

    nested = Own.model_json_schema(mode="serialization")["$defs"]["Tool"]
    for schema in nested, module.Tool.model_json_schema(mode="serialization"):
        assert sorted(schema["required"]) == ["inputSchema", "name"]
        assert schema["properties"]["name"]["type"] == "string"


def test_a_layout_can_be_pickled_with_a_subclass_that_is_pickled_by_value():
    assert pickle.loads(pickle.dumps(types.Tool.__layout__)).keys["input_schema"] == "inputSchema"


def test_a_serializer_that_holds_a_model_can_be_pickled():
    serializer = pickle.loads(pickle.dumps(TypeAdapter(list[types.Tool]).serializer))
    assert serializer.to_python([types.Tool(**TOOL)], by_alias=True) == [TOOL]
