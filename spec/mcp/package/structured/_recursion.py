"""Has pydantic read a recursive union in linear time.

Pydantic tries every arm, each arm reads all that is nested in the value, and the one that sets most fields wins. Here
each value has one trial of every arm. In it, a nested record that has had its own trial is skipped: that trial's result
stands for it. A validator may edit such a result, so the caller gets a fresh one, read by the chosen arms alone.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Generator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from copy import copy
from operator import itemgetter
from typing import Any, NoReturn

from pydantic_core import ValidationError

from ._errors import HIDDEN, Refusal, furthest_refusal
from ._nodes import CLASSES, Node, alternatives, arms, descendants, schemas

_SCALAR, _TRIAL, _SKIP = "\0scalar", "\0trial", "\0skip"
_ARRAYS = ("list", "tuple", "set", "frozenset", "generator")
_RECORDS = (*CLASSES, "typed-dict")
_OBJECTS = (*_RECORDS, "dict")


def rereads(node: Node, definitions: Mapping[str, Node]) -> bool:
    """Whether it is a plain union in which two arms for the same JSON type lead back to the union."""
    if node["type"] != "union":
        return False
    recurring = [_containers(arm, definitions) for arm in arms(node) if _leads_to(arm, node, definitions)]
    return any(sum(kind in each for each in recurring) > 1 for kind in (list, dict))


def _kinds(arm: Node, definitions: Mapping[str, Node]) -> set[str]:
    return {"any" if each.get("root_model") else each["type"] for each in alternatives(arm, definitions)}


def _containers(arm: Node, definitions: Mapping[str, Node]) -> set[type]:
    """The JSON containers that the arm may take."""
    kinds = _kinds(arm, definitions)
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


class _Skipped:
    """A model without fields, read in place of a skipped record: pydantic ranks an arm by whether it holds any."""


class _Trial:
    """Of every arm of a union, on one value. It ends with an `arm` and its `result`, or with a `refusal`."""

    def __init__(self, value: Any, may_skip: bool) -> None:
        self.value, self.may_skip = copy(value), may_skip
        self.skipped: list[object] = []
        """The records that the arm which is being tried has skipped, each as its type and its value's key."""
        self.fits: dict[str, list[object]] = {}
        """The same for each arm that has taken the value."""
        self.arm = ""
        self.result: Any = None
        self.refusal: Refusal | None = None

    def is_fair(self) -> bool:
        """The fields of a skipped record are not counted, so no arm that lost may have skipped more than the winner."""
        own = self.fits.get(self.arm)
        return all(each == own or Counter(each) <= Counter(own) for each in self.fits.values())


_trials: ContextVar[dict[Any, _Trial]] = ContextVar("trials")
"""By union and by the `id`s of a value's members, which its trial keeps alive."""
_running: ContextVar[_Trial] = ContextVar("running")


@contextmanager
def noting_choices() -> Generator[None]:
    """Surrounds the reading of one value."""
    trials, running = _trials.set({}), _running.set(_Trial(None, may_skip=False))
    try:
        yield
    finally:
        _trials.reset(trials)
        _running.reset(running)


def choosing_once(union: Node, rewritten: Node, definitions: Mapping[str, Node]) -> Any:
    """A core schema that reads what `rewritten`, a copy of `union`, does. It runs inside `noting_choices`."""
    named = {f"\0{index}": arm for index, arm in enumerate(arms(rewritten))}
    records = {  # Told apart by their definitions, since other unions may have them as arms too.
        name: tuple(map(id, alternatives(arm, definitions)))
        for name, arm in zip(named, arms(union), strict=True)
        if _kinds(arm, definitions).issubset(_RECORDS)
    }
    on_trial = [(_on_trial(name, arm), name) for name, arm in named.items()]
    ending = schemas.no_info_after_validator_function(_end_trial, {**rewritten, "choices": on_trial})
    steps = {
        **named,
        _SCALAR: {**rewritten, "choices": [(arm, name) for name, arm in named.items()]},
        _TRIAL: schemas.union_schema([(ending, HIDDEN)], auto_collapse=False),
        _SKIP: schemas.model_schema(_Skipped, schemas.model_fields_schema({})),
    }

    def read(value: Any, take_step: Callable[[tuple[str, Any]], Any]) -> Any:
        if not isinstance(value, dict | list):
            return take_step((_SCALAR, value))
        # The key is the same for a shallow copy, which arms and validators make.
        keys, members = (tuple(value), value.values()) if isinstance(value, dict) else (None, value)
        key, trials, outer = (keys, *map(id, members)), _trials.get(), _running.get()
        if (trial := trials.get((read, key))) is None:
            trial = _run_trial(_Trial(value, may_skip=True), take_step)
            if not trial.is_fair():
                trial = _run_trial(_Trial(value, may_skip=False), take_step)
            trials[read, key] = trial
        if trial.refusal:
            raise copy(trial.refusal)
        if not outer.may_skip or trial.arm not in records:
            return take_step((trial.arm, copy(value)))
        outer.skipped.append((records[trial.arm], key))
        take_step((_SKIP, {}))
        return copy(trial.result)

    choices = {name: schemas.no_info_before_validator_function(itemgetter(1), step) for name, step in steps.items()}
    return schemas.no_info_wrap_validator_function(read, schemas.tagged_union_schema(choices, lambda it: it[0]))


def _run_trial(trial: _Trial, take_step: Callable[[tuple[str, Any]], Any]) -> _Trial:
    token = _running.set(trial)
    try:
        take_step((_TRIAL, trial.value))
    except ValidationError as error:
        # The errors of every arm would double at each level too, so only the arm that got furthest reports.
        trial.refusal = None if trial.arm else furthest_refusal(error, trial.value)
    finally:
        _running.reset(token)
    return trial


def _on_trial(name: str, arm: Node) -> Any:
    def begin(value: Any) -> Any:
        _running.get().skipped = []
        return copy(value)  # A validator may edit what it is given.

    def fit(result: Any) -> tuple[str, Any]:
        trial = _running.get()
        trial.fits[name] = trial.skipped
        return name, result

    return schemas.no_info_after_validator_function(fit, schemas.no_info_before_validator_function(begin, arm))


def _end_trial(winner: tuple[str, Any]) -> NoReturn:
    """It fails the union around the trial, so that pydantic does not add the fields to those of an outer arm."""
    trial = _running.get()
    trial.arm, trial.result = winner
    raise ValueError
