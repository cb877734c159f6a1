"""Reading a schema, and the files that it refers to, into a `Source`."""

import os
import posixpath
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urldefrag, urljoin, urlsplit
from urllib.request import url2pathname

from jsonschema_specifications import REGISTRY as META_SCHEMAS  # type: ignore[import-untyped]

from ..config import Config, DocumentEntry, Erratum, RevisionEntry
from ..errors import RevgenError
from ..files import FindSchemas, content_hash, find_schemas, read_bytes, suggest
from .dialects import detect, specification
from .errata import apply_erratum, errata_of
from .folders import folder_root
from .inheritance import restate_inheritance
from .openapi import openapi_version
from .parsing import parse_file
from .pins import check_pin, fetch
from .problems import Several, Unpinned
from .recognition import refuse_other_formats
from .references import MAX_DOCUMENTS, Closure, Reference
from .source import Dialect, Document, Source

_DEFAULT_DIALECT: Dialect = "2020-12"


def load(
    entry: RevisionEntry, config: Config, read: Callable[[Path], bytes] = read_bytes, find: FindSchemas = find_schemas
) -> Source:
    """A revision's schema with its errata applied. `read` gets each local file, or raises a `RevgenError`."""
    loader = _Loader(config, errata_of(entry.name, config), read)
    path = Path(os.path.normpath(config.file.parent / str(entry.path)))
    if entry.path is not None and (files := find(path)) is not None:
        if entry.sha256:
            raise RevgenError(str(path), "", "is a folder or a glob, which has no sha256", "remove it from the config")
        source = loader.open_folder(path, files)
    else:
        source = loader.follow_references(loader.open(entry, entry.url or _file_uri(path)))
    for index, erratum in loader.unused.items():
        raise config.error(
            ("errata", index, "document"),
            f"revision {entry.name} does not refer to {erratum.document!r}"
            if erratum.document
            else f"revision {entry.name} has several files, and the erratum names none",
            suggest(str(erratum.document), loader.names),
        )
    return source


def load_bytes(
    data: bytes,
    label: str,
    *,
    path: Path | None = None,
    read: Callable[[Path], bytes] = read_bytes,
    errata: Iterable[Erratum] = (),
) -> Source:
    """Load a schema that has no config. Relative references start from `path`, and `read` gets their files.

    Each of the `errata` is applied if it fits.
    """
    loader = _Loader(Config(package="schema", revisions=[]), {}, read)
    uri = _file_uri(path) if path else "https://revgen.invalid/schema.json"
    if path:
        loader.paths[uri] = path
    root = parse_file(data, label)
    for erratum in errata:
        with suppress(RevgenError):
            apply_erratum(root, erratum, label, "")
    return loader.follow_references(_document(uri, label, root))


def _document(uri: str, label: str, root: Any, referrer: Document | None = None) -> Document:
    """A file that does not say what it is written in is read like the file that refers to it."""
    if version := openapi_version(root, label):
        document = Document(uri, label, root, "2020-12", version)
        for path, schemas in document.containers():
            restate_inheritance(schemas, path)
        return document
    if referrer is None:
        refuse_other_formats(root, label)
    dialect = detect(root, label, referrer.dialect if referrer else _DEFAULT_DIALECT)
    inherits = referrer and isinstance(root, dict) and "$schema" not in root
    return Document(uri, label, root, dialect, referrer.openapi if referrer and inherits else "")


def _file_uri(path: Path) -> str:
    return Path(os.path.abspath(path)).as_uri()


