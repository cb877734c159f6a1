"""The one way from bytes to models. `Codec`, `Connection` and `translate` all read through it."""

from __future__ import annotations

from typing import Any

from .envelopes.base import Pending
from .explain import protocol_error, refuse_tolerated
from .faults import Fault, Path
from .json.text import parse
from .json.values import to_plain_json
from .notes import Notes
from .options import Options
from .protocol import Revision


class Reader:
    """Reads one revision. It keeps nothing between calls, and raises `ProtocolError` for bad data."""

    def __init__(self, revision: Revision, options: Options) -> None:
        self.revision = revision
        self.options = options
        self._envelope = revision.protocol.envelope(revision, options)

    def read(self, data: Any, sender: str | None, pending: Pending | None, notes: Notes, at: Path | None = None) -> Any:
        """The message in a frame, given as bytes, text or parsed JSON.

        A caller that has run `parse` itself gives the message's path in its frame as `at`.
        """
        if sender not in self.revision.methods:
            raise self.revision.protocol.unknown_sender(sender)
        try:
            frame = parse(data, self.options.limits) if at is None else data
            message = self._envelope.decode(frame, sender, pending, notes)
            if notes:
                notes.root = frame
                if self.options.strict:
                    refuse_tolerated(notes, self.revision)
        except (Fault, RecursionError) as error:
            raise protocol_error(error, self.revision, at or ()) from None
        return message

    def load(self, name: str, value: object, notes: Notes) -> Any:
        """A parsed value as the named type."""
        try:
            notes.root = to_plain_json(value, self.options.limits)
            model = self.revision.named_step(self.revision.decoders, name)(notes.root, notes)
            if self.options.strict:
                refuse_tolerated(notes, self.revision)
        except (Fault, RecursionError) as error:
            raise protocol_error(error, self.revision) from None
        return model
