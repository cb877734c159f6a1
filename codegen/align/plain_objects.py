"""Giving a class to the plain objects that stand where another revision has a record."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, TypeAlias

from ..model.algebra import refine
from ..model.matching import Arm, without_versions
from ..model.merged import Policy
from ..model.revision import ROOT, Definition
from ..model.types import ANYTHING, Also, Array, Enum, Field, Object, Ref, Refined, Type, Union
from ..model.walk import UNCONSTRAINED, arms, parts, rebuild
from .working import WorkingRevision

_MAX_DEPTH = 3
"""How many lists and maps are followed from a field. Recursive ones would never end."""
_MAX_CLASSES = 8
"""A plain object is tried against each class of its place, so it stays plain where there are more."""

Place: TypeAlias = tuple[str, str]
"""A class and one of its keys."""
Path: TypeAlias = tuple[Literal["array", "object"], ...]
"""The containers between a field and a value."""
Classes: TypeAlias = Mapping[str, Arm]


class _Found(NamedTuple):
    path: Path
    classes: Classes
    has_plain_object: bool


def adopt_plain_objects(aligned: Sequence[WorkingRevision], policies: Sequence[Mapping[Place, Policy]]) -> None:
    """Make each free-form object or map a record of the classes that other revisions have at its place."""
    places: dict[Place | None, list[tuple[WorkingRevision, str, Type]]] = defaultdict(list)
    for working in aligned:
        # A schema whose root allows anything is only a set of definitions.
        if working.definitions[ROOT].type != ANYTHING:
            places[None].append((working, ROOT, Ref(ROOT)))
        for name, class_name in working.classes.items():
            for field in working.shape(name).fields:
                places[class_name, field.key].append((working, name, field.type))
    for opaque in {place for each in policies for place, policy in each.items() if policy.opaque}:
        places.pop(opaque, None)
    contents = {
        (working, type_): list(_contents(working, [type_], ()))
        for working, type_ in {(working, type_): None for uses in places.values() for working, _, type_ in uses}
    }
    for place, uses in places.items():
        found = [contents[working, type_] for working, _, type_ in uses]
        held = _classes_by_path([each for one in found for each in one])
        for index, (working, name, type_) in enumerate(uses):
            if wanted := {
                each.path: held[each.path] for each in found[index] if each.path in held and not each.classes
            }:
                in_later = {each.path for one in found[index + 1 :] for each in one if each.classes}
                _retype(working, name, place, _adopt(working, type_, wanted, in_later))


def _retype(working: WorkingRevision, name: str, place: Place | None, type_: Type) -> None:
    if place:
        shape = working.shape(name)
        fields = (replace(each, type=type_) if each.key == place[1] else each for each in shape.fields)
        working.retype(name, replace(shape, fields=tuple(fields)))
    elif type_ != Ref(name):
        working.retype(name, type_)


def _classes_by_path(found: Sequence[_Found]) -> dict[Path, Classes]:
    """The classes at each path, unless some revision has both a record and a plain object there."""
    classes: dict[Path, dict[str, Arm]] = defaultdict(dict)
    for each in found:
        classes[each.path] |= each.classes
    mixed = {each.path for each in found if each.classes and each.has_plain_object}
    return {path: each for path, each in classes.items() if 0 < len(each) <= _MAX_CLASSES and path not in mixed}


def _contents(working: WorkingRevision, types: Sequence[Type], path: Path) -> Iterator[_Found]:
    resolve = working.revision.resolve
    records = without_versions({name: working.arm(name) for each in types for name in working.records(each)})
    plain = [resolve(arm) for each in types for arm in arms(each, resolve, refined=True) if not working.records(arm)]
    # Below the top, the `Anything` is usually that of a pattern for extensions, beside the map's real values.
    has_plain_object = any(isinstance(each, Object) for each in plain) or (not path and ANYTHING in plain)
    yield _Found(path, {working.classes[name]: arm for name, arm in records.items()}, has_plain_object)
    for kind in ("array", "object") if len(path) < _MAX_DEPTH else ():
        inner = [part for each in plain if type(each) is type(UNCONSTRAINED[kind]) for part in parts(each)]
        if inner := inner + [each for each in plain if each == ANYTHING]:
            yield from _contents(working, list(dict.fromkeys(inner)), (*path, kind))


def _adopt(working: WorkingRevision, type_: Type, wanted: Mapping[Path, Classes], in_later: set[Path]) -> Type:
    """`in_later` has the paths at which a later revision has records."""

    def visit(inner: Type, path: Path) -> Type:
        shape = working.revision.resolve(inner)
        is_record = isinstance(shape, Object) and (shape.fields or working.records(inner))
        if is_record or not any(each[: len(path)] == path for each in wanted):
            return inner
        # A dict is easier to use than `model_extra`, so a map of records becomes a record only to follow a
        # later revision.
        if isinstance(shape, Object) and path in wanted and (path in in_later or not working.classes_in(shape)):
            return _as_records(working, shape, wanted[path])
        shape = Union(tuple(UNCONSTRAINED.values())) if shape == ANYTHING else shape
        if not isinstance(shape, Union | Refined):
            path = (*path, "array" if isinstance(shape, Array) else "object")
        rebuilt = rebuild(shape, lambda each: visit(each, path))
        return inner if rebuilt == shape else rebuilt

    return visit(type_, ())


def _as_records(working: WorkingRevision, shape: Object, classes: Classes) -> Type:
    """Of several classes, an object is of the first whose required keys and tags it has. If none, it stays plain."""
    if len(classes) == 1:
        return _record(working, shape, *classes)
    ordered = sorted(classes, key=lambda name: (-len(classes[name].required), name))
    found = [_record(working, refine(shape, _selecting(classes[name])), name) for name in ordered]
    return Union((*found, shape) if classes[ordered[-1]].required else tuple(found))


def _selecting(arm: Arm) -> list[Also]:
    fields = tuple(
        Field(key, Enum(tuple(sorted(arm.values[key]))) if key in arm.values else ANYTHING, required=True)
        for key in sorted(arm.required)
    )
    return [Also(Object(fields))] if fields else []


def _record(working: WorkingRevision, shape: Type, class_name: str) -> Ref:
    name = f"object as {class_name}"
    while working.definitions.setdefault(name, Definition(name, shape, "inline")).type != shape:
        name += " too"
    working.classes[name] = class_name
    return Ref(name)
