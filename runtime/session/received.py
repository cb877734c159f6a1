"""What a `Connection` gives for a frame."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ..errors import ProtocolError
from . import Rejected

if TYPE_CHECKING:
    from ..._messages import Message


class Received(list["Message | Rejected"]):
    """What one frame held, in order."""

    batch = False

    def pack(self, replies: Iterable[bytes | None]) -> bytes | None:
        """The frame that answers this one, given the reply to each member that has one."""
        parts = [each for each in replies if each is not None]
        if not parts:
            return None
        return b"[%b]" % b",".join(parts) if self.batch else parts[0]


def as_rejected(error: ProtocolError) -> Rejected:
    return error if isinstance(error, Rejected) else Rejected(str(error), error.code, error.pointer)
