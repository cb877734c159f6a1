"""Finding an object that has some shapes and not others."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product

from ...model.algebra import lowest
from ...model.types import String
from .backtracking import Ask, Budget, OutOfBudget, violate_all
from .goals import MAX_SIZE, TOO_LARGE, UNKNOWN, Answer, Constraint, Found, Goal, Mode, first_found
from .terms import BOTTOM, TOP, ObjectShape, Scalar, Term, Terms, between

_MAX_KEY_TESTS = 8
_MAX_PADDING = 300


@dataclass(frozen=True)
class _Partial:
    """The decisions made so far about the object."""

    members: Mapping[str, Goal]
    absent: frozenset[str]
    least: int
    most: int | None
    certain: bool = True
    """False if it needs a key that the solver could not find or rule out."""

    def having(self, key: str, goal: Goal) -> "_Partial":
        return replace(self, members={**self.members, key: goal})


def find_object(atoms: list[Constraint], terms: Terms, ask: Ask, budget: Budget) -> Answer:
    shapes = [(term, mode) for term, mode in atoms if isinstance(term, ObjectShape)]
    wanted = [shape for shape, mode in shapes if mode is Mode.IN]
    tags = {key: value for shape in wanted for key, value in shape.tags.items()}
    unwanted: list[tuple[ObjectShape, Mode]] = [
        (shape, mode)
        for shape, mode in shapes
        if mode is not Mode.IN and all(tags.get(key, value) == value for key, value in shape.tags.items())
    ]
    search = _Search(wanted, unwanted, terms, ask)
    partial = _Partial(
        {key: search.goal_at(key) for shape in wanted for key in shape.required},
        frozenset(),
        max((shape.least for shape in wanted), default=0),
        lowest(*(shape.most for shape in wanted)),
    )
    # Use a list, not a generator, so that all members are asked for in the same round of the fixed point.
    if None in [ask(goal) for goal in partial.members.values()]:
        return None
    return violate_all(partial, unwanted, search.ways_to_violate, search.finish, budget)


class _Search:
    def __init__(
        self, wanted: list[ObjectShape], unwanted: list[tuple[ObjectShape, Mode]], terms: Terms, ask: Ask
    ) -> None:
        self._wanted = wanted
        self._exact = wanted + [shape for shape, mode in unwanted if mode is Mode.OUT]
        self._all = wanted + [shape for shape, _ in unwanted]
        self._terms = terms
        self._ask = ask

    def goal_at(self, key: str) -> Goal:
        return tuple(Constraint(term) for shape in self._wanted for term in shape.at(key) if term is not TOP)

    def _keys(self, partial: _Partial) -> list[str]:
        """Return the keys that the object has so far, then those that any shape names."""
        return list(dict.fromkeys([*partial.members, *(key for shape in self._all for key in shape.fields)]))

    def ways_to_violate(self, partial: _Partial, unwanted: tuple[ObjectShape, Mode]) -> Iterator[_Partial]:
        shape, mode = unwanted
        for key in shape.required:
            if key not in partial.members:
                yield replace(partial, absent=partial.absent | {key})
        if shape.least:
            yield replace(partial, most=lowest(partial.most, shape.least - 1))
        if shape.most is not None:
            yield replace(partial, least=max(partial.least, shape.most + 1))
        plain = shape.rest is TOP and shape.keys is TOP and not shape.patterns
        for key in sorted(shape.fields, key=lambda each: each not in partial.members) if plain else self._keys(partial):
            if key in partial.absent:
                continue
            goal = partial.members[key] if key in partial.members else self.goal_at(key)
            never_sent = mode is Mode.REFUSED and key in shape.fields and not goal and key not in partial.members
            for term in shape.at(key):
                if never_sent and term is not BOTTOM and not any(key in each.fields for each in self._exact):
                    continue
                if term is not TOP and self._ask(violating := (*goal, Constraint(term, mode))):
                    yield partial.having(key, violating)
        if not plain:
            for region in self._regions():
                yield from self._with_new_key(
                    partial, region, Constraint(self._terms.all_of(_under(shape, region)), mode)
                )

    def _regions(self) -> Iterator[dict[Term, bool]]:
        """Split the undeclared keys into regions by the patterns that they match. One key can stand for its region."""
        tests = dict.fromkeys(test for shape in self._all for test in (shape.keys, *dict(shape.patterns)))
        tests.pop(TOP, None)
        if len(tests) > _MAX_KEY_TESTS:
            raise OutOfBudget
        for verdicts in product((False, True), repeat=len(tests)):
            yield {TOP: True, **dict(zip(tests, verdicts, strict=True))}

    def _with_new_key(self, partial: _Partial, region: dict[Term, bool], *more: Constraint) -> Iterator[_Partial]:
        goal = (*(Constraint(term) for shape in self._wanted for term in _under(shape, region)), *more)
        if not self._ask(goal):
            return
        key_goal = [Constraint(test, Mode.IN if verdict else Mode.OUT) for test, verdict in region.items()]
        key_goal.append(Constraint(self._terms.values(self._keys(partial)), Mode.OUT))
        key = first_found(
            self._ask((*key_goal, Constraint(self._terms.make(Scalar, String(least))))) for least in (1, 0)
        )
        if isinstance(key, Found) and key.built:
            yield partial.having(key.value, goal)
        elif key:
            yield replace(partial, certain=False)

    def finish(self, partial: _Partial) -> Answer:
        if not between(0, max(partial.least, len(partial.members)), partial.most):
            return None
        if partial.least > _MAX_PADDING:
            has_room = any(self._with_new_key(partial, next(self._regions())))
            any_key = all(shape.keys is TOP and not shape.patterns for shape in self._wanted)
            return TOO_LARGE if has_room and any_key else UNKNOWN
        while partial.certain and len(partial.members) < partial.least:
            if (longer := next(self._longer(partial), None)) is None:
                return None
            partial = longer
        answers = {key: self._ask(goal) for key, goal in partial.members.items()}
        found = {key: answer for key, answer in answers.items() if isinstance(answer, Found)}
        if len(found) < len(answers) or not partial.certain:
            return UNKNOWN
        size = 1 + sum(answer.size for answer in found.values())
        return Found({key: answer.value for key, answer in found.items()}, size) if size <= MAX_SIZE else TOO_LARGE

    def _longer(self, partial: _Partial) -> Iterator[_Partial]:
        for key in self._keys(partial):
            if key not in partial.members and key not in partial.absent and self._ask(goal := self.goal_at(key)):
                yield partial.having(key, goal)
        for region in self._regions():
            yield from self._with_new_key(partial, region)


def _under(shape: ObjectShape, region: dict[Term, bool]) -> list[Term]:
    if not region[shape.keys]:
        return [BOTTOM]
    return [value for keys, value in shape.patterns if region[keys]] or [shape.rest]
