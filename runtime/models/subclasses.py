"""Encoding an instance of a user's subclass, whose own fields no generated encoder knows."""

from __future__ import annotations

from copy import copy
from typing import Any

from ..faults import Fault, refuse
from ..notes import Notes
from ..paths import members
from .layout import class_name


def as_generated(model: Any, name: str, notes: Notes) -> Any:
    """What an encoder of the named class writes in place of a value that is not of exactly that class.

    For a user's subclass it is a copy, with the subclass's own fields as unknown keys. Anything else is refused.
    """
    if class_name(model) != name:
        refuse(model, name)
    if not _is_top_level(model, notes.root):
        return model
    try:
        own = model.model_dump(mode="json", by_alias=True, exclude={*model.__layout__.keys, *model.model_extra})
    except (ValueError, TypeError) as error:
        raise Fault(f"pydantic cannot write the fields of {type(model).__name__}: {str(error)[:120]!a}") from None
    generated = copy(model)
    generated.model_extra.update(own if isinstance(own, dict) else {})
    notes.originals = notes.originals or {}
    notes.originals[id(generated)] = generated, model
    return generated


def _is_top_level(model: Any, root: Any) -> bool:
    """Whether a model is what the caller gave, a member of it, or the result of a response that the caller gave."""
    if class_name(root):
        return model is root or model is vars(root).get("result")
    return any(_is_top_level(model, member) for _, member in members(root))
