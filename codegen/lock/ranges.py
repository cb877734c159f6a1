"""Sets of revisions as text: `..1.2 2.0..`. A range is open at the newest end, so a new revision changes no line."""

import re
from collections.abc import Collection
from itertools import groupby


class Ranges:
    def __init__(self, order: list[str]) -> None:
        self._words = [
            name if re.fullmatch(r"[\w+-]+(\.[\w+-]+)*", name) else f"#{index}" for index, name in enumerate(order)
        ]

    def write(self, indices: Collection[int]) -> str:
        ranges = []
        for inside, group in groupby(range(len(self._words)), key=indices.__contains__):
            run = list(group)
            first = self._words[run[0]] if run[0] else ""
            last = self._words[run[-1]] if run[-1] < len(self._words) - 1 else ""
            if inside:
                ranges.append(first if first and first == last else f"{first}..{last}")
        return " ".join(ranges)

    def read(self, text: str) -> list[int]:
        indices: list[int] = []
        for run in text.split():
            first, last = run.split("..") if ".." in run else (run, run)
            end = self._words.index(last) + 1 if last else len(self._words)
            indices += range(self._words.index(first) if first else 0, end)
        return indices
