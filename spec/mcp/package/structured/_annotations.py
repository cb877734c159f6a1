"""Builds pydantic's core schema for a type, also for those that a bare `TypeAdapter(...)` refuses or misreads.

Pydantic refuses `typing.TypedDict` before Python 3.12, warns of `ReadOnly`, leaves out the fields that `__post_init__`
fills, and looks for a dataclass's names in its module before the function that defined it. So it is shown stand-ins,
whose annotations are resolved and mended. Neither pydantic nor the user's classes are changed.
"""

from __future__ import annotations

import builtins
import copy
import dataclasses
import inspect
import sys
from collections import namedtuple
from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from types import FrameType, GenericAlias, UnionType
from typing import Annotated, Any, ForwardRef, Union, get_args, get_origin

import typing_extensions
from pydantic import PydanticUndefinedAnnotation, TypeAdapter
from pydantic.dataclasses import is_pydantic_dataclass

from .._runtime.models.internals import is_pydantic_attribute, rebuild_with_names
from ._nodes import STANDS_FOR, Node

_READ_BY_PYDANTIC = {
    *("__module__", "__doc__", "__firstlineno__", "__deprecated__"),
    *("__parameters__", "__required_keys__", "__closed__"),
}
_factories: Any = typing_extensions  # A type checker allows no class to be made from computed names.
_named_tuple: Any = namedtuple


def core_schema_for(annotation: Any, namespace: Mapping[str, Any], caller: FrameType, is_input: bool = False) -> Node:
    """Postponed annotations see `namespace`, the function that defined the class, its module, and last `caller`.

    For input, pydantic makes the instances, so it is shown the user's own dataclasses and named tuples.
    """
    stand_ins = _StandIns(namespace, caller, is_input)
    nearest = {**_defining_locals(annotation, caller), **namespace}
    adapter = _unresolved(stand_ins.within(annotation, stand_ins.last_resort | nearest))
    names = nearest | stand_ins.alias_values
    while not adapter.pydantic_complete:
        try:
            rebuild_with_names(adapter, names)
        except PydanticUndefinedAnnotation as error:  # From a model that was defined before its fields' types.
            name = str(error.name)
            if name in names or name not in stand_ins.last_resort:
                raise _undefined(name) from None
            names[name] = stand_ins.last_resort[name]
    return dict(adapter.core_schema)


def _unresolved(_annotation: Any, /) -> TypeAdapter[Any]:
    """Pydantic lets its caller's locals shadow the user's names, so this caller has none that could."""
    return TypeAdapter(_annotation)


