"""The state of one JSON-RPC connection, with no I/O."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, Generic

from ..envelopes.jsonrpc import MIXED_BATCH, check_batch, is_call, role_of
from ..errors import Drop, ProtocolError
from ..explain import protocol_error, report_drops
from ..faults import Fault, describe, either, pointer
from ..limits import DEFAULT_LIMITS, Limits
from ..models.layout import class_name
from ..notes import Notes
from ..options import Options, name_set
from ..protocol import Protocol
from ..reader import Parsed, Reader
from ..writer import Writer
from . import Fields, Session
from .pending import PendingRequest, PendingRequests, is_id
from .received import Message, Received, Rejected, as_rejected

_EMPTY_BATCH = "a batch needs at least one message"
_FOR_REPLIES = Options(limits=Limits(max_bytes=sys.maxsize))
"""A reply may be longer than the frame that it rejects, and must not fail for that."""


class Connection(Generic[Message]):
    """Turns frames into typed messages and back, and keeps track of the revision and of each side's open requests.

    `side` is ours; an observer has none, and uses `feed`. `revision` is the one to start at, and `supported` are those
    that may be negotiated. The other arguments are those of `Codec`. One thread at a time may use it.
    """

    # The generated package's subclass gives these.
    protocol: ClassVar[Protocol]
    session_class: ClassVar[type[Session]]
    adapter: ClassVar[staticmethod[..., Any]]

    def __init__(
        self,
        side: str | None = None,
        revision: str | None = None,
        *,
        supported: Sequence[str] | None = None,
        max_pending: int = 10_000,
        strict: bool = False,
        on_drop: Callable[[Drop], object] | None = None,
        substitute: bool = False,
        extension_methods: Iterable[str] = (),
        extension_results: Iterable[str] = (),
        limits: Limits = DEFAULT_LIMITS,
    ) -> None:
        tables = self.protocol.tables
        first, second = (*tables.SENDERS, "client", "server")[:2]
        self._other_side = {first: second, second: first}
        # A protocol that lists no methods has no senders to hold a side to.
        self._as_sender = {each: each if tables.SENDERS else None for each in self._other_side}
        if side is not None and side not in self._other_side:
            raise self._unknown_side(side)
        supported = tables.REVISIONS if supported is None else supported
        if isinstance(supported, str) or not supported or max_pending < 1:
            raise ValueError("supported must be a list of at least one revision, and max_pending positive")
        options = Options(strict, substitute, name_set(extension_methods), name_set(extension_results), limits)
        self._readers = {name: Reader(self.protocol.revision(name), options) for name in supported}
        self._writers = {name: Writer(self.protocol.revision(name), options) for name in supported}
        if revision is not None and revision not in supported:
            raise ProtocolError(f"unknown revision {describe(revision)}; the supported ones are {', '.join(supported)}")
        if revision is None and not self.session_class.negotiates:
            if len(supported) > 1:
                raise ValueError(f"this protocol's frames do not tell their revision: give {either(supported)}")
            revision = supported[0]
        self.side = side
        self._on_drop = on_drop
        self._requests = PendingRequests(self._other_side, max_pending)
        self.pending = self._requests.by_side
        """By side and id, the requests that await a response. Delete an entry to give up on it."""
        self._session = self.session_class(revision, tuple(name for name in tables.REVISIONS if name in supported))

    def __repr__(self) -> str:
        return f"Connection({self.side!r}, {self.revision!r})"

    @property
    def revision(self) -> str | None:
        """The revision that is agreed or on offer; None before any frame has told it."""
        return self._session.revision

    def find_request(self, side: str, request_id: object) -> PendingRequest | None:
        """A side's request that is open, or that was cancelled and may yet be answered."""
        return self._requests.find(side, request_id)

    def receive(self, data: object) -> Received[Message]:
        """The messages in a frame from the peer, given as bytes, text or parsed JSON.

        Bad data raises nothing: a `Rejected` stands in its place. The response to a cancelled request is left out.
        """
        return self.feed(data, self._other_side[self._our_side()])

    def feed(self, data: object, sender: str) -> Received[Message]:
        """The same as `receive`, for a frame from either side."""
        if sender not in self._other_side:
            raise self._unknown_side(sender)
        received: Received[Message] = Received()
        reader = self._readers[self._session.default()]
        try:
            parsed = Parsed.of(data, reader.options)
            frame = parsed.frame
            if type(frame) is not dict:
                check_batch(frame, reader.revision, reader.options)
                if not frame:
                    raise Fault(_EMPTY_BATCH)
        except (Fault, RecursionError) as error:
            received.append(as_rejected(protocol_error(error, reader.revision)))
            return received
        if type(frame) is dict:
            self._read(parsed, sender, received)
            return received
        received.batch = True
        holds_calls = None
        for member in parsed.members(reader.options):
            if self._read(member, sender, received, holds_calls):
                holds_calls = is_call(member.frame)
        return received

    def send(self, message: Message | Sequence[Message]) -> bytes:
        """One of our messages, or a batch of them, as a frame. If this raises, the connection is as it was."""
        return self._write(message, None, {})

    def relay(self, message: Message | Sequence[Message], source: str, **options: Any) -> bytes:
        """Send what was received at the revision `source`, with the changes and `options` of `translate`."""
        if source not in self.protocol.tables.REVISIONS:
            raise ValueError(f"source must be {either(self.protocol.tables.REVISIONS)}, not {source!r}")
        return self._write(message, source, options)

    def reject(self, error: ProtocolError, request: Message | None = None) -> bytes | None:
        """Send the error reply to a `Rejected`, or to the `request` whose handling raised `error`.

        It gives None where JSON-RPC allows no reply: to a notification, and to a response.
        """
        # A handler's message may quote a file name, and so hold a lone surrogate.
        body: dict[str, Any] = {"code": error.code, "message": str(error).encode(errors="backslashreplace").decode()}
        if request is not None:
            is_request, request_id = role_of(vars(request)) == "request", vars(request).get("id")
        elif isinstance(error, Rejected):
            is_request, request_id = error.role in ("request", None), error.id
            body |= {} if error.data is None else {"data": error.data}
        else:
            raise TypeError("this error did not come from `receive`, so give the request that it is about")
        if not is_request:
            return None
        reply = getattr(self.protocol.types, self.protocol.tables.ENVELOPES["error"])(id=request_id, error=body)
        revision, answered = self._place(vars(reply), self._our_side())
        writer, notes = Writer(self.protocol.revisions[revision], _FOR_REPLIES), Notes()
        data = writer.serialize(writer.encode(reply, None, None, notes), notes)
        self._record(vars(reply), self._our_side(), revision, answered)
        return data

    def _read(self, parsed: Parsed, sender: str, received: Received[Message], holds_calls: bool | None = None) -> bool:
        """Add one message, or its rejection, and say whether it was valid. `holds_calls` is about its batch so far."""
        frame, path = parsed.frame, parsed.path
        notes, revision, answered = Notes(), self._session.default(), None
        role = role_of(frame) if type(frame) is dict else None
        try:
            if type(frame) is not dict:
                raise Fault(f"expected a message, got {describe(frame)}")
            if role in ("request", "notification"):
                revision = self._session.call_revision(frame)
            elif answered := self._requests.find(self._other_side[sender], frame.get("id")):
                revision = self._session.answer_revision(frame, answered)
            reader = self._readers[revision]
            pending = {frame["id"]: answered.method} if answered else None
            message = reader.read(parsed, self._as_sender[sender], pending, notes)
            if holds_calls is not None and holds_calls != is_call(frame):
                raise Fault(MIXED_BATCH)
            if role == "request":
                self._requests.check_room(sender, frame["id"])
        except Fault as fault:
            error = protocol_error(fault, self._readers[revision].revision, path)
        except Rejected as refusal:
            refusal.pointer = pointer(path) + refusal.pointer
            error = refusal
        except ProtocolError as refusal:
            error = refusal
        else:
            if notes and self._on_drop is not None:
                report_drops(notes, reader.revision, self._on_drop, path)
            if self._record(frame, sender, revision, answered):
                received.append(message)
            return True
        received.append(self._record_rejection(as_rejected(error), frame, sender, revision, answered))
        return False

    def _record_rejection(
        self, error: Rejected, frame: Any, sender: str, revision: str, answered: PendingRequest | None
    ) -> Rejected:
        """A bad request still awaits its error reply, and a bad response still ends its request."""
        if type(frame) is not dict:
            return error
        role, method, request_id = role_of(frame), frame.get("method"), frame.get("id")
        if role in ("response", "error"):
            error.role = "response"
            if answered and self._record(frame, sender, revision, answered):
                error.id = request_id
        elif role == "notification":
            error.role = role if type(method) is str else None
        else:
            error.role = role
            can_be_echoed = is_id(request_id) and (type(request_id) is not float or request_id.is_integer())
            # A reply with the id of another open request would be taken for that one's answer.
            if can_be_echoed and request_id not in self.pending[sender]:
                error.id = request_id
                if type(method) is str and len(self.pending[sender]) < self._requests.limit:
                    self._requests.open(sender, request_id, method, revision)
        return error

    def _write(self, given: Any, source: str | None, options: dict[str, Any]) -> bytes:
        """Send a message or a batch that was made for the revision `source`, or else for this connection's own."""
        side, is_batch, notes = self._our_side(), isinstance(given, (list, tuple)), Notes()
        messages, placed, pending = [], [], {}
        for message in given if is_batch else (given,):
            # No encoder knows what the revision asks of a vendor's request, but the adapter does.
            if source or class_name(message) == self.protocol.tables.ENVELOPES["request"]:
                target = self._target(getattr(message, "__dict__", {}), side, source)
                message = self._writers[target].adapt(message, self.adapter(source or target, target, **options), notes)
            fields = getattr(message, "__dict__", {})
            revision, answered = self._place(fields, side)
            messages.append(message)
            placed.append((fields, revision, answered))
            if answered:
                pending[fields["id"]] = answered.method
        writer = self._writers[placed[0][1] if placed else self._session.default()]
        try:
            self._check_ids(placed, side)
        except Fault as fault:
            raise protocol_error(fault, writer.revision) from None
        frame = writer.encode(messages if is_batch else messages[0], self._as_sender[side], pending, notes)
        data = writer.serialize(frame, notes)
        if notes and self._on_drop is not None:
            report_drops(notes, writer.revision, self._on_drop)
        for fields, revision, answered in placed:
            self._record(fields, side, revision, answered)
        return data

    def _target(self, fields: Fields, side: str, source: str | None) -> str:
        """The revision to adapt a message to. What a relayed call says of its revision is about `source`."""
        if not is_call(fields):
            answered = self._requests.find(self._other_side[side], fields.get("id"))
            return answered.revision if answered else self._session.default()
        return self._session.default() if source else self._session.call_revision(fields)

    def _place(self, fields: Fields, side: str) -> tuple[str, PendingRequest | None]:
        """The revision of one of our messages, and the request that it answers."""
        if is_call(fields):
            return self._session.call_revision(fields), None
        answered = self._requests.find(self._other_side[side], fields.get("id"))
        return self._session.answer_revision(fields, answered) if answered else self._session.default(), answered

    def _check_ids(self, placed: list[tuple[Fields, str, PendingRequest | None]], side: str) -> None:
        """Refuse ids that repeat or are in use, and more requests than there is room for."""
        if not placed:
            raise Fault(_EMPTY_BATCH)
        ids = set()
        for fields, _, _ in placed:
            if is_id(request_id := fields.get("id")):
                if request_id in ids:
                    raise Fault("two messages of the batch have one id")
                ids.add(request_id)
                if is_call(fields):
                    self._requests.check_room(side, request_id, len(ids))

    def _record(self, fields: Fields, sender: str, revision: str, answered: PendingRequest | None) -> bool:
        """Take note of a message. False if it answers a request that was cancelled."""
        if answered:
            if not self._requests.close(self._other_side[sender], fields["id"]):
                return False
            self._session.saw_answer(fields, answered, revision)
        elif (role := role_of(fields)) == "request":
            self._session.saw_call(fields, revision)
            self._requests.open(sender, fields["id"], fields["method"], revision)
        elif role == "notification":
            self._session.saw_call(fields, revision)
            if cancelled := self._session.cancels(fields, sender, revision):
                self._requests.cancel(*cancelled)
        return True

    def _our_side(self) -> str:
        if self.side is None:
            raise ValueError("a connection with no side only observes: use feed, or give it a side")
        return self.side

    def _unknown_side(self, side: object) -> ValueError:
        return ValueError(f"a side is {either(map(repr, self._other_side))}, not {side!r}")
