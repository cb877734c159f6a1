"""JSON's scalars, where pydantic's own types take too much or too little."""

import operator
from collections.abc import Callable
from math import inf
from typing import TYPE_CHECKING, Annotated, Any, NoReturn, TypeAlias

from pydantic_core import CoreSchema, PydanticCustomError, PydanticKnownError, core_schema

from ..json.equality import is_among
from .internals import json_schema_metadata

if TYPE_CHECKING:
    from pydantic import GetCoreSchemaHandler
    from pydantic_core.core_schema import ErrorType

_BOUNDS: "dict[str, tuple[str, ErrorType]]" = {
    "ge": ("minimum", "greater_than_equal"),
    "gt": ("exclusiveMinimum", "greater_than"),
    "le": ("maximum", "less_than_equal"),
    "lt": ("exclusiveMaximum", "less_than"),
}


class _Checked:
    """Replaces an annotation's validation with a function. The value is kept, and dumped, as it is."""

    def __init__(self, check: Callable[[Any], Any], json_schema: dict[str, Any]) -> None:
        self._check = check
        self._json_schema = json_schema

    def __get_pydantic_core_schema__(self, source: object, handler: "GetCoreSchemaHandler") -> CoreSchema:
        anything = core_schema.any_schema(metadata=json_schema_metadata(self._json_schema))
        return core_schema.no_info_after_validator_function(self._check, anything)


def _is_int(value: object) -> bool:
    return isinstance(value, int) and not isinstance(value, bool)


def _plain_integer(value: object) -> object:
    if _is_int(value):
        return value
    raise PydanticKnownError("int_type")


def _integer(value: object) -> object:
    if type(value) is int or (isinstance(value, float) and value.is_integer()):
        return value
    return _plain_integer(value)


def _number(value: object) -> object:
    if isinstance(value, float):
        if not -inf < value < inf:
            raise PydanticKnownError("finite_number")
    elif not _is_int(value):
        raise PydanticKnownError("float_type")
    return value


def _nothing(value: object) -> NoReturn:
    raise PydanticCustomError("forbidden", "No value is allowed here")


class Among(_Checked):
    """Exactly these values. pydantic's `Literal[1]` takes `True`, and turns `1.0` into `1`."""

    def __init__(self, *values: Any) -> None:
        def check(value: object) -> object:
            if is_among(value, values):
                return value
            raise PydanticKnownError("literal_error", {"expected": " or ".join(map(repr, values))})

        super().__init__(check, {"enum": list(values)})


class Within:
    """Bounds on a number. On these types `Field(ge=0)` would put `ge`, which is no keyword, in a JSON Schema."""

    def __init__(self, **bounds: float) -> None:
        self._bounds = bounds

    def __call__(self, value: float) -> float:
        for word, bound in self._bounds.items():
            if not getattr(operator, word)(value, bound):
                raise PydanticKnownError(_BOUNDS[word][1], {word: bound})
        return value

    def __get_pydantic_core_schema__(self, source: Any, handler: "GetCoreSchemaHandler") -> CoreSchema:
        keywords = {_BOUNDS[word][0]: bound for word, bound in self._bounds.items()}
        return core_schema.no_info_after_validator_function(
            self, handler(source), metadata=json_schema_metadata(keywords)
        )


Integer: TypeAlias = Annotated[int, _Checked(_integer, {"type": "integer"})]
"""`5.0` is one too, and stays a float."""
PlainInteger: TypeAlias = Annotated[int, _Checked(_plain_integer, {"type": "integer"})]
"""Draft 4's integer, which `5.0` is not."""
Number: TypeAlias = Annotated[int | float, _Checked(_number, {"type": "number"})]
Nothing: TypeAlias = Annotated[None, _Checked(_nothing, {"not": {}})]
"""The type of a place where the schema allows no value, not even `null`."""
