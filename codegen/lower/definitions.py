"""Lowering a schema's definitions, each under a Python name."""

from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from pathlib import PurePosixPath

from ..load.source import Source
from ..model.revision import Definition
from ..model.types import Object, Ref, Refined, Type, Union
from ..model.walk import subjects
from ..naming import type_name
from .algebra import Algebra
from .inline import name_records, spare_names
from .keywords import Reader
from .places import Place, Places

ROOT = "Document"
_CONTAINERS = ("definitions", "$defs", "properties")


class Definitions:
    """The definitions of one source. One is read when another must be merged with it, or else in its turn."""

    def __init__(self, source: Source, renames: Mapping[str, str], descriptions: bool) -> None:
        self._places = Places(source)
        self._renames = renames
        self._algebra = Algebra(self._resolve)
        self._reader = Reader(self._places, self._algebra, self._refer, descriptions)
        self._names: dict[int, str] = {}
        self._homes: dict[str, Place] = {}
        self._unread: dict[str, str] = {}
        self._done: dict[str, Definition] = {}

    def lower(self) -> dict[str, Definition]:
        self._declare(ROOT, ROOT, self._places.root)
        for place in self._places.definitions():
            self._declare(self._top_level_name(place), place.path[-1], place)
        while self._unread:
            name = next(iter(self._unread))
            try:
                self._read(name)
            except RecursionError:
                raise self._homes[name].error(
                    "", "this builds on a loop or too long a chain of definitions", "shorten its chain of $refs"
                ) from None
        self._refuse_loops()
        return dict(sorted(self._done.items()))

    def _top_level_name(self, place: Place) -> str:
        key = place.path[-1]
        fit = key.isascii() and key.isidentifier() and key[0].isupper() and key not in ("None", "True", "False")
        name = key if fit else type_name(key)
        name = self._renames.get(key) or self._renames.get(name) or (f"{ROOT}Definition" if name == ROOT else name)
        if name in self._homes:
            raise place.error(
                "",
                f"name clash: this and #{self._homes[name].pointer} would both be called {name}",
                f'rename one under [names.types] in the config, as in "{key}" = "Other{name}"',
            )
        return name

    def _free_name(self, *wanted: str) -> str:
        for name in wanted[:-1]:
            if (name := self._renames.get(name, name)) not in self._homes:
                return name
        renamed = (self._renames.get(name, name) for name in spare_names(wanted[-1]))
        return next(name for name in renamed if name not in self._homes)

    def _declare(self, name: str, source_name: str, place: Place) -> None:
        self._names[id(place.schema)] = name
        self._homes[name] = place
        self._unread[name] = source_name

    def _refer(self, place: Place) -> Type:
        if isinstance(place.schema, bool):
            return self._reader.read(place)
        if id(place.schema) not in self._names:
            steps = [step for step in place.path[:-1] if step not in _CONTAINERS] + list(place.path[-1:])
            if place.document is not self._places.root.document:
                steps.insert(0, PurePosixPath(place.document.label).name.partition(".")[0])
            # Widen the name by one step of its path at a time; a bare index says nothing.
            wanted = [" ".join(steps[start:]) for start in reversed(range(len(steps)))]
            wanted = [each for each in wanted if not each[:1].isdigit()] or wanted
            self._declare(self._free_name(*map(type_name, wanted)), steps[-1], place)
        return Ref(self._names[id(place.schema)])

    def _resolve(self, type_: Type) -> Type:
        seen = set()
        while isinstance(type_, Ref) and type_ not in seen:
            seen.add(type_)
            if type_.name in self._unread:
                self._read(type_.name)
            if type_.name in self._done:
                type_ = self._done[type_.name].type
        return type_

    def _read(self, name: str) -> None:
        place = self._homes[name]
        source_name = self._unread.pop(name)
        foreign = place.document is not self._places.root.document
        pointer = f"{PurePosixPath(place.document.label).name}#{place.pointer}" if foreign else place.pointer

        def define(path: str, record: Object) -> Type:
            inline = self._free_name(path)
            self._homes[inline] = place
            self._done[inline] = Definition(inline, name_records(record, inline, define), "inline", pointer)
            return Ref(inline)

        type_ = name_records(self._reader.read(place), name, define)
        description = self._reader.description(place)
        self._done[name] = Definition(name, type_, "schema", pointer, source_name, description=description)

    def _refuse_loops(self) -> None:
        try:
            TopologicalSorter({name: _same_value(each.type) for name, each in self._done.items()}).prepare()
        except CycleError as error:
            raise self._homes[min(error.args[1])].error(
                "", "this refers to itself for the same value, so checking it never ends", "break the loop of $refs"
            ) from None


def _same_value(type_: Type) -> Iterator[str]:
    """The definitions that apply to a value of this type itself, rather than to its members."""
    inner: list[Type] = []
    match type_:
        case Ref(name):
            yield name
        case Union(members):
            inner += members
        case Refined(base):
            inner.append(base)
    if isinstance(type_, Object | Refined):
        inner += (each for rule in type_.rules for each in subjects(rule))
    for each in inner:
        yield from _same_value(each)
