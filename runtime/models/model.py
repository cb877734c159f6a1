"""The base of the version-free classes."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import model_validator

from .internals import for_hand_building, validate_into
from .messages import validate_message
from .record import Record, given_by_hand, validate_data
from .special import Flag

if TYPE_CHECKING:
    from pydantic import ValidationInfo

_BY_HAND: Mapping[str, Any] = MappingProxyType({})
"""The validation context of a constructor."""


class Model(Record):
    """A value of the protocol, at any revision. It is built by attribute or by wire key, and dumped by wire key.

    A codec writes a subclass that stands inside another model only if it has no fields of its own to send, or if it was
    declared with `send_own_fields=True`.
    """

    __class_name__: ClassVar[str] = "Model"
    """The name of the generated class. A user's subclass inherits it."""
    __exact_class__: ClassVar[str | None] = None
    """The same, but None in a user's subclass."""
    __send_own_fields__: ClassVar[bool] = False
    __tags__: ClassVar[Mapping[str, Any]] = {}
    """The value under each key that is a required constant."""

    def __init_subclass__(cls, send_own_fields: bool | None = None, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        layout = cls.__layout__
        if "__layout__" in vars(cls):
            cls.__exact_class__ = cls.__class_name__
            cls.__tags__ = {layout.keys[name]: layout.defaults[name] for name in layout.tags}
        else:
            cls.__exact_class__ = None
            cls.__send_own_fields__ = cls.__send_own_fields__ if send_own_fields is None else send_own_fields
            # A field that the subclass declares again keeps its wire key.
            cls.model_config.setdefault("alias_generator", lambda name: layout.keys.get(name, name))

    if not TYPE_CHECKING:  # Type checkers make the constructor's signature from the fields.

        @for_hand_building
        def __init__(self, /, **values):
            # A user's subclass may have aliases that the layout does not know.
            validate_into(self, given_by_hand(self.__layout__, values), _BY_HAND, self.__exact_class__ is None)

    @model_validator(mode="wrap")
    @classmethod
    def _validate(cls, data: Any, handler: Any, info: "ValidationInfo") -> Any:
        if type(data) is not dict and not isinstance(data, dict):
            return handler(data)
        layout = cls.__layout__
        if info.context is _BY_HAND:
            if not data.keys() <= layout.attributes.keys():
                # A dict inside a constructor's arguments may use attributes too.
                data = {key if key in layout.attributes else layout.keys.get(key, key): data[key] for key in data}
        elif "__protocol__" in vars(cls):
            return validate_message(cls, data, lambda data: validate_data(cls, cls.__tags__, data, handler))
        model = validate_data(cls, cls.__tags__, data, handler)
        for name in layout.flags:
            if (value := vars(model).get(name)) is not None:
                vars(model)[name] = Flag(value)
        return model

    def __delattr__(self, name: str) -> None:
        """A deleted field is absent, as if it had never been set."""
        layout = self.__layout__
        if name not in layout.keys and name not in (self.model_extra or ()):
            name = layout.attributes.get(name, name)
        super().__delattr__(name)
        if name in layout.keys:
            self.__dict__[name] = layout.defaults[name]
            self.model_fields_set.discard(name)
