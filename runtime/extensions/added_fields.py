"""The fields that extensions add to the protocol's classes. To the protocol's own steps they are unknown keys."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from ..notes import Notes
from ..protocol import Revision


class AddedFields:
    """Those of the enabled extensions, at one revision."""

    def __init__(self, revision: Revision, additions: Sequence[tuple[Any, Any]]) -> None:
        self._revision = revision
        self._by_class: dict[str, list[tuple[Any, Any]]] = defaultdict(list)
        for subclass, record in additions:
            self._by_class[subclass.__class_name__].append((subclass, record))
        self.extensions = frozenset(subclass.__extension__ for subclass, _ in additions)

    def read(self, model: Any, data: dict[str, Any], notes: Notes) -> None:
        """Make a model that is being decoded an instance of the subclass that declares some of its unknown keys."""
        subclasses = []
        for subclass, _, decoded in self._decode(model, data, notes):
            subclasses.append(subclass)
            for name, key in decoded.__layout__.keys.items():
                model.model_extra.pop(key, None)
                vars(model)[name] = vars(decoded)[name]
            model.model_fields_set.update(decoded.model_fields_set)
        if subclasses:
            object.__setattr__(model, "__class__", _joined(*subclasses))

    def write(self, model: Any, data: dict[str, Any], notes: Notes) -> None:
        """Write the added fields in `data` again, now by the extension's own encoder."""
        own = Notes()
        own.will_fill_in = True
        for _, record, decoded in list(self._decode(model, data, own)):
            for key in record.__layout__.attributes:
                data.pop(key, None)
            data.update(self._revision.encoders.named[record.__class_name__](decoded, notes))

    def _decode(self, model: Any, data: dict[str, Any], notes: Notes) -> Iterator[tuple[Any, Any, Any]]:
        for subclass, record in self._by_class.get(model.__class_name__, ()):
            if part := {key: data[key] for key in record.__layout__.attributes if key in data}:
                first = len(notes)
                decoded = self._revision.decoders.named[record.__class_name__](part, notes)
                notes[first:] = [each._replace(holder=data) if each.holder is part else each for each in notes[first:]]
                yield subclass, record, decoded


@cache
def _joined(first: Any, *others: Any) -> Any:
    """The class of a value that has the fields of several extensions."""
    return type(first)(first.__name__, (first, *others), {"__module__": first.__module__}) if others else first
