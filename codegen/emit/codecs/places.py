"""Naming each type of a revision after its place, for the names of its functions."""

from collections.abc import Iterator

from ...model.merged import View
from ...model.types import (
    ANYTHING,
    Also,
    Array,
    ExactlyOne,
    If,
    Not,
    Number,
    Object,
    Ref,
    Refined,
    Rule,
    Type,
    Unevaluated,
    Union,
)
from ...model.walk import UNCONSTRAINED
from ...naming import snake

_SIMPLE: dict[Type, str] = {type_: kind for kind, type_ in UNCONSTRAINED.items()}
_SIMPLE |= {ANYTHING: "value", Number(integer=True): "integer", Number(integer=True, no_fraction=True): "integer"}


class Places:
    def __init__(self, view: View) -> None:
        self._view = view
        self._names: dict[Type, str] = {}
        # A level at a time, so that a type which stands in several places takes the shortest path.
        level = [(self.name(Ref(name)), each.type) for name, each in view.revision.definitions.items()]
        while level:
            new = {type_: name for name, type_ in reversed(level) if type_ not in self._names}
            self._names |= new
            level = [(f"{name}_{word}", part) for type_, name in reversed(new.items()) for word, part in _parts(type_)]

    def add(self, type_: Type, name: str) -> Type:
        """Name a type that is derived from those of the schema, and return it."""
        self._names.setdefault(type_, name)
        return type_

    def name(self, type_: Type) -> str:
        return self._self_evident_name(type_) or self._names.get(type_) or type(type_).__name__.lower()

    def _self_evident_name(self, type_: Type) -> str | None:
        """Simple types, and plain lists and maps of them, are shared by many places and named for what they are."""
        match type_:
            case Ref(name):
                is_frame = self._view.revision.definitions[name].origin == "frame"
                return snake(self._view.class_of(type_) or name) + ("_frame" if is_frame else "")
            case _ if type_ in _SIMPLE:
                return _SIMPLE[type_]
            case Array(items) if type_ == Array(items) and (inner := self._self_evident_name(items)):
                return f"list_of_{inner}"
            case Object(extra=extra) if type_ == Object(extra=extra) and (inner := self._self_evident_name(extra)):
                return f"map_of_{inner}"
        return None


def _parts(type_: Type) -> Iterator[tuple[str, Type]]:
    """The types directly inside one, each with a word for its place."""
    match type_:
        case Array():
            yield "item", type_.items
            yield from _numbered("item", type_.prefix)
            yield from (("contains", each.type) for each in type_.contains)
        case Object():
            yield from ((snake(each.key) or "empty", each.type) for each in type_.fields)
            yield from _numbered("pattern", tuple(each.type for each in type_.patterns))
            yield from (("value", type_.extra), ("key", type_.keys))
        case Union(arms):
            yield from _numbered("arm", arms)
        case Refined(base):
            yield "base", base
    for rule in type_.rules if isinstance(type_, Object | Refined) else ():
        yield from _rule_parts(rule)


def _rule_parts(rule: Rule) -> Iterator[tuple[str, Type]]:
    match rule:
        case Also(type_):
            yield "all_of", type_
        case Not(type_):
            yield "not", type_
        case ExactlyOne(arms):
            yield from _numbered("one_of", arms)
        case If(condition, then, otherwise):
            yield from (("if", condition), ("then", then), ("else", otherwise))
        case Unevaluated(_, type_, covers):
            yield "unevaluated", type_
            yield from _numbered("evaluated", tuple(each for cover in covers for each in cover.when + cover.contains))


def _numbered(word: str, types: tuple[Type, ...]) -> Iterator[tuple[str, Type]]:
    return ((f"{word}{number}" if types[1:] else word, each) for number, each in enumerate(types, 1))
