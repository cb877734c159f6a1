"""The exact check behind the surface classes, for what annotations cannot say."""

from functools import cache
from typing import Any

from .codec import Codec


@cache
def _codec(revision: str) -> Codec:
    return Codec(revision, strict=True)


def verify(revision: str, definition: str, value: Any) -> None:
    """Raise a `ValueError` unless a plain value is of a definition."""
    _codec(revision).load(definition, value)
