"""Putting a `Dumper` into the core schema of a class, as its serializer."""

from functools import partial
from operator import is_
from typing import Any

from pydantic_core import core_schema

from .dumping import Dumper
from .internals import already_dumped

_IS_NONE = partial(is_, None)


def add_serializer(declared: Any, schema: Any) -> None:
    """It goes around any `model_serializer` of the user's."""
    if _has_dumper(schema):
        return
    layout, levels = declared.__layout__, [schema]
    while levels[-1]["type"] != "model-fields" and "schema" in levels[-1]:
        levels.append(levels[-1]["schema"])
    fields_to_test = dict(layout.keys)
    if "__layout__" in vars(declared):  # A subclass may change how any field is written.
        for name, field in levels[-1].get("fields", {}).items():
            if "default" in field["schema"] and _only_none_is_absent(layout, name):
                field["serialization_exclude_if"] = _IS_NONE
                del fields_to_test[name]
    dumper = Dumper(declared, fields_to_test, any("serialization" in each for each in levels))
    inner: Any = {key: each for key, each in schema.items() if key != "ref"} if "serialization" in schema else None
    schema["serialization"] = core_schema.wrap_serializer_function_ser_schema(
        dumper.dump, info_arg=True, schema=inner, return_schema=already_dumped()
    )


def without_serializer(schema: Any) -> Any:
    """The core schema from which a JSON Schema is made. pydantic would describe our dump as any value."""
    if not _has_dumper(schema):
        return schema
    return schema["serialization"].get("schema") or {key: schema[key] for key in schema if key != "serialization"}


def _has_dumper(schema: Any) -> bool:
    function = schema.get("serialization", {}).get("function")
    return isinstance(getattr(function, "__self__", None), Dumper)


def _only_none_is_absent(layout: Any, name: str) -> bool:
    """pydantic can leave out such a field by itself, which is quicker."""
    return (
        name in layout.keys and name not in layout.nullable and (name in layout.tags or layout.defaults[name] is None)
    )
