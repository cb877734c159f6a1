"""What encoding writes for a required field that was given no value."""

import json
from typing import Any

from .revision import Revision
from .types import Enum, Field, Object


def filling(field: Field, revision: Revision, inside: tuple[Object, ...] = ()) -> tuple[Any] | None:
    """The field's declared default; or, for a record whose required fields all have one, the record of those.

    The value comes in a tuple, since it may be None.
    """
    if not field.required:
        return None
    if field.default is not None:
        return (json.loads(field.default),)
    shape = revision.resolve(field.type)
    if not isinstance(shape, Object) or shape in inside:
        return None
    found = {each.key: filling(each, revision, (*inside, shape)) for each in shape.fields if each.required}
    filled = {key: value[0] for key, value in found.items() if value}
    return (filled,) if found and len(filled) == len(found) else None


def constant(field: Field, revision: Revision) -> tuple[Any] | None:
    """The one scalar that a required field can hold."""
    held = revision.resolve(field.type)
    if field.required and isinstance(held, Enum) and len(held.values) == 1 and isinstance(held.values[0], str | int):
        return (held.values[0],)
    return None
