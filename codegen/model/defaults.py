"""What encoding writes for a required field that was given no value."""

import json
from typing import Any

from .revision import Revision
from .types import Field, Object
from .walk import only_scalar

_MAX_DEPTH = 8
"""No default is built for records nested deeper than this, which also stops at recursive records."""


def filling(field: Field, revision: Revision, depth: int = 0) -> tuple[Any] | None:
    """The field's declared default; or, for a record whose required fields all have one, the record of those.

    The value comes in a tuple, since it may be None.
    """
    if not field.required:
        return None
    if field.default is not None:
        return (json.loads(field.default),)
    shape = revision.resolve(field.type)
    if not isinstance(shape, Object) or depth == _MAX_DEPTH:
        return None
    filled = {}
    # Look at scalars first: if one has no default, there is no need to descend into the records.
    required = [each for each in shape.fields if each.required]
    for each in sorted(required, key=lambda each: isinstance(revision.resolve(each.type), Object)):
        if (found := filling(each, revision, depth + 1)) is None:
            return None
        filled[each.key] = found[0]
    return (dict(sorted(filled.items())),) if filled else None


def constant(field: Field, revision: Revision) -> tuple[Any] | None:
    """Return the only scalar that a required field can hold, in a tuple, or None if there is no such value."""
    return only_scalar(revision.resolve(field.type)) if field.required else None
