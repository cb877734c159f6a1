"""A revision as the lines of the lock. Revisions that agree on a line share it."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, TypeAlias

from ..model.revision import Definition, Envelope, Method, Revision
from ..model.types import Field, Object
from .records import from_record, to_record

Line: TypeAlias = dict[str, Any]
Entries: TypeAlias = dict[str, list[Line]]


@dataclasses.dataclass(frozen=True)
class Lines:
    head: Line
    """The line that describes the revision itself: its name and its envelope."""
    methods: Entries = dataclasses.field(default_factory=lambda: defaultdict(list))
    types: Entries = dataclasses.field(default_factory=lambda: defaultdict(list))
    """For each type, its own line and then one for each field."""


def to_lines(revision: Revision) -> Lines:
    containers = Counter(each.pointer.rpartition("/")[0] for each in revision.definitions.values())
    container = max(sorted(containers), key=containers.__getitem__, default="")
    lines = Lines({"name": revision.name, "definitions": container})
    if revision.envelope:
        lines.head["envelope"] = to_record(revision.envelope)
    if revision.openapi:
        lines.head["openapi"] = revision.openapi
    if revision.annotated:
        lines.head["annotated"] = True
    for method in revision.methods:
        record = to_record(method)
        lines.methods[record.pop("name")].append(record)
    ordered = _in_order(revision.methods)
    if ordered != list(revision.methods):
        lines.head["method_order"] = [ordered.index(each) for each in revision.methods]
    for name, definition in revision.definitions.items():
        lines.types[name] = _definition_lines(definition, container)
    return lines


def from_lines(lines: Lines) -> Revision:
    head = lines.head
    methods = _in_order(
        from_record(Method, {"name": name, **line}) for name, entry in lines.methods.items() for line in entry
    )
    return Revision(
        head["name"],
        {name: _definition(name, lines.types[name], head["definitions"]) for name in sorted(lines.types)},
        tuple(methods[index] for index in head.get("method_order", range(len(methods)))),
        from_record(Envelope, head["envelope"]) if "envelope" in head else None,
        openapi=head.get("openapi", ""),
        annotated=head.get("annotated", False),
    )


def _in_order(methods: Iterable[Method]) -> list[Method]:
    return sorted(methods, key=lambda each: (each.name, each.kind, each.senders, each.message, each.results))


def _definition_lines(definition: Definition, container: str) -> list[Line]:
    shape = definition.type
    fields: tuple[Field, ...] = ()
    if isinstance(shape, Object) and list(shape.by_key) == sorted(shape.by_key):
        fields, shape = shape.fields, dataclasses.replace(shape, fields=())
    own = to_record(dataclasses.replace(definition, type=shape))
    del own["name"]
    # Store the pointer relative to the container, so that a move from `definitions` to `$defs` changes one line.
    own["pointer"] = definition.pointer
    if definition.pointer.startswith(f"{container}/"):
        own["at"] = own.pop("pointer").removeprefix(f"{container}/")
    own["source_name"] = definition.source_name
    implied = _implied(definition.name, definition.origin)
    own = {key: value for key, value in own.items() if key not in implied or implied[key] != value}
    return [own, *map(to_record, fields)]


def _definition(name: str, lines: list[Line], container: str) -> Definition:
    [own] = (line for line in lines if "key" not in line)
    record = {"name": name, **_implied(name, own.get("origin", "schema")), **own}
    record.setdefault("pointer", f"{container}/{record.pop('at')}")
    definition: Definition = from_record(Definition, record)
    fields = sorted((from_record(Field, line) for line in lines if "key" in line), key=lambda each: each.key)
    if fields and isinstance(definition.type, Object):
        return dataclasses.replace(definition, type=dataclasses.replace(definition.type, fields=tuple(fields)))
    return definition


def _implied(name: str, origin: str) -> Line:
    return {"at": name, "source_name": name if origin == "schema" else ""}
