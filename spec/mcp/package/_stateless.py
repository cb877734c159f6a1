"""Crossing between the revisions that have a handshake and those in which each request describes itself."""

from __future__ import annotations

from typing import Any

from . import meta_keys, methods, tables, types
from ._protocol import PROTOCOL, Codec
from ._runtime.faults import Fault, describe
from ._runtime.json.values import to_plain_json
from ._runtime.models.class_names import class_name
from ._runtime.notes import Context, Note, Notes, Step
from ._runtime.options import Options
from ._runtime.paths import value_at
from ._runtime.writer import Writer

VERSION = meta_keys.PROTOCOL_VERSION
CAPABILITIES = meta_keys.CLIENT_CAPABILITIES
IDENTITY = meta_keys.CLIENT_INFO
LOG_LEVEL = meta_keys.LOG_LEVEL
SUBSCRIPTION = meta_keys.SUBSCRIPTION_ID
HANDSHAKES = frozenset(tables.METHOD_REVISIONS[methods.INITIALIZE])
STATELESS = frozenset(tables.REVISIONS) - HANDSHAKES
CHANGES = {
    methods.NOTIFICATIONS_TOOLS_LIST_CHANGED: "toolsListChanged",
    methods.NOTIFICATIONS_PROMPTS_LIST_CHANGED: "promptsListChanged",
    methods.NOTIFICATIONS_RESOURCES_LIST_CHANGED: "resourcesListChanged",
    methods.NOTIFICATIONS_RESOURCES_UPDATED: "resourceSubscriptions",
}
"""Each notification that a client can subscribe to, with its key in the subscription's filter."""
ON_SUBSCRIPTION = frozenset((*CHANGES, methods.NOTIFICATIONS_SUBSCRIPTIONS_ACKNOWLEDGED))

_ONLY_STATELESS: dict[str, str] = dict.fromkeys(
    (VERSION, CAPABILITIES, IDENTITY, LOG_LEVEL), "the handshake tells this instead"
)
_ONLY_STATELESS[SUBSCRIPTION] = f"subscriptions exist from {min(STATELESS)}"
_META = ("params", "_meta")
_REQUESTS = frozenset(kind for kind, role in tables.ROLES.items() if role == "request")
_NOTIFICATIONS = frozenset(kind for kind, role in tables.ROLES.items() if role == "notification")
_PLAIN_CALLS = tables.ENVELOPES["request"], tables.ENVELOPES["notification"]
_RESPONSE = tables.ENVELOPES["response"]


def adapter(
    source: str,
    target: str,
    *,
    client_capabilities: types.ClientCapabilities | dict[str, Any] | None = None,
    client_info: types.Implementation | dict[str, Any] | None = None,
    log_level: str | None = None,
    subscription_id: str | int | None = None,
) -> Step | None:
    """The options are what only a stateless target needs: what a handshake would have told, and the subscription."""
    if target not in STATELESS:
        return _from_stateless if source in STATELESS else None
    options = {CAPABILITIES: client_capabilities, IDENTITY: client_info, LOG_LEVEL: log_level}
    given = {key: value for key, value in options.items() if value is not None}

    def to_stateless(message: Any, notes: Notes) -> None:
        if not _is_request(message):
            if message.__class_name__ == _RESPONSE and source not in STATELESS and isinstance(message.result, dict):
                _remove_false_result_type(message, notes)
            elif subscription_id is not None and _is_on_subscription(message):
                _add_meta(message, {SUBSCRIPTION: subscription_id}, notes)
            return
        # Where the caller has nothing to tell, the writer fills in what a request lacks.
        meta = value_at(message.params, "_meta")
        if given or (isinstance(meta, dict) and meta.get(VERSION, target) != target):
            _add_meta(
                message, {key: _plain(key, value, notes) for key, value in given.items()} | {VERSION: target}, notes
            )

    return to_stateless


def _from_stateless(message: Any, notes: Notes) -> None:
    if (kind := message.__class_name__) in _REQUESTS or kind in _NOTIFICATIONS:
        _remove_meta(message, notes)
    elif kind == _RESPONSE and isinstance(message.result, dict):
        _remove_result_type(message, notes)


