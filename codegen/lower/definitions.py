"""Lowering a schema's definitions, each under a Python name."""

from collections import Counter, OrderedDict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import PurePosixPath

from ..load.source import Source
from ..model.revision import ROOT, Definition
from ..model.types import Object, Ref, Refined, Type, Union
from ..model.walk import parts, subjects
from ..naming import class_name, type_name
from .inline import mark_tagged_uses, name_records
from .keywords import Reader
from .names import Names
from .openapi import mark_discriminated
from .subschemas import Key, Subschema, Subschemas

MAX_READINGS = 64
"""A schema is read once for each binding of the dynamic anchors under which it is reached."""

_MAX_READ_DEPTH = 8
_CONTAINERS = ("definitions", "$defs", "properties")


class _TooDeep(Exception):
    pass


class Definitions:
    """Lowers the definitions of one schema in order, or early when another must be merged with one."""

    def __init__(self, source: Source, names: Names, descriptions: bool, has_methods: bool) -> None:
        self._source = source
        self._subschemas = Subschemas(source)
        self._namer = names
        self._reader = Reader(self._subschemas, self._resolve, self._refer, descriptions, has_methods)
        self._names: dict[Key, str] = {}
        self._readings: Counter[int] = Counter()
        self._reading: list[str] = []
        self._source_names: dict[str, str] = {}
        self._nodes: dict[str, Subschema] = {}
        self._adopted: dict[str, Subschema] = {}
        self._unread: OrderedDict[str, None] = OrderedDict()
        self._done: dict[str, Definition] = {}

    def lower(self) -> dict[str, Definition]:
        root = self._namer.take(ROOT, ROOT) or ROOT
        self._declare(root, ROOT, self._subschemas.root)
        if self._namer.take(ROOT):
            self._done[ROOT] = Definition(ROOT, Ref(root), "inline")
        nodes = self._subschemas.definitions()
        keys = {node.path[-1] for node in nodes}
        for node in nodes:
            name = self._top_level_name(node, keys)
            self._declare(name, node.path[-1], node)
            self._adopt_target(name, node)
        while self._unread:
            self._read_with_dependencies(next(iter(self._unread)))
        self._reject_cycles()
        return mark_discriminated(mark_tagged_uses(dict(sorted(self._done.items()))), self._source)

    def annotated(self, keyword: str) -> dict[str, Subschema]:
        """Return the definitions that have a custom keyword."""
        return {name: node for name, node in sorted(self._nodes.items()) if node.has(keyword)}

    def _top_level_name(self, node: Subschema, keys: set[str]) -> str:
        key = node.path[-1]
        name = f"{ROOT}Definition" if class_name(key) == ROOT else class_name(key)
        spellings = [] if key == ROOT else [key]
        return self._namer.take(name, *spellings, *([] if name in keys else [name])) or self._namer.first_free(name)

    def _declare(self, name: str, source_name: str, node: Subschema) -> None:
        self._names[node.key] = name
        self._readings[id(node.schema)] += 1
        self._nodes[name] = node
        self._source_names[name] = source_name
        self._unread[name] = None

    def _adopt_target(self, name: str, node: Subschema) -> None:
        """Treat `"Pet": {"$ref": "pet.json"}` as if the file were written in its place, so that `Pet` is its class."""
        if node.has("$ref") and node.schema.keys() <= {"$ref", "title", "description"}:
            (target,) = self._subschemas.targets(node)
            is_namesake = not target.path or class_name(target.path[-1]) == class_name(node.path[-1].rpartition("#")[2])
            if target.document is not node.document and is_namesake and target.key not in self._names:
                self._names[target.key], self._adopted[name] = name, target

    def _refer(self, node: Subschema) -> Type:
        if isinstance(node.schema, bool):
            return self._reader.read(node)
        if node.key not in self._names:
            if self._readings[id(node.schema)] >= MAX_READINGS:
                cause = f"dynamic references give this more than {MAX_READINGS} meanings"
                raise node.error("", cause, "replace some $dynamicRef with $ref, in the schema or by an erratum")
            steps = [step for step in node.path[:-1] if step not in _CONTAINERS] + list(node.path[-1:])
            steps = steps or ([ROOT] if node.document is self._subschemas.root.document else [])
            if node.document is not self._subschemas.root.document:
                steps.insert(0, PurePosixPath(node.document.label).name.partition(".")[0])
            # Try the last step of the path as a name, then the last two, and so on. A name should not start with an
            # index.
            wanted = [" ".join(steps[start:]) for start in reversed(range(len(steps)))]
            if self._readings[id(node.schema)]:
                wanted = [f"{steps[-1]} for {self._reading[-1]}"]
            wanted = [each for each in wanted if not each[:1].isdigit()] or wanted
            self._declare(self._namer.first_free(*map(type_name, wanted)), steps[-1], node)
        return Ref(self._names[node.key])

    def _read_with_dependencies(self, name: str) -> None:
        """Read a definition and those that it is merged with. A long chain uses a list, not Python's stack."""
        waiting = [name]
        while waiting:
            self._reading = []
            name = waiting.pop()
            try:
                self._read(name)
            except _TooDeep:
                waiting += self._reading
            except RecursionError:
                raise self._nodes[name].error(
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
        if len(self._reading) > _MAX_READ_DEPTH:
            raise _TooDeep
        node, source_name = self._nodes[name], self._source_names[name]
        content = self._adopted.get(name, node)
        in_other_file = node.document is not self._subschemas.root.document
        pointer = f"{PurePosixPath(node.document.label).name}#{node.pointer}" if in_other_file else node.pointer

        def define(path: str, record: Object) -> Type:
            inline = self._namer.first_free(*([path, f"Tagged{path}"] if record.hint == path else [path]))
            inner = name_records(record, inline, define)
            self._done[inline] = Definition(inline, inner, "inline", pointer, renamed=self._namer.given[inline])
            return Ref(inline)

        type_ = name_records(self._reader.read(content), name, define)
        self._reading.pop()
        description = self._reader.description(node) or self._reader.description(content)
        self._done[name] = Definition(
            name,
            type_,
            "schema",
            pointer,
            source_name,
            renamed=self._namer.given[name],
            description=description,
            annotations=self._subschemas.annotations(node),
            position=content.position,
        )

    def _reject_cycles(self) -> None:
        try:
            TopologicalSorter({name: _applied_in_place(each.type) for name, each in self._done.items()}).prepare()
        except CycleError as error:
            raise self._nodes[min(self._nodes.keys() & error.args[1])].error(
                "", "this refers to itself for the same value, so checking it never ends", "break the loop of $refs"
            ) from None


def _applied_in_place(type_: Type) -> Iterator[str]:
    """The definitions that apply to a value of this type itself, rather than to its members."""
    if isinstance(type_, Ref):
        yield type_.name
    inner = list(parts(type_)) if isinstance(type_, Union | Refined) else []
    if isinstance(type_, Object | Refined):
        inner += (each for rule in type_.rules for each in subjects(rule))
    for each in inner:
        yield from _applied_in_place(each)
