"""The codec of one revision."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from pydantic_core import from_json

from .. import tables
from .._framing import FRAMING
from .envelopes.framing import Pending, Shortcuts
from .errors import Drop, ProtocolError
from .explain import drops, intolerable, protocol_error
from .faults import Fault, either, shown
from .json.values import parse, serialize, vet, vet_within, within_size
from .limits import PARSER_DEPTH, Limits
from .models.subclasses import is_subclassed, with_own_fields
from .notes import Context, Notes
from .sealed import splice
from .steps.containers import each_item, each_value

if TYPE_CHECKING:
    from .._framing import Decoded

_SENDERS = frozenset((None, *tables.SENDERS))
# Shared, with the tables that they build, so that a codec for each request costs little.
_framing = lru_cache(maxsize=256)(FRAMING)


class Codec:
    """Reads and writes exactly one revision, to and from the version-free models. Threads may share one.

    With `strict`, it refuses what it would otherwise tolerate. `on_drop` is told of each thing that is left out.
    With `substitute`, the protocol's conversions may write the nearest thing in place of what the revision lacks.
    `extension_methods` and `extension_results` let another revision's methods, and further values of the tag
    that tells results apart, pass with plain payloads.
    """

    def __init__(
        self,
        revision: str,
        strict: bool = False,
        on_drop: Callable[[Drop], object] | None = None,
        *,
        substitute: bool = False,
        extension_methods: Iterable[str] = (),
        extension_results: Iterable[str] = (),
        limits: Limits = Limits(),  # noqa: B008
    ) -> None:
        if revision not in tables.REVISIONS:
            raise ProtocolError(f"unknown revision {shown(revision)}; the known ones are {', '.join(tables.REVISIONS)}")
        if isinstance(extension_methods, str) or isinstance(extension_results, str):
            raise TypeError("extensions are given as a list or set of names, not as one string")
        self.revision = revision
        self.strict = strict
        self.on_drop = on_drop
        self._limits = limits
        self._shortcuts: dict[str | None, Shortcuts] = {}
        # Text this short goes straight to the parser, if that enforces the depth.
        self._surely_small = limits.max_bytes // 4 if limits.max_depth == PARSER_DEPTH else -1
        self._context = Context(revision, limits, options={"substitute": substitute})
        self._framing = _framing(revision, limits, frozenset(extension_methods), frozenset(extension_results))

    def __repr__(self) -> str:
        return f"Codec({self.revision!r}, strict={self.strict})"

    def decode(self, data: object, sender: str | None = None, pending: Pending | None = None) -> Decoded:
        """The message in a frame, given as bytes, text or parsed JSON. A batch gives a list.

        `sender` is the side that sent it. `pending` maps each request's id to its method; responses need it.
        """
        notes: Any = []
        try:
            try:
                if (type(data) is bytes or type(data) is str) and len(data) <= self._surely_small:
                    frame = from_json(data, allow_inf_nan=False)
                else:
                    frame = parse(data, self._limits)
            except (ValueError, TypeError):
                frame = parse(data, self._limits)  # which says what is wrong, or mends it
            try:
                # The usual JSON-RPC frames go straight to their decoders. All else misses these tables.
                requests, notifications, results, around_result, error_response = self._shortcuts[sender]
                if around_result is None or type(frame) is not dict:
                    message: Decoded = self._framing.decode(frame, sender, pending, notes)
                elif "method" in frame:
                    message = (requests if "id" in frame else notifications)[frame["method"]](frame, notes)
                elif (is_result := "result" in frame) == ("error" in frame):
                    message = self._framing.decode(frame, sender, pending, notes)
                elif is_result:
                    message = around_result(frame, notes, results[pending[frame["id"]]])  # type: ignore[index]
                else:
                    message = error_response(frame, notes)
            except (KeyError, TypeError):
                message = self._decode_in_full(frame, sender, pending, notes)
        except (Fault, RecursionError) as error:
            raise self._error(error) from None
        if notes and (self.strict or self.on_drop):
            self._report(notes, frame, self.strict)
        return message

    def _decode_in_full(self, frame: Any, sender: str | None, pending: Pending | None, notes: Notes) -> Any:
        if sender not in self._shortcuts:
            if sender not in _SENDERS:
                raise _unknown_sender(sender)
            self._shortcuts[sender] = self._framing.shortcuts[sender]
        return self._framing.decode(frame, sender, pending, notes)

    def load(self, name: str, value: object) -> Any:
        """A parsed JSON value as the named type. "Document" is the root of the schema."""
        notes = Notes()
        try:
            value = vet_within(value, self._limits)
            model = self._framing.named(self._framing.decoders, name)(value, notes)
        except (Fault, RecursionError) as error:
            raise self._error(error) from None
        if notes:
            self._report(notes, value, self.strict)
        return model

    def encode(self, message: object, sender: str | None = None, pending: Pending | None = None) -> bytes:
        """A message, or a list of them, as a frame that is valid at this revision.

        With `sender` or `pending`, it also checks that the side may send it, and that a result answers its request.
        """
        if sender not in _SENDERS:
            raise _unknown_sender(sender)
        notes = Notes()
        notes.context, notes.sealed = self._context, ()
        try:
            data = serialize(self._framing.encode(message, sender, pending, notes), self._limits, notes.context.deep)
            if notes.sealed:
                data = within_size(splice(data, notes.sealed), self._limits)
        except (Fault, RecursionError) as error:
            raise self._error(error) from None
        if notes:
            self._report(notes, message, False)
        return data

    def dump(self, value: object, name: str | None = None) -> Any:
        """What `encode` writes, as plain data. It takes any version-free model, or a value of the named type."""
        notes = Notes()
        notes.context = self._context
        try:
            step = self._dump if name is None else self._framing.named(self._framing.encoders, name)
            data = with_own_fields(step, value, notes) if name and is_subclassed(value) else step(value, notes)
            serialize(data, self._limits, notes.context.deep)  # the quickest test for lone surrogates and size
        except (Fault, RecursionError) as error:
            raise self._error(error) from None
        if notes:
            self._report(notes, value, False)
        return data

    def _dump(self, value: Any, notes: Notes) -> Any:
        framing = self._framing
        if framing.is_frame(value):
            return framing.encode(value, None, None, notes)
        if kind := getattr(value, "__kind__", None):
            if is_subclassed(value):
                return with_own_fields(self._dump, value, notes)
            framed = None if kind in tables.ROLES else framing.encoders.framed.get(kind)
            return (framed or framing.named(framing.encoders, kind))(value, notes)
        if isinstance(value, (list, dict)):
            return (each_item if isinstance(value, list) else each_value)(self._dump, value, notes)
        return vet(value, notes)

    def _error(self, error: Fault | RecursionError) -> ProtocolError:
        return protocol_error(error, self.revision)

    def _report(self, notes: Notes, root: Any, strict: bool) -> None:
        for note in notes if strict else ():
            if note.tolerated:
                raise self._error(intolerable(note, root, self.revision))
        if self.on_drop is not None:
            for drop in drops(notes, root, self.revision):
                self.on_drop(drop)


def _unknown_sender(sender: object) -> ValueError:
    return ValueError(f"sender must be {either(map(repr, (*tables.SENDERS, None)))}, not {sender!r}")
