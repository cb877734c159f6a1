"""A working copy of a revision, which aligning changes."""

from dataclasses import dataclass, field, replace

from ..model.matching import Arm
from ..model.revision import Definition, Revision
from ..model.types import Object, Ref, Type
from ..model.walk import arms, parts, reachable


@dataclass(eq=False)
class WorkingRevision:
    """`revision.definitions` is the same dict as `definitions`, so it shows every change made here."""

    original: Revision
    revision: Revision
    definitions: dict[str, Definition]
    classes: dict[str, str] = field(default_factory=dict)
    _records: dict[Type, list[str]] = field(default_factory=dict)
    _classes_in: dict[Type, frozenset[str]] = field(default_factory=dict)
    _arms: dict[str, Arm] = field(default_factory=dict)

    def shape(self, name: str) -> Object:
        shape = self.definitions[name].type
        assert isinstance(shape, Object)
        return shape

    def retype(self, name: str, type_: Type) -> None:
        definition = self.definitions[name]
        if type_ != definition.type:
            self.definitions[name] = replace(definition, type=type_)
            if not definition.is_class:
                self._records.clear()

    def arm(self, name: str) -> Arm:
        if name not in self._arms:
            self._arms[name] = Arm.of(self.shape(name), self.revision.resolve)
        return self._arms[name]

    def records(self, type_: Type) -> list[str]:
        """Return the names of the records among a type's arms."""
        if type_ not in self._records:
            named = (arm for arm in arms(type_, self.revision.resolve, refined=True) if isinstance(arm, Ref))
            found = (each.name for each in map(self.revision.origin, named) if each.is_class)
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
