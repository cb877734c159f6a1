"""From bytes to plain JSON and back, within the limits."""

from __future__ import annotations

from codecs import BOM_UTF8
from collections.abc import Callable
from functools import cache
from typing import Any

from jiter import from_json

from ..errors import PARSE_ERROR
from ..faults import Fault
from ..limits import PARSER_DEPTH, Limits
from .values import to_plain_json, too_deep, too_large


def parse(data: Any, limits: Limits) -> Any:
    """A frame from bytes, text or a parsed value."""
    if type(data) is not bytes:
        if not isinstance(data, (str, bytes, bytearray, memoryview)):
            return to_plain_json(data, limits)
        if len(data) > limits.max_bytes:
            raise too_large(limits)
        # The parser then refuses a lone surrogate, and says where it is.
        data = data.encode(errors="surrogatepass") if isinstance(data, str) else bytes(data)
    if len(data) > limits.max_bytes:
        raise too_large(limits)
    try:
        frame = from_json(data.removeprefix(BOM_UTF8), allow_inf_nan=False)
    except ValueError as error:
        # jiter has one type of error, so only its text tells deep JSON from broken JSON.
        if str(error).startswith("recursion limit"):
            raise too_deep(limits) from None
        raise Fault(f"not JSON: {error}", PARSE_ERROR) from None
    return frame if limits.max_depth == PARSER_DEPTH else to_plain_json(frame, limits)


def serialize(frame: Any, limits: Limits, may_be_too_deep: bool = False) -> bytes:
    """The bytes of what an encoder made."""
    if may_be_too_deep or limits.max_depth < PARSER_DEPTH:
        to_plain_json(frame, limits)
    try:
        data = _json_encoder()(frame)
    except UnicodeEncodeError:
        to_plain_json(frame, limits)  # It raises a fault that says where the lone surrogate is.
        raise
    if len(data) > limits.max_bytes:
        raise too_large(limits)
    return data


@cache
def _json_encoder() -> Callable[[Any], bytes]:
    from msgspec.json import Encoder  # A program that only reads never needs it.

    return Encoder().encode
