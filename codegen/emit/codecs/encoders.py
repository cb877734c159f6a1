"""Functions that write version-free models as plain values that are valid at one revision."""

from dataclasses import replace
from functools import cached_property

from ...model.algebra import Algebra, union
from ...model.defaults import constant, filling
from ...model.merged import Attribute
from ...model.types import ANYTHING, Boolean, Enum, Field, Null, Number, String, Type, json_text
from ...model.walk import arms, kinds
from ..foreign import shape_of
from ..text import literal
from .converters import Converters
from .plans import Choice, Plan, Write, Writing
from .scalars import any_of, either, expected, test


class Encoders(Converters):
    module = "_encoders"
    verb = "encode"
    guard = "not isinstance(value, {})"

    def plain_step(self, type_: Type, opaque: bool) -> str:
        if self.resolve(type_) == ANYTHING:
            return "vet"
        return self.checks.ask(self.module, "write", type_, lambda: Choice(self.plain_outcome(type_, opaque)), opaque)

    def plain_outcome(self, type_: Type, opaque: bool) -> str:
        """The caller's value may be anything at all, so it is vetted as JSON unless it is plainly right."""
        check = (opaque and self.checks.filling(type_)) or self.checks.step(type_)
        thorough = "vet(value, notes)" if check == "as_is" else f"{check}(vet(value, notes), notes)"
        quick = [found for arm in arms(type_, self.resolve) if (found := self._plainly(self.resolve(arm)))]
        return f"value if {any_of(quick)} else {thorough}" if quick else thorough

    def _plainly(self, shape: Type) -> str | None:
        match shape:
            case Enum(values=(str(only),)):
                return f"type(value) is str and value == {literal(only)}"
            case Enum(values=values) if not all(isinstance(each, str) for each in values):
                return None
            case String() | Boolean() | Null() | Enum():
                return test(shape, self.resolve)
            case Number():
                return f"{test(replace(shape, no_fraction=True), self.resolve)} and abs(value) < SAFE"
        return None

    def union(self, type_: Type, carrying: bool) -> Plan:
        members = arms(type_, self.resolve)
        groups: dict[str, list[Type]] = {}
        names = []
        for arm in filter(self.holds_class, members):
            for inner in arms(arm, self.resolve, refined=True):
                if owner := self.view.class_of(inner):
                    names.append(owner)
                    groups.setdefault(f"tag == {literal(owner)}", []).append(arm)
        for kind, python in (("array", "list"), ("object", "dict")):
            found = [arm for arm in members if kind in kinds(arm, self.resolve) and not self.view.class_of(arm)]
            if any(map(self.holds_class, found)):
                groups[f"isinstance(value, {python})"] = found
        branches = []
        for condition, found in groups.items():
            steps = [self.step(arm, carrying) for arm in found]
            trials = ", ".join(f"({step}, (), ())" for step in steps)
            branches.append(
                (condition, f"best_arm(value, notes, {trials})" if steps[1:] else f"{steps[0]}(value, notes)")
            )
        others = [arm for arm in members if not self.view.class_of(arm)]
        if rest := [arm for arm in others if not self.holds_class(arm) or len(kinds(arm, self.resolve)) > 1]:
            branches.append(("tag is None", self.plain_outcome(union(rest), False)))
        words = either(names + [expected(arm, self.resolve) for arm in others])
        tag = 'getattr(value, "__kind__", None)' if names or rest else None
        return Choice(f"refuse(value, {literal(words)})", tuple(branches), tag)

    def record(self, name: str, carrying: bool) -> Plan:
        owner, shape = self.view.classes[name], shape_of(self.view, name)
        attributes = {each.key: each for each in self.model.classes[owner].attributes}
        policies = {key: self.view.policy(owner, key) for key in attributes}
        conversions = tuple((_is_set(attributes[key]), each.convert) for key, each in policies.items() if each.convert)
        undeclared = self.foreign.undeclared(self.view, name, carrying)
        essential = tuple(key for key in (*undeclared.later, *undeclared.retired) if policies[key].essential)
        writes = [
            Write(each.key, 'fields["result"]', "result(value, notes)")
            if self.left_to_framing(name, each.key)
            else self._write(owner, each, attributes[each.key], carrying, bool(conversions))
            for each in shape.fields
        ]
        # A class that gets its tag from a union writes it when dumped alone too, unless it was loaded without.
        for key in undeclared.carried if owner in self._tagged_in_unions else ():
            if attributes[key].tag:
                fetch = f"fields.get({literal(attributes[key].name)})"
                writes.append(Write(key, fetch, "vet(value, notes)", "value is not None"))
        return Writing(
            owner,
            tuple(writes),
            conversions,
            tuple(_is_set(each) for key, each in attributes.items() if key not in shape.by_key),
            self.rest(owner, undeclared) + (f", essential={literal(essential)}" if essential else ""),
            self.record_residue(shape, owner),
            self.left_to_framing(name, "result"),
        )

    @cached_property
    def _tagged_in_unions(self) -> set[str]:
        return {self.view.classes[name] for name, each in self.view.revision.definitions.items() if each.tags}

    def _write(self, owner: str, field: Field, attribute: Attribute, carrying: bool, converted: bool) -> Write:
        name = literal(attribute.name)
        # A conversion may remove any field.
        fetch = f"fields.get({name})" if converted else f"fields[{name}]"
        outcome = self.field_outcome(owner, field, carrying)
        takes_null = "null" in kinds(field.type, self.resolve)
        there = f"value is not None or {name} in given" if takes_null else "value is not None"
        if not field.required:
            if attribute.default is not None:
                there = f"{name} in given" if takes_null else f"{name} in given and {there}"
            return Write(field.key, fetch, outcome, there, attribute.name if attribute.nullable > takes_null else None)
        if found := filling(field, self.view.revision) or constant(field, self.view.revision):
            value = literal(found[0])
            sure = isinstance(Algebra(self.resolve).intersect(Enum((json_text(found[0]),)), field.type), Enum)
            otherwise = value if sure else f"{self.checks.step(field.type)}({value}, notes)"
        elif "null" in self.view.policy(owner, field.key).tolerate:
            otherwise = "None"
        elif attribute.required and not takes_null:
            return Write(field.key, fetch, outcome)
        else:
            otherwise = "lack()"
        return Write(field.key, fetch, f"({outcome}) if {there} else {otherwise}")


def _is_set(attribute: Attribute) -> str:
    """A decoded model works out its `model_fields_set` only when asked, so this asks only where it must."""
    name = literal(attribute.name)
    telling = attribute.default is None and not attribute.nullable
    return f"fields.get({name}) is not None" if telling else f"{name} in given"
