"""Following every `$ref` of a schema, so that lowering meets none that dangles."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import urldefrag, urljoin

from referencing import Registry
from referencing.exceptions import Unresolvable

from ..errors import RevgenError
from ..files import pointer_to, shorten, suggest
from .dialects import check_schema, specification
from .source import Document

MAX_DOCUMENTS = 1000


@dataclass(frozen=True)
class Reference:
    text: str
    base: str
    """The URI that `text` is relative to."""
    document: str
    """The URI of the document that holds it."""
    label: str
    pointer: str

    @property
    def target(self) -> str:
        return self.base if self.text.startswith("#") else urldefrag(urljoin(self.base, self.text)).url

    def error(self, cause: str, mend: str) -> RevgenError:
        return RevgenError(self.label, self.pointer, f"the reference {shorten(repr(self.text))} {cause}", mend)


class Closure:
    """A document, and all those that it refers to."""

    def __init__(self, uri: str, document: Document, retrieve: Callable[[Reference, Document], Document]) -> None:
        self.documents: dict[str, Document] = {}
        self.registry: Registry[Any] = Registry()
        self._retrieve = retrieve
        self._places: dict[int, tuple[str, tuple[object, ...]]] = {}
        self._scanned: set[int] = set()
        self._pending: deque[Reference] = deque()
        self._add(uri, document)
        while self._pending:
            self._follow(self._pending.popleft())

    def _add(self, uri: str, document: Document) -> None:
        check_schema(document.root, "", document)
        self.documents[uri] = document
        self._locate(document.root, uri, ())
        resource = specification(document.dialect).create_resource(document.root)
        try:
            self.registry = self.registry.with_resource(uri, resource).crawl()
            base = urldefrag(urljoin(uri, resource.id() or "")).url
        except (ValueError, AttributeError, TypeError) as error:
            cause = f"has a malformed $id or embedded schema: {error}"
            raise RevgenError(document.label, "", cause, "correct the schema") from None
        self._scan(document.root, uri)
        # Both spellings hold definitions in practice, but a meta-schema checks only its own.
        for key in ("$defs", "definitions"):
            if isinstance(document.root, dict) and isinstance(document.root.get(key), dict):
                for definition in document.root[key].values():
                    self._check_and_scan(definition, base)

    def _locate(self, value: Any, uri: str, path: tuple[object, ...]) -> None:
        if isinstance(value, dict | list):
            self._places[id(value)] = (uri, path)
            for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                self._locate(item, uri, (*path, key))

    def _check_and_scan(self, schema: Any, base: str) -> None:
        if isinstance(schema, dict) and id(schema) not in self._scanned:
            uri, path = self._places[id(schema)]
            check_schema(schema, pointer_to(path), self.documents[uri])
            self._scan(schema, base)

    def _scan(self, schema: Any, base: str) -> None:
        if not isinstance(schema, dict) or id(schema) in self._scanned:
            return
        self._scanned.add(id(schema))
        uri, path = self._places[id(schema)]
        document = self.documents[uri]
        rules = specification(document.dialect)
        try:
            if own := rules.id_of(schema):
                base = urldefrag(urljoin(base, own)).url
        except ValueError as error:
            raise RevgenError(document.label, pointer_to(path), f"has a malformed $id: {error}", "correct it") from None
        for key in ("$ref", "$dynamicRef") if document.dialect == "2020-12" else ("$ref",):
            if key in schema:
                pointer = pointer_to((*path, key))
                if not isinstance(schema[key], str):
                    raise RevgenError(document.label, pointer, "a reference must be a string", "correct the schema")
                self._pending.append(Reference(schema[key], base, uri, document.label, pointer))
        # `referencing` goes through sets of keywords, whose order varies from run to run.
        for child in sorted(rules.subresources_of(schema), key=lambda each: str(self._places[id(each)])):
            self._scan(child, base)

    def _follow(self, reference: Reference) -> None:
        try:
            target = reference.target
        except ValueError as error:
            raise reference.error(f"is no URI: {error}", "correct it") from None
        if target not in self.registry:
            if len(self.documents) >= MAX_DOCUMENTS:
                raise reference.error(f"exceeds the limit of {MAX_DOCUMENTS} files", "bundle the schema")
            self._add(target, self._retrieve(reference, self.documents[reference.document]))
        try:
            found = self.registry.resolver(reference.base).lookup(reference.text).contents
        except (Unresolvable, ValueError, TypeError, AttributeError):
            raise reference.error("leads nowhere", self._mend(reference)) from None
        if not isinstance(found, dict | bool):
            raise reference.error("leads to a value that is no schema", self._mend(reference))
        self._check_and_scan(found, target)

    def _mend(self, reference: Reference) -> str:
        root = self.registry.contents(reference.target)
        names = [
            f"{reference.text.partition('#')[0]}#{pointer_to((key, name))}"
            for key in ("$defs", "definitions")
            if isinstance(root, dict) and isinstance(root.get(key), dict)
            for name in root[key]
        ]
        return suggest(reference.text, names) if names else "define its target, or correct it"
