"""Frames of 2026-07-28 that its schema allows and its text does not: frame, sender, method answered and pointer."""

from .wire import COMPLETE, META, SUBSCRIBED, notification, request, response

VERSION, CAPABILITIES = META
IN_META = "/params/_meta/io.modelcontextprotocol~1"


def error_frame(code, **members):
    return {"jsonrpc": "2.0", "id": 7, "error": {"code": code, "message": "no luck"} | members}


def _error(pointer, code, **members):
    return error_frame(code, **members), "server", "tools/call", f"/error/{pointer}"


def _unsubscribed(name, params):
    return notification(f"notifications/{name}", params), "server", None, f"{IN_META}subscriptionId"


BROKEN = [
    _error("data", -32022),
    _error("data/supported", -32022, data={"requested": "1"}),
    _error("data/supported", -32022, data={"requested": "1", "supported": [1]}),
    _error("data/requested", -32022, data={"requested": 1, "supported": []}),
    _error("data/requiredCapabilities", -32021, data={}),
    _error("code", -32050),
    (response({"resultType": "input_required"}), "server", "tools/call", "/result"),
    (response({"resultType": "input_required"}), "server", "acme/ask", "/result"),
    (
        response(COMPLETE | {"_meta": dict.fromkeys(SUBSCRIBED["_meta"], 8)}),
        "server",
        "subscriptions/listen",
        "/result/_meta/io.modelcontextprotocol~1subscriptionId",
    ),
    (request("acme/ask"), "client", None, "/params/_meta"),
    (request("tasks/get", {"taskId": "t"}), "client", None, "/params/_meta"),
    (request("acme/ask", {"_meta": {VERSION: META[VERSION]}}), "client", None, f"{IN_META}clientCapabilities"),
    (request("acme/ask", {"_meta": META | {CAPABILITIES: 5}}), "client", None, f"{IN_META}clientCapabilities"),
    (request("tools/list", {"_meta": META | {VERSION: "2025-06-18"}}), "client", None, f"{IN_META}protocolVersion"),
    (request("acme/ask", {"_meta": META}), "server", None, "/method"),
    (error_frame(1), "client", None, ""),
    *(_unsubscribed(f"{kind}/list_changed", {}) for kind in ("tools", "prompts", "resources")),
    _unsubscribed("resources/updated", {"uri": "tide://dover"}),
    _unsubscribed("subscriptions/acknowledged", {"notifications": {}}),
]
TOLERATED = [
    _error("code", -32042),
    _error("code", -32002),
    _error("data/requested", -32022, data={"supported": [META[VERSION]]}),
]
