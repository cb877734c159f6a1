"""What the caller of `Codec`, `Connection` or `translate` chose."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from .limits import DEFAULT_LIMITS, Limits

if TYPE_CHECKING:
    from .extensions.registry import Extension

_T = TypeVar("_T")

Extensions: TypeAlias = "Iterable[str | Extension]"
"""The names of generated extensions, and the user's own."""


@dataclass(frozen=True, slots=True)
class Options:
    """`Codec` says what each means."""

    strict: bool = False
    substitute: bool = False
    extension_methods: frozenset[str] = frozenset()
    extension_results: frozenset[str] = frozenset()
    limits: Limits = DEFAULT_LIMITS

    @classmethod
    def of(
        cls, strict: bool, substitute: bool, methods: Iterable[str], results: Iterable[str], limits: Limits | None
    ) -> Options:
        """From the arguments as a user gives them."""
        return cls(strict, substitute, frozenset(listed(methods)), frozenset(listed(results)), limits or DEFAULT_LIMITS)


def listed(extensions: Iterable[_T]) -> tuple[_T, ...]:
    """The extensions, or their methods or results, that a user gave."""
    if isinstance(extensions, str):
        raise TypeError("extensions are given as a list, not as one string")
    return tuple(extensions or ())
