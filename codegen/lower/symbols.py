"""A revision's definitions while its envelope and methods are worked out."""

from dataclasses import replace

from ..config import Config
from ..files import suggest
from ..model.algebra import Algebra
from ..model.revision import Definition, Revision, spellings
from ..model.types import Object, Ref, Type
from .names import Names


class SymbolTable:
    def __init__(self, revision: str, definitions: dict[str, Definition], names: Names, config: Config) -> None:
        self.config = config
        self.error = config.error
        self.definitions = definitions
        self.revision = Revision(revision, definitions)
        self.resolve = self.revision.resolve
        self.algebra = Algebra(self.resolve)
        self.spellings = spellings(definitions.values())
        self._names = names

    def named(self, spelling: str, path: tuple[str, ...]) -> str:
        """Return the definition that the config names at `path`."""
        if spelling not in self.spellings:
            cause = f"{self.revision.name} does not define {spelling}"
            raise self.error(path, cause, suggest(spelling, self.spellings))
        return self.spellings[spelling]

    def define(self, wanted: str, type_: Type, pointer: str, description: str = "") -> str:
        """Add a definition that the schema implies but does not name, and return the name that it got."""
        name = self._names.first_free(wanted)
        self.definitions[name] = Definition(
            name, type_, "inline", pointer, renamed=self._names.given[name], description=description
        )
        return name

    def retype(self, name: str, type_: Type) -> None:
        self.definitions[name] = replace(self.definitions[name], type=type_)

    def record(self, name: str) -> Object | None:
        shape = self.resolve(Ref(name))
        return shape if isinstance(shape, Object) else None
