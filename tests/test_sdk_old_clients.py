"""Real old clients, against the official SDK's server and FastMCP's, before and after `install`."""

import json
import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

import pytest
import uvicorn

from mcp_codec.sdk import install
from support.media_servers import make_server
from support.old_sdks import python_with_mcp

ROOT = Path(__file__).parents[1]
REVISIONS = {"1.2.1": "2024-11-05", "1.9.4": "2025-03-26"}
LINK_AS_TEXT = {"type": "text", "text": "dover: tide://ports/dover"}

each_server = pytest.mark.parametrize("kind", ["sdk", "fastmcp"])
each_client = pytest.mark.parametrize(
    ("version", "transport"),
    [("1.2.1", "stdio"), ("1.2.1", "sse"), ("1.9.4", "stdio"), ("1.9.4", "http"), ("1.9.4", "stateless")],
)


def make_app(kind, server, transport):
    if kind == "fastmcp":
        options = {"transport": "sse"} if transport == "sse" else {"stateless_http": transport == "stateless"}
        return server.http_app(**options)
    if transport == "sse":
        return server.sse_app()
    return server.streamable_http_app(stateless_http=transport == "stateless")


@contextmanager
def serving(kind, state, transport):
    """Gives the client's arguments."""
    if transport == "stdio":
        yield ["stdio", sys.executable, ROOT / "tests/support/media_servers.py", kind, state]
        return
    server = make_server(kind)
    if state == "installed":
        install(server)
    web = uvicorn.Server(uvicorn.Config(make_app(kind, server, transport), log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = Thread(target=web.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield ["sse", f"{url}/sse"] if transport == "sse" else ["http", f"{url}/mcp"]
        finally:
            web.should_exit = True
            thread.join(30)


def use(kind, state, version, transport, sample=False):
    client = [python_with_mcp(version), "-I", ROOT / "tests/support/old_media_client.py"]
    environment = {"SERVER_PATH": str(ROOT / "generated"), "SAMPLE": "yes" if sample else "", "no_proxy": "127.0.0.1"}
    with serving(kind, state, transport) as arguments:
        seen = json.loads(subprocess.check_output([*client, *arguments], env=os.environ | environment, timeout=150))
    assert seen["initialize"]["protocolVersion"] == REVISIONS[version]
    assert seen["height"]["content"] == [{"type": "text", "text": "6.1"}]
    return seen


@each_server
@each_client
def test_an_old_client_fails_on_a_stock_server(kind, version, transport):
    seen = use(kind, "stock", version, transport)
    assert seen["bulletin"] == seen["brief"] == "ValidationError"


@each_server
@each_client
def test_an_old_client_succeeds_after_install(kind, version, transport):
    can_sample = version == "1.9.4" and transport != "stateless"
    seen = use(kind, "installed", version, transport, can_sample)
    audio, link = seen["bulletin"]["content"]
    if version == "1.2.1":
        assert (audio["resource"]["blob"], audio["resource"]["mimeType"]) == ("AAAA", "audio/wav")
    else:
        assert audio == {"type": "audio", "data": "AAAA", "mimeType": "audio/wav"}
    assert link == seen["brief"]["messages"][0]["content"] == LINK_AS_TEXT
    assert {tool["name"] for tool in seen["tools"]["tools"]} == {"height", "bulletin", "ask"}
    assert not any(tool.keys() & {"title", "outputSchema"} for tool in seen["tools"]["tools"])
    assert "structuredContent" not in seen["height"]
    if can_sample:
        assert seen["ask"]["content"] == [{"type": "text", "text": "High water? At noon."}]
