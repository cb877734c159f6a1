"""Finding the fields that state a revision: those of the config's `[[version_fields]]`, and version constants."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from jsonpointer import JsonPointer

from ..config import Config
from ..files import suggest
from ..model.merged import Version, VersionValue
from ..model.revision import ROOT
from ..model.types import Enum, Ref, Type, json_text
from ..model.values import may_hold
from ..model.walk import arms, only_scalar
from .working import WorkingRevision

Place = tuple[str, str]


def find_versions(aligned: Sequence[WorkingRevision], config: Config) -> list[dict[Place, Version]]:
    """For each revision, its version fields by class and key."""
    values: dict[Place, dict[WorkingRevision, VersionValue]] = defaultdict(dict, _constants(aligned))
    for working in aligned:
        name, entries = working.revision.name, config.version_fields
        # A later entry for the same field overrides an earlier one.
        for index in {each.pointer: i for i, each in enumerate(entries) if each.covers(name, config.order)}.values():
            for place in _configured_places(working, config, index):
                values[place][working] = entries[index].value_at(name)
    return [
        {
            place: Version(own[working], _others(working, own), _listed(working, place, own))
            for place, own in values.items()
            if working in own
        }
        for working in aligned
    ]


def _constants(aligned: Sequence[WorkingRevision]) -> dict[Place, dict[WorkingRevision, VersionValue]]:
    """The fields that are called a version, and can hold one value at each revision but not the same one at all."""
    found: dict[Place, dict[WorkingRevision, set[tuple[VersionValue] | None]]] = defaultdict(dict)
    for working in aligned:
        for name, class_name in working.classes.items():
            for field in working.shape(name).fields:
                if "version" in field.key.lower():
                    only = only_scalar(working.revision.resolve(field.type))
                    found[class_name, field.key].setdefault(working, set()).add(only)
    constants = {
        place: {working: only[0] for working, (only, *more) in seen.items() if only and not more}
        for place, seen in found.items()
    }
    return {place: own for place, own in constants.items() if len(set(own.values())) > 1}


def _configured_places(working: WorkingRevision, config: Config, index: int) -> list[Place]:
    entry, revision = config.version_fields[index], working.revision
    types: list[Type] = [Ref(ROOT)]
    for key in JsonPointer(entry.pointer).parts:
        records = [name for each in types for name in working.records(each)]
        holders = [name for name in records if key in working.shape(name).by_key]
        if not holders:
            known = sorted({other for name in records for other in working.shape(name).by_key})
            mend = f"limit the entry with since and until, or correct it: {suggest(key, known)}"
            raise config.error(
                ("version_fields", index, "pointer"), f"{revision.name} has no field {entry.pointer}", mend
            )
        types = [working.shape(name).by_key[key].type for name in holders]
    value = entry.value_at(revision.name)
    places = [
        (working.classes[name], key)
        for name, type_ in zip(holders, types, strict=True)
        if may_hold(type_, value, revision.resolve)
    ]
    if not places:
        raise config.error(
            ("version_fields", index, "value"),
            f"{entry.pointer} cannot hold {json_text(value)} at {revision.name}",
            "correct the value, or add an entry for that revision with since and until",
        )
    return places


def _others(working: WorkingRevision, own: dict[WorkingRevision, VersionValue]) -> tuple[VersionValue, ...]:
    return tuple(dict.fromkeys(value for value in own.values() if value != own[working]))


def _listed(
    working: WorkingRevision, place: Place, own: dict[WorkingRevision, VersionValue]
) -> tuple[VersionValue, ...]:
    """The values of other revisions that this one names in an enum."""
    enums = [each for each in _arms_at(working, place) if isinstance(each, Enum)]
    return tuple(value for value in _others(working, own) if any(value in each.values for each in enums))


def _arms_at(working: WorkingRevision, place: Place) -> Iterator[Type]:
    resolve = working.revision.resolve
    for name, class_name in working.classes.items():
        if class_name == place[0] and (field := working.shape(name).by_key.get(place[1])):
            yield from map(resolve, arms(field.type, resolve, refined=True))
