"""Every use of what pydantic does not promise to keep. Each has a test that fails when pydantic changes it."""

import sys
from collections.abc import Callable, Generator, Mapping
from contextlib import contextmanager
from functools import partial
from threading import RLock
from typing import TYPE_CHECKING, Any, TypeVar, cast

from pydantic import BaseModel, ConfigDict
from pydantic_core import core_schema

if TYPE_CHECKING:
    from pydantic import TypeAdapter

_Function = TypeVar("_Function", bound=Callable[..., None])
_base: Any = BaseModel

# pydantic 2.12 takes a class apart to build it, with no lock of its own.
_BUILD_LOCK = RLock()
_being_built: set[type] = set()

_RECURSION_LIMIT = 12_000
"""Enough for some 400 classes in a row, and few enough for the C stack of Python 3.10."""


@contextmanager
def deep_recursion() -> Generator[None]:
    """Let pydantic walk a long chain or cycle of classes. It recurses, and Python's usual limit lasts for about 40."""
    with _BUILD_LOCK:
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
        try:
            yield
        finally:
            sys.setrecursionlimit(limit)


class LazyModel(BaseModel):
    """A model whose validator and serializer are built on first use, from any thread."""

    model_config = ConfigDict(defer_build=True)

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        super().__pydantic_init_subclass__(**kwargs)
        if not cls.__pydantic_complete__:
            cls.__pydantic_serializer__ = cast(Any, _BuildOnRead(cls.__pydantic_serializer__))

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
        with _BUILD_LOCK, deep_recursion():
            _being_built.add(cls)
            try:
                # The caller's own names come last: it may hold another revision's class of the same name.
                built = rebuild(raise_errors=False, _parent_namespace_depth=0)
                if built is False:
                    built = rebuild(raise_errors=raise_errors, _parent_namespace_depth=_parent_namespace_depth + 1)
                return built
            finally:
                _being_built.discard(cls)

    if not TYPE_CHECKING:

        @classmethod
        def model_json_schema(cls, *args, **kwargs):
            with deep_recursion():
                return super().model_json_schema(*args, **kwargs)


if not TYPE_CHECKING:
    # pydantic's properties only read these slots. Used directly they are quicker, and a decoder can assign to them.
    LazyModel.model_extra = _base.__pydantic_extra__
    LazyModel.model_fields_set = _base.__pydantic_fields_set__
    LazyModel.__private__ = _base.__pydantic_private__


class _BuildOnRead:
    """Builds a class when its serializer is read.

    For a model inside an `Any`, pydantic-core reads that attribute and refuses pydantic's own placeholder.
    """

    def __init__(self, placeholder: object) -> None:
        self._placeholder = placeholder

    def __get__(self, instance: object, owner: type[LazyModel]) -> object:
        with _BUILD_LOCK:
            if owner in _being_built or owner.model_rebuild(raise_errors=False) is False:
                return self._placeholder
            return owner.__pydantic_serializer__


_ORDINARY = {"__init__": object.__init__, "__setattr__": object.__setattr__, "__delattr__": object.__delattr__}
# This goes past pydantic's metaclass, which would make a model of it.
Blank: Any = type.__new__(type(LazyModel), "Blank", (LazyModel,), _ORDINARY)
"""A class with ordinary attributes, by which a model is made at the cost of a plain object.

Give an instance its `__dict__`, `model_fields_set`, `model_extra` and None as `__private__`; then set its `__class__`.
"""


def validate_into(model: BaseModel, data: dict[str, Any], context: object, by_name: bool) -> None:
    """What pydantic's own constructor does, but with a validation context."""
    model.__pydantic_validator__.validate_python(data, self_instance=model, context=context, by_name=by_name)


def finish_constructed(model: Any) -> Any:
    """`model_construct` leaves the private slot empty if a class has `model_post_init`, and pickling then fails."""
    if not hasattr(model, "__pydantic_private__"):
        _base.__pydantic_private__.__set__(model, None)
    return model


def for_hand_building(init: _Function) -> _Function:
    """Keep validation from calling this `__init__`: its keywords are attributes, while data has wire keys."""
    cast(Any, init).__pydantic_base_init__ = True
    return init


def already_dumped() -> core_schema.CoreSchema:
    """The return schema of a serializer whose result is final. Any other copies that again, at each level of nesting.

    In Python mode, pydantic skips a serializer that is for JSON only, and hands the value to the schema that has it.
    Here that is a wrapper with no effect, around `to_string`, which returns the value itself. JSON mode always copies.
    """
    untouched = core_schema.any_schema(serialization=core_schema.to_string_ser_schema(when_used="json"))
    copied = core_schema.plain_serializer_function_ser_schema(_same, when_used="json")
    return core_schema.with_default_schema(untouched, serialization=copied)


def _same(data: Any) -> Any:
    return data


def rebuild_with_names(adapter: "TypeAdapter[Any]", names: Mapping[str, Any]) -> None:
    """Resolve an adapter's postponed annotations with these names."""
    adapter.rebuild(_types_namespace=names)


def is_pydantic_attribute(name: str) -> bool:
    """Whether pydantic reads a class's attribute of this name, such as its settings or its hooks."""
    return name in ("__pydantic_config__", "__pydantic_decorators__") or name.startswith("__get_pydantic_")


def init_with_validator(cls: type[BaseModel], validator: object, data: Mapping[str, Any]) -> BaseModel:
    """Build a model through its own `__init__`, with `validator` in place of the class's."""
    instance: Any = cls.__new__(cls)
    vars(instance)["__pydantic_validator__"] = validator
    instance.__init__(**data)
    vars(instance).pop("__pydantic_validator__", None)
    return cast(BaseModel, instance)
