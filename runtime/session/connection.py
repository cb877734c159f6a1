"""The state of one JSON-RPC connection, with no I/O."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from ... import tables, types
from ..._hooks import adapter, session
from ..codec import Codec
from ..envelopes.jsonrpc import JsonRpc
from ..errors import Drop, ProtocolError
from ..faults import Fault, either, shown
from ..json.values import parse
from ..limits import Limits
from ..notes import Notes
from ..translation import adapted, frozen
from . import Asked, Fields, Rejected
from .ledger import Ledger, is_key, is_valid_id
from .received import Received, as_rejected

if TYPE_CHECKING:
    from ..._messages import Message

# A schema may list the methods of one side only.
SIDES = tuple(dict.fromkeys((*tables.SENDERS, "client", "server")))[:2]
_OTHER = dict(zip(SIDES, SIDES[::-1], strict=True))
_SENDER = {side: side if side in tables.SENDERS else None for side in SIDES}
_GENERIC_REQUEST = tables.ENVELOPES["request"]
_EMPTY = "a batch needs at least one message"


class Connection:
    """Turns frames into typed messages and back, and keeps track of the revision and of each side's open requests.

    `side` is ours; an observer has none, and uses `feed`. `revision` is the one to start at, and `supported` are those
    that may be negotiated. The other arguments are those of `Codec`. One thread at a time may use it.
    """

    def __init__(
        self,
        side: str | None = None,
        revision: str | None = None,
        *,
        supported: Sequence[str] = tables.REVISIONS,
        max_pending: int = 10_000,
        strict: bool = False,
        on_drop: Callable[[Drop], object] | None = None,
        substitute: bool = False,
        extension_methods: Iterable[str] = (),
        extension_results: Iterable[str] = (),
        limits: Limits = Limits(),  # noqa: B008
    ) -> None:
        if side is not None and side not in SIDES:
            raise _unknown_side(side)
        if isinstance(supported, str) or not supported or max_pending < 1:
            raise ValueError("supported must be a list of at least one revision, and max_pending positive")
        methods, results = frozen(extension_methods), frozen(extension_results)
        options: dict[str, Any] = {"extension_methods": methods, "extension_results": results, "limits": limits}
        self._codecs = {name: Codec(name, strict, on_drop, substitute=substitute, **options) for name in supported}
        if revision is not None and revision not in supported:
            raise ProtocolError(f"unknown revision {shown(revision)}; the supported ones are {', '.join(supported)}")
        if revision is None and not session.negotiates:
            if len(supported) > 1:
                raise ValueError(f"this protocol's frames do not tell their revision: give {either(supported)}")
            revision = supported[0]
        self.side = side
        self._ledger = Ledger(SIDES, max_pending)
        self.pending = self._ledger.pending
        """By side and id, the requests that await a response. Delete an entry to give up on it."""
        self._session = session(revision, tuple(name for name in tables.REVISIONS if name in supported))
        self._limits = limits

    def __repr__(self) -> str:
        return f"Connection({self.side!r}, {self.revision!r})"

    @property
    def revision(self) -> str | None:
        """The revision that is agreed or on offer; None before any frame has told it."""
        return self._session.revision

    def receive(self, data: object) -> Received:
        """The messages in a frame from the peer, given as bytes, text or parsed JSON.

        Bad data raises nothing: a `Rejected` stands in its place. The response to a cancelled request is left out.
        """
        return self.feed(data, _OTHER[self._ours()])

    def feed(self, data: object, sender: str) -> Received:
        """The same as `receive`, for a frame from either side."""
        if sender not in SIDES:
            raise _unknown_side(sender)
        received = Received()
        try:
            frame = parse(data, self._limits)
            if type(frame) is not dict:
                framing = self._default()._framing
                assert isinstance(framing, JsonRpc)
                framing.check_batch(frame)
                if not frame:
                    raise Fault(_EMPTY)
        except (Fault, RecursionError) as error:
            received.append(as_rejected(self._default()._error(error)))
            return received
        if type(frame) is dict:
            self._read(frame, sender, received, frame, (), None)
            return received
        received.batch = True
        calls = None
        for index, member in enumerate(frame):
            if self._read(member, sender, received, {index: member}, (index,), calls):
                calls = "method" in member
        return received

    def send(self, message: Message | Sequence[Message]) -> bytes:
        """One of our messages, or a batch of them, as a frame. If this raises, the connection is as it was."""
        if isinstance(message, (list, tuple)):
            return self._send_batch(message, None, {})
        notes = None
        if getattr(message, "__kind__", None) == _GENERIC_REQUEST:
            # No encoder knows what the revision asks of a vendor's request, but the adapter does.
            message = self._adapted(message, None, {}, notes := Notes())
        return self._send_one(message, notes)

    def relay(self, message: Message | Sequence[Message], source: str, **options: Any) -> bytes:
        """Send what was received at the revision `source`, with the changes and `options` of `translate`."""
        if source not in tables.REVISIONS:
            raise ValueError(f"source must be {either(tables.REVISIONS)}, not {source!r}")
        if isinstance(message, (list, tuple)):
            return self._send_batch(message, source, options)
        notes = Notes()
        return self._send_one(self._adapted(message, source, options, notes), notes)

    def reject(self, error: ProtocolError, request: Message | None = None) -> bytes | None:
        """Send the error reply to a `Rejected`, or to the `request` whose handling raised `error`.

        It gives None where JSON-RPC allows no reply: to a notification, and to a response.
        """
        # A handler's message may quote a file name, and so hold a lone surrogate.
        body: dict[str, Any] = {"code": error.code, "message": str(error).encode(errors="backslashreplace").decode()}
        if request is not None:
            role, request_id = tables.ROLES[request.__kind__], vars(request).get("id")
        elif isinstance(error, Rejected):
            role, request_id = error.role or "request", error.id
            body |= {} if error.data is None else {"data": error.data}
        else:
            raise TypeError("this error did not come from `receive`, so give the request that it is about")
        if role != "request":
            return None
        reply = getattr(types, tables.ENVELOPES["error"])(id=request_id, error=body)
        revision, asked = self._plan(vars(reply), self._ours())
        data = _unlimited(revision).encode(reply)
        self._commit(vars(reply), self._ours(), revision, asked)
        return data

    def _read(
        self, frame: Any, sender: str, received: Received, root: Any, path: tuple[int, ...], calls: bool | None
    ) -> bool:
        """Add one message, or its rejection, and say whether it was valid. `calls` is what its batch holds so far."""
        notes, revision, asked = Notes(), None, None
        try:
            if type(frame) is not dict:
                raise Fault(f"expected a message, got {shown(frame)}")
            if "method" in frame:
                revision = self._session.call_revision(frame)
            elif asked := self._ledger.find(_OTHER[sender], frame.get("id")):
                revision = self._session.answer_revision(frame, asked)
            codec = self._codecs[revision] if revision else self._default()
            message = codec._framing.decode(frame, _SENDER[sender], {frame["id"]: asked[0]} if asked else None, notes)
            if calls is not None and calls != ("method" in frame):
                raise Fault("a batch holds either calls or responses, not both")
            if "method" in frame and "id" in frame:
                self._ledger.check_room(sender, frame["id"])
        except (Fault, RecursionError) as fault:
            codec = self._codecs[revision] if revision else self._default()
            error = codec._error(fault.under(*path) if isinstance(fault, Fault) else fault)
        except Rejected as refusal:
            refusal.pointer = "".join(f"/{index}" for index in path) + refusal.pointer
            error = refusal.with_traceback(None)
        else:
            try:
                if notes:
                    codec._report(notes, root, codec.strict)
            except ProtocolError as intolerable:
                error = intolerable
            else:
                if self._commit(frame, sender, codec.revision, asked):
                    received.append(message)
                return True
        received.append(self._settle(as_rejected(error), frame, sender, revision, asked))
        return False

    def _settle(self, error: Rejected, frame: Any, sender: str, revision: str | None, asked: Asked | None) -> Rejected:
        """A bad request still awaits its error reply, and a bad response still ends its request."""
        if type(frame) is not dict:
            return error
        method, request_id = frame.get("method"), frame.get("id")
        if "method" not in frame and ("result" in frame or "error" in frame):
            error.role = "response"
            if asked and self._commit(frame, sender, revision or self._session.default(), asked):
                error.id = request_id
        elif "id" not in frame:
            error.role = "notification" if type(method) is str else None
        else:
            error.role = "request" if "method" in frame else None
            # A reply with the id of another open request would be taken for that one's answer.
            if is_valid_id(request_id) and request_id not in self.pending[sender]:
                error.id = request_id
                if type(method) is str and len(self.pending[sender]) < self._ledger.most:
                    self._ledger.open(sender, request_id, method, revision or self._session.default())
        return error

    def _adapted(self, message: Any, source: str | None, options: dict[str, Any], notes: Notes) -> Any:
        """One of our messages, brought from `source`, or else from its own revision."""
        fields, side = getattr(message, "__dict__", {}), self._ours()
        asked = None if "method" in fields else self._ledger.find(_OTHER[side], fields.get("id"))
        target = asked.revision if asked else self._session.default() if source else self._plan(fields, side)[0]
        notes.context = self._codecs[target]._context
        try:
            return adapted(message, adapter(source or target, target, **options), notes)
        except Fault as fault:
            raise self._codecs[target]._error(fault) from None

    def _send_one(self, message: Any, notes: Notes | None) -> bytes:
        fields, side = getattr(message, "__dict__", {}), self._ours()
        revision, asked = self._plan(fields, side)
        data = self._codecs[revision].encode(message, _SENDER[side], {fields["id"]: asked.method} if asked else {})
        if notes:
            self._codecs[revision]._report(notes, message, False)
        self._commit(fields, side, revision, asked)
        return data

    def _send_batch(self, batch: Sequence[Any], source: str | None, options: dict[str, Any]) -> bytes:
        side, notes = self._ours(), Notes()
        messages = [self._adapted(each, source, options, notes) for each in batch]
        members = [getattr(each, "__dict__", {}) for each in messages]
        plans = [(fields, *self._plan(fields, side)) for fields in members]
        codec = self._codecs[plans[0][1]] if plans else self._default()
        try:
            if not members:
                raise Fault(_EMPTY)
            self._ledger.check_batch(side, [fields.get("id") for fields in members], "method" in members[0])
        except Fault as fault:
            raise codec._error(fault) from None
        answered = {fields["id"]: asked.method for fields, _, asked in plans if asked}
        data = codec.encode(messages, _SENDER[side], answered)
        if notes:
            codec._report(notes, messages, False)
        for fields, revision, asked in plans:
            self._commit(fields, side, revision, asked)
        return data

    def _plan(self, fields: Fields, side: str) -> tuple[str, Asked | None]:
        """The revision of one of our messages, and the request that it answers."""
        if "method" in fields:
            revision = self._session.call_revision(fields)
            try:
                if is_key(fields.get("id")):
                    self._ledger.check_room(side, fields["id"])
            except Fault as fault:
                raise self._codecs[revision]._error(fault) from None
            return revision, None
        asked = self._ledger.find(_OTHER[side], fields.get("id"))
        return self._session.answer_revision(fields, asked) if asked else self._session.default(), asked

    def _commit(self, fields: Fields, sender: str, revision: str, asked: Asked | None) -> bool:
        """Take note of a message. False if it answers a request that was cancelled."""
        if asked:
            if not self._ledger.close(_OTHER[sender], fields["id"]):
                return False
            self._session.saw_answer(fields, asked, revision)
        elif "method" in fields:
            self._session.saw_call(fields, revision)
            if "id" in fields:
                self._ledger.open(sender, fields["id"], fields["method"], revision)
            elif ended := self._session.cancels(fields, sender, revision):
                self._ledger.cancel(*ended)
        return True

    def _default(self) -> Codec:
        return self._codecs[self._session.default()]

    def _ours(self) -> str:
        if self.side is None:
            raise ValueError("a connection with no side only observes: use feed, or give it a side")
        return self.side


@cache
def _unlimited(revision: str) -> Codec:
    """A reply may be longer than the frame that it rejects, and must not fail for that."""
    return Codec(revision, limits=Limits(max_bytes=sys.maxsize))


def _unknown_side(side: object) -> ValueError:
    return ValueError(f"a side is {either(map(repr, SIDES))}, not {side!r}")
