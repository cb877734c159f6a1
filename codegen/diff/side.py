"""One side of a comparison, and what `jsonschema` says of a value there."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import quote

import jsonschema
from referencing import Registry

from ..files import pointer_to
from ..load.dialects import VALIDATORS, specification
from ..load.source import Source
from ..model.revision import Definition, Revision
from .export import export
from .validators import corrected

_BOOLEANS = "urn:revgen:"


@dataclass(frozen=True)
class Side:
    revision: Revision
    source: Source | None = None
    """The schema itself, if it was read rather than taken from a lock."""
    file: str = ""
    """The file in the working tree that CI annotations are attached to."""
    note: str = ""
    parties: Sequence[str] = ()
    """The config's senders, including one that only answers requests."""
    committed: bool = False
    """It was read from a commit, so its positions are not those of the working tree's files."""

    @property
    def local(self) -> bool:
        """Whether it is always read from its schema, and never from a lock."""
        return self.source is not None and self.source.uri.startswith("file:")

    @cached_property
    def named(self) -> dict[str, Definition]:
        """The definitions by the schema's own names for them."""
        # A deeper definition is only the target of a `$ref`, so it has no name by which a user could find it.
        tops = (
            each for each in self.revision.definitions.values() if each.origin == "schema" and _is_top(each.pointer)
        )
        return {each.source_name: each for each in sorted(tops, key=lambda each: each.pointer, reverse=True)}

    def accepts(self, name: str, value: Any) -> bool:
        definition = self.named[name]
        schema = self._json_schema
        target = f"{schema.uri}#{quote(definition.pointer)}" if schema else f"#/$defs/{quote(definition.name)}"
        return bool(self._validator.evolve(schema={"$ref": target}).is_valid(value))

    @cached_property
    def _json_schema(self) -> Source | None:
        """The source, if `jsonschema` can read it.

        It knows neither `nullable` nor `discriminator`, and would read a part of another file in this file's draft.
        """
        if not self.source or self.revision.openapi:
            return None
        return self.source if len({each.dialect for each in self.source.documents.values()}) == 1 else None

    @cached_property
    def _validator(self) -> Any:
        if schema := self._json_schema:
            return corrected(VALIDATORS[schema.documents[schema.uri].dialect])({}, registry=_registry(schema))
        return corrected(jsonschema.Draft202012Validator)(export(self.revision))


def _registry(source: Source) -> Registry[Any]:
    """Return copies of the documents, in which each `$ref` names its target's file as loading found it.

    `jsonschema` would resolve a reference from the file's address, where the schema means its `$id`.
    """
    if len(source.documents) == 1 and all(each.base == source.uri for each in source.subschemas.values()):
        return source.registry

    def copy(node: Any) -> Any:
        if isinstance(node, list):
            return list(map(copy, node))
        if not isinstance(node, dict):
            return node
        copied = {key: copy(value) for key, value in node.items()}
        if target := source.subschemas.get(id(source.targets.get((id(node), "$ref")))):
            copied["$ref"] = f"{target.document.uri}#{quote(pointer_to(target.path))}"
        elif (id(node), "$ref") in source.targets:
            copied["$ref"] = f"{_BOOLEANS}{source.targets[id(node), '$ref']}"
        return copied

    create = specification(source.documents[source.uri].dialect).create_resource
    resources = {uri: create(copy(each.root)) for uri, each in source.documents.items()}
    resources |= {f"{_BOOLEANS}{each}": create(each) for each in (True, False)}
    # Copied files often share an `$id`, so the files' own addresses are registered last.
    return Registry().with_resources(resources.items()).crawl().combine(Registry(resources))  # type: ignore[call-arg]


def _is_top(pointer: str) -> bool:
    return not pointer or pointer.rpartition("/")[0] in ("/$defs", "/definitions", "/components/schemas")
