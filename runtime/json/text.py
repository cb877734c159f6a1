"""From bytes to plain JSON and back, within the limits."""

from __future__ import annotations

from codecs import BOM_UTF8
from collections.abc import Callable
from functools import cache
from typing import Any

from jiter import from_json

from ..errors import PARSE_ERROR
from ..faults import Fault
from ..limits import PARSER_DEPTH, Limits, too_deep, too_large
from ..notes import Notes
from ..options import Options
from .counting import check_counts
from .numbers import ExactFloat, long_numbers, read_float
from .values import to_plain_json

_TEXT_TYPES = (bytes, str, bytearray, memoryview)


def parse(data: Any, options: Options, notes: Notes) -> Any:
    """A frame from bytes, text or a parsed value. Each half of a surrogate pair becomes U+FFFD, and is noted."""
    limits = options.limits
    if type(data) is not bytes:
        if not isinstance(data, _TEXT_TYPES):
            return to_plain_json(data, limits, repairs=notes)
        data = _as_bytes(data, limits)
    if len(data) > limits.surely_within:
        _check_size(data, limits)
    try:
        frame = from_json(data.removeprefix(BOM_UTF8), allow_inf_nan=False, catch_duplicate_keys=options.strict)
    except ValueError:
        _check_all_but_surrogates(data, options)
        return parse_exactly(data, limits, notes)
    return frame if limits.max_depth == PARSER_DEPTH else to_plain_json(frame, limits)


def lost_digits(data: Any, limits: Limits) -> bool:
    """Whether the frame that `parse` gave for `data` may have a float that is not the number in the text."""
    numbers = long_numbers(_as_bytes(data, limits)) if isinstance(data, _TEXT_TYPES) else []
    if not numbers:
        return numbers is None
    try:
        # Most are spelt as we would write them, and need no closer look.
        written = _json_encoder()(from_json(b"[%b]" % b",".join(numbers)))[1:-1].split(b",")
    except ValueError:  # One of them was in a string, and is no number.
        return True
    respelt = (number for number, ours in zip(numbers, written, strict=True) if number != ours)
    return any(type(read_float(number.decode())) is ExactFloat for number in respelt)


def parse_exactly(data: Any, limits: Limits, notes: Notes) -> Any:
    """Parse text again with the standard library, which keeps what jiter cannot but has no limit on depth."""
    import json

    notes.clear()
    text = _as_bytes(data, limits).decode("utf-8-sig")
    return to_plain_json(json.loads(text, parse_float=read_float), limits, repairs=notes)


def serialize(frame: Any, limits: Limits, check_first: bool = False) -> bytes:
    """The bytes of what an encoder made. With `check_first`, the frame may be too deep or too large to try."""
    if check_first or limits.max_depth < PARSER_DEPTH:
        to_plain_json(frame, limits)
    try:
        data = _json_encoder()(frame)
    except UnicodeEncodeError:
        to_plain_json(frame, limits)  # It raises a fault that says where the lone surrogate is.
        raise
    if len(data) > limits.surely_within:
        _check_size(data, limits)
    return data


def _as_bytes(data: Any, limits: Limits) -> bytes:
    if len(data) > limits.max_bytes:
        raise too_large(limits)
    # The parser then refuses text that is not valid Unicode, and says where.
    return data.encode(errors="surrogatepass") if isinstance(data, str) else bytes(data)


def _check_size(data: bytes, limits: Limits) -> None:
    if len(data) > limits.max_bytes:
        raise too_large(limits)
    check_counts(data, limits)


def _check_all_but_surrogates(data: bytes, options: Options) -> None:
    """Say what is wrong with text that the parser refused, unless that is only an escape such as `\\ud83d`."""
    data = data.removeprefix(BOM_UTF8).replace(b"\\ud", b"\\ue").replace(b"\\uD", b"\\uE")
    try:
        from_json(data, allow_inf_nan=False, catch_duplicate_keys=options.strict)
    except ValueError as error:
        # jiter has one type of error, so only its text tells deep JSON from broken JSON.
        if str(error).startswith("recursion limit"):
            raise too_deep(options.limits) from None
        raise Fault(f"not JSON: {ascii(str(error)[:160])[1:-1][:160]}", PARSE_ERROR) from None


@cache
def _json_encoder() -> Callable[[Any], bytes]:
    from msgspec import Raw, json  # A program that only reads seldom needs it.

    return json.Encoder(enc_hook=lambda exact_float: Raw(exact_float.text)).encode
