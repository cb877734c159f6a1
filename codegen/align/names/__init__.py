"""Choosing the names that users see. Lowering names a type by its whole path, which is unique but often unreadable."""

from .choosing import choose_names

__all__ = ["choose_names"]
