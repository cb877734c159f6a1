"""One JSON-RPC connection over time. A protocol tells how it negotiates and cancels by extending `Session`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

from .pending import PendingRequest, PendingRequests

Fields = Mapping[str, Any]
"""A frame that may be invalid, or the attributes of a message. `paths.value_at` reads into both."""


class Session:
    """One revision throughout, and no cancellation. A protocol's `session` hook extends this."""

    negotiates: ClassVar[bool] = False
    """Whether the frames themselves tell the revision."""
    requests: PendingRequests
    """Those of both sides. The connection sets this, and alone changes them."""
    extensions: frozenset[str]
    """The names of the generated extensions that are enabled. The connection sets this too."""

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

    def answer_revision(self, answer: Fields, request: PendingRequest) -> str:
        """The revision of a result or error. This may raise `Rejected`."""
        return request.revision

    def unmatched_revision(self, answer: Fields) -> str:
        """The revision of our answer to no pending request, such as the reply to a frame that was not JSON."""
        return self.default()

    def check_notification(self, notification: Fields, sender: str, revision: str) -> None:
        """Raise a `Fault` for a valid notification that the earlier messages rule out."""

    def may_reply(self, side: str) -> bool:
        """Whether a side may send responses at all."""
        return True

    def saw_call(self, call: Fields, revision: str) -> None:
        """Learn from a valid request or notification."""

    def saw_answer(self, answer: Fields, request: PendingRequest, revision: str) -> None:
        """Learn from the answer to a pending request."""

    def cancels(self, notification: Fields, sender: str, revision: str) -> tuple[str, Any] | None:
        """The side and id of the request that a valid notification cancels."""
        return None

    def reports_on(self, notification: Fields) -> Any:
        """The id of the peer's request that our notification belongs to. It is not sent once that is cancelled."""
        return None
