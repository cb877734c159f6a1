"""What planning decoders and encoders has in common: they follow a type down to its classes, and check all else."""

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
from .checks import Checks, over_items, pattern_steps
from .expressions import Expression, Module, call, dict_of, run
from .plans import Choice, Container, Plan


class Converters(ABC):
    """The decoders, or the encoders, of one revision.

    `keep_foreign` is set below a place that the config calls never foreign. No field is dropped there.
    """

    module: ClassVar[Module]
    verb: ClassVar[str]
    wrong_type: ClassVar[str]
    """The test that `value` is not of the Python type `{}`."""

    def __init__(self, checks: Checks, model: Model, foreign: Foreign, by_revision: Mapping[str, "Converters"]) -> None:
        self.checks = checks
        self.view = checks.view
        self.resolve = checks.resolve
        self.model = model
        self.foreign = foreign
        self.by_revision = by_revision
        self._holds_class: dict[Type, bool] = {}

    @abstractmethod
    def plain_step(self, type_: Type) -> Expression:
        """The function for a value that stays plain JSON."""

    @abstractmethod
    def plain_result(self, type_: Type, opaque: bool = False) -> Expression:
        """The same as an expression over `value`."""

    @abstractmethod
    def flag_result(self, type_: Type) -> Expression:
        """The expression for a field that holds a `Flag`."""

    def flag_step(self, type_: Type) -> Expression:
        return self.checks.request(self.module, f"{self.verb}_flag", type_, lambda: Choice(self.flag_result(type_)))

    def before_members(self, members: Type) -> tuple[Expression, ...]:
        """Statements to run before the members of a list or map are converted."""
        return ()

    @abstractmethod
    def record(self, name: str, keep_foreign: bool) -> Plan: ...

    @abstractmethod
    def union(self, type_: Type, keep_foreign: bool) -> Plan: ...

    def reaches(self, type_: Type, wanted: Callable[[Type], object]) -> bool:
        """Whether the type, or any part of it, satisfies `wanted`."""
        seen, stack = {type_}, [type_]
        while stack and not wanted(stack[-1]):
            new = set(parts(self.resolve(stack.pop()))) - seen
            seen |= new
            stack += new
        return bool(stack)

    def holds_class(self, type_: Type) -> bool:
        if type_ not in self._holds_class:
            self._holds_class[type_] = self.reaches(type_, self.view.class_of)
        return self._holds_class[type_]

    def is_around_result(self, name: str) -> bool:
        """Whether a record is the JSON-RPC response around a result whose step the runtime picks by its method."""
        envelope = self.view.revision.envelope
        return envelope is not None and not envelope.tagging and name == frame_name(envelope.response)

    def step(self, type_: Type, keep_foreign: bool = False) -> Expression:
        if not self.holds_class(type_):
            return self.plain_step(type_)
        if isinstance(type_, Ref):
            type_ = Ref(self.view.revision.origin(type_).name)
        keep_foreign = keep_foreign or self.view.class_of(type_) in self.model.never_foreign
        variant = "with_foreign_fields" if keep_foreign else ""
        return self.checks.request(self.module, self.verb, type_, lambda: self._plan(type_, keep_foreign), variant)

    def field_result(self, owner: str, field: Field, keep_foreign: bool) -> Expression:
        policy = self.view.policy(owner, field.key)
        if policy.flag:
            return run(self.flag_step(field.type))
        if policy.opaque or not self.holds_class(field.type):
            return self.plain_result(field.type, policy.opaque)
        return run(self.member_step(field.type, keep_foreign or policy.never_foreign))

    def member_step(self, type_: Type, keep_foreign: bool) -> Expression:
        """The function for what a field, a list or a map holds."""
        return self.step(type_, keep_foreign)

    def conditional_step(self, field: Field, undeclared: Undeclared) -> Expression:
        """The function for a field that only the record's rules declare."""
        return self.member_step(field.type, undeclared.keep_foreign)

    @abstractmethod
    def entry_step(self, type_: Type, keep_foreign: bool) -> Expression:
        """The function for a value in `model_extra`. If the type holds no class, the record's constraints check it."""

    def entries_step(self, name: str, shape: Object, keep_foreign: bool) -> Expression:
        """The function for the dict of a record's unlisted keys. A key goes by the first pattern that holds a class."""

        def step(type_: Type) -> Expression:
            return self.entry_step(type_, keep_foreign)

        def plan() -> Plan:
            ordered = tuple(sorted(shape.patterns, key=lambda each: not self.holds_class(each.type)))
            patterns = pattern_steps(replace(shape, patterns=ordered), step)
            return Choice(call("each_value", step(shape.extra), "value", "notes", patterns=patterns))

        variant = "with_foreign_fields" if keep_foreign else ""
        return self.checks.request(self.module, f"{self.verb}_entries_of", Ref(name), plan, variant)

    def has_typed_entries(self, shape: Object) -> bool:
        return any(map(self.holds_class, parts(replace(shape, fields=()))))

    def undeclared_arguments(self, owner: str, undeclared: Undeclared) -> dict[str, Expression | None]:
        """The keywords that tell the runtime what to do with each field that the revision does not declare."""
        steps = {literal(each.key): self.conditional_step(each, undeclared) for each in undeclared.conditional}
        for key in undeclared.never_foreign:
            if literal(key) in steps:
                continue
            view, field = self.foreign.nearest_declaration(self.view, owner, key)
            other = self.by_revision[view.revision.name]
            if view.policy(owner, key).flag:
                steps[literal(key)] = other.flag_step(field.type)
            else:
                is_opaque = view.policy(owner, key).opaque
                steps[literal(key)] = other.plain_step(field.type) if is_opaque else other.step(field.type, True)
        return {
            "later": literal(undeclared.later) if undeclared.later else None,
            "retired": literal(retired) if (retired := undeclared.retired + undeclared.reused) else None,
            "never_foreign": dict_of(steps) if steps else None,
        }

    def record_constraints(self, name: str, shape: Object, undeclared: Undeclared) -> Expression | None:
        """The check for all that a record asks beside its fields, and that `entries_step` does not enforce."""
        # A never-foreign field may match a pattern too, and is not among the entries.
        if not undeclared.never_foreign:
            first = next((each for each in shape.patterns if self.holds_class(each.type)), None)
            shape = replace(
                shape,
                patterns=tuple(replace(each, type=ANYTHING) if each is first else each for each in shape.patterns),
                extra=ANYTHING if self.holds_class(shape.extra) else shape.extra,
            )
        if replace(shape, fields=()) == Object():
            return None
        constraints = replace(shape, fields=tuple(Field(key, ANYTHING) for key in shape.by_key))
        return self.checks.derived_step(Ref(name), constraints, "constraints")

    def _plan(self, type_: Type, keep_foreign: bool) -> Plan:
        def step(inner: Type) -> Expression:
            return self.member_step(inner, keep_foreign)

        if isinstance(type_, Ref) and type_.name in self.view.classes:
            return self.record(type_.name, keep_foreign)
        constraints: Type
        match shape := self.resolve(type_):
            case Array():
                result, item_step = (over_items(shape, step), None) if shape.prefix else ("done", step(shape.items))
                plan = Container(
                    self.wrong_type.format("list"),
                    "an array",
                    result,
                    self.before_members(shape.items),
                    item_step=item_step,
                )
                constraints = replace(shape, items=ANYTHING, prefix=())
            case Object():
                others = step(ANYTHING if shape.fields else shape.extra)
                result = call("each_value", others, "value", "notes", patterns=pattern_steps(shape, step))
                plan = Container(self.wrong_type.format("dict"), "an object", result, self.before_members(shape.extra))
                # A key may match several patterns, and is converted by the first alone.
                constraints = (
                    shape if shape.fields or shape.patterns[1:] else replace(shape, extra=ANYTHING, patterns=())
                )
            case Refined(base):
                plan, constraints = (
                    Container(None, "", run(self.step(base, keep_foreign))),
                    replace(shape, base=ANYTHING),
                )
            case _:
                return self.union(shape, keep_foreign)
        if constraints in (Array(), Object()):
            return plan
        check = self.checks.derived_step(type_, constraints, "constraints")
        return replace(plan, constraints=check, encoding=self.module == "_encoders")
