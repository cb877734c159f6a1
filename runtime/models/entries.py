"""Validating a model's entries: the values under the keys that it declares by a pattern or `additionalProperties`."""

from contextlib import suppress
from functools import cache
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from ..patterns import matches
from .internals import deep_recursion


def type_entries(model: Any, context: object, by_name: bool) -> None:
    """Give each entry the type for its key. One that does not fit stays plain: some revision may not type that key."""
    entries = model.model_extra
    for key, value in entries.items():
        for regex, adapter in _adapters(model.__entry_types__) if isinstance(value, (dict, list)) else ():
            if regex is None or matches(regex, key):
                with suppress(ValidationError):
                    (entries[key],) = adapter.validate_python([value], context=context, by_name=by_name or None)
                break


@cache
def _adapters(entry_types: Any) -> list[tuple[str | None, TypeAdapter[Any]]]:
    # pydantic takes no config for a bare model, so each adapter is for a list.
    list_of: Any = list
    with deep_recursion():
        return [(regex, TypeAdapter(list_of[type_], config=ConfigDict(strict=True))) for regex, type_ in entry_types()]
