"""The base of the version-free classes."""

from typing import Any, ClassVar

from pydantic import ConfigDict

from .internals import for_hand_building
from .record import Record


class Model(Record):
    """A value of the protocol, at any revision. It is built by attribute or by wire key, and dumped by wire key."""

    model_config = ConfigDict(validate_by_name=True, validate_by_alias=True)

    __class_name__: ClassVar[str] = "Model"
    """The name of the generated class. A user's subclass inherits it."""
    __exact_class__: ClassVar[str | None] = None
    """The same, but None in a user's subclass."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        keys, is_generated = cls.__layout__.keys, "__layout__" in vars(cls)
        cls.__exact_class__ = cls.__class_name__ if is_generated else None
        if is_generated and any(key != name and key in keys for name, key in keys.items()):
            # One attribute is spelt like another's key, and pydantic would fill both from it.
            cls.model_config["validate_by_name"] = False
            setattr(cls, "__init__", _init_by_attribute)  # noqa: B010

    def __delattr__(self, name: str) -> None:
        """A deleted field is absent, as if it had never been set."""
        super().__delattr__(name)
        if name in self.__layout__.keys:
            self.__dict__[name] = self.__layout__.defaults[name]
            self.model_fields_set.discard(name)


@for_hand_building
def _init_by_attribute(self: Model, /, **values: Any) -> None:
    keys = self.__layout__.keys
    Record.__init__(self, **{keys.get(name, name): value for name, value in values.items()})
