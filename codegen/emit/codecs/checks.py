"""Planning checks: the functions that test a plain value against a type, and return it as it is."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from ...model.defaults import constant, filling
from ...model.merged import View
from ...model.types import (
    ANYTHING,
    NOTHING,
    Also,
    Array,
    Cover,
    ExactlyOne,
    Field,
    If,
    Not,
    Object,
    Ref,
    Refined,
    Rule,
    String,
    Type,
    Unevaluated,
)
from ...model.walk import UNCONSTRAINED, arms
from ...naming import snake
from ..text import literal
from .expressions import AS_IS, Call, Conditional, Expression, Function, Helper, Module, call, run, tuple_of
from .functions import Functions
from .places import Places
from .plans import Choice, Container, InlineLoop, Plan, Read, ReadObject
from .scalars import inline_test, refusal
from .unions import StepFor, dispatch


class Checks:
    """The checks of one revision. `variant` goes into a name that would otherwise be taken."""

    def __init__(self, view: View, functions: Functions, variant: str = "") -> None:
        self.view = view
        self.resolve = view.revision.resolve
        self.places = Places(view)
        self._functions = functions
        self._variant = variant

    def request(self, module: Module, verb: str, type_: Type, plan: Callable[[], Plan], variant: str = "") -> Function:
        """A function of this revision that is named after the type's place."""
        stem = f"{verb}_{self.places.name(type_)}"
        # Several records of one revision may be of one class.
        own_name = snake(type_.name.partition(" as ")[0]) if isinstance(type_, Ref) else ""
        suffix = variant or self._variant or ("" if own_name in stem else f"from_{own_name}")
        function = Function(module, stem, suffix, self.view.revision.name)
        return self._functions.request((self, verb, type_, variant), function, plan)

    def step(self, type_: Type) -> Expression:
        """The function that checks a value."""
        shape = self.resolve(type_)
        if shape == NOTHING:
            return Helper("refuse_all")
        if ANYTHING in map(self.resolve, arms(shape, self.resolve)):
            return AS_IS
        if shape in UNCONSTRAINED.values():
            type_ = shape  # The check for any string should not be named after one kind of string.
        return self.request("_checks", "check", type_, lambda: self._plan(type_))

    def derived_step(self, type_: Type, derived: Type, word: str) -> Expression:
        """The check for a type that was made from another, and is named after that one."""
        return self.step(self.places.add(derived, f"{self.places.name(type_)}_{word}"))

    def checked(self, type_: Type) -> Expression:
        """An expression that gives `value` once it has checked it, inline if it can."""
        match test := inline_test(type_, self.resolve):
            case None | False:
                return run(self.step(type_))
            case True:
                return "value"
        return Conditional("value", test, refusal(type_, self.resolve))

    def required_read(self, field: Field, attribute: str, result: Expression) -> Read:
        if filling(field, self.view.revision):
            return Read(field.key, attribute, result, "has-key", if_absent=self.if_missing(field))
        match constant(field, self.view.revision):
            case (str(only),):
                refused = refusal(field.type, self.resolve, "data[key]")
                return Read(field.key, attribute, refused, "required", constant=literal(only))
        return Read(field.key, attribute, result, "required")

    def if_missing(self, field: Field) -> Expression:
        """The statement for a required field that is not there."""
        has_default = filling(field, self.view.revision)
        return call("require_unless_filling", "notes") if has_default else call("raise_missing_key")

    def _plan(self, type_: Type) -> Plan:
        if (test := inline_test(type_, self.resolve)) is not None:
            return Choice(refusal(type_, self.resolve), ((test, "value"),))
        match shape := self.resolve(type_):
            case Array():
                return self._array(shape)
            case Object() if shape.fields:
                reads = tuple(
                    self.required_read(each, "", self.checked(each.type))
                    if each.required
                    else Read(each.key, "", self.checked(each.type), "has-key")
                    for each in shape.fields
                    if each.required or self.resolve(each.type) != ANYTHING
                )
                statements = tuple(self._object_constraints(shape, "data"))
                return ReadObject(self.view.class_of(type_) or "", reads, (), builds=False, statements=statements)
            case Object():
                loop = None if shape.patterns else self._inline_loop(shape.extra, "value.values()", "each_value")
                statements = tuple(self._object_constraints(replace(shape, extra=ANYTHING) if loop else shape, "value"))
                return Container("type(value) is not dict", "an object", "value", statements, loop)
            case Refined(base, rules):
                first = [] if base == ANYTHING else [run(self.step(base))]
                return Container(None, "", "value", (*first, *(self._rule(rule, "value") for rule in rules)))
        return dispatch(shape, self.resolve, self.step, lambda _: True)

    def _inline_loop(self, type_: Type, members: str, helper: str) -> InlineLoop | None:
        test = inline_test(type_, self.resolve, "item")
        if test is None or isinstance(test, bool):
            return None
        return InlineLoop(members, test, call(helper, self.step(type_), "value", "notes"))

    def _array(self, shape: Array) -> Container:
        statements = []
        loop = None if shape.prefix else self._inline_loop(shape.items, "value", "each_item")
        if shape.min_items or shape.max_items is not None:
            statements.append(
                call("check_count", "len(value)", *map(literal, (shape.min_items, shape.max_items, "items")))
            )
        if shape.prefix or (not loop and shape.items != ANYTHING):
            statements.append(over_items(shape, self.step))
        if shape.unique:
            statements.append(call("check_unique", "value"))
        for each in shape.contains:
            bounds = literal(each.least), literal(each.most)
            statements.append(call("check_contains", self.step(each.type), "value", "notes", *bounds))
        return Container("type(value) is not list", "an array", "value", tuple(statements), loop)

    def _object_constraints(self, shape: Object, of: str) -> Iterator[Expression]:
        """Statements for all that an object asks beside its fields."""
        skip = literal(tuple(shape.by_key)) if shape.fields else None
        if shape.min_keys or shape.max_keys is not None:
            yield call("check_count", f"len({of})", *map(literal, (shape.min_keys, shape.max_keys, "keys")))
        if self.resolve(shape.keys) not in (ANYTHING, String()):
            yield call("check_keys", self.step(shape.keys), of, "notes")
        for pattern in shape.patterns:
            if pattern.type != ANYTHING:
                patterns = pattern_steps(replace(shape, patterns=(pattern,)), self.step)
                yield call("each_value", AS_IS, of, "notes", patterns=patterns, skip=skip)
        if self.resolve(shape.extra) != ANYTHING:
            exempt = pattern_steps(shape, lambda _: AS_IS)
            yield call("each_value", self.step(shape.extra), of, "notes", patterns=exempt, skip=skip)
        yield from (self._rule(rule, of) for rule in shape.rules)

    def _rule(self, rule: Rule, of: str) -> Expression:
        step = self.step
        match rule:
            case Also(type_):
                return run(step(type_), of)
            case Not(type_):
                return call("check_not", step(type_), of, "notes")
            case ExactlyOne(members):
                return call("check_one_of", of, "notes", *map(step, members))
            case If(condition, then, otherwise):
                holds = call("is_valid", step(condition), of, "notes")
                return Conditional(run(step(then), of), holds, run(step(otherwise), of))
            case Unevaluated(kind, type_, covers):
                container = "dict" if kind == "object" else "list"
                return call("check_unevaluated", container, step(type_), of, "notes", *map(self._cover, covers))

    def _cover(self, cover: Cover) -> Call:
        given = {name: value for name, value in vars(cover).items() if value}
        keywords = {
            name: tuple_of(map(self.step, value)) if name in ("when", "contains") else literal(value)
            for name, value in given.items()
        }
        return call("Cover", **keywords)


def over_items(shape: Array, step: StepFor) -> Call:
    """The call that applies each item's step to it."""
    if shape.prefix:
        return call("each_position", tuple_of(map(step, shape.prefix)), step(shape.items), "value", "notes")
    return call("each_item", step(shape.items), "value", "notes")


def pattern_steps(shape: Object, step: StepFor) -> Expression | None:
    """The `patterns` argument of `each_value`."""
    pairs = [tuple_of([literal(each.regex), step(each.type)]) for each in shape.patterns]
    return tuple_of(pairs) if pairs else None
