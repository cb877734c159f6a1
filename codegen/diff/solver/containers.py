"""What the searches for arrays and for objects share."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

from .goals import Answer, Budget, best

_Draft = TypeVar("_Draft")
_Shape = TypeVar("_Shape")


def avoid(
    draft: _Draft,
    shapes: Sequence[_Shape],
    ways: Callable[[_Draft, _Shape], Iterator[_Draft]],
    finish: Callable[[_Draft], Answer],
    budget: Budget,
) -> Answer:
    """Finish a draft so that it has none of the shapes. `ways` yields each way to make it differ from one."""
    budget.spend()
    if not shapes:
        return finish(draft)
    hardest = 0
    if len(shapes) > 1:
        counts = []
        for shape in shapes:
            counts.append(len(list(islice(ways(draft, shape), 3))))
            if not counts[-1]:
                return None
        hardest = counts.index(min(counts))
    rest = [*shapes[:hardest], *shapes[hardest + 1 :]]
    return best(avoid(each, rest, ways, finish, budget) for each in ways(draft, shapes[hardest]))
