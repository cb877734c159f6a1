"""The base of the version-free classes."""

from copy import deepcopy
from typing import Any, ClassVar

from pydantic import model_validator

from .building import Building, validators_for
from .record import Record


class Model(Building, Record):
    """A value of the protocol, at any revision. It is built by attribute or by wire key, and dumped by wire key.

    A codec writes a subclass that stands inside another model only if it has no fields of its own to send, or if it was
    declared with `send_own_fields=True`.
    """

    __send_own_fields__: ClassVar[bool] = False

    def __init_subclass__(cls, send_own_fields: bool | None = None, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        layout = cls.__layout__
        if "__layout__" not in vars(cls):
            cls.__exact_class__ = None
            cls.__send_own_fields__ = cls.__send_own_fields__ if send_own_fields is None else send_own_fields
            # A field that the subclass declares again keeps its wire key.
            cls.model_config.setdefault("alias_generator", lambda name: layout.keys.get(name, name))
            return
        cls.__exact_class__ = cls.__class_name__
        cls.__is_plain__ = layout.is_plain
        cls.__tags__ = {layout.keys[name]: layout.defaults[name] for name in layout.tags}
        for function, mode in validators_for(cls):
            decorate: Any = model_validator(mode=mode)
            setattr(cls, function.__name__, decorate(classmethod(function)))

    def __delattr__(self, name: str) -> None:
        """A deleted field is absent, as if it had never been set."""
        layout = self.__layout__
        if name not in layout.keys and name not in (self.model_extra or ()):
            name = layout.attributes.get(name, name)
        super().__delattr__(name)
        if name in layout.keys:
            vars(self)[name] = deepcopy(layout.defaults[name])
            self.model_fields_set.discard(name)
            if name in layout.model_defaults:
                # Validation builds the models of such a default.
                vars(self)[name] = vars(self.model_validate(self.model_dump(exclude={name})))[name]
