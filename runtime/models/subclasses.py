"""Writing an instance of a user's subclass, whose own fields no generated encoder knows."""

from __future__ import annotations

from copy import copy
from typing import Any

from ... import types
from ..faults import Fault
from ..notes import Notes, Step


def is_subclassed(value: Any) -> bool:
    return getattr(type(value), "__stock__", "") is None


def with_own_fields(step: Step, model: Any, notes: Notes) -> Any:
    """Encode it as the generated class, with the subclass's own fields as unknown keys."""
    try:
        own = model.model_dump(mode="json", by_alias=True, exclude={*model.__layout__.keys, *model.__pydantic_extra__})
    except (ValueError, TypeError) as error:
        raise Fault(f"pydantic cannot write the fields of {type(model).__name__}: {str(error)[:120]!a}") from None
    twin = copy(model)
    object.__setattr__(twin, "__class__", getattr(types, model.__kind__))
    twin.__pydantic_extra__.update(own if isinstance(own, dict) else {})
    mark = len(notes)
    data = step(twin, notes)
    notes[mark:] = [note._replace(holder=model) if note.holder is twin else note for note in notes[mark:]]
    return data
