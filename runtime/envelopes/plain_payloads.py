"""Writing a known method's plain payload by the rules for a typed one: it is decoded, and then encoded."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from ..faults import Fault
from ..notes import Note, Notes, Step
from ..paths import note_paths, value_at
from ..protocol import Revision, Steps
from ..steps.encoding import SHADOWS_FIELD


def encode_as_typed(revision: Revision, role: str, method: str, plain: Any, origin: Any, notes: Notes) -> Any:
    """`plain` is a whole call or a result, and was made from the caller's `origin`.

    The encoder may fill in or convert what the revision's own decoder refuses, so other revisions get to read it too.
    """

    def by_method(steps: Steps) -> Any:
        return steps.results if role == "response" else steps.calls

    encoder = by_method(revision.encoders)[method]
    try:
        decoded = _decode(by_method(revision.decoders)[method], plain)
    except Fault:
        for other in _nearest_first(revision):
            if decoder := by_method(other.decoders).get(method):
                with suppress(Fault):
                    data, made = _encode(encoder, *_decode(decoder, plain), origin, notes)
                    # What the other revision took for an unknown key is a wrong value at this one.
                    if all(note.reason != SHADOWS_FIELD for note in made):
                        notes += made
                        return data
        raise
    data, made = _encode(encoder, *decoded, origin, notes)
    notes += made
    return data


def _nearest_first(revision: Revision) -> list[Revision]:
    """The protocol's other revisions."""
    index = revision.protocol.tables.REVISIONS.index
    return sorted(revision.protocol.revisions.values(), key=lambda each: abs(index(each.name) - index(revision.name)))[
        1:
    ]


def _decode(decoder: Step, plain: Any) -> tuple[Any, list[Note]]:
    """The model, and what it lost. Its later fields are set: the encoder says whether those may be left out."""
    notes, lost = Notes(), []
    model = decoder(plain, notes)
    for note, path in zip(notes, note_paths(notes, plain), strict=True):
        if note.owner and note.value is not None and (holder := value_at(model, *path[:-1])) is not None:
            setattr(holder, holder.__layout__.attributes[note.key], note.value)
        elif note.key in note.holder:
            lost.append(note._replace(via=path[:-1]))
    return model, lost


def _encode(encoder: Step, model: Any, lost: list[Note], origin: Any, notes: Notes) -> tuple[Any, list[Note]]:
    """The plain JSON, and all that was lost, with paths from `origin`."""
    made = Notes()
    made.context = notes.context
    data = encoder(model, made)
    notes.needs_exact_check |= made.needs_exact_check
    placed = [note._replace(via=path[:-1]) for note, path in zip(made, note_paths(made, model), strict=True)]
    return data, [note._replace(holder=origin) for note in (*lost, *placed)]
