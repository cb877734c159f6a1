"""What a connection remembers, and how each message changes that."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..envelopes.jsonrpc import is_call, role_of
from ..faults import Fault
from . import Fields, Session
from .pending import PendingRequest, is_id
from .received import Rejected

Place = tuple[str, PendingRequest | None]
"""The revision of a message, and the request that it answers."""


class State:
    """The protocol's session and both sides' requests. Only the `record` methods change them."""

    def __init__(self, session: Session, other_side: Mapping[str, str], max_name: int) -> None:
        self._session = session
        self._requests = session.requests
        self._other_side = other_side
        self._max_name = max_name

    def place(self, fields: Fields, side: str) -> Place:
        """Where one of our own messages belongs."""
        if is_call(fields):
            return self._session.call_revision(fields), None
        if answered := self._requests.find(self._other_side[side], fields.get("id")):
            return self._session.answer_revision(fields, answered), answered
        return self._session.unmatched_revision(fields), None

    def relay_target(self, fields: Fields, side: str) -> str:
        """The revision to adapt a message to. What a relayed call says of its revision is about its source."""
        answered = None if is_call(fields) else self._requests.find(self._other_side[side], fields.get("id"))
        return answered.revision if answered else self._session.default()

    def check_ids(self, messages: list[Fields], side: str) -> None:
        """Refuse ids that repeat or are in use, and more requests than there is room for."""
        ids = set()
        for fields in messages:
            if is_id(request_id := fields.get("id")):
                if request_id in ids:
                    raise Fault("two messages of the batch have one id")
                ids.add(request_id)
                if is_call(fields):
                    self._requests.check_room(side, request_id, len(ids))

    def is_unwanted(self, frame: Fields, side: str, answered: PendingRequest | None) -> bool:
        """Whether one of our messages belongs to a request that was cancelled, and so is not to be sent."""
        asker = self._other_side[side]
        if answered:
            return answered.id not in self._requests.by_side[asker]
        return "id" not in frame and self._requests.is_cancelled(asker, self._session.reports_on(frame))

    def record(self, frame: Fields, sender: str, revision: str, answered: PendingRequest | None) -> bool:
        """Take note of a message. False if it answers a request that was cancelled."""
        if answered:
            if not self._requests.close(self._other_side[sender], answered.id):
                return False
            self._session.saw_answer(frame, answered, revision)
        elif (role := role_of(frame)) == "request":
            self._session.saw_call(frame, revision)
            self._requests.open(sender, frame["id"], frame["method"], revision)
        elif role == "notification":
            self._session.saw_call(frame, revision)
            if cancelled := self._session.cancels(frame, sender, revision):
                self._requests.cancel(*cancelled)
        return True

    def record_rejection(self, error: Rejected, frame: Any, sender: str, revision: str) -> Rejected:
        """A bad request still awaits its error reply, and a bad response still ends its request."""
        if type(frame) is not dict:
            return error
        role, method, request_id = role_of(frame), frame.get("method"), frame.get("id")
        # JavaScript leaves out a result that is undefined, so a bare id of ours is an answer too.
        may_answer = role in ("response", "error") or (role is None and "params" not in frame)
        answered = self._requests.find_answered(self._other_side[sender], request_id) if may_answer else None
        if answered or role in ("response", "error"):
            error.role = "response"
            # The session learns that the request is over, and nothing from what the answer claims.
            if answered and self.record({"id": answered.id}, sender, revision, answered):
                error.id = answered.id
        elif role == "notification":
            error.role = role if type(method) is str else None
        else:
            error.role = role
            pending = self._requests.by_side[sender]
            # A reply with the id of another open request would be taken for that one's answer.
            if self._can_be_echoed(request_id) and request_id not in pending:
                error.id = request_id
                will_reply = self._session.may_reply(self._other_side[sender])
                if will_reply and type(method) is str and len(pending) < self._requests.limit:
                    self._requests.open(sender, request_id, method[: self._max_name], revision)
                error.requests_so_far = self._requests.opened
        return error

    def awaits_reply(self, error: Rejected, side: str) -> bool:
        """Whether a frame that `side` rejected is still to be answered. A reply must not end another request."""
        if error.role not in ("request", None) or error.is_answered:
            return False
        request = self._requests.find(self._other_side[side], error.id)
        return not request or error.requests_so_far is None or request.number < error.requests_so_far

    def _can_be_echoed(self, request_id: Any) -> bool:
        if isinstance(request_id, str):
            # A frame that was given parsed may hold a lone surrogate, which no reply can.
            return len(request_id) <= self._max_name and request_id.encode(errors="ignore").decode() == request_id
        if isinstance(request_id, float):
            return request_id.is_integer()
        return is_id(request_id) and request_id.bit_length() <= 3 * self._max_name
