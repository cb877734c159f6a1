"""Which pairs of revisions a page compares. Their number grows with the square of the number of revisions."""

from collections.abc import Sequence
from itertools import combinations

from ..model.revision import Revision

MAX_DEFINITIONS = 30_000
"""How many definitions are compared in all, before the pairs that few readers want are left out."""
_LEAST_PER_PAIR = 100


def chosen_pairs(revisions: Sequence[Revision], *, every: bool = False) -> list[tuple[int, int]]:
    """Return the indexes of each step, of each revision with the newest, and of as many others as fit, newest first."""

    def size(pair: tuple[int, int]) -> int:
        return max(sum(len(revisions[index].definitions) for index in pair), _LEAST_PER_PAIR)

    pairs = sorted(combinations(range(len(revisions)), 2), reverse=True)
    chosen = {(old, new) for old, new in pairs if every or new in (old + 1, len(revisions) - 1)}
    left = MAX_DEFINITIONS - sum(map(size, chosen))
    for pair in pairs:
        if pair not in chosen and (left := left - size(pair)) >= 0:
            chosen.add(pair)
    return sorted(chosen)
