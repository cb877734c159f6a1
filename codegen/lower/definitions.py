"""Lowering a schema's definitions, each under a Python name."""

from collections import Counter, OrderedDict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import PurePosixPath

from ..load.source import Source
from ..model.revision import ROOT, Definition
from ..model.types import Object, Ref, Refined, Type, Union
from ..model.walk import parts, subjects
from ..naming import type_name
from .inline import mark_tagged_uses, name_records
from .keywords import Reader
from .names import Names, class_name
from .places import Key, Place, Places

MAX_READINGS = 64
"""A schema is read once for each binding of the dynamic anchors under which it is reached."""

_DEEPEST_READ = 8
_CONTAINERS = ("definitions", "$defs", "properties")


class _TooDeep(Exception):
    pass


class Definitions:
    """The definitions of one source. One is read when another must be merged with it, or else in its turn."""

    def __init__(self, source: Source, names: Names, descriptions: bool) -> None:
        self._places = Places(source)
        self._namer = names
        self._reader = Reader(self._places, self._resolve, self._refer, descriptions)
        self._names: dict[Key, str] = {}
        self._readings: Counter[int] = Counter()
        self._reading: list[str] = []
        self._source_names: dict[str, str] = {}
        self._homes: dict[str, Place] = {}
        self._unread: OrderedDict[str, None] = OrderedDict()
        self._done: dict[str, Definition] = {}

    def lower(self) -> dict[str, Definition]:
        root = self._namer.take(ROOT, ROOT) or ROOT
        self._declare(root, ROOT, self._places.root)
        if self._namer.take(ROOT):
            self._done[ROOT] = Definition(ROOT, Ref(root), "inline")
        places = self._places.definitions()
        keys = {place.path[-1] for place in places}
        for place in places:
            self._declare(self._top_level_name(place, keys), place.path[-1], place)
        while self._unread:
            self._read_in_turn(next(iter(self._unread)))
        self._refuse_loops()
        return mark_tagged_uses(dict(sorted(self._done.items())))

    def annotated(self, keyword: str) -> dict[str, Place]:
        """The definitions that bear a keyword of the schema's own invention."""
        return {name: place for name, place in sorted(self._homes.items()) if place.has(keyword)}

    def _top_level_name(self, place: Place, keys: set[str]) -> str:
        key = place.path[-1]
        name = f"{ROOT}Definition" if class_name(key) == ROOT else class_name(key)
        spelt = [] if key == ROOT else [key]
        if taken := self._namer.take(name, *spelt, *([] if name in keys else [name])):
            return taken
        other = self._homes.get(name)
        if other is None or other.path[-1:] == place.path[-1:]:
            return self._namer.first_free(name)
        raise place.error(
            "",
            f"name clash: this and #{other.pointer} would both be called {name}",
            f'rename one under [names.types] in the config, as in "{key}" = "Other{name}"',
        )

    def _declare(self, name: str, source_name: str, place: Place) -> None:
        self._names[place.key] = name
        self._readings[id(place.schema)] += 1
        self._homes[name] = place
        self._source_names[name] = source_name
        self._unread[name] = None

    def _refer(self, place: Place) -> Type:
        if isinstance(place.schema, bool):
            return self._reader.read(place)
        if place.key not in self._names:
            if self._readings[id(place.schema)] >= MAX_READINGS:
                cause = f"dynamic references give this more than {MAX_READINGS} meanings"
                raise place.error("", cause, "replace some $dynamicRef with $ref, in the schema or by an erratum")
            steps = [step for step in place.path[:-1] if step not in _CONTAINERS] + list(place.path[-1:])
            steps = steps or ([ROOT] if place.document is self._places.root.document else [])
            if place.document is not self._places.root.document:
                steps.insert(0, PurePosixPath(place.document.label).name.partition(".")[0])
            # Widen the name by one step of its path at a time; a bare index says nothing.
            wanted = [" ".join(steps[start:]) for start in reversed(range(len(steps)))]
            if self._readings[id(place.schema)]:
                wanted = [f"{steps[-1]} for {self._reading[-1]}"]
            wanted = [each for each in wanted if not each[:1].isdigit()] or wanted
            self._declare(self._namer.first_free(*map(type_name, wanted)), steps[-1], place)
        return Ref(self._names[place.key])

    def _read_in_turn(self, name: str) -> None:
        """Read a definition, and all that it must look into. A long chain waits here, off Python's stack."""
        waiting = [name]
        while waiting:
            self._reading = []
            name = waiting.pop()
            try:
                self._read(name)
            except _TooDeep:
                waiting += self._reading
            except RecursionError:
                raise self._homes[name].error(
                    "", "this builds on a loop or too long a chain of definitions", "shorten its chain of $refs"
                ) from None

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
        self._unread.pop(name, None)
        self._reading.append(name)
        if len(self._reading) > _DEEPEST_READ:
            raise _TooDeep
        place, source_name = self._homes[name], self._source_names[name]
        foreign = place.document is not self._places.root.document
        pointer = f"{PurePosixPath(place.document.label).name}#{place.pointer}" if foreign else place.pointer

        def define(path: str, record: Object) -> Type:
            inline = self._namer.first_free(*([path, f"Tagged{path}"] if record.hint == path else [path]))
            inner = name_records(record, inline, define)
            self._done[inline] = Definition(inline, inner, "inline", pointer, renamed=self._namer.given[inline])
            return Ref(inline)

        type_ = name_records(self._reader.read(place), name, define)
        self._reading.pop()
        description = self._reader.description(place)
        self._done[name] = Definition(
            name, type_, "schema", pointer, source_name, renamed=self._namer.given[name], description=description
        )

    def _refuse_loops(self) -> None:
        try:
            TopologicalSorter({name: _same_value(each.type) for name, each in self._done.items()}).prepare()
        except CycleError as error:
            raise self._homes[min(self._homes.keys() & error.args[1])].error(
                "", "this refers to itself for the same value, so checking it never ends", "break the loop of $refs"
            ) from None


def _same_value(type_: Type) -> Iterator[str]:
    """The definitions that apply to a value of this type itself, rather than to its members."""
    if isinstance(type_, Ref):
        yield type_.name
    inner = list(parts(type_)) if isinstance(type_, Union | Refined) else []
    if isinstance(type_, Object | Refined):
        inner += (each for rule in type_.rules for each in subjects(rule))
    for each in inner:
        yield from _same_value(each)
