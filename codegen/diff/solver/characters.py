"""The kinds of character that some patterns tell apart. The codecs' own regex library says what is in a class."""

import string
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise

from ...from_runtime import matches

_READABLE = string.ascii_lowercase + string.digits + string.ascii_uppercase + string.punctuation + " \n\té€"
_SURROGATES = range(0xD800, 0xE000)
_BLOCK_SIZE = 0x800


def contains(class_: str, char: str) -> bool:
    return char == class_ if _is_literal(class_) else matches(class_, char)


def alphabet(classes: Iterable[str], literals: Iterable[str]) -> list[str]:
    """Return one character of each kind, the most readable first. Each of `literals` is a kind of its own."""
    tested, special = set(classes), set(literals)
    edges = {edge for each in tested for edge in _edges(each)} | {ord(each) + n for each in special for n in (0, 1)}
    codes = sorted(code for code in edges | {0, _SURROGATES.stop} if code <= sys.maxunicode and code not in _SURROGATES)
    kinds: dict[object, str] = {}
    for char in [*_READABLE, *map(chr, codes)]:
        kinds.setdefault(char if char in special else frozenset(e for e in tested if contains(e, char)), char)
    return list(kinds.values())


def _is_literal(class_: str) -> bool:
    return len(class_) == 1 and class_ != "."


@cache
def _edges(class_: str) -> list[int]:
    """Return the code points at which a class starts or stops."""
    if _is_literal(class_):
        return [ord(class_), ord(class_) + 1]
    runs = [run for block in _blocks() for run in _runs(class_, block)]
    return [start for (_, before), (start, inside) in pairwise(runs) if inside != before]


def _runs(class_: str, chars: str) -> Iterator[tuple[int, bool]]:
    """Halve the characters until each run is wholly inside the class or outside it. Yield its start, and which."""
    some = matches(class_, chars)
    if not some or matches(f"^{class_}*$", chars):
        yield ord(chars[0]), some
    else:
        yield from _runs(class_, chars[: len(chars) // 2])
        yield from _runs(class_, chars[len(chars) // 2 :])


@cache
def _blocks() -> list[str]:
    starts = (start for start in range(0, sys.maxunicode, _BLOCK_SIZE) if start not in _SURROGATES)
    return ["".join(map(chr, range(start, start + _BLOCK_SIZE))) for start in starts]
