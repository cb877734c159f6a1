"""Crossing between the revisions that have a handshake and those in which each request describes itself."""

from __future__ import annotations

from typing import Any

from . import tables, types
from ._protocol import PROTOCOL, Codec
from ._runtime.faults import Fault, describe
from ._runtime.json.values import to_plain_json
from ._runtime.models.layout import class_name
from ._runtime.notes import Note, Notes, Step
from ._runtime.options import Options
from ._runtime.paths import value_at
from ._runtime.writer import Writer

VERSION = "io.modelcontextprotocol/protocolVersion"
CAPABILITIES = "io.modelcontextprotocol/clientCapabilities"
IDENTITY = "io.modelcontextprotocol/clientInfo"
LOG_LEVEL = "io.modelcontextprotocol/logLevel"
STATELESS = frozenset(tables.FIELD_REVISIONS["RequestMetaObject"][VERSION])

_PER_REQUEST = frozenset((VERSION, CAPABILITIES, IDENTITY, LOG_LEVEL))
_META = ("params", "_meta")
_REQUESTS = frozenset(kind for kind, role in tables.ROLES.items() if role == "request")
_VENDOR_REQUEST, _RESPONSE = tables.ENVELOPES["request"], tables.ENVELOPES["response"]


def adapter(
    source: str,
    target: str,
    *,
    client_capabilities: types.ClientCapabilities | dict[str, Any] | None = None,
    client_info: types.Implementation | dict[str, Any] | None = None,
    log_level: str | None = None,
) -> Step | None:
    """The options are what a handshake would have told the server. Only a stateless target has a use for them."""
    if target not in STATELESS:
        return _from_stateless if source in STATELESS else None
    options = {CAPABILITIES: client_capabilities, IDENTITY: client_info, LOG_LEVEL: log_level}
    given = {key: value for key, value in options.items() if value is not None}

    def to_stateless(message: Any, notes: Notes) -> None:
        if message.__class_name__ not in _REQUESTS:
            if message.__class_name__ == _RESPONSE and source not in STATELESS and isinstance(message.result, dict):
                _remove_false_result_type(message, notes)
            return
        # Where the caller has nothing to tell, the encoder fills in what a typed request lacks.
        meta = getattr(message.params, "meta", None)
        if (
            given
            or message.__class_name__ == _VENDOR_REQUEST
            or (isinstance(meta, dict) and meta.get(VERSION, target) != target)
        ):
            _add_meta(
                message, {key: _plain(key, value, notes) for key, value in given.items()} | {VERSION: target}, notes
            )

    return to_stateless


def _from_stateless(message: Any, notes: Notes) -> None:
    if (kind := message.__class_name__) in _REQUESTS:
        _remove_meta(message, notes)
    elif kind == _RESPONSE and isinstance(message.result, dict):
        _remove_result_type(message, notes)


def _plain(key: str, value: Any, notes: Notes) -> Any:
    try:
        if class_name(value):
            own = Notes()  # What an option loses was never in the frame.
            own.context, own.root = notes.context._replace(just_decoded=False), value
            value = Writer(PROTOCOL.revisions[notes.context.revision], Options()).encode_any(value, own)
        return to_plain_json(value, notes.context.limits)
    except Fault as fault:
        raise fault.under("params", "_meta", key) from None


def _add_meta(request: Any, added: dict[str, Any], notes: Notes) -> None:
    target, typed = notes.context.revision, request.__class_name__ != _VENDOR_REQUEST
    if typed and target not in tables.METHOD_REVISIONS[request.__layout__.defaults["method"]]:
        return  # the encoder refuses it, and says why
    meta = value_at(request.params, "_meta")
    if meta is None:
        meta = {}
    elif not isinstance(meta, dict):
        raise Fault(f"expected an object, got {describe(meta)}").under("params", "_meta")
    for key, value in added.items():
        if meta.get(key, value) != value:
            notes.append(Note(request, key, meta[key], "replaced by this request's own", via=_META))
    meta = {CAPABILITIES: {}, **meta, **added}
    if request.params is not None or not typed:
        _set_meta(request, meta)
    else:
        frame = {"jsonrpc": request.jsonrpc, "id": request.id, "method": request.method, "params": {"_meta": meta}}
        request.params = Codec(target).load(request.__class_name__, frame).params


def _remove_meta(request: Any, notes: Notes) -> None:
    meta = value_at(request.params, "_meta")
    if not isinstance(meta, dict) or _PER_REQUEST.isdisjoint(meta):
        return
    kept = {}
    for key, value in meta.items():
        if key in _PER_REQUEST:
            notes.append(Note(request, key, value, "the handshake tells this instead", via=_META))
        else:
            kept[key] = value
    _set_meta(request, kept or None)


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


def _set_meta(request: Any, meta: dict[str, Any] | None) -> None:
    params = request.params
    if class_name(params):
        params.__dict__["meta"] = meta
        params.model_fields_set.add("meta")
    else:
        others = {key: value for key, value in (params or {}).items() if key != "_meta"}
        request.params = {**others, "_meta": meta} if meta else others
