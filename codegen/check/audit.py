"""Checking the lines of a transcript, one after another."""

import json
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal, NamedTuple

from jiter import from_json

from ..errors import RevgenError
from ..files import shorten, suggest
from ..model.revision import ROOT
from .foreign_keys import ForeignKeys
from .senders import Senders

Kind = Literal["invalid", "foreign", "broken", "unchecked"]

MAX_PENDING = 20_000
"""The most unanswered requests to remember for a sender. Past this, the older half is forgotten."""
UNKNOWN = "unknown"


class Finding(NamedTuple):
    line: int
    kind: Kind
    pointer: str
    """A JSON Pointer into the frame."""
    message: str
    revision: str | None = None


@dataclass
class Summary:
    frames: int = 0
    invalid: int = 0
    """The number of invalid frames, each of which may have several findings."""
    foreign: int = 0
    """The number of foreign fields."""
    broken: int = 0
    """Lines that hold no frame."""
    unchecked: int = 0
    """Messages whose method has no schema, and is not among those allowed."""
    allowed: int = 0
    """Those whose method is."""
    revisions: Counter[str] = field(default_factory=Counter)
    """The number of frames of each revision."""


class _Broken(Exception):
    pass


class _Decoded(NamedTuple):
    revision: str | None
    message: Any
    """A message or a batch. What is invalid is None or a `Rejected`."""
    errors: list[tuple[str, Exception]]
    answered: dict[Any, str]
    """By id, the method of each request that it may answer."""


