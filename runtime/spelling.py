"""For type checkers only: telling a misspelt revision from one that is read at run time.

A parameter cannot take every `str` and still refuse a wrong literal. So there are overloads, in this order: the known
revisions, any other literal, and `str`. The second leads to an error. Only pyright tells a literal from a `str`.
"""

# mypy: disable-error-code="overload-cannot-match, overload-overlap"
# pyright: reportOverlappingOverload=false

from collections.abc import Callable, Sequence
from typing import Concatenate, Generic, ParamSpec, TypeVar, overload

from .models.model import Model
from .session.received import AnyRequest

MYPY: bool = False  # mypy takes a constant of this name to be true.
if MYPY:
    from typing_extensions import Never as AnyLiteral  # pyright: ignore
else:
    from typing_extensions import LiteralString as AnyLiteral

__all__ = ["MYPY", "AnyLiteral", "Misspelt", "Spelling"]

Known = TypeVar("Known")
P = ParamSpec("P")
Result = TypeVar("Result")
Sendable = Model | Sequence[Model]


class Misspelt:
    """What a call with an unknown revision gives. Nothing can be done with it."""


class Translate(Generic[Known, P, Result]):
    """The signatures of `translate`."""

    @overload
    def __call__(self, data: object, source: Known, target: Known, *a: P.args, **k: P.kwargs) -> Result: ...
    @overload
    def __call__(self, data: object, source: Known, target: AnyLiteral, *a: P.args, **k: P.kwargs) -> Misspelt: ...
    @overload
    def __call__(self, data: object, source: Known, target: str, *a: P.args, **k: P.kwargs) -> Result: ...
    @overload
    def __call__(self, data: object, source: AnyLiteral, target: str, *a: P.args, **k: P.kwargs) -> Misspelt: ...
    @overload
    def __call__(self, data: object, source: str, target: Known, *a: P.args, **k: P.kwargs) -> Result: ...
    @overload
    def __call__(self, data: object, source: str, target: AnyLiteral, *a: P.args, **k: P.kwargs) -> Misspelt: ...
    @overload
    def __call__(self, data: object, source: str, target: str, *a: P.args, **k: P.kwargs) -> Result: ...
    def __call__(self, data: object, source: object, target: object, *a: P.args, **k: P.kwargs) -> object: ...


class Relay(Generic[Known, P]):
    """The signatures of `Connection.relay`, whose options are those of the protocol's adapter."""

    @overload
    def __call__(self, message: AnyRequest, source: Known, *a: P.args, **k: P.kwargs) -> bytes: ...
    @overload
    def __call__(self, message: Sendable, source: Known, *a: P.args, **k: P.kwargs) -> bytes | None: ...
    @overload
    def __call__(self, message: Sendable, source: AnyLiteral, *a: P.args, **k: P.kwargs) -> Misspelt: ...
    @overload
    def __call__(self, message: AnyRequest, source: str, *a: P.args, **k: P.kwargs) -> bytes: ...
    @overload
    def __call__(self, message: Sendable, source: str, *a: P.args, **k: P.kwargs) -> bytes | None: ...
    def __call__(self, message: object, source: object, *a: P.args, **k: P.kwargs) -> object: ...


class Spelling(Generic[Known]):
    """`Known` is the literal type of a protocol's revisions."""

    def of_translate(
        self, translate: Callable[Concatenate[object, str, str, P], Result]
    ) -> Translate[Known, P, Result]:
        return Translate()

    def of_relay(self, adapter: Callable[Concatenate[str, str, P], object]) -> Callable[[object], Relay[Known, P]]:
        """A decorator, since pyright lets only a `def` give a method a type other than that of its base."""
        return lambda _: Relay()
