"""Functions that check a plain value against a type, and return it."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from ...model.defaults import constant, filling
from ...model.merged import Tolerance, View
from ...model.types import (
    ANYTHING,
    NOTHING,
    Also,
    Array,
    Cover,
    Enum,
    ExactlyOne,
    Field,
    If,
    Not,
    Number,
    Object,
    Ref,
    Refined,
    Rule,
    Type,
    Unevaluated,
    Union,
)
from ...model.walk import UNCONSTRAINED, arms, kinds
from ...naming import snake
from ..text import literal
from .functions import Functions, Module
from .plans import Choice, Plan, Read, Reading, Walk
from .scalars import expected, test
from .unions import dispatch


def listed(steps: Iterator[str] | list[str]) -> str:
    """Source for a tuple of functions."""
    found = list(steps)
    return f"({', '.join(found)}{',' if len(found) == 1 else ''})"


class Checks:
    """The checks of one revision."""

    def __init__(self, view: View, functions: Functions) -> None:
        self.view = view
        self.resolve = view.revision.resolve
        self._functions = functions

    def ask(self, module: Module, verb: str, type_: Type, plan: Callable[[], Plan], variant: object = None) -> str:
        revision = self.view.revision.name
        return self._functions.ask((self, verb, type_, variant), module, f"{verb}_{self._noun(type_)}", revision, plan)

    def _noun(self, type_: Type) -> str:
        match type_:
            case Ref(name):
                return snake(self.view.class_of(type_) or name) + ("_frame" if " in " in name else "")
            case Array(items) if items != ANYTHING:
                return f"list_of_{self._noun(items)}"
            case Object(hint=hint) if type_.fields and snake(hint):
                return snake(hint)
            case Object(extra=extra) if extra not in (ANYTHING, NOTHING):
                return f"map_of_{self._noun(extra)}"
            case Union(members):
                return "_or_".join(map(self._noun, members[:2])) + ("_or_more" if members[2:] else "")
            case Refined(base):
                return "rules" if base == ANYTHING else f"refined_{self._noun(base)}"
            case Number(integer=True):
                return "integer"
            case Enum(texts):
                return snake(f"enum {texts[0][:24]}")
        return type(type_).__name__.lower()

    def step(self, type_: Type) -> str:
        """The function that checks a value."""
        shape = self.resolve(type_)
        if shape == NOTHING:
            return "not_allowed"
        if ANYTHING in map(self.resolve, arms(shape, self.resolve)):
            return "as_is"
        if shape in UNCONSTRAINED.values():
            type_ = shape  # so that the check for any string is not named after one kind of string
        return self.ask("_checks", "check", type_, lambda: self._plan(type_))

    def outcome(self, type_: Type) -> str:
        """An expression for `value`, checked."""
        found = test(type_, self.resolve)
        if found is None or found == "False":
            return f"{self.step(type_)}(value, notes)"
        return "value" if found == "True" else f"value if {found} else {self._refusal(type_)}"

    def required(self, field: Field, attribute: str, outcome: str) -> Read:
        match constant(field, self.view.revision):
            case (str(only),):
                refusal = self._refusal(field.type, "data[key]")
                return Read(field.key, attribute, refusal, "required", constant=literal(only))
        return Read(field.key, attribute, outcome, "required")

    def _refusal(self, type_: Type, of: str = "value") -> str:
        return f"refuse({of}, {literal(expected(type_, self.resolve))})"

    def _plan(self, type_: Type) -> Plan:
        if found := test(type_, self.resolve):
            return Choice(self._refusal(type_), ((found, "value"),))
        match shape := self.resolve(type_):
            case Array():
                return self._array(shape)
            case Object() if shape.fields:
                reads = tuple(
                    self.required(each, "", self.outcome(each.type))
                    if each.required
                    else Read(each.key, "", self.outcome(each.type), "listed")
                    for each in shape.fields
                    if each.required or self.resolve(each.type) != ANYTHING
                )
                return Reading(self.view.class_of(type_) or "", reads, (), False, tuple(self._on_object(shape, "data")))
            case Object():
                quick = None if shape.patterns else self._quick_loop(shape.extra, "value.values()", "each_value")
                statements = self._on_object(replace(shape, extra=ANYTHING) if quick else shape, "value")
                return Walk("type(value) is not dict", "an object", "value", tuple(statements), quick)
            case Refined(base, rules):
                first = [] if base == ANYTHING else [f"{self.step(base)}(value, notes)"]
                return Walk(None, "", "value", (*first, *(self._rule(rule, "value") for rule in rules)))
        return dispatch(shape, self.resolve, self.step, lambda _: True)

    def _quick_loop(self, type_: Type, members: str, walker: str) -> tuple[str, str, str] | None:
        found = test(type_, self.resolve, "item")
        if found in (None, "True", "False"):
            return None
        return members, str(found), f"{walker}({self.step(type_)}, value, notes)"

    def _array(self, shape: Array) -> Walk:
        statements = []
        quick = None if shape.prefix else self._quick_loop(shape.items, "value", "each_item")
        if shape.min_items or shape.max_items is not None:
            statements.append(f'count_within(len(value), {shape.min_items}, {shape.max_items}, "items")')
        if shape.prefix or (not quick and shape.items != ANYTHING):
            statements.append(walk_items(shape, self.step))
        if shape.unique:
            statements.append("all_distinct(value)")
        statements += [f"contains({self.step(c.type)}, value, notes, {c.least}, {c.most})" for c in shape.contains]
        return Walk("type(value) is not list", "an array", "value", tuple(statements), quick)

    def _on_object(self, shape: Object, of: str) -> Iterator[str]:
        """Statements for all but the fields."""
        skip = f", skip={literal(tuple(shape.by_key))}" if shape.fields else ""
        if shape.min_keys or shape.max_keys is not None:
            yield f'count_within(len({of}), {shape.min_keys}, {shape.max_keys}, "keys")'
        if shape.keys != ANYTHING:
            yield f"each_key({self.step(shape.keys)}, {of}, notes)"
        for pattern in shape.patterns:
            if pattern.type != ANYTHING:
                yield f"each_value(as_is, {of}, notes, (({literal(pattern.regex)}, {self.step(pattern.type)}),){skip})"
        if self.resolve(shape.extra) != ANYTHING:
            exempt = (
                f", {listed(f'({literal(each.regex)}, as_is)' for each in shape.patterns)}" if shape.patterns else ""
            )
            yield f"each_value({self.step(shape.extra)}, {of}, notes{exempt}{skip})"
        yield from (self._rule(rule, of) for rule in shape.rules)

    def _rule(self, rule: Rule, of: str) -> str:
        step = self.step
        match rule:
            case Also(type_):
                return f"{step(type_)}({of}, notes)"
            case Not(type_):
                return f"never({step(type_)}, {of}, notes)"
            case ExactlyOne(members):
                return f"exactly_one({of}, notes, {', '.join(map(step, members))})"
            case If(condition, then, otherwise):
                return f"({step(then)} if fits({step(condition)}, {of}, notes) else {step(otherwise)})({of}, notes)"
            case Unevaluated(kind, type_, covers):
                arguments = [
                    "dict" if kind == "object" else "list",
                    step(type_),
                    of,
                    "notes",
                    *map(self._cover, covers),
                ]
                return f"unevaluated({', '.join(arguments)})"

    def _cover(self, cover: Cover) -> str:
        plain = [
            f"{name}={literal(v)}" for name in ("everything", "keys", "patterns", "prefix") if (v := vars(cover)[name])
        ]
        typed = [f"{name}={listed(map(self.step, v))}" for name in ("when", "contains") if (v := vars(cover)[name])]
        return f"Cover({', '.join(typed + plain)})"

    def surely_takes_null(self, type_: Type) -> bool:
        """Whether null is allowed with no rule that might yet refuse it."""
        shapes = map(self.resolve, arms(type_, self.resolve))
        return any(not isinstance(each, Refined) and "null" in kinds(each, self.resolve) for each in shapes)

    def excusable(self, field: Field, tolerate: tuple[Tolerance, ...]) -> str | None:
        """The check that a wrong value must pass to be dropped rather than refused."""
        shape = self.resolve(field.type)
        if "below-minimum" in tolerate and isinstance(shape, Number):
            return self.step(replace(shape, minimum=None, above=None))
        return "as_is" if "invalid" in tolerate else None

    def mending(self, type_: Type, inside: tuple[Type, ...] = ()) -> str | None:
        """For an opaque record with tolerances, the function that checks it and applies them."""
        owner, shape = self.view.class_of(type_), self.resolve(type_)
        if owner is None or not isinstance(shape, Object) or type_ in inside:
            return None
        mends, fields = [], []
        for field in shape.fields:
            tolerate = self.view.policy(owner, field.key).tolerate
            nested, excusable = self.mending(field.type, (*inside, type_)), self.excusable(field, tolerate)
            if nested or excusable or "absent" in tolerate:
                missed = field.required and "absent" in tolerate
                mends.append(f"({literal(field.key)}, {nested or self.step(field.type)}, {excusable}, {missed})")
                field = replace(field, type=ANYTHING, required=field.required and not missed)
            fields.append(field)
        if not mends:
            return None
        rest = self.step(replace(shape, fields=tuple(fields), hint=f"rest of {owner}"))
        sound = f"passes({self.step(type_)}, value, notes)", "value"
        plan = Choice(f"mend({rest}(value, notes), notes, {', '.join(mends)})", (sound,))
        return self.ask("_checks", "mend", type_, lambda: plan)

    def filling(self, type_: Type) -> str | None:
        """For an opaque record with defaults, the function that fills them in and checks it."""
        shape = self.resolve(type_)
        fields = shape.fields if isinstance(shape, Object) else ()
        defaults = {each.key: found[0] for each in fields if (found := filling(each, self.view.revision))}
        if not defaults:
            return None
        plan = Choice(f"{self.step(type_)}({literal(defaults)} | value if type(value) is dict else value, notes)")
        return self.ask("_checks", "fill", type_, lambda: plan)


def walk_items(shape: Array, step: Callable[[Type], str]) -> str:
    if shape.prefix:
        return f"each_position({listed(map(step, shape.prefix))}, {step(shape.items)}, value, notes)"
    return f"each_item({step(shape.items)}, value, notes)"
