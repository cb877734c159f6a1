"""Writing a known method's plain payload by the rules for a typed one: it is decoded, and then encoded."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ..faults import Fault, Path
from ..models.class_names import class_name
from ..notes import Note, Notes, Step
from ..paths import note_paths, value_at
from ..protocol import Revision, Steps


def encode_as_typed(revision: Revision, role: str, method: str, plain: Any, origin: Any, notes: Notes) -> Any:
    """`plain` is a whole call or a result, and was made from the caller's `origin`.

    The encoder may fill in or convert what the revision's own decoder refuses, so other revisions get to read it too.
    """

    def by_method(steps: Steps) -> Any:
        return steps.results if role == "response" else steps.calls

    encoder, own_decoder = by_method(revision.encoders)[method], by_method(revision.decoders)[method]

    def write(model: Any, lost: list[Note]) -> Any:
        data, made = _encode(encoder, model, lost, origin, notes)
        notes.extend(made)
        return data

    try:
        decoded = _decode(own_decoder, plain, revision)
    except Fault as fault:
        refusal = fault
    else:
        return write(*decoded)
    others = [each for each in _nearest_first(revision) if method in by_method(each.decoders)]
    # A reading that lacks nothing is the surest, so defaults are tried last.
    readings = [*((each, False) for each in others), (revision, True), *((each, True) for each in others)]
    for reading, with_defaults in readings:
        try:
            decoded = _decode(by_method(reading.decoders)[method], plain, revision, with_defaults)
        except Fault as fault:
            refusal = fault if reading is revision else refusal
            continue
        try:
            return write(*decoded)
        except Fault as fault:
            # An earlier revision does not know all our fields. Any other refusal is what the typed payload would get.
            if _position(reading) >= _position(revision):
                raise fault from None
    raise refusal


def _position(revision: Revision) -> int:
    return revision.protocol.tables.REVISIONS.index(revision.name)


def _nearest_first(revision: Revision) -> list[Revision]:
    """The protocol's other revisions."""
    others = [each for each in revision.protocol.revisions.values() if each.name != revision.name]
    return sorted(others, key=lambda each: abs(_position(each) - _position(revision)))


def _decode(decoder: Step, plain: Any, target: Revision, with_defaults: bool = False) -> tuple[Any, list[Note]]:
    """The model, and what it lost. Its foreign fields are set: the encoder says whether those may be left out.

    With `with_defaults`, a required field that has a default may be missing, and is left unset.
    """
    notes, lost = Notes(), []
    notes.will_fill_in = with_defaults
    model = decoder(plain, notes)
    for note, path in zip(notes, note_paths(notes, plain), strict=True):
        if note.owner and note.value is not None and (holder := value_at(model, *path[:-1])) is not None:
            _set_field(holder, note.key, note.holder, target)
        elif not (note.tolerated and _restore(model, plain, path)) and note.key in note.holder:
            lost.append(note._replace(via=path[:-1]))
    _set_known_keys(model, plain, target)
    return model, lost


def _restore(model: Any, plain: Any, path: Path) -> bool:
    """Undo the repair of a field's value. What is tolerated from a peer is the encoder's to judge when it is ours."""
    depth = max((each for each in range(len(path) + 1) if class_name(value_at(model, *path[:each]))), default=len(path))
    if depth == len(path) or (value := value_at(plain, *path[: depth + 1])) is None:
        return False
    holder = value_at(model, *path[:depth])
    if (name := holder.__layout__.attributes.get(path[depth])) is None:
        return False
    vars(holder)[name] = value
    holder.model_fields_set.add(name)
    return True


def _set_known_keys(node: Any, plain: Any, target: Revision) -> None:
    """A decoder keeps a retired field as an unknown key, which an encoder would send. In a model it is a field."""
    if class_name(node):
        attributes, fields = node.__layout__.attributes, vars(node)
        for key in [key for key in node.model_extra if key in attributes]:
            del node.model_extra[key]
            _set_field(node, key, plain, target)
        pairs: Iterable[tuple[Any, Any]] = ((fields[attributes[key]], plain[key]) for key in plain if key in attributes)
    elif isinstance(node, dict):
        pairs = ((member, plain[key]) for key, member in node.items() if key in plain)
    else:
        pairs = zip(node, plain, strict=False) if isinstance(node, list) else ()
    for member, source in pairs:
        # What stayed plain is shared with the source, and holds no model.
        if member is not source and isinstance(source, (dict, list)):
            _set_known_keys(member, source, target)


def _set_field(model: Any, key: Any, source: dict[str, Any], target: Revision) -> None:
    """Set a field that the decoder's revision lacks. The target may have it, and need a model for it."""
    name, value = model.__layout__.attributes[key], source[key]
    decoder = target.decoders.named.get(model.__class_name__)
    while decoder and isinstance(value, (dict, list)):
        try:
            decoded = vars(decoder(source, Notes())).get(name)
            value = value if decoded is None else decoded
            break
        except Fault as fault:
            if not fault.path or fault.path[0] == key or fault.path[0] not in source:
                break
            # That other field is the encoder's to convert or refuse.
            source = {other: each for other, each in source.items() if other != fault.path[0]}
    vars(model)[name] = value
    model.model_fields_set.add(name)


def _encode(encoder: Step, model: Any, lost: list[Note], origin: Any, notes: Notes) -> tuple[Any, list[Note]]:
    """The plain JSON, and all that was lost, with paths from `origin`."""
    made = Notes()
    made.context = notes.context
    data = encoder(model, made)
    notes.needs_exact_check |= made.needs_exact_check
    placed = [note._replace(via=path[:-1]) for note, path in zip(made, note_paths(made, model), strict=True)]
    return data, [note._replace(holder=origin) for note in (*lost, *placed)]
