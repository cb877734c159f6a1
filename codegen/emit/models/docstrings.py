"""Docstrings, in which text from a schema stays text."""

import textwrap
from collections.abc import Sequence

_WIDTH = 106


def docstring(paragraphs: Sequence[str]) -> str:
    """A string literal for a template to indent; empty if there is nothing to say."""
    lines = [each for line in "\n\n".join(paragraphs).splitlines() for each in _wrap(_escape(line.expandtabs(4)))]
    if len(lines) <= 1:
        return "".join(f'"""{line} """' if line.endswith('"') else f'"""{line}"""' for line in lines)
    return '"""' + "\n".join(lines).lstrip() + '\n"""'


def _escape(line: str) -> str:
    line = line.rstrip().replace("\\", "\\\\").replace('"""', r"\"\"\"")
    return line if line.isprintable() else "".join(char if char.isprintable() else repr(char)[1:-1] for char in line)


def _wrap(line: str) -> list[str]:
    if len(line) <= _WIDTH:
        return [line]
    # Breaking a word could split an escape.
    return textwrap.wrap(line, _WIDTH, break_long_words=False, break_on_hyphens=False)
