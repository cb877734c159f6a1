"""The envelope of a document format, which the other envelopes extend."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..notes import Notes, Step
from ..options import Options
from ..protocol import Revision
from ..rules import Check

Pending = Mapping[Any, str]
"""The method of each request that awaits its response, by id."""


class Envelope:
    """Finds the generated function for a whole frame, and runs it. Here a frame is the root of the schema."""

    has_one_set_of_methods = False
    """Whether requests and notifications share their names, so that a method tells which of the two it is."""

    def __init__(self, revision: Revision, options: Options) -> None:
        self._revision = revision
        self._tables = revision.protocol.tables
        self._options = options
        self._rules = revision.rules

    def decode(self, value: Any, sender: str | None, pending: Pending | None, notes: Notes, /) -> Any:
        return _root_step(self._revision.decoders.named)(value, notes)

    def encode(self, message: Any, sender: str | None, pending: Pending | None, notes: Notes) -> Any:
        return _root_step(self._revision.encoders.named)(message, notes)

    def frame_role(self, frame: Any) -> str | None:
        """The kind of a frame, which need not be valid."""
        return None

    def keys_of(self, role: str) -> Mapping[str, str]:
        """The key of "method", "params" and "result", for those that a kind of frame has."""
        return {}

    def with_plain_payloads(self, message: Any, notes: Notes) -> Any:
        """A message or a batch, with plain JSON in place of the user's own models."""
        return message

    def rules_check(self) -> Check | None:
        """What holds a whole frame to the protocol's rules, if this revision has any."""
        return self._rules.check

    def is_frame(self, value: Any) -> bool:
        """Whether a value that was given to `dump` is a whole message, with its envelope."""
        return False


def _root_step(steps: Mapping[str, Step]) -> Step:
    if "Document" not in steps:
        raise TypeError("`Document` is not among this package's roots: use `load` and `dump` with one that is")
    return steps["Document"]
