"""The path from a definition of the schema to each inline record."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from ...model.revision import Definition
from ...model.types import Array, Object, Ref, Type
from ...model.walk import arms
from ...naming import ordinal
from .labels import labels


class Step(NamedTuple):
    """Where a record stands in the definition or record that holds it."""

    holder: str
    key: str = ""
    """Empty if the holder is a list, a map or a union."""
    members: tuple[str, ...] = ()
    """`Item` for each list that it is in, and `Value` for each map."""
    label: str = ""
    """What sets it apart from the other records of its union."""
    is_alone: bool = True
    """Whether no other record is an arm of the same union."""


def steps_to_records(definitions: Mapping[str, Definition]) -> dict[str, Step]:
    """A record that `allOf` has copied into other definitions belongs to the one where it is written."""
    found: dict[str, list[Step]] = defaultdict(list)
    for name, definition in definitions.items():
        for record, step in _inside(definition.type, Step(name), definitions):
            if record != name:
                found[record].append(step)

    def distance(record: str, step: Step) -> tuple[bool, bool, int]:
        is_elsewhere = definitions[step.holder].pointer != definitions[record].pointer
        return is_elsewhere, not record.startswith(step.holder), len(step.holder)

    return _without_cycles({name: sorted(steps, key=partial(distance, name)) for name, steps in found.items()})


def _without_cycles(options: Mapping[str, list[Step]]) -> dict[str, Step]:
    """Choose each record's first step, or a later one where records would otherwise be named after each other."""
    chosen: dict[str, Step] = {}

    def leads_out(step: Step) -> bool:
        return step.holder in chosen or step.holder not in options

    while waiting := [name for name in options if name not in chosen]:
        ready = [(name, options[name][0]) for name in waiting if leads_out(options[name][0])]
        ready = ready or [(name, step) for name in waiting for step in options[name] if leads_out(step)][:1]
        if not ready:
            break
        chosen.update(ready)
    return {name: chosen[name] for name in options if name in chosen}


def _inside(type_: Type, step: Step, definitions: Mapping[str, Definition]) -> Iterator[tuple[str, Step]]:
    def member(inner: Type, word: str) -> Iterator[tuple[str, Step]]:
        return _inside(inner, step._replace(members=(*step.members, word)), definitions)

    records: dict[str, Object] = {}
    has_named_record = False
    for arm in arms(type_, lambda each: each, refined=True):
        if isinstance(arm, Ref):
            target = definitions[arm.name]
            if target.origin == "inline" and isinstance(target.type, Object):
                records[arm.name] = target.type
            has_named_record |= target.origin == "schema" and target.is_class
        elif isinstance(arm, Array):
            for index, each in enumerate(arm.prefix):
                yield from member(each, f"{ordinal(index)}Item")
            yield from member(arm.items, "Item")
        elif isinstance(arm, Object):
            for field in arm.fields:
                yield from _inside(field.type, Step(step.holder, field.key or "empty"), definitions)
            for each in (*(pattern.type for pattern in arm.patterns), arm.extra):
                yield from member(each, "Value")
    is_alone = len(records) == 1 and not has_named_record
    for name, label in zip(records, labels(list(records.values()), definitions), strict=True):
        yield name, step if is_alone else step._replace(label=label, is_alone=False)
