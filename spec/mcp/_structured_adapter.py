"""Builds pydantic's adapter for a type, also for those that a bare `TypeAdapter(...)` refuses or leaves unresolved."""

from __future__ import annotations

import copy
import sys
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import MISSING, Field, fields
from types import FrameType
from typing import Any, TypedDict

from pydantic import PydanticUndefinedAnnotation, TypeAdapter
from pydantic._internal import _generate_schema

from ._structured_nodes import descendants

_BUILDING = threading.RLock()


class _Old(TypedDict):
    """Has the metaclass of every `typing.TypedDict`."""


def adapter_for(annotation: Any, namespace: Mapping[str, Any], caller: FrameType) -> TypeAdapter[Any]:
    """Postponed annotations see `namespace`, the function that defined the class, its module, and last `caller`."""
    names = {**_defining_locals(annotation, caller), **namespace}
    last_resort = {**caller.f_globals, **caller.f_locals}
    with _BUILDING, _any_typed_dict(), ExitStack() as patches:
        adapter = _unresolved(annotation)
        if names or not adapter.pydantic_complete:
            _resolve(adapter, names, last_resort)
        seen: set[type] = set()
        while fresh := {cls for cls in _dataclasses(adapter) if _late_fields(cls)} - seen:
            seen |= fresh
            for cls in fresh:
                patches.enter_context(_set(cls, "__dataclass_fields__", cls.__dataclass_fields__ | _late_fields(cls)))
            _resolve(adapter, names, last_resort)
    return adapter


def _resolve(adapter: TypeAdapter[Any], names: dict[str, Any], last_resort: Mapping[str, Any]) -> None:
    while True:
        try:
            adapter.rebuild(force=True, _types_namespace=names)
            return
        except PydanticUndefinedAnnotation as error:
            name = str(error.name)
            if name in names or name not in last_resort:
                raise NameError(f"{name!r} is not defined; pass it in `namespace`") from None
            names[name] = last_resort[name]


def _unresolved(_annotation: Any, /) -> TypeAdapter[Any]:
    """Pydantic lets its caller's locals shadow the user's names, so this caller has none that could."""
    return TypeAdapter(_annotation)


def _defining_locals(annotation: Any, frame: FrameType | None) -> dict[str, Any]:
    """The locals of the functions, still running, that defined the classes which `annotation` names."""
    qualified_names = repr(annotation)
    names: dict[str, Any] = {}
    while frame is not None:
        if f".{frame.f_code.co_name}.<locals>." in qualified_names:
            names = {**frame.f_locals, **names}
        frame = frame.f_back
    return names


def _dataclasses(adapter: TypeAdapter[Any]) -> set[Any]:
    return {node["cls"] for node in descendants(adapter.core_schema) if node["type"] == "dataclass"}


def _late_fields(cls: Any) -> dict[str, Field[Any]]:
    """The public fields that `__post_init__` fills, each given a default: without one, pydantic leaves it out."""
    late = {
        field.name: copy.copy(field)
        for field in fields(cls)
        if not field.init and field.default is field.default_factory is MISSING and not field.name.startswith("_")
    }
    for field in late.values():
        field.default_factory = lambda: None
    return late


@contextmanager
def _any_typed_dict() -> Iterator[None]:
    """Lets pydantic read `typing.TypedDict` before Python 3.12, and `ReadOnly` without a warning.

    Pydantic refuses the old `TypedDict` only because it forgets its bases, whose pydantic config it would inherit. The
    keys are all there. No public hook reaches a class inside a dataclass or an alias, so while the adapter is built its
    switch is turned on, and such classes report no bases.
    """
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*`ReadOnly` qualifier")
        if sys.version_info >= (3, 12):
            yield
            return
        with _set(_generate_schema, "_SUPPORTS_TYPEDDICT", True), _set(type(_Old), "__orig_bases__", ()):
            yield


@contextmanager
def _set(owner: object, name: str, value: object) -> Iterator[None]:
    before = dict(vars(owner))
    setattr(owner, name, value)
    try:
        yield
    finally:
        if name in before:
            setattr(owner, name, before[name])
        else:
            delattr(owner, name)
