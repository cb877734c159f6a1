"""The pipeline of `revgen generate`: load, lower, lock, align, emit, write."""

import os
from pathlib import Path

from .align import align
from .emit.package import emit, project_file
from .errors import RevgenError
from .files import read_bytes
from .load import read_config
from .lock import lock_path, lock_revisions, may_be_lock, write_lock
from .output import ownership, stamp
from .output.changes import Change, apply, sweep, text_on_disk


def generate(
    config_file: Path | str, *, check: bool = False, refresh: bool = False, formatted: bool = True
) -> list[Change]:
    """Bring the package and the lock up to date, or with `check` only say what that would change."""
    config_file = Path(config_file)
    generator = stamp.generator_digest()
    # Hashed as they are read, so that an edit during the run is seen by the next.
    seen = {config_file: stamp.digest_on_disk(config_file)}

    def read(path: Path) -> bytes:
        data = read_bytes(path)
        seen[path] = stamp.digest(data)
        return data

    config = read_config(config_file)
    seen |= {
        path: stamp.digest_on_disk(path) for each in config.modules if (path := config_file.parent / each).is_dir()
    }
    try:
        locked = lock_revisions(config, refresh=refresh, read=read)
        model = align(tuple(each.revision for each in locked), config)
        files = emit(model, config, read, formatted=formatted)
        lock = write_lock(locked, [view.classes for view in model.views])
    except RecursionError:
        cause = "its schemas nest or chain their references too deeply"
        raise RevgenError(str(config_file), "/revisions", cause, "shorten the longest chain of $ref") from None

    output = Path(os.path.realpath(config_file.parent / config.output))
    before = stamp.last_package(config_file, output) or config.package
    wanted = ownership.stale_files(ownership.package_folder(output, before))
    wanted |= ownership.package_files(ownership.package_folder(output, config.package), files, check=check)
    project = output / "pyproject.toml"
    if ownership.owns_project_file(project, {before, config.package}):
        wanted[project] = ownership.marked(text) if (text := project_file(config)) else None
    if not may_be_lock(text_on_disk(lock_path(config)) or ""):
        raise ownership.in_the_way(lock_path(config), "move it away, or rename the config: the lock is named after it")
    wanted[lock_path(config).absolute()] = lock

    changes = [Change(path, old, new) for path, new in wanted.items() if (old := text_on_disk(path)) != new]
    if not check:
        apply(changes)
        sweep({path.parent for path in wanted})
        if formatted:
            seen.pop(lock_path(config), None)
            seen |= {path: stamp.digest_on_disk(path) for path in (*wanted, project)}
            stamp.write(config_file, output, config.package, generator, seen)
    return changes
