"""Finding all that needs mending in a config's schemas, with an entry of the config for each."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jsonpointer import JsonPointerException, resolve_pointer

from ..config import Config, Erratum, RevisionEntry
from ..errors import RevgenError
from ..files import read_bytes
from ..load import Source, load
from ..load.errata import apply_erratum
from ..load.parsing import parse_file
from ..load.problems import Correctable, Several, Unpinned
from ..toml import toml_string
from .revisions import lower_or_refuse

_MAX_ROUNDS = 100


@dataclass(frozen=True)
class Mend:
    error: RevgenError
    entry: str = ""
    """A table to paste into the config, if one can mend it."""


@dataclass
class Survey:
    mends: list[Mend] = field(default_factory=list)
    sources: dict[str, Source] = field(default_factory=dict)
    """By revision, the schemas that could be read, as they would be once mended."""


def survey(config: Config) -> Survey:
    found = Survey()
    for entry in config.revisions:
        _survey_revision(entry, config, found)
    # Several references, in several revisions, may need one and the same entry.
    distinct: dict[str, Mend] = {}
    for mend in found.mends:
        distinct.setdefault(mend.entry or str(mend.error), mend)
    return Survey(list(distinct.values()), found.sources)


def _survey_revision(entry: RevisionEntry, config: Config, found: Survey) -> None:
    """One mistake can hide others, so the schema is read again with an erratum for each mistake found so far."""
    errata = _Errata(entry, config)
    for _ in range(_MAX_ROUNDS):
        mended = config.model_copy(update={"errata": [*config.errata, *errata.made]})
        try:
            source = load(entry, mended)
            lower_or_refuse(source, entry.name, mended)
            found.sources[entry.name] = source
            return
        except RevgenError as caught:
            errors = caught.errors if isinstance(caught, Several) else [caught]
        made_before = len(errata.made)
        for error in errors:
            erratum = errata.make(error)
            if isinstance(error, Unpinned):
                found.mends.append(Mend(error, _document_entry(error.url)))
            else:
                found.mends.append(Mend(error, _erratum_entry(erratum) if erratum else ""))
        if len(errata.made) == made_before:
            return


class _Errata:
    """The errata for one revision. Each is made for the file as the earlier ones left it."""

    def __init__(self, entry: RevisionEntry, config: Config) -> None:
        self.made: list[Erratum] = []
        self._entry = entry
        self._config = config
        self._roots: dict[str, Any] = {}

    def make(self, error: RevgenError) -> Erratum | None:
        """Return an erratum with the likely correction, or else one that removes what is wrong."""
        document = Path(os.path.relpath(error.file, self._config.file.parent)).as_posix()
        name, pointer = self._entry.name, error.at if isinstance(error, Correctable) else error.pointer
        keys: dict[str, Any] = {"pointer": pointer, "reason": error.cause}
        keys |= {"new_json": json.dumps(error.new)} if isinstance(error, Correctable) else {"remove": True}
        keys |= {"document": document} if document != self._entry.path else {}
        keys |= {"since": name, "until": name} if self._config.revisions[1:] else {}
        with suppress(RevgenError):  # The file itself cannot be read, or the place is gone.
            if pointer and error.file not in self._roots:
                self._roots[error.file] = parse_file(read_bytes(Path(error.file)), error.file)
            with suppress(JsonPointerException, KeyError):
                keys["old_json"] = json.dumps(resolve_pointer(self._roots[error.file], pointer))
            if pointer and keys.get("old_json") != keys.get("new_json"):
                apply_erratum(self._roots[error.file], erratum := Erratum(**keys), error.file, "")
                self.made.append(erratum)
                return erratum
        return None


def _erratum_entry(erratum: Erratum) -> str:
    lines = ["[[errata]]"]
    for key in ("since", "until", "document", "pointer", "old_json", "new_json", "remove", "reason"):
        value = getattr(erratum, key)
        if value is True:
            lines.append(f"{key} = true")
        elif value and key.endswith("_json") and isinstance(json.loads(value), str):
            lines.append(f"{key.removesuffix('_json')} = {toml_string(json.loads(value))}")
        elif value:
            lines.append(f"{key} = {toml_string(value)}")
    return "\n".join(lines)


def _document_entry(url: str) -> str:
    copy = toml_string(f"vendor/{url.rpartition('/')[2]}")
    return f"[[documents]]\nurl = {toml_string(url)}\npath = {copy}  # Save a copy there, or give sha256 in its place."
