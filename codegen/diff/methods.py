"""Comparing methods, and finding the pairs of types that they send."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from ..model.revision import Method
from ..model.walk import reachable
from .changes import DIRECTIONS, Change, Rule
from .describe import display_name
from .frames import carriers, message_frame, result_frame
from .pairs import NEW, OLD, SIDES, Both, Pair, Pairs
from .references import references
from .witnesses import Witnesses


@dataclass(frozen=True)
class Route:
    """One use of a pair of types on the wire: as an envelope, or in a method's message or result."""

    pair: Pair
    method: str = ""
    senders: tuple[str, ...] = ()
    envelope: Pair | None = None
    """The pair whose changes this one inherits."""
    new: bool = False
    """No old peer uses it, so it breaks none."""


class Methods:
    def __init__(self, pairs: Pairs, witnesses: Witnesses, parties: Iterable[str]) -> None:
        self._pairs = pairs
        self._witnesses = witnesses
        self._methods = [{method.name: method for method in each.methods} for each in pairs.revisions]
        senders = {sender for each in pairs.revisions for method in each.methods for sender in method.senders}
        self._parties = sorted(senders.union(parties))

    def receivers(self, senders: Iterable[str]) -> tuple[str, ...]:
        return tuple(party for party in self._parties if any(sender != party for sender in senders))

    def routes(self) -> Iterator[Route]:
        old, new = self._pairs.revisions
        envelopes: dict[str, Pair] = {}
        if old.envelope and new.envelope:
            for role in new.envelope.roles:
                # A response's frame leaves out the result, which each method has for itself.
                envelopes[role] = self._root(old.envelope.roles[role], new.envelope.roles[role])
                yield Route(envelopes[role], senders=tuple(self._parties))
        for before, after in self._kept():
            senders = tuple(each for each in after.senders if each in before.senders) or after.senders
            yield Route(self._root(before.message, after.message), after.name, senders, envelopes.get(after.kind))
            for results in _match_results(before, after):
                yield Route(self._root(*results), after.name, self.receivers(senders), envelopes.get("response"))

    def moved(self) -> Iterator[Route]:
        """Yield the definitions that both revisions send, but in no shared method, as when a method was replaced."""
        old, new = self._pairs.revisions
        paired = {pair.place.type for pair in self._pairs.all.values() if not pair.place.path}
        before, after = self._senders_by_definition(OLD), self._senders_by_definition(NEW)
        messages = {method.message for each in (old, new) for method in each.methods}
        for name in self._pairs.edited():
            if name in before and name not in messages and new.definitions[name].source_name not in paired:
                for method, senders in after.get(name, ()):
                    yield Route(self._pairs.root(name, name), method, senders, new=method not in self._methods[OLD])

    def _senders_by_definition(self, side: int) -> dict[str, list[tuple[str, tuple[str, ...]]]]:
        graph = references(self._pairs.revisions[side])
        found: dict[str, list[tuple[str, tuple[str, ...]]]] = {}
        for method in self._methods[side].values():
            for starts, senders in (
                ((method.message,), method.senders),
                (method.results, self.receivers(method.senders)),
            ):
                for name in reachable(starts, lambda each: () if each in self._pairs.shared else graph[each]):
                    found.setdefault(name, []).append((method.name, senders))
        return found

    def _root(self, old: str, new: str) -> Pair:
        return self._pairs.root(self._pairs.revisions[OLD].framed(old), self._pairs.revisions[NEW].framed(new))

    def _kept(self) -> Iterator[Both[Method]]:
        for name, after in self._methods[NEW].items():
            if name in self._methods[OLD] and self._methods[OLD][name].kind == after.kind:
                yield self._methods[OLD][name], after

    def changes(self) -> Iterator[Change]:
        yield from self._batches()
        for name, before in self._methods[OLD].items():
            after = self._methods[NEW].get(name)
            if after is None:
                yield self._removed(before)
            elif before.kind != after.kind:
                change = self._about(
                    Rule.METHOD_KIND_CHANGED, NEW, after, f"{name} was a {before.kind}, is now a {after.kind}"
                )
                change = replace(change, frame=message_frame(self._pairs, OLD, before.message))
                yield self._breaking(self._breaking(change, OLD, before.senders), NEW, after.senders)
        for name, after in self._methods[NEW].items():
            if name not in self._methods[OLD]:
                message = f"{name} is a new {after.kind}, sent by the {' or '.join(after.senders)}"
                yield self._about(Rule.METHOD_ADDED, NEW, after, message)
        for methods in self._kept():
            yield from self._of_kept(methods)

    def _removed(self, method: Method) -> Change:
        inside = carriers(self._pairs.revisions[NEW], method)
        fate = f"is no longer sent on its own: it now travels inside {' or '.join(inside)}" if inside else "was removed"
        change = self._about(Rule.METHOD_REMOVED, OLD, method, f"{method.name} {fate}")
        return self._no_longer_sent(replace(change, inside=inside), method, method.senders)

    def _no_longer_sent(self, change: Change, method: Method, senders: tuple[str, ...]) -> Change:
        return replace(
            self._breaking(change, OLD, senders),
            witness=self._witnesses.of_message(method.message, OLD),
            frame=message_frame(self._pairs, OLD, method.message),
        )

    def _of_kept(self, methods: Both[Method]) -> Iterator[Change]:
        before, after = methods
        for sender in sorted(set(before.senders) - set(after.senders)):
            change = self._about(
                Rule.METHOD_SENDER_REMOVED, NEW, after, f"the {sender} may no longer send {after.name}", sender
            )
            yield self._no_longer_sent(change, before, (sender,))
        for sender in sorted(set(after.senders) - set(before.senders)):
            yield self._about(Rule.METHOD_SENDER_ADDED, NEW, after, f"the {sender} may now send {after.name}", sender)
        matches = _match_results(before, after)
        for side in SIDES:
            rule, verb = ((Rule.METHOD_RESULT_REMOVED, "no longer"), (Rule.METHOD_RESULT_ADDED, "now"))[side]
            for result in sorted(set(methods[side].results) - {match[side] for match in matches}):
                name = display_name(result, self._pairs.revisions[side])
                change = self._about(rule, NEW, after, f"{after.name} may {verb} be answered by {name}", name)
                change = replace(change, frame=result_frame(self._pairs, side, result, methods[1 - side].results))
                yield self._breaking(change, side, self.receivers(methods[side].senders))

    def _batches(self) -> Iterator[Change]:
        old, new = (each.envelope for each in self._pairs.revisions)
        if not old or not new or old.min_batch == new.min_batch:
            return
        # The side that allows a batch which the other refuses.
        side = OLD if new.min_batch is None or (old.min_batch is not None and old.min_batch < new.min_batch) else NEW
        if None in (old.min_batch, new.min_batch):
            rule, verb = ((Rule.BATCH_REMOVED, "no longer"), (Rule.BATCH_ADDED, "now"))[side]
            message = f"messages may {verb} be sent as a batch"
        else:
            rule, message = Rule.BOUND_CHANGED, f"a batch's minItems was {old.min_batch}, is now {new.min_batch}"
        request, size = (old, new)[side].request, (old, new)[side].min_batch or int(rule is not Rule.BOUND_CHANGED)
        witness = self._witnesses.of_message(request, side, batch=size)
        frame = message_frame(self._pairs, side, request, batch=size)
        change = Change(rule, witness.definition if witness else request, "", message, witness=witness, frame=frame)
        yield self._breaking(change, side, tuple(self._parties))

    def _about(self, rule: Rule, side: int, method: Method, message: str, subject: str = "") -> Change:
        name = display_name(method.message, self._pairs.revisions[side])
        return Change(rule, name, "", message, subject or method.name, methods=(method.name,))

    def _breaking(self, change: Change, side: int, senders: tuple[str, ...]) -> Change:
        peers = {**change.peers, DIRECTIONS[side]: senders if side == OLD else self.receivers(senders)}
        return replace(change, breaks=tuple(peers), peers=peers)


def _match_results(before: Method, after: Method) -> list[Both[str]]:
    """Pair results one by one. If they were compared as a union, a loose result would hide changes to the others."""
    matches = [(name, name) for name in before.results if name in after.results]
    removed = [name for name in before.results if name not in after.results]
    added = [name for name in after.results if name not in before.results]
    if removed and added and before.results[0] == removed[0] and after.results[0] == added[0]:
        matches.append((removed[0], added[0]))
    return matches
