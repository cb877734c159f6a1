"""Looking into types, and rebuilding them."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeAlias, TypeVar

from .types import (
    Also,
    Anything,
    Array,
    Boolean,
    Enum,
    ExactlyOne,
    If,
    Kind,
    Not,
    Nothing,
    Null,
    Number,
    Object,
    Ref,
    Refined,
    Rule,
    String,
    Type,
    Unevaluated,
    Union,
)

_Node = TypeVar("_Node", bound=Hashable)
Resolve: TypeAlias = Callable[[Type], Type]

UNCONSTRAINED: dict[Kind, Type] = {
    "null": Null(),
    "boolean": Boolean(),
    "number": Number(),
    "string": String(),
    "array": Array(),
    "object": Object(),
}
KIND_OF_TYPE = {type(type_): kind for kind, type_ in UNCONSTRAINED.items()}
_KIND_OF_VALUE: dict[type, Kind] = {
    type(None): "null",
    bool: "boolean",
    int: "number",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
}


def kind_of(value: object) -> Kind:
    return _KIND_OF_VALUE[type(value)]


def kinds(type_: Type, resolve: Resolve) -> frozenset[Kind]:
    """The kinds that a value of the type may have. Rules are not consulted, so some may be impossible."""
    match shape := resolve(type_):
        case Anything() | Ref():
            return frozenset(UNCONSTRAINED)
        case Nothing():
            return frozenset()
        case Enum():
            return frozenset(map(kind_of, shape.values))
        case Union(members):
            return frozenset(kind for arm in members for kind in kinds(arm, resolve))
        case Refined(base):
            return kinds(base, resolve)
    return frozenset({KIND_OF_TYPE[type(shape)]})


def takes_every_kind(type_: Type, resolve: Resolve) -> bool:
    """Whether the schema says nothing of a value's JSON type, and so allows `null` without naming it."""
    return kinds(type_, resolve) == UNCONSTRAINED.keys()


def arms(type_: Type, resolve: Resolve, *, refined: bool = False) -> list[Type]:
    """The alternatives of a type, through nested and named unions; with `refined`, through their rules too."""
    match resolve(type_):
        case Union(members):
            return list(dict.fromkeys(each for arm in members for each in arms(arm, resolve, refined=refined)))
        case Refined(base) if refined:
            return arms(base, resolve, refined=refined)
        case Nothing():
            return []
    return [type_]


def only_scalar(shape: Type) -> tuple[Any] | None:
    """The one string, integer or boolean that a type allows. It comes in a tuple, since it may be false."""
    if isinstance(shape, Enum) and len(shape.values) == 1 and isinstance(shape.values[0], str | int):
        return (shape.values[0],)
    return None


def constants(shape: Object, resolve: Resolve) -> dict[str, Any]:
    """The fields that can hold one scalar only: those that tell a union's arms apart."""
    return {field.key: only[0] for field in shape.fields if (only := only_scalar(resolve(field.type)))}


def rebuild(type_: Type, change: Callable[[Type], Type]) -> Type:
    """Apply `change` to each type that gives this one its structure. Conditions stay as they are."""
    match type_:
        case Array():
            return replace(type_, items=change(type_.items), prefix=tuple(map(change, type_.prefix)))
        case Object():
            return replace(
                type_,
                fields=tuple(replace(field, type=change(field.type)) for field in type_.fields),
                patterns=tuple(replace(each, type=change(each.type)) for each in type_.patterns),
                extra=change(type_.extra),
            )
        case Union(members):
            return Union(tuple(map(change, members)))
        case Refined(base, rules):
            return Refined(change(base), rules)
    return type_


def parts(type_: Type) -> tuple[Type, ...]:
    """The types that `rebuild` visits."""
    match type_:
        case Array():
            return (*type_.prefix, type_.items)
        case Object():
            return (*(field.type for field in type_.fields), *(each.type for each in type_.patterns), type_.extra)
        case Union(members):
            return members
        case Refined(base):
            return (base,)
    return ()


def subjects(rule: Rule) -> Iterator[Type]:
    """The types against which a rule tests the value itself, rather than its members."""
    match rule:
        case Also(type_) | Not(type_):
            yield type_
        case ExactlyOne(members):
            yield from members
        case If(condition, then, otherwise):
            yield from (condition, then, otherwise)
        case Unevaluated(covers=covers):
            yield from (type_ for cover in covers for type_ in cover.when)


def mentions(type_: Type, *, merged: bool = False) -> Iterator[str]:
    """The definitions that a type refers to; with `merged`, also those that its records were merged from."""
    inner = list(parts(type_))
    match type_:
        case Ref(name):
            yield name
        case Array():
            inner += (each.type for each in type_.contains)
        case Object():
            inner.append(type_.keys)
            if merged and type_.hint:
                yield type_.hint
    for rule in type_.rules if isinstance(type_, Object | Refined) else ():
        inner += subjects(rule)
        if isinstance(rule, Unevaluated):
            inner += (rule.type, *(each for cover in rule.covers for each in cover.contains))
    for each in inner:
        yield from mentions(each, merged=merged)


def reachable(starts: Iterable[_Node], following: Callable[[_Node], Iterable[_Node]]) -> dict[_Node, None]:
    """Return the starts and every node that can be reached from them, in breadth-first order."""
    seen = dict.fromkeys(starts)
    todo = list(seen)
    for node in todo:
        for each in following(node):
            if each not in seen:
                seen[each] = None
                todo.append(each)
    return seen
