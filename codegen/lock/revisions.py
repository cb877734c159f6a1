"""A config's revisions: from the lock where their inputs are unchanged, otherwise from their schemas."""

import dataclasses
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..config import Config, RevisionEntry
from ..errors import RevgenError
from ..files import read_bytes
from ..load import load
from ..load.errata import errata_of
from ..load.parsing import content_hash, parse_json
from ..load.pins import check_pin
from ..model.revision import Revision, spellings
from .text import DamagedLock, Locked, read_locked


def lock_path(config: Config) -> Path:
    return config.file.with_suffix(".lock")


def revisions_of(
    config: Config, *, refresh: bool = False, read: Callable[[Path], bytes] = read_bytes
) -> tuple[Revision, ...]:
    """Oldest first. It writes no lock. `read` gets the lock and each local schema, or raises a `RevgenError`."""
    return tuple(each.revision for each in lock_revisions(config, refresh=refresh, read=read))


def lock_revisions(config: Config, *, refresh: bool, read: Callable[[Path], bytes]) -> list[Locked]:
    path = lock_path(config)
    damage = ""
    try:
        text = read(path).decode(errors="replace")
    except RevgenError:
        text = ""
    try:
        known = {each.revision.name: each for each in read_locked(text, str(path))} if text else {}
    except DamagedLock as error:
        known, damage = {}, f". The schemas are needed because {path} {error.cause}"
    locked = []
    for entry in config.revisions:
        old = None if refresh else known.get(entry.name)
        try:
            locked.append(old if old and _is_current(old, entry, config, read) else _lower(entry, config, read))
        except RevgenError as error:
            raise RevgenError(error.file, error.pointer, error.cause, error.mend + damage) from None
    return locked


def _is_current(old: Locked, entry: RevisionEntry, config: Config, read: Callable[[Path], bytes]) -> bool:
    pins = {each.path: each.sha256 for each in config.documents} | {entry.path: entry.sha256}
    try:
        hashes = [
            content_hash(parse_json(check_pin(read(config.file.parent / name), pins.get(name), name), name))
            for name in old.files
        ]
    except RevgenError:
        return False  # Loading says what is wrong, if the file is still needed.
    return old.inputs == _inputs(old, hashes, entry, config)


def _lower(entry: RevisionEntry, config: Config, read: Callable[[Path], bytes]) -> Locked:
    from ..lower import lower

    source = load(entry, config, read)
    files = sorted(source.files)
    urls = sorted(uri for uri in source.documents if uri != source.uri and not uri.startswith("file:"))
    locked = Locked(lower(source, entry.name, config), "", tuple(files), tuple(urls))
    return dataclasses.replace(locked, inputs=_inputs(locked, [source.files[name] for name in files], entry, config))


def _inputs(locked: Locked, hashes: list[str], entry: RevisionEntry, config: Config) -> str:
    """Only what bears on this revision, so that the entries of a new one leave the others locked."""
    methods = config.methods.model_dump(exclude_defaults=True, exclude={"results", "senders"})
    known = {method.name for method in locked.revision.methods}
    defined = spellings(locked.revision.definitions.values())
    inputs: dict[str, Any] = {
        "revgen": version("revgen"),
        "schema": entry.path or str(entry.sha256).lower(),
        "files": hashes,
        "documents": [each.model_dump() for each in config.documents if each.url.partition("#")[0] in locked.urls],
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
