"""Telling a model from any other value, without importing pydantic."""

from collections.abc import Iterator
from typing import Any, ClassVar


class VersionFree:
    """A base of every model. Asking for it is much quicker than asking a class for an attribute that it lacks."""

    __slots__ = ()
    __class_name__: ClassVar[str] = "Model"
    """The name of the generated class. A user's subclass inherits it."""
    __exact_class__: ClassVar[str | None] = None
    """The same, but None in a user's subclass."""
    __is_plain__: ClassVar[bool] = False
    """The class describes a value that is kept as plain JSON."""


def class_name(value: Any) -> str | None:
    """The name of the version-free class that a value is of, or that the user's subclass extends. None if no model."""
    return value.__class_name__ if issubclass(type(value), VersionFree) else None


def is_of_subclass(value: Any) -> bool:
    """Whether a value is a model whose class is the user's, or an extension's, and extends a generated one."""
    return issubclass(type(value), VersionFree) and value.__exact_class__ is None


def models_in(value: Any) -> Iterator[Any]:
    """The value if it is a model, or else the outermost models in its lists and dicts."""
    waiting, seen = [value], set()
    while waiting:
        if class_name(node := waiting.pop()):
            yield node
        elif isinstance(node, (dict, list)) and id(node) not in seen:
            seen.add(id(node))
            waiting += node.values() if isinstance(node, dict) else node
