"""Runs under mcp 1.2.1 or 1.9.4. It uses a server of `media_servers.py`, and prints what it saw as JSON.

Its arguments are `stdio` and a command line, or `sse` or `http` and a URL.
"""

import asyncio
import json
import os
import sys
from importlib.metadata import version

from mcp import ClientSession, StdioServerParameters, types
from pydantic import ValidationError


def connect(transport, place, *args):
    if transport == "stdio":
        from mcp.client.stdio import stdio_client

        environment = {"PYTHONPATH": os.environ["SERVER_PATH"]}
        return stdio_client(StdioServerParameters(command=place, args=args, env=environment))
    if transport == "sse":
        from mcp.client.sse import sse_client

        return sse_client(place)
    from mcp.client.streamable_http import streamablehttp_client

    return streamablehttp_client(place)


async def sample(context, params):
    answer = types.TextContent(type="text", text=f"{params.messages[0].content.text} At noon.")
    return types.CreateMessageResult(role="assistant", content=answer, model="almanac")


async def outcome(request):
    try:
        return (await request).model_dump(mode="json", exclude_none=True)
    except ValidationError:
        return "ValidationError"


async def main():
    options = {} if version("mcp") == "1.2.1" else {"sampling_callback": sample}
    async with connect(*sys.argv[1:]) as streams, ClientSession(*streams[:2], **options) as session:
        seen = {
            "initialize": await outcome(session.initialize()),
            "tools": await outcome(session.list_tools()),
            "height": await outcome(session.call_tool("height", {})),
            "bulletin": await outcome(session.call_tool("bulletin", {})),
            "brief": await outcome(session.get_prompt("brief")),
        }
        if os.environ.get("SAMPLE"):
            seen["ask"] = await outcome(session.call_tool("ask", {}))
    print(json.dumps(seen))


if __name__ == "__main__":
    asyncio.run(asyncio.wait_for(main(), 120))
