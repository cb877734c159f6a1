"""One side of a comparison, and what `jsonschema` says of a value there."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import quote

import jsonschema

from ..load.dialects import VALIDATORS
from ..load.source import Source
from ..model.revision import Definition, Revision
from .export import export
from .validators import corrected


@dataclass(frozen=True)
class Side:
    revision: Revision
    source: Source | None = None
    """The schema itself, if it was read rather than taken from a lock."""
    file: str = ""
    """The file in the working tree that CI annotations are attached to."""
    note: str = ""
    parties: Sequence[str] = ()
    """The config's senders, including one that only answers requests."""

    @property
    def local(self) -> bool:
        """Whether it is always read from its schema, and never from a lock."""
        return self.source is not None and self.source.uri.startswith("file:")

    @cached_property
    def named(self) -> dict[str, Definition]:
        """The definitions by the schema's own names for them."""
        # A deeper definition is only the target of a `$ref`, so it has no name by which a user could find it.
        tops = (
            each for each in self.revision.definitions.values() if each.origin == "schema" and _is_top(each.pointer)
        )
        return {each.source_name: each for each in sorted(tops, key=lambda each: each.pointer, reverse=True)}

    def accepts(self, name: str, value: Any) -> bool:
        definition = self.named[name]
        schema = self._json_schema
        target = f"{schema.uri}#{quote(definition.pointer)}" if schema else f"#/$defs/{quote(definition.name)}"
        return bool(self._validator.evolve(schema={"$ref": target}).is_valid(value))

    @property
    def _json_schema(self) -> Source | None:
        """The source, if `jsonschema` can read it. It knows neither `nullable` nor `discriminator`."""
        return None if self.revision.openapi else self.source

    @cached_property
    def _validator(self) -> Any:
        if schema := self._json_schema:
            return corrected(VALIDATORS[schema.documents[schema.uri].dialect])({}, registry=schema.registry)
        return corrected(jsonschema.Draft202012Validator)(export(self.revision))


def _is_top(pointer: str) -> bool:
    return not pointer or pointer.rpartition("/")[0] in ("/$defs", "/definitions", "/components/schemas")
