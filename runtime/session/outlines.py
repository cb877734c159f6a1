"""Reading the id and the kind of each message in a frame that was refused whole, so that no request waits for ever.

No parser gives these for JSON that is broken or past its limits. So the keys are searched for, and one counts only if
the brackets before it put it directly in a message.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, islice
from typing import Any

from jiter import from_json

from ..limits import Limits

Outline = dict[str, Any]
"""Those of "id", "method", "params", "result" and "error" that a message has. A value that was not read is None."""

_KEYS = ("id", "method", "params", "result", "error")
_START = rb"(?:\xef\xbb\xbf)?\s*([\[{])"
_KEY = rb'"(id|method|params|result|error)"\s*:\s*'
_SCALAR = rb'(?:-?[0-9][-+.eE0-9]*|"(?:[^"\\]|\\.)*")(?=\s*[,}])'
_MOST_KEYS = 100_000
"""Past so many, only the end of the frame is searched. A payload may have an "id" in each of its rows."""
_CHUNK = 2**16
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[{]}"))


def outline_of(data: Any, limits: Limits) -> Outline | list[Outline] | None:
    """The outline of a message, or those of a batch, from bytes, text or parsed JSON. None if it looks like neither."""
    if isinstance(data, dict):
        return {key: data[key] for key in _KEYS if key in data}
    if isinstance(data, (list, tuple)):
        members = (each for each in data if isinstance(each, dict))
        return [{key: each[key] for key in _KEYS if key in each} for each in islice(members, _MOST_KEYS)]
    if not isinstance(data, (str, bytes, bytearray, memoryview)):
        return None
    text = data.encode(errors="surrogatepass") if isinstance(data, str) else bytes(data)
    if not (start := re.match(_START, text)):
        return None
    if start[1] == b"[":
        return _search(text, 2, limits)
    return next(iter(_search(text, 1, limits)), {})


def _search(text: bytes, depth: int, limits: Limits) -> list[Outline]:
    """The outlines of the objects that are at this depth."""
    outlines: list[Outline] = []
    nesting = _Nesting(text)
    for key in _find_keys(text):
        nesting.move_to(key.start())
        if nesting.in_string or nesting.depth != depth:
            continue
        if nesting.lowest < depth:
            outlines.append({})
        nesting.lowest = depth
        name, value = key[1].decode(), None
        # An escape takes up to twelve bytes for a character.
        if name in ("id", "method") and (
            found := re.match(_SCALAR, text[key.end() : key.end() + 12 * limits.max_name + 64])
        ):
            with suppress(ValueError):
                value = from_json(found[0])
        # Two different ids name no request beyond doubt.
        outlines[-1][name] = value if outlines[-1].get(name, value) == value else None
    return outlines


def _find_keys(text: bytes) -> Iterator[re.Match[bytes]]:
    pattern, end = re.compile(_KEY), 0
    for key in islice(pattern.finditer(text), _MOST_KEYS):
        end = key.end()
        yield key
    yield from pattern.finditer(text, max(end, len(text) - _CHUNK))


class _Nesting:
    """How deep a position in JSON text is. It moves a chunk at a time, with no Python loop over the characters."""

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._position = 0
        self._escape = b""
        self.in_string = False
        self.depth = 0
        self.lowest = 0
        """The least depth that was passed since this was last set."""

    def move_to(self, position: int) -> None:
        while self._position < position:
            end = min(position, self._position + _CHUNK)
            chunk = (self._escape + self._text[self._position : end]).replace(b"\\\\", b"").replace(b'\\"', b"")
            self._position, self._escape = end, b"\\" if chunk.endswith(b"\\") else b""
            parts = chunk.split(b'"')
            steps = b"".join(parts[self.in_string :: 2]).translate(_STEPS, _NOT_BRACKETS)
            self.in_string ^= len(parts) % 2 == 0
            # Pairs that open and close at once change nothing, and are most of what a large payload has.
            steps = steps.replace(b"\x01\xff", b"")
            if self.depth - (closed := steps.count(b"\xff")) < self.lowest:
                self.lowest = min(self.lowest, min(accumulate(memoryview(steps).cast("b"), initial=self.depth)))
            self.depth += len(steps) - 2 * closed
