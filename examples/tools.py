"""The tools of the example server. Each builds one result, whatever the client's revision."""

from collections.abc import Callable
from typing import Any, NamedTuple

from mcp_codec import types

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
]
TOOLS = {tool.definition.name: tool for tool in _ALL}
