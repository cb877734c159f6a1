"""Turning the arguments of `revgen diff` into the two sides of a comparison."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from ..config import Config, RevisionEntry
from ..diff import Side
from ..errors import RevgenError
from ..files import FindSchemas, find_schemas, read_bytes, suggest
from ..load import load, load_bytes, read_config
from ..load.errata import errata_of
from ..lock import Lock, open_lock
from .git import Commit
from .revisions import Lowered, load_and_lower, lower_or_refuse


def configured_sides(config: Config, names: Sequence[str]) -> list[Side]:
    """Local schemas are read. Those that would have to be downloaded come from the lock, while it is current."""
    entries = {entry.name: entry for entry in config.revisions}
    lock = open_lock(config) if any(entries[name].path is None for name in names) else Lock()
    chosen = (entries[name] for name in names)
    return [side_of(load_and_lower(entry, config, Lock() if entry.path else lock), config) for entry in chosen]


def side_of(lowered: Lowered, config: Config) -> Side:
    revision = lowered.locked.revision
    path = config.revisions[config.order.index(revision.name)].path
    file = os.path.relpath(config.file.parent / path if path else config.file)
    return Side(revision, lowered.source, file, parties=config.senders)


def newest_sides(config: Config) -> list[Side]:
    if len(config.revisions) < 2:
        fix = "name two things to compare, or use --against GITREF"
        raise RevgenError(str(config.file), "/revisions", "there is only one revision", fix)
    return configured_sides(config, config.order[-2:])


def config_for(names: Sequence[str], config_file: Path, *, config_given: bool) -> Config:
    """Return the config under which two named sides are read. Two files use a config only if given one."""
    others = [name for name in names if ":" not in name and not _is_file(name)]
    if config_given or (others and config_file.exists()):
        config = read_config(config_file)
    else:
        config = Config(package="schema", revisions=[])
    for name in others:
        if name not in config.order and find_schemas(Path(name)) is None:
            if config.order:
                cause = f"is neither a file nor a revision in {config.file}"
                raise RevgenError(name, "", cause, suggest(name, config.order))
            fix = "check the path; if it is a revision, pass -c PATH/revgen.toml"
            raise RevgenError(name, "", f"is not a file, and there is no {config_file} with revisions", fix)
    return config


def sides_by_name(names: Sequence[str], config: Config) -> list[Side]:
    """Each name is a configured revision, a schema file, a folder, a glob or `GITREF:path`."""
    revisions = [name for name in names if name in config.order]
    known = dict(zip(revisions, configured_sides(config, revisions), strict=True))
    return [known.get(name) or _file_side(name, config, revisions) for name in names]


def commit_of(name: str, config: Config) -> Commit | None:
    """Return the commit of a side that is named as `GITREF:path`."""
    if ":" not in name or name in config.order or os.path.exists(name):
        return None
    ref, _, inside = name.partition(":")
    if inside.startswith("//"):
        raise RevgenError(name, "", "is a URL, and nothing unpinned is fetched", "download it, and name the file")
    return Commit(ref, Path())


def _is_file(name: str) -> bool:
    """A pipe, such as `/dev/stdin`, counts as a file."""
    return os.path.exists(name) and not os.path.isdir(name)


def _file_side(name: str, config: Config, revisions: list[str]) -> Side:
    read: Callable[[Path], bytes] = read_bytes
    find: FindSchemas = find_schemas
    path, file = Path(name), name
    if commit := commit_of(name, config):
        inside = name.partition(":")[2]
        path = Path(inside) if inside.startswith(("./", "../")) else commit.root / inside
        read, find, file = commit.read, commit.find_schemas, os.path.relpath(path)
    if find(path) is not None:
        source = load(RevisionEntry(name=name, path=str(path)), Config(package="schema", revisions=[]), read, find)
        return Side(lower_or_refuse(source, name, config), source, file, "", config.senders, bool(commit))
    data, note = read(path), ""
    # Apply the other side's errata to the file too, or each of them would look like a change.
    if errata := [each for revision in revisions for each in errata_of(revision, config).values() if not each.document]:
        note = f"The errata of {revisions[0]} were applied to {name} wherever they fit."
    source = load_bytes(data, name, path=path, read=read, errata=errata)
    return Side(lower_or_refuse(source, name, config), source, file, note, config.senders, bool(commit))
