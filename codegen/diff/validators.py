"""`jsonschema`'s validators, corrected where they depart from the specification: patterns and `multipleOf`."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from jsonschema import ValidationError
from jsonschema.validators import extend

from ..from_runtime import is_multiple, matches
from .export import NO_FRACTION

Errors = Iterator[ValidationError]


@cache
def corrected(stock: Any) -> Any:
    """Return the corrected form of one of `jsonschema`'s classes. It also knows the keyword that `export` adds."""
    keywords = {
        "multipleOf": _multiple_of,
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "additionalProperties": _additional_properties,
        NO_FRACTION: _no_fraction,
    }
    cls = extend(stock, keywords)  # type: ignore[no-untyped-call]
    stock_evolve = cls.evolve

    def evolve(self: Any, **changes: Any) -> Any:
        """A subschema that names its draft would get the stock class of that draft."""
        found = stock_evolve(self, **changes)
        kind: Any = type(found)
        if kind is cls:
            return found
        return corrected(kind)(found.schema, registry=found._registry, _resolver=found._resolver)

    cls.evolve = evolve
    return cls


def _multiple_of(validator: Any, factor: float, value: Any, _schema: Any) -> Errors:
    if validator.is_type(value, "number") and not is_multiple(value, factor):
        yield ValidationError(f"{value} is not a multiple of {factor}")


def _pattern(_validator: Any, pattern: str, value: Any, _schema: Any) -> Errors:
    if isinstance(value, str) and not matches(pattern, value):
        yield ValidationError(f"the string does not match {pattern}")


def _pattern_properties(validator: Any, patterns: dict[str, Any], value: Any, _schema: Any) -> Errors:
    for key in value if isinstance(value, dict) else ():
        for pattern, subschema in patterns.items():
            if matches(pattern, key):
                yield from validator.descend(value[key], subschema)


def _additional_properties(validator: Any, subschema: Any, value: Any, schema: Any) -> Errors:
    declared, patterns = schema.get("properties", ()), schema.get("patternProperties", ())
    for key in value if isinstance(value, dict) else ():
        if key not in declared and not any(matches(each, key) for each in patterns):
            yield from validator.descend(value[key], subschema)


def _no_fraction(_validator: Any, _wanted: bool, value: Any, _schema: Any) -> Errors:
    if isinstance(value, float):
        yield ValidationError(f"{value} is written with a fraction")
