"""Changes to files, made all together or not at all."""

import difflib
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ..errors import RevgenError


@dataclass(frozen=True)
class Change:
    path: Path
    old: str | None
    """None where there is no such file."""
    new: str | None

    @property
    def verb(self) -> str:
        return "added" if self.old is None else "removed" if self.new is None else "changed"

    def diff(self) -> Iterator[str]:
        if self.old is None or self.new is None:
            return iter(())
        return islice(difflib.unified_diff(self.old.split("\n"), self.new.split("\n"), n=2, lineterm=""), 2, None)


def text_on_disk(path: Path) -> str | None:
    """A checkout with CRLF line ends reads the same."""
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise RevgenError(str(path), "", f"cannot be read: {error.strerror}", "move what is in the way") from None


def apply(changes: list[Change]) -> None:
    """Each file is replaced in one step, so even a run that is killed outright leaves it either old or new."""
    try:
        with ExitStack() as undo:
            for change in changes:
                _prepare(change, undo)
            for change in changes:
                _swap(change, undo)
            undo.pop_all()
    except OSError as error:
        cause = f"cannot be written: {error.strerror}; nothing was changed"
        raise RevgenError(str(change.path), "", cause, "check the folder's permissions and free space") from None
    for change in changes:
        _clean_up(change.path)


def remove_temporary_files(folders: Iterable[Path]) -> None:
    """Remove the temporary files that a killed run left."""
    for folder in folders:
        for path in folder.glob(".*.revgen-*"):
            if path.suffix in (".revgen-old", ".revgen-new"):
                with suppress(OSError):
                    path.unlink()


def _temporary(path: Path, role: str) -> Path:
    return path.with_name(f".{path.name}.{os.getpid()}.revgen-{role}")


def _prepare(change: Change, undo: ExitStack) -> None:
    if change.old is not None:
        undo.callback(_temporary(change.path, "old").unlink, missing_ok=True)
        shutil.copy2(change.path, _temporary(change.path, "old"), follow_symlinks=False)
    if change.new is not None:
        _make_folder(change.path.parent, undo)
        undo.callback(_temporary(change.path, "new").unlink, missing_ok=True)
        _temporary(change.path, "new").write_bytes(change.new.encode())


def _make_folder(folder: Path, undo: ExitStack) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent, undo)
        folder.mkdir()
        undo.callback(folder.rmdir)


def _swap(change: Change, undo: ExitStack) -> None:
    # Register the undo step first, since a signal can arrive between any two steps.
    if change.old is None:
        undo.callback(change.path.unlink, missing_ok=True)
    else:
        undo.callback(os.replace, _temporary(change.path, "old"), change.path)
    if change.new is None:
        change.path.unlink()
    else:
        os.replace(_temporary(change.path, "new"), change.path)


def _clean_up(path: Path) -> None:
    _temporary(path, "old").unlink(missing_ok=True)
    # Python would reuse the old bytecode for a source of the same size that is written in the same second.
    for bytecode in path.parent.glob(f"__pycache__/{path.stem}.*.pyc"):
        with suppress(OSError):
            bytecode.unlink()
    # An emptied folder would still import, as a namespace package.
    for folder in (path.parent / "__pycache__", path.parent, path.parent.parent):
        with suppress(OSError):
            folder.rmdir()
