"""One server, written on the official SDK and on FastMCP, that sends what old revisions lack.

As a script it serves stdio: `media_servers.py sdk|fastmcp stock|installed`.
"""

import sys
import warnings

from mcp import MCPDeprecationWarning, types

from mcp_codec.sdk import install

LINK = types.ResourceLink(uri="tide://ports/dover", name="dover")
AUDIO = types.AudioContent(data="AAAA", mime_type="audio/wav")


async def ask_model(session, request_id):
    """A sampling message could not hold a list before 2025-11-25."""
    question = types.SamplingMessage(role="user", content=[types.TextContent(text="High water?")])
    with warnings.catch_warnings(action="ignore", category=MCPDeprecationWarning):
        asking = session.create_message([question], max_tokens=9, related_request_id=request_id)
    return (await asking).content.text


def make_server(kind):
    if kind == "sdk":
        from mcp.server.mcpserver import Context, MCPServer, UserMessage

        server, message = MCPServer("harbor", title="Harbor", log_level="ERROR"), UserMessage
    else:
        from fastmcp import Context, FastMCP
        from fastmcp.prompts import Message

        server, message = FastMCP("harbor"), Message

    @server.tool(title="Height")
    def height() -> float:
        return 6.1

    @server.tool()
    def bulletin() -> list[types.ContentBlock]:
        return [AUDIO, LINK]

    @server.tool()
    async def ask(ctx: Context) -> str:
        await ctx.report_progress(1, 2, "asking")
        return await ask_model(ctx.session, ctx.request_id)

    @server.prompt()
    def brief():
        return [message(LINK)]

    return server


if __name__ == "__main__":
    kind, state = sys.argv[1:]
    server = make_server(kind)
    if state == "installed":
        install(server)
    # FastMCP's banner would look for a newer release on the internet.
    server.run(**({} if kind == "sdk" else {"show_banner": False, "log_level": "ERROR"}))
