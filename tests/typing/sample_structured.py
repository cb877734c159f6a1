"""A user's tools. `assert_type` fails on `Any`, and each ignored error must really be one."""

# pyright: strict, reportUnnecessaryTypeIgnoreComment=error

from typing import Annotated, Any, Literal, TypedDict, assert_type

from pydantic import BaseModel, Field

from mcp_codec import types
from mcp_codec.structured import Form, ToolInput, ToolOutput


class Row(TypedDict):
    id: int


class Boat(BaseModel):
    name: str


async def rows(count: int) -> list[Row]:
    return [{"id": count}]


def outputs(found_at_run_time: Any, bare: ToolOutput) -> list[types.CallToolResult]:
    assert_type(ToolOutput(Boat), ToolOutput[Boat])
    assert_type(ToolOutput(list[Row]), ToolOutput[list[Row]])
    assert_type(ToolOutput(int | None), ToolOutput[int | None])
    kept: list[ToolOutput] = [ToolOutput(Boat), ToolOutput(None), bare]
    return [
        kept[0].result({"name": "Tern"}),
        ToolOutput(found_at_run_time).result(1),
        ToolOutput(list[Row]).result([{"id": 1}]),
        ToolOutput(int | None).result(None),
        ToolOutput(Literal["a"]).result("a"),
        ToolOutput(Annotated[int, Field(ge=0)]).result(1),
        ToolOutput(Boat).result(types.CallToolResult(content=[], is_error=True)),
        ToolOutput(Boat).result("Tern"),  # type: ignore[arg-type]
        ToolOutput(list[Row]).result([1]),  # type: ignore[list-item]
        ToolOutput(int | None).result("1"),  # type: ignore[arg-type]
    ]


def inputs(call: types.CallToolRequestParams, result: types.ElicitResult, bare: Form) -> list[Any]:
    assert_type(ToolInput(rows).arguments(call.arguments), dict[str, Any])
    assert_type(Form(Boat).read(result), Boat | None)
    assert_type(Form(Row).read((call.input_responses or {})["row"]), Row | None)
    return [bare.read(result), Form(Boat).read(result).name]  # type: ignore[union-attr]
