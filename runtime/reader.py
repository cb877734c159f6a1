"""The one way from bytes to models. `Codec`, `Connection` and `translate` all read through it."""

from __future__ import annotations

from typing import Any, NamedTuple

from .envelopes.base import Pending
from .explain import protocol_error, refuse_tolerated
from .faults import Fault, Path, describe
from .json.text import lost_digits, parse, parse_exactly
from .json.values import to_plain_json
from .models.class_names import class_name
from .notes import Note, Notes
from .options import Options
from .paths import note_paths
from .protocol import Revision


class Parsed(NamedTuple):
    """A frame or a member of a batch, for a caller that must look into it before it can choose a reader."""

    frame: Any
    data: Any
    """What was parsed, in case its numbers must be read again."""
    repairs: list[Note]
    path: Path = ()

    @classmethod
    def of(cls, data: Any, options: Options) -> Parsed:
        """It raises a `Fault`, as no revision is known yet."""
        notes = Notes()
        return tuple.__new__(cls, (parse(data, options, notes), data, notes, ()))  # Twice as quick as `cls(...)`.

    def members(self, options: Options) -> list[Parsed]:
        """Those of a batch. Its numbers are read again here, once for all of them."""
        frame, notes = self.frame, Notes(self.repairs)
        if lost_digits(self.data, options.limits):
            frame = parse_exactly(self.data, options.limits, notes)
        members = [Parsed(member, None, [], (index,)) for index, member in enumerate(frame)]
        for note, path in zip(notes, note_paths(notes, frame), strict=True):
            members[int(path[0])].repairs.append(note)
        return members


class Reader:
    """Reads one revision. It keeps nothing between calls, and raises `ProtocolError` for bad data."""

    def __init__(self, revision: Revision, options: Options) -> None:
        self.revision = revision
        self.options = options
        self._envelope = revision.protocol.envelope(revision, options)
        self._check_rules = self._envelope.rules_check()
        self._added_fields = revision.added_fields
        self._senders = frozenset(revision.methods)

    def read(self, data: Any, sender: str | None, pending: Pending | None, notes: Notes) -> Any:
        """The message in a frame, given as bytes, text, parsed JSON or `Parsed`."""
        if sender not in self._senders:
            raise self.revision.protocol.unknown_sender(sender)
        path: Path = ()
        if self._added_fields:
            notes.added_fields = self._added_fields
        try:
            if type(data) is Parsed:
                frame, data, repairs, path = data
                notes += repairs
            else:
                frame = parse(data, self.options, notes)
            message = self._envelope.decode(frame, sender, pending, notes)
            if notes.has_float and lost_digits(data, self.options.limits):
                frame = parse_exactly(data, self.options.limits, notes)
                message = self._envelope.decode(frame, sender, pending, notes)
            if self._check_rules:
                self._check_rules(frame, sender, notes)
            if notes:
                notes.root = frame
                if self.options.strict:
                    refuse_tolerated(notes, self.revision)
        except (Fault, RecursionError) as error:
            raise protocol_error(error, self.revision, path) from None
        return message

    def load(self, name: str, value: object, notes: Notes) -> Any:
        """A parsed value as the named type."""
        notes.added_fields = self._added_fields
        try:
            notes.root = to_plain_json(value, self.options.limits, repairs=notes)
            model = self.revision.named_step(self.revision.decoders, name)(notes.root, notes)
            if self.options.strict:
                refuse_tolerated(notes, self.revision)
        except (Fault, RecursionError) as error:
            raise protocol_error(error, self.revision) from None
        return model

    def load_as(self, cls: Any, value: object, notes: Notes) -> Any:
        """A parsed value as an instance of a version-free class, or of a user's subclass of one."""
        name = getattr(cls, "__class_name__", None)
        if name is None or class_name(cls):
            raise TypeError(f"give a class of `types`, or the name of a type, not {describe(cls)}")
        model = self.load(name, value, notes)
        if class_name(model) != name:  # This revision uses the name for another type.
            raise protocol_error(Fault(f"{name} is another type here, so give its name as a string"), self.revision)
        return model if type(model) is cls else self._as_subclass(cls, model)

    def _as_subclass(self, cls: Any, model: Any) -> Any:
        from pydantic import ValidationError

        try:
            return cls.model_validate(model.model_dump(round_trip=True))
        except ValidationError as error:
            first = error.errors()[0]
            raise protocol_error(Fault(first["msg"]).under(*first["loc"]), self.revision) from None
