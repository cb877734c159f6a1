"""Carrying a frame from one revision to another."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from functools import lru_cache
from typing import Any

from .. import tables
from .._hooks import adapter
from .codec import _SENDERS, Codec, _unknown_sender
from .envelopes.framing import Pending
from .errors import Drop
from .explain import drops
from .faults import Fault
from .json.values import parse, serialize
from .limits import Limits
from .notes import Notes, Step
from .steps.containers import each_item

_RESPONSE = tables.ENVELOPES.get("response")


class Translation:
    """A frame that is valid at the target revision, and what it lost on the way."""

    __slots__ = ("_dropped", "_trail", "frame")

    frame: Any
    """Plain JSON. It shares its opaque values with the source, if that was given parsed."""
    _trail: tuple[_Route, Notes, Any, Notes, Any]
    """The notes of decoding and the source frame, and those of encoding and the message."""
    _dropped: list[Drop]

    def __repr__(self) -> str:
        return f"Translation(frame={self.frame!r}, dropped={self.dropped!r})"

    @property
    def data(self) -> bytes:
        """The frame, for the wire."""
        writer = self._trail[0].writer
        try:
            return serialize(self.frame, writer._limits)
        except Fault as fault:
            raise writer._error(fault) from None

    @property
    def dropped(self) -> list[Drop]:
        """All that was left out or changed. The pointers point into the source frame."""
        route, read, source, written, message = self._trail
        if not hasattr(self, "_dropped"):
            found = drops(read, source, route.reader.revision) if read else []
            self._dropped = found + drops(written, message, route.writer.revision) if written else found
        return self._dropped


class _Route:
    def __init__(self, reader: Codec, writer: Codec) -> None:
        self.reader = reader
        self.writer = writer
        self.context = writer._context._replace(trusted=True)
        self.adapt = adapter(reader.revision, writer.revision)
        # What the target knows only as an extension must reach it as plain as it came.
        lacked = writer._framing.extension_methods.difference(*tables.METHODS[writer.revision].values())
        for by_sender in reader._framing.methods.values() if lacked else ():
            by_sender.update({sender: methods - lacked for sender, methods in by_sender.items()})
        # These answer at the target all that they answer at the source, so their request need not be looked at again.
        before, after = _answers(reader), _answers(writer)
        self.sure_results = {kind for kind, _, _ in before} - {kind for kind, _, _ in before - after}


def _answers(codec: Codec) -> set[tuple[str, str | None, str]]:
    by_sender = codec._framing.methods["response"].items() if tables.SENDERS else ()
    pairs = [(sender, method) for sender, methods in by_sender for method in methods]
    return {(kind, *pair) for pair in pairs for kind in tables.RESULTS.get((pair[1], codec.revision), ())}


@lru_cache(maxsize=256)
def _route(
    source: str,
    target: str,
    substitute: bool,
    methods: Iterable[str] = (),
    results: Iterable[str] = (),
    limits: Limits | None = None,
) -> _Route:
    shared: dict[str, Any] = {"extension_methods": methods, "extension_results": results, "limits": limits or Limits()}
    return _Route(Codec(source, **shared), Codec(target, substitute=substitute, **shared))


def translate(
    data: object,
    source: str,
    target: str,
    sender: str | None = None,
    pending: Pending | None = None,
    *,
    strict: bool = False,
    substitute: bool = False,
    extension_methods: Iterable[str] = (),
    extension_results: Iterable[str] = (),
    limits: Limits | None = None,
    **options: Any,
) -> Translation:
    """A frame of `source`, given as bytes, text or parsed JSON, as a frame of `target`.

    It raises `ProtocolError` if the frame is invalid, or if the target cannot hold it. The arguments are those of
    `Codec` and its `decode`; `options` are the protocol's own.
    """
    if extension_methods or extension_results or limits:
        route = _route(source, target, substitute, frozen(extension_methods), frozen(extension_results), limits)
    else:
        route = _route(source, target, substitute)
    if sender not in _SENDERS:
        raise _unknown_sender(sender)
    adapt = adapter(source, target, **options) if options else route.adapt
    read, written = Notes(), Notes()
    written.context = route.context
    codec = route.reader
    try:
        frame = parse(data, codec._limits)
        message = codec._framing.decode(frame, sender, pending, read)
        if strict and read:
            codec._report(read, frame, True)
        codec = route.writer
        if adapt:
            each_item(adapt, message, written) if type(message) is list else adapt(message, written)
        is_response = pending and getattr(message, "__kind__", "") == _RESPONSE
        if is_response and getattr(message.result, "__kind__", None) in route.sure_results:
            pending = None
        done = Translation()
        done.frame = codec._framing.encode(message, sender, pending, written)
    except (Fault, RecursionError) as error:
        raise codec._error(error) from None
    done._trail = route, read, frame, written, message
    return done


def adapted(message: Any, adapt: Step | None, notes: Notes) -> Any:
    """What an adapter makes of a message of the caller's, which stays as it is."""
    if adapt is None or getattr(type(message), "__kind__", None) not in tables.ROLES:
        return message
    moved = copy(message)
    vars(moved).update({name: copy(value) for name, value in vars(message).items() if hasattr(value, "__kind__")})
    adapt(moved, notes)
    return moved


def frozen(names: Iterable[str]) -> frozenset[str] | str:
    """Names that can be hashed and read again. A lone string is left for `Codec` to refuse."""
    return names if isinstance(names, str) else frozenset(names)
