"""What a codec tells its caller about bad or dropped data."""

from typing import Any, NamedTuple

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
JSON_RPC_CODES: dict[str, int] = {name: code for name, code in dict(vars()).items() if name.isupper()}


class ProtocolError(ValueError):
    """Data that the revision does not allow."""

    reply_code: int | None = None
    """Set if the message may quote data that is not the peer's. `Connection.reject` then sends this code alone."""

    def __init__(self, message: str, code: int = INVALID_REQUEST, pointer: str = "", data: Any = None) -> None:
        super().__init__(message)
        self.code = code
        """The JSON-RPC error code."""
        self.pointer = pointer
        """A JSON Pointer to the offending place in the frame."""
        self.data = data
        """Plain JSON for the `data` of the error reply, which has none if this is None."""


class Drop(NamedTuple):
    """Something that was left out of a message, or changed in it."""

    pointer: str
    value: Any
    reason: str
