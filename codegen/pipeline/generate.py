"""`revgen generate`: every stage, in order."""

import os
from pathlib import Path

from ..align import align
from ..align.roots import keep_roots
from ..align.summaries import add_summaries
from ..config import Config
from ..emit.package import emit, project_file
from ..errors import RevgenError
from ..load import read_config, read_summaries
from ..lock import Lock, lock_path, may_be_lock, open_lock, write_lock
from ..model.merged import Model
from ..output import ownership, stamp
from ..output.changes import Change, apply, remove_temporary_files, text_on_disk
from ..output.turns import turn
from ..progress import SILENT, Progress
from .extensions import align_extension, lower_extension
from .revisions import load_and_lower


def generate(
    config_file: Path | str,
    *,
    check: bool = False,
    refresh: bool = False,
    formatted: bool = True,
    progress: Progress = SILENT,
) -> list[Change]:
    """Bring the package and the lock up to date. With `check`, only return the changes that this would make."""
    read_config(config_file)  # A mistyped path should not leave a cache folder behind.
    with turn(Path(config_file), progress.waiting):
        return run_stages(Path(config_file), progress, check=check, refresh=refresh, formatted=formatted)[1]


def run_stages(
    config_file: Path, progress: Progress, *, check: bool = False, refresh: bool = False, formatted: bool = True
) -> tuple[Model, list[Change]]:
    """The caller must have its turn."""
    recorder = stamp.Recorder(config_file)
    config = read_config(config_file)
    modules = [config.file.parent / each for each in config.modules]
    recorder.add(path if path.is_dir() else path.with_suffix(".pxd") for path in modules)
    old_lock = open_lock(config)
    try:
        lock = Lock(damage=old_lock.damage) if refresh else old_lock
        lowered = []
        for entry in config.revisions:
            progress.step(f"Reading revision {entry.name}")
            lowered.append(load_and_lower(entry, config, lock, recorder.read, recorder.find).locked)
        progress.step("Aligning the revisions")
        model = align([each.revision for each in lowered], config)
        added = [lower_extension(i, config, lock, recorder.read, recorder.find) for i in range(len(config.extensions))]
        lock_text = write_lock(lowered, [view.classes for view in model.views], added)
        extensions = [align_extension(index, each, model, config, recorder.read) for index, each in enumerate(added)]
        model = add_summaries(model, config, read_summaries(config, recorder.read))
        model = keep_roots(model, config, {name for each in extensions for name in each.borrowed()})
        files = emit(model, config, recorder.read, progress, extensions, formatted=formatted)
    except RecursionError:
        cause = "its schemas nest or chain their references too deeply"
        raise RevgenError(str(config_file), "/revisions", cause, "shorten the longest chain of $ref") from None

    output = Path(os.path.realpath(config.file.parent / config.output))
    # A package with a dot in its name is a part of the user's own project.
    project_text = None if "." in config.package else project_file(model, config)
    wanted = _wanted_files(config, output, files, project_text, lock_text, check=check)
    changes = [Change(path, old, new) for path, new in wanted.items() if (old := text_on_disk(path)) != new]
    if not check:
        apply(changes)
        remove_temporary_files({path.parent for path in wanted})
    if formatted and not (check and changes):
        recorder.add([*wanted, output / "pyproject.toml"])
        recorder.write(config.file.parent / config.output, output, config.package)
    return model, changes


def _wanted_files(
    config: Config, output: Path, files: dict[str, str], project_text: str | None, lock_text: str, *, check: bool
) -> dict[Path, str | None]:
    """Return the text that each of revgen's files should have, or None for a file that should be removed."""
    previous = stamp.last_package(config.file, output) or config.package
    wanted = ownership.stale_files(ownership.package_folder(output, previous))
    wanted |= ownership.package_files(ownership.package_folder(output, config.package), files, check=check)
    project = output / "pyproject.toml"
    if ownership.owns_project_file(project, {previous, config.package}):
        wanted[project] = project_text and ownership.with_header(project_text)
    if not may_be_lock(text_on_disk(lock_path(config)) or ""):
        raise ownership.in_the_way(lock_path(config), "move it away, or rename the config: the lock is named after it")
    return wanted | {lock_path(config).absolute(): lock_text}
