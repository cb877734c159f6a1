"""How decoders and encoders get at the version-free classes, each of which is imported when a frame first needs it."""

# ruff: noqa: F821

from __future__ import annotations

from collections.abc import Mapping
from types import ModuleType
from typing import TYPE_CHECKING, Any

from ..compiled import COMPILED
from .layout import Layout

if TYPE_CHECKING:  # These are CPython's own, as `lazy_class.pxd` declares them.
    PyType_GenericAlloc: Any
    PyObject_GenericSetAttr: Any
    PyObject_GenericSetDict: Any
    NO_CONTEXT: Any


class LazyClass:
    def __init__(self, module: ModuleType, name: str, layout: Layout) -> None:
        self.name = layout.name
        self.defaults = layout.defaults
        self.loaded: Any = None
        """The class, once `load` has been called."""
        self._module, self._attribute = module, name
        self._blank: Any = None

    def load(self) -> Any:
        if self.loaded is None:
            cls = getattr(self._module, self._attribute)
            # Not before the class, whose import is safe from many threads at once, which pydantic's own is not.
            from .internals import Blank

            self._blank, self.loaded = Blank, cls
        return self.loaded

    def build(self, fields: dict[str, Any], given: set[str]) -> Any:
        """A model that has these as its attributes and its `model_fields_set`. Nothing is validated."""
        if self.loaded is None:
            self.load()
        # Both builds go past pydantic's `__setattr__`. Without C, that takes a class which does not have it.
        if COMPILED:
            model = PyType_GenericAlloc(self.loaded, 0)
            PyObject_GenericSetDict(model, fields, NO_CONTEXT)
            PyObject_GenericSetAttr(model, "model_fields_set", given)
            PyObject_GenericSetAttr(model, "model_extra", {})
            PyObject_GenericSetAttr(model, "__private__", None)
        else:
            blank = self._blank
            model = blank()
            model.__dict__ = fields
            model.model_fields_set = given
            model.model_extra = {}
            model.__private__ = None
            model.__class__ = self.loaded
        return model


def lazy_classes(module: ModuleType, layouts: Mapping[str, Layout]) -> dict[str, LazyClass]:
    """The classes of a module, by the names that their layouts give."""
    return {layout.name: LazyClass(module, name, layout) for name, layout in layouts.items()}
