"""A server on the official SDK, for the gateway to stand in front of."""

from typing import Annotated

from mcp import types
from mcp.server.mcpserver import Context, Elicit, MCPServer, Resolve
from pydantic import BaseModel

server = MCPServer("harbor", version="2.1.0", instructions="Ask about tides.", log_level="ERROR")


class Berth(BaseModel):
    number: int


def ask_berth() -> Elicit[Berth]:
    return Elicit("Which berth?", Berth)


@server.tool()
def heights(port: str) -> list[float]:
    return [6.1, 6.3] if port == "dover" else []


@server.tool(structured_output=False)
def bulletin() -> list[types.ContentBlock]:
    return [
        types.AudioContent(data="AAAA", mime_type="audio/wav"),
        types.ResourceLink(uri="tide://ports/dover", name="dover"),
    ]


@server.tool(structured_output=False)
async def caller(ctx: Context) -> str:
    await ctx.report_progress(1, 2)
    return ctx.protocol_version


@server.tool(structured_output=False)
def moor(berth: Annotated[Berth, Resolve(ask_berth)]) -> str:
    return f"moored at {berth.number}"


@server.tool(structured_output=False)
async def survey(ctx: Context) -> str:
    await ctx.notify_tools_changed()
    await ctx.notify_resource_updated("tide://ports/dover")
    return "done"


@server.resource("tide://ports/dover", mime_type="text/csv")
def dover() -> str:
    return "6.1,6.3"


@server.prompt()
def brief(port: str) -> str:
    return f"Write a sailing brief for {port}."


if __name__ == "__main__":
    server.run()
