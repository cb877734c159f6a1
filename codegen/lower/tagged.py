"""An envelope whose frames carry their kind in a tag, and their method in a constant."""

from typing import Literal

from ..config import TaggedSection
from ..files import suggest
from ..model.revision import Envelope, Method, Parts, Tagging
from ..model.types import Object
from ..model.walk import constants
from .catalogue import Catalogue
from .methods import one_each, results_of

_HERE = ("envelope", "tagged")


def tagged_envelope(catalogue: Catalogue, section: TaggedSection) -> Envelope:
    names, parts, tags = {}, {}, {}
    for role in ("request", "notification", "response", "error"):
        keys = getattr(section, role).model_dump(exclude={"sender"})
        name = names[role] = catalogue.named(keys.pop("definition"), (*_HERE, role, "definition"))
        shape = catalogue.record(name) or Object()
        catalogue.retype(name, shape)
        places = {(role, part): key for part, key in keys.items()} | {("tag",): section.tag}
        if role in ("response", "error"):
            keys |= {"id": section.response.id, "method": section.response.method}
            places |= {("response", part): keys[part] for part in ("id", "method")} | {("success",): section.success}
        for place, key in places.items():
            if key not in shape.by_key:
                cause = f"at {catalogue.revision.name}, {name} has no field {key!r}"
                raise catalogue.error((*_HERE, *place), cause, suggest(key, shape.by_key))
        parts[role], tags[role] = Parts(**keys), constants(shape, catalogue.resolve).get(section.tag)
    distinct = {tags["request"], tags["notification"], tags["response"]}
    if len(distinct) < 3 or tags["error"] != tags["response"] or not all(isinstance(tag, str) for tag in distinct):
        raise catalogue.error(
            (*_HERE, "tag"),
            f"at {catalogue.revision.name}, {section.tag!r} does not tell {', '.join(names.values())} apart",
            "name a key that holds one string in requests, another in notifications, and a third in all responses",
        )
    return Envelope(**names, min_batch=None, tagging=Tagging(section.tag, section.success, **parts))


def tagged_methods(catalogue: Catalogue, section: TaggedSection, envelope: Envelope) -> list[Method]:
    """Each definition that has the tag of a request or a notification, and fixes its method."""
    fixed = {
        name: constants(each.type, catalogue.resolve)
        for name, each in catalogue.definitions.items()
        if isinstance(each.type, Object)
    }
    found = []
    kind: Literal["request", "notification"]
    for kind in ("request", "notification"):
        entry, tag = getattr(section, kind), fixed[envelope.roles[kind]][section.tag]
        for name, values in fixed.items():
            if values.get(section.tag) == tag and isinstance(method := values.get(entry.method), str):
                results = results_of(method, name, catalogue) if kind == "request" else ()
                found.append(Method(method, kind, (entry.sender,), name, results))
    for method in found:
        for name in method.results:
            shape = catalogue.record(name)
            if shape is None or not shape.fields:
                cause = f"at {catalogue.revision.name}, {name} is no record, so it cannot answer {method.name}"
                raise catalogue.error(("methods", "results"), cause, "name the definitions of whole responses")
            # A response that adds nothing to the envelope is a class all the same: its method sets it apart.
            catalogue.retype(name, shape)
    return one_each(found, catalogue)
