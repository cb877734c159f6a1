"""Laying generated source out with black."""

from functools import lru_cache

import black
from black.mode import TargetVersion

LINE_LENGTH = 120
_QUOTES = '"""'


def format_source(source: str, line_length: int = LINE_LENGTH) -> str:
    return black.format_str(source, mode=black.Mode(target_versions={TargetVersion.PY310}, line_length=line_length))


def format_long_lines(source: str) -> str:
    """What `format_source` gives, several times faster, for text whose template has it in black's style already.

    Each statement or dict entry must be on a line of its own, and so must the end of a longer docstring. Black sees
    only the lines that it might change.
    """
    lines, in_docstring = source.split("\n"), False
    for index, line in enumerate(lines):
        if line.lstrip().startswith(_QUOTES):
            in_docstring = not in_docstring and not line.lstrip()[3:].endswith(_QUOTES)
        elif not in_docstring and (len(line) > LINE_LENGTH or "\\" in line or not line.isascii()):
            lines[index] = _format_line(line)
    return "\n".join(lines)


@lru_cache(maxsize=4096)
def _format_line(line: str) -> str:
    text = line.lstrip(" ")
    indent = len(line) - len(text)
    if text.endswith(("{", "(")):
        return line
    if text.endswith(":"):
        before = ["if _:", "    pass"] if text.startswith("elif ") else []
        kept = format_source("\n".join([*before, text, "    pass"]), LINE_LENGTH - indent).split("\n")[len(before) : -2]
    elif text.endswith(","):
        indent -= 4
        kept = format_source(f"{{{text}}}", LINE_LENGTH - indent).split("\n")[1:-2]
    else:
        kept = format_source(text, LINE_LENGTH - indent).split("\n")[:-1]
    return "\n".join(" " * indent + each for each in kept)
