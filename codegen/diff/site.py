"""A pair while it is compared."""

from dataclasses import dataclass

from ..model.types import Type
from .changes import Rule
from .pairs import NEW, OLD, Both, Finding, Pair, Pairs, Slot
from .solver import Demand, Goal, Mode, Term


@dataclass(frozen=True)
class Site:
    pairs: Pairs
    pair: Pair
    wholes: Both[Term]

    def goals(self, demands: Both[Term]) -> Both[Goal]:
        """For each side, its values that fail what the other demands."""
        return (
            (Demand(self.wholes[OLD]), Demand(demands[NEW], Mode.REFUSED)),
            (Demand(self.wholes[NEW]), Demand(demands[OLD], Mode.REFUSED)),
        )

    def note(
        self,
        rule: Rule,
        message: str,
        facets: Both[Type],
        *steps: str,
        subject: str = "",
        notable: bool = False,
    ) -> None:
        """Record a difference in one thing that the types demand. The facets demand just that."""
        terms = self.pairs.terms_of(facets)
        if notable or terms[OLD] is not terms[NEW]:
            answers = self.pairs.ask(self.goals(terms))
            self.pair.findings.append(Finding(rule, self.pair.place.at(*steps), message, answers, subject, notable))

    def descend(self, types: Both[Type], slot: Slot, *steps: str) -> None:
        old, new = self.pairs.terms_of(types)
        if old is not new:
            self.pairs.link(self.pair, types, self.pair.place.at(*steps), slot, self.goals((slot(old), slot(new))))
