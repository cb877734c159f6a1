"""Turning each aligned revision into what its codec enforces."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from ..model.algebra import Algebra
from ..model.frames import add_frames
from ..model.merged import Policy, Version, View
from ..model.revision import Revision
from ..model.types import ANYTHING, Array, Field, Kind, Object, Ref, Type, json_text
from ..model.walk import UNCONSTRAINED, arms, kinds
from .meanings import Meanings, implied_field, is_free_form, with_implied_fields
from .policy import Policies
from .working import WorkingRevision

KindsByKey = Mapping[str, Mapping[str, frozenset[Kind]]]
"""By class and key, the JSON types that any revision allows."""


def kinds_by_key(aligned: Sequence[WorkingRevision]) -> KindsByKey:
    found: dict[str, dict[str, frozenset[Kind]]] = defaultdict(dict)
    for working in aligned:
        kinds_of = cache(partial(kinds, resolve=working.revision.resolve))
        for name, class_name in working.classes.items():
            own = found[class_name]
            for field in working.shape(name).fields:
                own[field.key] = own.get(field.key, frozenset()) | kinds_of(field.type)
    return dict(found)


def view_of(
    working: WorkingRevision, policies: Policies, keys: KindsByKey, versions: Mapping[tuple[str, str], Version]
) -> View:
    revision = working.revision
    flags = field_policies(working, policies)
    definitions, classes = dict(working.definitions), dict(working.classes)
    for name, definition in working.definitions.items():
        if _is_any_json(Ref(name), revision, frozenset()):
            definitions[name] = replace(definition, type=ANYTHING)

    algebra, conditional = Algebra(revision.resolve), {}
    for name, class_name in working.classes.items():
        shape, gained = working.shape(name), working.conditional.get(name, ())
        conditional[name] = tuple(each for each in shape.fields if each.key in gained)
        listed = with_implied_fields(shape, keys[class_name], revision.resolve).fields
        fields = [policies.apply(class_name, each, revision.name, algebra) for each in listed if each.key not in gained]
        fields = [_with_version(each, versions.get((class_name, each.key))) for each in fields]
        # As with a frame, only the tagged record is sent, so it becomes the narrowed form of the definition.
        bare = definitions[name].tags if classes.get(definitions[name].tags) == class_name else ""
        definitions[name] = replace(definitions[name], type=replace(shape, fields=tuple(fields)), base=bare)

    framed = add_frames(replace(revision, definitions=definitions))
    for name, definition in framed.definitions.items():
        if definition.base and (base := framed.origin(Ref(definition.base)).name) in classes and definition.is_class:
            classes[name] = classes[base]
            own = conditional.setdefault(name, conditional[base])
            conditional[name] = tuple(each for each in own if each.key not in framed.shape(name).by_key)

    free_form = {name for name in working.classes if is_free_form(working.shape(name))}
    meanings, kept, reused = Meanings(framed, classes, free_form), {}, {}
    for name, class_name in classes.items():
        shape = framed.shape(name)
        others = keys[class_name].keys() - shape.by_key.keys() - {each.key for each in conditional[name]}
        reused[name] = frozenset(key for key in others if implied_field(shape, key, framed.resolve))
        kept[name] = frozenset(key for key in others - reused[name] if meanings.has_meaning(name, key))
    return View(framed, classes, flags, conditional, working.conditional, kept, reused, versions)


def _with_version(field: Field, version: Version | None) -> Field:
    """Encoding fills in a required version field."""
    return replace(field, default=json_text(version.own)) if version and field.required else field


def field_policies(working: WorkingRevision, policies: Policies) -> dict[tuple[str, str], Policy]:
    flags = policies.at(working.revision.name)
    for place, own in _envelope_policies(working).items():
        flags[place] = replace(own, tolerate=own.tolerate + flags.get(place, own).tolerate)
    return flags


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
