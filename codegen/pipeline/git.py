"""Reading files as they are in a git commit."""

import glob
import os
import subprocess
from pathlib import Path

from ..errors import RevgenError
from ..files import SCHEMA_SUFFIXES, check_size


class Commit:
    def __init__(self, ref: str, folder: Path) -> None:
        """`folder` is any folder in the repository."""
        self.ref = ref
        self._folder = folder
        top = self._git("rev-parse", "--show-toplevel")
        if top.returncode:
            raise RevgenError(ref, "", f"{folder.absolute()} is not in a git repository", "run this in a checkout")
        self.root = self._folder = Path(os.fsdecode(top.stdout.strip()))
        found = self._git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        if found.returncode:
            fix = "name a branch, tag or commit; in a shallow clone, fetch it first"
            raise RevgenError(ref or '""', "", "git knows no such commit", fix)
        self._id = found.stdout.decode().strip()

    def find(self, path: Path) -> bytes | None:
        """Return the commit's version of a file in the working tree, or None if it has no such file."""
        inside = Path(os.path.relpath(path.parent.resolve() / path.name, self.root)).as_posix()
        shown = self._git("cat-file", "blob", f"{self._id}:{inside}")
        return None if shown.returncode else check_size(shown.stdout, self.label(path))

    def read(self, path: Path) -> bytes:
        if (data := self.find(path)) is None:
            fix = "give the path from the top of the repository, or start it with ./"
            raise RevgenError(self.label(path), "", f"is not a file in {self.ref}", fix)
        return data

    def find_schemas(self, path: Path) -> list[Path] | None:
        """The `FindSchemas` of this commit."""
        inside = Path(os.path.relpath(path.resolve(), self.root)).as_posix()
        kind = self._git("cat-file", "-t", f"{self._id}:{'' if inside == '.' else inside}").stdout.strip()
        if kind == b"blob":
            return None
        pattern = Path(glob.escape(inside), "*").as_posix() if kind == b"tree" else inside
        listed = self._git("grep", "-lz", "-e", "", self._id, "--", f":(glob){pattern}").stdout
        names = [os.fsdecode(each).partition(":")[2] for each in listed.split(b"\0")]
        found = [self.root / name for name in names if name.lower().endswith(SCHEMA_SUFFIXES)]
        return sorted(each for each in found if not each.name.startswith(".")) or None

    def label(self, path: Path) -> str:
        return f"{self.ref}:{Path(os.path.relpath(path, self.root)).as_posix()}"

    def _git(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(["git", "-C", self._folder, *arguments], capture_output=True, check=False)
        except OSError as error:
            raise RevgenError(self.ref, "", f"git cannot be run: {error.strerror}", "install git") from None
