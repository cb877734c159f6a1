"""Which entry of the page a definition, or a place in one, belongs to."""

from collections.abc import Iterable
from typing import NamedTuple

from jsonpointer import JsonPointer

from ..diff.describe import describe
from ..model.merged import Model, View
from ..model.revision import spellings
from ..model.types import Array, Null, Object, Ref, Type, Union
from ..model.walk import arms, rebuild

Text = tuple[str, ...]
"""Words and the names of types, in turn: `("array of ", "Tool", "")`."""

# A description has no such character of its own: names are identifiers, and values are written as JSON.
_MARK = "\0"


class Target(NamedTuple):
    type: str
    field: str | None = None


class Links:
    """The links out of one revision."""

    def __init__(self, model: Model, view: View) -> None:
        self._revision = view.revision
        self._spellings = spellings(view.revision.definitions.values())
        self._entries = {
            name: entry
            for name in view.revision.definitions
            if (entry := view.class_of(Ref(name)) or (name if name in model.aliases else None))
        }
        # Aligning gives a class to a bare object, if another revision declares its fields. The schema names no type.
        self._marked = {
            name: "object" if name == f"object as {entry}" else f"{_MARK}{entry}{_MARK}"
            for name, entry in self._entries.items()
        }

    def text(self, type_: Type) -> Text:
        return tuple(self._describe(type_).split(_MARK))

    def _describe(self, type_: Type) -> str:
        return describe(self._sorted(type_), self._revision, self._marked, whole=True)

    def _sorted(self, type_: Type) -> Type:
        """Put arms in one order, with `null` last, so that revisions which only reorder them read the same."""

        def order(arm: Type) -> tuple[bool, bool, str]:
            return arm == Null(), isinstance(arm, Array | Object), self._describe(arm)

        match rebuild(type_, self._sorted):
            case Union(options):
                return Union(tuple(sorted(options, key=order)))
            case other:
                return other

    def text_of_names(self, names: Iterable[str]) -> Text:
        """Describe a choice of definitions, each named as the schema spells it or as it is generated."""
        return self.text(Union(tuple(Ref(self._spellings.get(name, name)) for name in names)))

    def target(self, type_name: str, pointer: str = "") -> Target | None:
        """Return the field that a change's path leads to, or the type if the path is empty. None if there is none."""
        name = self._spellings.get(type_name)
        if name not in self._entries:
            return None
        found = [(Target(self._entries[name]), self._arms(Ref(self._revision.framed(name))))]
        for step in JsonPointer(pointer).parts:
            found = [each for target, types in found for type_ in types if (each := self._step(target, type_, step))]
            # Several arms may lead to one type, which must be followed only once.
            found = list({tuple(types): (target, types) for target, types in reversed(found)}.values())[::-1]
        return found[0][0] if found else None

    def _arms(self, type_: Type) -> list[Type]:
        return arms(type_, self._revision.resolve, refined=True)

    def _step(self, target: Target, type_: Type, step: str) -> tuple[Target, list[Type]] | None:
        match self._revision.resolve(type_):
            case Object(by_key=fields) if step in fields:
                entry = self._entries.get(type_.name) if isinstance(type_, Ref) else None
                return Target(entry, step) if entry else target, self._arms(fields[step].type)
            case Object(extra=inner) | Array(items=inner) if step == "*":
                return target, self._arms(inner)
        return None
