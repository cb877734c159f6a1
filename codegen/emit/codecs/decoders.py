"""Functions that check a plain value and build its version-free models, in one pass."""

import json
from dataclasses import replace

from ...model.types import ANYTHING, Field, Object, Ref, Type
from ...model.walk import constants, kinds
from ..foreign import shape_of
from ..text import literal
from .converters import Converters
from .plans import Choice, Plan, Preset, Read, Reading
from .scalars import any_of, test
from .unions import dispatch


class Decoders(Converters):
    module = "_decoders"
    verb = "decode"
    guard = "type(value) is not {}"

    def plain_step(self, type_: Type, opaque: bool) -> str:
        if not self._is_loose(type_):
            return self.checks.step(type_)
        return self.checks.ask(self.module, "keep", type_, lambda: Choice(self.plain_outcome(type_, opaque)), opaque)

    def plain_outcome(self, type_: Type, opaque: bool) -> str:
        mending = opaque and self.checks.mending(type_)
        outcome = f"{mending}(value, notes)" if mending else self.checks.outcome(type_)
        return f"finite({outcome})" if self._is_loose(type_) else outcome

    def _is_loose(self, type_: Type) -> bool:
        """Whether a value of the type may hold a number that its check does not look at."""
        return self.reaches(type_, lambda each: self.resolve(each) == ANYTHING)

    def union(self, type_: Type, carrying: bool) -> Plan:
        def is_plain(arm: Type) -> bool:
            return not self.holds_class(arm) and not self._is_loose(arm)

        def resolve(arm: Type) -> Type:
            """A key that may be missing cannot rule an arm out."""
            shape, owner = self.resolve(arm), self.view.class_of(arm)
            if owner is None or not isinstance(shape, Object):
                return shape
            fields = (
                replace(f, required=False) if self.view.policy(owner, f.key).tolerate else f for f in shape.fields
            )
            return replace(shape, fields=tuple(fields))

        return dispatch(type_, resolve, lambda arm: self.step(arm, carrying), is_plain)

    def record(self, name: str, carrying: bool) -> Plan:
        owner, shape = self.view.classes[name], shape_of(self.view, name)
        undeclared = self.foreign.undeclared(self.view, name, carrying)
        first: list[Read | Preset] = []
        then: list[Read] = []
        tracks = False
        # A wrong tag explains all else that is wrong, so tags come first.
        tags = constants(shape, self.resolve)
        for attribute in sorted(self.model.classes[owner].attributes, key=lambda each: each.key not in tags):
            field = shape.by_key.get(attribute.key)
            read = field and self._read(owner, field, attribute.name, carrying)
            if read and self.left_to_framing(name, read.key):
                read = replace(read, outcome="result(value, notes)")
            # A message that came without its envelope must not gain one.
            default = None if attribute.tag and attribute.key in undeclared.carried else attribute.default
            if not read or read.presence != "required":
                _preset(first, attribute.name, "None" if default is None else literal(json.loads(default)))
            if read and field:
                if field.required:
                    first.append(read)
                else:
                    then.append(read)
                # A null, a default or a tag that may be absent does not show whether it was given.
                unclear = read.presence != "required" if attribute.tag else default is not None
                tracks |= unclear or self._may_be_null(name, field)
            else:
                tracks |= attribute.tag and default is not None
        return Reading(
            owner,
            tuple(first),
            tuple(then),
            builds=True,
            tracks=tracks,
            wraps=self.left_to_framing(name, "result"),
            later=undeclared.later,
            rest=self.rest(owner, undeclared),
            residue=self.record_residue(shape, owner),
            residue_always=bool(shape.rules or shape.min_keys or shape.max_keys is not None or shape.keys != ANYTHING),
        )

    def _may_be_null(self, name: str, field: Field) -> bool:
        held = [field.type]
        if self.left_to_framing(name, field.key):
            held = [Ref(result) for method in self.view.revision.methods for result in method.results]
        return any("null" in kinds(each, self.resolve) for each in held)

    def _read(self, owner: str, field: Field, attribute: str, carrying: bool) -> Read:
        tolerate = self.view.policy(owner, field.key).tolerate
        outcome = self.field_outcome(owner, field, carrying)
        excusable = self.checks.excusable(field, tolerate)
        guard = excusable and f"is_sound({self.checks.step(field.type)}, data, key, notes, {excusable})"
        if guard and (quick := test(field.type, self.resolve)):
            guard, outcome = any_of([quick, guard]), "value"
        if field.required and not tolerate:
            return self.checks.required(field, attribute, outcome)
        takes_null = "null" in kinds(field.type, self.resolve)
        idle_null = not takes_null and (not field.required or "null" in tolerate or "invalid" in tolerate)
        if_absent = None
        if field.required:
            if_absent = (
                f"tolerate(data, key, notes, {literal('this key is required')})" if "absent" in tolerate else "lack()"
            )
        if takes_null and not field.required and not self.checks.surely_takes_null(field.type):
            guard = guard or f"value is not None or fits({self.checks.step(field.type)}, value, notes)"
        return Read(field.key, attribute, outcome, "not-null" if idle_null else "listed", guard, if_absent)


def _preset(steps: list[Read | Preset], attribute: str, value: str) -> None:
    """Add a preset, joining the one before if that has the same value."""
    if steps and isinstance(last := steps[-1], Preset) and last.value == value:
        steps[-1] = Preset((*last.attributes, attribute), value)
    else:
        steps.append(Preset((attribute,), value))
