"""What version-free models and surface models share: one meaning for a field, however it was set, read or dumped."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import BaseModel, ConfigDict
from pydantic_core import CoreSchema, ValidationError

from .by_hand import given_by_hand
from .dumping import UNKNOWN_KEYS
from .internals import LazyModel, deep_recursion, finish_constructed
from .layout import Layout
from .messages import MESSAGE_CLASS
from .serializer import add_serializer, without_serializer

if TYPE_CHECKING:
    from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler


class Record(LazyModel):
    """A JSON object with named fields. Validation reads wire keys only, and keeps unknown ones in `model_extra`."""

    model_config = ConfigDict(
        strict=True,
        extra="allow",
        serialize_by_alias=True,
        protected_namespaces=(),
        # The default turns a NaN inside a plain value into `null`, which a peer would believe.
        ser_json_inf_nan="constants",
    )

    __layout__: ClassVar[Layout] = Layout("Record", {})
    __tags__: ClassVar[Mapping[str, Any]] = {}
    """The value under each key that is a required constant."""

    @classmethod
    def __get_pydantic_core_schema__(cls, source: type[BaseModel], handler: "GetCoreSchemaHandler", /) -> CoreSchema:
        with deep_recursion():  # The class may be a part of an adapter, or of the user's own model.
            schema = handler(source)
        add_serializer(cls, handler.resolve_ref_schema(schema))
        return schema

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: CoreSchema, handler: "GetJsonSchemaHandler", /) -> dict[str, Any]:
        return handler(without_serializer(schema))

    if not TYPE_CHECKING:  # Type checkers should see pydantic's own signatures, and allow no other attribute.

        def __setattr__(self, name, value):
            values, absent = self._by_attribute({name: value})
            super().__setattr__(*values.popitem())
            self.model_fields_set.difference_update(absent)

        def model_copy(self, *, update=None, deep=False):
            values, absent = self._by_attribute(update or {})
            copy = super().model_copy(update=values, deep=deep)
            copy.model_fields_set.difference_update(absent)
            return copy

        @classmethod
        def model_construct(cls, _fields_set=None, **values):
            return finish_constructed(super().model_construct(_fields_set, **given_by_hand(cls.__layout__, values)))

    def _by_attribute(self, values: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
        """What to assign for values that were given by hand, and the attributes that they leave absent."""
        layout = self.__layout__
        data = given_by_hand(layout, values)
        assigned = {layout.attributes.get(key, key): value for key, value in data.items()}
        names = (name if name in layout.keys else layout.attributes.get(name, name) for name in values)
        absent = [name for name in names if name not in assigned]
        return assigned | dict.fromkeys(absent), absent


def check_tags(cls: type[Record], data: dict[str, Any]) -> None:
    """At a wrong tag pydantic would go on to the other fields, and so walk nested unions once for every arm."""
    for key, tag in cls.__tags__.items():
        if data.get(key, tag) != tag:
            raise ValidationError.from_exception_data(
                cls.__name__,
                [{"type": "literal_error", "loc": (key,), "input": data[key], "ctx": {"expected": repr(tag)}}],
            )


def restore_unknown_keys(model: Any) -> None:
    """After validation, take the unknown keys out of `model_fields_set`, and bring back those that were set aside."""
    layout, unknown, fields = model.__layout__, model.model_extra, vars(model)
    # An unknown key may be spelt like an attribute. That was set only if it differs from its default.
    model.model_fields_set.difference_update([key for key in unknown if fields.get(key) == layout.defaults.get(key)])
    if "." in layout.name and unknown.get(MESSAGE_CLASS) == layout.name:
        del unknown[MESSAGE_CLASS]
    aside = unknown.get(UNKNOWN_KEYS)
    if type(aside) is dict and aside and all(key in layout.attributes or key in layout.keys for key in aside):
        unknown.update(unknown.pop(UNKNOWN_KEYS))
