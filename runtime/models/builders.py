"""How decoders get at the version-free classes, each of which is imported when a frame first needs it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from types import ModuleType
from typing import Any


def lazy_classes(types: ModuleType, names: Iterable[str]) -> tuple[Any, Any]:
    """Two namespaces with an entry for each name: the classes, and their builders (see `builder_class`).

    A class is there once its builder has been called. They are modules, as nothing else is as quick to read from.
    """
    classes, builders = ModuleType("classes"), ModuleType("builders")

    def first_call(name: str) -> Any:
        cls = getattr(types, name)
        # Not before the class, whose import is safe from many threads at once, which pydantic's own is not.
        from .internals import builder_class

        setattr(classes, name, cls)
        setattr(builders, name, builder_class(cls))
        return getattr(builders, name)()

    vars(builders).update({name: partial(first_call, name) for name in names})
    return classes, builders
