"""Short descriptions of types, for messages."""

import json
from collections.abc import Mapping, Sequence

from ..files import shorten
from ..model import types as t
from ..model.revision import Revision
from ..model.walk import constants

_MAX_ARMS = 8


def show(value: object) -> str:
    return shorten(json.dumps(value, ensure_ascii=False), 80)


def display_name(name: str, revision: Revision) -> str:
    """A definition as the schema spells it, if it has a name there."""
    definition = revision.definitions[name]
    return display_name(definition.base, revision) if definition.base else definition.source_name or name


def describe(type_: t.Type, revision: Revision, names: Mapping[str, str] | None = None, *, whole: bool = False) -> str:
    """`names` has the definitions that should go by another name than their own. With `whole`, every arm is listed."""
    either = " | ".join if whole else _either

    def inner(each: t.Type) -> str:
        return describe(each, revision, names, whole=whole)

    def grouped(each: t.Type) -> str:
        text = inner(each)
        return f"({text})" if " | " in text else text

    match type_:
        case t.Anything():
            return "any value"
        case t.Nothing():
            return "no value"
        case t.Ref(name):
            return names[name] if names and name in names else display_name(name, revision)
        case t.Number():
            return "integer" if type_.integer else "number"
        case t.Enum():
            return either([show(value) for value in type_.values])
        case t.Union(arms):
            return either(list(map(inner, arms)))
        case t.Refined(base):
            return inner(base)
        case t.Array(items) if not isinstance(items, t.Anything | t.Nothing):
            return f"array of {grouped(items)}"
        case t.Object(fields=(), extra=extra) if not isinstance(extra, t.Anything | t.Nothing):
            return f"map of {grouped(extra)}"
    return type(type_).__name__.lower()


def describe_arm(arm: t.Type, revision: Revision) -> str:
    """Describe an arm together with its tags, since a peer recognises it by those."""
    shape = revision.resolve(arm)
    tags = constants(shape, revision.resolve) if isinstance(shape, t.Object) else {}
    shown = ", ".join(f"{key}: {show(value)}" for key, value in tags.items())
    return describe(arm, revision) + (f" ({shown})" if shown else "")


def _either(texts: list[str]) -> str:
    more = [f"{len(texts) - _MAX_ARMS} more"] if len(texts) > _MAX_ARMS else []
    return " | ".join(texts[:_MAX_ARMS] + more)


def some_of(names: Sequence[str], most: int = 12) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")
