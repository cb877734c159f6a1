"""The rules of MCP's Streamable HTTP transport, with no I/O.

A server makes an `Exchange` for each HTTP request. A client gets its headers from `request_headers`.
"""

from ._client import request_headers
from ._exchange import LOOPBACK, Exchange, Refused
from ._headers import METHOD, NAME, PROTOCOL_VERSION, SESSION_ID, decode_value, encode_value
from ._parameters import parameter_headers

__all__ = [
    "LOOPBACK",
    "METHOD",
    "NAME",
    "PROTOCOL_VERSION",
    "SESSION_ID",
    "Exchange",
    "Refused",
    "decode_value",
    "encode_value",
    "parameter_headers",
    "request_headers",
]
