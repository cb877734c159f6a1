"""Choosing what an absent attribute reads as."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..model.algebra import Algebra
from ..model.defaults import constant
from ..model.merged import Attribute, Class, ModelDefault, View
from ..model.types import NOTHING, Array, Enum, Field, Number, Object, Refined, Type, json_text
from ..model.values import may_hold, types_used
from ..model.walk import reachable


def with_default(attribute: Attribute, uses: Sequence[tuple[View, Field]], *, opaque: bool) -> Attribute:
    """Give the attribute the default that the revisions agree on. A default that the field cannot hold is ignored."""
    declared = {field.default: (view, field) for view, field in uses if field.default and _is_read(view, field)}
    constants = [constant(field, view.revision) for view, field in uses]
    if all(constants):
        declared = {json_text(each[0]): use for each, use in zip(constants, uses, strict=True) if each}
    if len(declared) != 1 or "null" in declared:
        return attribute
    ((text, (view, field)),) = declared.items()
    used = () if opaque else types_used(field.type, json.loads(text), view.revision.resolve) or ()
    if not (classes := frozenset(owner for type_, _ in used if (owner := view.class_of(type_)))):
        return replace(attribute, default=text)
    # Decoding the default must not fail, nor drop anything.
    if all(_is_surely_valid(view, type_, value) for type_, value in used):
        return replace(attribute, default=text, model_default=ModelDefault(view.revision.name, field.type, classes))
    return attribute


def _is_read(view: View, field: Field) -> bool:
    assert field.default
    value, resolve = json.loads(field.default), view.revision.resolve
    if isinstance(value, list | dict):
        # For a required field, such a default is only what encoding fills in.
        return not field.required and may_hold(field.type, value, resolve)
    return Algebra(resolve).intersect(Enum((field.default,)), field.type) != NOTHING


def _is_surely_valid(view: View, type_: Type, value: Any) -> bool:
    """Whether the type asks nothing of the value that `types_used` leaves unchecked."""
    match shape := view.revision.resolve(type_):
        case Object():
            return not shape.rules and (not view.class_of(type_) or value.keys() <= shape.by_key.keys())
        case Array():
            return not shape.contains and not (shape.unique and value[1:])
        case Number():
            return not shape.multiple_of
    return not isinstance(shape, Refined)


def without_endless_defaults(classes: Mapping[str, Class]) -> dict[str, Class]:
    """Remove each default that would hold an instance of its own class, and so another default, without end."""

    def built(attribute: Attribute) -> frozenset[str]:
        return attribute.model_default.classes if attribute.model_default else frozenset()

    def following(name: str) -> list[str]:
        return [other for each in classes[name].attributes for other in built(each)]

    def checked(name: str, attribute: Attribute) -> Attribute:
        is_endless = name in reachable(built(attribute), following)
        return replace(attribute, default=None, model_default=None) if is_endless else attribute

    return {
        name: replace(class_, attributes=tuple(checked(name, each) for each in class_.attributes))
        for name, class_ in classes.items()
    }