class Audit:
    """`revision` is that of the frames which neither name one nor follow a negotiation. `label` names the file.

    `extensions` names the generated extensions that apply; without any, all do. `allowed` has the methods that need no
    schema.
    """

    def __init__(
        self,
        package: Any,
        revision: str | None,
        label: str,
        extensions: Collection[str] = (),
        allowed: Collection[str] = (),
    ) -> None:
        self._protocol = _with_extensions(package.Codec.protocol, extensions)
        self._package, self._tables, self._label, self._allowed = package, self._protocol.tables, label, allowed
        revisions = self._tables.REVISIONS
        if revision is not None and revision not in revisions:
            raise RevgenError("--revision", "", f"there is no revision {revision!r}", suggest(revision, revisions))
        self.summary = Summary()
        self.longest_line: int = package.Limits().max_bytes + 2**16
        self._revision = revision or (revisions[0] if len(revisions) == 1 else None)
        self._drops: list[Any] = []
        self._options = {"strict": True, "on_drop": self._drops.append, "extensions": self._protocol.enabled}
        self._codecs = {each: package.Codec(each, **self._options) for each in revisions}
        by_role = [each.methods[None] for each in self._protocol.revisions.values()]
        self._methods = {(role, method) for each in by_role for role in each for method in each[role]}
        """Of every revision, since a codec refuses one that only others have."""
        self._foreign_keys = {each: ForeignKeys(self._protocol, each) for each in revisions}
        self._senders = Senders(package, self._protocol) if hasattr(package, "Connection") else None
        self._connection: Any = None
        self._start: str | None = None
        """The revision that the connection was given."""

    def line(self, number: int, text: str | None) -> list[Finding]:
        """What is wrong with one line. None stands for a line that was too long to read."""
        try:
            if text is None:
                raise _Broken(f"the line is longer than {self.longest_line:,} characters")
            frame, record = self._read(text)
        except _Broken as broken:
            self.summary.broken += 1
            return [Finding(number, "broken", "", str(broken))]
        if self._senders and (record.get("revision") is None or "method" not in record):
            decoded = self._feed_connection(frame if record else text, frame, record)
        elif revision := record.get("revision") or self._revision:
            decoded = self._decode(frame, revision, record)
        else:
            raise self._needs_revision()
        revision, message, errors, _ = decoded
        findings = [
            Finding(number, "invalid", pointer, _message(pointer, error), revision) for pointer, error in errors
        ]
        foreign = [(drop.pointer, drop.reason) for drop in self._drops]
        foreign += self._foreign_keys[revision].find(message, text) if revision else ()
        self._drops.clear()
        findings += [Finding(number, "foreign", pointer, reason, revision) for pointer, reason in foreign]
        for pointer, method in self._without_schema(decoded):
            if method in self._allowed:
                self.summary.allowed += 1
            else:
                self.summary.unchecked += 1
                reason = f'no schema has the method "{shorten(method, 60)}", so only its envelope was checked'
                findings.append(Finding(number, "unchecked", pointer, reason, revision))
        self.summary.frames += 1
        self.summary.invalid += bool(errors)
        self.summary.foreign += len(foreign)
        self.summary.revisions[revision or UNKNOWN] += 1
        return findings

    def _without_schema(self, decoded: _Decoded) -> Iterator[tuple[str, str]]:
        """The pointer and the method of each message whose params or result a codec lets pass as they are."""
        is_batch = isinstance(decoded.message, list)
        for index, message in enumerate(decoded.message if is_batch else [decoded.message]):
            role = self._tables.ROLES.get(getattr(message, "__class_name__", None))
            if role not in (None, "error"):
                # A JSON-RPC response does not name its method.
                method = message.method if hasattr(message, "method") else decoded.answered[message.id]
                if (role, method) not in self._methods:
                    yield f"/{index}" if is_batch else "", method

    def _read(self, text: str) -> tuple[Any, dict[str, Any]]:
        """The frame, and the record around it if it has one."""
        try:
            value = _parse(text)
        except UnicodeEncodeError:
            raise _Broken("not UTF-8; save the transcript as UTF-8") from None
        except ValueError as error:
            cause = str(error).replace("at line 1 column", "at column").replace("at line 2 column 0", "at its end")
            raise _Broken(f"not JSON: {cause}; each frame must be on one line") from None
        if type(value) is not dict or "frame" not in value or not ("sender" in value or "revision" in value):
            return value, {}
        sides = self._tables.SENDERS
        for key, known in (("revision", self._tables.REVISIONS), ("sender", sides)):
            if value.get(key) is not None and value[key] not in known:
                wrong = shorten(str(value[key]), 60)
                raise _Broken(f"there is no {key} {wrong!r}" + (f"; {suggest(wrong, known)}" if known else ""))
        if not isinstance(value.get("method"), str | None):
            raise _Broken('the "method" of a record must be a string or null')
        return value["frame"], value

    def _decode(self, frame: Any, revision: str, record: dict[str, Any]) -> _Decoded:
        """Decode a frame on its own, using the sender and the method that its record gives."""
        members = frame if type(frame) is list and self._senders else [frame]
        method = record.get("method")
        pending = dict.fromkeys(_ids(members), method) if method else {}
        codec, sender = self._codecs[revision], record.get("sender")
        try:
            # A document may be a string, which `decode` would take for the text of a frame.
            message = codec.decode(frame, sender, pending) if self._tables.ROLES else codec.load(ROOT, frame)
            return _Decoded(revision, message, [], pending)
        except self._package.ProtocolError as error:
            whole = [(error.pointer, error)]
            if members is not frame or not error.pointer:
                return _Decoded(revision, None, whole, pending)
        # Decode each member of an invalid batch separately, to report every invalid one.
        messages: list[Any] = []
        errors = []
        for index, member in enumerate(members):
            mark = len(self._drops)
            try:
                messages.append(codec.decode([member], sender, pending)[0])
            except self._package.ProtocolError as error:
                messages.append(None)
                errors.append((f"/{index}{error.pointer[2:]}", error))
            self._drops[mark:] = [each._replace(pointer=f"/{index}{each.pointer[2:]}") for each in self._drops[mark:]]
        return _Decoded(revision, messages, errors or whole, pending)

    def _feed_connection(self, data: Any, frame: Any, record: dict[str, Any]) -> _Decoded:
        """Decode a frame as the next one of the connection, which knows the revision and the open requests."""
        assert self._senders
        if len(self._tables.SENDERS) > 2:
            cause = "cannot be followed as one connection, as the protocol has more than two senders"
            raise RevgenError(self._label, "", cause, 'put each frame in a record with "revision" and "method"')
        if self._connection is None or record.get("revision") not in (None, self._start):
            self._start = record.get("revision") or self._revision
            try:
                self._connection = self._package.Connection(
                    revision=self._start, max_pending=2 * MAX_PENDING, **self._options
                )
            except ValueError:
                raise self._needs_revision() from None
        connection = self._connection
        sender = record.get("sender") or self._senders.of(frame, connection)
        # A request may name a revision of its own, which is then that of its answer too.
        request_id = frame.get("id") if type(frame) is dict else None
        is_call = request_id is not None and "method" in frame
        asker = sender if is_call else next(side for side in connection.pending if side != sender)
        asked = {each: connection.find_request(asker, each) for each in _ids(frame if type(frame) is list else [frame])}
        before, answered = connection.revision, connection.find_request(asker, request_id)
        received = connection.feed(data, sender)
        request = connection.find_request(asker, request_id) if is_call else answered
        revision = request.revision if request and before and before == connection.revision else connection.revision
        if len(pending := connection.pending[sender]) > MAX_PENDING:
            connection.pending[sender] = dict(islice(pending.items(), MAX_PENDING // 2, None))
        errors: list[tuple[str, Exception]] = []
        errors += [(each.pointer, each) for each in received if isinstance(each, self._package.Rejected)]
        message = received if received.batch or not received else received[0]
        return _Decoded(revision, message, errors, {key: each.method for key, each in asked.items() if each})

    def _needs_revision(self) -> RevgenError:
        fix = f"pass --revision with one of: {shorten(', '.join(self._tables.REVISIONS), 400)}"
        return RevgenError(self._label, "", "its frames do not say which revision they use", fix)


def _with_extensions(protocol: Any, names: Collection[str]) -> Any:
    known = protocol.extensions
    for name in names:
        if name not in known:
            fix = suggest(name, known) if known else "the config has no [[extensions]]"
            raise RevgenError("--extension", "", f"there is no extension {name!r}", fix)
    try:
        return protocol.with_extensions(list(names or known))
    except ValueError as error:  # Two of them define one method.
        raise RevgenError("--extension", "", str(error), "name only those that the transcript uses") from None


def _ids(members: list[Any]) -> list[Any]:
    return [each["id"] for each in members if type(each) is dict and isinstance(each.get("id"), str | int | float)]


def _parse(text: str) -> Any:
    """A repeated key is refused here, as the codec would not see one in a record. Half an emoji is left for it."""
    data = text.encode().removeprefix(b"\xef\xbb\xbf")
    masked = data.replace(b"\\ud", b"\\ue").replace(b"\\uD", b"\\uE")
    value = from_json(masked, allow_inf_nan=False, catch_duplicate_keys=True)
    return value if masked == data else json.loads(data)


def _message(pointer: str, error: Any) -> str:
    """Return an error's message without its pointer, which a finding has as a separate field."""
    text = str(error)
    return text.removeprefix(f"{error.pointer}: ").removeprefix(f"{pointer}: ")
