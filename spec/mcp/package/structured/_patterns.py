"""Decides which regular expressions can be published. A JavaScript client loses every tool if it cannot compile one."""

from __future__ import annotations

import re

import jsonschema_rs

_TOKEN = re.compile(r"\\.|\[\^?(?:\\.|[^\]\\])*\]|\(\?.|.", re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_LEGAL_ESCAPES = set(r"^$\.*+?()[]{}|/" + "fnrtvux0123456789dDwWsSbB")
_GROUPS = ("(?:", "(?=", "(?!", "(?<")
_SET_OPERATORS = re.compile(r"\[|&&|--|~~|\|\|")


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
