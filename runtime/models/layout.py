# cython: auto_pickle=True
"""How a class's attributes appear on the wire. Importing this does not import pydantic."""

from collections.abc import Container, Iterable, Mapping
from typing import Any

from .class_names import class_name


class Layout:
    """The attributes of one class, as plain data."""

    def __init__(
        self,
        name: str,
        keys: dict[str, str],
        *,
        defaults: Mapping[str, Any] | None = None,
        model_defaults: Iterable[str] = (),
        required: Iterable[str] = (),
        tags: Iterable[str] = (),
        nullable: Iterable[str] = (),
        none_is_absent: Iterable[str] = (),
        flags: Iterable[str] = (),
        class_unions: Iterable[str] = (),
        is_plain: bool = False,
        is_recursive: bool = False,
    ) -> None:
        self.name = name
        self.keys = keys
        """Attribute to wire key, in the order of the class."""
        self.attributes = {key: name for name, key in keys.items()}
        """Wire key to attribute."""
        self.defaults: dict[str, Any] = {**dict.fromkeys(keys), **(defaults or {})}
        """What each attribute reads as when it is absent."""
        self.model_defaults = tuple(model_defaults)
        """The attributes whose default holds models. `defaults` has it as plain JSON."""
        self.required = tuple(required)
        """The wire keys that every revision requires, less the tags."""
        self.tags = tuple(tags)
        """The attributes that are written even if they were not set."""
        self.nullable = tuple(nullable)
        """The attributes that can hold `null`. That is a None which is in `model_fields_set`."""
        self.none_is_absent = tuple(none_is_absent)
        """The attributes for which a None given by hand does not mean `null`."""
        self.flags = tuple(flags)
        """The attributes that hold a `Flag`."""
        self.class_unions = tuple(class_unions)
        """The attributes whose type has a union with a class in it."""
        self.is_plain = is_plain
        """No field has this class as its type: it describes a value that is kept as plain JSON."""
        self.is_recursive = is_recursive
        self.has_ambiguous_name = any(key != name and key in keys for name, key in keys.items())
        """One attribute is spelt like the key of another."""

    def is_present(self, name: str, value: Any, given: Container[str]) -> bool:
        """Whether an attribute with this value stands for a key. `given` is the model's `model_fields_set`."""
        if value is None:
            return name in given and name in self.nullable
        if name in given or name in self.tags:
            return True
        # A default may have been changed in place, and a user's subclass may have a default of its own.
        return bool((_as_plain(value) if name in self.model_defaults else value) != self.defaults.get(name))


def _as_plain(value: Any) -> Any:
    if class_name(value):
        layout, given = value.__layout__, value.model_fields_set
        present = {name: each for name, each in vars(value).items() if layout.is_present(name, each, given)}
        value = {layout.keys.get(name, name): each for name, each in present.items()} | (value.model_extra or {})
    if isinstance(value, dict):
        return {key: _as_plain(each) for key, each in value.items()}
    return [_as_plain(each) for each in value] if isinstance(value, list) else value
