"""A revision while it is aligned."""

from dataclasses import dataclass, field, replace

from ..model.matching import Arm
from ..model.revision import Definition, Revision
from ..model.types import Object, Ref, Type
from ..model.walk import arms, parts, reachable


@dataclass(eq=False)
class Draft:
    """`revision.definitions` is `definitions`, which changes."""

    original: Revision
    revision: Revision
    definitions: dict[str, Definition]
    classes: dict[str, str] = field(default_factory=dict)
    _records: dict[Type, list[str]] = field(default_factory=dict)
    _held: dict[Type, frozenset[str]] = field(default_factory=dict)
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
        """The records that a value of the type may itself be."""
        if type_ not in self._records:
            named = (arm for arm in arms(type_, self.revision.resolve, refined=True) if isinstance(arm, Ref))
            found = (each.name for each in map(self.revision.origin, named) if each.is_class)
            self._records[type_] = list(dict.fromkeys(found))
        return self._records[type_]

    def held(self, type_: Type) -> frozenset[str]:
        """Once aligned, the classes that a value of the type may be, or hold in its lists and maps."""
        if type_ not in self._held:
            found = reachable([type_], self._inside)
            self._held[type_] = frozenset(
                self.classes[e.name] for e in found if isinstance(e, Ref) and e.name in self.classes
            )
        return self._held[type_]

    def _inside(self, type_: Type) -> tuple[Type, ...]:
        if isinstance(type_, Ref):
            return () if type_.name in self.classes else (self.definitions[type_.name].type,)
        return parts(type_)
