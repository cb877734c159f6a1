"""Comparing two revisions."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from ..files import pointer_to
from ..model.types import Object
from ..model.walk import reachable
from .changes import DIRECTIONS, Change, Comparison, Rule, Witness
from .describe import display_name
from .methods import Methods, Route
from .names import additions, definition_changes
from .pairs import OLD, SIDES, Both, Finding, Link, Pair, Pairs, Place
from .same_names import named_like
from .shapes import compare_pair
from .side import Side
from .solver import Found
from .witnesses import Witnesses

_Key: TypeAlias = tuple[Place, Rule, str, str]


@dataclass
class _Reach:
    """Which methods and senders use a pair of types."""

    methods: set[str] = field(default_factory=set)
    senders: Both[set[str]] = field(default_factory=lambda: (set(), set()))
    exposed: set[int] = field(default_factory=set)
    """The sides for which a value that is rejected here may make the whole message invalid."""
    proven: set[int] = field(default_factory=set)
    """The sides for which the solver has proved that."""


def compare(old: Side, new: Side, *, every_definition: bool = False) -> Comparison:
    """If both sides have methods, compare only the types that those use, unless `every_definition` is set."""
    new = replace(new, revision=named_like(old.revision, new.revision))
    pairs = Pairs(old.revision, new.revision)
    witnesses = Witnesses((old, new), pairs)
    methods = Methods(pairs, witnesses, new.parties)
    protocol = bool(old.revision.methods and new.revision.methods)
    routes = list(methods.routes()) if protocol else []
    _walk(pairs)
    if protocol:
        routes += methods.moved()
    if every_definition or not protocol:
        routes += (Route(pairs.root(name, name)) for name in pairs.edited())
    _walk(pairs)
    changes = [*methods.changes(), *definition_changes(pairs)]
    reaches = _reaches(routes)
    for findings in _merge(pairs, _bases(routes, new)).values():
        change = _change(findings, reaches, methods, witnesses)
        if change and (every_definition or not _is_generic(change, routes)):
            changes.append(change)
    changes.sort(key=lambda each: (each.type, each.path, each.rule, each.subject, each.message))
    added = [] if protocol else additions(pairs)
    notes = old.note, new.note, f"New definitions: {', '.join(added)}." if added else ""
    return Comparison(old.revision.name, new.revision.name, tuple(changes), new.file, tuple(filter(None, notes)))


def _walk(pairs: Pairs) -> None:
    for pair in pairs.unvisited():
        compare_pair(pairs, pair)


def _descendants(starts: Iterable[Pair], passes: Callable[[Link], object] = bool) -> Iterable[Pair]:
    return reachable(starts, lambda pair: (link.inner for link in pair.links if passes(link)))


def _expose(starts: list[Pair], side: int, senders: tuple[str, ...], reaches: dict[Pair, _Reach]) -> None:
    for pair in _descendants(starts, lambda link: link.answers[side]):
        reaches[pair].senders[side].update(senders)
        reaches[pair].exposed.add(side)
    for pair in _descendants(starts, lambda link: isinstance(link.answers[side], Found)):
        reaches[pair].proven.add(side)


def _reaches(routes: list[Route]) -> dict[Pair, _Reach]:
    by_method: dict[str, list[Pair]] = {}
    by_senders: dict[tuple[str, ...], list[Pair]] = {}
    for route in routes:
        by_method.setdefault(route.method, []).append(route.pair)
        if not route.new:
            by_senders.setdefault(route.senders, []).append(route.pair)
    reaches = {pair: _Reach() for pair in _descendants(route.pair for route in routes)}
    for method, starts in by_method.items():
        for pair in _descendants(starts) if method else ():
            reaches[pair].methods.add(method)
    for senders, starts in by_senders.items():
        for side in SIDES:
            _expose(starts, side, senders, reaches)
    return reaches


def _bases(routes: list[Route], new: Side) -> dict[str, str]:
    """Return each type's base: its envelope, or the definition that `allOf` merged in (a lock does not keep that)."""
    definitions = new.revision.definitions
    merged = {
        display_name(name, new.revision): display_name(each.type.hint, new.revision)
        for name, each in definitions.items()
        if new.local and isinstance(each.type, Object) and each.type.hint in definitions and not each.base
    }
    return merged | {route.pair.place.type: route.envelope.place.type for route in routes if route.envelope}


def _merge(pairs: Pairs, bases: dict[str, str]) -> dict[_Key, list[tuple[Pair, Finding]]]:
    """Group the findings that are one change: those of a definition, of its frames, and of types that inherit it."""
    found: dict[_Key, list[tuple[Pair, Finding]]] = {}
    for pair in pairs.all.values():
        for each in pair.findings:
            found.setdefault((each.place, each.rule, each.subject, each.message), []).append((pair, each))
    for key in list(found):
        _, *ancestors = reachable([key[0].type], lambda name: [bases[name]] if name in bases else [])
        for ancestor in reversed(ancestors):
            if (inherited := (Place(ancestor, key[0].path), *key[1:])) in found:
                found[inherited] += found.pop(key)
                break
    return found


def _is_generic(change: Change, routes: list[Route]) -> bool:
    """Whether this is a harmless change in the envelope's `params` that no method shows. It is not reported."""
    harmless = not change.breaks and not change.methods and change.path.startswith("/params/")
    return harmless and any(route.envelope and route.envelope.place.type == change.type for route in routes)


def _change(
    findings: list[tuple[Pair, Finding]], reaches: dict[Pair, _Reach], methods: Methods, witnesses: Witnesses
) -> Change | None:
    first = findings[0][1]
    cases = [(pair, side, each.answers[side]) for side in SIDES for pair, each in findings if each.answers[side]]
    cases = [(pair, side, answer) for pair, side, answer in cases if side in reaches[pair].exposed]
    breaking = sorted({side for _, side, _ in cases})
    if not breaking and not first.notable:
        return None
    shown = [
        (pair, side, each) for pair, side, each in cases if isinstance(each, Found) and side in reaches[pair].proven
    ]
    candidates: Iterator[Witness | None] = (witnesses.near(*each) for each in shown)
    senders: Both[set[str]] = set(), set()
    for pair, side, _ in cases:
        senders[side].update(reaches[pair].senders[side])
    return Change(
        first.rule,
        first.place.type,
        pointer_to(first.place.path),
        first.message,
        first.subject,
        breaks=tuple(DIRECTIONS[side] for side in breaking),
        undecided=tuple(DIRECTIONS[side] for side in breaking if all(side != each[1] for each in shown)),
        source=first.rule in (Rule.FIELD_REMOVED, Rule.FIELD_RENAMED),
        methods=tuple(sorted({method for pair, _ in findings for method in reaches[pair].methods})),
        peers={
            DIRECTIONS[side]: tuple(sorted(each)) if side == OLD else methods.receivers(each)
            for side, each in enumerate(senders)
            if each
        },
        witness=next(filter(None, candidates), None),
    )
