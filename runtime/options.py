"""What the caller of `Codec`, `Connection` or `translate` chose."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from .limits import DEFAULT_LIMITS, Limits

if TYPE_CHECKING:
    from .extensions.registry import Extension

Extensions: TypeAlias = "Iterable[str | Extension]"
"""The names of generated extensions, and the user's own."""


@dataclass(frozen=True)
class Options:
    """`Codec` says what each means."""

    strict: bool = False
    substitute: bool = False
    extension_methods: frozenset[str] = frozenset()
    extension_results: frozenset[str] = frozenset()
    limits: Limits = DEFAULT_LIMITS


def name_set(names: Iterable[str]) -> frozenset[str]:
    if isinstance(names, str):
        raise TypeError("extensions are given as a list or set of names, not as one string")
    return frozenset(names)


def extension_tuple(extensions: Extensions) -> tuple[str | Extension, ...]:
    if isinstance(extensions, str):
        raise TypeError("extensions are given as a list, not as one string")
    return tuple(extensions)
