"""Planning encoders: the functions that write version-free models as plain values that are valid at one revision."""

import json
from collections.abc import Container, Mapping
from dataclasses import replace
from functools import cached_property

from ...from_runtime import either
from ...model.algebra import Algebra, union
from ...model.defaults import constant, filling
from ...model.merged import Attribute
from ...model.types import (
    ANYTHING,
    Array,
    Boolean,
    Enum,
    Field,
    Null,
    Number,
    Object,
    String,
    Type,
    Union,
    json_text,
)
from ...model.walk import UNCONSTRAINED, arms, kinds, parts, reachable
from ..text import literal
from .converters import Converters
from .expressions import AS_IS, Conditional, Expression, Helper, Template, all_of, any_of, call, run, tuple_of
from .plans import Choice, Plan, Write, WriteObject
from .scalars import expected, inline_test

_CHECK_JSON_VALUE = Helper("check_json_value")
_IS_SHORT = Template("len(value) < {}", (Helper("SHORT_TEXT"),))
_NOT_NONE = "value is not None"


class Encoders(Converters):
    module = "_encoders"
    verb = "encode"
    wrong_type = "not isinstance(value, {})"

    def __init__(self, decoders: Converters, by_revision: Mapping[str, Converters]) -> None:
        super().__init__(decoders.checks, decoders.model, decoders.foreign, by_revision)
        self.decoders = decoders

    def plain_step(self, type_: Type) -> Expression:
        if (shape := self.resolve(type_)) == ANYTHING:
            return _CHECK_JSON_VALUE
        type_ = shape if shape in UNCONSTRAINED.values() else type_

        def plan() -> Plan:
            has_room = any_of([_IS_SHORT, call("count_size", "len(value)", "notes")])
            return Choice(self._unless_valid_scalar(type_, has_room, _in_full(self.checks.step(type_))))

        return self.checks.request(self.module, "encode_plain", type_, plan)

    def plain_result(self, type_: Type, opaque: bool = False) -> Expression:
        """The caller's value may be anything at all, so it is first checked to be JSON, unless it is a valid scalar."""
        if opaque and (check := self._check_with_defaults(type_)):
            return _in_full(check)
        return self._unless_valid_scalar(type_, _IS_SHORT, run(self.plain_step(type_)))

    def _unless_valid_scalar(self, type_: Type, has_room: Expression, otherwise: Expression) -> Expression:
        """`has_room` is what the length of a string must pass."""
        shapes = map(self.resolve, arms(type_, self.resolve))
        tests = [test for shape in shapes if (test := self._scalar_test(shape, has_room))]
        return Conditional("value", any_of(tests), otherwise) if tests else otherwise

    def flag_result(self, type_: Type) -> Expression:
        return run(self.plain_step(type_), Conditional("dict(value)", "isinstance(value, dict)", "value"))

    def before_members(self, members: Type) -> tuple[Expression, ...]:
        is_container = kinds(members, self.resolve) <= {"array", "object"}
        return (call("count_containers", "len(value)", "notes"),) if is_container else ()

    def _scalar_test(self, shape: Type, has_room: Expression) -> Expression | None:
        """A test that is safe on any object, and that only values of the type pass."""
        match shape:
            case Enum(values=(str(only),)):
                return all_of(["type(value) is str", f"value == {literal(only)}"])
            case Enum(values=values) if not all(isinstance(each, str) for each in values):
                return None
            case String() if test := inline_test(shape, self.resolve):
                return all_of([test, has_room])
            case Boolean() | Null() | Enum():
                return inline_test(shape, self.resolve)
            case Number() if test := inline_test(replace(shape, no_fraction=True), self.resolve):
                return all_of([test, Template("abs(value) < {}", (Helper("LARGE_INTEGER"),))])
        return None

    def _check_with_defaults(self, type_: Type) -> Expression | None:
        """For an opaque record with defaults, the function that fills them in and checks it."""
        shape = self.resolve(type_)
        fields = shape.fields if isinstance(shape, Object) else ()
        defaults = {each.key: found[0] for each in fields if (found := filling(each, self.view.revision))}
        if not defaults:
            return None
        filled = Conditional(f"{literal(defaults)} | value", "type(value) is dict", "value")
        plan = Choice(run(self.checks.step(type_), filled))
        return self.checks.request(self.module, "fill_in", type_, lambda: plan)

    def union(self, type_: Type, keep_foreign: bool) -> Plan:
        members = arms(type_, self.resolve)
        by_condition: dict[str, list[Type]] = {}
        names = []
        for arm in filter(self.holds_class, members):
            for inner in arms(arm, self.resolve, refined=True):
                if owner := self.view.class_of(inner):
                    names.append(owner)
                    by_condition.setdefault(f"tag == {literal(owner)}", []).append(arm)
        for kind, python in (("array", "list"), ("object", "dict")):
            found = [arm for arm in members if kind in kinds(arm, self.resolve) and not self.view.class_of(arm)]
            if any(map(self.holds_class, found)):
                by_condition[f"isinstance(value, {python})"] = found
        branches: list[tuple[Expression, Expression]] = []
        for condition, found in by_condition.items():
            steps = [self.step(arm, keep_foreign) for arm in found]
            branches.append((condition, call("closest_arm", "value", "notes", *steps) if steps[1:] else run(steps[0])))
        others = [arm for arm in members if not self.view.class_of(arm)]
        if plain := [arm for arm in others if not self.holds_class(arm) or len(kinds(arm, self.resolve)) > 1]:
            places = self.checks.places
            branches.append(("tag is None", self.plain_result(places.add(union(plain), f"plain_{places.name(type_)}"))))
        words = either(names + [expected(arm, self.resolve) for arm in others])
        tag = 'getattr(value, "__class_name__", None)' if names or plain else None
        return Choice(call("refuse", "value", literal(words)), tuple(branches), tag)

    def record(self, name: str, keep_foreign: bool) -> Plan:
        owner, shape = self.view.classes[name], self.view.revision.shape(name)
        attributes = {each.key: each for each in self.model.classes[owner].attributes}
        policies = {key: self.view.policy(owner, key) for key in attributes}
        conversions = tuple((_is_set(attributes[key]), each.convert) for key, each in policies.items() if each.convert)
        undeclared = self.foreign.undeclared(self.view, name, keep_foreign)
        essential = tuple(key for key in (*undeclared.later, *undeclared.retired) if policies[key].essential)
        writes = [
            Write(each.key, 'fields["result"]', run("result"))
            if each.key == "result" and self.is_around_result(name)
            else self._write(owner, each, attributes[each.key], keep_foreign, bool(conversions))
            for each in shape.fields
        ]
        # A class that gets its tag from a union writes it when dumped alone too, unless it was loaded without.
        for key in undeclared.never_foreign if owner in self._tagged_in_unions else ():
            if attributes[key].tag:
                writes.append(
                    Write(key, f"fields.get({literal(attributes[key].name)})", run(_CHECK_JSON_VALUE), _NOT_NONE)
                )
        # Another revision may have left models in `model_extra`.
        has_entries = self.model.classes[owner].entries
        arguments = self.undeclared_arguments(owner, undeclared) | {
            "essential": literal(essential) if essential else None,
            "entries": self.entries_step(name, shape, undeclared.keep_foreign) if has_entries else None,
        }
        return WriteObject(
            owner,
            tuple(writes),
            conversions,
            any_of(
                ["model.model_extra", *(_is_set(each) for key, each in attributes.items() if key not in shape.by_key)]
            ),
            call("write_other_keys", "model", "fields", "data", "notes", **arguments),
            self.record_constraints(name, shape, undeclared),
            self.is_around_result(name),
        )

    def entry_step(self, type_: Type, keep_foreign: bool) -> Expression:
        if not self.holds_class(type_):
            return Helper("write_as_plain")
        return self._model_or_plain_step(type_, keep_foreign)

    def member_step(self, type_: Type, keep_foreign: bool) -> Expression:
        is_container = isinstance(self.resolve(type_), Array | Object) and not self.view.class_of(type_)
        if type_ in self._may_be_plain and self.holds_class(type_) and not is_container:
            return self._model_or_plain_step(type_, keep_foreign)
        return self.step(type_, keep_foreign)

    @cached_property
    def _may_be_plain(self) -> Container[Type]:
        """The types in each field whose attribute takes a dict where this revision has a record."""

        def takes_dict(type_: Type) -> bool:
            has_map = isinstance(type_, Union) and any(isinstance(arm, Object) for arm in type_.arms)
            return has_map or type_ == ANYTHING

        found = []
        for name, owner in self.view.classes.items():
            types = {each.key: each.type for each in self.model.classes[owner].attributes}
            for field in (*self.view.revision.shape(name).fields, *self.view.conditional[name]):
                is_typed = self.holds_class(field.type) and not self.view.policy(owner, field.key).opaque
                if (
                    is_typed
                    and field.key in types
                    and any(map(takes_dict, self.model.types_within([types[field.key]])))
                ):
                    found.append(field.type)
        return reachable(found, lambda each: () if self.view.class_of(each) else parts(self.resolve(each)))

    @cached_property
    def _essential(self) -> Expression | None:
        places = sorted(place for place, policy in self.view.policies.items() if policy.essential)
        return tuple_of(map(literal, places)) if places else None

    def _model_or_plain_step(self, type_: Type, keep_foreign: bool) -> Expression:
        steps = self.decoders.step(type_, keep_foreign), self.step(type_, keep_foreign)
        plan = Choice(call("write_model_or_plain", *steps, "value", "notes", essential=self._essential))
        variant = "with_foreign_fields" if keep_foreign else ""
        return self.checks.request(self.module, "encode_model_or_plain", type_, lambda: plan, variant)

    @cached_property
    def _tagged_in_unions(self) -> set[str]:
        return {self.view.classes[name] for name, each in self.view.revision.definitions.items() if each.tags}

    def _write(self, owner: str, field: Field, attribute: Attribute, keep_foreign: bool, converted: bool) -> Write:
        name = literal(attribute.name)
        # A conversion may remove any field.
        fetch = f"fields.get({name})" if converted else f"fields[{name}]"
        is_given = all_of([_is_given(attribute), *([f"{name} in fields"] if converted else [])])
        result = self.field_result(owner, field, keep_foreign)
        if version := self.view.versions.get((owner, field.key)):
            values = map(literal, (version.own, version.others, version.listed))
            result = run(self.plain_step(field.type), call("write_version", "value", "notes", *values))
        takes_null = "null" in kinds(field.type, self.resolve)
        is_present = any_of([_NOT_NONE, is_given]) if takes_null else _NOT_NONE
        if not field.required:
            if attribute.default is not None:
                is_present = is_given if takes_null else all_of([is_given, _NOT_NONE])
            return Write(
                field.key, fetch, result, is_present, is_given if attribute.nullable and not takes_null else None
            )
        otherwise: Expression
        if found := filling(field, self.view.revision) or constant(field, self.view.revision):
            is_valid = isinstance(Algebra(self.resolve).intersect(Enum((json_text(found[0]),)), field.type), Enum)
            otherwise = literal(found[0]) if is_valid else run(self.checks.step(field.type), literal(found[0]))
        elif "null" in self.view.policy(owner, field.key).tolerate:
            otherwise = "None"
        elif attribute.required and not takes_null:
            return Write(field.key, fetch, result)
        else:
            otherwise = call("raise_missing_key")
        return Write(field.key, fetch, Conditional(result, is_present, otherwise))


def _in_full(check: Expression) -> Expression:
    return run(_CHECK_JSON_VALUE) if check == AS_IS else run(check, run(_CHECK_JSON_VALUE))


def _is_given(attribute: Attribute) -> str:
    """Whether the attribute was set, or its default was changed in place."""
    name = literal(attribute.name)
    is_given = f"{name} in model.model_fields_set"
    if attribute.model_default:
        return f"({is_given} or model.__layout__.is_present({name}, fields.get({name}), ()))"
    if attribute.default and attribute.has_mutable_default:
        return f"({is_given} or fields.get({name}) not in (None, {literal(json.loads(attribute.default))}))"
    return is_given


def _is_set(attribute: Attribute) -> str:
    """Whether the attribute stands for a key, by its value where that tells."""
    value_tells = attribute.default is None and not attribute.nullable
    return f"fields.get({literal(attribute.name)}) is not None" if value_tells else _is_given(attribute)
