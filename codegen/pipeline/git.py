"""Reading files as they are in a git commit. Only the commit's own listing can say that a file is absent."""

import glob
import os
import posixpath
import subprocess
from pathlib import Path

from ..errors import RevgenError
from ..files import SCHEMA_SUFFIXES, check_size, shorten

_FOLDER, _LINK, _SUBMODULE = "040000", "120000", "160000"
_MAX_LINKS = 40


class Commit:
    def __init__(self, ref: str, folder: Path) -> None:
        """`folder` is any folder in the repository."""
        self.ref = ref
        self.failure: RevgenError | None = None
        """The last error of git itself, for a caller that can do without a file, but not without git."""
        self._folder = folder
        self._environment = _environment()
        top = self._git("rev-parse", "--show-toplevel")
        if top.returncode:
            cause = f"{folder.absolute()} is not in a git repository that can be read: {_reason(top)}"
            raise RevgenError(ref, "", cause, "run this in a checkout")
        self.root = self._folder = Path(os.fsdecode(top.stdout.rstrip(b"\n")))
        self._id = self._commit_id()
        listing = self._output("ls-tree", "-rtz", self._id) if self._id else b""
        rows = (os.fsdecode(row).split("\t", 1) for row in listing.split(b"\0") if row)
        self._entries = {name: head.split()[::2] for head, name in rows} | {".": [_FOLDER, ""]}

    def find(self, path: Path) -> bytes | None:
        """Return the commit's version of a file in the working tree, or None if it has no such file."""
        mode, blob = self._entries.get(self._name(path), (_FOLDER, ""))
        if mode in (_FOLDER, _SUBMODULE):
            return None
        return check_size(self._output("cat-file", "blob", blob), self.label(path))

    def read(self, path: Path) -> bytes:
        if (data := self.find(path)) is None:
            fix = "give the path from the top of the repository, or start it with ./"
            raise RevgenError(self.label(path), "", f"is not a file in {self.ref}", fix)
        return data

    def find_schemas(self, path: Path) -> list[Path] | None:
        """The `FindSchemas` of this commit."""
        name = self._name(path)
        mode = self._entries[name][0] if name in self._entries else ""
        if mode not in ("", _FOLDER) or name.startswith("../"):
            return None
        found = self._search("", f":(glob){Path(glob.escape(name), '*').as_posix() if mode else name}")
        schemas = (each for each in found if each.suffix.lower() in SCHEMA_SUFFIXES and not each.name.startswith("."))
        return sorted(schemas) or None

    def toml_files_with(self, word: str) -> list[Path]:
        return self._search(word, "*.toml")

    def label(self, path: Path) -> str:
        return f"{self.ref}:{Path(os.path.relpath(path, self.root)).as_posix()}"

    def _commit_id(self) -> str:
        """Before a branch's first commit, `HEAD` has no id, and no files."""
        found = self._git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{self.ref}^{{commit}}")
        if not found.returncode:
            return found.stdout.decode().strip()
        is_unborn = self.ref == "HEAD" and self._git("rev-parse", "--verify", "--quiet", "HEAD").returncode
        if is_unborn and not self._git("symbolic-ref", "--quiet", "HEAD").returncode:
            return ""
        cause = "git knows no such commit" + (f": {_reason(found)}" if found.stderr else "")
        fix = "name a branch, tag or commit; in a shallow clone, fetch it first"
        raise RevgenError(self.ref or '""', "", cause, fix)

    def _name(self, path: Path) -> str:
        """Return the commit's name for a path, after following the links that the commit has."""
        absolute = Path(os.path.abspath(path))
        top = next((each for each in reversed((absolute, *absolute.parents)) if each.resolve() == self.root), None)
        name = Path(os.path.relpath(absolute, top) if top else os.path.relpath(path.resolve(), self.root)).as_posix()
        for _ in range(_MAX_LINKS):
            starts = [name[:end] for end, char in enumerate(f"{name}/") if char == "/"]
            link = next((each for each in starts if self._entries.get(each, [""])[0] == _LINK), None)
            if link is None:
                break
            target = os.fsdecode(self._output("cat-file", "blob", self._entries[link][1]))
            name = posixpath.normpath(posixpath.join(posixpath.dirname(link), target) + name[len(link) :])
        return name

    def _search(self, word: str, pathspec: str) -> list[Path]:
        if not self._id:
            return []
        done = self._git("grep", "-lzF", "--no-color", "-e", word, self._id, "--", pathspec)
        if done.returncode > 1 or b"error:" in done.stderr:
            raise self._failed(done)
        return [self.root / os.fsdecode(each).partition(":")[2] for each in done.stdout.split(b"\0") if each]

    def _output(self, *arguments: str) -> bytes:
        done = self._git(*arguments)
        if done.returncode:
            raise self._failed(done)
        return done.stdout

    def _failed(self, done: subprocess.CompletedProcess[bytes]) -> RevgenError:
        fix = "repair the repository; in a partial clone, fetch the commit's files"
        self.failure = RevgenError(self.ref, "", f"git cannot read the commit: {_reason(done)}", fix)
        return self.failure

    def _git(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        command = ["git", "-C", str(self._folder), *arguments]
        try:
            return subprocess.run(command, capture_output=True, check=False, env=self._environment)
        except OSError as error:
            raise RevgenError(self.ref, "", f"git cannot be run: {error.strerror}", "install git") from None


def _environment() -> dict[str, str]:
    """A hook may get `GIT_DIR` alone, which would make git take whichever folder it runs in for the top."""
    environment = dict(os.environ)
    given = {key: environment.pop(key) for key in ("GIT_DIR", "GIT_WORK_TREE") if key in environment}
    environment.pop("GIT_INDEX_FILE", None)
    if "GIT_WORK_TREE" in given:
        environment |= {key: os.path.abspath(value) for key, value in given.items()}
    return environment | {"LC_ALL": "C"}


def _reason(done: subprocess.CompletedProcess[bytes]) -> str:
    return shorten(" ".join(done.stderr.decode(errors="replace").split()), 600) or f"it exited with {done.returncode}"
