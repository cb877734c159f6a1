"""Reading `revgen.toml`, and checking all that can be checked without the schemas."""

import keyword
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeAlias

from ..config import Config, DocumentEntry, Erratum, ExtensionEntry, RevisionEntry, Span, Summaries
from ..errors import RevgenError
from ..files import decode_text, pointer_to, read_text, suggest
from ..naming import revision_slug
from ..toml import parse_toml
from .parsing import parse_json

FORMAT = 1
_POINTER = re.compile(r"(/([^/~]|~[01])*)+")

Problem: TypeAlias = tuple[str, str, str]
"""The pointer, the cause and the fix."""


def read_config(path: Path | str) -> Config:
    path = Path(path)
    return parse_config(read_text(path, "pass -c PATH/revgen.toml, or write one with `revgen init`"), path)


def parse_config(text: str, path: Path) -> Config:
    """The config in `text`, as if it were the file at `path`."""
    config = parse_toml(text, str(path), Config, FORMAT)
    config._file = path
    for problem in _problems(config):
        raise RevgenError(str(path), *problem)
    return config


def read_summaries(config: Config, read: Callable[[Path], bytes]) -> Summaries:
    if config.docs.summaries is None:
        return Summaries()
    path = config.file.parent / config.docs.summaries
    return parse_toml(decode_text(read(path), str(path)), str(path), Summaries, FORMAT)


def _problems(config: Config) -> Iterator[Problem]:
    yield from _package_problems(config.package)
    if not re.fullmatch(r"\d+(\.\d+)*((a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?", config.version, re.ASCII):
        yield "/version", "is not a Python package's version", 'use one such as "1.2.0" or "2.0rc1"'
    if not config.output.isprintable():
        yield "/output", "has a control character", "write the path with / between folders"
    yield from _revision_problems(config.revisions)
    yield from _method_problems(config)
    for index, document in enumerate(config.documents):
        yield from _pin_problems(document, f"/documents/{index}")
        if document.source is not None and (document.path or not re.match(r"https?://", document.source)):
            yield f"/documents/{index}/source", "must be an http or https URL, in place of path", "give one of the two"
    for key, entries in config:
        for index, entry in enumerate(entries if isinstance(entries, list) else ()):
            if isinstance(entry, Span):
                yield from _span_problems(entry, f"/{key}/{index}", config.order)
    yield from _span_problems(config.docs, "/docs", config.order)
    for index, erratum in enumerate(config.errata):
        yield from _erratum_problems(erratum, f"/errata/{index}")
    for index, extension in enumerate(config.extensions):
        yield from _extension_problems(extension, index, config)
    for index, field in enumerate(config.version_fields):
        if config.envelope:
            yield "/version_fields", "a protocol with an envelope negotiates its revision", "remove them"
        if not _POINTER.fullmatch(field.pointer):
            yield f"/version_fields/{index}/pointer", "is not a JSON Pointer", "write it as /metadata/version"


def _package_problems(package: str) -> Iterator[Problem]:
    parts = package.split(".")
    if not all(part.isascii() and part.isidentifier() and not keyword.iskeyword(part) for part in parts):
        yield "/package", f"{package!r} cannot be imported", "use a name such as my_protocol, or my_app.protocol"
    if parts[0] in sys.stdlib_module_names or parts[0] in ("pydantic", "pydantic_core", "typing_extensions"):
        yield "/package", f"Python or pydantic has a module {parts[0]!r} already", "choose another name"


def _revision_problems(revisions: list[RevisionEntry]) -> Iterator[Problem]:
    if not revisions:
        yield "/revisions", "there is no revision", "add a [[revisions]] table with a name and a path"
    by_slug: dict[str, str] = {}
    for index, entry in enumerate(revisions):
        pointer, slug = f"/revisions/{index}", revision_slug(entry.name)
        if not entry.name.strip() or not entry.name.isprintable() or len(entry.name) > 100:
            yield f"{pointer}/name", "must be 1 to 100 printable characters", 'use a name such as "1.0"'
        if by_slug.get(slug) == entry.name:
            yield f"{pointer}/name", f"the revision {entry.name!r} is listed twice", "remove or rename one"
        if slug in by_slug:
            cause = f"{by_slug[slug]!r} and {entry.name!r} would both be the module {slug}"
            yield f"{pointer}/name", cause, "rename one"
        by_slug[slug] = entry.name
        if (entry.path is None) == (entry.url is None):
            yield pointer, "a revision has either a path or a url", "give exactly one of them"
        yield from _pin_problems(entry, pointer)


