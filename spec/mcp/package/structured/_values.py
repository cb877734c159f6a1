"""The schemas and functions that convert scalars, arrays and keys."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from enum import Enum
from functools import partial
from typing import Any

from pydantic import Secret
from pydantic_core import (
    PydanticOmit,
    PydanticSerializationError,
    SchemaSerializer,
    SchemaValidator,
    to_json,
)

from .._runtime.faults import either
from ._errors import HIDDEN, IGNORED, Refusal, WrongTag, WrongType, as_refusal, at
from ._nodes import ANY, Node, is_secret, schemas
from ._read import refuse_digits, type_checker
from ._unions import MENDED, Conversion, Convert

STR = schemas.str_schema(strict=True)


def before(function: Convert, schema: Node) -> Any:
    """A schema that validates what `function` makes of the value."""
    return schemas.with_info_before_validator_function(_as_validator(function), schema)


def call(function: Convert) -> Any:
    return schemas.with_info_plain_validator_function(_as_validator(function))


def _as_validator(function: Convert) -> Callable[[Any, Any], Any]:
    def validate(value: Any, info: Any) -> Any:
        try:
            return function(value, info.context)
        except (Refusal, PydanticOmit):
            raise
        except Exception as error:  # Pydantic would not say where it happened.
            refusal = as_refusal(error)
        raise refusal

    return validate


def exact_or(exact: Node, otherwise: Convert) -> Any:
    """Python code runs only for a value that `exact` refuses."""
    return schemas.union_schema([(exact, IGNORED), (call(otherwise), HIDDEN)], mode="left_to_right")


def by_type(choices: dict[type, Any], **options: Any) -> Any:
    return schemas.tagged_union_schema(choices, discriminator=type, **options)


def _as_int(value: Any, state: Conversion) -> int:
    if type(value) is bool or not (isinstance(value, int) or (isinstance(value, float) and value.is_integer())):
        raise WrongType("int", value)
    state.cost += MENDED
    return int(value)


def as_float(value: Any, state: Conversion) -> float:
    if type(value) is bool or not isinstance(value, int | float):
        raise WrongType("float", value)
    state.cost += MENDED
    if isinstance(value, int) and abs(value) > 2**53:
        return int(value)  # As a float it would lose digits.
    if not math.isfinite(value):
        raise Refusal("a number must be finite")
    return float(value)


_FINITE = schemas.float_schema(allow_inf_nan=False)
SCALARS = {
    "none": schemas.none_schema(),
    "bool": schemas.bool_schema(strict=True),
    "int": exact_or(by_type({int: schemas.any_schema()}), _as_int),
    "float": exact_or(by_type({float: _FINITE}), as_float),
}
JSON = schemas.definition_reference_schema("json")
JSON_DEFINITION = by_type(
    {
        **dict.fromkeys((str, int, bool, type(None)), schemas.any_schema()),
        float: _FINITE,
        list: schemas.list_schema(JSON, fail_fast=True),
        dict: schemas.dict_schema(STR, JSON, fail_fast=True),
    },
    ref="json",
)
"""Copies a value that is plain JSON already."""


def choice(node: Node, convert_any: Convert) -> Any:
    """For a `Literal` or an enum. A member's value will do for it."""
    cls, options = node.get("cls"), node.get("members") or node["expected"]
    expected = cls.__name__ if cls else either(to_json(each).decode() for each in options)

    def convert(value: Any, state: Conversion) -> Any:
        if type(value) is cls:
            return convert_any(value.value, state)
        for each in () if cls and isinstance(value, Enum) else options:
            if _plain(each) == _plain(value) and isinstance(each, bool) == isinstance(value, bool):
                state.cost += MENDED * (type(each) is not type(value))
                return convert_any(each, state)
        raise (WrongType if cls else WrongTag)(expected, value)

    texts = [each for each in options if type(each) is str]
    return exact_or(by_type({str: schemas.literal_schema(texts)}), convert) if texts else call(convert)


def _plain(value: Any) -> Any:
    return value.value if isinstance(value, Enum) else value


def leaf(node: Node, definitions: Mapping[str, Node], config: Any) -> Convert:
    """For what pydantic serialises by itself, such as a date or a URL. Its JSON form will do for it."""
    kind, whole = node["type"], schemas.definitions_schema(node, [*definitions.values()])
    # On a mere warning pydantic would write a mismatched value whole, with its excluded fields and secrets.
    serialise = partial(SchemaSerializer(whole, config).to_python, mode="json", by_alias=True, warnings="error")
    parse = SchemaValidator(whole).validate_json
    # A URL or a `Secret` is not of the type that its validator wraps.
    is_masked = is_secret(node)
    checker = type_checker(ANY if kind == "function-wrap" or is_masked else node, definitions)
    expected = (
        "a value that JSON can hold" if kind == "any" else "a value of the declared type" if "-" in kind else kind
    )
    if node.get("tz_constraint") in ("aware", "naive"):
        expected = f"{node['tz_constraint']} {kind}"

    def convert(value: Any, state: Conversion) -> Any:
        if is_masked and not isinstance(value, Secret):
            raise WrongType("Secret", value)
        try:
            if value is not None and checker.isinstance_python(value, strict=True):
                return serialise(value)
        except UnicodeError:
            raise Refusal("these bytes are not UTF-8; declare them as `Base64Bytes`") from None
        except PydanticSerializationError:
            pass
        if type(value) in (str, int, float):
            state.cost += MENDED
            with suppress(ValueError):
                return serialise(parse(to_json(refuse_digits(kind, value)), strict=True))
        raise WrongType(expected, value)

    return convert


def as_list(cls: type, value: Any, state: Conversion) -> list[Any]:
    """One kind of sequence or set will do for another."""
    if type(value) is cls is list:
        return value
    if not isinstance(value, Sequence | Set | Iterator) or isinstance(value, str | bytes | bytearray):
        raise WrongType(cls.__name__, value)
    state.cost += MENDED * (not isinstance(value, cls))
    if not isinstance(value, Iterator):
        return list(value)
    if id(value) not in state.memo:  # Each arm of a union gets the same items.
        state.memo[id(value)] = value, list(value)
    return list(state.memo[id(value)][1])


def as_dict(value: Any, state: Conversion) -> dict[Any, Any]:
    if not isinstance(value, Mapping):
        raise WrongType("dict", value)
    return value if type(value) is dict else dict(value)


def with_text_keys(convert_key: Convert, value: Any, state: Conversion) -> dict[str, Any]:
    """Pydantic would keep one of two keys that have the same JSON form, and lose the other."""
    converted = {}
    for key, each in as_dict(value, state).items():
        text = _key_text(at(key, convert_key, key, state))
        if text in converted:
            raise Refusal("two keys have this one JSON form").under(text)
        converted[text] = each
    return converted


def _key_text(key: Any) -> str:
    """As pydantic spells it."""
    if type(key) is dict:
        raise Refusal("a key is an object, which JSON cannot hold")
    if type(key) is list:
        return ",".join(map(_key_text, key))
    return str(key) if key is None or type(key) is str else to_json(key).decode()
