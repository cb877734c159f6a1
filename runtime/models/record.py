"""What version-free models and surface models share: their settings, and a dump that follows the wire."""

from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, cast

from pydantic import BaseModel, ConfigDict
from pydantic_core import CoreSchema, core_schema

from .internals import LazyModel
from .layout import Layout

if TYPE_CHECKING:
    from pydantic import GetCoreSchemaHandler


class Record(LazyModel):
    """A JSON object with named fields. Unknown keys are kept in `model_extra`."""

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
        schema = handler(source)
        dump = core_schema.wrap_serializer_function_ser_schema(partial(_dump, cls), info_arg=True)
        cast("dict[str, Any]", handler.resolve_ref_schema(schema)).setdefault("serialization", dump)
        return schema


def _dump(
    declared: type[Record],
    value: Any,
    handler: core_schema.SerializerFunctionWrapHandler,
    info: core_schema.SerializationInfo[Any],
) -> Any:
    """pydantic's own dump, less the fields that are absent."""
    if not isinstance(value, declared):
        return handler(value)
    layout = value.__layout__
    if layout is not declared.__layout__:
        # A message in a field of its envelope's type. Handed back, it is dumped by its own class.
        return value
    fields, given, unknown = vars(value), value.model_fields_set, value.model_extra or {}
    absent: list[str] = []
    for name, key in layout.keys.items():
        written = name if info.by_alias is False else key
        present = layout.is_present(name, fields.get(name), given)
        if written not in unknown:
            if not present:
                absent.append(written)
        elif present:
            # A retired field was kept as an unknown key, and has been set since.
            value = copy(value)
            del cast("dict[str, Any]", value.model_extra)[written]
    data = handler(value)
    # A subclass's own serializer may have made something else of it.
    if isinstance(data, dict):
        for written in absent:
            cast("dict[str, Any]", data).pop(written, None)
    return cast(Any, data)
