"""Checks patterns, and decides which to publish. A JavaScript client loses every tool if it cannot compile one."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import jsonschema_rs
from pydantic_core import SchemaError, SchemaValidator, core_schema

from ._errors import Refusal

_TOKEN = re.compile(r"\\.|\[\^?(?:\\.|[^\]\\])*\]|\(\?.|.", re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_LEGAL_ESCAPES = set(r"^$\.*+?()[]{}|/" + "fnrtvux0123456789dDwWsSbB")
_GROUPS = ("(?:", "(?=", "(?!", "(?<")
_SET_OPERATORS = re.compile(r"\[|&&|--|~~|\|\|")
_AS_SETS = {r"\w": r"[\w]", r"\W": r"[^\w]", ".": r"[^\n]"}
_UNICODE = {"w": r"\p{L}\p{N}_", "d": r"\p{Nd}", "D": r"\P{Nd}", "s": r"\p{White_Space}", "S": r"\P{White_Space}"}
_DOT_ALL = re.compile(r"\(\?[a-z]*s[a-z]*[:)]")


def matching(pattern: str | re.Pattern[str], is_input: bool = False) -> Any:
    """The core schema of a string with this pattern, which the published schema may have to leave out."""
    source, flags = (pattern, 0) if isinstance(pattern, str) else (pattern.pattern, pattern.flags)
    inline = "".join(f"(?{letter})" for letter in "aims" if flags & re.RegexFlag[letter.upper()]) + source
    search: Callable[[str], Any] | None = None
    if not flags & re.VERBOSE:  # The other engines would skip the spaces in a set too.
        with suppress(SchemaError):  # Pydantic's engine takes linear time, and refuses what needs backtracking.
            SchemaValidator(schema := core_schema.str_schema(strict=True, pattern=inline, regex_engine="rust-regex"))
            return schema
        search = _with_limited_backtracking(inline)
    if is_input and not search:
        raise TypeError(f"only Python's `re` can match {source!r}, and a peer could keep it busy without limit")
    found = search or re.compile(pattern).search

    def check(text: str) -> str:
        if not found(text):
            raise Refusal(f"fails `string_pattern_mismatch` {source}")
        return text

    return core_schema.no_info_after_validator_function(check, core_schema.str_schema(strict=True))


def _with_limited_backtracking(pattern: str) -> Callable[[str], bool] | None:
    """`jsonschema-rs` limits its steps. Its classes are those of ECMA-262, so Python's are spelt out for it."""
    as_sets = _AS_SETS | {".": "."} if _DOT_ALL.search(pattern) else _AS_SETS
    pattern = "".join(as_sets.get(token[0], token[0]) for token in _TOKEN.finditer(pattern))
    pattern = _ESCAPE.sub(lambda escape: _UNICODE.get(escape[1], escape[0]), pattern)
    with suppress(jsonschema_rs.ValidationError):
        if "W" not in _ESCAPE.findall(pattern):
            return jsonschema_rs.Draft202012Validator({"pattern": pattern}).is_valid
    return None


def is_portable(pattern: str) -> bool:
    """Whether it is valid for Python's `re`, and as ECMA-262 under the `u` flag."""
    # `jsonschema-rs` allows needless escapes and inline flags, which JavaScript clients do not.
    for token in _TOKEN.findall(pattern):
        is_set = token.startswith("[")
        if set(_ESCAPE.findall(token)) - _LEGAL_ESCAPES - set("-" * is_set):
            return False
        if token.startswith("(?") and token not in _GROUPS:
            return False
        if is_set and _SET_OPERATORS.search(_ESCAPE.sub("x", token[1:])):
            return False
    try:
        re.compile(pattern)
    except re.error:
        return False
    return jsonschema_rs.is_valid({"format": "regex"}, pattern, validate_formats=True)


def published_pattern(pattern: str | re.Pattern[str]) -> str | None:
    """A field's pattern for clients, unless they would not read it as pydantic does."""
    if isinstance(pattern, re.Pattern):
        return published_pattern(pattern.pattern) if pattern.flags == re.UNICODE else None
    # These classes cover all of Unicode in pydantic, and other characters in ECMA-262.
    if not is_portable(pattern) or set(_ESCAPE.findall(pattern)) & set("dDwWsSbB"):
        return None
    # In ECMA-262 a dot does not match a carriage return or a Unicode line separator.
    return "".join(r"[^\n]" if token == "." else token for token in _TOKEN.findall(pattern))
