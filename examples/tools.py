"""The tools of the example server. Each builds one result, whatever the client's revision."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple, TypedDict, get_type_hints

from pydantic import BaseModel, Field, computed_field
from typing_extensions import NotRequired

from mcp_codec import types
from mcp_codec.structured import ToolOutput

TIDES = {"dover": [6.1, 6.3], "brest": [6.9, 7.2], "bergen": [1.4, 1.5]}
"""By port, the heights in metres of today's high waters."""

PORT: dict[str, Any] = {"type": "object", "properties": {"port": {"enum": list(TIDES)}}, "required": ["port"]}
SILENCE = "UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQAAAAA="


class Tool(NamedTuple):
    definition: types.Tool
    run: Callable[[dict[str, Any]], types.CallToolResult]
    """It is given the call's arguments, and raises `ValueError` if they are wrong."""


def known_port(arguments: dict[str, Any]) -> str:
    port = arguments.get("port")
    if not isinstance(port, str) or port not in TIDES:
        raise ValueError(f"port must be one of {', '.join(TIDES)}")
    return port


def heights(arguments: dict[str, Any]) -> types.CallToolResult:
    # Only 2026-07-28 has structured content that is no object. Older clients get its JSON as text.
    return types.CallToolResult(content=[], structured_content=TIDES[known_port(arguments)])


def bulletin(arguments: dict[str, Any]) -> types.CallToolResult:
    # Audio came with 2025-03-26, and links with 2025-06-18. Older clients get a blob and text.
    port = known_port(arguments)
    return types.CallToolResult(
        content=[
            types.TextContent(text=f"High water at {port} reaches {max(TIDES[port])} m."),
            types.AudioContent(data=SILENCE, mime_type="audio/wav"),
            types.ResourceLink(uri=f"tide://ports/{port}", name=port),
        ]
    )


def typed(function: Callable[[str], Any]) -> Tool:
    """A tool from a function of a port. Its return type gives the output schema, which each result then satisfies."""
    output = ToolOutput(get_type_hints(function, include_extras=True)["return"])
    definition = types.Tool(
        name=function.__name__, description=function.__doc__, input_schema=PORT, output_schema=output.schema
    )
    return Tool(definition, lambda arguments: output.result(function(known_port(arguments))))


class Gauge(TypedDict):
    surge: float
    warning: str | None
    wind: NotRequired[int]


def gauge(port: str) -> Gauge:
    """The latest reading. Only Dover measures the wind."""
    return {"surge": 0.2, "warning": "gale", "wind": 38} if port == "dover" else {"surge": 0, "warning": None}


@dataclass
class Berth:
    number: int
    fee: Decimal = Decimal("12.50")


def berths(port: str) -> list[Berth]:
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


def layout(port: str) -> Area:
    """The areas of the port."""
    return Area(name=port, parts=[Area(name="marina", gate_code="4711")])


_ALL = [
    Tool(
        types.Tool(
            name="heights",
            title="Tide heights",
            description="The heights in metres of today's high waters.",
            input_schema=PORT,
            output_schema={"type": "array", "items": {"type": "number"}},
            annotations=types.ToolAnnotations(read_only_hint=True),
        ),
        heights,
    ),
    Tool(types.Tool(name="bulletin", description="Today's bulletin, written and spoken.", input_schema=PORT), bulletin),
    *map(typed, (gauge, berths, layout)),
]
TOOLS = {tool.definition.name: tool for tool in _ALL}
