"""Recording the differences within one pair of types."""

from dataclasses import dataclass

from ..model.types import Type
from .changes import Direction, Rule
from .pairs import NEW, OLD, Both, Finding, Pair, Pairs, Wrap
from .solver import Answer, Constraint, Goal, Mode, Term


@dataclass(frozen=True)
class Comparer:
    pairs: Pairs
    pair: Pair
    whole_terms: Both[Term]

    def goals(self, required_terms: Both[Term]) -> Both[Goal]:
        """For each side, return the goal of finding one of its values that fails the other side's term."""
        return (
            (Constraint(self.whole_terms[OLD]), Constraint(required_terms[NEW], Mode.REFUSED)),
            (Constraint(self.whole_terms[NEW]), Constraint(required_terms[OLD], Mode.REFUSED)),
        )

    def record(
        self,
        rule: Rule,
        message: str,
        parts: Both[Type],
        *steps: str,
        subject: str = "",
        notable: bool = False,
    ) -> None:
        """Record a difference in one constraint. `parts` are the old and new types with only that constraint."""
        terms = self.pairs.terms_of(parts)
        if notable or terms[OLD] is not terms[NEW]:
            goals = self.goals(terms)
            answers = (None, None) if terms[OLD] is terms[NEW] else self.pairs.ask(goals)
            self.add(rule, message, goals, answers, *steps, subject=subject, notable=notable)

    def add(
        self,
        rule: Rule,
        message: str,
        goals: Both[Goal],
        answers: Both[Answer],
        *steps: str,
        subject: str = "",
        notable: bool = False,
        arm: str = "",
        format_: tuple[Direction, ...] = (),
    ) -> None:
        place, position = self.pair.place.at(*steps), self.pairs.position(self.pair, steps[0] if steps else None)
        finding = Finding(rule, place, message, goals, answers, subject, notable, position, arm, format_)
        self.pair.findings.append(finding)

    def descend(self, types: Both[Type], wrap: Wrap, step: str | None = None) -> None:
        """Queue the comparison of a field, an item or another part, if it differs."""
        old, new = self.pairs.terms_of(types)
        if old is not new:
            place = self.pair.place if step is None else self.pair.place.at(step)
            self.pairs.link(self.pair, types, place, wrap, self.goals((wrap(old), wrap(new))), step)