class _Loader:
    def __init__(self, config: Config, errata: dict[int, Erratum], read: Callable[[Path], bytes]) -> None:
        self.config = config
        self.unused = errata
        self.read = read
        self.paths: dict[str, Path] = {}
        self.names: list[str] = []
        self.files: dict[str, str] = {}

    def open_folder(self, path: Path, files: list[Path]) -> Source:
        if not files:
            fix = "check the path; for the files in a folder's subfolders, write FOLDER/**/*.json"
            raise RevgenError(str(path), "", "has no .json, .yaml or .yml file", fix)
        if len(files) > MAX_DOCUMENTS:
            raise RevgenError(str(path), "", f"exceeds the limit of {MAX_DOCUMENTS} files", "narrow it with a glob")
        members, errors, folder = {}, [], os.path.commonpath([each.parent for each in files])
        for file in files:
            entry = DocumentEntry(url=_file_uri(file), path=self.relative(file))
            try:
                members[Path(os.path.relpath(file, folder or ".")).as_posix()] = self.open(entry, entry.url)
            except RevgenError as error:
                errors.append(error.with_fix(f"{error.fix}, or leave the file out with a glob"))
        if errors:
            raise Several(errors)
        root = Document(_file_uri(path), str(path), folder_root(members), _DEFAULT_DIALECT)
        return self.follow_references(root, *members.values())

    def relative(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.config.file.parent)).as_posix()

    def follow_references(self, document: Document, *members: Document) -> Source:
        closure = Closure([document, *members], self.retrieve)
        return Source(
            document.uri, closure.documents, closure.registry, closure.subschemas, closure.targets, self.files
        )

    def open(self, entry: RevisionEntry | DocumentEntry, uri: str, referrer: Document | None = None) -> Document:
        if entry.path is None:
            label = str(entry.url)
            source = entry.source if isinstance(entry, DocumentEntry) else None
            root = parse_file(fetch(source or label, str(entry.sha256), self.config.file), label)
        else:
            path = self.paths[uri] = Path(os.path.normpath(self.config.file.parent / entry.path))
            label = str(path)
            root = parse_file(check_pin(self.read(path), entry.sha256, label), label)
            self.files[entry.path] = content_hash(root)
        self.names.append(entry.path or label)
        self.apply_errata(
            root,
            label,
            {entry.path or label, entry.url or label, *([None] if isinstance(entry, RevisionEntry) else [])},
        )
        return _document(uri, label, root, referrer)

    def apply_errata(self, root: Any, label: str, names: set[str | None]) -> None:
        for index in [index for index, erratum in self.unused.items() if erratum.document in names]:
            apply_erratum(root, self.unused.pop(index), label, f"{self.config.file}#/errata/{index}")

    def retrieve(self, reference: Reference) -> Document:
        uri, referrer = reference.target, reference.location.document
        for entry in self.config.documents:
            if urldefrag(entry.url).url == uri:
                return self.open(entry, uri, referrer)
        if uri in META_SCHEMAS:
            root = META_SCHEMAS.contents(uri)
            return Document(uri, uri, root, detect(root, uri, referrer.dialect))
        path = self.local_path(reference.target, referrer)
        unpinned = f'add a [[documents]] table with url = "{uri}" and its sha256, or the path of a copy'
        if path is None:
            cause = "names a file that is not pinned, and nothing unpinned is fetched"
            raise Unpinned(reference.error(cause, unpinned), uri)
        try:
            self.read(path)
        except RevgenError as error:
            cause = f"leads to {path}, which {error.cause}"
            if uri.startswith("file:"):
                raise reference.error(cause, "put the file there, or correct the reference") from None
            raise Unpinned(reference.error(cause, unpinned), uri) from None
        return self.open(DocumentEntry(url=uri, path=self.relative(path)), uri, referrer)

    def local_path(self, uri: str, referrer: Document) -> Path | None:
        """Map a URI to a file, assuming that files are laid out like their `$id`s. A download never leads to one."""
        if referrer.uri not in self.paths:
            return None
        own = urlsplit(urljoin(referrer.uri, specification(referrer.dialect).id_of(referrer.root) or ""))
        target = urlsplit(uri)
        if target[:2] != own[:2] or not target.path.startswith("/"):
            return None
        relative = posixpath.relpath(target.path, posixpath.dirname(own.path) or "/")
        return Path(os.path.normpath(self.paths[referrer.uri].parent / url2pathname(relative)))
