"""What pydantic's own calls make of a model: `model_dump` in each mode, and the JSON Schema of a dump."""

import json
import pickle

import pytest
from pydantic import BaseModel, Field, TypeAdapter, model_serializer
from pydantic_core import SchemaSerializer

from mcp_codec import NULL, types, v2025_06_18
from mcp_codec._runtime.models.dumping import already_dumped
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


def test_pydantic_does_not_copy_a_finished_dump_in_python_mode():
    data = {"a": [1]}
    assert SchemaSerializer(already_dumped()).to_python(data) is data


def test_a_subclasss_own_condition_for_a_field_holds_and_brings_no_null():
    class Modest(types.Tool):
        title: str | None = Field(default=None, exclude_if=lambda title: title == "best")

    for title, written in (("best", {}), (None, {}), ("good", {"title": "good"})):
        assert dumps(Modest(**TOOL, title=title)) == [TOOL | written] * 3


def test_a_subclasss_own_serializer_is_handed_no_null_for_an_absent_field():
    class Loud(types.Tool):
        @model_serializer(mode="wrap")
        def shout(self, handler):
            return handler(self) | {"name": self.name.upper()}

    assert dumps(Loud(**TOOL)) == [TOOL | {"name": TOOL["name"].upper()}] * 3


@pytest.mark.parametrize("module", [types, v2025_06_18])
def test_the_json_schema_of_a_dump_describes_its_fields(module):
    class Own(BaseModel):
        tools: list[module.Tool]

    nested = Own.model_json_schema(mode="serialization")["$defs"]["Tool"]
    for schema in nested, module.Tool.model_json_schema(mode="serialization"):
        assert sorted(schema["required"]) == ["inputSchema", "name"]
        assert schema["properties"]["name"]["type"] == "string"


def test_a_serializer_that_holds_a_model_can_be_pickled():
    serializer = pickle.loads(pickle.dumps(TypeAdapter(list[types.Tool]).serializer))
    assert serializer.to_python([types.Tool(**TOOL)], by_alias=True) == [TOOL]
