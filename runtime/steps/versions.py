"""Reading and writing the value of a field that states a document's revision."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from ..notes import Notes

_SERIES = re.compile(r"[^0-9]*[0-9]+\.[0-9]+")


def values_meant(value: object, known: Sequence[object]) -> list[object]:
    """The known values that a stated one stands for: itself, or else those with its major and minor version."""
    same = [each for each in known if each == value and not isinstance(value, bool)]
    if same or not (series := _series(value)):
        return same
    return [each for each in known if _series(each) == series]


def _series(value: object) -> str | None:
    found = _SERIES.match(value) if isinstance(value, str) else None
    return found[0] if found else None


def write_version(value: Any, notes: Notes, own: Any, others: tuple[Any, ...], listed: tuple[Any, ...]) -> Any:
    """The revision's `own` value in place of another revision's, unless its schema has that one `listed` too.

    A translation replaces every value that does not stand for this revision.
    """
    meant = values_meant(value, (own, *others))
    if own in meant:
        return value
    return own if notes.context.just_decoded or (meant and value not in listed) else value
