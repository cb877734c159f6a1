"""What a `Connection` gives for a frame."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Protocol, TypeVar

from ..errors import INTERNAL_ERROR, JSON_RPC_CODES, ProtocolError

Message = TypeVar("Message")


class AnyRequest(Protocol):
    """To a type checker, any request. It is always sent, so `send` gives bytes for it."""

    @property
    def id(self) -> object: ...
    @property
    def method(self) -> object: ...


class Rejected(ProtocolError):
    """A frame, or one member of a batch, that a `Connection` could not accept."""

    role: str | None = None
    """"request", "notification" or "response"; None if it is none of them."""
    id: Any = None
    """Of the request that it is or answers, where that is beyond doubt."""
    requests_so_far: int | None = None
    """How many requests the connection had opened by then. A later one with this id is another request."""
    is_answered = False
    """`Connection.reject` has given its reply."""


class Received(list[Message | Rejected]):
    """What one frame held, in order."""

    batch = False

    def pack(self, replies: Iterable[bytes | None]) -> bytes | None:
        """The frame that answers this one, given the reply to each member that has one."""
        parts = [each for each in replies if each is not None]
        if not parts:
            return None
        return b"[%b]" % b",".join(parts) if self.batch else parts[0]


def as_rejected(error: ProtocolError) -> Rejected:
    if isinstance(error, Rejected):
        return error.with_traceback(None)
    return Rejected(str(error), error.code, error.pointer, error.data)


def error_for_handler(error: ProtocolError) -> dict[str, Any]:
    """The `error` of the reply to a request whose handling raised. It holds only what the handler itself wrote."""
    # A `Rejected` here is about another frame than the request: one of ours, or one from another peer.
    code = INTERNAL_ERROR if isinstance(error, Rejected) else error.reply_code
    if code is not None:
        name = next((name for name, each in JSON_RPC_CODES.items() if each == code), "INTERNAL_ERROR")
        return {"code": code, "message": name.replace("_", " ").capitalize()}
    return error_in_full(error)


def error_in_full(error: ProtocolError) -> dict[str, Any]:
    """The `error` of a reply that may tell all: what a handler wrote, or what is wrong with the peer's own frame."""
    return {"code": error.code, "message": _writable(error)} | ({} if error.data is None else {"data": error.data})


def _writable(error: ProtocolError) -> str:
    # A message may quote a file name, and so hold a lone surrogate.
    return str(error).encode(errors="backslashreplace").decode()