class _StandIns:
    """The stand-ins for the classes and aliases in one type. Each is known before its parts, which may refer to it."""

    def __init__(self, namespace: Mapping[str, Any], caller: FrameType, is_input: bool) -> None:
        self._given, self._caller, self._is_input = namespace, caller, is_input
        self._made: dict[int, Any] = {}
        self.last_resort = {**vars(builtins), **caller.f_globals, **caller.f_locals}
        self.alias_values: dict[str, Any] = {}

    def within(self, hint: Any, names: dict[str, Any]) -> Any:
        """`hint`, resolved, and with stand-ins at every depth."""
        if isinstance(hint, str | ForwardRef):
            try:
                return self.within(eval(getattr(hint, "__forward_arg__", hint), dict(names)), names)  # type: ignore[arg-type]
            except NameError as error:
                raise _undefined(error.name) from None
        origin, arguments = get_origin(hint), get_args(hint)
        if (origin or hint) is Iterator:  # Pydantic knows `Iterable` and `Generator`, but not this one between them.
            return self.within(GenericAlias(Iterable, arguments or (Any,)), names)
        if origin is None:
            return self._stand_in(hint)
        if origin is Annotated:
            return origin[(self.within(arguments[0], names), *arguments[1:])]
        form = getattr(origin, "_name", None)
        if form == "Literal":
            return hint
        inner = tuple(self.within(each, names) for each in arguments)
        if form == "ReadOnly":
            return inner[0]
        generic = Union if origin is UnionType else self._stand_in(origin)
        if inner == arguments and generic in (origin, Union):
            return hint
        return generic[inner[0] if len(inner) == 1 else inner]

    def _stand_in(self, hint: Any) -> Any:
        if id(hint) in self._made:
            return self._made[id(hint)]
        if hasattr(hint, "__get_pydantic_core_schema__"):
            return hint
        if type(hint).__name__ == "NewType":
            return self.within(hint.__supertype__, self._names(hint))
        if type(hint).__name__ == "TypeAliasType":
            key = f"_alias_{id(hint)}"
            self._made[id(hint)] = _factories.TypeAliasType(hint.__name__, key, type_params=hint.__type_params__)
            self.alias_values[key] = self.within(hint.__value__, self._names(hint))
        elif typing_extensions.is_typeddict(hint):
            self._typed_dict(hint)
        elif self._is_input:
            return hint
        elif isinstance(hint, type) and dataclasses.is_dataclass(hint) and not is_pydantic_dataclass(hint):
            self._dataclass(hint)
        elif isinstance(hint, type) and issubclass(hint, tuple) and hasattr(hint, "_field_defaults"):
            self._named_tuple(hint)
        return self._made.get(id(hint), hint)

    def _typed_dict(self, cls: Any) -> None:
        stand_in = self._made[id(cls)] = _factories.TypedDict(cls.__name__, {})
        for base in _typed_dict_lineage(cls):
            _copy_members(stand_in, base, cls)
            if hasattr(base, "__extra_items__") and base.__extra_items__ is not _factories.NoExtraItems:
                stand_in.__extra_items__ = self._resolved(base, base.__extra_items__)
        stand_in.__annotations__ = {key: self._resolved(cls, hint) for key, hint in cls.__annotations__.items()}

    def _named_tuple(self, cls: Any) -> None:
        stand_in = self._made[id(cls)] = _named_tuple(cls.__name__, cls._fields, defaults=cls._field_defaults.values())
        owner = next(base for base in cls.__mro__ if "_fields" in vars(base))
        _copy_members(stand_in, owner, cls)
        stand_in.__annotations__ = {
            key: self._resolved(owner, hint) for key, hint in inspect.get_annotations(owner).items()
        }

    def _dataclass(self, cls: Any) -> None:
        lineage = cls.__mro__[-2::-1]
        stand_in: Any = object  # It is no subclass of the user's class, which would notice.
        for base in lineage:
            stand_in = type(cls.__name__, (stand_in,), {})
            _copy_members(stand_in, base, cls)
        self._made[id(cls)], fields = stand_in, {}
        for field in dataclasses.fields(cls):
            owner = next(base for base in lineage if field in getattr(base, "__dataclass_fields__", {}).values())
            fields[field.name] = mended = copy.copy(field)
            mended.init = field.init or not field.name.startswith("_")
            mended.type = self._resolved(owner, field.type) if mended.init or _has_default(field) else Any
        stand_in.__dataclass_fields__ = fields
        stand_in.__annotations__ = {name: field.type for name, field in fields.items()}

    def _resolved(self, cls: Any, hint: Any) -> Any:
        # A key that a `TypedDict` inherits remembers the module of its own class.
        return self.within(hint, self._names(cls, getattr(hint, "__forward_module__", None)))

    def _names(self, owner: Any, module: str | None = None) -> dict[str, Any]:
        """What an annotation in the definition of `owner` can name."""
        module = module or str(owner.__module__)
        outer = self.last_resort | vars(builtins) | getattr(sys.modules.get(module), "__dict__", {})
        is_class = isinstance(owner, type)
        for name in _local_names(owner) if is_class and module == owner.__module__ else ():
            outer.pop(name, None)
        fields = getattr(owner, "__dataclass_fields__", None) or getattr(owner, "_fields", ())
        return {
            **outer,
            **_defining_locals(owner, self._caller),
            **self._given,
            **{each.__name__: each for each in (owner, *getattr(owner, "__type_params__", ()))},
            **{name: each for name, each in (vars(owner) if is_class else {}).items() if name not in fields},
        }


def _undefined(name: str | None) -> NameError:
    return NameError(f"{name!r} is not defined; pass it in `namespace`", name=name)


def _has_default(field: dataclasses.Field[Any]) -> bool:
    return not field.default is field.default_factory is dataclasses.MISSING


def _copy_members(stand_in: Any, base: Any, cls: Any) -> None:
    """Gives the stand-in for `cls` what pydantic would read from `base`: settings, serializers, computed fields."""
    for name, member in vars(base).items():
        if name in _READ_BY_PYDANTIC or is_pydantic_attribute(name) or not name.startswith(("__", "_abc_")):
            setattr(stand_in, name, member)
    stand_in.__qualname__, stand_in.__class_getitem__ = cls.__qualname__, classmethod(GenericAlias)
    setattr(stand_in, STANDS_FOR, cls)


def _typed_dict_lineage(cls: Any) -> list[Any]:
    """Bases first. A `TypedDict` has them only here, and before Python 3.12 the one from `typing` has not."""
    bases = getattr(cls, "__orig_bases__", ())
    return [*(each for base in bases[::-1] if hasattr(base, "__total__") for each in _typed_dict_lineage(base)), cls]


def _defining_locals(annotation: Any, frame: FrameType | None) -> dict[str, Any]:
    """The locals of the functions, still running, that defined the classes which `annotation` names."""
    qualified_names = repr(annotation)
    names: dict[str, Any] = {}
    while frame is not None and "<locals>" in qualified_names:
        module, function = frame.f_globals.get("__name__"), frame.f_code.co_name
        if f"{module}." in qualified_names and f".{function}.<locals>." in qualified_names:
            names = {**frame.f_locals, **names}
        frame = frame.f_back
    return names


def _local_names(cls: type) -> set[str]:
    """The variables of the functions around `cls`. They hide the module's names even after those have returned."""
    outermost, *inner = cls.__qualname__.split(".<locals>.")
    found: Any = reduce(lambda owner, name: getattr(owner, name, None), outermost.split("."), inspect.getmodule(cls))
    code = getattr(inspect.unwrap(found), "__code__", None)
    names: set[str] = set()
    for name in inner:
        if code is not None:
            names.update(code.co_varnames, code.co_cellvars)
            code = next((each for each in code.co_consts if inspect.iscode(each) and each.co_name == name), None)
    return names
