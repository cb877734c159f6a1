"""Keeps pydantic from taking exponential time on a recursive union.

Pydantic tries every arm, and each arm reads all that is nested in the value. So the arm that it chooses for a value
is noted, and only that one is tried when the value is read again. The result is not kept, as a validator may change it.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from copy import copy
from typing import Any

from pydantic_core import ValidationError

from ._nodes import Node, alternatives, arms, descendants, schemas

_UNDECIDED = "\0undecided"
_ARRAYS = ("list", "tuple", "set", "frozenset", "generator")
_OBJECTS = ("model", "dataclass", "typed-dict", "dict")
_choices: ContextVar[dict[Any, tuple[str, Any]]] = ContextVar("choices")
"""By union and by the `id`s of a value's members, the arm's name and those members, which are thus kept alive."""


def rereads(node: Node, definitions: Mapping[str, Node]) -> bool:
    """Whether it is a plain union in which two arms for the same JSON type lead back to the union."""
    if node["type"] != "union":
        return False
    recurring = [_containers(arm, definitions) for arm in arms(node) if _leads_to(arm, node, definitions)]
    return any(sum(kind in each for each in recurring) > 1 for kind in (list, dict))


def _containers(arm: Node, definitions: Mapping[str, Node]) -> set[type]:
    """The JSON containers that the arm may take."""
    kinds = {"any" if each.get("root_model") else each["type"] for each in alternatives(arm, definitions)}
    return {container for container, others in ((list, _OBJECTS), (dict, _ARRAYS)) if kinds.difference(others)}


def _leads_to(start: Node, target: Node, definitions: Mapping[str, Node]) -> bool:
    found, unseen = [start], dict(definitions)
    for part in found:
        for each in descendants(part):
            if each is target:
                return True
            if each.get("schema_ref") in unseen:
                found.append(unseen.pop(each["schema_ref"]))
    return False


@contextmanager
def noting_choices() -> Generator[None]:
    """Surrounds the reading of one value."""
    token = _choices.set({})
    try:
        yield
    finally:
        _choices.reset(token)


def choosing_once(union: Node) -> Any:
    """A core schema that reads what `union` does, inside `noting_choices`."""
    named = {f"\0{index}": _named_arm(f"\0{index}", arm) for index, arm in enumerate(arms(union))}
    every_arm = schemas.union_schema(
        [(arm, name) for name, arm in named.items()], mode=union.get("mode"), auto_collapse=False
    )

    def key_of(value: Any) -> tuple[Any, ...]:
        """It is the same for a shallow copy, which arms and validators make."""
        keys, members = (tuple(value), value.values()) if isinstance(value, dict) else (None, value)
        return id(named), keys, *map(id, members)

    def chosen(value: Any) -> str:
        noted = _choices.get().get(key_of(value)) if isinstance(value, dict | list) else None
        return noted[0] if noted else _UNDECIDED

    def read(value: Any, validate: Callable[[Any], tuple[str, Any]]) -> Any:
        if not isinstance(value, dict | list) or chosen(value) != _UNDECIDED:
            return validate(value)[1]
        try:
            name, result = validate(value)
        except ValidationError as error:
            # The errors of every arm would double at each level too, so only the arm that got furthest reports.
            location = max((each["loc"] for each in error.errors(include_url=False)), key=len)
            _choices.get()[key_of(value)] = str(location[1]), value.copy()
            return validate(value)[1]
        _choices.get()[key_of(value)] = name, value.copy()
        return result

    return schemas.no_info_wrap_validator_function(
        read, schemas.tagged_union_schema({_UNDECIDED: every_arm, **named}, chosen)
    )


def _named_arm(name: str, arm: Node) -> Any:
    """It gives its name with its result. It reads a copy, since a validator may edit what it is given."""
    reading = schemas.no_info_before_validator_function(copy, arm)
    return schemas.no_info_after_validator_function(lambda result: (name, result), reading)
