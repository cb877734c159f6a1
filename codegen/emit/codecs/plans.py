"""What a generated function does. `templates/codecs/functions.jinja` has a macro that lays out each kind of plan."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from .expressions import Expression


@dataclass(frozen=True)
class Choice:
    """Return the result of the first branch whose condition holds for `value`."""

    otherwise: Expression
    branches: tuple[tuple[Expression, Expression], ...] = ()
    tag: str | None = None
    """Computed first, for the conditions to use."""


@dataclass(frozen=True)
class InlineLoop:
    """Test each `item` of a container inline. Only if one fails does `report` run, to say which."""

    members: str
    test: Expression
    report: Expression


@dataclass(frozen=True)
class Container:
    """Check that `value` is an array or a map, run statements over it, and return `result`."""

    wrong_type: str | None
    expected: str
    result: Expression
    statements: tuple[Expression, ...] = ()
    loop: InlineLoop | None = None
    item_step: Expression | None = None
    """The function for each item of a list. The list of its results is `done`."""
    constraints: Expression | None = None
    """The check for what `result` does not enforce."""
    encoding: bool = False
    is_recursive: bool = False


@dataclass(frozen=True)
class Read:
    """Taking one field from `data`."""

    key: str
    attribute: str
    result: Expression
    presence: Literal["required", "not-null", "has-key"]
    """Whether it must be there; or else whether a null, or only a missing key, counts as absent."""
    condition: Expression | None = None
    """If this fails, the value is left where it is."""
    if_absent: Expression | None = None
    constant: str | None = None
    """The one string that a required field can hold. `result` is then the refusal of any other value."""
    is_default: bool = False
    """The attribute reads as that constant already."""


@dataclass(frozen=True)
class ReadObject:
    """Check an object's fields, and make an instance of the class `owner` from them if `builds`."""

    owner: str
    always: tuple[Read, ...]
    optional: tuple[Read, ...]
    """Done if the object has further keys."""
    builds: bool
    defaults: tuple[tuple[str, Expression], ...] = ()
    """What an attribute reads as unless it is found, where the default in the class's layout will not do."""
    statements: tuple[Expression, ...] = ()
    takes_result_step: bool = False
    """The function for its result is a third argument."""
    later: tuple[str, ...] = ()
    """The keys to drop."""
    other_keys: Expression | None = None
    """The call that deals with the keys that are left."""
    constraints: Expression | None = None
    constraints_always: bool = False
    """False where only an undeclared key could fail `constraints`."""

    @property
    def reads(self) -> tuple[Read, ...]:
        return self.always + self.optional

    @property
    def required(self) -> list[str]:
        return [each.attribute for each in self.reads if each.presence == "required"]


@dataclass(frozen=True)
class Write:
    """Putting one field of a model into `data`."""

    key: str
    fetch: str
    """Gives `value`."""
    result: Expression
    condition: Expression | None = None
    """If this fails, the key is left out."""
    is_lost_null: Expression | None = None
    """If this then holds, the model has a null that the revision cannot take, and that is reported."""


@dataclass(frozen=True)
class WriteObject:
    """Write an instance of the class `owner` as a dict."""

    owner: str
    writes: tuple[Write, ...]
    conversions: tuple[tuple[Expression, str], ...]
    """The condition for each of the protocol's conversions, with its name."""
    has_other_keys: Expression
    other_keys: Expression
    """The call that writes or reports the unknown keys, and the fields that the revision does not declare."""
    constraints: Expression | None
    takes_result_step: bool
    is_recursive: bool = False


Plan: TypeAlias = Choice | Container | ReadObject | WriteObject
