"""A project as a commit has it: its config, wherever that was, and its revisions."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..config import Config, RevisionEntry
from ..errors import RevgenError
from ..files import decode_text
from ..load import parse_config
from ..lock import Lock, Locked, lock_path, open_lock, read_lock
from .git import Commit
from .revisions import Lowered, load_and_lower


class Past:
    def __init__(self, against: str, present: Config) -> None:
        """`against` is `GITREF`, or `GITREF:path` with the path that the config had."""
        ref, _, path = against.partition(":") if against.endswith(".toml") else (against, "", "")
        self.commit = Commit(ref, present.file.parent)
        self._present = present
        self.config = self._read_config(self.commit.root / path) if path else self._find_config()
        self.lock_file = lock_path(self.config or present)
        text = self.commit.find(self.lock_file)
        locked = [] if text is None else read_lock(text.decode(errors="replace"), self.commit.label(self.lock_file))
        self._locked = {each.revision.name: each for each in locked}

    def revisions(self) -> dict[str, Locked]:
        if self.config is None:
            return self._locked
        return {entry.name: self._lowered(entry, Lock(self._locked)).locked for entry in self.config.revisions}

    def from_schema(self, name: str) -> Lowered:
        """Lower a revision anew if the commit has its schema, so that another release's lowering makes no change."""
        entry = next((each for each in self.config.revisions if each.name == name), None) if self.config else None
        return self._lowered(entry, Lock()) if entry else Lowered(self._locked[name], None)

    def _lowered(self, entry: RevisionEntry, lock: Lock) -> Lowered:
        assert self.config
        locked = self._locked.get(entry.name)
        if entry.path is None and locked:
            return Lowered(locked, None)
        try:
            # Today's lock saves a download, if the revision is pinned to the same schema.
            lock = lock if entry.path else open_lock(self._present)
            return load_and_lower(entry, self.config, lock, self.commit.read, self.commit.find_schemas)
        except RevgenError as error:
            if self.commit.failure or not locked:
                raise self.commit.failure or error.with_fix(
                    f"{error.fix}. This is revision {entry.name} as {self.commit.ref} has it, with no lock to read"
                ) from None
            return Lowered(locked, None)  # The schema may be outside the repository, or in a submodule.

    def _find_config(self) -> Config | None:
        """If the config was elsewhere, it is the one that has gone from there, or else one of the same package."""
        present = self._present
        if self.commit.find(present.file) is not None:
            return self._read_config(present.file)
        others = list(self._all_configs())
        gone = [each for each in others if not each.file.exists()]
        for found in (
            [each for each in gone if each.package == present.package],
            [each for each in gone if set(each.order) & set(present.order)],
            [each for each in others if each.package == present.package],
        ):
            if found[1:]:
                cause = f"is new, and could have been {' or '.join(self.commit.label(each.file) for each in found)}"
                raise RevgenError(str(present.file), "", cause, "give the one that it was to --against")
            if found:
                return found[0]
        return None

    def _all_configs(self) -> Iterator[Config]:
        for path in self.commit.toml_files_with("revisions"):
            data = self.commit.read(path)
            with suppress(RevgenError):
                yield parse_config(decode_text(data, str(path)), path)

    def _read_config(self, path: Path) -> Config:
        data, label = self.commit.read(path), self.commit.label(path)
        try:
            return parse_config(decode_text(data, label), path)
        except RevgenError as error:
            fix = "compare with a commit whose config is valid"
            raise RevgenError(label, error.pointer, error.cause, fix) from None
