"""How much a codec takes."""

from dataclasses import dataclass

PARSER_DEPTH = 200
"""The JSON parser refuses deeper nesting by itself."""


@dataclass(frozen=True)
class Limits:
    max_bytes: int = 64 * 1024 * 1024
    """Of one frame. A parsed value counts its text, and a byte for each member."""
    max_depth: int = PARSER_DEPTH
    """Of nested arrays and objects; 200 at most."""
    max_batch: int = 1000
    """Messages in one batch."""

    def __post_init__(self) -> None:
        if min(self.max_bytes, self.max_depth, self.max_batch) < 1 or self.max_depth > PARSER_DEPTH:
            raise ValueError(f"limits must be positive, and max_depth at most {PARSER_DEPTH}")


DEFAULT_LIMITS = Limits()
