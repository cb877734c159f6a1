"""What loading hands to lowering."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

from referencing import Registry

Dialect: TypeAlias = Literal["draft-04", "draft-06", "draft-07", "2019-09", "2020-12"]
_DYNAMIC_REF: dict[Dialect, tuple[str, ...]] = {"2019-09": ("$recursiveRef",), "2020-12": ("$dynamicRef",)}


@dataclass(frozen=True)
class Document:
    uri: str
    label: str
    """The file or URL, as errors name it."""
    root: Any
    """Valid against its meta-schema, with errata applied."""
    dialect: Dialect
    openapi: str = ""
    """The version of OpenAPI, if this is such a document or a file that one refers to."""

    def containers(self) -> Iterator[tuple[tuple[str, ...], dict[str, Any]]]:
        """Yield each object at the top of the document that holds definitions, with its path."""
        for path in (("definitions",), ("$defs",), *([("components", "schemas")] if self.openapi else [])):
            container = self.root
            for step in path:
                container = container.get(step) if isinstance(container, dict) else None
            if isinstance(container, dict):
                yield path, container

    def definitions(self) -> Iterator[tuple[tuple[str, ...], Any]]:
        for path, container in self.containers():
            yield from (((*path, name), container[name]) for name in sorted(container))

    def references_in(self, schema: dict[str, Any]) -> list[str]:
        """Return the keywords of a subschema that are references in this dialect."""
        return [keyword for keyword in ("$ref", *_DYNAMIC_REF.get(self.dialect, ())) if keyword in schema]


class Location(NamedTuple):
    """A JSON object of a document, and where it is."""

    schema: dict[str, Any]
    document: Document
    path: tuple[str, ...]
    resource: int
    """The `id()` of the nearest object around it that has an `$id`, or of the document's root."""
    base: str
    """The URI that its references are relative to."""


@dataclass(frozen=True)
class Source:
    """A revision's schema, and every document that it refers to."""

    uri: str
    documents: Mapping[str, Document]
    """By URI. `documents[uri]` is the schema itself."""
    registry: Registry[Any]
    """Holds the same objects as `documents`, and never downloads anything."""
    subschemas: Mapping[int, Location]
    """Every subschema that is an object, by its `id()`. All are valid against their meta-schema."""
    targets: Mapping[tuple[int, str], Any]
    """The schema that each reference resolves to, by the `id()` of the subschema that has it and the keyword."""
    files: Mapping[str, str]
    """The content hash of each local file that was read, by its path from the config's folder."""
