"""Inline tests for simple types, and words for what they expect."""

from ...from_runtime import either
from ...model.types import Anything, Array, Boolean, Enum, Nothing, Null, Number, Object, String, Type, Union
from ...model.walk import Resolve, arms, kinds
from ..text import literal
from .expressions import Expression, Strings, Template, all_of, any_of, call

_SHORT_ENUM = 8
_NOUNS = {
    "null": "null",
    "boolean": "a boolean",
    "number": "a number",
    "string": "a string",
    "array": "an array",
    "object": "an object",
}


def inline_test(type_: Type, resolve: Resolve, of: str = "value") -> Expression | None:
    """An expression that holds for exactly the type's plain values. None if that takes a function."""
    match shape := resolve(type_):
        case Anything():
            return True
        case Nothing():
            return False
        case Null():
            return f"{of} is None"
        case Boolean():
            return f"type({of}) is bool"
        case String():
            terms: list[Expression] = [f"type({of}) is str"]
            terms += [f"len({of}) >= {shape.min_length}"] if shape.min_length else []
            terms += [f"len({of}) <= {shape.max_length}"] if shape.max_length is not None else []
            return all_of(terms + [call("matches", literal(regex), of) for regex in shape.patterns])
        case Number():
            return _number_test(shape, of)
        case Enum(values=(str(only),)):
            return f"{of} == {literal(only)}"
        case Enum(values=values) if all(isinstance(each, str) for each in values):
            allowed = Strings(frozenset(map(str, values))) if len(values) > _SHORT_ENUM else literal(set(values))
            return all_of([f"type({of}) is str", Template("{} in {}", (of, allowed))])
        case Enum(values=values):
            return call("is_among", of, literal(list(values)))
        case Array() if shape == Array():
            return f"type({of}) is list"
        case Object() if shape == Object(extra=shape.extra) and resolve(shape.extra) == Anything():
            return f"type({of}) is dict"
        case Union():
            tests = [inline_test(arm, resolve, of) for arm in arms(shape, resolve)]
            if True in tests:
                return True
            return any_of(each for each in tests if each is not None) if tests and None not in tests else None
    return None


def _bounds(shape: Number) -> list[tuple[str, str, int | float]]:
    named = [
        (">=", "at least", shape.minimum),
        (">", "above", shape.above),
        ("<=", "at most", shape.maximum),
        ("<", "below", shape.below),
    ]
    return [(sign, words, bound) for sign, words, bound in named if bound is not None]


def _number_test(shape: Number, of: str) -> Expression:
    is_number: Expression = f"type({of}) is int"
    if not shape.no_fraction:
        is_float: list[Expression] = [f"isinstance({of}, float)", call("is_finite_float", of, "notes")]
        is_number = any_of([is_number, all_of([*is_float, *([f"{of}.is_integer()"] if shape.integer else [])])])
    bounds = [f"{of} {sign} {literal(bound)}" for sign, _, bound in _bounds(shape)]
    return all_of([is_number, *bounds, *(call("is_multiple", of, literal(each)) for each in shape.multiple_of)])


def refusal(type_: Type, resolve: Resolve, of: str = "value") -> Expression:
    """The call that raises for a value that is not of the type."""
    return call("refuse", of, literal(expected(type_, resolve)))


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


def _short(text: str) -> str:
    return text if len(text) <= 40 else f"{text[:37]}..."


def _qualified(noun: str, terms: list[str]) -> str:
    return f"{noun} ({', '.join(terms)})" if terms else noun
