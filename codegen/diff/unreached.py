"""The definitions of a protocol that no method reaches. Peers may still send them, as in `_meta` or an extension."""

from collections import Counter
from collections.abc import Iterator

from ..model.revision import Revision
from ..model.types import Object, Ref
from ..model.walk import arms, constants, mentions, reachable
from .names import renames
from .pairs import NEW, OLD, SIDES, Both, Pair, Pairs


def unreached_pairs(pairs: Pairs) -> Iterator[Pair]:
    sent = [_sent(each) for each in pairs.revisions]
    reached = [_reached(revision, names) for revision, names in zip(pairs.revisions, sent, strict=True)]
    compared = {name for pair in pairs.all.values() for name in pairs.names(pair, OLD)}
    for name in pairs.edited():
        if name in compared or all(name in each for each in reached):
            continue
        if not any(_stands_for_messages(name, pairs.revisions[side], sent[side]) for side in SIDES):
            yield pairs.root(name, name)


def unpaired(pairs: Pairs) -> Both[list[str]]:
    """Return each side's definitions that the other lacks and that nothing uses, so that no place pairs them."""
    renamed = renames(pairs)

    def of(side: int) -> Iterator[str]:
        revision, other = pairs.revisions[side], pairs.revisions[1 - side]
        sent, paired = _sent(revision), set(renamed if side == OLD else renamed.values())
        definitions = revision.definitions
        used = {each for name in definitions for each in mentions(definitions[name].type, merged=True) if each != name}
        for name in sorted(definitions.keys() - other.definitions.keys() - paired - sent - used):
            if definitions[name].origin == "schema" and not _stands_for_messages(name, revision, sent):
                yield name

    return list(of(OLD)), list(of(NEW))


def similar_pairs(pairs: Pairs) -> list[Pair]:
    """Pair the unpaired records that have most of their keys in common, where neither has a second such partner."""
    names = unpaired(pairs)
    old, new = (
        {name: shape for name in names[side] if isinstance(shape := pairs.revisions[side].resolve(Ref(name)), Object)}
        for side in SIDES
    )

    def are_similar(before: Object, after: Object) -> bool:
        common = before.by_key.keys() & after.by_key.keys()
        if 2 * len(common) <= max(len(before.fields), len(after.fields)):
            return False
        was, now = constants(before, pairs.revisions[OLD].resolve), constants(after, pairs.revisions[NEW].resolve)
        return all(was[key] == now[key] for key in was.keys() & now.keys())

    found = [(was, now) for was in old for now in new if are_similar(old[was], new[now])]
    partners = Counter(name for each in found for name in each)
    return [pairs.root(was, now) for was, now in found if partners[was] == partners[now] == 1]


def _sent(revision: Revision) -> set[str]:
    roles = revision.envelope.roles.values() if revision.envelope else ()
    return {*roles, *(name for method in revision.methods for name in (method.message, *method.results))}


def _reached(revision: Revision, sent: set[str]) -> dict[str, None]:
    """A definition that another was merged from is reached too: its changes show in that one."""
    definitions = revision.definitions
    return reachable(sent, lambda name: (e for e in mentions(definitions[name].type, merged=True) if e in definitions))


def _stands_for_messages(name: str, revision: Revision, sent: set[str]) -> bool:
    """Whether it is a union of messages or a frame for any method. The methods are compared one by one instead."""
    for arm in arms(Ref(name), revision.resolve, refined=True):
        if isinstance(arm, Ref) and not sent.isdisjoint((arm.name, revision.origin(arm).name)):
            return True
        if isinstance(shape := revision.resolve(arm), Object) and _is_general_frame(shape, revision):
            return True
    return False


def _is_general_frame(shape: Object, revision: Revision) -> bool:
    if revision.envelope is None:
        return False
    open_keys = shape.by_key.keys() - constants(shape, revision.resolve).keys()
    for role, name in revision.envelope.roles.items():
        frame, keys = revision.resolve(Ref(name)), revision.envelope.parts(role)
        fits = isinstance(frame, Object) and shape.by_key.keys() <= frame.by_key.keys()
        if fits and (keys.method or keys.result) in open_keys and (keys.params or keys.id) in shape.by_key:
            return True
    return False
