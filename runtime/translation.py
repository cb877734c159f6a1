"""Carrying a frame from one revision to another."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any, Generic

from .envelopes.base import Pending
from .errors import Drop, ProtocolError
from .explain import list_drops
from .limits import Limits
from .notes import Notes, Step
from .options import Extensions, Options, listed
from .protocol import Protocol, Sender
from .reader import Reader
from .steps.encoding import SHADOWS_FIELD
from .writer import Writer

AdapterHook = Callable[..., "Step | None"]
"""Given a source, a target and the caller's options, it returns what changes a message on its way, if anything does."""


def no_adapter(source: str, target: str) -> None:
    """The hook of a protocol whose messages need no change, and which has no options."""


class Translation:
    """A frame that is valid at the target revision, and what it lost on the way."""

    def __init__(self, frame: Any, reader: Reader, read: Notes, writer: Writer, written: Notes) -> None:
        self.frame = frame
        """Plain JSON. It shares its opaque values with the source, if that was given parsed."""
        self._reading = reader, read
        self._writing = writer, written

    def __repr__(self) -> str:
        return f"Translation(frame={self.frame!r}, dropped={self.dropped!r})"

    @property
    def data(self) -> bytes:
        """The frame, for the wire."""
        writer, notes = self._writing
        return writer.to_bytes(self.frame, notes)

    @cached_property
    def dropped(self) -> list[Drop]:
        """All that was left out or changed. The pointers point into the source frame."""
        (reader, read), (writer, written) = self._reading, self._writing
        drops = list_drops(read, reader.revision) if read else []
        return drops + list_drops(written, writer.revision) if written else drops


class Translator(Generic[Sender]):
    """A generated package makes one of these, and exports its `translate`.

    With `is_plain_format`, the schemas say all that there is to say of a frame: it is a document, and the config has no
    hook and no essential field.
    """

    def __init__(self, protocol: Protocol, adapter: AdapterHook, is_plain_format: bool = False) -> None:
        self._is_plain_format = is_plain_format
        self._protocol = protocol
        self._adapter = adapter

    def translate(
        self,
        data: object,
        source: str,
        target: str,
        sender: Sender | None = None,
        pending: Pending | None = None,
        *,
        strict: bool = False,
        substitute: bool = False,
        extensions: Extensions = (),
        extension_methods: Iterable[str] = (),
        extension_results: Iterable[str] = (),
        limits: Limits | None = None,
        **options: Any,
    ) -> Translation:
        """A frame of `source`, given as bytes, text or parsed JSON, as a frame of `target`.

        It raises `ProtocolError` if the frame is invalid, or if the target cannot hold it. The arguments are those of
        `Codec` and its `decode`; `options` are the protocol's own.
        """
        methods, results = listed(extension_methods), listed(extension_results)
        protocol = self._protocol.with_extensions(extensions) if extensions else self._protocol
        reader, writer = _ends(protocol, source, target, strict, substitute, methods, results, limits)
        adapter = self._adapter(source, target, **options)
        read, written = Notes(), Notes()
        message = writer.adapt(reader.read(data, sender, pending, read), adapter, written)
        try:
            done = Translation(writer.encode(message, sender, pending, written), reader, read, writer, written)
        except ProtocolError:
            # Where a union's arms overlap, a document can be valid at the target as it is, but of other classes there.
            if not (self._is_plain_format and (again := _read_as_target(data, reader, writer))):
                raise
            return again
        # So can one with a key that the source does not know and the target does.
        if self._is_plain_format and any(note.reason == SHADOWS_FIELD for note in written):
            done = _read_as_target(data, reader, writer) or done
        if (read or written) and isinstance(data, (dict, list)):
            _ = done.dropped  # The places are found in the source, which its owner may change from now on.
        return done


def _read_as_target(data: object, source: Reader, writer: Writer) -> Translation | None:
    """Translate a document from the target to the target, if it is valid there."""
    reader, read, written = Reader(writer.revision, replace(source.options, strict=True)), Notes(), Notes()
    try:
        frame = writer.encode(reader.read(data, None, None, read), None, None, written)
    except ProtocolError:
        return None
    done = Translation(frame, reader, read, writer, written)
    _ = done.dropped  # The places are found in the source, which its owner may change from now on.
    return done


@lru_cache(maxsize=256)
def _ends(
    protocol: Protocol,
    source: str,
    target: str,
    strict: bool,
    substitute: bool,
    methods: tuple[str, ...],
    results: tuple[str, ...],
    limits: Limits | None,
) -> tuple[Reader, Writer]:
    options = Options.of(strict, substitute, methods, results, limits)
    before, after = protocol.revision(source), protocol.revision(target)
    # What the target knows only as an extension must reach it as plain as it came.
    if only_extensions := options.extension_methods.difference(*after.methods[None].values()):
        before = before.without_methods(only_extensions)
    return Reader(before, options), Writer(after, options, just_decoded=True)
