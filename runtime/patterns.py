"""JSON Schema's patterns, which are ECMA-262 regular expressions that read a string by code points.

`jsonschema-rs` runs them, in linear time unless they have a lookaround or a back-reference. It is imported when the
first pattern is used, and a package whose schemas have none does not depend on it.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from typing import Any

_HEX = "[0-9a-fA-F]"
_ESCAPE = (
    rf"\\(?:[pP]\{{[^}}]*\}}|u\{{{_HEX}+\}}|u[dD][89abAB]{_HEX}{{2}}\\u[dD][c-fC-F]{_HEX}{{2}}|u{_HEX}{{4}}|x{_HEX}{{2}}"
    r"|c[A-Za-z]|k<[^>]*>|[1-9][0-9]*|.)"
)
_TOKEN = re.compile(rf"{_ESCAPE}|\[(?:\\.|[^\]\\])*\]|\{{[0-9]+,?[0-9]*\}}|\(\?(?:P?<\w+>|<?[=!]|[a-z-]*[:)])|.", re.S)
_MEMBER = re.compile(rf"({_ESCAPE}|.)(?:-({_ESCAPE}|.))?", re.S)
_CLASS_ESCAPE = re.compile(r"\\[dDsSwWpP]")
_NEEDS_BACKTRACKING = re.compile(r"\(\?<?[=!]|\\[1-9]|\\k<")

# Schemas that were written with Python or Ruby in mind have these anchors.
_OTHER_ANCHORS = {r"\A": "^", r"\Z": "$", r"\z": "$"}
# The library's backtracking engine takes every letter of Unicode as part of a word.
_BOUNDARIES = {r"\b": r"(?:(?<=\w)(?!\w)|(?<!\w)(?=\w))", r"\B": r"(?:(?<=\w)(?=\w)|(?<!\w)(?!\w))"}
_MAX_BACKTRACKING_STEPS = 10_000_000
_MAX_COMPILED_BYTES = 2**28
"""The library's own limit is too low for a pattern such as `(\\p{L} ?){1,255}`."""


class TooMuchBacktracking(RecursionError):
    """It is not known whether a pattern matches. This is no `Fault`, so that `not` and `if` cannot read it as "no"."""


def matches(pattern: str, text: str) -> bool:
    """Whether the pattern matches some part of the text."""
    test = compile_pattern(pattern)
    try:
        return test(text)
    except ValueError:  # The library holds no lone surrogate, so each is read as U+FFFD.
        return test(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


@cache
def compile_pattern(pattern: str) -> Callable[[str], bool]:
    """Return the test of a pattern, or raise a `ValueError` if it is invalid."""
    library, parts = import_module("jsonschema_rs"), tokens(pattern)
    backtracks = any(map(_NEEDS_BACKTRACKING.match, parts))
    if backtracks:
        parts = [_BOUNDARIES.get(each, each) for each in parts]
        engine = library.FancyRegexOptions(size_limit=_MAX_COMPILED_BYTES, backtrack_limit=_MAX_BACKTRACKING_STEPS)
    else:
        engine = library.RegexOptions(size_limit=_MAX_COMPILED_BYTES)
    validator = library.Draft202012Validator({"pattern": "".join(parts)}, pattern_options=engine)
    return partial(_match_or_give_up, validator) if backtracks else validator.is_valid


def _match_or_give_up(validator: Any, text: str) -> bool:
    """`is_valid` would answer "no match" where the engine gave up."""
    error = next(validator.iter_errors(text), None)
    if error and error.message.startswith("Error executing regex"):
        raise TooMuchBacktracking("a string needs too much backtracking to be matched against its pattern")
    return error is None


def tokens(pattern: str) -> list[str]:
    """Split a pattern into characters, classes, operators and the openings of groups, each in its strict spelling.

    Real schemas use the lenient spellings of ECMA-262's Annex B, such as a bare `{`, `\\<` or `[\\w-.]`.
    """
    return [_strict(each) for each in _TOKEN.findall(pattern)]


def _strict(token: str) -> str:
    if token in ("{", "}", "]"):
        return "\\" + token
    if token.startswith("[") and token != "[":
        opening = "[^" if token.startswith("[^") else "["
        return opening + _MEMBER.sub(_strict_member, token[len(opening) : -1]) + "]"
    return _OTHER_ANCHORS.get(token) or _without_needless_escape(token)


def _strict_member(member: re.Match[str]) -> str:
    """One character, class or range inside brackets. A dash beside a class, such as `\\w`, is only a dash."""
    ends = [r"\x2d" if each == "-" else _without_needless_escape(each) for each in member.groups() if each]
    return (r"\x2d" if any(map(_CLASS_ESCAPE.match, ends)) else "-").join(ends)


def _without_needless_escape(token: str) -> str:
    if len(token) == 2 and token[0] == "\\" and not (token[1].isascii() and token[1].isalnum()):
        return f"\\u{{{ord(token[1]):x}}}"
    return token
