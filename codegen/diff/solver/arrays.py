"""Finding an array that has some shapes and not others."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations, product

from ...model.algebra import lowest
from .containers import avoid
from .goals import MAX_SIZE, TOO_LARGE, UNKNOWN, Answer, Ask, Budget, Demand, Found, Goal, Mode, best, meets
from .terms import TOP, AtLeast, Items, Terms, between

_MAX_DISTINCT = 300


@dataclass(frozen=True)
class _Draft:
    items: Mapping[int, Goal]
    """What is asked of some items beyond the wanted shapes."""
    least: int
    most: int | None
    twins: tuple[int, ...] = ()
    """Positions that hold the same value."""

    def having(self, index: int, *demands: Demand) -> "_Draft":
        items = {**self.items, index: (*self.items.get(index, ()), *demands)}
        return replace(self, items=items, least=max(self.least, index + 1))


def find_array(atoms: list[Demand], terms: Terms, ask: Ask, budget: Budget) -> Answer:
    shapes = [(term, mode) for term, mode in atoms if isinstance(term, Items)]
    wanted = [shape for shape, mode in shapes if mode is Mode.IN]
    unwanted = [(shape, mode) for shape, mode in shapes if mode is not Mode.IN]
    needs = [term for term, mode in atoms if isinstance(term, AtLeast) and mode is Mode.IN]
    caps = [(term, mode) for term, mode in atoms if isinstance(term, AtLeast) and mode is not Mode.IN]
    for need, (cap, mode) in product(needs, caps):
        if need.count >= cap.count and ask((Demand(need.term), Demand(cap.term, mode))) is None:
            return None
    search = _Search(wanted, max((len(shape.prefix) for shape, _ in shapes), default=0), terms, ask)
    least = max([0, *(shape.least for shape in wanted), *(need.count for need in needs)])
    draft = _Draft({}, least, lowest(*(shape.most for shape in wanted)))
    answer = avoid(draft, unwanted, search.ways, search.finish, budget)
    if answer is None or not (needs or caps):
        return answer
    # The search does not count matches, so with counts it can only try the likely arrays.
    for need in needs:
        for index in range(min(need.count, _MAX_DISTINCT)):
            draft = draft.having(search.width + index, Demand(need.term))
    tries = answer, avoid(draft, unwanted, search.ways, search.finish, budget)
    return best(
        each if isinstance(each, Found) and each.built and meets(atoms, each.value) else UNKNOWN for each in tries
    )


class _Search:
    def __init__(self, wanted: list[Items], width: int, terms: Terms, ask: Ask) -> None:
        self.width = width
        self._wanted = wanted
        self._unique = any(shape.unique for shape in wanted)
        self._terms = terms
        self._ask = ask

    def _goal_at(self, draft: _Draft, index: int) -> Goal:
        places = draft.twins if index in draft.twins else (index,)
        own = (Demand(shape.at(place)) for place in places for shape in self._wanted if shape.at(place) is not TOP)
        return (*own, *(demand for place in places for demand in draft.items.get(place, ())))

    def ways(self, draft: _Draft, unwanted: tuple[Items, Mode]) -> Iterator[_Draft]:
        shape, mode = unwanted
        if shape.least > draft.least:
            yield replace(draft, most=lowest(draft.most, shape.least - 1))
        # Past the prefixes all positions are alike, so one unused position stands for the rest.
        unused = max([self.width, *(index + 1 for index in draft.items)])
        for index in range(unused + 1):
            if shape.at(index) is not TOP and between(0, index + 1, draft.most):
                longer = draft.having(index, Demand(shape.at(index), mode))
                if self._ask(self._goal_at(longer, index)):
                    yield longer
        if shape.most is not None:
            yield replace(draft, least=max(draft.least, shape.most + 1))
        if shape.unique and draft.twins:
            yield draft
        elif shape.unique and not self._unique:
            for first, second in combinations(range(unused + 2), 2):
                yield replace(draft.having(first).having(second), twins=(first, second))

    def finish(self, draft: _Draft) -> Answer:
        if not between(0, draft.least, draft.most):
            return None
        # The last of these stands for all later items.
        count = min(draft.least, max([self.width, *(index + 1 for index in draft.items)]) + 1)
        goals = [self._goal_at(draft, index) for index in range(count)]
        answers = [self._ask(goal) for goal in goals]
        found = [answer for answer in answers if isinstance(answer, Found)]
        if len(found) < count:
            return None if None in answers else UNKNOWN
        if self._unique and draft.least > 1:
            return self._distinct(draft)
        size = 1 + sum(each.size for each in found) + sum(each.size * (draft.least - count) for each in found[-1:])
        if size > MAX_SIZE:
            return TOO_LARGE
        return Found([each.value for each in found + found[-1:] * (draft.least - count)], size)

    def _distinct(self, draft: _Draft) -> Answer:
        found: list[Found] = []
        goals = []
        for index in range(min(draft.least, _MAX_DISTINCT)):
            goals.append(self._goal_at(draft, index))
            answer = self._ask((*goals[-1], Demand(self._terms.values(each.value for each in found), Mode.OUT)))
            if not isinstance(answer, Found) or not answer.built:
                # Had the earlier items other demands, other choices for them might have left room.
                return None if answer is None and len(set(goals)) == 1 else UNKNOWN
            found.append(answer)
        if len(found) < draft.least:
            return UNKNOWN
        return Found([each.value for each in found], 1 + sum(each.size for each in found))
