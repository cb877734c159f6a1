"""Reading a transcript a line at a time."""

import io
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO


def read_lines(stream: BinaryIO, longest: int) -> Iterator[tuple[int, str | None]]:
    """Each line that is not blank, with its number. None stands for one of more than `longest` characters.

    Bytes that are not UTF-8 come as lone surrogates, so that they spoil only their own line.
    """
    text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape")
    for number, line in enumerate(iter(partial(text.readline, longest + 1), ""), 1):
        if len(line) > longest and not line.endswith("\n"):
            while (rest := text.readline(2**20)) and not rest.endswith("\n"):
                pass
            yield number, None
        elif not line.isspace():
            yield number, line
