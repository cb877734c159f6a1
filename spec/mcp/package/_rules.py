"""What MCP's text asks of a message on its own. `_negotiation.py` has the rules that depend on earlier messages."""

from __future__ import annotations

from functools import partial
from typing import Any

from . import error_codes, methods, tables
from ._protocol import PROTOCOL
from ._runtime.errors import METHOD_NOT_FOUND
from ._runtime.faults import MISSING_KEY, Fault, describe
from ._runtime.models.class_names import class_name
from ._runtime.notes import Notes
from ._runtime.paths import value_at
from ._runtime.rules import Rules, tolerate
from ._stateless import CAPABILITIES, HANDSHAKES, ON_SUBSCRIPTION, STATELESS, SUBSCRIPTION, VERSION
from .conversions import new_elicitation_id

Frame = dict[str, Any]

_META = frozenset({"_meta"})
_RESERVED_CODES = range(-32099, -32019)
_RETIRED_CODES = (error_codes.RESOURCE_NOT_FOUND, error_codes.URL_ELICITATION_REQUIRED)
_TASK_RESULTS = {
    "CallToolResult": methods.TOOLS_CALL,
    "CreateMessageResult": methods.SAMPLING_CREATE_MESSAGE,
    "ElicitResult": methods.ELICITATION_CREATE,
}


def rules(revision: str) -> Rules:
    if revision in STATELESS:
        return Rules(check=_StatelessRules(revision).check, complete=partial(_with_meta, revision), reserved_keys=_META)
    return Rules(
        complete=_with_elicitation_id if revision in tables.TYPE_REVISIONS["ElicitRequestURLParams"] else None,
        unbatched=frozenset({methods.INITIALIZE}),
        answered_like={methods.TASKS_RESULT: _method_of_task},
        reserved_keys=_META,
    )


class _StatelessRules:
    def __init__(self, revision: str) -> None:
        self._revision = PROTOCOL.revisions[revision]
        self._typed_requests = tables.REQUESTS[revision]["client"]

    def check(self, frame: Frame, sender: str | None, notes: Notes | None) -> None:
        """Every frame comes this way, so an ordinary one gets no further call."""
        if "method" not in frame:
            if sender == "client":
                raise Fault("a client sends no responses")
            result = frame.get("result")
            if type(result) is dict:
                if result.get("resultType") == "input_required":
                    _check_input_required(result)
                if type(meta := result.get("_meta")) is dict and SUBSCRIPTION in meta:
                    _check_end_of_subscription(frame, meta, notes)
            elif "error" in frame:
                _check_error(frame, notes)
        elif "id" in frame:
            if sender == "server":
                raise Fault("a server sends no requests", METHOD_NOT_FOUND).under("method")
            try:
                named = frame["params"]["_meta"][VERSION]
            except (KeyError, TypeError):
                named = None
            if type(named) is not str or frame["method"] not in self._typed_requests:
                self._check_meta(frame)
            if named in HANDSHAKES:
                raise Fault(f'{describe(named)} is agreed on by "initialize"').under("params", "_meta", VERSION)
        elif frame["method"] in ON_SUBSCRIPTION and value_at(frame, "params", "_meta", SUBSCRIPTION) is None:
            raise Fault("this is sent only on a subscription, and must name it").under("params", "_meta", SUBSCRIPTION)

    def _check_meta(self, request: Frame) -> None:
        """A vendor's or an extension's request has the `_meta` of any other."""
        meta = value_at(request, "params", "_meta")
        if meta is None:
            raise Fault(MISSING_KEY).under("params", "_meta")
        try:
            self._revision.decoders.named["RequestParams"]({"_meta": meta}, Notes())
        except Fault as fault:
            raise fault.under("params") from None


def _check_input_required(result: Frame) -> None:
    if result.get("inputRequests") is None and result.get("requestState") is None:
        raise Fault('a result that requires input needs "inputRequests" or "requestState"').under("result")


def _check_end_of_subscription(response: Frame, meta: Frame, notes: Notes | None) -> None:
    """The result repeats the response's id. It is written so even if a gateway has given the response another."""
    # As text too, since a peer may echo the id 3 as "3".
    if meta[SUBSCRIPTION] == response["id"] or str(meta[SUBSCRIPTION]) == str(response["id"]):
        return
    if notes is not None:
        raise Fault("this must be the id of the response").under("result", "_meta", SUBSCRIPTION)
    response["result"] = {**response["result"], "_meta": {**meta, SUBSCRIPTION: response["id"]}}


def _check_error(frame: Frame, notes: Notes | None) -> None:
    code, data = frame["error"]["code"], frame["error"].get("data")
    if code in _RETIRED_CODES:
        # A client should accept the first, and the official Python SDK sends the second.
        tolerate(frame, ("error", "code"), code, f"the code {code} exists until {max(HANDSHAKES)}", notes)
    elif code == error_codes.UNSUPPORTED_PROTOCOL_VERSION:
        supported = _required(data, "supported", list, "an array")
        if not all(isinstance(each, str) for each in supported):
            raise Fault("expected an array of strings").under("error", "data", "supported")
        if "requested" in data:
            _required(data, "requested", str, "a string")
        else:  # The official Python SDK leaves it out if the request named no revision.
            tolerate(frame, ("error", "data", "requested"), None, MISSING_KEY, notes)
    elif code == error_codes.MISSING_REQUIRED_CLIENT_CAPABILITY:
        _required(data, "requiredCapabilities", dict, "an object")
    elif code in _RESERVED_CODES and code != error_codes.HEADER_MISMATCH:
        raise Fault(f"the code {code} is reserved for MCP, which does not define it").under("error", "code")


def _required(data: Any, key: str, kind: type, words: str) -> Any:
    """What an error's `data` must have under a key."""
    if not isinstance(data, dict):
        raise Fault(f"an error with this code needs an object with {describe(key)}").under("error", "data")
    if not isinstance(data.get(key), kind):
        raise Fault(f"expected {words}" if key in data else MISSING_KEY).under("error", "data", key)
    return data[key]


def _with_meta(revision: str, call: Frame) -> Frame:
    if "id" not in call:
        return call
    params = call.get("params", {})
    meta = params.get("_meta")
    if not isinstance(meta, dict | None):
        return call
    return {**call, "params": {**params, "_meta": {CAPABILITIES: {}, VERSION: revision, **(meta or {})}}}


def _with_elicitation_id(call: Frame) -> Frame:
    params = call.get("params", {})
    if call["method"] != methods.ELICITATION_CREATE or params.get("mode") != "url":
        return call
    if params.get("elicitationId") is not None:
        return call
    return {**call, "params": {**params, "elicitationId": new_elicitation_id()}}


def _method_of_task(result: Any) -> str:
    """The request that a task's result answers. A task that was cancelled may have an empty one."""
    if name := class_name(result):
        return _TASK_RESULTS.get(name, methods.TASKS_RESULT)
    if not isinstance(result, dict):
        return methods.TASKS_RESULT
    # Each has a `content`, and any may have a vendor's keys, so the surest signs come first.
    if "role" in result and "model" in result:
        return methods.SAMPLING_CREATE_MESSAGE
    if isinstance(result.get("content"), list):
        return methods.TOOLS_CALL
    if "action" in result:
        return methods.ELICITATION_CREATE
    if "role" in result or "model" in result:
        return methods.SAMPLING_CREATE_MESSAGE
    return methods.TOOLS_CALL if result.keys() & {"content", "structuredContent", "isError"} else methods.TASKS_RESULT
