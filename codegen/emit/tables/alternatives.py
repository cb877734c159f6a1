"""Which revisions have each union arm and each enum value."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TypeVar

from ...model.merged import Model, View
from ...model.types import Array, Enum, Object, Ref, Type
from ...model.walk import arms, kinds, parts

_Key = TypeVar("_Key")
_Table = dict[str, dict[_Key, tuple[str, ...]]]


def revisions_by_key(pairs: Iterable[tuple[_Key, str]]) -> dict[_Key, tuple[str, ...]]:
    groups: dict[_Key, dict[str, None]] = defaultdict(dict)
    for key, revision in pairs:
        groups[key][revision] = None
    return {key: tuple(groups[key]) for key in sorted(groups, key=str)}


def alternatives(model: Model) -> tuple[_Table[str], _Table[object]]:
    """By place, the revisions of each arm, and those of each value."""
    labels: dict[str, list[tuple[str, str]]] = defaultdict(list)
    values: dict[str, list[tuple[object, str]]] = defaultdict(list)
    unions = set()
    for view in model.views:
        revision = view.revision
        for place, type_ in _places(model, view):
            for choice in _choices(view, type_, ()):
                if choice[1:]:
                    unions.add(place)
                for arm in choice:
                    if isinstance(shape := revision.resolve(arm), Enum):
                        values[place] += [(v, revision.name) for v in shape.values if isinstance(v, str | int | float)]
                    if len(found := kinds(shape, revision.resolve)) == 1:
                        labels[place].append((view.class_of(arm) or min(found), revision.name))
    enums = {place: revisions_by_key(values[place]) for place in sorted(values)}
    return (
        {place: revisions_by_key(labels[place]) for place in sorted(unions)},
        {place: found for place, found in enums.items() if len(found) > 1},
    )


def _places(model: Model, view: View) -> Iterator[tuple[str, Type]]:
    for name in view.revision.definitions:
        if name in model.aliases and not view.class_of(Ref(name)):
            yield name, Ref(name)
    for name, owner in view.classes.items():
        yield from ((f"{owner}.{field.key}", field.type) for field in view.revision.shape(name).fields)


def _choices(view: View, type_: Type, inside: tuple[Type, ...]) -> Iterator[list[Type]]:
    """The arms at a place, and then those of each list and map there."""
    found = arms(type_, view.revision.resolve, refined=True)
    yield found
    for arm in found:
        shape = view.revision.resolve(arm)
        if isinstance(shape, Array | Object) and not view.class_of(arm) and arm not in inside:
            for inner in parts(shape):
                yield from _choices(view, inner, (*inside, arm))
