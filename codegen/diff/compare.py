"""Comparing two revisions."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from ..config import Compatibility
from ..files import pointer_to
from ..model.types import Object
from ..model.walk import reachable
from .annotations import annotation_differences
from .changes import DIRECTIONS, PROTECTED, Change, Comparison, Direction, Rule
from .describe import display_name
from .methods import Methods, Route
from .names import additions, definition_changes
from .notes import notes
from .pairs import NEW, OLD, SIDES, Both, Finding, Link, Pair, Pairs, Place
from .same_names import named_like
from .shapes import compare_pair
from .side import Side
from .solver import Found
from .unreached import similar_pairs, unpaired, unreached_pairs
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


def compare(
    old: Side, new: Side, *, compatibility: Compatibility = "full", every_definition: bool = False
) -> Comparison:
    """If both sides have methods, a type is compared as those use it. With `every_definition`, also on its own."""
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
    else:
        routes += map(Route, unreached_pairs(pairs))
    _walk(pairs)
    routes += map(Route, similar_pairs(pairs))
    _walk(pairs)
    reaches = _reaches(routes)
    judge = _Judge(reaches, {route.pair for route in routes}, methods, witnesses, PROTECTED[compatibility])
    changes = [*methods.changes(), *definition_changes(pairs)]
    for findings in _merge(pairs, _bases(routes, new)).values():
        change = judge.change(findings)
        if change and (every_definition or not _is_generic(change, routes)):
            changes.append(change)
    changes += _of_definitions(pairs, reaches)
    changes = [_located(_protecting(each, judge.protected, methods), new) for each in changes]
    changes.sort(key=lambda each: (each.type, each.path, each.rule, each.subject, each.message))
    found = notes((old, new), [] if protocol else additions(pairs), unpaired(pairs))
    return Comparison(old.revision.name, new.revision.name, tuple(changes), new.file, found)


def _of_definitions(pairs: Pairs, reaches: dict[Pair, _Reach]) -> Iterator[Change]:
    """Yield the changes to the annotations of whole definitions."""
    old, new = (each.definitions for each in pairs.revisions)
    for name in pairs.edited():
        for steps, rule, message, subject, format_ in annotation_differences(pairs, (old[name], new[name])):
            uses = (reach for pair, reach in reaches.items() if name in pairs.names(pair, NEW))
            methods = tuple(sorted({method for reach in uses for method in reach.methods}))
            about = rule, new[name].source_name, pointer_to(steps), message, subject
            yield Change(*about, format=format_, methods=methods, position=new[name].position)


def _protecting(change: Change, protected: tuple[Direction, ...], methods: Methods) -> Change:
    """Keep only the directions that count, and name the peers at the other end of each."""

    def kept(directions: Iterable[Direction]) -> tuple[Direction, ...]:
        return tuple(each for each in directions if each in protected)

    breaks, peers = kept(change.breaks), {each: change.peers[each] for each in kept(change.peers)}
    if not breaks or (change.witness and DIRECTIONS[change.witness.valid_in == "new"] not in breaks):
        change = replace(change, witness=None, witness_path=(), frame=None)
    new_peers = {direction: methods.receivers(names) for direction, names in peers.items()}
    undecided, format_ = kept(change.undecided), kept(change.format)
    return replace(change, breaks=breaks, undecided=undecided, format=format_, peers=peers, new_peers=new_peers)


def _located(change: Change, new: Side) -> Change:
    position = change.position or (new.named[change.type].position if change.type in new.named else None)
    return replace(change, position=None if new.committed else position)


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


@dataclass(frozen=True)
class _Judge:
    """Works out whom a difference breaks, given where its types are used."""

    reaches: dict[Pair, _Reach]
    roots: set[Pair]
    methods: Methods
    witnesses: Witnesses
    protected: tuple[Direction, ...]

    def change(self, findings: list[tuple[Pair, Finding]]) -> Change | None:
        first, reaches = findings[0][1], self.reaches
        peers: dict[Direction, tuple[str, ...]] = {}
        breaks: list[Direction] = []
        undecided: list[Direction] = []
        example = None
        for side in sorted(SIDES, key=lambda each: DIRECTIONS[each] not in self.protected):
            cases = [(pair, each) for pair, each in findings if each.answers[side] and side in reaches[pair].exposed]
            shown = [
                (p, each) for p, each in cases if isinstance(each.answers[side], Found) and side in reaches[p].proven
            ]
            own = next(filter(None, (self.witnesses.near(pair, each, side) for pair, each in shown)), None)
            if not own and all(self.witnesses.is_hidden(p, side, each.goals[side], self.roots) for p, each in cases):
                continue
            example = example or own
            breaks.append(DIRECTIONS[side])
            undecided += [] if shown else [DIRECTIONS[side]]
            if senders := {sender for pair, _ in cases for sender in reaches[pair].senders[side]}:
                peers[DIRECTIONS[side]] = tuple(sorted(senders)) if side == OLD else self.methods.receivers(senders)
        if not breaks and not first.notable:
            return None
        return Change(
            first.rule,
            first.place.type,
            pointer_to(first.place.path),
            first.message,
            first.subject,
            first.arm,
            breaks=tuple(breaks),
            undecided=tuple(undecided),
            format=first.format,
            source=first.rule in (Rule.FIELD_REMOVED, Rule.FIELD_RENAMED),
            methods=tuple(sorted({method for pair, _ in findings for method in reaches[pair].methods})),
            peers=peers,
            witness=example[0] if example else None,
            witness_path=example[1] if example else (),
            position=first.position,
        )
