"""A revision while it is aligned."""

from dataclasses import dataclass, field, replace
from typing import Any

from ..model.revision import Definition, Revision
from ..model.types import Object, Ref, Type
from ..model.walk import arms, constants, parts


@dataclass(eq=False)
class Draft:
    """`revision.definitions` is `definitions`, which changes."""

    original: Revision
    revision: Revision
    definitions: dict[str, Definition]
    classes: dict[str, str] = field(default_factory=dict)
    _records: dict[Type, list[str]] = field(default_factory=dict)
    _held: dict[Type, frozenset[str]] = field(default_factory=dict)
    _constants: dict[str, dict[str, Any]] = field(default_factory=dict)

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

    def constants(self, name: str) -> dict[str, Any]:
        if name not in self._constants:
            self._constants[name] = constants(self.shape(name), self.revision.resolve)
        return self._constants[name]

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
            seen, todo, found = {type_}, [type_], set()
            for each in todo:
                if isinstance(each, Ref) and each.name in self.classes:
                    found.add(self.classes[each.name])
                    continue
                fresh = {*([self.definitions[each.name].type] if isinstance(each, Ref) else parts(each))} - seen
                seen |= fresh
                todo += fresh
            self._held[type_] = frozenset(found)
        return self._held[type_]
