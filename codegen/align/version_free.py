"""The version-free form of types: all that any revision allows, with classes in place of definitions."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from ..model.algebra import union
from ..model.merged import Alias, View
from ..model.types import ANYTHING, NOTHING, Array, Number, Object, Ref, String, Type
from ..model.walk import arms, kinds, parts

Use: TypeAlias = tuple[View, Type]


def _direct_arms(type_: Type) -> list[Type]:
    return arms(type_, lambda each: each)


def _merge(types: Iterable[Type]) -> Type:
    """Return the union of the types, with its lists merged into one list and its maps into one map."""
    members = _direct_arms(union(types))
    lists = [arm.items for arm in members if isinstance(arm, Array)]
    maps = [arm.extra for arm in members if isinstance(arm, Object)]
    others = [arm for arm in members if not isinstance(arm, Array | Object)]
    return union(others + ([Array(_merge(lists))] if lists else []) + ([Object(extra=_merge(maps))] if maps else []))


class VersionFreeTypes:
    def __init__(self, views: Sequence[View], classes: Iterable[str], own_records: Sequence[Mapping[str, str]]) -> None:
        """`own_records` has each view's definitions whose one record goes by the definition's name."""
        self._nullable: dict[tuple[str, Type], bool] = {}
        self._records = {view.revision.name: own for view, own in zip(views, own_records, strict=True)}
        taken = set(classes)
        uses: dict[str, list[View]] = defaultdict(list)
        stands_for: dict[tuple[str, str], Ref] = {}
        for view, own in reversed(list(zip(views, own_records, strict=True))):
            for name in view.revision.definitions.keys() - own.values():
                if name.isidentifier() and name not in taken:
                    uses[name].append(view)
                    stands_for[view.revision.name, name] = Ref(own.get(view.revision.origin(Ref(name)).name, name))

        def class_of(view: View, name: str) -> str | None:
            return view.class_of(stands_for[view.revision.name, name])

        # The newest revision that has a name decides what it is: an alias of a class, or a type that is not a record.
        self._named = {name for name, found in uses.items() if not class_of(found[0], name)}
        merged: dict[str, Type] = {}
        for name, found in uses.items():
            found[:] = [view for view in found if (name in self._named) != bool(class_of(view, name))]
            if owner := class_of(found[0], name):
                merged[name] = Ref(owner)
                continue
            merged[name] = _merge(
                self._convert(view, arm, False, ())
                for view in found
                for arm in arms(Ref(name), view.revision.resolve, refined=True)
                for arm in [arm if view.class_of(arm) else view.revision.resolve(arm)]
            )
        self._members = {name: set(_direct_arms(type_)) for name, type_ in merged.items()}
        self.aliases: Mapping[str, Alias] = {
            name: Alias(
                name,
                self._drop_covered_arms(merged[name]),
                tuple(view.revision.name for view in reversed(uses[name])),
                uses[name][0].revision.definitions[name].description,
            )
            for name in sorted(merged)
        }

    def of(self, uses: Iterable[Use], *, opaque: bool) -> Type:
        return self._drop_covered_arms(_merge(self._convert(view, type_, opaque, ()) for view, type_ in uses))

    def takes_null(self, view: View, type_: Type) -> bool:
        key = view.revision.name, type_
        if key not in self._nullable:
            self._nullable[key] = "null" in kinds(type_, view.revision.resolve)
        return self._nullable[key]

    def _convert(self, view: View, type_: Type, opaque: bool, inside: tuple[str, ...]) -> Type:
        def convert_all(inner: Iterable[Type]) -> Type:
            return _merge(self._convert(view, each, opaque, inside) for each in inner)

        match type_:
            case Ref(name):
                if class_name := view.class_of(type_):
                    return Object() if opaque else Ref(class_name)
                if view.revision.resolve(type_) == ANYTHING or name in inside:
                    return ANYTHING
                if name in self._named and not opaque and name not in self._records[view.revision.name]:
                    return type_
                return self._convert(view, view.revision.definitions[name].type, opaque, (*inside, name))
            case Number():
                return Number(integer=type_.integer)
            case String():
                return String()
            case Array():
                return Array(_or_anything(convert_all(parts(type_))))
            case Object():
                return Object(extra=ANYTHING if type_.fields else _or_anything(convert_all(parts(type_))))
        return convert_all(parts(type_)) if parts(type_) else type_

    def _drop_covered_arms(self, type_: Type) -> Type:
        """Remove the arms that are already part of an alias in the same union."""
        members = _direct_arms(type_)
        covers = [self._members[arm.name] for arm in members if isinstance(arm, Ref) and arm.name in self._members]
        return union(
            Array(self._drop_covered_arms(arm.items))
            if isinstance(arm, Array)
            else Object(extra=self._drop_covered_arms(arm.extra))
            if isinstance(arm, Object)
            else arm
            for arm in members
            if not any(arm in each for each in covers)
        )


def _or_anything(type_: Type) -> Type:
    """An empty container still needs a type for its members."""
    return ANYTHING if type_ == NOTHING else type_
