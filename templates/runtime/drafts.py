"""Making models at the cost of a plain object.

A model's `__setattr__` is slow, and so is filling its slots from outside. A decoder therefore fills a draft, which
has the layout of a model but ordinary attributes, and then gives it its class. No pydantic schema is built.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic import BaseModel

from .. import types
from .._layouts import LAYOUTS


class _Draft(BaseModel, defer_build=True):
    __init__ = object.__init__
    __setattr__ = object.__setattr__
    __delattr__ = object.__delattr__


def _first_draft(name: str) -> Any:
    """Load a class, and make its drafts a class of their own: instances share their keys by class."""
    CLASSES[name] = getattr(types, name)
    DRAFTS[name] = type.__new__(type(_Draft), f"{name}Draft", (_Draft,), {})
    return DRAFTS[name]()


def is_a(model: Any, name: str) -> bool:
    """Whether a value is of the named class or of a user's subclass: a message is not of its envelope's."""
    CLASSES[name] = getattr(types, name)
    return getattr(type(model), "__kind__", None) == name


CLASSES: dict[str, Any] = dict.fromkeys(LAYOUTS)
"""Each is None until it is first needed."""
DRAFTS: dict[str, Callable[[], Any]] = {name: partial(_first_draft, name) for name in LAYOUTS}
