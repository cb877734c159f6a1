"""How a generated package describes itself to the runtime. Nothing here changes once it is made."""

from __future__ import annotations

import typing
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from types import MappingProxyType, ModuleType
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from .errors import ProtocolError
from .faults import Fault, describe, either
from .notes import Step
from .options import listed
from .routes import Routes
from .rules import Rules

if TYPE_CHECKING:
    from .envelopes.base import Envelope
    from .extensions.added_fields import AddedFields
    from .options import Extensions, Options

Role = Literal["request", "notification", "response", "error"]
"""The four kinds of frame."""

Sender = TypeVar("Sender", bound=str)
"""The literal type of a protocol's senders."""

Revisions = tuple[str, ...]


class Tables(typing.Protocol):
    """What the runtime reads of the package's `tables` module, which documents each of these."""

    REVISIONS: Revisions
    REQUESTS: dict[str, dict[str, frozenset[str]]]
    NOTIFICATIONS: dict[str, dict[str, frozenset[str]]]
    CALLS: dict[tuple[str, str], tuple[str, ...]]
    RESULTS: dict[tuple[str, str], tuple[str, ...]]
    RESULT_TAG: str | None
    RESULT_TAG_REVISIONS: Revisions
    MIN_BATCH: dict[str, int]
    ENVELOPES: dict[str, str]
    ROLES: dict[str, str]
    TAGS: dict[str, object]
    METHOD_REVISIONS: dict[str, Revisions]
    TYPE_REVISIONS: dict[str, Revisions]
    FIELD_REVISIONS: dict[str, dict[str, Revisions]]
    ARM_REVISIONS: dict[str, dict[str, Revisions]]
    ENUM_REVISIONS: dict[str, dict[object, Revisions]]

    @property
    def SENDERS(self) -> tuple[str, ...]: ...


@dataclass(frozen=True, slots=True)
class Steps:
    """One revision's generated decoders, or its encoders."""

    named: Mapping[str, Step]
    """By the name of a definition, or of a version-free class."""
    envelope: Mapping[str, Step] = field(default_factory=dict)
    """By role, for the frames of unknown methods. "around_result" takes the step for a result as a third argument."""
    calls: Mapping[str, Step] = field(default_factory=dict)
    """By method, for its request or notification."""
    results: Mapping[str, Step] = field(default_factory=dict)
    """By method."""
    by_class: Mapping[str, Step] = field(default_factory=dict)
    """For each class that can be a method's message or result, including the envelope's constraints."""


