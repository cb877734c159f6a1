"""Where the generated functions of one revision are found."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from .notes import Step


class Routes(NamedTuple):
    """One revision's decoders, or its encoders."""

    named: Mapping[str, Step]
    """By the name of a definition, or of a version-free class."""
    envelope: Mapping[str, Step] = {}
    """For the frames of unknown methods, by role. "bare_response" takes the step for its result as a third argument."""
    calls: Mapping[str, Step] = {}
    """By method."""
    results: Mapping[str, Step] = {}
    """By method."""
    framed: Mapping[str, Step] = {}
    """By class, for what can be a method's message or result: as the envelope narrows it."""
