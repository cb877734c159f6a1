"""Comparing the compiled build of a package with the pure one, in one process."""

import shutil

from pydantic import BaseModel

from .importing import import_from


def import_as(name, source, folder):
    """Import a copy of a pure package under another name. A compiled one would be tied to its own."""
    shutil.copytree(source, folder / name)
    return import_from(folder, name)


def state(value):
    """All that a value holds, in order, in a form that compares across packages and tells 1 from 1.0 and True."""
    if isinstance(value, BaseModel):
        held = state(vars(value)), sorted(value.model_fields_set), state(value.model_extra)
    elif isinstance(value, dict):
        held = [(key, state(member)) for key, member in value.items()]
    else:
        held = [state(item) for item in value] if isinstance(value, list | tuple) else repr(value)
    return type(value).__name__, held


def outcome(package, work):
    """What `work` gives, or the `ProtocolError` that it raises."""
    try:
        return state(work())
    except package.ProtocolError as error:
        return "refused", str(error), error.code, error.pointer


def outcomes(package, revision, data, strict=False, **context):
    """Of decoding a frame, dumping the model, and encoding and translating it for each revision; and the drops."""
    drops, messages = [], []

    def decode():
        messages.append(package.Codec(revision, strict, drops.append).decode(data, **context))
        return messages[0]

    def translate(target):
        done = package.translate(data, revision, target, strict=strict, substitute=True, **context)
        return done.data, done.dropped

    found = [outcome(package, decode)]
    for message in messages:
        found.append(state(message.model_dump()) if isinstance(message, BaseModel) else None)
        for target in package.tables.REVISIONS:
            codec = package.Codec(target, on_drop=drops.append)
            found.append(outcome(package, lambda codec=codec, message=message: codec.encode(message, **context)))
            found.append(outcome(package, lambda target=target: translate(target)))
    return [*found, state(drops)]