def _method_problems(config: Config) -> Iterator[Problem]:
    envelope, methods = config.envelope, config.methods
    listed = bool(methods.requests or methods.notifications)
    if envelope is None and methods.model_fields_set:
        yield "/methods", "methods need an envelope", "add an [envelope] table; an empty one means JSON-RPC"
    if config.error_codes and (envelope is None or envelope.tagged):
        yield "/error_codes", "only a JSON-RPC protocol has error codes", "remove it, or add an empty [envelope] table"
    if envelope and envelope.tagged and (envelope.message or envelope.result_tag):
        yield "/envelope", "message and result_tag belong to JSON-RPC, but the envelope is tagged", "remove them"
    if listed + bool(methods.annotations) + bool(envelope and envelope.tagged) > 1:
        yield "/methods", "methods are declared in two ways", "keep the unions, the annotations or the tagged envelope"


def _extension_problems(entry: ExtensionEntry, index: int, config: Config) -> Iterator[Problem]:
    pointer, module = f"/extensions/{index}", entry.module_name
    if not entry.name.strip() or not entry.name.isprintable():
        yield f"{pointer}/name", "must be printable, and not empty", 'use a name such as "com.example/search"'
    if not re.fullmatch(r"[a-z][a-z0-9_]*", module) or keyword.iskeyword(module):
        yield f"{pointer}/module", f"{module!r} cannot name its subpackage", 'set module to a name such as "search"'
    if any(each.name == entry.name or each.module_name == module for each in config.extensions[:index]):
        yield pointer, "an earlier extension has this name or this module", "remove one, or set another module"
    if (entry.path is None) == (entry.url is None):
        yield pointer, "an extension has either a path or a url", "give exactly one of them"
    yield from _pin_problems(entry, pointer)
    for number, erratum in enumerate(entry.errata):
        if erratum.since or erratum.until:
            yield f"{pointer}/errata/{number}", "an extension has one schema", "remove since and until"
        yield from _erratum_problems(erratum, f"{pointer}/errata/{number}")
    covered = [name for name in config.order if entry.covers(name, config.order)]
    for number, field in enumerate(entry.fields):
        yield from _span_problems(field, f"{pointer}/fields/{number}", covered)
    for name, method in entry.methods.items():
        place = pointer + pointer_to(("methods", name))
        if config.envelope is None:
            yield place, "methods need an envelope", "add an [envelope] table; an empty one means JSON-RPC"
        if method.message and method.params:
            yield place, "has both message and params", "keep one"
        if not method.senders and (method.message or method.params or not method.results):
            yield place, "a new method needs senders", f"list some of {', '.join(config.senders)}"
        for sender in method.senders:
            if sender not in config.senders:
                yield f"{place}/senders", f"there is no sender {sender!r}", suggest(sender, config.senders)


def _pin_problems(entry: RevisionEntry | DocumentEntry, pointer: str) -> Iterator[Problem]:
    if entry.sha256 is not None and not re.fullmatch(r"[0-9a-fA-F]{64}", entry.sha256):
        yield f"{pointer}/sha256", "is not 64 hexadecimal digits", "paste what `sha256sum FILE` prints"
    if entry.path is None and entry.sha256 is None:
        yield pointer, "a url must be pinned", "add sha256, as `sha256sum FILE` prints it"
    is_downloaded_from_url = entry.path is None and not (isinstance(entry, DocumentEntry) and entry.source)
    if is_downloaded_from_url and not re.match(r"https?://", entry.url or ""):
        yield f"{pointer}/url", "is not an http or https URL", "use path for a local file"
    if entry.path is not None and not entry.path.isprintable():
        yield f"{pointer}/path", "has a control character", "write the path with / between folders"


def _span_problems(span: Span, pointer: str, order: list[str]) -> Iterator[Problem]:
    for key, name in (("since", span.since), ("until", span.until)):
        if name is not None and name not in order:
            yield f"{pointer}/{key}", f"there is no revision {name!r}", suggest(name, order)
    if span.since and span.until and order.index(span.since) > order.index(span.until):
        yield pointer, f"since ({span.since}) comes after until ({span.until})", "swap them; revisions go oldest first"


def _erratum_problems(erratum: Erratum, pointer: str) -> Iterator[Problem]:
    given = erratum.model_fields_set
    if not _POINTER.fullmatch(erratum.pointer):
        yield f"{pointer}/pointer", "is not a JSON Pointer", "write it as /$defs/Name/type, with ~1 for a / in a key"
    if erratum.remove == bool(given & {"new", "new_json"}):
        yield pointer, "an erratum has either a new value or remove = true", "give exactly one of them"
    if erratum.remove and not given & {"old", "old_json"}:
        yield pointer, "the value to remove is not stated", "give it as old"
    for side, text in (("old", erratum.old_json), ("new", erratum.new_json)):
        if text is not None and side in given:
            yield pointer, f"has both {side} and {side}_json", "keep one"
        if text is not None:
            try:
                parse_json(text.encode(), "")
            except RevgenError as error:
                yield f"{pointer}/{side}_json", error.cause, error.fix
