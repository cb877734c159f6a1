"""Making models at the cost of a plain object.

A model's `__setattr__` is slow, and so is filling its slots from outside. A decoder therefore fills a draft, of a
subclass with ordinary attributes, and then gives it the real class. No pydantic schema is built.
"""

from __future__ import annotations

from functools import partial
from types import ModuleType
from typing import Any

from ... import types
from ..._layouts import LAYOUTS

_ORDINARY = {"__init__": object.__init__, "__setattr__": object.__setattr__, "__delattr__": object.__delattr__}

# Namespaces with an entry for each class. Nothing else is as quick to read from as a module.
classes: Any = ModuleType("classes")
"""Each is None until it is first needed."""
drafts: Any = ModuleType("drafts")


def _load(name: str) -> Any:
    setattr(classes, name, getattr(types, name))
    return getattr(classes, name)


def _first_draft(name: str) -> Any:
    cls = _load(name)
    # Past pydantic's metaclass, which would collect the fields again.
    setattr(drafts, name, type.__new__(type(cls), f"{name}Draft", (cls,), _ORDINARY))
    return getattr(drafts, name)()


def is_a(model: Any, name: str) -> bool:
    """Whether a value is of the named class or of a user's subclass: a message is not of its envelope's."""
    _load(name)
    return getattr(type(model), "__kind__", None) == name


vars(classes).update(dict.fromkeys(LAYOUTS))
vars(drafts).update({name: partial(_first_draft, name) for name in LAYOUTS})
