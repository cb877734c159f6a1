"""What MCP's official schemas say about a frame, by `jsonschema` and the rules of the wire. It uses no revgen code."""

import functools
import json

from .instances import Instances
from .session import REVISIONS

OTHER_SIDE = {"client": "server", "server": "client"}
EMPTY_RESULTS = ("ping", "logging/setLevel", "resources/subscribe", "resources/unsubscribe")
OTHER_RESULTS = {
    "2025-11-25": ("CreateTaskResult", ("tools/call", "sampling/createMessage", "elicitation/create")),
    "2026-07-28": ("InputRequiredResult", ("tools/call", "prompts/get", "resources/read")),
}
SUBSCRIPTION = "io.modelcontextprotocol/subscriptionId"
ON_SUBSCRIPTION = ("list_changed", "notifications/resources/updated", "notifications/subscriptions/acknowledged")
ERRORS = {-32020: "HeaderMismatchError", -32021: "MissingRequiredClientCapabilityError"}
ERRORS |= {-32022: "UnsupportedProtocolVersionError"}
TASK_RESULTS = ("CallToolResult", "CreateMessageResult", "ElicitResult")
TASK_RESULT_KEYS = {"content", "structuredContent", "isError", "role", "model", "action"}


@functools.cache
def corrected_schema(data, revision):
    """The official schema under the folder `data`, with the errata applied."""
    document = json.loads((data / "schemas" / "mcp" / revision / "schema.json").read_bytes())
    definitions = document.get("$defs") or document["definitions"]
    if "ElicitResult" in definitions:
        content = definitions["ElicitResult"]["properties"]["content"]
        content["additionalProperties"] = {"anyOf": [content["additionalProperties"], {"type": "number"}]}
    if revision == "2026-07-28":
        definitions["JSONValue"]["anyOf"].append({"type": ["number", "null"]})
    else:
        for key, schema in definitions["Tool"]["properties"].items():
            if key in ("inputSchema", "outputSchema"):
                schema["properties"]["properties"]["additionalProperties"]["type"] = ["object", "boolean"]
    return document


@functools.cache
def _methods(data, revision):
    """{(sender, "Request" or "Notification", method): the name of its definition}"""
    definitions = Instances(corrected_schema(data, revision)).definitions
    found = {}
    for sender in OTHER_SIDE:
        for kind in ("Request", "Notification"):
            union = sender.title() + kind
            if union in definitions:
                names = [arm["$ref"].rpartition("/")[2] for arm in definitions[union].get("anyOf", ())] or [union]
                found |= {(sender, kind, definitions[name]["properties"]["method"]["const"]): name for name in names}
    return found