def _is_request(message: Any) -> bool:
    """The class of an extension's message has a dot in its name, and is not in the tables."""
    return (kind := message.__class_name__) in _REQUESTS or ("." in kind and "id" in vars(message))


def _is_on_subscription(message: Any) -> bool:
    if message.__class_name__ == "tasks.TaskStatusNotification":
        return True
    method = vars(message).get("method")
    return isinstance(method, str) and method in ON_SUBSCRIPTION


def _plain(key: str, value: Any, notes: Notes) -> Any:
    try:
        if class_name(value):
            was, own = notes.context, Notes()  # What an option loses was never in the frame.
            own.context, own.root = Context(was.revision, was.limits, was.options, False, was.added_fields), value
            value = Writer(PROTOCOL.revisions[was.revision], Options()).encode_any(value, own)
        return to_plain_json(value, notes.context.limits)
    except Fault as fault:
        raise fault.under("params", "_meta", key) from None


def _add_meta(call: Any, added: dict[str, Any], notes: Notes) -> None:
    target, typed = notes.context.revision, call.__class_name__ not in _PLAIN_CALLS
    is_extension = "." in call.__class_name__
    if typed and not is_extension and target not in tables.METHOD_REVISIONS[call.__layout__.defaults["method"]]:
        return  # the encoder refuses it, and says why
    meta = value_at(call.params, "_meta")
    if meta is None:
        meta = {}
    elif not isinstance(meta, dict):
        raise Fault(f"expected an object, got {describe(meta)}").under("params", "_meta")
    for key, value in added.items():
        if meta.get(key, value) != value:
            notes.append(Note(call, key, meta[key], "replaced by this message's own", via=_META))
    is_request = _is_request(call)
    meta = {CAPABILITIES: {}, **meta, **added} if is_request else {**meta, **added}
    if call.params is not None or not typed:
        _set_meta(call, meta)
    else:
        frame = {"jsonrpc": call.jsonrpc, "method": call.method, "params": {"_meta": meta}}
        call.params = Codec(target).load(call.__class_name__, frame | ({"id": call.id} if is_request else {})).params


def _remove_meta(call: Any, notes: Notes) -> None:
    meta = value_at(call.params, "_meta")
    if not isinstance(meta, dict) or meta.keys().isdisjoint(_ONLY_STATELESS):
        return
    kept = {}
    for key, value in meta.items():
        if key in _ONLY_STATELESS:
            notes.append(Note(call, key, value, _ONLY_STATELESS[key], via=_META))
        else:
            kept[key] = value
    _set_meta(call, kept or None)


def _remove_result_type(response: Any, notes: Notes) -> None:
    """The result of a vendor's method, or of an extension. With no tag to say otherwise, it would pass for complete."""
    result = response.result
    if "resultType" not in result:
        return
    if result["resultType"] != "complete":
        raise Fault(f"a result cannot be {describe(result['resultType'])} here").under("result", "resultType")
    _drop_result_type(response, notes)


def _remove_false_result_type(response: Any, notes: Notes) -> None:
    """Where results have no tag, each is complete. A vendor's key of that name must not come to say otherwise."""
    if response.result.get("resultType", "complete") != "complete":
        _drop_result_type(response, notes)


def _drop_result_type(response: Any, notes: Notes) -> None:
    result, since = response.result, tables.RESULT_TAG_REVISIONS[0]
    notes.append(
        Note(response, "resultType", result["resultType"], f'"resultType" exists from {since}', via=("result",))
    )
    response.result = {key: value for key, value in result.items() if key != "resultType"}


def _set_meta(call: Any, meta: dict[str, Any] | None) -> None:
    params = call.params
    if class_name(params):
        params.__dict__["meta"] = meta
        params.model_fields_set.add("meta")
    else:
        others = {key: value for key, value in (params or {}).items() if key != "_meta"}
        call.params = {**others, "_meta": meta} if meta else others
