"""What loading hands to lowering."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from referencing import Registry

Dialect: TypeAlias = Literal["draft-04", "draft-06", "draft-07", "2019-09", "2020-12"]


@dataclass(frozen=True)
class Document:
    label: str
    """The file or URL, as errors name it."""
    root: Any
    """Valid against its meta-schema, with errata applied."""
    dialect: Dialect


@dataclass(frozen=True)
class Source:
    """A revision's schema, and every document that it refers to."""

    uri: str
    documents: Mapping[str, Document]
    """By URI. `documents[uri]` is the schema itself."""
    registry: Registry[Any]
    """Holds the very objects of `documents`, and retrieves nothing."""
    files: Mapping[str, str] = field(default_factory=dict)
    """The content hash of each local file that was read, by its path from the config's folder."""
