"""A project as a commit has it: its config, wherever that was, and its revisions."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from ..config import Config, RevisionEntry
from ..errors import RevgenError
from ..files import decode_text
from ..load import parse_config
from ..lock import Lock, Locked, lock_path, open_lock, parse_lock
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
        lock = Lock() if text is None else parse_lock(text.decode(errors="replace"), self.commit.label(self.lock_file))
        self._locked, self.locked_extensions = dict(lock.revisions), lock.extensions

    def revisions(self) -> dict[str, Locked]:
        if self.config is None:
            return self._locked
        return {entry.name: self._lowered(entry, Lock(self._locked)).locked for entry in self.config.revisions}

    def from_schema(self, name: str) -> Lowered:
        """Lower a revision anew if the commit has its schema, so that another release's lowering makes no change."""
        entry = next((each for each in self.config.revisions if each.name == name), None) if self.config else None
        return self._lowered(entry, Lock()) if entry else Lowered(self._locked[name], None)

    def extension(self, index: int) -> Locked:
        from .extensions import lower_extension  # It imports the aligner, which most runs do not need.

        assert self.config
        config, entry = self.config, self.config.extensions[index]

        def lower(lock: Lock) -> Lowered:
            return Lowered(lower_extension(index, config, lock, self.commit.read, self.commit.find_schemas), None)

        return self._lowered_or_locked("extension", entry, lower, Lock(), self.locked_extensions.get(entry.name)).locked

    def _lowered(self, entry: RevisionEntry, lock: Lock) -> Lowered:
        assert self.config
        lower = partial(load_and_lower, entry, self.config, read=self.commit.read, find=self.commit.find_schemas)
        return self._lowered_or_locked("revision", entry, lower, lock, self._locked.get(entry.name))

    def _lowered_or_locked(
        self, kind: str, entry: RevisionEntry, lower: Callable[[Lock], Lowered], lock: Lock, locked: Locked | None
    ) -> Lowered:
        if entry.path is None and locked:
            return Lowered(locked, None)
        try:
            # Today's lock saves a download, if the entry is pinned to the same schema.
            return lower(lock if entry.path else open_lock(self._present))
        except RevgenError as error:
            if self.commit.failure or not locked:
                raise self.commit.failure or error.with_fix(
                    f"{error.fix}. This is {kind} {entry.name} as {self.commit.ref} has it, with no lock to read"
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
