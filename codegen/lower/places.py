"""Places in schema documents, and the references between them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, get_args

from referencing.exceptions import Unresolvable

from ..errors import RevgenError
from ..files import pointer_to
from ..load.dialects import check_schema, specification
from ..load.source import Dialect, Document, Source

if TYPE_CHECKING:
    from referencing._core import Resolver

_ORDER = get_args(Dialect)


@dataclass(frozen=True)
class Place:
    """A subschema, and what is needed to read it."""

    schema: Any
    document: Document
    path: tuple[str, ...]
    resolver: Resolver[Any]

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
        return Place(schema, self.document, (*self.path, *map(str, steps)), resolver)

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
        self.root = Place(document.root, document, (), source.registry.crawl().resolver(source.uri)).enter()
        self._homes = {
            id(node): (node, each, path) for each in source.documents.values() for node, path in _objects(each.root, ())
        }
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
        for keyword, anchor, dialect in (
            ("$recursiveRef", "$recursiveAnchor", "2019-09"),
            ("$dynamicRef", "$dynamicAnchor", "2020-12"),
        ):
            if place.has(keyword) and place.document.dialect == dialect:
                yield self._follow_dynamic(place, keyword, anchor)

    def _follow_dynamic(self, place: Place, keyword: str, anchor: str) -> Place:
        target = self._follow(place, keyword)
        name = True if anchor == "$recursiveAnchor" else place.text(keyword).partition("#")[2]
        bearers = [node for node, _, _ in self._homes.values() if node.get(anchor) == name]
        if len(bearers) > 1 and any(node is target.schema for node in bearers):
            raise place.error(
                keyword,
                f"{keyword} is not supported where several schemas bear its anchor, as its target then varies",
                "replace it with a $ref, in the schema or by an erratum",
            )
        return target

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
        _, document, path = self._homes[id(resolved.contents)]
        return self._valid(Place(resolved.contents, document, path, resolved.resolver))

    def _valid(self, place: Place) -> Place:
        """Loading checked the document against its meta-schema, which does not look under unknown keywords."""
        containers = ("definitions", "$defs") if place.since("2019-09") else ("definitions",)
        seen = not place.path or (len(place.path) == 2 and place.path[0] in containers)
        if not seen and id(place.schema) not in self._checked:
            self._checked.add(id(place.schema))
            check_schema(place.schema, place.pointer, place.document)
        return place


def _objects(node: Any, path: tuple[str, ...]) -> Iterator[tuple[dict[str, Any], tuple[str, ...]]]:
    if isinstance(node, dict):
        yield node, path
    for step, child in node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ():
        if isinstance(child, dict | list):
            yield from _objects(child, (*path, str(step)))
