"""Finding and checking every subschema, and resolving every reference, so that lowering only has to look them up."""

import difflib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urldefrag, urljoin, urlsplit

from referencing import Registry
from referencing.exceptions import Unresolvable

from ..errors import RevgenError
from ..files import pointer_to, shorten
from .dialects import check_schemas, specification
from .openapi import restate
from .problems import Correctable, Several
from .source import Document, Location

MAX_DOCUMENTS = 1000


@dataclass(frozen=True)
class Reference:
    location: Location
    keyword: str
    text: str

    @property
    def base(self) -> str:
        """A pointer into the same file goes by the file's own URI, because copied files often share an `$id`."""
        document = self.location.document
        in_same_file = self.text.partition("/")[0] == "#" and self.location.resource == id(document.root)
        return document.uri if in_same_file else self.location.base

    @property
    def target(self) -> str:
        """The URI of the resource that it leads into."""
        return self.base if self.text.startswith("#") else urldefrag(urljoin(self.base, self.text)).url

    def error(self, cause: str, fix: str) -> RevgenError:
        pointer = pointer_to((*self.location.path, self.keyword))
        return RevgenError(
            self.location.document.label, pointer, f"the reference {shorten(repr(self.text))} {cause}", fix
        )


class Closure:
    """Some documents, and all those that they refer to."""

    def __init__(self, documents: Iterable[Document], retrieve: Callable[[Reference], Document]) -> None:
        self.documents: dict[str, Document] = {}
        self.registry: Registry[Any] = Registry()
        self.subschemas: dict[int, Location] = {}
        self.targets: dict[tuple[int, str], Any] = {}
        self._retrieve = retrieve
        self._objects: dict[int, Location] = {}
        self._pending: deque[Reference] = deque()
        self._invalid: set[str] = set()
        errors = []
        for document in documents:
            try:
                self._add(document)
            except RevgenError as error:
                errors.append(error)
        if errors:
            raise Several(errors)
        while self._pending:
            try:
                self._follow(self._pending.popleft())
            except RevgenError as error:
                errors.append(error)
        if errors:
            raise Several(errors)

    def _add(self, document: Document) -> None:
        root = document.root
        # Both `$defs` and `definitions` hold definitions in practice, but a meta-schema checks only its own.
        # The root of an OpenAPI document is no schema, and that of a file it refers to need not be one.
        schemas = [*([] if document.openapi else [((), root)]), *document.definitions()]
        self._check(schemas, document)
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

    def _check(self, schemas: list[tuple[tuple[str, ...], Any]], document: Document) -> None:
        for path, schema in schemas if document.openapi else ():
            restate(schema, path, document.openapi, specification(document.dialect).subresources_of)
        check_schemas(schemas, document)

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
            if target in self._invalid:
                return
            if len(self.documents) >= MAX_DOCUMENTS:
                raise reference.error(f"exceeds the limit of {MAX_DOCUMENTS} files", "bundle the schema")
            document = self._retrieve(reference)
            try:
                self._add(document)
            except RevgenError:
                self._invalid.add(target)  # Its errors are reported once, however many references lead there.
                raise
        try:
            found = self.registry.resolver(reference.base).lookup(reference.text).contents
        except (Unresolvable, ValueError, TypeError, AttributeError):
            raise self._misleading(reference, "leads nowhere") from None
        if not isinstance(found, dict | bool):
            raise self._misleading(reference, "leads to a value that is not a schema")
        self.targets[id(reference.location.schema), reference.keyword] = found
        if isinstance(found, dict) and id(found) not in self.subschemas:
            # The target is under an unknown keyword, where the meta-schema did not look.
            location = self._objects[id(found)]
            self._check([(location.path, found)], location.document)
            self._scan(found)

    def _misleading(self, reference: Reference, cause: str) -> RevgenError:
        document = replace(reference.location.document, root=self.registry.contents(reference.target))
        names = [f"{reference.text.partition('#')[0]}#{pointer_to(path)}" for path, _ in document.definitions()]
        # Only the ends are compared, since the start that they all share would make any two look alike.
        ends = {name.rpartition("/")[2]: name for name in names}
        for end in difflib.get_close_matches(reference.text.rpartition("/")[2], ends, n=1, cutoff=0.8):
            return Correctable(reference.error(cause, f"did you mean {ends[end]!r}?"), ends[end])
        return reference.error(cause, "define its target, or correct it")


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
