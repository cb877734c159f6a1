"""Crossing between the revisions that have a handshake and those in which each request describes itself."""

from __future__ import annotations

from functools import cache
from typing import Any

from . import tables, types
from ._runtime.codec import Codec
from ._runtime.faults import Fault, shown
from ._runtime.json.values import vet_within
from ._runtime.notes import Note, Notes, Step
from ._runtime.session import dig

VERSION = "io.modelcontextprotocol/protocolVersion"
CAPABILITIES = "io.modelcontextprotocol/clientCapabilities"
IDENTITY = "io.modelcontextprotocol/clientInfo"
LOG_LEVEL = "io.modelcontextprotocol/logLevel"
STATELESS = frozenset(tables.FIELD_REVISIONS["RequestMetaObject"][VERSION])

_PER_REQUEST = frozenset((VERSION, CAPABILITIES, IDENTITY, LOG_LEVEL))
_META = ("params", "_meta")
_REQUESTS = frozenset(kind for kind, role in tables.ROLES.items() if role == "request")
_VENDOR_REQUEST, _RESPONSE = tables.ENVELOPES["request"], tables.ENVELOPES["response"]
_codec = cache(Codec)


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
        return _leave if source in STATELESS else None
    options = {CAPABILITIES: client_capabilities, IDENTITY: client_info, LOG_LEVEL: log_level}
    told = {key: value for key, value in options.items() if value is not None}

    def enter(message: Any, notes: Notes) -> None:
        if message.__kind__ not in _REQUESTS:
            if message.__kind__ == _RESPONSE and source not in STATELESS and isinstance(message.result, dict):
                _disown_tag(message, notes)
            return
        # Where the caller has nothing to tell, the encoder fills in what a typed request lacks.
        meta = getattr(message.params, "meta", None)
        if (
            told
            or message.__kind__ == _VENDOR_REQUEST
            or (isinstance(meta, dict) and meta.get(VERSION, target) != target)
        ):
            _stamp(message, {key: _plain(key, value, notes) for key, value in told.items()} | {VERSION: target}, notes)

    return enter


def _leave(message: Any, notes: Notes) -> None:
    if (kind := message.__kind__) in _REQUESTS:
        _unstamp(message, notes)
    elif kind == _RESPONSE and isinstance(message.result, dict):
        _untag(message, notes)


def _plain(key: str, value: Any, notes: Notes) -> Any:
    try:
        if hasattr(value, "__kind__"):
            own = Notes()  # what an option loses was never in the frame
            own.context = notes.context._replace(trusted=False)
            value = _codec(notes.context.revision)._dump(value, own)
        return vet_within(value, notes.context.limits)
    except Fault as fault:
        raise fault.under("params", "_meta", key) from None


def _stamp(request: Any, stamps: dict[str, Any], notes: Notes) -> None:
    target, typed = notes.context.revision, request.__kind__ != _VENDOR_REQUEST
    if typed and target not in tables.METHOD_REVISIONS[request.__layout__.defaults["method"]]:
        return  # the encoder refuses it, and says why
    meta = dig(request.params, "_meta")
    if meta is None:
        meta = {}
    elif not isinstance(meta, dict):
        raise Fault(f"expected an object, got {shown(meta)}").under("params", "_meta")
    for key, value in stamps.items():
        if meta.get(key, value) != value:
            notes.append(Note(request, key, meta[key], "replaced by this request's own", via=_META))
    meta = {CAPABILITIES: {}, **meta, **stamps}
    if request.params is not None or not typed:
        _set_meta(request, meta)
    else:
        frame = {"jsonrpc": request.jsonrpc, "id": request.id, "method": request.method, "params": {"_meta": meta}}
        request.params = _codec(target).load(request.__kind__, frame).params


def _unstamp(request: Any, notes: Notes) -> None:
    meta = dig(request.params, "_meta")
    if not isinstance(meta, dict) or _PER_REQUEST.isdisjoint(meta):
        return
    kept = {}
    for key, value in meta.items():
        if key in _PER_REQUEST:
            notes.append(Note(request, key, value, "the handshake tells this instead", via=_META))
        else:
            kept[key] = value
    _set_meta(request, kept or None)


def _untag(response: Any, notes: Notes) -> None:
    """The result of a vendor's method, or of an extension. With no tag to say otherwise, it would pass for complete."""
    result = response.result
    if "resultType" not in result:
        return
    if result["resultType"] != "complete":
        raise Fault(f"a result cannot be {shown(result['resultType'])} here").under("result", "resultType")
    _drop_tag(response, notes)


def _disown_tag(response: Any, notes: Notes) -> None:
    """Where results have no tag, each is complete. A vendor's key of that name must not come to say otherwise."""
    if response.result.get("resultType", "complete") != "complete":
        _drop_tag(response, notes)


def _drop_tag(response: Any, notes: Notes) -> None:
    result, since = response.result, tables.RESULT_TAG_REVISIONS[0]
    notes.append(
        Note(response, "resultType", result["resultType"], f'"resultType" exists from {since}', via=("result",))
    )
    response.result = {key: value for key, value in result.items() if key != "resultType"}


def _set_meta(request: Any, meta: dict[str, Any] | None) -> None:
    params = request.params
    if hasattr(params, "__kind__"):
        params.__dict__["meta"] = meta
        params.__pydantic_fields_set__.add("meta")
    else:
        others = {key: value for key, value in (params or {}).items() if key != "_meta"}
        request.params = {**others, "_meta": meta} if meta else others
