"""Getting a lowered revision: from the lock if its inputs are unchanged, and otherwise from its schema."""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from ..config import Config, RevisionEntry
from ..errors import RevgenError
from ..files import content_hash, read_bytes
from ..load import Source, load
from ..load.errata import errata_of
from ..load.parsing import parse_file
from ..load.pins import check_pin
from ..lock import Lock, Locked
from ..lower import lower
from ..model.revision import Revision, spellings


class Lowered(NamedTuple):
    locked: Locked
    source: Source | None
    """The loaded schema, or None if the revision came from the lock."""


def load_and_lower(
    entry: RevisionEntry, config: Config, lock: Lock, read: Callable[[Path], bytes] = read_bytes
) -> Lowered:
    """Run the first two stages for one revision, unless `lock` has their result already.

    `read` returns the content of a local file, or raises a `RevgenError`.
    """
    if (old := lock.revisions.get(entry.name)) and _is_current(old, entry, config, read):
        return Lowered(old, None)
    try:
        source = load(entry, config, read)
        revision = lower(source, entry.name, config)
    except RevgenError as error:
        note = f". The schemas are needed because {lock.damage}" if lock.damage else ""
        raise RevgenError(error.file, error.pointer, error.cause, error.fix + note) from None
    files = tuple(sorted(source.files))
    urls = tuple(sorted(uri for uri in source.documents if uri != source.uri and not uri.startswith("file:")))
    inputs = _input_hash(revision, urls, [source.files[name] for name in files], entry, config)
    return Lowered(Locked(revision, inputs, files, urls), source)


def _is_current(old: Locked, entry: RevisionEntry, config: Config, read: Callable[[Path], bytes]) -> bool:
    pins = {each.path: each.sha256 for each in config.documents} | {entry.path: entry.sha256}
    try:
        hashes = [
            content_hash(parse_file(check_pin(read(config.file.parent / name), pins.get(name), name), name))
            for name in old.files
        ]
    except RevgenError:
        return False  # Loading says what is wrong, if the file is still needed.
    return old.inputs == _input_hash(old.revision, old.urls, hashes, entry, config)


def _input_hash(
    revision: Revision, urls: tuple[str, ...], hashes: list[str], entry: RevisionEntry, config: Config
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
    return content_hash(inputs)
