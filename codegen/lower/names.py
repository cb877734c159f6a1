"""Giving out the names of one revision's definitions, as the config renames them."""

import keyword
from collections.abc import Iterator
from itertools import chain, count

from ..config import Config
from ..errors import RevgenError
from ..files import pointer_to
from ..model.revision import ROOT
from ..naming import type_name

_ORDINALS = ("First", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth", "Ninth", "Tenth")


def ordinal(index: int) -> str:
    return _ORDINALS[index] if index < len(_ORDINALS) else ordinal(index // 10 - 1) + _ORDINALS[index % 10]


def spare_names(name: str) -> Iterator[str]:
    """A name, and then what to try while that is taken."""
    yield name
    yield f"{name}Object"
    yield from (f"{name}{ordinal(index)}" for index in count(1))


def class_name(key: str) -> str:
    """A schema's own spelling if it will do for a class, or else the nearest that will."""
    fit = key.isascii() and key.isidentifier() and key[0].isupper() and not keyword.iskeyword(key)
    return key if fit else type_name(key)


def rename_error(config: Config, old: str, cause: str, mend: str = "choose another name") -> RevgenError:
    return RevgenError(str(config.file), pointer_to(("names", "types", old)), cause, mend)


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
                raise rename_error(config, old, cause, f"use a name such as {type_name(new)}Type")

    def take(self, name: str, *spellings: str) -> str | None:
        """`name`, or what the config has for one of its spellings. None if that is taken."""
        old = next((each for each in spellings if each in self._renames), None)
        wanted = name if old is None else self._renames[old]
        if wanted not in self.given:
            self.given[wanted] = old or ""
            return wanted
        if (renamed := old or self.given[wanted]) and self.given[wanted] != old:
            raise rename_error(self._config, renamed, f"name clash: another type is called {wanted}")
        return None

    def first_free(self, *wanted: str) -> str:
        spares = self._spares.setdefault(wanted[-1], spare_names(wanted[-1]))
        return next(filter(None, (self.take(name, name) for name in chain(wanted[:-1], spares))))
