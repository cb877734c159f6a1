"""Getting a lowered revision: from the lock if its inputs are unchanged, and otherwise from its schema."""

import os
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from ..config import Config, RevisionEntry
from ..errors import RevgenError
from ..files import FindSchemas, content_hash, find_schemas, read_bytes, shorten
from ..load import Source, load
from ..load.errata import errata_of
from ..load.parsing import parse_file
from ..load.pins import check_pin
from ..load.recognition import WANTED
from ..lock import Lock, Locked
from ..lower import lower
from ..model.revision import ROOT, Revision, spellings
from ..model.types import ANYTHING, Ref


class Lowered(NamedTuple):
    locked: Locked
    source: Source | None
    """The loaded schema, or None if the revision came from the lock."""


def load_and_lower(
    entry: RevisionEntry,
    config: Config,
    lock: Lock,
    read: Callable[[Path], bytes] = read_bytes,
    find: FindSchemas = find_schemas,
) -> Lowered:
    """Run the first two stages for one revision, unless `lock` has their result already.

    `read` returns the content of a local file, or raises a `RevgenError`.
    """
    found = find(config.file.parent / entry.path) if entry.path else None
    members = [Path(os.path.relpath(each, config.file.parent)).as_posix() for each in found or ()]
    if (old := lock.revisions.get(entry.name)) and _is_current(old, members, entry, config, read):
        return Lowered(old, None)
    try:
        source = load(entry, config, read, find)
        revision = lower_or_refuse(source, entry.name, config)
    except RevgenError as error:
        note = f". The schemas are needed because {lock.damage}" if lock.damage else ""
        raise error.with_fix(error.fix + note) from None
    files = tuple(sorted(source.files))
    urls = tuple(sorted(uri for uri in source.documents if uri != source.uri and not uri.startswith("file:")))
    inputs = _input_hash(revision, urls, [source.files[name] for name in files], members, entry, config)
    return Lowered(Locked(revision, inputs, files, urls), source)


def lower_or_refuse(source: Source, name: str, config: Config) -> Revision:
    """Lower a schema that a user gave. One that allows every value is the wrong file, or has a typo."""
    revision = lower(source, name, config)
    document = source.documents[source.uri]
    if revision.resolve(Ref(ROOT)) == ANYTHING and not any(document.definitions()):
        if document.openapi:
            cause = "is an OpenAPI document without components/schemas, and its paths are not read"
            raise RevgenError(document.label, "", cause, "move the schemas to components/schemas")
        keys = shorten(", ".join(document.root)) if isinstance(document.root, dict) else ""
        seeming = f"a data file, or a schema that only describes: its keys are {keys}" if keys else "empty"
        raise RevgenError(document.label, "", f"has no constraint and no definition. It seems to be {seeming}", WANTED)
    return revision


def _is_current(
    old: Locked, members: list[str], entry: RevisionEntry, config: Config, read: Callable[[Path], bytes]
) -> bool:
    pins = {each.path: each.sha256 for each in config.documents} | {entry.path: entry.sha256}
    try:
        hashes = [
            content_hash(parse_file(check_pin(read(config.file.parent / name), pins.get(name), name), name))
            for name in old.files
        ]
    except RevgenError:
        return False  # Loading says what is wrong, if the file is still needed.
    return old.inputs == _input_hash(old.revision, old.urls, hashes, members, entry, config)


def _input_hash(
    revision: Revision,
    urls: tuple[str, ...],
    hashes: list[str],
    members: list[str],
    entry: RevisionEntry,
    config: Config,
) -> str:
    """Hash everything that lowering this revision depends on, and nothing that only concerns other revisions."""
    methods = config.methods.model_dump(exclude_defaults=True, exclude={"results", "senders"})
    known = {method.name for method in revision.methods}
    defined = spellings(revision.definitions.values())
    inputs: dict[str, Any] = {
        "revgen": version("revgen"),
        "schema": entry.path or str(entry.sha256).lower(),
        "files": hashes,
        "documents": [each.model_dump() for each in config.documents if each.url.partition("#")[0] in urls],
        "errata": [
            each.model_dump(exclude_unset=True, exclude={"since", "until", "reason"})
            for each in errata_of(entry.name, config).values()
        ],
        "descriptions": config.descriptions,
        "envelope": config.envelope and config.envelope.model_dump(exclude_defaults=True),
        "methods": methods,
        "results": {
            method: [name for name in results if name in defined]
            for method, results in config.methods.results.items()
            if method in known
        },
        "senders": {method: senders for method, senders in config.methods.senders.items() if method in known},
        "names": config.names.types,
    }
    return content_hash(inputs | ({"members": members} if members else {}))
