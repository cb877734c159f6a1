"""What a `Connection` must be told about its protocol: which revision a frame is in, and what cancels a request."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

from ..errors import INVALID_REQUEST, ProtocolError

Fields = Mapping[str, Any]
"""A frame that may be invalid, or the attributes of a message. `dig` reads both."""


class Asked(NamedTuple):
    """A request that awaits its response."""

    method: str
    revision: str
    number: int
    """Its place among the connection's requests, of both sides."""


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


class Session:
    """One revision throughout, and no cancellation. A protocol's `session` hook extends this."""

    negotiates: ClassVar[bool] = False
    """Whether the frames themselves tell the revision."""

    def __init__(self, revision: str | None, supported: tuple[str, ...]) -> None:
        self.revision = revision
        self.supported = supported
        """Oldest first."""

    def default(self) -> str:
        """The revision of a frame that tells none."""
        return self.revision or self.supported[-1]

    def call_revision(self, call: Fields) -> str:
        """The revision of a request or notification. This may raise `Rejected`."""
        return self.default()

    def answer_revision(self, answer: Fields, asked: Asked) -> str:
        """The revision of a result or error. This may raise `Rejected`."""
        return asked.revision

    def saw_call(self, call: Fields, revision: str) -> None:
        """Learn from a valid request or notification."""

    def saw_answer(self, answer: Fields, asked: Asked, revision: str) -> None:
        """Learn from the answer to a pending request."""

    def cancels(self, notification: Fields, sender: str, revision: str) -> tuple[str, Any] | None:
        """The side and id of the request that a valid notification cancels."""
        return None


def dig(node: Any, *keys: str | int) -> Any:
    """What lies under these wire keys and indexes in plain JSON or models, or None."""
    for key in keys:
        if isinstance(node, dict):
            node = node.get(key)
        elif hasattr(node, "__kind__"):
            node = node.__dict__.get(node.__layout__.attributes.get(key))
        elif isinstance(node, list) and isinstance(key, int):
            node = node[key]
        else:
            return None
    return node
