"""How numbers and enums are annotated, with the types and validators of the runtime's `models/scalars.py`."""

from ...model.algebra import union
from ...model.types import Enum, Number, Type, json_text
from ...model.walk import UNCONSTRAINED, kind_of
from ..text import literal


def number_annotation(number: Number) -> str:
    return "PlainInteger" if number.no_fraction else "Integer" if number.integer else "Number"


def enum_annotation(enum: Enum) -> Type:
    """What a type checker can be told of an enum. A `Literal` holds no float, list or dict, nor in mypy a huge int."""
    return union(
        Enum((json_text(value),))
        if isinstance(value, str) or (isinstance(value, int) and abs(value) < 2**63)
        else UNCONSTRAINED[kind_of(value)]
        for value in enum.values
    )


def among_arguments(type_: Type) -> str:
    """The arguments of `Among`, which an enum needs unless all its values are strings. Empty for any other type."""
    if isinstance(type_, Enum) and not all(isinstance(value, str) for value in type_.values):
        return ", ".join(map(literal, type_.values))
    return ""
