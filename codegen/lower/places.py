"""Places in schema documents, and the references between them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias, get_args

from ..errors import RevgenError
from ..files import pointer_to
from ..load.source import Dialect, Document, Location, Source

_ORDER = get_args(Dialect)
_RECURSIVE = "#"
"""Stands for `$recursiveAnchor` among the names of dynamic anchors."""

Anchors: TypeAlias = Mapping[int, dict[str, int]]
"""By resource and name, the schema that bears a dynamic anchor. Schemas go by their `id()`."""
Key: TypeAlias = tuple[int, tuple[tuple[str, int], ...]]


@dataclass(frozen=True)
class Place:
    """A subschema, and what is needed to read it."""

    schema: Any
    document: Document
    path: tuple[str, ...]
    anchors: Anchors
    scope: tuple[tuple[str, int], ...] = ()
    """For each dynamic anchor that matters, the outermost schema that bears it on the way here."""

    @property
    def key(self) -> Key:
        """Places with the same key have the same type."""
        return id(self.schema), self.scope

    def within(self, resource: int) -> Place:
        """With the dynamic anchors of a resource bound, unless an outer one has bound them."""
        if resource not in self.anchors:
            return self
        return replace(self, scope=tuple(sorted((self.anchors[resource] | dict(self.scope)).items())))

    @property
    def pointer(self) -> str:
        return pointer_to(self.path)

    def since(self, dialect: Dialect) -> bool:
        return _ORDER.index(self.document.dialect) >= _ORDER.index(dialect)

    def has(self, keyword: str, since: Dialect = "draft-04") -> bool:
        """Whether the keyword is here, and means something in this dialect."""
        return isinstance(self.schema, dict) and keyword in self.schema and self.since(since)

    def enter(self, *steps: str | int) -> Place:
        schema = self.schema
        for step in steps:
            schema = schema[step]
        return replace(self, schema=schema, path=(*self.path, *map(str, steps))).within(id(schema))

    def each(self, keyword: str) -> list[Place]:
        """The subschemas in a keyword's list."""
        return [self.enter(keyword, index) for index in range(len(self.schema.get(keyword, ())))]

    def named(self, keyword: str) -> dict[str, Place]:
        """The subschemas in a keyword's object."""
        return {key: self.enter(keyword, key) for key in self.schema.get(keyword, ())}

    def text(self, keyword: str) -> str:
        found = self.schema.get(keyword) if isinstance(self.schema, dict) else None
        return found if isinstance(found, str) else ""

    def error(self, keyword: str, cause: str, mend: str) -> RevgenError:
        return RevgenError(self.document.label, f"{self.pointer}/{keyword}" if keyword else self.pointer, cause, mend)


class Places:
    """Follows the references of one source."""

    def __init__(self, source: Source) -> None:
        document = source.documents[source.uri]
        self._source = source
        self.root = Place(document.root, document, (), _contested_anchors(source.subschemas.values())).enter()

    def definitions(self) -> list[Place]:
        containers = [name for name in ("definitions", "$defs") if self.root.has(name)]
        for name in containers:
            if not isinstance(self.root.schema[name], dict):
                raise self.root.error(name, "this is not an object", "map each definition's name to its schema")
        return [place for name in containers for _, place in sorted(self.root.named(name).items())]

    def targets(self, place: Place) -> Iterator[Place]:
        """Yield the subschema that each reference keyword of this one leads to."""
        for keyword in place.document.references_in(place.schema):
            target = self._source.targets[id(place.schema), keyword]
            if isinstance(target, bool):
                yield replace(place, schema=target)
                continue
            found = self._source.subschemas[id(target)]
            # The dynamic scope is known while a subschema is read, so a dynamic reference has one target there.
            anchor = _RECURSIVE if keyword == "$recursiveRef" else place.text(keyword).partition("#")[2]
            if keyword != "$ref" and anchor == _anchor_of(found):
                found = self._source.subschemas[dict(place.scope).get(anchor, id(target))]
            yield replace(place, schema=found.schema, document=found.document, path=found.path).within(found.resource)


def _anchor_of(home: Location) -> str | None:
    if home.document.dialect == "2019-09":
        return _RECURSIVE if home.schema.get("$recursiveAnchor") is True and home.resource == id(home.schema) else None
    name = home.schema.get("$dynamicAnchor")
    return name if home.document.dialect == "2020-12" and isinstance(name, str) else None


def _contested_anchors(homes: Iterable[Location]) -> Anchors:
    """Only an anchor that several schemas bear can change what a reference means."""
    borne = [(name, home) for home in homes if (name := _anchor_of(home)) is not None]
    bearers = Counter(name for name, _ in borne)
    anchors: dict[int, dict[str, int]] = defaultdict(dict)
    for name, home in borne:
        if bearers[name] > 1:
            anchors[home.resource][name] = id(home.schema)
    return dict(anchors)
