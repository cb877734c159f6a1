"""The state of one JSON-RPC connection, with no I/O."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, Generic, overload

from ..envelopes.jsonrpc import check_batch, check_batch_member, is_call, role_of
from ..errors import INTERNAL_ERROR, PARSE_ERROR, Drop, ProtocolError
from ..explain import encoding_error, protocol_error, report_drops
from ..faults import Fault, describe, either, pointer
from ..limits import Limits
from ..notes import Notes
from ..options import Extensions, Options
from ..protocol import Protocol, Sender
from ..reader import Parsed, Reader
from ..writer import Writer
from . import Session
from .outlines import Outline, outline_of
from .pending import PendingRequest, PendingRequests
from .received import AnyRequest, Message, Received, Rejected, as_rejected, error_for_handler, error_in_full
from .state import State

_EMPTY_BATCH = "a batch needs at least one message"
_FOR_REPLIES = Options(limits=Limits(max_bytes=sys.maxsize))
"""A reply may be longer than the frame that it rejects, and must not fail for that."""


class Connection(Generic[Message, Sender]):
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
        side: Sender | None = None,
        revision: str | None = None,
        *,
        supported: Sequence[str] | None = None,
        max_pending: int = 10_000,
        strict: bool = False,
        on_drop: Callable[[Drop], object] | None = None,
        substitute: bool = False,
        extensions: Extensions = (),
        extension_methods: Iterable[str] = (),
        extension_results: Iterable[str] = (),
        limits: Limits | None = None,
    ) -> None:
        tables = self.protocol.tables
        first, second = [*tables.SENDERS, "client", "server"][:2]
        self._other_side: dict[str, Any] = {first: second, second: first}
        # A protocol that lists no methods has no senders to hold a side to.
        self._as_sender = {each: each if tables.SENDERS else None for each in self._other_side}
        if side is not None and side not in self._other_side:
            raise self._unknown_side(side)
        supported = tables.REVISIONS if supported is None else supported
        if isinstance(supported, str) or not supported or max_pending < 1:
            raise ValueError("supported must be a list of at least one revision, and max_pending positive")
        options = Options.of(strict, substitute, extension_methods, extension_results, limits)
        protocol = self.protocol.with_extensions(extensions)
        self._readers = {name: Reader(protocol.revision(name), options) for name in supported}
        self._writers = {name: Writer(each, options) for name, each in protocol.revisions.items()}
        if revision is not None and revision not in supported:
            raise ProtocolError(f"unknown revision {describe(revision)}; the supported ones are {', '.join(supported)}")
        if revision is None and not self.session_class.negotiates:
            if len(supported) > 1:
                raise ValueError(f"this protocol's frames do not tell their revision: give {either(supported)}")
            revision = next(iter(supported))
        self.side = side
        self._on_drop = on_drop
        self._requests = PendingRequests(self._other_side, max_pending)
        self.pending = self._requests.by_side
        """By side and id, the requests that await a response. Delete an entry to give up on it."""
        self._session = self.session_class(revision, tuple(name for name in tables.REVISIONS if name in supported))
        self._session.requests, self._session.extensions = self._requests, protocol.enabled
        self._state = State(self._session, self._other_side, options.limits.max_name)

    def __repr__(self) -> str:
        return f"Connection({self.side!r}, {self.revision!r})"

    @property
    def revision(self) -> str | None:
        """The revision that is agreed or on offer; None before any frame has told it."""
        return self._session.revision

    def find_request(self, side: str, request_id: object) -> PendingRequest | None:
        """A side's request that is open, or that was cancelled and may yet be answered. `"3"` also finds `3`."""
        return self._requests.find_answered(side, request_id)

    def receive(self, data: object) -> Received[Message]:
        """The messages in a frame from the peer, given as bytes, text or parsed JSON.

        Bad data raises nothing: a `Rejected` stands in its place. The response to a cancelled request is left out.
        """
        return self.feed(data, self._other_side[self._our_side()])

    def feed(self, data: object, sender: Sender) -> Received[Message]:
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
            return self._refuse_whole(data, sender, protocol_error(error, reader.revision))
        if type(frame) is dict:
            self._read(parsed, sender, received)
            return received
        received.batch = True
        holds_calls = None
        for member in parsed.members(reader.options):
            if self._read(member, sender, received, holds_calls):
                holds_calls = is_call(member.frame)
        return received

    @overload
    def send(self, message: AnyRequest) -> bytes: ...
    @overload
    def send(self, message: Message | Sequence[Message]) -> bytes | None: ...
    def send(self, message: Any) -> bytes | None:
        """One of our messages, or a batch of them, as a frame. If this raises, the connection is as it was.

        What belongs to a request that the peer has cancelled is left out, and None stands for nothing to write.
        """
        return self._write(message, None, {})

    def relay(self, message: Any, source: str, **options: Any) -> bytes | None:
        """Send what was received at the revision `source`, with the changes and `options` of `translate`."""
        if source not in self.protocol.tables.REVISIONS:
            raise ValueError(f"source must be {either(self.protocol.tables.REVISIONS)}, not {source!r}")
        try:
            return self._write(message, source, options)
        except ProtocolError as error:
            # A call that cannot be passed on is its first sender's to mend, so that one is told the code.
            if error.reply_code is not None and is_call(getattr(message, "__dict__", {})):
                error.reply_code = error.code
            raise

    def reject(self, error: ProtocolError, request: Message | None = None) -> bytes | None:
        """Send the error reply to a `Rejected`, or to the `request` whose handling raised `error`.

        It gives None where no reply is due: to a notification, a response, a request that was cancelled, or a
        `Rejected` that has had its reply.
        """
        if request is not None:
            is_request = role_of(vars(request)) == "request"
            return self._send_error(vars(request).get("id"), error_for_handler(error)) if is_request else None
        if not isinstance(error, Rejected):
            raise TypeError("this error did not come from `receive`, so give the request that it is about")
        if not self._state.awaits_reply(error, self._our_side()):
            return None
        data = self._send_error(error.id, error_in_full(error))
        error.is_answered = True
        return data

    def _send_error(self, request_id: Any, body: dict[str, Any]) -> bytes | None:
        if not self._session.may_reply(self._our_side()):
            return None
        try:
            return self._reply(request_id, body)
        except ProtocolError:  # The revision does not allow the code or the data, and the request needs an answer.
            return self._reply(request_id, {"code": INTERNAL_ERROR, "message": body["message"]})

    def _reply(self, request_id: Any, body: dict[str, Any]) -> bytes | None:
        side, notes = self._our_side(), Notes()
        reply = getattr(self.protocol.types, self.protocol.tables.ENVELOPES["error"])(id=request_id, error=body)
        revision, answered = self._state.place(vars(reply), side)
        if answered and self._state.is_unwanted(vars(reply), side, answered):
            return None
        writer = Writer(self.protocol.revisions[revision], _FOR_REPLIES)
        data = writer.to_bytes(writer.encode(reply, None, None, notes), notes)
        self._state.record(vars(reply), side, revision, answered)
        return data

    def _refuse_whole(self, data: object, sender: str, error: ProtocolError) -> Received[Message]:
        """A rejection for each message that can be made out in a frame, or else one for the frame."""
        received: Received[Message] = Received()
        reader = self._readers[self._session.default()]
        outline = outline_of(data, reader.options.limits)
        members: list[Outline | None] = [] if isinstance(outline, list) else [outline]
        if isinstance(outline, list):
            try:
                check_batch(outline, reader.revision, reader.options)
                members = [*outline]
                received.batch = bool(outline)
            except Fault:  # The calls of a batch that cannot be one get a single reply.
                members = [each for each in outline if role_of(each) in ("response", "error")]
                members += [None] if len(members) < len(outline) else []
        for member in members or [None]:
            # An id may lie in the part that could not be read, so this is not known to be a notification.
            known = None if member and error.code == PARSE_ERROR and role_of(member) == "notification" else member
            received.append(self._state.record_rejection(as_rejected(error), known, sender, reader.revision.name))
        return received

    def _read(self, parsed: Parsed, sender: str, received: Received[Message], holds_calls: bool | None = None) -> bool:
        """Add one message, or its rejection, and say whether it was valid. `holds_calls` is about its batch so far."""
        frame, path = parsed.frame, parsed.path
        notes, revision, answered = Notes(), self._session.default(), None
        try:
            if type(frame) is not dict:
                raise Fault(f"expected a message, got {describe(frame)}")
            if (role := role_of(frame)) in ("request", "notification"):
                revision = self._session.call_revision(frame)
            elif answered := self._requests.find_answered(self._other_side[sender], frame.get("id")):
                revision = self._session.answer_revision(frame, answered)
            reader = self._readers[revision]
            pending = {answered.id: answered.method} if answered else None
            message = reader.read(parsed, self._as_sender[sender], pending, notes)
            if path:
                check_batch_member(frame, holds_calls, reader.revision)
            if role == "request":
                self._requests.check_room(sender, frame["id"])
            elif role == "notification":
                self._session.check_notification(frame, sender, revision)
        except Fault as fault:
            error = protocol_error(fault, self._readers[revision].revision, path)
        except Rejected as refusal:
            refusal.pointer = pointer(path) + refusal.pointer
            error = refusal
        except ProtocolError as refusal:
            error = as_rejected(refusal)  # Its traceback would keep the frame alive until the next collection.
        else:
            if notes and self._on_drop is not None:
                report_drops(notes, reader.revision, self._on_drop, path)
            if self._state.record(frame, sender, revision, answered):
                received.append(message)
            return True
        received.append(self._state.record_rejection(as_rejected(error), frame, sender, revision))
        return False

    def _write(self, given: Any, source: str | None, options: dict[str, Any]) -> bytes | None:
        """Send a message or a batch that was made for the revision `source`, or else for this connection's own."""
        side, is_batch, notes, state = self._our_side(), isinstance(given, (list, tuple)), Notes(), self._state
        messages, places, pending = [], [], {}
        for message in given if is_batch else (given,):
            if source:
                target = state.relay_target(getattr(message, "__dict__", {}), side)
                message = self._writers[target].adapt(message, self.adapter(source, target, **options), notes)
            revision, answered = place = state.place(getattr(message, "__dict__", {}), side)
            messages.append(message)
            places.append(place)
            if answered:
                pending[answered.id] = answered.method
        writer = self._writers[places[0][0] if places else self._session.default()]
        wanted = []
        try:
            if not messages:
                raise Fault(_EMPTY_BATCH)
            encoded = writer.encode(messages if is_batch else messages[0], self._as_sender[side], pending, notes)
            frames = encoded if is_batch else [encoded]
            if is_batch or not pending:
                state.check_ids(frames, side)
            for frame, (revision, answered) in zip(frames, places, strict=True):
                if "id" not in frame and is_call(frame):
                    self._session.check_notification(frame, side, revision)
                if not state.is_unwanted(frame, side, answered):
                    wanted.append((frame, revision, answered))
        except Fault as fault:
            raise encoding_error(fault, writer.revision) from None
        if not wanted:
            return None
        data = writer.to_bytes([frame for frame, _, _ in wanted] if is_batch else encoded, notes)
        if notes and self._on_drop is not None:
            report_drops(notes, writer.revision, self._on_drop)
        for frame, revision, answered in wanted:
            state.record(frame, side, revision, answered)
        return data

    def _our_side(self) -> str:
        if self.side is None:
            raise ValueError("a connection with no side only observes: use feed, or give it a side")
        return self.side

    def _unknown_side(self, side: object) -> ValueError:
        return ValueError(f"a side is {either(map(repr, self._other_side))}, not {side!r}")
