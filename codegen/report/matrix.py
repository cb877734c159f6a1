"""Methods, types and fields against revisions."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import Literal, TypeAlias

from ..diff.describe import display_name
from ..diff.frames import carriers
from ..model.merged import Alias, Class, Model, View
from ..model.revision import Method, Revision
from ..model.types import Enum, Field, Object, Ref, Type
from ..model.walk import arms
from .links import Links, Text

State: TypeAlias = Literal["present", "required", "optional", "inside", "later", "retired"]
Fact: TypeAlias = tuple[State, Text] | None
"""What one revision has, if anything."""


@dataclass(frozen=True)
class Cell:
    """A run of revisions that agree."""

    state: State
    text: Text
    span: int


@dataclass(frozen=True)
class Row:
    name: str
    cells: tuple[Cell, ...]
    kind: str = ""
    description: str = ""
    synonyms: tuple[str, ...] = ()
    """A type's names in the schemas, or a field's Python attribute. A type with none has no name but ours."""
    rows: tuple["Row", ...] = ()
    """A type's fields, values or arms, or a method's message and results."""


def _cells(facts: Sequence[Fact], rows: Iterable[Row] = ()) -> tuple[Cell, ...]:
    """A new cell also starts wherever one does in `rows`, so that a type's row shows when its members changed."""
    first = next((index for index, fact in enumerate(facts) if fact), 0)
    filled: Iterable[tuple[State, Text]] = (
        fact or ("later" if index < first else "retired", ()) for index, fact in enumerate(facts)
    )
    starts = sorted({start for row in rows for start in accumulate(cell.span for cell in row.cells)})
    runs = groupby((bisect_right(starts, index), *fact) for index, fact in enumerate(filled))
    return tuple(Cell(state, text, len(list(run))) for (_, state, text), run in runs)


def method_rows(model: Model, links: Sequence[Links]) -> list[Row]:
    methods = [{method.name: method for method in revision.methods} for revision in model.revisions]
    newest = {name: method for each in methods for name, method in each.items()}
    rows = [_method_row(newest[name], [each.get(name) for each in methods], model, links) for name in sorted(newest)]
    batches: list[Fact] = [
        ("present", ("allowed",)) if each.envelope and each.envelope.min_batch is not None else None
        for each in model.revisions
    ]
    return [*rows, Row("batches", _cells(batches), "framing")] if any(batches) else rows


def _method_row(method: Method, found: list[Method | None], model: Model, links: Sequence[Links]) -> Row:
    senders: list[Fact] = []
    messages: list[Fact] = []
    results: list[Fact] = []
    for each, revision, own in zip(found, model.revisions, links, strict=True):
        if each:
            senders.append(("present", (", ".join(each.senders),)))
            messages.append(("present", own.text_of_names([each.message])))
            results.append(("present", own.text_of_names(each.results)) if each.results else None)
        else:
            inside = carriers(revision, method)
            senders.append(("inside", own.text_of_names(inside)) if inside else None)
            messages.append(senders[-1])
            results.append(("present", ("no response of its own",)) if inside and method.results else None)
    rows = (Row(name, _cells(facts)) for name, facts in (("message", messages), ("answered by", results)) if any(facts))
    return Row(method.name, _cells(senders), method.kind, rows=tuple(rows))


@dataclass(frozen=True)
class _Record:
    """A class at one revision."""

    source_name: str
    fields: dict[str, Field]


def type_rows(model: Model, links: Sequence[Links]) -> list[Row]:
    records = [_records(revision, view) for revision, view in zip(model.revisions, model.views, strict=True)]
    rows = [_class_row(each, [found.get(each.name) for found in records], links) for each in model.classes.values()]
    rows += (row for alias in model.aliases.values() if (row := _alias_row(alias, model, links)))
    return sorted(rows, key=lambda row: row.name.lower())


def _records(revision: Revision, view: View) -> dict[str, _Record]:
    """Return each class of a revision. A frame is preferred, as it has more fields."""
    found: dict[str, _Record] = {}
    for name, class_name in view.classes.items():
        shape = view.revision.resolve(Ref(name))
        if isinstance(shape, Object) and (class_name not in found or len(shape.fields) > len(found[class_name].fields)):
            # The config's `only` narrows a field to an enum for the codec. The page shows what the schema says.
            declared = revision.resolve(Ref(name)) if name in revision.definitions else shape
            plain = declared.by_key if isinstance(declared, Object) else {}
            fields = {
                key: plain.get(key, field) if isinstance(field.type, Enum) else field
                for key, field in shape.by_key.items()
            }
            definitions = view.revision.definitions
            named = definitions[definitions[name].base or name].origin == "schema"
            found[class_name] = _Record(display_name(name, view.revision) if named else "", fields)
    return found


def _class_row(class_: Class, records: list[_Record | None], links: Sequence[Links]) -> Row:
    def facts(key: str) -> Iterator[Fact]:
        for record, own in zip(records, links, strict=True):
            field = record.fields.get(key) if record else None
            yield ("required" if field.required else "optional", own.text(field.type)) if field else None

    def presence(record: _Record) -> Fact:
        size = _counted(len(record.fields), "field")
        return "present", (f"{size}, as {record.source_name}" if names[1:] and record.source_name else size,)

    fields = tuple(
        Row(each.key, _cells(found), "field", each.description, (each.name,))
        for each in class_.attributes
        if any(found := list(facts(each.key)))
    )
    names = tuple(dict.fromkeys(record.source_name for record in records if record and record.source_name))
    cells = _cells([presence(record) if record else None for record in records], fields)
    return Row(class_.name, cells, "object", class_.description, names, fields)


def _alias_row(alias: Alias, model: Model, links: Sequence[Links]) -> Row | None:
    """Return None for an alias of a class, since the class has its own row."""
    facts: list[Fact] = []
    members: list[dict[Text, None]] = []
    names: dict[str, None] = {}
    for view, own in zip(model.views, links, strict=True):
        revision = view.revision
        members.append({})
        if alias.name not in revision.definitions or view.class_of(Ref(alias.name)):
            facts.append(None)
            continue
        names[display_name(alias.name, revision)] = None
        shape = revision.resolve(Ref(alias.name))
        options = _options(shape, revision)
        if len(options) > 1 or any(isinstance(each, Enum) for each in options):
            members[-1] = dict.fromkeys(map(own.text, options))
        facts.append(("present", (_counted(len(members[-1]), "option"),) if members[-1] else own.text(shape)))
    rows = tuple(
        Row("".join(text), _cells([("present", text) if text in each else None for each in members]), "option")
        for text in dict.fromkeys(text for each in members for text in each)
    )
    return Row(alias.name, _cells(facts, rows), "alias", alias.description, tuple(names), rows) if any(facts) else None


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def _options(shape: Type, revision: Revision) -> list[Type]:
    """Return the arms of a type, with an arm for each value of an enum."""
    return [
        option
        for arm in arms(shape, revision.resolve, refined=True)
        for option in ([Enum((text,)) for text in arm.texts] if isinstance(arm, Enum) else [arm])
    ]
