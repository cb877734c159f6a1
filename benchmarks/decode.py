"""Decoding: bytes to a typed message, CPU time a frame."""

from collections.abc import Iterator

from .harness import DATA, Row, by_build
from .harness.frames import large, traffic
from .harness.peers import OFFICIAL, OFFICIAL_METHODS, race_decoders

KILOBYTE = 1000


def run() -> Iterator[Row]:
    frames = traffic()
    costs, accepted = race_decoders(frames, rounds=60)
    target = by_build(OFFICIAL, costs, compiled=6.3, pure=3.5)
    yield Row(f"all traffic ({len(accepted):,} of {len(frames):,} frames)", costs, target)
    # The mean is over frames, most of which are tiny. These rows say what the size of a frame does to the ratios.
    for name, low, high in (("under 200 bytes", 0, 200), ("200 bytes to 2 kB", 200, 2000), ("over 2 kB", 2000, 10**9)):
        costs, accepted = race_decoders([frame for frame in frames if low <= len(frame.data) < high], rounds=21)
        if size := sum(len(frame.data) for frame in accepted):
            per_kilobyte = {peer: cost * len(accepted) * KILOBYTE / size for peer, cost in costs.items()}
            yield Row(f"a kB of the frames {name} ({len(accepted):,} frames, {size // KILOBYTE:,} kB)", per_kilobyte)
    if DATA:
        costs, accepted = race_decoders(frames, with_structs=True, rounds=21)
        yield Row(f"the traffic that msgspec reads too ({len(accepted):,} frames)", costs)
    for method in sorted({frame.method for frame in frames if frame.method}):
        costs, _ = race_decoders([frame for frame in frames if frame.method == method])
        if method in OFFICIAL_METHODS:
            yield Row(f"`{method}`", costs, by_build(OFFICIAL, costs, compiled=3.3))
        else:
            yield Row(f"`{method}` ({OFFICIAL} has no type for it)", costs)
    for name, frame in large().items():
        yield Row(name, race_decoders([frame], with_structs=True, rounds=5)[0] or race_decoders([frame], rounds=5)[0])
