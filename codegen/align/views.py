"""Turning each aligned revision into what its codec enforces."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..model.algebra import Algebra
from ..model.frames import add_frames
from ..model.merged import Policy, View
from ..model.revision import Definition, Revision
from ..model.types import ANYTHING, Array, Object, Ref, Type, Union
from ..model.walk import UNCONSTRAINED, arms, rebuild
from .policy import Policies
from .working import WorkingRevision

Shapes = Mapping[str, Sequence[tuple[WorkingRevision, str]]]


def record_classes(shapes: Shapes) -> dict[tuple[str, str], str]:
    """For each field whose records all belong to one class, return that class."""
    held: dict[tuple[str, str], set[str]] = {}
    for class_name, members in shapes.items():
        for working, name in members:
            for field in working.shape(name).fields:
                found = held.setdefault((class_name, field.key), set())
                for each in working.records(field.type):
                    found.add(working.classes[each])
                    if len(found) > 1:
                        break
    return {place: next(iter(found)) for place, found in held.items() if len(found) == 1}


def view_of(working: WorkingRevision, policies: Policies, held: Mapping[tuple[str, str], str]) -> View:
    revision = working.revision
    flags = policies.at(revision.name)
    for place, own in _envelope_policies(working).items():
        flags[place] = replace(own, tolerate=own.tolerate + flags.get(place, own).tolerate)
    definitions, classes = dict(working.definitions), dict(working.classes)
    for name, definition in working.definitions.items():
        if _is_any_json(Ref(name), revision, frozenset()):
            definitions[name] = replace(definition, type=ANYTHING)

    def as_record(type_: Type, class_name: str) -> Type:
        """Treat a bare `{"type": "object"}` as a record without fields, since another revision gives it some."""
        if type_ != Object():
            return rebuild(type_, lambda arm: as_record(arm, class_name)) if isinstance(type_, Union) else type_
        name = f"object as {class_name}"
        definitions[name], classes[name] = Definition(name, type_, "inline"), class_name
        return Ref(name)

    algebra = Algebra(revision.resolve)
    for name, class_name in working.classes.items():
        fields = []
        for field in working.shape(name).fields:
            place = class_name, field.key
            if place in held and not flags.get(place, Policy()).opaque and not working.records(field.type):
                field = replace(field, type=as_record(field.type, held[place]))
            fields.append(policies.apply(class_name, field, revision.name, algebra))
        # As with a frame, only the tagged record is sent, so it becomes the narrowed form of the definition.
        bare = definitions[name].tags if classes.get(definitions[name].tags) == class_name else ""
        definitions[name] = replace(
            definitions[name], type=replace(working.shape(name), fields=tuple(fields)), base=bare
        )

    framed = add_frames(replace(revision, definitions=definitions))
    for name, definition in framed.definitions.items():
        if definition.base and (base := framed.origin(Ref(definition.base)).name) in classes and definition.is_class:
            classes[name] = classes[base]
    return View(framed, classes, flags)


def _envelope_policies(working: WorkingRevision) -> dict[tuple[str, str], Policy]:
    """Keep the payloads of the envelope's own classes as plain JSON: those classes are for unknown methods."""
    envelope = working.revision.envelope
    if envelope is None:
        return {}
    payloads = {name: envelope.parts(role) for role, name in envelope.roles.items() if role != "error"}
    policies = {
        (working.classes[name], each.params or each.result): Policy(opaque=True) for name, each in payloads.items()
    }
    if not envelope.tagging:
        policies[working.classes[envelope.error], "id"] = Policy(tolerate=("null",))
    return policies


def _is_any_json(type_: Type, revision: Revision, assumed: frozenset[Type]) -> bool:
    """Whether a type is a long way to write "any JSON value", so that its values need no check."""
    if type_ == ANYTHING or type_ in assumed:
        return True
    shapes = [revision.resolve(arm) for arm in arms(type_, revision.resolve)]
    if any(UNCONSTRAINED[kind] not in shapes for kind in ("null", "boolean", "number", "string")):
        return False
    lists = [each.items for each in shapes if isinstance(each, Array) and each == Array(each.items)]
    maps = [each.extra for each in shapes if isinstance(each, Object) and each == Object(extra=each.extra)]
    return all(any(_is_any_json(each, revision, assumed | {type_}) for each in inner) for inner in (lists, maps))
