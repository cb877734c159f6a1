"""The codec of one revision."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar, overload

from .envelopes.base import Pending
from .errors import Drop
from .explain import report_drops
from .limits import Limits
from .notes import Notes
from .options import Extensions, Options
from .protocol import Protocol, Sender
from .reader import Reader
from .writer import Writer

if TYPE_CHECKING:
    from .models.model import Model

Decoded = TypeVar("Decoded")
_Model = TypeVar("_Model", bound="Model")


class Codec(Generic[Decoded, Sender]):
    """Reads and writes exactly one revision, to and from the version-free models. Threads may share one.

    With `strict`, it refuses what it would otherwise tolerate. `on_drop` is told of each thing that is left out.
    With `substitute`, the protocol's conversions may write the nearest thing in place of what the revision lacks.
    `extensions` has the names of generated extensions to enable, and `Extension`s with models of your own.
    `extension_methods` and `extension_results` let another revision's methods, and further values of the tag
    that tells results apart, pass with plain payloads.
    """

    protocol: ClassVar[Protocol]
    """The generated package's subclass gives this."""

    def __init__(
        self,
        revision: str,
        strict: bool = False,
        on_drop: Callable[[Drop], object] | None = None,
        *,
        substitute: bool = False,
        extensions: Extensions = (),
        extension_methods: Iterable[str] = (),
        extension_results: Iterable[str] = (),
        limits: Limits | None = None,
    ) -> None:
        options = Options.of(strict, substitute, extension_methods, extension_results, limits)
        self.on_drop = on_drop
        self._revision = self.protocol.with_extensions(extensions).revision(revision)
        self._reader = Reader(self._revision, options)
        self._writer = Writer(self._revision, options)

    def __repr__(self) -> str:
        return f"Codec({self.revision!r}, strict={self.strict})"

    @property
    def revision(self) -> str:
        return self._revision.name

    @property
    def strict(self) -> bool:
        return self._reader.options.strict

    def decode(self, data: object, sender: Sender | None = None, pending: Pending | None = None) -> Decoded:
        """The message in a frame, given as bytes, text or parsed JSON. A batch gives a list.

        `sender` is the side that sent it. `pending` maps each request's id to its method; responses need it.
        """
        notes = Notes()
        message: Decoded = self._reader.read(data, sender, pending, notes)
        if notes and self.on_drop is not None:
            report_drops(notes, self._revision, self.on_drop)
        return message

    @overload
    def load(self, name: type[_Model], value: object) -> _Model: ...
    @overload
    def load(self, name: str, value: object) -> Any: ...
    def load(self, name: Any, value: object) -> Any:
        """A parsed JSON value as a class of `types`, or as the named type. "Document" is the root of the schema."""
        notes = Notes()
        model = (self._reader.load if isinstance(name, str) else self._reader.load_as)(name, value, notes)
        if notes and self.on_drop is not None:
            report_drops(notes, self._revision, self.on_drop)
        return model

    def encode(self, message: object, sender: Sender | None = None, pending: Pending | None = None) -> bytes:
        """A message, or a list of them, as a frame that is valid at this revision.

        With `sender` or `pending`, it also checks that the side may send it, and that a result answers its request.
        """
        writer, notes = self._writer, Notes()
        data = writer.to_bytes(writer.encode(message, sender, pending, notes), notes)
        if notes and self.on_drop is not None:
            report_drops(notes, self._revision, self.on_drop)
        return data

    def dump(self, value: object, name: str | None = None, *, pending: Pending | None = None) -> Any:
        """What `encode` writes, as plain data. It takes any version-free model, or a value of the named type.

        With `pending`, the value is a message or a batch, and a result is written as its request's.
        """
        writer, notes = self._writer, Notes()
        data = writer.dump(value, name, notes) if pending is None else writer.encode(value, None, pending, notes)
        writer.to_bytes(data, notes)  # This is the quickest test of its size, and for lone surrogates.
        if notes and self.on_drop is not None:
            report_drops(notes, self._revision, self.on_drop)
        return data
