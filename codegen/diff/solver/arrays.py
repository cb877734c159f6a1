"""Finding an array that has some shapes and not others."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations, product

from ...model.algebra import lowest
from .backtracking import Ask, Budget, violate_all
from .goals import MAX_SIZE, TOO_LARGE, UNKNOWN, Answer, Constraint, Found, Goal, Mode, first_found, satisfies
from .terms import TOP, ArrayShape, AtLeast, Terms, between

_MAX_DISTINCT = 300


@dataclass(frozen=True)
class _Partial:
    """The decisions made so far about the array."""

    items: Mapping[int, Goal]
    """Constraints on single items, in addition to those of the wanted shapes."""
    least: int
    most: int | None
    equal_positions: tuple[int, ...] = ()
    """Positions that hold the same value."""

    def having(self, index: int, *constraints: Constraint) -> "_Partial":
        items = {**self.items, index: (*self.items.get(index, ()), *constraints)}
        return replace(self, items=items, least=max(self.least, index + 1))


def find_array(atoms: list[Constraint], terms: Terms, ask: Ask, budget: Budget) -> Answer:
    shapes = [(term, mode) for term, mode in atoms if isinstance(term, ArrayShape)]
    wanted = [shape for shape, mode in shapes if mode is Mode.IN]
    unwanted = [(shape, mode) for shape, mode in shapes if mode is not Mode.IN]
    needs = [term for term, mode in atoms if isinstance(term, AtLeast) and mode is Mode.IN]
    caps = [(term, mode) for term, mode in atoms if isinstance(term, AtLeast) and mode is not Mode.IN]
    for need, (cap, mode) in product(needs, caps):
        if need.count >= cap.count and ask((Constraint(need.term), Constraint(cap.term, mode))) is None:
            return None
    search = _Search(wanted, max((len(shape.prefix) for shape, _ in shapes), default=0), terms, ask)
    least = max([0, *(shape.least for shape in wanted), *(need.count for need in needs)])
    partial = _Partial({}, least, lowest(*(shape.most for shape in wanted)))
    answer = violate_all(partial, unwanted, search.ways_to_violate, search.finish, budget)
    if answer is None or not (needs or caps):
        return answer
    # The search does not count matches, so with counts it can only try the likely arrays.
    for need in needs:
        for index in range(min(need.count, _MAX_DISTINCT)):
            partial = partial.having(search.width + index, Constraint(need.term))
    tries = answer, violate_all(partial, unwanted, search.ways_to_violate, search.finish, budget)
    return first_found(
        each if isinstance(each, Found) and each.built and satisfies(atoms, each.value) else UNKNOWN for each in tries
    )


class _Search:
    def __init__(self, wanted: list[ArrayShape], width: int, terms: Terms, ask: Ask) -> None:
        self.width = width
        self._wanted = wanted
        self._unique = any(shape.unique for shape in wanted)
        self._terms = terms
        self._ask = ask

    def _goal_at(self, partial: _Partial, index: int) -> Goal:
        positions = partial.equal_positions if index in partial.equal_positions else (index,)
        wanted = (shape.at(each) for each in positions for shape in self._wanted)
        added = (constraint for each in positions for constraint in partial.items.get(each, ()))
        return (*(Constraint(term) for term in wanted if term is not TOP), *added)

    def ways_to_violate(self, partial: _Partial, unwanted: tuple[ArrayShape, Mode]) -> Iterator[_Partial]:
        shape, mode = unwanted
        if shape.least > partial.least:
            yield replace(partial, most=lowest(partial.most, shape.least - 1))
        # Past the prefixes all positions have the same constraints, so one unused position stands for the rest.
        unused = max([self.width, *(index + 1 for index in partial.items)])
        for index in range(unused + 1):
            if shape.at(index) is not TOP and between(0, index + 1, partial.most):
                longer = partial.having(index, Constraint(shape.at(index), mode))
                if self._ask(self._goal_at(longer, index)):
                    yield longer
        if shape.most is not None:
            yield replace(partial, least=max(partial.least, shape.most + 1))
        if shape.unique and partial.equal_positions:
            yield partial
        elif shape.unique and not self._unique:
            for first, second in combinations(range(unused + 2), 2):
                yield replace(partial.having(first).having(second), equal_positions=(first, second))

    def finish(self, partial: _Partial) -> Answer:
        if not between(0, partial.least, partial.most):
            return None
        # The last of these stands for all later items.
        count = min(partial.least, max([self.width, *(index + 1 for index in partial.items)]) + 1)
        goals = [self._goal_at(partial, index) for index in range(count)]
        answers = [self._ask(goal) for goal in goals]
        found = [answer for answer in answers if isinstance(answer, Found)]
        if len(found) < count:
            return None if None in answers else UNKNOWN
        if self._unique and partial.least > 1:
            return self._distinct(partial)
        size = 1 + sum(each.size for each in found) + sum(each.size * (partial.least - count) for each in found[-1:])
        if size > MAX_SIZE:
            return TOO_LARGE
        return Found([each.value for each in found + found[-1:] * (partial.least - count)], size)

    def _distinct(self, partial: _Partial) -> Answer:
        found: list[Found] = []
        goals = []
        for index in range(min(partial.least, _MAX_DISTINCT)):
            goals.append(self._goal_at(partial, index))
            answer = self._ask((*goals[-1], Constraint(self._terms.values(each.value for each in found), Mode.OUT)))
            if not isinstance(answer, Found) or not answer.built:
                # If the items' constraints differ, other choices for earlier items might have worked: no proof.
                return None if answer is None and len(set(goals)) == 1 else UNKNOWN
            found.append(answer)
        if len(found) < partial.least:
            return UNKNOWN
        return Found([each.value for each in found], 1 + sum(each.size for each in found))
