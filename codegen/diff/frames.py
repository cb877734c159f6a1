"""Whole frames that show a change to a method, and the types inside which a former method still travels."""

from collections.abc import Iterator, Sequence

from ..model.revision import Method, Revision
from ..model.types import ANYTHING, Field, Object, Ref, Type
from ..model.walk import constants, parts, reachable
from .changes import Frame
from .describe import display_name
from .pairs import OLD, Pairs
from .solver import Constraint, Found, Goal, Mode


def message_frame(pairs: Pairs, side: int, name: str, *, batch: int | None = None) -> Frame | None:
    """Return a frame of the message with this definition, or a batch of that many."""
    term = pairs.translators[side](Ref(pairs.revisions[side].framed(name)))
    frame = _first_frame(pairs, side, [(Constraint(term),)])
    return Frame([frame.instance] * batch, frame.sent_in) if frame and batch is not None else frame


def result_frame(pairs: Pairs, side: int, result: str, others: Sequence[str]) -> Frame | None:
    """Return a response with this result. If possible, it is one that the other side's results all refuse."""
    own, other = pairs.revisions[side], pairs.revisions[1 - side]
    payload = Ref(own.framed(result))
    valid = Constraint(pairs.translators[side](_response(own, payload)))
    refused = [
        Constraint(pairs.translators[1 - side](_response(other, Ref(other.framed(each)))), Mode.OUT) for each in others
    ]
    # The smallest result may have no key of its own, and would not show what is new about it.
    known = {key for each in others for key in _keys(other, each)}
    own_keys = Object(tuple(Field(key, ANYTHING, required=True) for key in _keys(own, result) if key not in known))
    telling = Constraint(pairs.translators[side](_response(own, own_keys)))
    return _first_frame(pairs, side, [(valid, telling, *refused), (valid, *refused), (valid,)])


def carriers(revision: Revision, method: Method) -> tuple[str, ...]:
    """Return the revision's messages and results that can hold a message of `method`, which is not one of its own."""
    if revision.envelope is None:
        return ()
    key = revision.envelope.parts(method.kind).method
    messages = {
        name
        for name, definition in revision.definitions.items()
        if isinstance(definition.type, Object) and constants(definition.type, revision.resolve).get(key) == method.name
    }

    def inside(type_: Type) -> Sequence[Type]:
        return [revision.definitions[type_.name].type] if isinstance(type_, Ref) else parts(type_)

    def holds_message(name: str) -> bool:
        return any(Ref(each) in reachable([revision.resolve(Ref(name))], inside) for each in messages)

    sent = {name for each in revision.methods for name in (each.message, *each.results)}
    return tuple(sorted(display_name(name, revision) for name in sent if holds_message(name)))


def _keys(revision: Revision, name: str) -> Iterator[str]:
    shape = revision.resolve(Ref(name))
    yield from shape.by_key if isinstance(shape, Object) else ()


def _response(revision: Revision, result: Type) -> Type:
    """Under a tagged envelope, a result is a whole frame already."""
    envelope = revision.envelope
    if envelope is None or envelope.tagging:
        return result
    frame = revision.resolve(Ref(revision.framed(envelope.response)))
    assert isinstance(frame, Object)
    key = envelope.parts("response").result
    return Object(tuple(Field(key, result, required=True) if each.key == key else each for each in frame.fields))


def _first_frame(pairs: Pairs, side: int, goals: Sequence[Goal]) -> Frame | None:
    for found in map(pairs.solver.find, goals):
        if isinstance(found, Found) and found.built:
            return Frame(found.value, "old" if side == OLD else "new")
    return None
