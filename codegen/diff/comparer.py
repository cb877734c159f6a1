"""Recording the differences within one pair of types."""

from dataclasses import dataclass

from ..model.types import Type
from .changes import Rule
from .pairs import NEW, OLD, Both, Finding, Pair, Pairs, Wrap
from .solver import Constraint, Goal, Mode, Term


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
            answers = self.pairs.ask(self.goals(terms))
            self.pair.findings.append(Finding(rule, self.pair.place.at(*steps), message, answers, subject, notable))

    def descend(self, types: Both[Type], wrap: Wrap, *steps: str) -> None:
        """Queue the comparison of a field, an item or another part, if it differs."""
        old, new = self.pairs.terms_of(types)
        if old is not new:
            self.pairs.link(self.pair, types, self.pair.place.at(*steps), wrap, self.goals((wrap(old), wrap(new))))