class Oracle:
    """The verdicts that strict decoding must give at one revision, and seeded valid frames for it."""

    def __init__(self, data, revision, seed=0, **drawing):
        self.revision = revision
        self.instances = Instances(corrected_schema(data, revision), seed, **drawing)
        self.definitions = self.instances.definitions
        self.accepts = self.instances.accepts
        self.methods = _methods(data, revision)
        self._known = {method for other in REVISIONS for _, _, method in _methods(data, other)}
        renamed = "JSONRPCResultResponse" in self.definitions
        self._response = "JSONRPCResultResponse" if renamed else "JSONRPCResponse"
        self._error = "JSONRPCErrorResponse" if renamed else "JSONRPCError"

    def results(self, sender, method):
        """The definitions that may answer the request `method` of `sender`, the usual one first."""
        request = self.methods[sender, "Request", method]
        other, methods = OTHER_RESULTS.get(self.revision, ("", ()))
        usual = "EmptyResult" if method in EMPTY_RESULTS else request.removesuffix("Request") + "Result"
        return [usual, other] if method in methods else [usual]

    def valid(self, frame, sender, method=None):
        """Whether `sender` may send `frame`. For a response, `method` is that of its request."""
        if isinstance(frame, list):
            members = (self.valid(item, sender, method) and item.get("method") != "initialize" for item in frame)
            return self.accepts("JSONRPCMessage", frame) and all(members)
        return self._fits_schema(frame, sender, method) and (
            self.revision != "2026-07-28" or self._fits_stateless_text(frame, sender)
        )

    def _fits_stateless_text(self, frame, sender):
        """The rules that the specification gives in words only."""
        if "method" in frame:
            meta = frame.get("params", {}).get("_meta")
            if "id" not in frame:
                is_subscribed = frame["method"] in self._known and frame["method"].endswith(ON_SUBSCRIPTION)
                return not is_subscribed or SUBSCRIPTION in (meta or {})
            is_described = sender == "client" and self.accepts("RequestMetaObject", meta)
            return is_described and meta["io.modelcontextprotocol/protocolVersion"] not in REVISIONS[:-1]
        if sender == "client":
            return False
        if "error" in frame:
            code = frame["error"]["code"]
            return self.accepts(ERRORS[code], frame) if code in ERRORS else code not in (-32002, *range(-32099, -32019))
        result = frame["result"]
        if result["resultType"] == "input_required" and not result.keys() & {"inputRequests", "requestState"}:
            return False
        named = result.get("_meta", {}).get(SUBSCRIPTION, frame["id"])
        return named == frame["id"] or str(named) == str(frame["id"])

    def _fits_schema(self, frame, sender, method):
        if not isinstance(frame, dict):
            return False
        if "method" in frame:
            kind = "Request" if "id" in frame else "Notification"
            if not self.accepts("JSONRPC" + kind, frame):
                return False
            name = self.methods.get((sender, kind, frame["method"]))
            return self.accepts(name, frame) if name else frame["method"] not in self._known
        if "error" in frame:
            return "result" not in frame and self.accepts(self._error, frame)
        return self.accepts(self._response, frame) and self._valid_result(frame["result"], OTHER_SIDE[sender], method)

    def _valid_result(self, result, asker, method):
        tag = result["resultType"] if self.revision == "2026-07-28" else None
        if (asker, "Request", method) not in self.methods:
            return method not in self._known and tag in (None, "complete", "input_required")
        if method == "tasks/result" and result.keys() & TASK_RESULT_KEYS:
            return any(self.accepts(name, result) for name in TASK_RESULTS)
        return any(self.accepts(name, result) for name in self.results(asker, method) if tag in (None, _tag(name)))

    def frames(self, sender, kind, method, count):
        """Valid (sender, frame) pairs: `count` of the message and of each result that answers it, and one error."""
        envelope = {"jsonrpc": "2.0", "id": 7} if kind == "Request" else {"jsonrpc": "2.0"}
        for body in self.instances.valid(self.methods[sender, kind, method], count):
            if self.revision == "2026-07-28" and method.endswith(ON_SUBSCRIPTION):
                params = body.setdefault("params", {})
                params["_meta"] = params.get("_meta", {}) | {SUBSCRIPTION: 3}
            yield sender, body | envelope
        if kind == "Request":
            for name in self.results(sender, method):
                for result in self.instances.valid(name, count):
                    tag = {"resultType": _tag(name)} if self.revision == "2026-07-28" else {}
                    if name == "InputRequiredResult" and "inputRequests" not in result:
                        result.setdefault("requestState", "s")
                    if name == "SubscriptionsListenResult":
                        result["_meta"][SUBSCRIPTION] = envelope["id"]
                    yield OTHER_SIDE[sender], envelope | {"result": result | tag}
            yield OTHER_SIDE[sender], self.instances.valid(self._error, 1)[0] | envelope


def _tag(result_name):
    return "input_required" if result_name == "InputRequiredResult" else "complete"


@functools.cache
def traffic(data):
    """The recorded frames, each a dict of revision, sender, method, valid and frame."""
    files = sorted((data / "mcp-traffic").glob("*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_bytes().split(b"\n") if line]
