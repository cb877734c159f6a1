"""The version-free form of types: all that any revision allows, with classes in place of definitions."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from ..model.algebra import union
from ..model.merged import Alias, View
from ..model.types import ANYTHING, NOTHING, Array, Number, Object, Ref, String, Type
from ..model.walk import arms, kinds, parts

Use: TypeAlias = tuple[View, Type]


def _flat(type_: Type) -> list[Type]:
    return arms(type_, lambda each: each)


def _merge(types: Iterable[Type]) -> Type:
    """A union with one list and one map at most."""
    members = _flat(union(types))
    lists = [arm.items for arm in members if isinstance(arm, Array)]
    maps = [arm.extra for arm in members if isinstance(arm, Object)]
    others = [arm for arm in members if not isinstance(arm, Array | Object)]
    return union(others + ([Array(_merge(lists))] if lists else []) + ([Object(extra=_merge(maps))] if maps else []))


class FreeTypes:
    def __init__(self, views: Sequence[View], classes: Iterable[str]) -> None:
        self._nullable: dict[tuple[str, Type], bool] = {}
        taken = set(classes)
        uses: dict[str, list[View]] = defaultdict(list)
        for view in reversed(views):
            for name in view.revision.definitions:
                if name.isidentifier() and name not in taken:
                    uses[name].append(view)
        # A name keeps its newest meaning: a record's former name, or a type that is no record.
        self._named = {name for name, found in uses.items() if not found[0].class_of(Ref(name))}
        merged = {}
        for name, found in uses.items():
            found[:] = [view for view in found if (name in self._named) != bool(view.class_of(Ref(name)))]
            merged[name] = _merge(
                self._free(view, arm, False, ())
                for view in (found if name in self._named else found[:1])
                for arm in arms(Ref(name), view.revision.resolve, refined=True)
                for arm in [arm if view.class_of(arm) else view.revision.resolve(arm)]
            )
        self._members = {name: set(_flat(type_)) for name, type_ in merged.items()}
        self.aliases: Mapping[str, Alias] = {
            name: Alias(
                name,
                self._tidy(merged[name]),
                tuple(view.revision.name for view in reversed(uses[name])),
                uses[name][0].revision.definitions[name].description,
            )
            for name in sorted(merged)
        }

    def of(self, uses: Iterable[Use], *, opaque: bool) -> Type:
        return self._tidy(_merge(self._free(view, type_, opaque, ()) for view, type_ in uses))

    def takes_null(self, view: View, type_: Type) -> bool:
        key = view.revision.name, type_
        if key not in self._nullable:
            self._nullable[key] = "null" in kinds(type_, view.revision.resolve)
        return self._nullable[key]

    def _free(self, view: View, type_: Type, opaque: bool, inside: tuple[str, ...]) -> Type:
        def free(inner: Iterable[Type]) -> Type:
            return _merge(self._free(view, each, opaque, inside) for each in inner)

        match type_:
            case Ref(name):
                if class_name := view.class_of(type_):
                    return Object() if opaque else Ref(class_name)
                if view.revision.resolve(type_) == ANYTHING or name in inside:
                    return ANYTHING
                if name in self._named and not opaque:
                    return type_
                return self._free(view, view.revision.definitions[name].type, opaque, (*inside, name))
            case Number():
                return Number(integer=type_.integer)
            case String():
                return String()
            case Array():
                return Array(_or_anything(free(parts(type_))))
            case Object():
                return Object(extra=ANYTHING if type_.fields else _or_anything(free(parts(type_))))
        return free(parts(type_)) if parts(type_) else type_

    def _tidy(self, type_: Type) -> Type:
        """Leave out the arms that an alias beside them already has."""
        members = _flat(type_)
        covers = [self._members[arm.name] for arm in members if isinstance(arm, Ref) and arm.name in self._members]
        return union(
            Array(self._tidy(arm.items))
            if isinstance(arm, Array)
            else Object(extra=self._tidy(arm.extra))
            if isinstance(arm, Object)
            else arm
            for arm in members
            if not any(arm in each for each in covers)
        )


def _or_anything(type_: Type) -> Type:
    """An empty container still needs a type for its members."""
    return ANYTHING if type_ == NOTHING else type_
