"""How an MCP connection learns its revision, and how a request is cancelled."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import error_codes, methods, tables
from ._runtime.faults import Fault, describe, pointer
from ._runtime.paths import value_at
from ._runtime.session import Fields, Session
from ._runtime.session.pending import PendingRequest
from ._runtime.session.received import Rejected
from ._stateless import HANDSHAKES, STATELESS, VERSION
from ._streams import Streams

if TYPE_CHECKING:
    from ._tasks import TaskRequests

_VERSION_PATH = ("params", "_meta", VERSION)


class Negotiation(Session):
    """A handshake settles the revision for good. A request that names a stateless one in `_meta` stands apart."""

    negotiates = True

    def __init__(self, revision: str | None, supported: tuple[str, ...]) -> None:
        super().__init__(revision, supported)
        self._handshakes = [name for name in supported if name in HANDSHAKES]
        self._stateless = [name for name in supported if name in STATELESS]
        self._settled = revision
        """What holds if an offer comes to nothing."""
        self._had_handshake = False

    @cached_property
    def _streams(self) -> Streams:
        return Streams(self.requests)

    @cached_property
    def _tasks(self) -> TaskRequests | None:
        from ._tasks import TASKS, TaskRequests

        return TaskRequests(self.requests) if TASKS in self.extensions else None

    def default(self) -> str:
        return self.revision or (self._handshakes or self.supported)[-1]

    def call_revision(self, call: Fields) -> str:
        method, params = call["method"], call.get("params")
        if method == methods.INITIALIZE:
            offered, named = value_at(params, "protocolVersion"), value_at(call, *_VERSION_PATH)
            # With no offer this is no handshake, but a stateless request for a method that its revision lacks.
            return named if offered is None and named in self._stateless else self._revision_for_offer(offered)
        if "id" not in call:
            return self._notification_revision(call)
        meta = value_at(params, "_meta")
        if meta is not None and isinstance(named := value_at(meta, VERSION), str):
            return self._named_revision(named, method)
        if self.revision is None and self._handshakes and isinstance(method, str) and method != methods.PING:
            if method == methods.SERVER_DISCOVER:
                return self.supported[-1]
            text = 'the revision is not known yet: "initialize" must come first'
            text += f', or "_meta" must have "{VERSION}"' if self._stateless else ""
            raise Rejected(text, error_codes.INVALID_PARAMS, "/params/_meta")
        return self.default()

    def answer_revision(self, answer: Fields, request: PendingRequest) -> str:
        if request.method != methods.INITIALIZE:
            if self.extensions and self._tasks and request.revision in STATELESS:
                self._tasks.check_answer(answer, request)
            return request.revision
        chosen = value_at(answer.get("result"), "protocolVersion")
        if not isinstance(chosen, str):
            return request.revision
        usable = [self.default()] if self._had_handshake else self._handshakes
        if chosen not in usable:
            raise self._unsupported(chosen, usable, "result", "protocolVersion")
        return chosen

    def unmatched_revision(self, answer: Fields) -> str:
        # Until a revision is agreed, JSON-RPC's own `"id": null` holds, as in the first revision. SDKs need it.
        if self._settled is None and self._handshakes and answer.get("id", 0) is None:
            return tables.REVISIONS[0]
        return self.default()

    def check_notification(self, notification: Fields, sender: str, revision: str) -> None:
        if cancelled := self.cancels(notification, sender, revision):
            request = self.requests.find(*cancelled)
            if request and request.method == methods.INITIALIZE:
                raise Fault('"initialize" cannot be cancelled').under("params", "requestId")
            if request and cancelled[0] != sender and request.method != methods.SUBSCRIPTIONS_LISTEN:
                raise Fault("a server cancels nothing but a subscription").under("params", "requestId")
        elif revision in STATELESS:
            self._streams.check(notification)
            if self.extensions and self._tasks:
                self._tasks.check_notification(notification)

    def may_reply(self, side: str) -> bool:
        return side == "server" or self.default() not in STATELESS

    def saw_call(self, call: Fields, revision: str) -> None:
        if revision in STATELESS:
            self._streams.saw_call(call)
            if self.extensions and self._tasks and "id" in call:
                self._tasks.saw_request(call)
            if self.revision not in HANDSHAKES:
                self._settled = self.revision = revision
        elif call["method"] == methods.INITIALIZE:
            self.revision = revision

    def saw_answer(self, answer: Fields, request: PendingRequest, revision: str) -> None:
        if request.method == methods.INITIALIZE and not self._had_handshake:
            self._had_handshake = value_at(answer.get("result"), "protocolVersion") == revision
            self._settled = self.revision = revision if self._had_handshake else self._settled

    def cancels(self, notification: Fields, sender: str, revision: str) -> tuple[str, Any] | None:
        if notification["method"] != methods.NOTIFICATIONS_CANCELLED:
            return None
        request_id = value_at(notification.get("params"), "requestId")
        # A stateless server asks nothing: what it cancels is a subscription of the client's.
        if revision in STATELESS or (
            self._streams.is_subscription(request_id) and not self.requests.find(sender, request_id)
        ):
            return "client", request_id
        return sender, request_id

    def reports_on(self, notification: Fields) -> Any:
        return self._streams.request_of(notification)

    def _revision_for_offer(self, offered: Any) -> str:
        if self._had_handshake:
            raise Rejected(f'/method: "initialize" came already; this connection is {self.revision}', pointer="/method")
        if not self._handshakes and isinstance(offered, str):
            raise self._unsupported(offered, self.supported, "params", "protocolVersion")
        return offered if offered in self._handshakes else (self._handshakes or self.supported)[-1]

    def _notification_revision(self, notification: Fields) -> str:
        """One that belongs to a stateless request has its revision, even after a handshake."""
        request = self.requests.find("client", self._streams.request_of(notification))
        return request.revision if request else self.default()

    def _named_revision(self, named: str, method: Any) -> str:
        if named in self._stateless or named == self.revision:
            return named
        if self._stateless:
            # A client would try again with a revision that is listed, so one that needs a handshake is not.
            raise self._unsupported(
                named, self._stateless if named in self._handshakes else self.supported, *_VERSION_PATH
            )
        # The error for an unsupported revision would tell the client not to fall back to the handshake.
        if method == methods.SERVER_DISCOVER:
            return self.default()  # That revision lacks the method.
        place = pointer(_VERSION_PATH)
        raise Rejected(f'{place}: only "initialize" chooses the revision here', pointer=place)

    def _unsupported(self, requested: str, usable: Sequence[str], *path: str) -> Rejected:
        place = pointer(path)
        text = f"{place}: the revision {describe(requested)} is not among those supported here: {', '.join(usable)}"
        data = {"requested": requested[:100], "supported": list(usable)}
        return Rejected(text, error_codes.UNSUPPORTED_PROTOCOL_VERSION, place, data)
