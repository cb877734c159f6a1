"""JSON's scalars, where pydantic's own types take too much or too little."""

from collections.abc import Callable
from math import inf
from typing import TYPE_CHECKING, Annotated, Any, NoReturn, TypeAlias

from pydantic_core import CoreSchema, PydanticCustomError, PydanticKnownError, core_schema

from ..json.equality import is_among

if TYPE_CHECKING:
    from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler

_BOUND_KEYWORDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}


class _Checked:
    """Replaces an annotation's validation with a function. The value is kept, and dumped, as it is."""

    def __init__(self, check: Callable[[Any], Any], json_schema: dict[str, Any]) -> None:
        self._check = check
        self._json_schema = json_schema

    def __get_pydantic_core_schema__(self, source: object, handler: "GetCoreSchemaHandler") -> CoreSchema:
        return core_schema.no_info_after_validator_function(self._check, core_schema.any_schema())

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: "GetJsonSchemaHandler") -> dict[str, Any]:
        # For a type that it does not know, pydantic publishes `Field(ge=0)` as `ge`, which is no keyword.
        return self._json_schema | {_BOUND_KEYWORDS.get(word, word): value for word, value in handler(schema).items()}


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


Integer: TypeAlias = Annotated[int, _Checked(_integer, {"type": "integer"})]
"""`5.0` is one too, and stays a float."""
PlainInteger: TypeAlias = Annotated[int, _Checked(_plain_integer, {"type": "integer"})]
"""Draft 4's integer, which `5.0` is not."""
Number: TypeAlias = Annotated[int | float, _Checked(_number, {"type": "number"})]
Nothing: TypeAlias = Annotated[None, _Checked(_nothing, {"not": {}})]
"""The type of a place where the schema allows no value, not even `null`."""
