"""What decoders and encoders have in common: they follow a type down to its classes, and check all else."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import ClassVar

from ...model.merged import Model
from ...model.revision import frame_name
from ...model.types import ANYTHING, Array, Field, Object, Ref, Refined, Type
from ...model.walk import parts
from ..foreign import Foreign, Undeclared
from ..text import literal
from .checks import Checks, listed, walk_items
from .functions import Module
from .plans import Plan, Walk


class Converters(ABC):
    """The decoders, or the encoders, of one revision. Under `carrying`, no field is foreign."""

    module: ClassVar[Module]
    verb: ClassVar[str]
    guard: ClassVar[str]
    """The test that `value` is not of the Python type `{}`."""

    def __init__(self, checks: Checks, model: Model, foreign: Foreign, peers: Mapping[str, "Converters"]) -> None:
        self.checks = checks
        self.view = checks.view
        self.resolve = checks.resolve
        self.model = model
        self.foreign = foreign
        self._peers = peers
        self._holds: dict[Type, bool] = {}

    @abstractmethod
    def plain_step(self, type_: Type, opaque: bool) -> str:
        """The function for a value that stays plain JSON."""

    @abstractmethod
    def plain_outcome(self, type_: Type, opaque: bool) -> str:
        """The same as an expression over `value`."""

    @abstractmethod
    def record(self, name: str, carrying: bool) -> Plan: ...

    @abstractmethod
    def union(self, type_: Type, carrying: bool) -> Plan: ...

    def reaches(self, type_: Type, wanted: Callable[[Type], object]) -> bool:
        """Whether the type, or any part of it, is as wanted."""
        seen, stack = {type_}, [type_]
        while stack and not wanted(stack[-1]):
            fresh = set(parts(self.resolve(stack.pop()))) - seen
            seen |= fresh
            stack += fresh
        return bool(stack)

    def holds_class(self, type_: Type) -> bool:
        if type_ not in self._holds:
            self._holds[type_] = self.reaches(type_, self.view.class_of)
        return self._holds[type_]

    def left_to_framing(self, name: str, key: str) -> bool:
        """Whether this is the result of a known method, in the response around it."""
        envelope = self.view.revision.envelope
        return (
            key == "result" and envelope is not None and not envelope.tagging and name == frame_name(envelope.response)
        )

    def step(self, type_: Type, carrying: bool = False) -> str:
        if not self.holds_class(type_):
            return self.plain_step(type_, False)
        if isinstance(type_, Ref):
            type_ = Ref(self.view.revision.origin(type_).name)
        carrying = carrying or self.view.class_of(type_) in self.model.never_foreign
        return self.checks.ask(self.module, self.verb, type_, lambda: self._plan(type_, carrying), carrying)

    def field_outcome(self, owner: str, field: Field, carrying: bool) -> str:
        policy = self.view.policy(owner, field.key)
        if policy.opaque or not self.holds_class(field.type):
            return self.plain_outcome(field.type, policy.opaque)
        return f"{self.step(field.type, carrying or policy.never_foreign)}(value, notes)"

    def rest(self, owner: str, undeclared: Undeclared) -> str:
        """The arguments that tell the runtime what to do with each undeclared field."""
        carried = []
        for key in undeclared.carried:
            view, field = self.foreign.lender(self.view, owner, key)
            peer = self._peers[view.revision.name]
            step = peer.plain_step(field.type, False) if view.policy(owner, key).opaque else peer.step(field.type, True)
            carried.append(f"{literal(key)}: {step}")
        return "".join(
            [
                f", later={literal(undeclared.later)}" if undeclared.later else "",
                f", retired={literal(undeclared.retired)}" if undeclared.retired else "",
                f", carried={{{', '.join(carried)}}}" if carried else "",
            ]
        )

    def record_residue(self, shape: Object, owner: str) -> str | None:
        """The check for all that a record asks beside its fields."""
        if replace(shape, fields=()) == Object():
            return None
        fields = tuple(Field(each.key, ANYTHING) for each in shape.fields)
        return self.checks.step(replace(shape, fields=fields, hint=f"rest of {owner}"))

    def _plan(self, type_: Type, carrying: bool) -> Plan:
        def step(inner: Type) -> str:
            return self.step(inner, carrying)

        if isinstance(type_, Ref) and type_.name in self.view.classes:
            return self.record(type_.name, carrying)
        residue: Type
        match shape := self.resolve(type_):
            case Array():
                outcome, item = (walk_items(shape, step), None) if shape.prefix else ("done", step(shape.items))
                walk = Walk(self.guard.format("list"), "an array", outcome, item=item)
                residue = replace(shape, items=ANYTHING, prefix=())
            case Object():
                patterns = listed(f"({literal(each.regex)}, {step(each.type)})" for each in shape.patterns)
                rest = ANYTHING if shape.fields else shape.extra
                outcome = f"each_value({step(rest)}, value, notes{f', {patterns}' if shape.patterns else ''})"
                walk = Walk(self.guard.format("dict"), "an object", outcome)
                # A key may match several patterns, and is converted by the first alone.
                residue = shape if shape.fields or shape.patterns[1:] else replace(shape, extra=ANYTHING, patterns=())
            case Refined(base):
                walk, residue = Walk(None, "", f"{step(base)}(value, notes)"), replace(shape, base=ANYTHING)
            case _:
                return self.union(shape, carrying)
        check = None if residue in (Array(), Object()) else self.checks.step(residue)
        return replace(walk, residue=check, encoding=self.module == "_encoders")
