"""How numbers and enums are annotated, with the types and validators of the runtime's `models/scalars.py`."""

from collections.abc import Callable

from ...model.algebra import union
from ...model.types import Enum, Number, Type, json_text
from ...model.walk import UNCONSTRAINED, kind_of
from ..text import literal


def number_annotation(number: Number) -> str:
    return "PlainInteger" if number.no_fraction else "Integer" if number.integer else "Number"


def enum_annotation(enum: Enum) -> Type:
    """What a type checker can be told of an enum. A `Literal` holds no float, list or dict."""
    return union(
        Enum((json_text(value),)) if isinstance(value, str | int) else UNCONSTRAINED[kind_of(value)]
        for value in enum.values
    )


def validator(type_: Type, local_name: Callable[[str], str] = str) -> str | None:
    """The `Annotated` metadata that makes a number or an enum exact, if it needs any."""
    if isinstance(type_, Enum) and not all(isinstance(value, str) for value in type_.values):
        return f"{local_name('Among')}({', '.join(map(literal, type_.values))})"
    if isinstance(type_, Number):
        bounds = {"ge": type_.minimum, "gt": type_.above, "le": type_.maximum, "lt": type_.below}
        if given := [f"{word}={literal(bound)}" for word, bound in bounds.items() if bound is not None]:
            return f"{local_name('Within')}({', '.join(given)})"
    return None
