"""Typed access to the `_meta` keys that MCP reserves. `meta_keys` has their names.

Each function takes a message, or its params or result, as a model or as plain JSON. It gives None if the key is absent.
So it does for an invalid value, which gets this far only at a revision that does not define the key, and there must not
fail the call.
"""

from __future__ import annotations

from typing import Any, cast

from . import meta_keys, tables, types
from ._payloads import value_in
from ._protocol import Codec
from ._runtime.errors import ProtocolError
from ._runtime.paths import value_at

__all__ = [
    "client_capabilities",
    "client_info",
    "log_level",
    "progress_token",
    "protocol_version",
    "related_task",
    "server_info",
    "subscription_id",
]

_CODECS = {revision: Codec(revision) for revision in tables.REVISIONS}


def progress_token(request: object) -> str | int | None:
    """What reports of a request's progress must bear. None if the sender wants none."""
    return _read_id(request, meta_keys.PROGRESS_TOKEN, "ProgressToken")


def protocol_version(request: object) -> str | None:
    """The revision that a request names for itself, from 2026-07-28."""
    named = _plain(request, meta_keys.PROTOCOL_VERSION)
    return named if isinstance(named, str) else None


def client_info(request: object) -> types.Implementation | None:
    """What the client says it is, from 2026-07-28. Before that, `initialize` tells it."""
    return cast("types.Implementation | None", _read(request, meta_keys.CLIENT_INFO, "Implementation"))


def client_capabilities(request: object) -> types.ClientCapabilities | None:
    """What the client can do for this request, from 2026-07-28. Before that, `initialize` tells it."""
    return cast("types.ClientCapabilities | None", _read(request, meta_keys.CLIENT_CAPABILITIES, "ClientCapabilities"))


def log_level(request: object) -> types.LoggingLevel | None:
    """The least severe level to log for this request, from 2026-07-28. There, None asks for no log messages."""
    return cast("types.LoggingLevel | None", _read(request, meta_keys.LOG_LEVEL, "LoggingLevel"))


def subscription_id(message: object) -> str | int | None:
    """The id of the `subscriptions/listen` request that a notification or a result belongs to."""
    return _read_id(message, meta_keys.SUBSCRIPTION_ID, "RequestId")


def server_info(response: object) -> types.Implementation | None:
    """What the server says it is, from 2026-07-28. Before that, the result of `initialize` tells it."""
    return cast("types.Implementation | None", _read(response, meta_keys.SERVER_INFO, "Implementation"))


def related_task(message: object) -> types.RelatedTaskMetadata | None:
    """The task that a message belongs to, at 2025-11-25."""
    return cast("types.RelatedTaskMetadata | None", _read(message, meta_keys.RELATED_TASK, "RelatedTaskMetadata"))


def _plain(holder: object, key: str) -> Any:
    if value_at(holder, "jsonrpc") is not None:
        holder = value_at(holder, "result" if value_at(holder, "method") is None else "params")
    return value_in(holder, "_meta", key)


def _read(holder: object, key: str, type_name: str) -> object:
    value = _plain(holder, key)
    if value is None:
        return None
    try:
        return _CODECS[tables.TYPE_REVISIONS[type_name][-1]].load(type_name, value)
    except ProtocolError:
        return None


def _read_id(holder: object, key: str, type_name: str) -> str | int | None:
    """To JSON Schema `1.0` is an integer, so a codec lets it pass as it is."""
    value = _read(holder, key, type_name)
    return int(value) if isinstance(value, float) else cast("str | int | None", value)
