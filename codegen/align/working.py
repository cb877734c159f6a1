"""A working copy of a revision, which aligning changes."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from ..model.matching import Arm
from ..model.merged import Cases
from ..model.revision import Definition, Revision
from ..model.types import ANYTHING, Field, Object, Ref, Refined, Type, Union
from ..model.walk import arms, kinds, parts, reachable


@dataclass(eq=False)
class WorkingRevision:
    """`revision.definitions` is the same dict as `definitions`, so it shows every change made here."""

    original: Revision
    revision: Revision
    definitions: dict[str, Definition]
    conditional: dict[str, Cases]
    """By record, the fields that only its rules declare."""
    classes: dict[str, str] = field(default_factory=dict)
    _records: dict[Type, list[str]] = field(default_factory=dict)
    _classes_in: dict[Type, frozenset[str]] = field(default_factory=dict)
    arms: dict[str, Arm] = field(default_factory=dict)
    _copied: dict[str, Object] = field(default_factory=dict)

    def shape(self, name: str) -> Object:
        return self.revision.shape(name)

    def retype(self, name: str, type_: Type) -> None:
        definition = self.definitions[name]
        if type_ != definition.type:
            self.definitions[name] = replace(definition, type=type_)
            if not (definition.is_class and self.definitions[name].is_class):
                self._records.clear()

    def add_copy(self, name: str, shape: Object, class_name: str) -> str:
        """Define a copy of a record, or of a part of its values, that is of another class. Return the copy's name."""
        source = name.partition(" ")[0]
        copy = f"{source} as {class_name}"
        while self._copied.setdefault(copy, shape) != shape:
            copy += " too"
        if copy not in self.definitions:
            self.definitions[copy] = replace(self.definitions[source], name=copy, type=shape, origin="inline", tags="")
            self.conditional[copy] = self.conditional.get(source, {})
        return copy

    def original_shape(self, name: str) -> Object:
        """A record as it was before its fields were aligned."""
        return self._copied.get(name) or self.original.shape(name)

    @cached_property
    def own_records(self) -> dict[str, str]:
        """The definitions that are one record written in place, and otherwise only null or other JSON types.

        Each is given with that record, whose class takes the definition's name.
        """
        found = {}
        for name, definition in self.original.definitions.items():
            if isinstance(definition.type, Union | Refined) and definition.origin == "schema":
                resolve = self.original.resolve
                objects = [
                    arm
                    for arm in arms(definition.type, lambda each: each, refined=True)
                    if "object" in kinds(arm, resolve)
                ]
                if len(objects) == 1 and isinstance(objects[0], Ref):
                    record = self.original.definitions[objects[0].name]
                    is_own = record.origin == "inline" and record.pointer == definition.pointer
                    if is_own and record.is_class and not record.renamed:
                        found[name] = record.name
        return found

    def arm(self, name: str) -> Arm:
        if name not in self.arms:
            shape, conditional = self.original_shape(name), self.conditional.get(name, ())
            fields = (Field(each.key, ANYTHING) if each.key in conditional else each for each in shape.fields)
            self.arms[name] = Arm.of(replace(shape, fields=tuple(fields)), self.revision.resolve)
        return self.arms[name]

    def records(self, type_: Type) -> list[str]:
        """Return the names of the records among a type's arms."""
        if type_ not in self._records:
            named = (arm for arm in arms(type_, self.revision.resolve, refined=True) if isinstance(arm, Ref))
            found = (
                each.name for each in map(self.revision.origin, named) if each.is_class or each.name in self.classes
            )
            self._records[type_] = list(dict.fromkeys(found))
        return self._records[type_]

    def classes_in(self, type_: Type) -> frozenset[str]:
        """Return the classes that a value of the type may be, or hold in lists and maps. Call it after aligning."""
        if type_ not in self._classes_in:
            found = reachable([type_], self._inside)
            self._classes_in[type_] = frozenset(
                self.classes[e.name] for e in found if isinstance(e, Ref) and e.name in self.classes
            )
        return self._classes_in[type_]

    def _inside(self, type_: Type) -> tuple[Type, ...]:
        if isinstance(type_, Ref):
            return () if type_.name in self.classes else (self.definitions[type_.name].type,)
        return parts(type_)
