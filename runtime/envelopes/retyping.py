"""Writing a known method's plain payload by the rules for a typed one."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from ... import tables
from ..faults import Fault
from ..notes import Note, Notes, Step, paths
from ..routes import Routes
from ..session import dig
from ..steps.encoding import STAND_IN
from .framing import Framing

Pick = Callable[[Routes], "Step | None"]
"""Finds the method's step among one revision's decoders, or its encoders."""


def retyped(framing: Framing, pick: Pick, plain: Any, origin: Any, notes: Notes) -> Any:
    """Read `plain`, which was made from `origin`, into a model, and encode that.

    The encoder may fill in or convert what the revision's own decoder refuses, so other revisions get to read it too.
    """
    decoder, encoder = pick(framing.decoders), pick(framing.encoders)
    assert decoder and encoder
    try:
        reading = _read(decoder, plain)
    except Fault:
        for other in filter(None, map(pick, _other_decoders(framing))):
            with suppress(Fault):
                data, made = _write(encoder, *_read(other, plain), origin, notes)
                # What the other revision took for an unknown key is a wrong value at this one.
                if all(note.reason != STAND_IN for note in made):
                    notes += made
                    return data
        raise
    data, made = _write(encoder, *reading, origin, notes)
    notes += made
    return data


def _other_decoders(framing: Framing) -> Iterator[Routes]:
    """The nearest revisions first."""
    index = tables.REVISIONS.index
    for revision in sorted(tables.REVISIONS, key=lambda each: abs(index(each) - index(framing.revision)))[1:]:
        yield Framing(revision, framing.limits, (), ()).decoders


def _read(decoder: Step, plain: Any) -> tuple[Any, list[Note]]:
    """The model, with its later fields set: whether those may be left out is for the encoder to say."""
    notes, lost = Notes(), []
    model = decoder(plain, notes)
    for note, path in zip(notes, paths(notes, plain), strict=True):
        if note.owner and note.value is not None and (holder := dig(model, *path[:-1])) is not None:
            setattr(holder, holder.__layout__.attributes[note.key], note.value)
        elif note.key in note.holder:
            lost.append(note._replace(via=path[:-1]))
    return model, lost


def _write(encoder: Step, model: Any, lost: list[Note], origin: Any, notes: Notes) -> tuple[Any, list[Note]]:
    made = Notes()
    made.context = notes.context
    data = encoder(model, made)
    placed = [note._replace(via=path[:-1]) for note, path in zip(made, paths(made, model), strict=True)]
    return data, [note._replace(holder=origin) for note in (*lost, *placed)]
