"""Comparing the rules of two types: `not`, `oneOf`, `if`, dependencies and unevaluated members."""

from dataclasses import replace

from ..model.algebra import union
from ..model.revision import Revision
from ..model.types import ANYTHING, NOTHING, Also, ExactlyOne, Object, Refined, Type, Union
from ..model.walk import arms
from .changes import Rule
from .comparer import Comparer
from .pairs import NEW, OLD, SIDES, Both, Pairs
from .solver import Answer, Constraint, Goal, Mode
from .solver.goals import first_found


def compare_conditions(comparer: Comparer, bases: Both[Type]) -> None:
    """Report the rules only for values that the rest of the type accepts. Other values are reported elsewhere."""
    pairs = comparer.pairs
    terms, whole = pairs.terms_of(bases), comparer.goals(comparer.whole_terms)
    goals = (*whole[OLD], Constraint(terms[NEW])), (*whole[NEW], Constraint(terms[OLD]))
    shapes = [pairs.revisions[side].resolve(comparer.pair.types[side]) for side in SIDES]
    before, after = (_records_to_choose_from(shapes[side], pairs.revisions[side]) for side in SIDES)
    if before and after:
        # These are compared as any union is, which says more than that a condition changed.
        chosen = pairs.terms_of((before, after))
        refused = [(*goals[side], Constraint(chosen[1 - side], Mode.REFUSED)) for side in SIDES]
        pairs.link(comparer.pair, (before, after), comparer.pair.place, lambda term: term, (refused[OLD], refused[NEW]))
        goals = (*goals[OLD], Constraint(chosen[NEW])), (*goals[NEW], Constraint(chosen[OLD]))
    old, new = (_refused(pairs, side, goals[side], shapes[side], shapes[1 - side]) for side in SIDES)
    effect = "changed" if old and new else "now refuses more" if old else "now allows more"
    message = f"a condition (not, oneOf, if, dependencies or unevaluated members) {effect}"
    comparer.add(Rule.CONDITION_CHANGED, message, goals, (old, new))


def _records_to_choose_from(shape: Type, revision: Revision) -> Type | None:
    """Return the `anyOf` or `oneOf` that is a rule on a record, if its arms have fields that the record lacks."""
    if not isinstance(shape, Object):
        return None
    for rule in shape.rules:
        choice = union(rule.arms) if isinstance(rule, ExactlyOne) else rule.type if isinstance(rule, Also) else NOTHING
        records = (each for each in map(revision.resolve, arms(choice, revision.resolve)) if isinstance(each, Object))
        if any(field.key not in shape.by_key and field.type != ANYTHING for each in records for field in each.fields):
            return choice
    return None


def _refused(pairs: Pairs, sender: int, goal: Goal, own: Type, other: Type) -> Answer:
    """A value that matches two arms of the other side's `oneOf` counts only if a sender would send its keys."""
    answer = pairs.solver.find(goal)
    if not answer or not isinstance(other, Object | Refined):
        return answer
    rules = tuple(Also(Union(each.arms)) if isinstance(each, ExactlyOne) else each for each in other.rules)
    if rules == other.rules:
        return answer
    for_another_reason = Constraint(pairs.translators[1 - sender](replace(other, rules=rules)), Mode.REFUSED)
    declared = Constraint(pairs.declared[sender](own))
    return first_found(pairs.solver.find((*goal, each)) for each in (for_another_reason, declared))
