"""Finding and checking every subschema, and resolving every reference, so that lowering only has to look them up."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urldefrag, urljoin, urlsplit

from referencing import Registry
from referencing.exceptions import Unresolvable

from ..errors import RevgenError
from ..files import pointer_to, shorten, suggest
from .dialects import check_schema, specification
from .openapi import restate
from .source import Document, Location

MAX_DOCUMENTS = 1000


@dataclass(frozen=True)
class Reference:
    location: Location
    keyword: str
    text: str

    @property
    def target(self) -> str:
        """The URI of the resource that it leads into."""
        base = self.location.base
        return base if self.text.startswith("#") else urldefrag(urljoin(base, self.text)).url

    def error(self, cause: str, fix: str) -> RevgenError:
        pointer = pointer_to((*self.location.path, self.keyword))
        return RevgenError(
            self.location.document.label, pointer, f"the reference {shorten(repr(self.text))} {cause}", fix
        )


class Closure:
    """A document, and all those that it refers to."""

    def __init__(self, document: Document, retrieve: Callable[[Reference], Document]) -> None:
        self.documents: dict[str, Document] = {}
        self.registry: Registry[Any] = Registry()
        self.subschemas: dict[int, Location] = {}
        self.targets: dict[tuple[int, str], Any] = {}
        self._retrieve = retrieve
        self._objects: dict[int, Location] = {}
        self._pending: deque[Reference] = deque()
        self._add(document)
        while self._pending:
            self._follow(self._pending.popleft())

    def _add(self, document: Document) -> None:
        root = document.root
        # Both `$defs` and `definitions` hold definitions in practice, but a meta-schema checks only its own.
        # The root of an OpenAPI document is no schema, and that of a file it refers to need not be one.
        schemas = [*([] if document.openapi else [((), root)]), *document.definitions()]
        for path, schema in schemas:
            self._check(schema, path, document)
        self.documents[document.uri] = document
        try:
            resource = specification(document.dialect).create_resource(root)
            self.registry = self.registry.with_resource(document.uri, resource).crawl()
        except (ValueError, AttributeError, TypeError) as error:
            cause = f"has a malformed $id or embedded schema: {error}"
            raise RevgenError(document.label, "", cause, "correct the schema") from None
        self._objects |= {id(each.schema): each for each in _locate(root, document, (), id(root), document.uri)}
        for _, schema in schemas:
            self._scan(schema)

    def _check(self, schema: Any, path: tuple[str, ...], document: Document) -> None:
        if document.openapi:
            restate(schema, path, document.openapi, specification(document.dialect).subresources_of)
        check_schema(schema, pointer_to(path), document)

    def _scan(self, schema: Any) -> None:
        if not isinstance(schema, dict) or id(schema) in self.subschemas:
            return
        location = self.subschemas[id(schema)] = self._objects[id(schema)]
        label, dialect = location.document.label, location.document.dialect
        try:
            urlsplit(specification(dialect).id_of(schema) or "")
        except ValueError as error:
            raise RevgenError(label, pointer_to(location.path), f"has a malformed $id: {error}", "correct it") from None
        for key in location.document.references_in(schema):
            if not isinstance(schema[key], str):
                pointer = pointer_to((*location.path, key))
                raise RevgenError(label, pointer, "a reference must be a string", "correct the schema")
            self._pending.append(Reference(location, key, schema[key]))
        # `referencing` goes through sets of keywords, whose order varies from run to run.
        children = specification(dialect).subresources_of(schema)
        for child in sorted(children, key=lambda each: self._objects[id(each)].path):
            self._scan(child)

    def _follow(self, reference: Reference) -> None:
        try:
            target = reference.target
        except ValueError as error:
            raise reference.error(f"is not a URI: {error}", "correct it") from None
        if target not in self.registry:
            if len(self.documents) >= MAX_DOCUMENTS:
                raise reference.error(f"exceeds the limit of {MAX_DOCUMENTS} files", "bundle the schema")
            self._add(self._retrieve(reference))
        try:
            found = self.registry.resolver(reference.location.base).lookup(reference.text).contents
        except (Unresolvable, ValueError, TypeError, AttributeError):
            raise reference.error("leads nowhere", self._suggest_target(reference)) from None
        if not isinstance(found, dict | bool):
            raise reference.error("leads to a value that is not a schema", self._suggest_target(reference))
        self.targets[id(reference.location.schema), reference.keyword] = found
        if isinstance(found, dict) and id(found) not in self.subschemas:
            # The target is under an unknown keyword, where the meta-schema did not look.
            location = self._objects[id(found)]
            self._check(found, location.path, location.document)
            self._scan(found)

    def _suggest_target(self, reference: Reference) -> str:
        document = replace(reference.location.document, root=self.registry.contents(reference.target))
        names = [f"{reference.text.partition('#')[0]}#{pointer_to(path)}" for path, _ in document.definitions()]
        return suggest(reference.text, names) if names else "define its target, or correct it"


def _locate(node: Any, document: Document, path: tuple[str, ...], resource: int, base: str) -> Iterator[Location]:
    """Yield every object of a document, since a reference may lead anywhere."""
    if isinstance(node, dict):
        if own_id := specification(document.dialect).id_of(node):
            resource = id(node)
            with suppress(ValueError):  # `_scan` reports a malformed `$id`, if this object turns out to be a schema.
                base = urldefrag(urljoin(base, own_id)).url
        yield Location(node, document, path, resource, base)
    for step, child in node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ():
        if isinstance(child, dict | list):
            yield from _locate(child, document, (*path, str(step)), resource, base)
