"""Subschemas, and the references between them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias, get_args

from ..errors import RevgenError
from ..files import pointer_to
from ..load.source import Dialect, Document, Location, Source
from ..model.types import Annotation, Position
from .annotation_keywords import AnnotationReader

_ORDER = get_args(Dialect)
_RECURSIVE = "#"
"""Stands for `$recursiveAnchor` among the names of dynamic anchors."""

Anchors: TypeAlias = Mapping[int, dict[str, int]]
"""The subschema that declares each dynamic anchor, by resource and name. Both are given by their `id()`."""
Key: TypeAlias = tuple[int, tuple[tuple[str, int], ...]]


@dataclass(frozen=True)
class Subschema:
    """A subschema, and what is needed to read it."""

    schema: Any
    document: Document
    path: tuple[str, ...]
    anchors: Anchors
    scope: tuple[tuple[str, int], ...] = ()
    """For each overridable dynamic anchor, the outermost subschema that declared it on the way here."""

    @property
    def key(self) -> Key:
        """Subschemas with the same key have the same type."""
        return id(self.schema), self.scope

    def within(self, resource: int) -> Subschema:
        """Add a resource's dynamic anchors to the scope, except those that an outer resource has declared."""
        if resource not in self.anchors:
            return self
        return replace(self, scope=tuple(sorted((self.anchors[resource] | dict(self.scope)).items())))

    @property
    def pointer(self) -> str:
        return pointer_to(self.path)

    @property
    def position(self) -> Position:
        return Position(self.document.label, self.path)

    def since(self, dialect: Dialect) -> bool:
        return _ORDER.index(self.document.dialect) >= _ORDER.index(dialect)

    def has(self, keyword: str, since: Dialect = "draft-04") -> bool:
        """Whether the keyword is here, and means something in this dialect."""
        return isinstance(self.schema, dict) and keyword in self.schema and self.since(since)

    def enter(self, *steps: str | int) -> Subschema:
        schema = self.schema
        for step in steps:
            schema = schema[step]
        return replace(self, schema=schema, path=(*self.path, *map(str, steps))).within(id(schema))

    def each(self, keyword: str) -> list[Subschema]:
        """The subschemas in a keyword's list."""
        return [self.enter(keyword, index) for index in range(len(self.schema.get(keyword, ())))]

    def named(self, keyword: str) -> dict[str, Subschema]:
        """The subschemas in a keyword's object."""
        return {key: self.enter(keyword, key) for key in self.schema.get(keyword, ())}

    def text(self, keyword: str) -> str:
        found = self.schema.get(keyword) if isinstance(self.schema, dict) else None
        return found if isinstance(found, str) else ""

    def error(self, keyword: str, cause: str, fix: str) -> RevgenError:
        return RevgenError(self.document.label, f"{self.pointer}/{keyword}" if keyword else self.pointer, cause, fix)


class Subschemas:
    """Follows the references of one source."""

    def __init__(self, source: Source) -> None:
        document = source.documents[source.uri]
        self._source = source
        self._annotations = AnnotationReader(source)
        self.root = Subschema(document.root, document, (), _overridable_anchors(source.subschemas.values())).enter()

    def definitions(self) -> list[Subschema]:
        containers = [name for name in ("definitions", "$defs") if self.root.has(name)]
        for name in containers:
            if not isinstance(self.root.schema[name], dict):
                raise self.root.error(name, "this is not an object", "map each definition's name to its schema")
        return [self.root.enter(*path) for path, _ in self.root.document.definitions()]

    def annotations(self, node: Subschema) -> tuple[Annotation, ...]:
        return self._annotations.of(node.schema)

    def targets(self, node: Subschema) -> Iterator[Subschema]:
        """Yield the subschema that each reference keyword of this one leads to."""
        for keyword in node.document.references_in(node.schema):
            target = self._source.targets[id(node.schema), keyword]
            if isinstance(target, bool):
                yield replace(node, schema=target)
                continue
            found = self._source.subschemas[id(target)]
            # The dynamic scope is known while a subschema is read, so a dynamic reference has one target there.
            anchor = _RECURSIVE if keyword == "$recursiveRef" else node.text(keyword).partition("#")[2]
            if keyword != "$ref" and anchor == _anchor_of(found):
                found = self._source.subschemas[dict(node.scope).get(anchor, id(target))]
            yield replace(node, schema=found.schema, document=found.document, path=found.path).within(found.resource)


def _anchor_of(location: Location) -> str | None:
    if location.document.dialect == "2019-09":
        is_resource = location.resource == id(location.schema)
        return _RECURSIVE if is_resource and location.schema.get("$recursiveAnchor") is True else None
    name = location.schema.get("$dynamicAnchor")
    return name if location.document.dialect == "2020-12" and isinstance(name, str) else None


def _overridable_anchors(locations: Iterable[Location]) -> Anchors:
    """Return the anchors that several subschemas declare. Only those can change what a reference means."""
    declared = [(name, location) for location in locations if (name := _anchor_of(location)) is not None]
    counts = Counter(name for name, _ in declared)
    anchors: dict[int, dict[str, int]] = defaultdict(dict)
    for name, location in declared:
        if counts[name] > 1:
            anchors[location.resource][name] = id(location.schema)
    return dict(anchors)
