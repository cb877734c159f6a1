"""Functions that check a plain value and build its version-free models, in one pass."""

from ...model.types import ANYTHING, Field, Type
from ...model.walk import kinds
from ..foreign import shape_of
from ..text import literal
from .converters import Converters
from .plans import Plan, Read, Reading
from .unions import dispatch


class Decoders(Converters):
    module = "_decoders"
    verb = "decode"
    guard = "type(value) is not {}"

    def plain_step(self, type_: Type, opaque: bool) -> str:
        return (opaque and self.checks.mending(type_)) or self.checks.step(type_)

    def plain_outcome(self, type_: Type, opaque: bool) -> str:
        mending = opaque and self.checks.mending(type_)
        return f"{mending}(value, notes)" if mending else self.checks.outcome(type_)

    def union(self, type_: Type, carrying: bool) -> Plan:
        return dispatch(
            type_, self.resolve, lambda arm: self.step(arm, carrying), lambda arm: not self.holds_class(arm)
        )

    def record(self, name: str, carrying: bool) -> Plan:
        owner, shape = self.view.classes[name], shape_of(self.view, name)
        attributes = {each.key: each for each in self.model.classes[owner].attributes}
        undeclared = self.foreign.undeclared(self.view, name, carrying)
        return Reading(
            owner,
            tuple(self._read(owner, field, attributes[field.key].name, carrying) for field in shape.fields),
            builds=True,
            # A message that came without its envelope must not gain one.
            blanked=tuple(attributes[key].name for key in undeclared.carried if attributes[key].tag),
            rest=self.rest(owner, undeclared),
            residue=self.record_residue(shape, owner),
            residue_always=bool(shape.rules or shape.min_keys or shape.max_keys is not None or shape.keys != ANYTHING),
        )

    def _read(self, owner: str, field: Field, attribute: str, carrying: bool) -> Read:
        tolerate = self.view.policy(owner, field.key).tolerate
        outcome = self.field_outcome(owner, field, carrying)
        excusable = self.checks.excusable(field, tolerate)
        guard = excusable and f"is_sound({self.checks.step(field.type)}, data, key, notes, {excusable})"
        if field.required and not tolerate:
            return Read(field.key, attribute, outcome, "required")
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
