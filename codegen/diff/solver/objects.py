"""Finding an object that has some shapes and not others."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product

from ...model.algebra import lowest
from ...model.types import String
from .containers import avoid
from .goals import MAX_SIZE, TOO_LARGE, UNKNOWN, Answer, Ask, Budget, Demand, Exhausted, Found, Goal, Mode, best
from .terms import BOTTOM, TOP, Members, Scalar, Term, Terms, between

_MAX_KEY_TESTS = 8
_MAX_PADDING = 300


@dataclass(frozen=True)
class _Draft:
    members: Mapping[str, Goal]
    absent: frozenset[str]
    least: int
    most: int | None
    sure: bool = True
    """False once it rests on a key that may not exist."""

    def having(self, key: str, goal: Goal) -> "_Draft":
        return replace(self, members={**self.members, key: goal})


def find_object(atoms: list[Demand], terms: Terms, ask: Ask, budget: Budget) -> Answer:
    shapes = [(term, mode) for term, mode in atoms if isinstance(term, Members)]
    wanted = [shape for shape, mode in shapes if mode is Mode.IN]
    tags = {key: value for shape in wanted for key, value in shape.tags.items()}
    unwanted: list[tuple[Members, Mode]] = [
        (shape, mode)
        for shape, mode in shapes
        if mode is not Mode.IN and all(tags.get(key, value) == value for key, value in shape.tags.items())
    ]
    search = _Search(wanted, unwanted, terms, ask)
    draft = _Draft(
        {key: search.goal_at(key) for shape in wanted for key in shape.required},
        frozenset(),
        max((shape.least for shape in wanted), default=0),
        lowest(*(shape.most for shape in wanted)),
    )
    # A list, so that all the members are asked for in one round of the fixed point.
    if None in [ask(goal) for goal in draft.members.values()]:
        return None
    return avoid(draft, unwanted, search.ways, search.finish, budget)


class _Search:
    def __init__(self, wanted: list[Members], unwanted: list[tuple[Members, Mode]], terms: Terms, ask: Ask) -> None:
        self._wanted = wanted
        self._exact = wanted + [shape for shape, mode in unwanted if mode is Mode.OUT]
        self._all = wanted + [shape for shape, _ in unwanted]
        self._terms = terms
        self._ask = ask

    def goal_at(self, key: str) -> Goal:
        return tuple(Demand(term) for shape in self._wanted for term in shape.at(key) if term is not TOP)

    def _keys(self, draft: _Draft) -> list[str]:
        """Those that the draft has, then those that any shape names."""
        return list(dict.fromkeys([*draft.members, *(key for shape in self._all for key in shape.fields)]))

    def ways(self, draft: _Draft, unwanted: tuple[Members, Mode]) -> Iterator[_Draft]:
        shape, mode = unwanted
        for key in shape.required:
            if key not in draft.members:
                yield replace(draft, absent=draft.absent | {key})
        if shape.least:
            yield replace(draft, most=lowest(draft.most, shape.least - 1))
        if shape.most is not None:
            yield replace(draft, least=max(draft.least, shape.most + 1))
        plain = shape.rest is TOP and shape.keys is TOP and not shape.patterns
        for key in sorted(shape.fields, key=lambda each: each not in draft.members) if plain else self._keys(draft):
            if key in draft.absent:
                continue
            goal = draft.members[key] if key in draft.members else self.goal_at(key)
            news = mode is Mode.REFUSED and key in shape.fields and not goal and key not in draft.members
            for term in shape.at(key):
                if news and term is not BOTTOM and not any(key in each.fields for each in self._exact):
                    continue
                if term is not TOP and self._ask(violating := (*goal, Demand(term, mode))):
                    yield draft.having(key, violating)
        if not plain:
            for region in self._regions():
                yield from self._with_new_key(draft, region, Demand(self._terms.every(_under(shape, region)), mode))

    def _regions(self) -> Iterator[dict[Term, bool]]:
        """The keys that no shape names, split by which patterns they match. All keys of a region are alike."""
        tests = dict.fromkeys(test for shape in self._all for test in (shape.keys, *dict(shape.patterns)))
        tests.pop(TOP, None)
        if len(tests) > _MAX_KEY_TESTS:
            raise Exhausted
        for verdicts in product((False, True), repeat=len(tests)):
            yield {TOP: True, **dict(zip(tests, verdicts, strict=True))}

    def _with_new_key(self, draft: _Draft, region: dict[Term, bool], *more: Demand) -> Iterator[_Draft]:
        goal = (*(Demand(term) for shape in self._wanted for term in _under(shape, region)), *more)
        if not self._ask(goal):
            return
        place = [Demand(test, Mode.IN if verdict else Mode.OUT) for test, verdict in region.items()]
        place.append(Demand(self._terms.values(self._keys(draft)), Mode.OUT))
        key = best(self._ask((*place, Demand(self._terms.make(Scalar, String(least))))) for least in (1, 0))
        if isinstance(key, Found) and key.built:
            yield draft.having(key.value, goal)
        elif key:
            yield replace(draft, sure=False)

    def finish(self, draft: _Draft) -> Answer:
        if not between(0, max(draft.least, len(draft.members)), draft.most):
            return None
        if draft.least > _MAX_PADDING:
            return TOO_LARGE if any(self._with_new_key(draft, next(self._regions()))) and self._endless() else UNKNOWN
        while draft.sure and len(draft.members) < draft.least:
            if (longer := next(self._longer(draft), None)) is None:
                return None
            draft = longer
        answers = {key: self._ask(goal) for key, goal in draft.members.items()}
        found = {key: answer for key, answer in answers.items() if isinstance(answer, Found)}
        if len(found) < len(answers) or not draft.sure:
            return UNKNOWN
        size = 1 + sum(answer.size for answer in found.values())
        return Found({key: answer.value for key, answer in found.items()}, size) if size <= MAX_SIZE else TOO_LARGE

    def _endless(self) -> bool:
        return all(shape.keys is TOP and not shape.patterns for shape in self._wanted)

    def _longer(self, draft: _Draft) -> Iterator[_Draft]:
        for key in self._keys(draft):
            if key not in draft.members and key not in draft.absent and self._ask(goal := self.goal_at(key)):
                yield draft.having(key, goal)
        for region in self._regions():
            yield from self._with_new_key(draft, region)


def _under(shape: Members, region: dict[Term, bool]) -> list[Term]:
    if not region[shape.keys]:
        return [BOTTOM]
    return [value for keys, value in shape.patterns if region[keys]] or [shape.rest]