@dataclass(frozen=True, eq=False)
class Protocol:
    """A generated package makes one of these, in `_protocol.py`. Its large modules are imported when first needed."""

    tables: Tables
    types: ModuleType
    envelope: Callable[[Revision, Options], Envelope]
    import_decoders: Callable[[], Mapping[str, Steps]]
    import_encoders: Callable[[], Mapping[str, Steps]]
    import_surface_checks: Callable[[], Mapping[str, Mapping[str, Step]]]
    import_rules: Callable[[], Callable[[str], Rules]]
    extensions: Mapping[str, str] = field(default_factory=dict)
    """The subpackage of each generated extension, by the extension's name."""
    enabled: frozenset[str] = frozenset()
    """The names of those that are a part of this protocol, which `with_extensions` made."""
    added_fields: Callable[[Revision], AddedFields | None] | None = None

    def with_extensions(self, extensions: Extensions) -> Protocol:
        if not (given := listed(extensions)):
            return self
        from .extensions import extended

        return extended(self, given)

    def extension_module(self, module: str, part: str = "") -> ModuleType:
        """The subpackage of a generated extension, or a module in it."""
        package = self.types.__name__.rpartition(".")[0]
        return import_module(".".join(filter(None, (package, "extensions", module, part))))

    def class_named(self, name: object) -> Any:
        """The class of this name, which for an extension's starts with its module. None if there is none."""
        module, _, own = name.rpartition(".") if isinstance(name, str) else ("", "", "")
        if module and module not in self.extensions.values():
            return None
        found = getattr(self.extension_module(module) if module else self.types, own, None)
        return found if hasattr(found, "__layout__") else None

    @cached_property
    def revisions(self) -> Mapping[str, Revision]:
        """Oldest first."""
        return MappingProxyType({name: Revision(self, name, self._methods(name)) for name in self.tables.REVISIONS})

    def revision(self, name: str) -> Revision:
        if name not in self.tables.REVISIONS:
            raise ProtocolError(f"unknown revision {describe(name)}; the known ones are {', '.join(self.revisions)}")
        return self.revisions[name]

    def unknown_sender(self, sender: object) -> ValueError:
        return ValueError(f"sender must be {either(map(repr, (*self.tables.SENDERS, None)))}, not {sender!r}")

    def _methods(self, revision: str) -> Methods:
        requests, notifications = self.tables.REQUESTS[revision], self.tables.NOTIFICATIONS[revision]
        methods: dict[str | None, dict[str, frozenset[str]]] = {
            sender: {
                "request": requests[sender],
                "notification": notifications[sender],
                "response": _union(requests[other] for other in requests if other != sender),
            }
            for sender in requests
        }
        every_request = _union(requests.values())
        methods[None] = {
            "request": every_request,
            "notification": _union(notifications.values()),
            "response": every_request,
        }
        return MappingProxyType({sender: MappingProxyType(by_role) for sender, by_role in methods.items()})


Methods = Mapping[str | None, Mapping[str, frozenset[str]]]
"""By sender and role, the methods of the frames that it may send. None stands for any sender."""


@dataclass(frozen=True, eq=False)
class Revision:
    protocol: Protocol
    name: str
    methods: Methods

    @cached_property
    def decoders(self) -> Steps:
        return self.protocol.import_decoders()[self.name]

    @cached_property
    def routes(self) -> Mapping[str | None, Routes]:
        """By sender."""
        return {sender: Routes(self.decoders, methods) for sender, methods in self.methods.items()}

    @cached_property
    def encoders(self) -> Steps:
        return self.protocol.import_encoders()[self.name]

    @cached_property
    def rules(self) -> Rules:
        return self.protocol.import_rules()(self.name)

    @cached_property
    def added_fields(self) -> AddedFields | None:
        return self.protocol.added_fields(self) if self.protocol.added_fields else None

    def without_methods(self, names: frozenset[str]) -> Revision:
        """A revision that is like this one, but does not know these methods."""
        methods = {
            sender: MappingProxyType({role: known - names for role, known in by_role.items()})
            for sender, by_role in self.methods.items()
        }
        return replace(self, methods=MappingProxyType(methods))

    def named_step(self, steps: Steps, name: str) -> Step:
        if name in steps.named:
            return steps.named[name]
        if name in self.protocol.tables.TYPE_REVISIONS:
            raise Fault(f"{name} {self.when_it_exists(self.protocol.tables.TYPE_REVISIONS[name])}")
        raise self.not_enabled(name) or Fault(f"no revision has a type named {describe(name)}")

    def not_enabled(self, name: str) -> Fault | None:
        """The fault for a type of a generated extension that this protocol does not have."""
        for extension, module in self.protocol.extensions.items():
            if name.startswith(f"{module}.") and extension not in self.protocol.enabled:
                return Fault(f'{describe(name)} needs "{extension}" among the extensions')
        return None

    def when_it_exists(self, revisions: Revisions) -> str:
        """Words for a thing that these revisions have and this one lacks."""
        order = self.protocol.tables.REVISIONS
        later = [each for each in order[order.index(self.name) :] if each in revisions]
        return f"exists from {later[0]}" if later else f"exists until {revisions[-1]}"


def _union(sets: Iterable[frozenset[str]]) -> frozenset[str]:
    return frozenset().union(*sets)
