"""What version-free models and surface models share: a late build, and a dump that follows the wire."""

from collections.abc import Callable, Mapping
from copy import copy
from functools import partial
from threading import RLock
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, cast

from pydantic import BaseModel, ConfigDict
from pydantic_core import CoreSchema, core_schema

from .layout import Layout

if TYPE_CHECKING:
    from pydantic import GetCoreSchemaHandler

_Function = TypeVar("_Function", bound=Callable[..., None])

# pydantic 2.12 takes a class apart to build it, with no lock of its own.
_BUILDING = RLock()
_building: set[type] = set()


class Record(BaseModel):
    """A JSON object with named fields. Unknown keys are kept in `model_extra`."""

    model_config = ConfigDict(
        strict=True,
        extra="allow",
        serialize_by_alias=True,
        defer_build=True,
        protected_namespaces=(),
        # The default turns a NaN inside a plain value into `null`, which a peer would believe.
        ser_json_inf_nan="constants",
    )

    __layout__: ClassVar[Layout] = Layout("Record", {})

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        super().__pydantic_init_subclass__(**kwargs)
        if not cls.__pydantic_complete__:
            cls.__pydantic_serializer__ = cast(Any, _LateSerializer(cls.__pydantic_serializer__))

    @classmethod
    def __get_pydantic_core_schema__(cls, source: type[BaseModel], handler: "GetCoreSchemaHandler", /) -> CoreSchema:
        schema = handler(source)
        dump = core_schema.wrap_serializer_function_ser_schema(partial(_dump, cls), info_arg=True)
        cast("dict[str, Any]", handler.resolve_ref_schema(schema)).setdefault("serialization", dump)
        return schema

    @classmethod
    def model_rebuild(
        cls,
        *,
        force: bool = False,
        raise_errors: bool = True,
        _parent_namespace_depth: int = 2,
        _types_namespace: Mapping[str, Any] | None = None,
    ) -> bool | None:
        """Build the validator and serializer. The first use of a class does this."""
        rebuild = partial(super().model_rebuild, force=force, _types_namespace=_types_namespace)
        with _BUILDING:
            _building.add(cls)
            try:
                # The caller's own names come last: it may hold another revision's class of the same name.
                built = rebuild(raise_errors=False, _parent_namespace_depth=0)
                if built is False:
                    built = rebuild(raise_errors=raise_errors, _parent_namespace_depth=_parent_namespace_depth + 1)
                return built
            finally:
                _building.discard(cls)


class _LateSerializer:
    """Builds a class when its serializer is read.

    For a model inside an `Any`, pydantic-core reads that attribute and refuses pydantic's own placeholder.
    """

    def __init__(self, placeholder: object) -> None:
        self._placeholder = placeholder

    def __get__(self, instance: object, owner: type[Record]) -> object:
        with _BUILDING:
            if owner in _building or owner.model_rebuild(raise_errors=False) is False:
                return self._placeholder
            return owner.__pydantic_serializer__


def for_hand_building(init: _Function) -> _Function:
    """Keep validation from calling this `__init__`: its keywords are attributes, while data has wire keys."""
    cast(Any, init).__pydantic_base_init__ = True
    return init


def _dump(
    declared: type[Record],
    value: Any,
    handler: core_schema.SerializerFunctionWrapHandler,
    info: core_schema.SerializationInfo[Any],
) -> Any:
    if not isinstance(value, declared):
        return handler(value)
    layout = value.__layout__
    if layout is not declared.__layout__:
        # A message in a field of its envelope's type. Handed back, it is dumped by its own class.
        return value
    held, given, extra = value.__dict__, value.__pydantic_fields_set__, value.__pydantic_extra__ or {}
    absent: list[str] = []
    for name, key in layout.keys.items():
        written = name if info.by_alias is False else key
        if held.get(name) is None:
            present = name in given and name in layout.nullable
        else:
            present = name in given or name in layout.tags
        if written not in extra:
            if not present:
                absent.append(written)
        elif present:
            # A retired field was kept as an unknown key, and has been set since.
            value = copy(value)
            del cast("dict[str, Any]", value.__pydantic_extra__)[written]
    data = handler(value)
    # A subclass's own serializer may have made something else of it.
    if isinstance(data, dict):
        for written in absent:
            cast("dict[str, Any]", data).pop(written, None)
    return cast(Any, data)
