"""Turning each aligned revision into what its codec enforces."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..model.algebra import Algebra
from ..model.frames import add_frames
from ..model.merged import Policy, View
from ..model.revision import Definition, Revision
from ..model.types import ANYTHING, Array, Object, Ref, Type, Union
from ..model.walk import UNCONSTRAINED, arms, rebuild
from .drafts import Draft
from .policy import Policies

Shapes = Mapping[str, Sequence[tuple[Draft, str]]]


def record_classes(shapes: Shapes) -> dict[tuple[str, str], str]:
    """The class of each field that holds records of just one."""
    held: dict[tuple[str, str], set[str]] = {}
    for class_name, members in shapes.items():
        for draft, name in members:
            for field in draft.shape(name).fields:
                found = held.setdefault((class_name, field.key), set())
                for each in draft.records(field.type):
                    found.add(draft.classes[each])
                    if len(found) > 1:
                        break
    return {place: next(iter(found)) for place, found in held.items() if len(found) == 1}


def view_of(draft: Draft, policies: Policies, held: Mapping[tuple[str, str], str]) -> View:
    revision = draft.revision
    flags = policies.at(revision.name) | _envelope_policies(draft)
    definitions, classes = dict(draft.definitions), dict(draft.classes)
    for name, definition in draft.definitions.items():
        if _is_any_json(Ref(name), revision, frozenset()):
            definitions[name] = replace(definition, type=ANYTHING)

    def as_record(type_: Type, class_name: str) -> Type:
        """An object that declares nothing is a record, with no fields yet, if another revision declares some."""
        if type_ != Object():
            return rebuild(type_, lambda arm: as_record(arm, class_name)) if isinstance(type_, Union) else type_
        name = f"object as {class_name}"
        definitions[name], classes[name] = Definition(name, type_, "inline"), class_name
        return Ref(name)

    algebra = Algebra(revision.resolve)
    for name, class_name in draft.classes.items():
        fields = []
        for field in draft.shape(name).fields:
            place = class_name, field.key
            if place in held and not flags.get(place, Policy()).opaque and not draft.records(field.type):
                field = replace(field, type=as_record(field.type, held[place]))
            fields.append(policies.apply(class_name, field, revision.name, algebra))
        # On the wire a tagged use stands in for the bare definition, as a frame does.
        bare = definitions[name].tags if classes.get(definitions[name].tags) == class_name else ""
        definitions[name] = replace(definitions[name], type=replace(draft.shape(name), fields=tuple(fields)), base=bare)

    framed = add_frames(replace(revision, definitions=definitions))
    for name, definition in framed.definitions.items():
        if definition.base and (base := framed.origin(Ref(definition.base)).name) in classes and definition.is_class:
            classes[name] = classes[base]
    return View(framed, classes, flags)


def _envelope_policies(draft: Draft) -> dict[tuple[str, str], Policy]:
    """The envelope's own classes carry the methods that no revision knows, whose payloads stay plain."""
    envelope = draft.revision.envelope
    if envelope is None:
        return {}
    payloads = {name: envelope.parts(role) for role, name in envelope.roles.items() if role != "error"}
    policies = {
        (draft.classes[name], each.params or each.result): Policy(opaque=True) for name, each in payloads.items()
    }
    if not envelope.tagging:
        policies[draft.classes[envelope.error], "id"] = Policy(tolerate=("null",))
    return policies


def _is_any_json(type_: Type, revision: Revision, assumed: frozenset[Type]) -> bool:
    """Whether a type only spells out "any JSON value", which is then not worth a walk."""
    if type_ == ANYTHING or type_ in assumed:
        return True
    shapes = [revision.resolve(arm) for arm in arms(type_, revision.resolve)]
    if any(UNCONSTRAINED[kind] not in shapes for kind in ("null", "boolean", "number", "string")):
        return False
    lists = [each.items for each in shapes if isinstance(each, Array) and each == Array(each.items)]
    maps = [each.extra for each in shapes if isinstance(each, Object) and each == Object(extra=each.extra)]
    return all(any(_is_any_json(each, revision, assumed | {type_}) for each in inner) for inner in (lists, maps))
