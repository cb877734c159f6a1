"""Giving out the names of one revision's definitions, as the config renames them."""

import keyword
from collections.abc import Iterator
from itertools import chain

from ..config import Config
from ..model.revision import ROOT
from ..naming import spare_names, type_name


def class_name(key: str) -> str:
    """A schema's own spelling if it will do for a class, or else the nearest that will."""
    fit = key.isascii() and key.isidentifier() and key[0].isupper() and not keyword.iskeyword(key)
    return key if fit else type_name(key)


class Names:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._renames = config.names.types
        self.given: dict[str, str] = {}
        """Each name, with the key of `[names.types]` that chose it, if any."""
        self._spares: dict[str, Iterator[str]] = {}
        for old, new in self._renames.items():
            if class_name(new) != new or new == ROOT:
                cause = f"{new!r} cannot name a type"
                raise config.error(("names", "types", old), cause, f"use a name such as {type_name(new)}Type")

    def take(self, name: str, *spellings: str) -> str | None:
        """`name`, or what the config has for one of its spellings. None if that is taken."""
        old = next((each for each in spellings if each in self._renames), None)
        wanted = name if old is None else self._renames[old]
        if wanted not in self.given:
            self.given[wanted] = old or ""
            return wanted
        if (renamed := old or self.given[wanted]) and self.given[wanted] != old:
            raise self._config.name_clash(renamed, wanted)
        return None

    def first_free(self, *wanted: str) -> str:
        spares = self._spares.setdefault(wanted[-1], spare_names(wanted[-1]))
        return next(filter(None, (self.take(name, name) for name in chain(wanted[:-1], spares))))
