"""Two values that say what Python's own cannot."""

from enum import Enum
from typing import Any


class _Null(Enum):
    NULL = None

    def __repr__(self) -> str:
        return "NULL"


NULL: Any = _Null.NULL
"""Give this for a field to send `null`, where None would leave the field out. The attribute then reads as None."""


class Flag(dict[str, Any]):
    """An object that says "yes" by being there, such as a capability. It is true even if it is empty."""

    __slots__ = ()

    def __bool__(self) -> bool:
        return True
