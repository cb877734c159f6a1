"""Turning a position in a schema into what a CI annotation needs."""

import os
from functools import cache
from pathlib import Path

from ..files import read_bytes
from ..load.lines import lines_of
from ..model.types import Position


class Locator:
    """It reads each file once, and only when asked."""

    def __init__(self) -> None:
        self._lines = cache(lambda file: lines_of(read_bytes(Path(file)), file))
        self._path = cache(_from_the_top)

    def __call__(self, position: Position) -> tuple[str, int | None]:
        """An erratum may have added the value. Its line is then that of the nearest value around it."""
        file, steps = position.file, position.steps
        if not os.path.isfile(file):
            return self._path(file), None
        lines = (self._lines(file).get(steps[:end]) for end in range(len(steps), 0, -1))
        return self._path(file), next(filter(None, lines), 1)


def _from_the_top(file: str) -> str:
    """Return a file's path from the top of its checkout, or as it is if it is in none."""
    path = Path(file).resolve()
    top = next((folder for folder in path.parents if (folder / ".git").exists()), None)
    return path.relative_to(top).as_posix() if top and os.path.exists(file) else file
