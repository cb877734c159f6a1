"""Counting the values in JSON text without parsing it. Parsed, a value takes up to a hundred times its bytes."""

from __future__ import annotations

from ..faults import Fault
from ..limits import Limits, too_many_containers

_CHUNK = 1 << 16
_ALL_BUT_STRUCTURE = bytes(set(range(256)) - set(b'"[{,'))


def check_counts(text: bytes, limits: Limits) -> None:
    """Refuse text with more values, or more arrays and objects, than the limits allow."""
    # Counting inside the strings too is much quicker, and nearly always enough.
    if _excess(text, limits) and (fault := _excess(_outside_strings(text), limits)):
        raise fault


def _excess(text: bytes, limits: Limits) -> Fault | None:
    containers = _count(text, b"[") + _count(text, b"{")
    if containers > limits.max_containers:
        return too_many_containers(limits)
    if len(text) > limits.max_values and containers + _count(text, b",") > limits.max_values:
        return Fault(f"the frame has more values than max_values ({limits.max_values})")
    return None


def _count(text: bytes, byte: bytes) -> int:
    """`find` is ten times as quick as `count`, so it is used to pass over long strings."""
    starts = range(0, len(text), _CHUNK)
    return sum(text.count(byte, at, at + _CHUNK) for at in starts if text.find(byte, at, at + _CHUNK) >= 0)


def _outside_strings(text: bytes) -> bytes:
    """The opening brackets and the commas that are in no string."""
    text = text.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _ALL_BUT_STRUCTURE).replace(b'""', b"")
    kept, is_inside = [], False
    for at in range(0, len(text), _CHUNK):
        pieces = text[at : at + _CHUNK].split(b'"')
        kept.append(b"".join(pieces[is_inside::2]))
        is_inside ^= len(pieces) % 2 == 0
    return b"".join(kept)
