"""Relating the classes that no message has as a field's type, so that each works where its name says.

A schema flattens its inheritance, and leaves `Request` or `PaginatedResult` behind as definitions that nothing uses.
Such a class becomes the base of those that have its fields. Any other unused class describes a plain value.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ..model.merged import Alias, Attribute, Class, View
from ..model.types import ANYTHING, Enum, Ref
from ..model.walk import mentions, reachable
from ..naming import words


def add_bases(classes: Mapping[str, Class], aliases: Mapping[str, Alias], views: Sequence[View]) -> dict[str, Class]:
    if not (envelope := views[-1].revision.envelope):
        return dict(classes)

    def named_by(name: str) -> Iterator[str]:
        types = classes[name].held_types if name in classes else [aliases[name].type]
        return (each for type_ in types for each in mentions(type_))

    frames = {views[-1].classes[name] for name in envelope.roles.values()}
    typed = reachable([*frames, *_sent(views, opaque=False)], named_by).keys() & classes.keys()
    plain = set(_sent(views, opaque=True)) - typed
    unused = classes.keys() - typed - plain
    # The envelope's result and error stand for every result and error.
    payloads = {
        owner
        for name in (envelope.response, envelope.error)
        for each in mentions(views[-1].revision.resolve(Ref(name)))
        if (owner := views[-1].class_of(Ref(each))) and not envelope.tagging
    }
    parents: dict[str, set[str]] = {name: {each.base} if each.base else set() for name, each in classes.items()}
    for base in sorted(unused | payloads):
        for name in _extenders(classes[base], [classes[each] for each in sorted(typed | unused)]):
            if name not in reachable([base], parents.__getitem__):
                parents[name].add(base)
    for name in unused:
        parents[name].update(
            each for each in frames if _keys(classes[each]) == _keys(classes[name]) and name not in parents[each]
        )
    ancestors = {name: set(reachable(parents[name], parents.__getitem__)) for name in classes}
    for name in classes:
        # pydantic cannot bring back a field that a base has left out of what it inherits.
        left_out = {
            base: set().union(*(_keys(classes[each]) for each in ancestors[base])) - _keys(classes[base])
            for base in ancestors[name]
        }
        ancestors[name] = {base for base in ancestors[name] if left_out[base].isdisjoint(_keys(classes[name]))}
    related = {name for name in classes if parents[name]}.union(*parents.values())
    return {
        name: replace(
            each,
            # One order for all classes, so that Python can always order the bases.
            ancestors=tuple(sorted(ancestors[name], key=lambda base: (-len(ancestors[base]), base))),
            is_plain=name in plain
            or (name in unused and name not in related and not _is_part_of(name, related, classes)),
        )
        for name, each in classes.items()
    }


def _is_part_of(name: str, owners: set[str], classes: Mapping[str, Class]) -> bool:
    return any(name in mentions(each) for owner in owners for each in classes[owner].held_types)


def _sent(views: Sequence[View], *, opaque: bool) -> Iterator[str]:
    """The classes of the methods' messages and results; with `opaque`, those of all records within them too."""
    for view in views:
        revision = view.revision
        roots = [revision.framed(name) for method in revision.methods for name in (method.message, *method.results)]
        roots += revision.envelope.roles.values() if revision.envelope else ()

        def inside(name: str, view: View = view) -> Iterator[str]:
            is_record = name in view.classes
            return mentions(view.revision.definitions[name].type if opaque or not is_record else ANYTHING)

        yield from (view.classes[name] for name in reachable(roots, inside) if name in view.classes)


def _extenders(base: Class, classes: Sequence[Class]) -> list[str]:
    required = {each.key for each in base.attributes if each.required or each.tag}
    others = [each for each in classes if each is not base and _same_attributes(each, base)]
    by_name = [each for each in others if words(each.name)[-len(words(base.name)) :] == words(base.name)]
    by_fields = [each for each in others if _has_fields(each, base)]
    same_noun = [each for each in by_fields if words(each.name)[-1] == words(base.name)[-1]]
    found = [each for each in by_name if required <= _keys(each)] + same_noun
    # With no noun in common it is a mix-in, such as `Icons`. Required keys alone are too easily matched by chance.
    return [each.name for each in found or (by_fields if required < _keys(base) and by_fields[1:] else [])]


def _keys(class_: Class) -> set[str]:
    return {each.key for each in class_.attributes}


def _same_attributes(one: Class, other: Class) -> bool:
    """Whether each attribute that both have stands for one key."""
    keys = {each.name: each.key for each in one.attributes}
    return all(keys.get(each.name, each.key) == each.key for each in other.attributes)


def _has_fields(class_: Class, base: Class) -> bool:
    own = {each.key: each for each in class_.attributes}
    expected = [each for each in base.attributes if each.key in own or set(each.revisions) & set(class_.revisions)]
    overlaps = len(expected) == len(base.attributes) or set(base.revisions) & set(class_.revisions)
    return bool(expected and overlaps) and all(each.key in own and _narrows(own[each.key], each) for each in expected)


def _narrows(attribute: Attribute, wider: Attribute) -> bool:
    is_constant = isinstance(attribute.type, Enum) and not isinstance(wider.type, Enum)
    return attribute.type == wider.type or is_constant
