"""Planning decoders: the functions that check a plain value and build its version-free models, in one pass."""

import json
from collections.abc import Iterator
from dataclasses import replace

from ...model.merged import Attribute, Tolerance
from ...model.types import ANYTHING, Array, Field, Number, Object, Refined, Type, Union
from ...model.walk import arms, constants, kinds, parts
from ...naming import snake
from ..foreign import Undeclared
from ..text import literal
from .converters import Converters
from .expressions import AS_IS, Conditional, Expression, Helper, Template, any_of, call, run, tuple_of
from .plans import Choice, Container, Plan, Read, ReadObject
from .scalars import inline_test
from .unions import OtherTags, dispatch, tags_of


class Decoders(Converters):
    module = "_decoders"
    verb = "decode"
    wrong_type = "type(value) is not {}"

    def plain_step(self, type_: Type) -> Expression:
        if not self._has_unchecked_parts(type_):
            return self.checks.step(type_)
        return self.checks.request(self.module, "decode_plain", type_, lambda: Choice(self.plain_result(type_)))

    def plain_result(self, type_: Type, opaque: bool = False) -> Expression:
        tolerant = self._tolerant_check(type_) if opaque else None
        result = run(tolerant) if tolerant else self.checks.checked(type_)
        return call("check_finite", result, "notes") if self._has_unchecked_parts(type_) else result

    def flag_result(self, type_: Type) -> Expression:
        return call("as_flag", self.plain_result(type_))

    def union(self, type_: Type, keep_foreign: bool, other_tags: OtherTags | None = None) -> Plan:
        def is_unchanged(arm: Type) -> bool:
            return not self.holds_class(arm) and not self._has_unchecked_parts(arm)

        def resolve(arm: Type) -> Type:
            """A key whose absence may be tolerated cannot rule an arm out."""
            shape, owner = self.resolve(arm), self.view.class_of(arm)
            if owner is None or not isinstance(shape, Object):
                return shape
            fields = (
                replace(each, required=False) if self.view.policy(owner, each.key).may_be_absent else each
                for each in shape.fields
            )
            return replace(shape, fields=tuple(fields))

        return dispatch(type_, resolve, lambda arm: self.step(arm, keep_foreign), is_unchanged, other_tags)

    def record(self, name: str, keep_foreign: bool) -> Plan:
        owner, shape = self.view.classes[name], self.view.revision.shape(name)
        undeclared = self.foreign.undeclared(self.view, name, keep_foreign)
        always: list[Read] = []
        optional: list[Read] = []
        defaults: list[tuple[str, Expression]] = []
        # A wrong tag explains all else that is wrong, so tags come first.
        tags = constants(shape, self.resolve)
        for attribute in sorted(self.model.classes[owner].attributes, key=lambda each: each.key not in tags):
            field = shape.by_key.get(attribute.key)
            read = field and self._read(name, field, attribute.name, keep_foreign)
            if attribute.tag and attribute.key in undeclared.never_foreign:
                defaults.append((attribute.name, "None"))  # A message that came without its envelope must not gain one.
            elif attribute.has_mutable_default and not (read and read.presence == "required"):
                defaults.append((attribute.name, self._default(attribute)))
            if read and field:
                is_default = read.constant == literal(json.loads(attribute.default or "null"))
                (always if field.required else optional).append(replace(read, is_default=is_default))
        entries = self.entries_step(name, shape, undeclared.keep_foreign) if self.has_typed_entries(shape) else None
        arguments = self.undeclared_arguments(owner, undeclared) | {"entries": entries}
        return ReadObject(
            owner,
            tuple(always),
            tuple(optional),
            builds=True,
            defaults=tuple(defaults),
            takes_result_step=self.is_around_result(name),
            later=undeclared.later,
            other_keys=call("read_other_keys", "model", "data", "notes", **arguments),
            constraints=self.record_constraints(name, shape, undeclared),
            constraints_always=bool(
                shape.rules or shape.min_keys or shape.max_keys is not None or shape.keys != ANYTHING
            ),
        )

    def entry_step(self, type_: Type, keep_foreign: bool) -> Expression:
        return self.step(type_, keep_foreign) if self.holds_class(type_) else Helper("check_finite")

    def conditional_step(self, field: Field, undeclared: Undeclared) -> Expression:
        """Where the rules give the field several types, take the first whose condition holds for the record."""
        step = super().conditional_step(field, undeclared)
        cases = list(zip(parts(field.type), undeclared.cases.get(field.key, ()), strict=False))
        for type_, condition in reversed(cases):
            holds = call("is_valid", self.checks.step(condition), "data", "notes")
            step = Conditional(self.step(type_, undeclared.keep_foreign), holds, step)
        return step

    def _default(self, attribute: Attribute) -> Expression:
        value = literal(json.loads(attribute.default or "null"))
        if source := attribute.model_default:
            return run(self.by_revision[source.revision].step(source.type), value)
        return value

    def _read(self, record: str, field: Field, attribute: str, keep_foreign: bool) -> Read:
        owner = self.view.classes[record]
        tolerate = self.view.policy(owner, field.key).tolerate
        result = self._field_value(record, field, keep_foreign)
        if field.required and not self.view.policy(owner, field.key).may_be_absent:
            return self.checks.required_read(field, attribute, result)
        condition: Expression | None = None
        takes_null = "null" in kinds(field.type, self.resolve)
        if tolerable := self._tolerable(field, tolerate):
            condition = call("keep_if_valid", self.checks.step(field.type), "data", "key", "notes", tolerable)
            if (test := inline_test(field.type, self.resolve)) is not None:
                condition, result = any_of([test, condition]), "value"
        elif takes_null and not field.required and not self._always_takes_null(field.type):
            condition = any_of(["value is not None", call("is_valid", self.checks.step(field.type), "value", "notes")])
        if_absent = None
        if field.required:
            is_tolerated = "absent" in tolerate
            if_absent = call("tolerate", "data", "key", "notes") if is_tolerated else self.checks.if_missing(field)
        null_is_absent = not takes_null and (not field.required or "null" in tolerate or "invalid" in tolerate)
        return Read(field.key, attribute, result, "not-null" if null_is_absent else "has-key", condition, if_absent)

    def _field_value(self, record: str, field: Field, keep_foreign: bool) -> Expression:
        """The expression that decodes a field's `value`, with the tolerances that change a value."""
        owner = self.view.classes[record]
        policy = self.view.policy(owner, field.key)
        step: Expression
        if field.key == "result" and self.is_around_result(record):
            step = "result"
        elif "later-arm" in policy.tolerate and self._later_arms(owner, field):
            step = self._with_later_arms(field.type, owner, field, keep_foreign)
        elif policy.repair or "null-for-empty" in policy.tolerate:
            step = self.field_step(owner, field, keep_foreign)
        else:
            return self.field_result(owner, field, keep_foreign)
        if policy.repair:
            repair = Template(f"{{}}.{policy.repair}", (Helper("repairs"),))
            return call("read_with_repair", step, repair, "value", "notes")
        return (
            call("read_null_as_empty", step, "data", "key", "notes")
            if "null-for-empty" in policy.tolerate
            else run(step)
        )

    def field_step(self, owner: str, field: Field, keep_foreign: bool) -> Expression:
        plan = Choice(self.field_result(owner, field, keep_foreign))
        return self.checks.request(self.module, "decode_field", field.type, lambda: plan, snake(f"{owner} {field.key}"))

    def _later_arms(self, owner: str, field: Field) -> list[tuple[Converters, Type]]:
        """The classes that only later revisions allow in a field or its list, each with the first such revision."""

        def records(decoders: Converters, type_: Type) -> Iterator[Type]:
            for arm in arms(type_, decoders.resolve):
                shape = decoders.resolve(arm)
                yield from records(decoders, shape.items) if isinstance(shape, Array) else [arm]

        seen = {self.view.class_of(arm) for arm in records(self, field.type)} | {None}
        found = []
        for view, later in self.foreign.later_declarations(self.view, owner, field.key):
            decoders = self.by_revision[view.revision.name]
            new = {view.class_of(arm): arm for arm in records(decoders, later.type) if view.class_of(arm) not in seen}
            found += [(decoders, arm) for arm in new.values()]
            seen |= new.keys()
        return found

    def _with_later_arms(self, type_: Type, owner: str, field: Field, keep_foreign: bool) -> Expression:
        """The step for a tagged union, or a plain list of one, that tolerates the arms of later revisions."""

        def other_tags(key: str) -> dict[str, Expression]:
            return {
                tag: call("read_later_arm", decoders.step(arm, keep_foreign), "value", "notes", literal(reason))
                for decoders, arm in self._later_arms(owner, field)
                for tag in tags_of(arm, key, decoders.resolve)
                for reason in [f"{json.dumps(tag)} {field.key} exists from {decoders.view.revision.name}"]
            }

        def plan() -> Plan:
            if not isinstance(shape, Array):
                return self.union(shape, keep_foreign, other_tags)
            item_step = self._with_later_arms(shape.items, owner, field, keep_foreign)
            return Container(self.wrong_type.format("list"), "an array", "done", item_step=item_step)

        shape = self.resolve(type_)
        if not (isinstance(shape, Union) or (isinstance(shape, Array) and shape == Array(shape.items))):
            return self.step(type_, keep_foreign)
        return self.checks.request(self.module, "decode_any_revision", type_, plan, snake(f"{owner} {field.key}"))

    def _has_unchecked_parts(self, type_: Type) -> bool:
        """Whether a value of the type may hold a number that its check does not look at."""
        return self.reaches(type_, lambda each: self.resolve(each) == ANYTHING)

    def _always_takes_null(self, type_: Type) -> bool:
        """Whether null is allowed with no rule that might yet refuse it."""
        shapes = map(self.resolve, arms(type_, self.resolve))
        return any(not isinstance(each, Refined) and "null" in kinds(each, self.resolve) for each in shapes)

    def _tolerable(self, field: Field, tolerate: tuple[Tolerance, ...]) -> Expression | None:
        """The check that a wrong value must pass to be dropped rather than refused."""
        shape = self.resolve(field.type)
        if "below-minimum" in tolerate and isinstance(shape, Number):
            return self.checks.derived_step(field.type, replace(shape, minimum=None, above=None), "without_minimum")
        return AS_IS if "invalid" in tolerate else None

    def _tolerant_check(self, type_: Type, inside: tuple[Type, ...] = ()) -> Expression | None:
        """For an opaque record with tolerances, the function that checks it and applies them."""
        owner, shape = self.view.class_of(type_), self.resolve(type_)
        if owner is None or not isinstance(shape, Object) or type_ in inside:
            return None
        tolerant, fields = [], []
        for field in shape.fields:
            tolerate = self.view.policy(owner, field.key).tolerate
            nested, tolerable = self._tolerant_check(field.type, (*inside, type_)), self._tolerable(field, tolerate)
            if nested or tolerable or "absent" in tolerate:
                may_be_absent = field.required and "absent" in tolerate
                step = nested or self.checks.step(field.type)
                tolerant.append(tuple_of([literal(field.key), step, tolerable or "None", may_be_absent]))
                field = replace(field, type=ANYTHING, required=field.required and not may_be_absent)
            fields.append(field)
        if not tolerant:
            return None
        others = self.checks.derived_step(type_, replace(shape, fields=tuple(fields)), "other_fields")
        plan = Choice(call("apply_tolerances", "value", "notes", self.checks.step(type_), others, *tolerant))
        return self.checks.request(self.module, "tolerate_in", type_, lambda: plan)
