"""Methods, types and fields against revisions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, TypeAlias

from ..diff.describe import describe, display_name, show
from ..model.merged import Alias, Class, Model, View
from ..model.revision import Revision
from ..model.types import Enum, Object, Ref, Union
from ..model.walk import arms

State: TypeAlias = Literal["present", "required", "optional", "later", "retired"]
Fact: TypeAlias = tuple[State, str] | None
"""What one revision has, if anything."""


@dataclass(frozen=True)
class Cell:
    """A run of revisions that agree."""

    state: State
    text: str
    span: int


@dataclass(frozen=True)
class Row:
    name: str
    cells: tuple[Cell, ...]
    note: str = ""
    description: str = ""
    rows: tuple["Row", ...] = ()
    """A type's fields, values or arms."""


def _cells(facts: Sequence[Fact]) -> tuple[Cell, ...]:
    last = max((index for index, fact in enumerate(facts) if fact), default=0)
    first = next((index for index, fact in enumerate(facts) if fact), last)
    filled: Iterable[tuple[State, str]] = (
        fact or (("later", "not yet") if index < first else ("retired", "removed")) for index, fact in enumerate(facts)
    )
    return tuple(Cell(state, text, len(list(run))) for (state, text), run in groupby(filled))


def method_rows(revisions: Sequence[Revision]) -> list[Row]:
    methods = [{method.name: method for method in revision.methods} for revision in revisions]
    kinds = {name: method.kind for each in methods for name, method in each.items()}
    rows = [
        Row(
            name,
            _cells([("present", ", ".join(each[name].senders)) if name in each else None for each in methods]),
            kind,
        )
        for name, kind in sorted(kinds.items())
    ]
    batches: list[Fact] = [
        ("present", "allowed") if each.envelope and each.envelope.min_batch is not None else None for each in revisions
    ]
    return [*rows, Row("batches", _cells(batches), "framing")] if any(batches) else rows


def type_rows(model: Model) -> list[Row]:
    records = [_records(revision, view) for revision, view in zip(model.revisions, model.views, strict=True)]
    rows = [_class_row(each, model, [found.get(each.name) for found in records]) for each in model.classes.values()]
    rows += (row for alias in model.aliases.values() if (row := _alias_row(alias, model)))
    return sorted(rows, key=lambda row: row.name.lower())


def _records(revision: Revision, view: View) -> dict[str, tuple[str, Object]]:
    """Return each class's name and shape in a revision. A frame is preferred, as it has more fields."""
    found: dict[str, tuple[str, Object]] = {}
    for name, class_name in view.classes.items():
        shape = revision.resolve(Ref(name)) if name in revision.definitions else Object()
        if isinstance(shape, Object) and (
            class_name not in found or len(shape.fields) > len(found[class_name][1].fields)
        ):
            named = name in revision.definitions and revision.definitions[name].origin == "schema"
            found[class_name] = display_name(name, revision) if named else "", shape
    return found


def _class_row(class_: Class, model: Model, records: list[tuple[str, Object] | None]) -> Row:
    def facts(key: str) -> Iterator[Fact]:
        for revision, view, record in zip(model.revisions, model.views, records, strict=True):
            field = record[1].by_key.get(key) if record else None
            if field is None:
                yield None
            else:
                yield "required" if field.required else "optional", describe(field.type, revision, view.classes)

    fields = (
        Row(each.key, _cells(found), description=each.description)
        for each in class_.attributes
        if any(found := list(facts(each.key)))
    )
    names: list[Fact] = [
        record and ("present", f"as {record[0]}" if record[0] not in ("", class_.name) else "") for record in records
    ]
    return Row(class_.name, _cells(names), description=class_.description, rows=tuple(fields))


def _alias_row(alias: Alias, model: Model) -> Row | None:
    """Return None for an alias of a class, since the class has its own row."""
    facts: list[Fact] = []
    members: list[list[str]] = []
    for revision, view in zip(model.revisions, model.views, strict=True):
        members.append([])
        if alias.name not in revision.definitions or view.class_of(Ref(alias.name)):
            facts.append(None)
            continue
        shape = revision.resolve(Ref(alias.name))
        for arm in arms(shape, revision.resolve, refined=True) if isinstance(shape, Union | Enum) else ():
            members[-1] += map(show, arm.values) if isinstance(arm, Enum) else [describe(arm, revision, view.classes)]
        facts.append(("present", "one of" if members[-1] else describe(shape, revision, view.classes)))
    sets = list(map(set, members))
    rows = tuple(
        Row(name, _cells([("optional", "") if name in each else None for each in sets]))
        for name in dict.fromkeys(name for each in members for name in each)
    )
    return Row(alias.name, _cells(facts), description=alias.description, rows=rows) if any(facts) else None
