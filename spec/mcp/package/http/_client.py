"""The headers that a client sends."""

from __future__ import annotations

from .. import meta, methods
from .._runtime.errors import ProtocolError
from .._runtime.faults import describe
from .._runtime.paths import value_at
from .._stateless import STATELESS
from ._headers import METHOD, PROTOCOL_VERSION, SESSION_ID, Tools, encode_value, is_header_text, mirrored_values


def request_headers(
    message: object, revision: str | None, tools: Tools, *, session_id: str | None = None
) -> dict[str, str]:
    """The headers of the POST that carries a message or a batch.

    `revision` is the connection's, and `tools` are the server's by name, for their `x-mcp-header` parameters.
    It raises `ProtocolError` for a value that no header can hold, so call it before `Connection.send`.
    """
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    method = value_at(message, "method")
    if method == methods.INITIALIZE:
        return headers
    if (named := meta.protocol_version(message)) in STATELESS:
        revision = named
    if revision is not None:
        headers[PROTOCOL_VERSION] = revision
    if revision in STATELESS and method is not None:
        headers[METHOD] = method
        values = mirrored_values(message, tools)
        headers |= {header: encode_value(value) for header, value in values.items() if value is not None}
    elif session_id is not None:
        headers[SESSION_ID] = session_id
    for header, value in headers.items():
        if not is_header_text(value):
            raise ProtocolError(f"{header} cannot hold {describe(value)}")
    return headers
