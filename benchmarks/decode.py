"""Decoding: bytes to a typed message, CPU time a frame."""

from collections.abc import Iterator, Mapping

from .harness import Row, Target, at_least, race
from .harness.frames import large, traffic
from .harness.peers import FLOOR, OFFICIAL, OFFICIAL_METHODS, OURS, decoders


def run() -> Iterator[Row]:
    frames = traffic()
    contenders, count = decoders(frames)
    costs = race(contenders, per=count, rounds=100)
    yield Row(f"all traffic ({count:,} of {len(frames):,} frames)", costs, at_least(6, OFFICIAL, costs))
    for method in sorted({frame.method for frame in frames if frame.method}):
        contenders, count = decoders([frame for frame in frames if frame.method == method])
        costs = race(contenders, per=count)
        if method in OFFICIAL_METHODS:
            yield Row(f"`{method}`", costs, _target(costs))
        else:
            yield Row(f"`{method}` ({OFFICIAL} has no type for it)", costs)
    for name, frame in large().items():
        contenders, count = decoders([frame])
        costs = race(contenders, per=count, rounds=5)
        yield Row(name, costs, _target(costs))


def _target(costs: Mapping[str, float]) -> Target:
    met = costs[OFFICIAL] >= 3 * costs[OURS] or costs[OURS] <= 1.3 * costs[FLOOR]
    return Target(f"3x {OFFICIAL} or 1.3x the floor", met)
