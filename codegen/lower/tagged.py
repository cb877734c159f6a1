"""An envelope whose frames carry their kind in a tag, and their method in a constant."""

from typing import Literal

from ..config import TaggedSection
from ..files import suggest
from ..model.revision import Envelope, Method, Parts, Tagging
from ..model.types import Object
from ..model.walk import constants
from .methods import merge_senders, results_of
from .symbols import SymbolTable

_CONFIG_PATH = ("envelope", "tagged")


def tagged_envelope(symbols: SymbolTable, section: TaggedSection) -> Envelope:
    names, parts, tags = {}, {}, {}
    for role in ("request", "notification", "response", "error"):
        keys = getattr(section, role).model_dump(exclude={"sender"})
        name = names[role] = symbols.named(keys.pop("definition"), (*_CONFIG_PATH, role, "definition"))
        shape = symbols.record(name) or Object()
        symbols.retype(name, shape)
        needed = {(role, part): key for part, key in keys.items()} | {("tag",): section.tag}
        if role in ("response", "error"):
            keys |= {"id": section.response.id, "method": section.response.method}
            needed |= {("response", part): keys[part] for part in ("id", "method")} | {("success",): section.success}
        for path, key in needed.items():
            if key not in shape.by_key:
                cause = f"at {symbols.revision.name}, {name} has no field {key!r}"
                raise symbols.error((*_CONFIG_PATH, *path), cause, suggest(key, shape.by_key))
        parts[role], tags[role] = Parts(**keys), constants(shape, symbols.resolve).get(section.tag)
    distinct = {tags["request"], tags["notification"], tags["response"]}
    if len(distinct) < 3 or tags["error"] != tags["response"] or not all(isinstance(tag, str) for tag in distinct):
        raise symbols.error(
            (*_CONFIG_PATH, "tag"),
            f"at {symbols.revision.name}, {section.tag!r} does not tell {', '.join(names.values())} apart",
            "name a key that holds one string in requests, another in notifications, and a third in all responses",
        )
    return Envelope(**names, min_batch=None, tagging=Tagging(section.tag, section.success, **parts))


def tagged_methods(symbols: SymbolTable, section: TaggedSection, envelope: Envelope) -> list[Method]:
    """Each definition that has the tag of a request or a notification, and fixes its method."""
    constants_of = {
        name: constants(each.type, symbols.resolve)
        for name, each in symbols.definitions.items()
        if isinstance(each.type, Object)
    }
    found = []
    kind: Literal["request", "notification"]
    for kind in ("request", "notification"):
        entry, tag = getattr(section, kind), constants_of[envelope.roles[kind]][section.tag]
        for name, values in constants_of.items():
            if values.get(section.tag) == tag and isinstance(method := values.get(entry.method), str):
                results = results_of(method, name, symbols) if kind == "request" else ()
                found.append(Method(method, kind, (entry.sender,), name, results))
    for method in found:
        for name in method.results:
            shape = symbols.record(name)
            if shape is None or not shape.fields:
                cause = f"at {symbols.revision.name}, {name} has no properties, so it cannot answer {method.name}"
                raise symbols.error(("methods", "results"), cause, "name the definitions of whole responses")
            # A response that adds nothing to the envelope still gets its own class, because its method differs.
            symbols.retype(name, shape)
    return merge_senders(found, symbols)
