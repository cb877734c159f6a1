"""The fields that extensions add to the protocol's classes. To the protocol's own steps they are unknown keys."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

from ..notes import Notes
from ..protocol import Revision
from .detached import run_detached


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
        for subclass, record in self._by_class.get(model.__class_name__, ()):
            if part := _part(record, data):
                first = len(notes)
                decoded = self._revision.decoders.named[record.__class_name__](part, notes)
                notes[first:] = [each._replace(holder=data) if each.holder is part else each for each in notes[first:]]
                for name, key in record.__layout__.keys.items():
                    model.model_extra.pop(key, None)
                    vars(model)[name] = vars(decoded)[name]
                model.model_fields_set.update(decoded.model_fields_set)
                subclasses.append(subclass)
        if subclasses:
            object.__setattr__(model, "__class__", _joined(*subclasses))

    def encode(self, model: Any, notes: Notes) -> dict[str, Any]:
        """The added fields of an instance of the extensions' subclasses, as this revision has them."""
        data: dict[str, Any] = {}
        for subclass, record in self._by_class.get(model.__class_name__, ()):
            if isinstance(model, subclass):
                fields = {name: vars(model).get(name) for name in record.__layout__.keys}
                own = record.model_construct(model.model_fields_set & fields.keys(), **fields)
                data |= run_detached(self._revision.encoders.named[record.__class_name__], own, notes, model)
        return data

    def check(self, model: Any, data: dict[str, Any], notes: Notes) -> None:
        """Write again the added fields that are in `data`, since a model may have held them as unknown keys."""
        for _, record in self._by_class.get(model.__class_name__, ()):
            if part := _part(record, data):
                name = record.__class_name__
                decoded = run_detached(self._revision.decoders.named[name], part, notes, model)
                for key in part:
                    del data[key]
                data |= run_detached(self._revision.encoders.named[name], decoded, notes, model)


def _part(record: Any, data: dict[str, Any]) -> dict[str, Any]:
    return {key: data[key] for key in record.__layout__.attributes if key in data}


@cache
def _joined(*subclasses: Any) -> Any:
    """The class of a value that has the fields of several extensions."""
    first = subclasses[0]
    if len(subclasses) == 1:
        return first

    def reduce(self: Any, protocol: int) -> Any:  # No module has this class, so pickle cannot find it by name.
        return _new_joined, subclasses, self.__getstate__()

    namespace = {"__module__": first.__module__, "__added_keys__": [], "__reduce_ex__": reduce}
    return type(first)(first.__name__, subclasses, namespace)


def _new_joined(*subclasses: Any) -> Any:
    return object.__new__(_joined(*subclasses))
