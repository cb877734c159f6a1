"""How an MCP connection learns its revision, and how a request is cancelled."""

from __future__ import annotations

from typing import Any

from . import error_codes, methods
from ._runtime.faults import describe, pointer
from ._runtime.paths import value_at
from ._runtime.session import Fields, Session
from ._runtime.session.pending import PendingRequest
from ._runtime.session.received import Rejected
from ._stateless import STATELESS, VERSION


class Negotiation(Session):
    """A handshake settles the revision for good. Until there is one, each request names its own in `_meta`."""

    negotiates = True

    def __init__(self, revision: str | None, supported: tuple[str, ...]) -> None:
        super().__init__(revision, supported)
        self._handshakes = [name for name in supported if name not in STATELESS]
        self._settled = revision
        """What holds if an offer comes to nothing."""

    def default(self) -> str:
        return self.revision or (self._handshakes or self.supported)[-1]

    def call_revision(self, call: Fields) -> str:
        method, revision = call["method"], self.revision
        if method == methods.INITIALIZE:
            offered = value_at(call.get("params"), "protocolVersion")
            if not self._handshakes and isinstance(offered, str):
                raise self._unsupported(offered, "params", "protocolVersion")
            return offered if offered in self._handshakes else (self._handshakes or self.supported)[-1]
        if revision is not None and revision not in STATELESS:
            return revision
        if "id" not in call:
            return self.default()
        named = value_at(call.get("params"), "_meta", VERSION)
        if isinstance(named, str):
            if named not in self.supported:
                raise self._unsupported(named, "params", "_meta", VERSION)
            return named
        if revision is None and self._handshakes and isinstance(method, str) and method != methods.PING:
            if method == methods.SERVER_DISCOVER:
                return self.supported[-1]
            text = f'the revision is not known yet: "initialize" must come first, or "_meta" must have "{VERSION}"'
            raise Rejected(text, error_codes.INVALID_PARAMS, "/params/_meta")
        return self.default()

    def answer_revision(self, answer: Fields, request: PendingRequest) -> str:
        if request.method != methods.INITIALIZE:
            return request.revision
        chosen = value_at(answer.get("result"), "protocolVersion")
        if not isinstance(chosen, str):
            return request.revision
        if chosen not in self._handshakes:
            raise self._unsupported(chosen, "result", "protocolVersion")
        return chosen

    def saw_call(self, call: Fields, revision: str) -> None:
        if call["method"] == methods.INITIALIZE:
            self.revision = revision
        elif revision in STATELESS:
            self._settled = self.revision = revision

    def saw_answer(self, answer: Fields, request: PendingRequest, revision: str) -> None:
        if request.method == methods.INITIALIZE:
            agreed = value_at(answer.get("result"), "protocolVersion") == revision
            self._settled = self.revision = revision if agreed else self._settled

    def cancels(self, notification: Fields, sender: str, revision: str) -> tuple[str, Any] | None:
        if notification["method"] != methods.NOTIFICATIONS_CANCELLED:
            return None
        # A stateless server asks nothing: what it cancels is a subscription of the client's.
        return "client" if revision in STATELESS else sender, value_at(notification.get("params"), "requestId")

    def _unsupported(self, requested: str, *path: str) -> Rejected:
        place, usable = pointer(path), self._handshakes if path[0] == "result" else self.supported
        text = f"{place}: the revision {describe(requested)} is not among those supported: {', '.join(usable)}"
        data = {"requested": requested[:100], "supported": list(self.supported)}
        return Rejected(text, error_codes.UNSUPPORTED_PROTOCOL_VERSION, place, data)
