"""One revision of a protocol, as lowered from its schema. The lock stores these."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from .types import Object, Ref, Type


@dataclass(frozen=True)
class Definition:
    """A named type. Outside rules, an object with fields occurs only as the whole type of a definition."""

    name: str
    """A Python identifier, unique in its revision."""
    type: Type
    origin: Literal["schema", "inline", "frame"] = "schema"
    """Named by the schema; named from its path; or another definition as the envelope narrows it."""
    pointer: str = ""
    """Where the schema has it (origin "schema"), or the definition that holds it: `/$defs/raw_cell`."""
    source_name: str = ""
    """The schema's own spelling (origin "schema"): `raw_cell`, or `Document` for the root."""
    base: str = ""
    """The definition that a frame narrows. A frame has no class of its own, and is on no surface."""
    description: str = field(default="", compare=False)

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
class Envelope:
    """The definitions of the four kinds of frame, whatever their method."""

    request: str
    notification: str
    response: str
    error: str
    min_batch: int | None = None
    """The fewest messages in a batch; None where the revision has no batches."""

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

    def resolve(self, type_: Type) -> Type:
        """Follow references until the type is none."""
        while isinstance(type_, Ref):
            type_ = self.definitions[type_.name].type
        return type_

    def origin(self, ref: Ref) -> Definition:
        """The definition at the end of a chain of references."""
        definition = self.definitions[ref.name]
        return self.origin(definition.type) if isinstance(definition.type, Ref) else definition

    def framed(self, name: str) -> str:
        """The definition that holds on the wire for a method's message or result: its frame, or else itself."""
        return frame_name(name) if frame_name(name) in self.definitions else name


def frame_name(name: str) -> str:
    """No identifier, so it cannot clash with a name from the schema."""
    return f"{name} in a frame"
