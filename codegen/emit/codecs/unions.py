"""Picking a union's arm for a plain value: by its kind, then by a tag, then by its keys, and only then by trial."""

from collections import defaultdict
from collections.abc import Callable

from ...from_runtime import either
from ...model.types import Enum, Not, Object, Refined, Type, json_text
from ...model.walk import UNCONSTRAINED, Resolve, arms, kinds
from ..text import literal
from .expressions import Expression, all_of, call, run, tuple_of
from .plans import Choice
from .scalars import inline_test, refusal

_FEW = 3
"""Up to this many arms, absent keys are tested inline."""

StepFor = Callable[[Type], Expression]
OtherTags = Callable[[str], dict[str, Expression]]
Branch = tuple[Expression, Expression]


def dispatch(
    union: Type,
    resolve: Resolve,
    step: StepFor,
    is_unchanged: Callable[[Type], bool],
    other_tags: OtherTags | None = None,
) -> Choice:
    """`step` gives the function for an arm, and `is_unchanged` says whether that returns the value as it is.

    Given the key of the union's tag, `other_tags` has the result for each further tag that should be accepted.
    """
    members = arms(union, resolve)
    tests = {arm: test for arm in members if is_unchanged(arm) and (test := inline_test(arm, resolve)) is not None}
    branches: list[Branch] = []
    tag = None
    trial = "any_arm" if all(map(is_unchanged, members)) else "best_arm"
    for kind, whole in UNCONSTRAINED.items():
        candidates = [arm for arm in members if kind in kinds(arm, resolve)]
        if all(arm in tests for arm in candidates):
            continue
        is_of_kind = inline_test(whole, resolve)
        assert is_of_kind is not None
        key = _tag_key(candidates, resolve) if kind == "object" and len(candidates) > 1 else None
        if key is None:
            branches += _by_keys(is_of_kind, candidates, resolve, step, trial)
            continue
        tag = f"value.get({literal(key)}) if type(value) is dict else None"
        tags = {arm: tags_of(arm, key, resolve) for arm in candidates}
        values = list(dict.fromkeys(value for found in tags.values() for value in found))
        barred = {arm: _barred_tags(arm, key, resolve) for arm in candidates if not tags[arm]}
        for value in values:
            # An arm that names the value goes before one that takes any.
            chosen = [arm for arm in candidates if value in tags[arm]]
            chosen += [arm for arm in barred if value not in barred[arm]]
            has_tag = f"tag == {literal(value)}"
            # The tag implies the kind, but a type checker must be told so before a key is looked for.
            condition = all_of([has_tag, is_of_kind]) if chosen[1:] else has_tag
            branches += _by_keys(condition, chosen, resolve, step, trial)
        further = other_tags(key) if other_tags else {}
        branches += [(f"tag == {literal(value)}", result) for value, result in further.items() if value not in values]
        untagged = [arm for arm in candidates if not tags[arm]]
        optional = [arm for arm in candidates if tags[arm] and key not in _keys(arm, resolve)[0]]
        if optional:
            branches += _by_keys(all_of([is_of_kind, "tag is None"]), optional + untagged, resolve, step, trial)
        if untagged:
            branches += _by_keys(is_of_kind, untagged, resolve, step, trial)
        else:
            words = either([json_text(value)[:40] for value in values])
            branches.append((is_of_kind, call("refuse_tag", "value", literal(key), literal(words))))
    branches += [(test, "value") for test in tests.values()]
    return Choice(refusal(union, resolve), tuple(branches), tag)


def tags_of(arm: Type, key: str, resolve: Resolve) -> tuple[str, ...]:
    """The strings that an arm allows under a key; empty if it allows anything else."""
    shape = resolve(arm)
    held = resolve(shape.by_key[key].type) if isinstance(shape, Object) and key in shape.by_key else None
    return held.values if isinstance(held, Enum) and all(isinstance(each, str) for each in held.values) else ()


def _barred_tags(arm: Type, key: str, resolve: Resolve) -> set[str]:
    """The strings that an arm for unknown tags rules out with `not`."""
    shape = resolve(arm)
    rules = shape.rules if isinstance(shape, Object | Refined) else ()
    barred: set[str] = set()
    for each in (resolve(each) for rule in rules if isinstance(rule, Not) for each in arms(rule.type, resolve)):
        if isinstance(each, Object) and each == Object(each.fields[:1]):
            barred.update(tags_of(each, key, resolve))
    return barred


def _keys(arm: Type, resolve: Resolve) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """An arm's required keys, and its optional ones."""
    shape = resolve(arm)
    fields = shape.fields if isinstance(shape, Object) else ()
    return tuple(each.key for each in fields if each.required), tuple(each.key for each in fields if not each.required)


def _tag_key(candidates: list[Type], resolve: Resolve) -> str | None:
    """The key whose values split the arms most finely."""
    splits: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for arm in candidates:
        for keys in _keys(arm, resolve):
            for key in keys:
                if found := tags_of(arm, key, resolve):
                    splits[key].add(found)
    useful = [key for key in sorted(splits) if len(splits[key]) > 1]
    return max(useful, key=lambda key: len(splits[key]), default=None)


def _by_keys(
    condition: Expression, candidates: list[Type], resolve: Resolve, step: StepFor, trial: str
) -> list[Branch]:
    """An arm is picked at once if the value lacks a key that each other arm requires. Otherwise the arms are tried."""
    if len(candidates) == 1:
        return [(condition, run(step(candidates[0])))]
    keys = {arm: _keys(arm, resolve) for arm in candidates}
    branches: list[Branch] = []
    for arm in candidates if len(candidates) <= _FEW else ():
        others = [[key for key in keys[other][0] if key not in keys[arm][0]] for other in candidates if other != arm]
        if all(others):
            absent = dict.fromkeys(f"{literal(required[0])} not in value" for required in others)
            branches.append((all_of([condition, *absent]), run(step(arm))))
    listed = (tuple_of([step(arm), *map(literal, keys[arm])]) for arm in candidates)
    return [*branches, (condition, call(trial, "value", "notes", *listed))]
