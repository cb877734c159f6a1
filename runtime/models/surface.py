"""The base of the surface classes, each of which is exact for one revision."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, TypeAlias, TypeVar, cast

from pydantic import BaseModel, GetCoreSchemaHandler, ValidatorFunctionWrapHandler, model_validator
from pydantic_core import CoreSchema, core_schema

from ..protocol import Protocol
from .by_hand import given_by_hand
from .checking import verify
from .internals import for_hand_building
from .layout import Layout
from .record import Record, check_tags, restore_unknown_keys

_T = TypeVar("_T")

IMPLIED: Any = ...
"""The default of a tag. To pydantic it means required; the constructor fills it in."""


class _Optional:
    """Stands for nothing at run time: pydantic never validates a default, so `null` stays refused."""

    def __class_getitem__(cls, item: Any) -> Any:
        return item


if TYPE_CHECKING:
    Omittable: TypeAlias = Annotated[_T | None, "None when absent, but never null"]
else:
    Omittable = _Optional


class Verified:
    """Holds a value to a definition with rules that annotations cannot state."""

    def __init__(self, protocol: Protocol, revision: str, definition: str) -> None:
        self._protocol = protocol
        self._revision = revision
        self._definition = definition

    def __call__(self, value: Any) -> Any:
        verify(self._protocol, self._revision, self._definition, _plain(value))
        return value

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_before_validator_function(self, handler(source))


def _plain(value: object) -> object:
    """Hand-built data may have models in it."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in cast("dict[object, object]", value).items()}
    if isinstance(value, list):
        return [_plain(item) for item in cast("list[object]", value)]
    return value.model_dump() if isinstance(value, BaseModel) else value


class Surface(Record):
    """A value of one revision. Validation reads wire keys only; the constructor takes attributes too."""

    __keys__: ClassVar[Mapping[str, str]] = {}
    """The wire key of each attribute that is spelt differently."""
    __nullable__: ClassVar[tuple[str, ...]] = ()
    __any_value__: ClassVar[tuple[str, ...]] = ()
    """The optional attributes that allow `null` only because they allow every JSON type."""
    __verified__: ClassVar[Verified | None] = None

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if Surface in cls.__bases__:
            optional = {name: name for name, value in vars(cls).items() if value is None and name[0] != "_"}
            absent = [name for name in optional if name not in cls.__nullable__ or name in cls.__any_value__]
            keys = {**optional, **cls.__keys__}
            cls.__layout__ = Layout(cls.__name__, keys, nullable=cls.__nullable__, none_is_absent=absent)

    if not TYPE_CHECKING:

        @for_hand_building
        def __init__(self, /, **values):
            super().__init__(**{**self.__tags__, **given_by_hand(self.__layout__, values)})

    @model_validator(mode="wrap")
    @classmethod
    def _validate_exactly(cls, data: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        if not isinstance(data, dict):
            return handler(data)
        wire = cast("dict[str, Any]", data)
        check_tags(cls, wire)
        model = handler(wire)
        if model.model_extra:
            restore_unknown_keys(model)
            model.model_fields_set.update(name for name, key in cls.__keys__.items() if key in wire)
        if cls.__verified__:
            cls.__verified__(data)
        return model
