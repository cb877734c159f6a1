"""What a generated function does. The templates lay these out; the strings in them are Python expressions."""

from dataclasses import dataclass
from typing import Literal, TypeAlias


@dataclass(frozen=True)
class Choice:
    """Return the outcome of the first branch whose condition holds for `value`."""

    otherwise: str
    branches: tuple[tuple[str, str], ...] = ()
    tag: str | None = None
    """Computed first, for the conditions to use."""


@dataclass(frozen=True)
class Walk:
    """Check that `value` is a container, run statements over it, and return `outcome`."""

    guard: str | None
    expected: str
    outcome: str
    statements: tuple[str, ...] = ()
    quick_loop: tuple[str, str, str] | None = None
    """What to iterate over, the test for each `item`, and the statement that reports a failure."""
    item: str | None = None
    """The function for each item of a list. The list of its results is `done`."""
    residue: str | None = None
    """A check for the constraints that `outcome` does not enforce."""
    encoding: bool = False


@dataclass(frozen=True)
class Read:
    """Taking one field from `data`."""

    key: str
    attribute: str
    outcome: str
    presence: Literal["required", "not-null", "listed"]
    """Whether it must be there; or else whether a null, or only a missing key, counts as absent."""
    guard: str | None = None
    if_absent: str | None = None
    constant: str | None = None
    """The one string that a required field can hold. `outcome` is then the refusal of any other value."""


@dataclass(frozen=True)
class Preset:
    """What some attributes read as, unless a later `Read` finds them."""

    attributes: tuple[str, ...]
    value: str


@dataclass(frozen=True)
class Reading:
    """Check an object's fields, and make an instance of `owner` from them if `builds`."""

    owner: str
    first: tuple[Read | Preset, ...]
    """Done for every object."""
    then: tuple[Read, ...]
    """Done if the object has further keys."""
    builds: bool
    statements: tuple[str, ...] = ()
    tracks: bool = False
    """It lists the attributes that were given, as their values do not tell."""
    wraps: bool = False
    """It takes the function for its result as a third argument."""
    later: tuple[str, ...] = ()
    """The keys to drop."""
    rest: str = ""
    """Arguments that say what becomes of undeclared fields."""
    residue: str | None = None
    residue_always: bool = False
    """False where only an undeclared key could fail `residue`."""

    @property
    def reads(self) -> list[Read]:
        return [each for each in self.first + self.then if isinstance(each, Read)]

    @property
    def required(self) -> list[str]:
        return [each.attribute for each in self.reads if each.presence == "required"]


@dataclass(frozen=True)
class Write:
    """Putting one field of a model into `data`."""

    key: str
    fetch: str
    outcome: str
    condition: str | None = None
    if_null: str | None = None
    """The attribute, where a None that was set cannot be written and must be reported."""


@dataclass(frozen=True)
class Writing:
    owner: str
    writes: tuple[Write, ...]
    conversions: tuple[tuple[str, str], ...]
    """The condition for each hook, with the hook."""
    undeclared: tuple[str, ...]
    """For each field that the revision lacks, the condition that it is set."""
    rest: str
    residue: str | None
    wraps: bool

    @property
    def uses_given(self) -> bool:
        asked = [f"{each.condition} {each.outcome}" for each in self.writes]
        asked += [*self.undeclared, *(condition for condition, _ in self.conversions)]
        return any(" in given" in each for each in asked) or any(each.if_null for each in self.writes)


Plan: TypeAlias = Choice | Walk | Reading | Writing
