"""For type checkers only: telling a misspelt revision from one that is read at run time.

A parameter cannot take every `str` and still refuse a wrong literal. So a call is shown as a constructor, whose
`__new__` has overloads in this order: the known revisions, any other literal, and `str`. Only the second gives an
instance, so only then is `__init__` checked, which takes known revisions alone. mypy cannot tell a literal from a
`str`, and is shown a plain call.
"""

# mypy: disable-error-code="overload-cannot-match, overload-overlap, misc"
# pyright: reportOverlappingOverload=false, reportRedeclaration=false

from collections.abc import Callable, Sequence
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from typing_extensions import Self

from .models.model import Model
from .session.received import AnyRequest

MYPY: bool = False  # mypy takes a constant of this name to be true.
if MYPY:
    from typing_extensions import Never as AnyLiteral  # pyright: ignore
else:
    from typing_extensions import LiteralString as AnyLiteral

__all__ = ["MYPY", "AnyLiteral", "Spelling"]

Known = TypeVar("Known")
P = ParamSpec("P")
Result = TypeVar("Result")
Sendable = Model | Sequence[Model]


class Translate(Generic[Known, P, Result]):
    """The signatures of `translate`: pyright is shown this class, and mypy an instance."""

    @overload
    def __new__(cls, data: object, source: Known, target: Known, *a: P.args, **k: P.kwargs) -> Result: ...
    @overload
    def __new__(cls, data: object, source: Known, target: AnyLiteral, *a: P.args, **k: P.kwargs) -> Self: ...
    @overload
    def __new__(cls, data: object, source: Known, target: str, *a: P.args, **k: P.kwargs) -> Result: ...
    @overload
    def __new__(cls, data: object, source: AnyLiteral, target: str, *a: P.args, **k: P.kwargs) -> Self: ...
    @overload
    def __new__(cls, data: object, source: str, target: Known, *a: P.args, **k: P.kwargs) -> Result: ...
    @overload
    def __new__(cls, data: object, source: str, target: AnyLiteral, *a: P.args, **k: P.kwargs) -> Self: ...
    @overload
    def __new__(cls, data: object, source: str, target: str, *a: P.args, **k: P.kwargs) -> Result: ...
    def __new__(cls, *a: Any, **k: Any) -> Any: ...

    def __init__(self, data: object, source: Known, target: Known, *a: Any, **k: Any) -> None: ...

    def __call__(self, data: object, source: str, target: str, *a: P.args, **k: P.kwargs) -> Result:
        raise NotImplementedError


class Relay(Generic[Known, P]):
    """The same for `Connection.relay`, whose options are those of the protocol's adapter."""

    @overload
    def __new__(cls, message: AnyRequest, source: Known, *a: P.args, **k: P.kwargs) -> bytes: ...
    @overload
    def __new__(cls, message: Sendable, source: Known, *a: P.args, **k: P.kwargs) -> bytes | None: ...
    @overload
    def __new__(cls, message: Sendable, source: AnyLiteral, *a: P.args, **k: P.kwargs) -> Self: ...
    @overload
    def __new__(cls, message: AnyRequest, source: str, *a: P.args, **k: P.kwargs) -> bytes: ...
    @overload
    def __new__(cls, message: Sendable, source: str, *a: P.args, **k: P.kwargs) -> bytes | None: ...
    def __new__(cls, *a: Any, **k: Any) -> Any: ...

    def __init__(self, message: Sendable, source: Known, *a: Any, **k: Any) -> None: ...

    @overload
    def __call__(self, message: AnyRequest, source: str, *a: P.args, **k: P.kwargs) -> bytes: ...
    @overload
    def __call__(self, message: Sendable, source: str, *a: P.args, **k: P.kwargs) -> bytes | None: ...
    def __call__(self, message: object, source: object, *a: P.args, **k: P.kwargs) -> object: ...


class Spelling(Generic[Known]):
    """`Known` is the literal type of a protocol's revisions."""

    if MYPY:

        def of_translate(
            self, translate: Callable[Concatenate[object, str, str, P], Result]
        ) -> Translate[Known, P, Result]:
            raise NotImplementedError

        def of_relay(self, adapter: Callable[Concatenate[str, str, P], object]) -> Callable[[object], Relay[Known, P]]:
            raise NotImplementedError

    else:

        def of_translate(
            self, translate: Callable[Concatenate[object, str, str, P], Result]
        ) -> type[Translate[Known, P, Result]]:
            return Translate

        def of_relay(
            self, adapter: Callable[Concatenate[str, str, P], object]
        ) -> Callable[[object], type[Relay[Known, P]]]:
            """A decorator, since pyright lets only a `def` give a method a type other than that of its base."""
            return lambda _: Relay
