"""The version-free types of a class's entries: the values under `patternProperties` and `additionalProperties`."""

from collections import defaultdict
from collections.abc import Iterable

from ..model.merged import Entry, View
from ..model.types import ANYTHING, Object, Type
from ..model.walk import parts, reachable
from .version_free import Use, VersionFreeTypes


def merge_entries(records: Iterable[tuple[View, Object]], types: VersionFreeTypes) -> tuple[Entry, ...]:
    """Given a class's records, newest first, return its entries. It has none unless one of them holds a class."""
    typed: dict[str | None, list[Use]] = defaultdict(list)
    patterns: dict[str, None] = {}
    for view, shape in records:
        patterns |= dict.fromkeys(each.regex for each in shape.patterns)
        for regex, type_ in [*((each.regex, each.type) for each in shape.patterns), (None, shape.extra)]:
            if _holds_class(view, type_):
                typed[regex].append((view, type_))
    entries = [Entry(regex, types.of(typed[regex], opaque=False)) for regex in patterns if regex in typed]
    if None in typed:
        entries += [Entry(regex, ANYTHING) for regex in patterns if regex not in typed]
        entries.append(Entry(None, types.of(typed[None], opaque=False)))
    return tuple(entries)


def _holds_class(view: View, type_: Type) -> bool:
    inside = reachable([type_], lambda each: () if view.class_of(each) else parts(view.revision.resolve(each)))
    return any(map(view.class_of, inside))
