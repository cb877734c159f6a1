"""The base of the version-free classes."""

from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import ConfigDict

from .record import Record, for_hand_building


class Model(Record):
    """A value of the protocol, at any revision. It is built by attribute or by wire key, and dumped by wire key."""

    model_config = ConfigDict(validate_by_name=True, validate_by_alias=True)

    __kind__: ClassVar[str] = "Model"
    """The name of the generated class; a subclass of it keeps that name."""
    __stock__: ClassVar[str | None] = None
    """The same, but None in a user's subclass."""

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        super().__pydantic_init_subclass__(**kwargs)
        keys = cls.__layout__.keys
        cls.__stock__ = cls.__kind__ if "__layout__" in vars(cls) else None
        if "__layout__" in vars(cls) and any(key != name and key in keys for name, key in keys.items()):
            # One attribute is spelt like another's key, and pydantic would fill both from it.
            cls.model_config["validate_by_name"] = False
            setattr(cls, "__init__", _init_by_attribute)  # noqa: B010

    if not TYPE_CHECKING:  # or a type checker would allow any attribute

        def __getattr__(self, name: str) -> Any:
            if name != "__pydantic_fields_set__":
                return super().__getattr__(name)
            # A decoder leaves this out wherever the values tell it.
            layout = self.__layout__
            telling = (key for key, value in self.__dict__.items() if value is not None)
            given = {key for key in telling if layout.defaults.get(key) is None or key in layout.tags}
            object.__setattr__(self, name, given)
            return given

    def __delattr__(self, name: str) -> None:
        """A deleted field is absent, as if it had never been set."""
        super().__delattr__(name)
        if name in self.__layout__.keys:
            self.__dict__[name] = self.__layout__.defaults[name]
            self.__pydantic_fields_set__.discard(name)


@for_hand_building
def _init_by_attribute(self: Model, /, **values: Any) -> None:
    keys = self.__layout__.keys
    Record.__init__(self, **{keys.get(name, name): value for name, value in values.items()})
