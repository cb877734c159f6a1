"""The tools of the example server. Each builds one result, whatever the client's revision."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any, Literal, NamedTuple, TypedDict, get_type_hints

from pydantic import BaseModel, Field, computed_field
from typing_extensions import NotRequired

from mcp_codec import meta, types
from mcp_codec.structured import Form, ToolInput, ToolOutput

TIDES = {"dover": [6.1, 6.3], "brest": [6.9, 7.2], "bergen": [1.4, 1.5]}
"""By port, the heights in metres of today's high waters."""

Port = Annotated[Literal["dover", "brest", "bergen"], Field(description="The name of the port.")]
SILENCE = "UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQAAAAA="


class Tool(NamedTuple):
    definition: types.Tool
    run: Callable[[types.CallToolRequestParams], types.CallToolResult | types.InputRequiredResult]
    """It raises `ValueError`, such as a `ProtocolError`, if the call is wrong."""


def known_port(arguments: dict[str, Any]) -> str:
    port = arguments.get("port")
    if not isinstance(port, str) or port not in TIDES:
        raise ValueError(f"port must be one of {', '.join(TIDES)}")
    return port


def heights(port: Port) -> types.CallToolResult:
    # Only 2026-07-28 has structured content that is no object. Older clients get its JSON as text.
    return types.CallToolResult(content=[], structured_content=TIDES[port])


def bulletin(port: Port) -> types.CallToolResult:
    # Audio came with 2025-03-26, and links with 2025-06-18. Older clients get a blob and text.
    return types.CallToolResult(
        content=[
            types.TextContent(text=f"High water at {port} reaches {max(TIDES[port])} m."),
            types.AudioContent(data=SILENCE, mime_type="audio/wav"),
            types.ResourceLink(uri=f"tide://ports/{port}", name=port),
        ]
    )


def tool(function: Callable[..., Any], **fields: Any) -> Tool:
    """A tool from a function that builds its own result. Its parameters give the input schema."""
    parameters = ToolInput(function)
    definition = types.Tool(name=function.__name__, input_schema=parameters.schema, **fields)
    return Tool(definition, lambda call: function(**parameters.arguments(call.arguments)))


def typed(function: Callable[..., Any]) -> Tool:
    """A tool whose return type gives the output schema, which each result then satisfies."""
    output = ToolOutput(get_type_hints(function, include_extras=True)["return"])
    definition, run = tool(function, description=function.__doc__, output_schema=output.schema)
    return Tool(definition, lambda call: output.result(run(call)))


class Gauge(TypedDict):
    surge: float
    warning: str | None
    wind: NotRequired[int]


def gauge(port: Port) -> Gauge:
    """The latest reading. Only Dover measures the wind."""
    return {"surge": 0.2, "warning": "gale", "wind": 38} if port == "dover" else {"surge": 0, "warning": None}


@dataclass
class Berth:
    number: int
    fee: Decimal = Decimal("12.50")


def berths(port: Port) -> list[Berth]:
    """The free berths and their fees."""
    return [] if port == "bergen" else [Berth(1), Berth(4, Decimal("30.00"))]


class Area(BaseModel, extra="forbid"):
    name: str = Field(serialization_alias="areaName")
    gate_code: str = Field(default="", exclude=True)
    parts: list["Area"] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def size(self) -> int:
        return 1 + sum(part.size for part in self.parts)


def layout(port: Port) -> Area:
    """The areas of the port."""
    return Area(name=port, parts=[Area(name="marina", gate_code="4711")])


class Boat(BaseModel):
    name: str
    rig: Literal["sail", "motor"] = "sail"
    length: float | None = Field(default=None, gt=0, description="In metres.")


BOAT = Form(Boat)


def book(port: Port, call: types.CallToolRequestParams) -> types.CallToolResult | types.InputRequiredResult:
    # The client shows the form, and calls again with the answer. Only 2026-07-28 can ask in a result.
    answers, capabilities = call.input_responses or {}, meta.client_capabilities(call)
    if capabilities is None or capabilities.elicitation is None:
        raise ValueError("booking needs a client that shows forms at 2026-07-28")
    if "boat" not in answers:
        question = types.ElicitRequestFormParams(message="Which boat is it for?", requested_schema=BOAT.schema)
        return types.InputRequiredResult(input_requests={"boat": types.ElicitRequest(params=question)})
    boat = BOAT.read(answers["boat"])
    text = "Nothing is booked." if boat is None else f"{boat.name} has a berth at {port}."
    return types.CallToolResult(content=[types.TextContent(text=text)])


BOOKING = ToolInput(book, exclude=["call"])

_ALL = [
    tool(
        heights,
        title="Tide heights",
        description="The heights in metres of today's high waters.",
        output_schema={"type": "array", "items": {"type": "number"}},
        annotations=types.ToolAnnotations(read_only_hint=True),
    ),
    tool(bulletin, description="Today's bulletin, written and spoken."),
    *map(typed, (gauge, berths, layout)),
    Tool(
        types.Tool(name="book", description="Books a berth, after asking for the boat.", input_schema=BOOKING.schema),
        lambda call: book(**BOOKING.arguments(call.arguments), call=call),
    ),
]
TOOLS = {each.definition.name: each for each in _ALL}
