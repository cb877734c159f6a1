"""What a `Connection` gives for a frame."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TypeVar

from ..errors import INVALID_REQUEST, ProtocolError

Message = TypeVar("Message")


class Rejected(ProtocolError):
    """A frame, or one member of a batch, that a `Connection` could not accept."""

    role: str | None = None
    """"request", "notification" or "response"; None if it is none of them."""
    id: Any = None
    """Of the request that it is or answers, where that is beyond doubt."""

    def __init__(self, message: str, code: int = INVALID_REQUEST, pointer: str = "", data: Any = None) -> None:
        super().__init__(message, code, pointer)
        self.data = data
        """For the `data` of the error reply."""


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
    return Rejected(str(error), error.code, error.pointer)
