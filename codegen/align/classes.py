"""Merging the records of each class into one version-free class."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

from ..config import Config
from ..model.defaults import constant, filling
from ..model.merged import Attribute, Class, View
from ..model.revision import Definition
from ..model.types import ANYTHING, NOTHING, Field, Null, Object, Ref
from ..model.walk import takes_every_kind
from ..naming import attribute_name, attribute_names, is_reserved
from .defaults import with_default, without_endless_defaults
from .entries import merge_entries
from .policy import Selector
from .version_free import VersionFreeTypes

Members = Sequence[tuple[View, Definition]]


def merge_classes(
    views: Sequence[View], types: VersionFreeTypes, config: Config, selector: Selector
) -> dict[str, Class]:
    members: dict[str, list[tuple[View, Definition]]] = defaultdict(list)
    for view in views:
        # A definition that a frame narrows is never sent as it is, so only the frame adds to the class.
        narrowed = {each.base for each in view.revision.definitions.values()}
        json_rpc_frames = _envelope(view) if config.envelope and not config.envelope.tagged else []
        for name, class_name in view.classes.items():
            if name not in narrowed or (name in json_rpc_frames):
                members[class_name].append((view, view.revision.definitions[name]))
    renames = {
        place: name for at, name in config.names.fields.items() for place in selector.select(at, "names", "fields")
    }
    bases = _bases(views)
    classes: dict[str, Class] = {}
    for name in sorted(members, key=lambda each: each in bases):
        base = classes[bases[name]] if name in bases else None
        classes[name] = _merge(name, members[name], base, types, renames, config)
    classes = without_endless_defaults(classes)
    return {name: _with_synonyms(classes[name], views[-1]) for name in sorted(classes)}


def _envelope(view: View) -> list[str]:
    return list(view.revision.envelope.roles.values()) if view.revision.envelope else []


def _bases(views: Sequence[View]) -> dict[str, str]:
    bases = {}
    for view in views:
        if envelope := view.revision.envelope:
            for method in view.revision.methods:
                frames = dict.fromkeys(method.results if envelope.tagging else (), envelope.response)
                for frame, base in (frames | {method.message: envelope.roles[method.kind]}).items():
                    if (name := view.class_of(Ref(frame))) and name != view.classes[base]:
                        bases[name] = view.classes[base]
    return bases


def _with_synonyms(class_: Class, view: View) -> Class:
    """Give a message class the properties `id`, `method` and so on, whatever keys its envelope uses."""
    envelope = view.revision.envelope
    for role, name in envelope.roles.items() if envelope else ():
        if envelope and view.classes[name] == (class_.base or class_.name):
            names = {each.key: each.name for each in class_.attributes}
            parts = asdict(envelope.parts(role)).items()
            synonyms = [(part, names[key]) for part, key in parts if key in names and part not in names.values()]
            return replace(class_, synonyms=tuple(synonyms))
    return class_


def _merge(
    name: str,
    members: Members,
    base: Class | None,
    types: VersionFreeTypes,
    renames: Mapping[tuple[str, str], str],
    config: Config,
) -> Class:
    uses: dict[str, list[tuple[View, Field]]] = defaultdict(list)
    records = []
    for view, definition in members:
        assert isinstance(definition.type, Object)
        records.append((view, definition.type))
        # Older keys choose their names first, so that a new revision renames nothing.
        fields = (*definition.type.fields, *view.conditional[definition.name])
        for field in sorted(fields, key=lambda each: attribute_name(each.key) != each.key):
            uses[field.key].append((view, field))
    inherited = {each.key: each for each in base.attributes} if base else {}
    names = {key: each.name for key, each in inherited.items()}
    for key in uses:
        if wanted := renames.get((name, key)):
            kept = {other: attribute_name(other) for other in uses if (name, other) not in renames}
            clash = [other for other, taken in (kept | names).items() if taken == wanted and other != key]
            if clash or not wanted.isidentifier() or wanted.startswith("_") or is_reserved(wanted):
                cause = f"name clash: {name}.{clash[0]} has it" if clash else "it cannot be an attribute of a model"
                raise config.error(("names", "fields"), f"{name}.{key} cannot be {wanted!r}: {cause}", "choose another")
            names[key] = wanted
    names |= attribute_names([key for key in uses if key not in names], names.values())
    own = {key: _attribute(name, names[key], found, len(members), types) for key, found in uses.items()}
    attributes = {key: replace(each, revisions=()) for key, each in inherited.items()} | own
    described = (view.revision.definitions[each.base or each.name].description for view, each in reversed(members))
    return Class(
        name,
        tuple(attributes[key] for key in sorted(attributes)),
        tuple(dict.fromkeys(view.revision.name for view, _ in members)),
        base.name if base else None,
        description=next(filter(None, described), ""),
        entries=merge_entries(reversed(records), types),
    )


def _attribute(
    owner: str, name: str, uses: Sequence[tuple[View, Field]], shapes: int, types: VersionFreeTypes
) -> Attribute:
    key = uses[0][1].key
    policies = [view.policy(owner, key) for view, _ in uses]
    opaque = any(each.opaque for each in policies)
    # The payload of an envelope class can be anything, since it depends on the method.
    payload = opaque and any(owner == view.classes[each] for view, _ in uses for each in _envelope(view))
    type_ = ANYTHING if payload else types.of(((view, field.type) for view, field in reversed(uses)), opaque=opaque)
    always = len(uses) == shapes and all(field.required for _, field in uses)
    constants = {constant(field, view.revision) for view, field in uses}
    tag = always and len(constants) == 1 and None not in constants
    filled = any(filling(field, view.revision) for view, field in uses)
    required = always and not (tag or filled or any(each.may_be_absent for each in policies))
    nullable = any(types.takes_null(view, field.type) for view, field in uses)
    names_null = any(
        types.takes_null(view, field.type) and not takes_every_kind(field.type, view.revision.resolve)
        for view, field in uses
    )
    attribute = Attribute(
        key,
        name,
        Null() if type_ == NOTHING else type_,
        tuple(dict.fromkeys(view.revision.name for view, _ in uses)),
        required=required,
        nullable=nullable,
        none_is_absent=nullable and not names_null and not all(field.required for _, field in uses),
        is_flag=any(each.flag for each in policies),
        tag=tag,
        description=next((field.description for _, field in reversed(uses) if field.description), ""),
    )
    # One revision's version says nothing of a document that lacks the field.
    is_version = not always and any((owner, key) in view.versions for view, _ in uses)
    return attribute if required or is_version else with_default(attribute, uses, opaque=opaque)
