"""Comparing types as sets of alternatives: unions, enums, and any two of different kinds."""

from functools import cache

from ..model.algebra import union
from ..model.revision import Revision
from ..model.types import Array, Enum, Null, Object, Ref, Type, json_text
from ..model.walk import kind_of
from .changes import Rule
from .comparer import Comparer
from .describe import describe, describe_arm, display_name, show
from .matching import Matching
from .pairs import NEW, OLD, SIDES, Both, Place
from .solver import Answer, Constraint, Goal
from .solver.terms import TOP


def compare_unions(comparer: Comparer) -> None:
    pairs, pair = comparer.pairs, comparer.pair
    goals = comparer.goals(comparer.whole_terms)
    if TOP in comparer.whole_terms:
        _type_changed(comparer, goals)
        return
    matching = Matching(pairs, pair.types)

    def goal(side: int, arm: Type) -> Goal:
        return (Constraint(pairs.translators[side](arm)), *goals[side])

    def only_on(side: int, arm: Type) -> tuple[Both[Goal], Both[Answer]]:
        own = goal(side, arm)
        answer = pairs.solver.find(own)
        return (own, own), (answer, None) if side == OLD else (None, answer)

    several = sum(isinstance(pairs.revisions[NEW].resolve(new), Object) for _, new in matching.matched) > 1
    for old, new in matching.matched:
        if pairs.translators[OLD](old) is not pairs.translators[NEW](new):
            place = (
                Place(display_name(new.name, pairs.revisions[NEW])) if several and isinstance(new, Ref) else pair.place
            )
            pairs.link(pair, (old, new), place, lambda term: term, (goal(OLD, old), goal(NEW, new)))

    same_values = cache(lambda: pairs.equivalent(pair.types))
    values = [_values(comparer, side, matching.left[side]) for side in SIDES]
    listed = [{kind_of(value) for value in each.values()} for each in values]
    rest: Both[list[Type]] = [], []
    for side in SIDES:
        revision, verb = pairs.revisions[side], ("no longer allows", "now allows")[side]
        for arm in matching.left[side]:
            shape = revision.resolve(arm)
            if matching.of_unions and isinstance(shape, Object | Array):
                rule, message = (Rule.ARM_REMOVED, Rule.ARM_ADDED)[side], f"{verb} {describe_arm(arm, revision)}"
                asked, answers = only_on(side, arm)
                notable = not any(answers) and not same_values()
                comparer.add(rule, message, asked, answers, subject=describe(arm, revision), notable=notable)
            elif not isinstance(shape, Enum | Null):
                rest[side].append(arm)
        whole_arms = _whole_arms(revision, matching.left[side], values[1 - side]) if matching.of_unions else {}
        for text, value in values[side].items():
            if text in values[1 - side]:
                continue
            if value is None and (matching.of_unions or listed[1 - side]):
                rule = (Rule.NULL_REMOVED, Rule.NULL_ADDED)[side]
                comparer.add(rule, f"{verb} null", *only_on(side, Null()))
            elif value is not None and (listed[1 - side] - {"null"} or not matching.left[1 - side]):
                rule = (Rule.ENUM_VALUE_REMOVED, Rule.ENUM_VALUE_ADDED)[side]
                asked, answers = only_on(side, Enum((json_text(value),)))
                comparer.add(rule, f"{verb} {show(value)}", asked, answers, subject=text, arm=whole_arms.get(text, ""))
            else:
                rest[side].append(Enum((json_text(value),)))
    if any(rest):
        _type_changed(comparer, (goal(OLD, union(rest[OLD])), goal(NEW, union(rest[NEW]))))


def _values(comparer: Comparer, side: int, arms: list[Type]) -> dict[str, object]:
    found: dict[str, object] = {}
    for shape in map(comparer.pairs.revisions[side].resolve, arms):
        if isinstance(shape, Enum):
            found.update(zip(shape.texts, shape.values, strict=True))
        elif isinstance(shape, Null):
            found["null"] = None
    return found


def _whole_arms(revision: Revision, arms: list[Type], others: dict[str, object]) -> dict[str, str]:
    """Map each value to its arm's name, where the arm is a named enum of which the other side lists no value."""
    found: dict[str, str] = {}
    for arm in arms:
        shape = revision.resolve(arm)
        if isinstance(arm, Ref) and isinstance(shape, Enum) and others.keys().isdisjoint(shape.texts):
            found |= dict.fromkeys(shape.texts, display_name(arm.name, revision))
    return found


def _type_changed(comparer: Comparer, goals: Both[Goal]) -> None:
    revisions, pair, answers = comparer.pairs.revisions, comparer.pair, comparer.pairs.ask(goals)
    shapes = [revisions[side].resolve(pair.types[side]) for side in SIDES]
    was, now = (
        describe(pair.types[side] if pair.inline_root and isinstance(shape, Object) else shape, revisions[side])
        for side, shape in enumerate(shapes)
    )
    rule = Rule.TYPE_CHANGED if all(answers) else Rule.TYPE_NARROWED if answers[OLD] else Rule.TYPE_WIDENED
    message = f"was {was}, is now {now}" if was != now else f"is still {now}, with other bounds"
    comparer.add(rule, message, goals, answers)
