"""Reading a document that says which revision it is of."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from .codec import Codec
from .errors import INVALID_REQUEST, Drop, ProtocolError
from .faults import Fault, describe, either, pointer
from .json.text import parse
from .limits import DEFAULT_LIMITS, Limits
from .models.class_names import class_name
from .notes import Notes
from .options import Options
from .paths import value_at
from .steps.versions import values_meant

VersionFields = Mapping[tuple[str, ...], Mapping[str, object]]
"""For the path of each version field, its value at each revision that has it. The first field counts the most."""


class Documents:
    """A generated package with version fields makes one of these, and exports its `revision_of` and `decode`."""

    def __init__(self, codec: type[Codec[Any, Any]], fields: VersionFields) -> None:
        self._codec = codec
        self._fields = fields

    def revision_of(self, document: object, *, default: str | None = None, limits: Limits = DEFAULT_LIMITS) -> str:
        """The revision that a document states. It is given as bytes, text, parsed JSON or a model, and is not checked.

        If it states none, or one that is not known, the result is `default`; without that, a `ProtocolError` is raised.
        """
        if not class_name(document) and not isinstance(document, dict):
            try:
                document = parse(document, Options(limits=limits), Notes())
            except Fault as fault:
                raise ProtocolError(fault.text, fault.code or INVALID_REQUEST, pointer(fault.path)) from None
        try:
            return self._stated_revision(document)
        except ProtocolError:
            if default is None:
                raise
            return self._codec.protocol.revision(default).name

    def decode(
        self,
        data: object,
        strict: bool = False,
        on_drop: Callable[[Drop], object] | None = None,
        *,
        default: str | None = None,
        limits: Limits = DEFAULT_LIMITS,
    ) -> Any:
        """A document of any revision, read by the `Codec` of the one that `revision_of` gives."""
        revision = self.revision_of(data, default=default, limits=limits)
        return self._codec(revision, strict, on_drop, limits=limits).decode(data)

    def _stated_revision(self, document: object) -> str:
        """The first field that is there decides. Later ones only choose among revisions that it leaves."""
        revisions: list[str] = []
        for path, values in self._fields.items():
            if (stated := value_at(document, *path)) is None:
                continue
            meant = values_meant(stated, list(values.values()))
            named = [revision for revision, value in values.items() if value in meant]
            if not named and not revisions:
                known = either(dict.fromkeys(map(describe, values.values())))
                text = f"{pointer(path)}: {describe(stated)} is no known revision; expected {known}"
                raise ProtocolError(text, pointer=pointer(path))
            revisions = [each for each in revisions or named if each in named] or revisions
        if not revisions:
            raise ProtocolError(f"the document states no revision at {either(map(pointer, self._fields))}")
        return revisions[-1]
