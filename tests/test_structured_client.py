"""The real `mcp` client, which validates structured content, calls the example server's `ToolOutput` tools."""

import asyncio
import json
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

ROOT = Path(__file__).parents[1]
SERVER = StdioServerParameters(
    command=sys.executable, args=[str(ROOT / "examples/server.py")], env={"PYTHONPATH": str(ROOT / "generated")}
)
EXPECTED = {
    ("gauge", "dover"): {"surge": 0.2, "warning": "gale", "wind": 38},
    ("gauge", "brest"): {"surge": 0, "warning": None},
    ("berths", "dover"): {"result": [{"number": 1, "fee": "12.50"}, {"number": 4, "fee": "30.00"}]},
    ("berths", "bergen"): {"result": []},
    ("layout", "brest"): {"areaName": "brest", "parts": [{"areaName": "marina", "parts": [], "size": 1}], "size": 2},
}


@pytest.mark.parametrize(("mode", "revision"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_the_client_accepts_each_result(mode, revision):
    async def use():
        async with Client(SERVER, read_timeout_seconds=120, mode=mode) as client:
            assert client.protocol_version == revision
            schemas = {tool.name: tool.output_schema for tool in (await client.list_tools()).tools}
            for (name, port), expected in EXPECTED.items():
                assert schemas[name]["type"] == "object"
                result = await client.call_tool(name, {"port": port})
                assert result.structured_content == json.loads(result.content[0].text) == expected

            # The client does hold results to these schemas: it refuses the null that an omitted key must not become.
            result.structured_content = {"surge": 0, "warning": None, "wind": None}
            with pytest.raises(RuntimeError, match="Invalid structured content"):
                await client.session.validate_tool_result("gauge", result)

    asyncio.run(use())
