"""Places in schema documents, and the references between them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, get_args
from urllib.parse import urldefrag, urljoin

from referencing.exceptions import Unresolvable

from ..errors import RevgenError
from ..files import pointer_to
from ..load.dialects import check_schema, specification
from ..load.source import Dialect, Document, Source

if TYPE_CHECKING:
    from referencing._core import Resolver

_ORDER = get_args(Dialect)
_RECURSIVE = ""
"""Stands for `$recursiveAnchor` among the names of dynamic anchors."""

Anchors: TypeAlias = Mapping[int, dict[str, int]]
"""By resource and name, the schema that bears a dynamic anchor. Schemas go by their `id()`."""
Key: TypeAlias = tuple[int, tuple[tuple[str, int], ...]]


class _Home(NamedTuple):
    schema: dict[str, Any]
    document: Document
    path: tuple[str, ...]
    resource: int
    base: str


@dataclass(frozen=True)
class Place:
    """A subschema, and what is needed to read it."""

    schema: Any
    document: Document
    path: tuple[str, ...]
    resolver: Resolver[Any]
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
        resolver = self.resolver
        if isinstance(schema, dict) and isinstance(schema.get("$id", schema.get("id")), str):
            resolver = resolver.in_subresource(specification(self.document.dialect).create_resource(schema))
        path = (*self.path, *map(str, steps))
        return Place(schema, self.document, path, resolver, self.anchors, self.scope).within(id(schema))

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
        self._registry = source.registry.crawl()
        homes = (home for uri, each in source.documents.items() for home in _homes(each.root, each, (), None, uri))
        self._homes = {id(home.schema): home for home in homes}
        anchors = _contested_anchors(self._homes.values())
        self.root = Place(document.root, document, (), self._registry.resolver(source.uri), anchors).enter()
        self._checked: set[int] = set()

    def definitions(self) -> list[Place]:
        containers = [name for name in ("definitions", "$defs") if self.root.has(name)]
        for name in containers:
            if not isinstance(self.root.schema[name], dict):
                raise self.root.error(name, "this is not an object", "map each definition's name to its schema")
        found = [place for name in containers for _, place in sorted(self.root.named(name).items())]
        return [self._valid(place) for place in found]

    def targets(self, place: Place) -> Iterator[Place]:
        """What each kind of reference at a place refers to."""
        if place.has("$ref"):
            yield self._follow(place, "$ref")
        for keyword, dialect in (("$recursiveRef", "2019-09"), ("$dynamicRef", "2020-12")):
            if place.has(keyword) and place.document.dialect == dialect:
                yield self._follow_dynamic(place, keyword)

    def _follow_dynamic(self, place: Place, keyword: str) -> Place:
        """The way to a place is known while it is read, so a dynamic reference has one target there."""
        target = self._follow(place, keyword)
        name = _RECURSIVE if keyword == "$recursiveRef" else place.text(keyword).partition("#")[2]
        home, outermost = self._homes.get(id(target.schema)), dict(place.scope).get(name)
        if home and outermost and name == _anchor_of(home) and (name or keyword == "$recursiveRef"):
            return self._arrive(place, self._homes[outermost])
        return target

    def _arrive(self, origin: Place, home: _Home) -> Place:
        # A fresh resolver has no dynamic scope of its own, with which `referencing` would redirect a plain `$ref`.
        place = Place(home.schema, home.document, home.path, self._registry.resolver(home.base), origin.anchors)
        return self._valid(replace(place, scope=origin.scope).within(home.resource))

    def _follow(self, place: Place, keyword: str) -> Place:
        reference = place.schema[keyword]
        try:
            resolved = place.resolver.lookup(reference)
        except (Unresolvable, AttributeError, TypeError, ValueError):
            raise place.error(
                keyword, f"{reference!r} refers to nothing", "correct the reference, or add what it names"
            ) from None
        if isinstance(resolved.contents, bool):
            return replace(place, schema=resolved.contents)
        if id(resolved.contents) not in self._homes:
            raise place.error(keyword, f"{reference!r} does not refer to a schema", "correct the reference")
        return self._arrive(place, self._homes[id(resolved.contents)])

    def _valid(self, place: Place) -> Place:
        """Loading checked the document against its meta-schema, which does not look under unknown keywords."""
        containers = ("definitions", "$defs") if place.since("2019-09") else ("definitions",)
        seen = not place.path or (len(place.path) == 2 and place.path[0] in containers)
        if not seen and id(place.schema) not in self._checked:
            self._checked.add(id(place.schema))
            check_schema(place.schema, place.pointer, place.document)
        return place


def _homes(node: Any, document: Document, path: tuple[str, ...], resource: int | None, base: str) -> Iterator[_Home]:
    """Every object of a document, since a reference may lead anywhere."""
    if isinstance(node, dict):
        named = isinstance(node.get("$id", node.get("id")), str) and specification(document.dialect).id_of(node)
        if named:
            with suppress(ValueError):  # Loading has refused this wherever it is a schema's.
                base = urldefrag(urljoin(base, named)).url
        resource = id(node) if named or resource is None else resource
        yield _Home(node, document, path, resource, base)
    for step, child in node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ():
        if isinstance(child, dict | list):
            yield from _homes(child, document, (*path, str(step)), resource, base)


def _anchor_of(home: _Home) -> str | None:
    if home.document.dialect == "2019-09":
        return _RECURSIVE if home.schema.get("$recursiveAnchor") is True and home.resource == id(home.schema) else None
    name = home.schema.get("$dynamicAnchor")
    return name if home.document.dialect == "2020-12" and isinstance(name, str) else None


def _contested_anchors(homes: Iterable[_Home]) -> Anchors:
    """Only an anchor that several schemas bear can change what a reference means."""
    borne = [(name, home) for home in homes if (name := _anchor_of(home)) is not None]
    bearers = Counter(name for name, _ in borne)
    anchors: dict[int, dict[str, int]] = defaultdict(dict)
    for name, home in borne:
        if bearers[name] > 1:
            anchors[home.resource][name] = id(home.schema)
    return dict(anchors)
