"""Runs under mcp 1.9.4. It uses the server whose command line it is given, and prints what it saw as JSON."""

import asyncio
import json
import os
import sys

from mcp import ClientSession, McpError, StdioServerParameters
from mcp.client.stdio import stdio_client


async def main():
    command, *args = sys.argv[1:]
    server = StdioServerParameters(command=command, args=args, env={"PYTHONPATH": os.environ["SERVER_PATH"]})
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        seen = {
            "initialize": await session.initialize(),
            "ping": await session.send_ping(),
            "tools": await session.list_tools(),
            "heights": await session.call_tool("heights", {"port": "dover"}),
            "bulletin": await session.call_tool("bulletin", {"port": "dover"}),
            "resources": await session.list_resources(),
            "read": await session.read_resource("tide://ports/dover"),
            "prompts": await session.list_prompts(),
            "prompt": await session.get_prompt("brief", {"port": "dover"}),
        }
        try:
            await session.read_resource("tide://ports/atlantis")
        except McpError as error:
            seen["missing"] = error.error
    print(json.dumps({key: value.model_dump(mode="json", exclude_none=True) for key, value in seen.items()}))


if __name__ == "__main__":
    asyncio.run(asyncio.wait_for(main(), 120))
