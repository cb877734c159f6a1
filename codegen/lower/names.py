"""Choosing unique names for one revision's definitions, with the config's renames applied."""

from collections.abc import Iterator
from itertools import chain

from ..config import Config
from ..model.revision import ROOT
from ..naming import class_name, fallback_names, type_name


class Names:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._renames = config.names.types
        self.given: dict[str, str] = {}
        """Each name, with the key of `[names.types]` that chose it, if any."""
        self._fallbacks: dict[str, Iterator[str]] = {}
        for old, new in self._renames.items():
            if class_name(new) != new or new == ROOT:
                cause = f"{new!r} cannot name a type"
                raise config.error(("names", "types", old), cause, f"use a name such as {type_name(new)}Type")

    def take(self, name: str, *spellings: str) -> str | None:
        """Reserve `name`, or the config's rename of one of its `spellings`. Return None if that is taken."""
        old = next((each for each in spellings if each in self._renames), None)
        wanted = name if old is None else self._renames[old]
        if wanted not in self.given:
            self.given[wanted] = old or ""
            return wanted
        if (renamed := old or self.given[wanted]) and self.given[wanted] != old:
            raise self._config.name_clash(renamed, wanted)
        return None

    def first_free(self, *wanted: str) -> str:
        fallbacks = self._fallbacks.setdefault(wanted[-1], fallback_names(wanted[-1]))
        return next(filter(None, (self.take(name, name) for name in chain(wanted[:-1], fallbacks))))
