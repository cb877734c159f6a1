"""The Python expressions in a plan. What they call is data, so functions can be compared and imports listed."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

Module: TypeAlias = Literal["_checks", "_decoders", "_encoders"]

_IMPORTED_FROM = {
    ".": ["conversions", "repairs"],
    "._protocol": ["CLASSES", "PROTOCOL"],
    "._runtime.faults": ["Fault", "in_field", "raise_missing_key", "refuse", "refuse_tag"],
    "._runtime.json.equality": ["is_among"],
    "._runtime.json.values": ["check_finite"],
    "._runtime.json.numbers": ["is_finite_float"],
    "._runtime.limits": ["SHORT_TEXT"],
    "._runtime.steps.budget": ["check_json_value", "count_containers", "count_size", "enter_recursive"],
    "._runtime.models.subclasses": ["as_generated"],
    "._runtime.notes": ["Notes", "Step", "foreign_note"],
    "._runtime.patterns": ["matches"],
    "._runtime.protocol": ["Steps"],
    "._runtime.steps.constraints": [
        "Cover",
        "check_contains",
        "check_count",
        "check_keys",
        "check_not",
        "check_one_of",
        "check_unevaluated",
        "check_unique",
        "is_multiple",
        "refuse_all",
    ],
    "._runtime.steps.containers": ["as_is", "each_item", "each_position", "each_value"],
    "._runtime.steps.decoding": ["as_flag", "check_decoded", "read_other_keys"],
    "._runtime.steps.tolerances": [
        "apply_tolerances",
        "keep_if_valid",
        "read_later_arm",
        "read_null_as_empty",
        "read_with_repair",
        "require_unless_filling",
        "tolerate",
    ],
    "._runtime.steps.encoding": ["LARGE_INTEGER", "note_null", "write_other_keys"],
    "._runtime.steps.model_or_plain": ["write_as_plain", "write_model_or_plain"],
    "._runtime.steps.trials": ["any_arm", "best_arm", "closest_arm", "is_valid"],
    "._runtime.steps.versions": ["write_version"],
    "typing": ["Any"],
}
_MODULE_OF = {name: module for module, names in _IMPORTED_FROM.items() for name in names}


@dataclass(frozen=True)
class Helper:
    """A name that the generated module imports."""

    name: str


@dataclass(frozen=True, eq=False)
class Function:
    """A generated function. Its final name is chosen once it is known which functions are equal."""

    module: Module
    stem: str
    """The name that it would like."""
    variant: str
    """What to add to that, if another function of its revision wants the same name."""
    revision: str


@dataclass(frozen=True)
class Strings:
    """The values of a long enum, which the module holds as a constant. Cython would test those of a literal in turn."""

    values: frozenset[str]


@dataclass(frozen=True)
class Call:
    callee: Expression
    arguments: tuple[Expression, ...]
    keywords: tuple[tuple[str, Expression], ...] = ()


@dataclass(frozen=True)
class Logical:
    operator: Literal["and", "or"]
    terms: tuple[Expression, ...]


@dataclass(frozen=True)
class Conditional:
    then: Expression
    condition: Expression
    otherwise: Expression


@dataclass(frozen=True)
class Template:
    """Any other syntax around expressions, with `{}` in the place of each."""

    text: str
    parts: tuple[Expression, ...]


Expression: TypeAlias = str | bool | Helper | Function | Strings | Call | Logical | Conditional | Template
"""A string is a local name, a literal, or a comparison of those. It is written as it is, and never looked into."""

AS_IS = Helper("as_is")


def call(helper: str, *arguments: Expression, **keywords: Expression | None) -> Call:
    """A call of an imported function, less the keywords that are None."""
    return Call(Helper(helper), arguments, tuple((name, each) for name, each in keywords.items() if each is not None))


def run(step: Expression, value: Expression = "value") -> Call:
    return Call(step, (value, "notes"))


def all_of(terms: Iterable[Expression]) -> Expression:
    return _joined("and", terms)


def any_of(terms: Iterable[Expression]) -> Expression:
    return _joined("or", terms)


def _joined(operator: Literal["and", "or"], terms: Iterable[Expression]) -> Expression:
    flat: list[Expression] = []
    for term in terms:
        flat += term.terms if isinstance(term, Logical) and term.operator == operator else [term]
    return Logical(operator, tuple(flat)) if flat[1:] else flat[0]


def tuple_of(items: Iterable[Expression]) -> Template:
    parts = tuple(items)
    return Template("({},)" if len(parts) == 1 else f"({', '.join(['{}'] * len(parts))})", parts)


def dict_of(entries: Mapping[str, Expression]) -> Template:
    parts = tuple(part for entry in entries.items() for part in entry)
    return Template("{{" + ", ".join(["{}: {}"] * len(entries)) + "}}", parts)


class Source:
    """Writes the expressions of one module, and keeps track of what the module must import for them."""

    def __init__(self, module: Module, names: Mapping[Function, str]) -> None:
        self._module = module
        self._names = names
        self.imports: dict[str, set[str]] = defaultdict(set)
        self.classes: dict[str, str] = {}
        """The name of each class that the module uses, by the variable that holds its `LazyClass`."""
        self.enums: dict[frozenset[str], str] = {}
        """The name of the constant for each of its `Strings`."""

    def lazy_class(self, name: str) -> str:
        variable = f"{name.replace('.', '__')}_class"
        self.classes[variable] = name
        self.helper("CLASSES")
        return variable

    def helper(self, name: str) -> str:
        self.imports[_MODULE_OF[name]].add(name)
        return name

    def __call__(self, expression: Expression) -> str:
        match expression:
            case Helper(name):
                return self.helper(name)
            case Function(module):
                if module != self._module:
                    self.imports[f".{module}"].add(self._names[expression])
                return self._names[expression]
            case Strings(values):
                return self.enums.get(values) or self._name_enum(values)
            case Call(callee, arguments, keywords):
                listed = [*map(self, arguments), *(f"{name}={self(each)}" for name, each in keywords)]
                return f"{self._operand(callee)}({', '.join(listed)})"
            case Logical(operator, terms):
                return f" {operator} ".join(map(self._operand, terms))
            case Conditional(then, condition, otherwise):
                return f"{self._operand(then)} if {self(condition)} else {self(otherwise)}"
            case Template(text, parts):
                return text.format(*map(self, parts))
        return str(expression)

    def _name_enum(self, values: frozenset[str]) -> str:
        name = re.sub("[^A-Z0-9]+", "_", f"ENUM_{min(values)[:20]}_TO_{max(values)[:20]}".upper())
        while name in self.enums.values():
            name += "_"
        self.enums[values] = name
        return name

    def _operand(self, expression: Expression) -> str:
        return f"({self(expression)})" if isinstance(expression, Logical | Conditional) else self(expression)
