"""How a class's attributes appear on the wire. Importing this does not import pydantic."""

from collections.abc import Container, Iterable, Mapping
from typing import Any


class Layout:
    """The attributes of one class, as plain data."""

    __slots__ = ("attributes", "defaults", "keys", "name", "nullable", "tags")

    def __init__(
        self,
        name: str,
        keys: dict[str, str],
        *,
        defaults: Mapping[str, Any] | None = None,
        tags: Iterable[str] = (),
        nullable: Iterable[str] = (),
    ) -> None:
        self.name = name
        self.keys = keys
        """Attribute to wire key, in the order of the class."""
        self.attributes = {key: name for name, key in keys.items()}
        """Wire key to attribute."""
        self.defaults: dict[str, Any] = dict.fromkeys(keys)
        """What each attribute reads as when it is absent."""
        if defaults:
            self.defaults.update(defaults)
        self.tags = frozenset(tags)
        """The attributes that are written even if they were not set."""
        self.nullable = frozenset(nullable)
        """The attributes for which a None that was set is `null`, rather than an absence."""

    def is_present(self, name: str, value: Any, given: Container[str]) -> bool:
        """Whether an attribute with this value stands for a key. `given` is the model's `model_fields_set`."""
        if value is None:
            return name in given and name in self.nullable
        return name in given or name in self.tags


def class_name(value: object) -> str | None:
    """The name of the version-free class that a value is of, or that the user's subclass extends. None if no model."""
    return getattr(type(value), "__class_name__", None)
