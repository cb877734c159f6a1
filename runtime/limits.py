"""How much a codec takes."""

from dataclasses import dataclass, field

from .faults import Fault

PARSER_DEPTH = 200
"""The JSON parser refuses deeper nesting by itself."""
SHORT_TEXT = 256
"""An encoder does not count a string below this length. It allows for each object instead."""
_HIGHEST = 2**60
"""Compiled code counts in 64 bits, and up to a few times a limit."""


@dataclass(frozen=True)
class Limits:
    max_bytes: int = 64 * 1024 * 1024
    """Of one frame. A parsed value counts its text, and a byte for each member."""
    max_depth: int = PARSER_DEPTH
    """Of nested arrays and objects; 200 at most."""
    max_batch: int = 1000
    """Messages in one batch."""
    max_values: int = 5_000_000
    """In the text of one frame."""
    max_containers: int = 1_000_000
    """Arrays and objects in the text of one frame."""
    max_name: int = 1024
    """Characters in a JSON-RPC request's id, and in a method. A connection keeps both for each request."""
    surely_within: int = field(init=False, repr=False, compare=False)
    """Text of at most this many bytes is within the limits on bytes, values and containers."""

    def __post_init__(self) -> None:
        if (
            min(self.max_bytes, self.max_depth, self.max_batch, self.max_values, self.max_containers, self.max_name) < 1
            or self.max_depth > PARSER_DEPTH
        ):
            raise ValueError(f"limits must be positive, and max_depth at most {PARSER_DEPTH}")
        for name in ("max_bytes", "max_depth", "max_containers"):
            object.__setattr__(self, name, int(min(getattr(self, name), _HIGHEST)))
        # An array or an object takes two bytes at least.
        object.__setattr__(self, "surely_within", min(self.max_bytes, self.max_values, 2 * self.max_containers))


DEFAULT_LIMITS = Limits()


def too_large(limits: Limits) -> Fault:
    return Fault(f"the frame is larger than max_bytes ({limits.max_bytes})")


def too_deep(limits: Limits) -> Fault:
    return Fault(f"the nesting is deeper than max_depth ({limits.max_depth})")


def too_many_containers(limits: Limits) -> Fault:
    return Fault(f"the frame has more arrays and objects than max_containers ({limits.max_containers})")
