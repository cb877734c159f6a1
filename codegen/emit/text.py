"""Turning values and templates into Python source."""

import json
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined


def literal(value: object) -> str:
    """Python source for plain data. Text from a schema reaches generated code only through this."""
    match value:
        case str():
            quoted = repr(value)
            plain = quoted[0] == "'" and '"' not in value
            return f'"{quoted[1:-1]}"' if plain else quoted
        case dict():
            return "{" + ", ".join(f"{literal(key)}: {literal(item)}" for key, item in value.items()) + "}"
        case list():
            return "[" + ", ".join(map(literal, value)) + "]"
        case tuple():
            return "(" + ", ".join(map(literal, value)) + (",)" if len(value) == 1 else ")")
        case frozenset():
            return f"frozenset({literal(set(value))})" if value else "frozenset()"
        case set():
            return "{" + ", ".join(sorted(map(literal, value))) + "}" if value else "set()"
        case None | bool():
            return repr(value)
        case int() | float():
            return json.dumps(value, allow_nan=False)
    raise TypeError(f"{type(value).__name__} is not plain data")


@cache
def environment() -> Environment:
    templates = Environment(
        loader=PackageLoader("revgen.templates", ""),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    templates.filters["literal"] = literal
    return templates


def render_template(template: str, /, **context: object) -> str:
    return environment().get_template(template).render(context)
