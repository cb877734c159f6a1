"""Naming each inline record from its path."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count

from ..model.types import Array, Object, Refined, Type, Union
from ..model.walk import constants, rebuild
from ..naming import pascal

_ORDINALS = ("First", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth", "Ninth", "Tenth")


def ordinal(index: int) -> str:
    return _ORDINALS[index] if index < len(_ORDINALS) else ordinal(index // 10 - 1) + _ORDINALS[index % 10]


def spare_names(name: str) -> Iterator[str]:
    """A name, and then what to try while that is taken."""
    yield name
    yield f"{name}Object"
    yield from (f"{name}{ordinal(index)}" for index in count(1))


def _is_record(type_: Type) -> bool:
    return isinstance(type_, Object) and bool(type_.fields)


def name_records(type_: Type, name: str, define: Callable[[str, Object], Type]) -> Type:
    """Replace each record inside the type of the definition `name` with what `define` returns for it."""

    def visit(inner: Type, path: str) -> Type:
        return define(path, inner) if isinstance(inner, Object) and inner.fields else name_records(inner, path, define)

    match type_:
        case Object():
            return replace(
                type_,
                fields=tuple(
                    replace(field, type=visit(field.type, name + (pascal(field.key) or "Empty")))
                    for field in type_.fields
                ),
                patterns=tuple(replace(each, type=visit(each.type, f"{name}Value")) for each in type_.patterns),
                extra=visit(type_.extra, f"{name}Value"),
            )
        case Array():
            prefix = tuple(visit(each, f"{name}{ordinal(index)}Item") for index, each in enumerate(type_.prefix))
            return replace(type_, prefix=prefix, items=visit(type_.items, f"{name}Item"))
        case Union(members):
            records = [arm for arm in members if isinstance(arm, Object) and arm.fields]
            return rebuild(type_, lambda arm: visit(arm, name + _label(arm, records) if _is_record(arm) else name))
        case Refined():
            return rebuild(type_, lambda base: visit(base, name))
    return type_


def _label(arm: Type, records: list[Object]) -> str:
    """What sets one record of a union apart: its constants, its title, or the keys that it alone requires."""
    assert isinstance(arm, Object)
    others = [each for each in records if each is not arm]

    def tags(shape: Object) -> dict[str, object]:
        return constants(shape, lambda each: each)

    own = tags(arm)
    telling = {key: value for key, value in own.items() if not others or any(tags(o).get(key) != value for o in others)}
    label = "".join(pascal(value if isinstance(value, str) else f"{key} {value}") for key, value in telling.items())
    if not others:
        return label
    if not telling and any(key in arm.by_key for other in others for key in tags(other) if key not in own):
        label = "Other"
    rivals = [other for other in others if tags(other) == own]
    if label and not rivals:
        return label
    if arm.hint and all(other.hint != arm.hint for other in rivals):
        return label + pascal(arm.hint)
    shared = set.intersection(*(_required(other) for other in rivals)) if rivals else set()
    return label + "".join(map(pascal, sorted(_required(arm) - shared)[:2]))


def _required(shape: Object) -> set[str]:
    return {field.key for field in shape.fields if field.required}
