"""Inline tests for simple types, and words for what they expect."""

import ast

from ...model.types import Anything, Array, Boolean, Enum, Nothing, Null, Number, Object, String, Type, Union
from ...model.walk import Resolve, arms, kinds
from ..text import literal

_NOUNS = {
    "null": "null",
    "boolean": "a boolean",
    "number": "a number",
    "string": "a string",
    "array": "an array",
    "object": "an object",
}
_LISTED = 6


def test(type_: Type, resolve: Resolve, of: str = "value") -> str | None:
    """An expression that holds for exactly the type's plain values, unless that takes a function."""
    match shape := resolve(type_):
        case Anything():
            return "True"
        case Nothing():
            return "False"
        case Null():
            return f"{of} is None"
        case Boolean():
            return f"type({of}) is bool"
        case String():
            terms = [f"type({of}) is str"]
            terms += [f"len({of}) >= {shape.min_length}"] if shape.min_length else []
            terms += [f"len({of}) <= {shape.max_length}"] if shape.max_length is not None else []
            return " and ".join(terms + [f"matches({literal(regex)}, {of})" for regex in shape.patterns])
        case Number():
            return _number_test(shape, of)
        case Enum(values=values) if all(isinstance(each, str) for each in values):
            if len(values) == 1:
                return f"{of} == {literal(values[0])}"
            return f"type({of}) is str and {of} in {literal(set(values))}"
        case Enum(values=values):
            return f"is_among({of}, {literal(list(values))})"
        case Array() if shape == Array():
            return f"type({of}) is list"
        case Object() if shape == Object(extra=shape.extra) and resolve(shape.extra) == Anything():
            return f"type({of}) is dict"
        case Union():
            tests = [test(arm, resolve, of) for arm in arms(shape, resolve)]
            if "True" in tests:
                return "True"
            return any_of([each for each in tests if each]) if all(tests) else None
    return None


def any_of(tests: list[str]) -> str:
    return " or ".join(f"({each})" if tests[1:] and _is_conjunction(each) else each for each in tests)


def _is_conjunction(expression: str) -> bool:
    node = ast.parse(expression.replace("\0", "_"), mode="eval").body if " and " in expression else None
    return isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And)


def _bounds(shape: Number) -> list[tuple[str, str, int | float]]:
    named = [
        (">=", "at least", shape.minimum),
        (">", "above", shape.above),
        ("<=", "at most", shape.maximum),
        ("<", "below", shape.below),
    ]
    return [(sign, words, bound) for sign, words, bound in named if bound is not None]


def _number_test(shape: Number, of: str) -> str:
    if shape.no_fraction:
        kind = f"type({of}) is int"
    elif shape.integer:
        kind = f"type({of}) is int or (type({of}) is float and {of}.is_integer())"
    else:
        kind = f"type({of}) is int or (type({of}) is float and isfinite({of}))"
    terms = [f"{of} {sign} {literal(bound)}" for sign, _, bound in _bounds(shape)]
    terms += [f"is_multiple({of}, {literal(factor)})" for factor in shape.multiple_of]
    return " and ".join([f"({kind})" if terms and not shape.no_fraction else kind, *terms])


def either(options: list[str]) -> str:
    *others, last = list(dict.fromkeys(options)) or ["nothing"]
    if len(others) >= _LISTED:
        others, last = others[: _LISTED - 1], f"{len(others) - _LISTED + 2} more"
    return f"{', '.join(others)} or {last}" if others else last


def _short(text: str) -> str:
    return text if len(text) <= 40 else f"{text[:37]}..."


def expected(type_: Type, resolve: Resolve) -> str:
    """What an error says that the value should have been."""
    return either([words for arm in arms(type_, resolve, refined=True) for words in _words(resolve(arm), resolve)])


def _words(shape: Type, resolve: Resolve) -> list[str]:
    match shape:
        case Enum(texts):
            return [_short(text) for text in texts]
        case Number():
            terms = [f"{words} {_short(literal(bound))}" for _, words, bound in _bounds(shape)]
            terms += [f"a multiple of {factor}" for factor in shape.multiple_of]
            return [_qualified("an integer" if shape.integer else "a number", terms)]
        case String():
            terms = [f"at least {shape.min_length} long"] if shape.min_length else []
            terms += [f"at most {shape.max_length} long"] if shape.max_length is not None else []
            return [_qualified("a string", terms + [f"matching {_short(ascii(regex))}" for regex in shape.patterns])]
    return [noun for kind, noun in _NOUNS.items() if kind in kinds(shape, resolve)]


def _qualified(noun: str, terms: list[str]) -> str:
    return f"{noun} ({', '.join(terms)})" if terms else noun
