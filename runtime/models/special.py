"""Values and annotations that say what Python's own cannot."""

from enum import Enum
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias, TypeVar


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


_T = TypeVar("_T")

# A request has no `id` while it is embedded in another message. Every request that is received has one, and type
# checkers are told so, in order that `Response(id=request.id, ...)` passes.
EMBEDDED: Any = None
if TYPE_CHECKING:
    NoneIfEmbedded: TypeAlias = Annotated[_T, "None in a message that is embedded in another"]
else:
    NoneIfEmbedded = _T | None
