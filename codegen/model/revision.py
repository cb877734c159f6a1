"""One revision of a protocol, as lowered from its schema. The lock stores these."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from .types import Annotation, Object, Position, Ref, Type

ROOT = "Document"
"""The name of a schema's root."""


@dataclass(frozen=True)
class Definition:
    """A named type. Outside rules, an object with fields occurs only as the whole type of a definition."""

    name: str
    """A Python identifier, unique in its revision."""
    type: Type
    origin: Literal["schema", "inline", "frame"] = "schema"
    """A definition of the schema, an inline object named from its path, or a definition narrowed by the envelope."""
    pointer: str = ""
    """Where the schema has it (origin "schema"), or the definition that holds it: `/$defs/raw_cell`."""
    source_name: str = ""
    """The schema's own spelling (origin "schema"): `raw_cell`, or `Document` for the root."""
    base: str = ""
    """The definition that a frame narrows. A frame has no class of its own, and is on no surface."""
    tags: str = ""
    """The definition to which this inline record only adds a tag, where that has no other use."""
    renamed: str = ""
    """The key of `[names.types]` that gave this its name."""
    description: str = field(default="", compare=False)
    annotations: tuple[Annotation, ...] = field(default=(), compare=False)
    position: Position | None = field(default=None, compare=False, repr=False)

    @property
    def is_class(self) -> bool:
        """Whether this is a record, rather than a map, a union or a scalar."""
        shape = self.type
        return isinstance(shape, Object) and (bool(shape.fields) or shape == Object())


@dataclass(frozen=True)
class Method:
    name: str
    kind: Literal["request", "notification"]
    senders: tuple[str, ...]
    message: str
    """The definition of the request or notification."""
    results: tuple[str, ...] = ()
    """The definitions that can answer it: payloads under JSON-RPC, whole frames under a tagged envelope."""


@dataclass(frozen=True)
class Parts:
    """The key under which a kind of frame has each part of a message; empty if it has no such part."""

    id: str = ""
    method: str = ""
    params: str = ""
    result: str = ""
    error: str = ""


_JSON_RPC = {
    "request": Parts(id="id", method="method", params="params"),
    "notification": Parts(method="method", params="params"),
    "response": Parts(id="id", result="result"),
    "error": Parts(id="id", error="error"),
}


@dataclass(frozen=True)
class Tagging:
    """The keys of an envelope that is not JSON-RPC."""

    tag: str
    """Its constant tells requests, notifications and responses apart."""
    success: str
    """True in a response, and false in an error."""
    request: Parts
    notification: Parts
    response: Parts
    error: Parts


@dataclass(frozen=True)
class Envelope:
    """The definitions of the four kinds of frame, whatever their method."""

    request: str
    notification: str
    response: str
    error: str
    min_batch: int | None = None
    """The fewest messages in a batch; None where the revision has no batches."""
    tagging: Tagging | None = None
    """None under JSON-RPC."""

    def parts(self, role: str) -> Parts:
        return getattr(self.tagging, role) if self.tagging else _JSON_RPC[role]

    @property
    def roles(self) -> dict[str, str]:
        return {role: getattr(self, role) for role in ("request", "notification", "response", "error")}


@dataclass(frozen=True)
class Revision:
    name: str
    definitions: Mapping[str, Definition]
    """Sorted by name. `Document` is the schema's root."""
    methods: tuple[Method, ...] = ()
    envelope: Envelope | None = None
    openapi: str = ""
    """The version of OpenAPI, such as "3.1", if the input was such a document. Its `paths` were not read."""
    annotated: bool = False
    """Whether its annotations are known. Early locks have none."""

    def shape(self, name: str) -> Object:
        """The type of a definition that is a record."""
        shape = self.definitions[name].type
        assert isinstance(shape, Object)
        return shape

    def resolve(self, type_: Type) -> Type:
        """Follow references until the type is not a `Ref`."""
        while isinstance(type_, Ref):
            type_ = self.definitions[type_.name].type
        return type_

    def origin(self, ref: Ref) -> Definition:
        """The definition at the end of a chain of references."""
        definition = self.definitions[ref.name]
        return self.origin(definition.type) if isinstance(definition.type, Ref) else definition

    def framed(self, name: str) -> str:
        """Return the definition to check on the wire for a message or result: its frame if it has one, or itself."""
        return frame_name(name) if frame_name(name) in self.definitions else name


def frame_name(name: str) -> str:
    """The result is not an identifier, so it cannot clash with a name from the schema."""
    return f"{name} in a frame"


def spellings(definitions: Iterable[Definition]) -> dict[str, str]:
    """Each way that a config can name a definition: as the schema does, or as generated, before or after a rename."""
    named = [each for each in definitions if each.origin != "frame"]
    found = {each.source_name: each.name for each in named if each.source_name}
    return (
        found | {each.name: each.name for each in named} | {each.renamed: each.name for each in named if each.renamed}
    )
