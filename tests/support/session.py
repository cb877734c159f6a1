"""An invented MCP session, valid at each revision: traffic for when the recorded corpus is absent."""

from typing import Any

REVISIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28")
CACHEABLE = ("tools/list", "prompts/list", "resources/list", "resources/templates/list", "resources/read")
PEER = {"name": "harbor", "version": "1.4.0"}
TEXT = {"type": "text", "text": "High water at Dover is at 06:42 and reaches 6.1 m."}
IMAGE = {"type": "image", "data": "AAAA" * 60, "mimeType": "image/png", "annotations": {"priority": 0.5}}
FILE = {"uri": "tide://dover/today", "mimeType": "text/csv", "text": "06:42,6.1\n19:05,6.3\n"}
ROOTS = {"roots": [{"uri": "file:///charts", "name": "charts"}]}
CLIENT_CAPABILITIES: dict[str, Any] = {"roots": {}, "sampling": {}}
SERVER_CAPABILITIES = {"tools": {"listChanged": True}, "resources": {"subscribe": True}, "logging": {}}
REQUEST_META = {
    "io.modelcontextprotocol/protocolVersion": REVISIONS[-1],
    "io.modelcontextprotocol/clientCapabilities": CLIENT_CAPABILITIES,
    "io.modelcontextprotocol/clientInfo": PEER,
}


def tool(number: int) -> dict[str, Any]:
    properties = {"port": {"type": "string", "description": "Where"}, "days": {"type": "integer", "minimum": 1}}
    return {
        "name": f"tide_{number}",
        "description": "Predicts the tides of a port for the coming days.",
        "inputSchema": {"type": "object", "properties": properties, "required": ["port"]},
        "annotations": {"readOnlyHint": True},
    }


def _exchanges(revision: str) -> list[tuple[str, str, dict[str, Any], dict[str, Any] | None]]:
    """Sender, method, params and, for a request, its result."""
    prompt = {"name": "brief", "description": "A sailing brief", "arguments": [{"name": "port", "required": True}]}
    completing = {"ref": {"type": "ref/prompt", "name": "brief"}, "argument": {"name": "port", "value": "d"}}
    call = {"name": "tide_0", "arguments": {"port": "dover", "days": 2}}
    turn = {"role": "user", "content": TEXT}
    common: list[tuple[str, str, dict[str, Any], dict[str, Any] | None]] = [
        ("client", "tools/list", {}, {"tools": [tool(number) for number in range(8)]}),
        ("client", "tools/call", call, {"content": [TEXT]}),
        ("client", "tools/call", call, {"content": [TEXT], "isError": True}),
        ("client", "tools/call", call, {"content": [TEXT, IMAGE, {"type": "resource", "resource": FILE}]}),
        ("client", "prompts/list", {}, {"prompts": [prompt], "nextCursor": "2"}),
        ("client", "prompts/get", {"name": "brief", "arguments": {"port": "dover"}}, {"messages": [turn]}),
        ("client", "resources/list", {}, {"resources": [{"uri": f"tide://{n}", "name": "tides"} for n in range(5)]}),
        ("client", "resources/templates/list", {}, {"resourceTemplates": [{"uriTemplate": "t://{p}", "name": "t"}]}),
        ("client", "resources/read", {"uri": FILE["uri"]}, {"contents": [FILE, {"uri": "t://map", "blob": "AAAA"}]}),
        ("client", "completion/complete", completing, {"completion": {"values": ["dover", "deal"], "total": 2}}),
        ("server", "notifications/progress", {"progressToken": 4, "progress": 1, "total": 2.5}, None),
        ("server", "notifications/message", {"level": "info", "data": {"ports": 12}}, None),
        ("client", "notifications/cancelled", {"requestId": 3, "reason": "too late"}, None),
    ]
    if revision == REVISIONS[-1]:
        found = {"supportedVersions": [revision], "capabilities": SERVER_CAPABILITIES}
        return [("client", "server/discover", {}, found), *common]
    offer = {"protocolVersion": revision, "capabilities": CLIENT_CAPABILITIES, "clientInfo": PEER}
    answer = {"protocolVersion": revision, "capabilities": SERVER_CAPABILITIES, "serverInfo": PEER}
    return [
        ("client", "initialize", offer, answer),
        ("client", "notifications/initialized", {}, None),
        ("client", "ping", {}, {}),
        ("server", "roots/list", {}, ROOTS),
        ("server", "sampling/createMessage", {"messages": [turn], "maxTokens": 99}, turn | {"model": "m"}),
        *common,
    ]


def session(revision: str) -> list[dict[str, Any]]:
    """Records shaped like those of the recorded traffic: revision, sender, method, valid and frame."""
    records = []
    newest = revision == REVISIONS[-1]
    for number, (sender, method, params, result) in enumerate(_exchanges(revision)):
        head: dict[str, Any] = {"jsonrpc": "2.0"} if result is None else {"jsonrpc": "2.0", "id": number}
        if newest and result is not None:
            params = params | {"_meta": REQUEST_META}
            result = result | {"resultType": "complete", "_meta": {"io.modelcontextprotocol/serverInfo": PEER}}
            if method in (*CACHEABLE, "server/discover"):
                result |= {"ttlMs": 60_000, "cacheScope": "public"}
        frames = [(sender, head | {"method": method, "params": params})]
        if result is not None:
            frames.append(("server" if sender == "client" else "client", head | {"result": result}))
        records += [{"revision": revision, "sender": s, "method": method, "valid": True, "frame": f} for s, f in frames]
    return records


def pending(frame: Any, method: str | None) -> dict[Any, str]:
    """What a receiver would hold if every id in `frame` were that of a request for `method`."""
    items = frame if isinstance(frame, list) else [frame]
    ids = [item.get("id") for item in items if isinstance(item, dict)]
    return {key: method for key in ids if method and isinstance(key, str | int | float)}
