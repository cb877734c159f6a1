"""What version-free models and surface models share: one meaning for a field, however it was set, read or dumped."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, cast

from pydantic import BaseModel, ConfigDict
from pydantic_core import CoreSchema, ValidationError, core_schema

from .dumping import UNKNOWN_KEYS, dump
from .internals import LazyModel, deep_recursion
from .layout import Layout, class_name
from .special import NULL, Flag

if TYPE_CHECKING:
    from pydantic import GetCoreSchemaHandler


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

    @classmethod
    def __get_pydantic_core_schema__(cls, source: type[BaseModel], handler: "GetCoreSchemaHandler", /) -> CoreSchema:
        with deep_recursion():  # The class may be a part of an adapter, or of the user's own model.
            schema = handler(source)
        serializer = core_schema.wrap_serializer_function_ser_schema(partial(dump, cls), info_arg=True)
        cast("dict[str, Any]", handler.resolve_ref_schema(schema)).setdefault("serialization", serializer)
        return schema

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
            return super().model_construct(_fields_set, **given_by_hand(cls.__layout__, values))

    def _by_attribute(self, values: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
        """What to assign for values that were given by hand, and the attributes that they leave absent."""
        layout = self.__layout__
        data = given_by_hand(layout, values)
        assigned = {layout.attributes.get(key, key): value for key, value in data.items()}
        names = (name if name in layout.keys else layout.attributes.get(name, name) for name in values)
        absent = [name for name in names if name not in assigned]
        return assigned | dict.fromkeys(absent), absent


def given_by_hand(layout: Layout, values: Mapping[str, Any]) -> dict[str, Any]:
    """The data for values that the user gave by attribute or by wire key. An attribute's name goes first."""
    data, keys = {}, layout.keys
    for name, value in values.items():
        if name in keys:
            key = keys[name]
        else:
            key, name = name, layout.attributes.get(name, name)
        if key in data:
            raise TypeError(f"{layout.name}.{name} is given twice, by its attribute and by its wire key")
        if value is None:
            if name in layout.none_is_absent:
                continue
        elif value is NULL:
            if name in keys and name not in layout.nullable:
                raise ValueError(f"{layout.name}.{name} cannot be null")
            value = None
        elif type(value) is not str:
            if class_name(value) and value.__layout__.is_plain:
                value = value.model_dump()
            elif name in layout.flags and isinstance(value, dict):
                value = Flag(value)
        data[key] = value
    return data


def validate_data(cls: type[Record], tags: Mapping[str, Any], data: dict[str, Any], handler: Any) -> Any:
    """Run pydantic's validation of a dict. `tags` has the class's constants, by wire key."""
    for key in tags:
        # pydantic would go on to the other fields, and so walk nested unions once for every arm.
        if key in data and data[key] != tags[key]:
            context = {"expected": repr(tags[key])}
            raise ValidationError.from_exception_data(
                cls.__name__, [{"type": "literal_error", "loc": (key,), "input": data[key], "ctx": context}]
            )
    model = handler(data)
    if unknown := model.model_extra:
        # pydantic counts unknown keys as set, and one may be spelt like an attribute.
        keys = cls.__layout__.keys
        model.model_fields_set.difference_update([name for name in unknown if keys.get(name, UNKNOWN_KEYS) not in data])
        shadowing = unknown.get(UNKNOWN_KEYS)
        if type(shadowing) is dict and shadowing and shadowing.keys() <= cls.__layout__.attributes.keys():
            unknown.update(unknown.pop(UNKNOWN_KEYS))
    return model
