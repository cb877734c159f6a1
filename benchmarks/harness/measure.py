"""Side-by-side measurement. Contenders take turns, so a busy machine slows them alike."""

import gc
import json
import math
import os
import random
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

SAMPLE_SECONDS = 0.02

# A child's peak memory starts at its parent's size, so commands are started from this small process.
LAUNCHER = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
wall = time.perf_counter() - start
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(json.dumps([used.ru_utime + used.ru_stime, wall, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)]))
"""


class Usage(NamedTuple):
    cpu: float
    wall: float
    peak_bytes: float


def race(contenders: Mapping[str, Callable[[], object]], *, per: int = 1, rounds: int = 7) -> dict[str, float]:
    """CPU seconds for one call of each contender, divided by `per`, after a call to warm it up."""
    for work in contenders.values():
        work()
    # The collector stays on, as in an application, but does not walk the benchmark's own inputs.
    gc.collect()
    gc.freeze()
    try:
        calls = {name: math.ceil(SAMPLE_SECONDS / max(_sample(work, 1), 2e-6)) for name, work in contenders.items()}
        # The order changes, since each contender inherits the heap and the caches of the one before.
        shuffled = random.Random(0).sample
        orders = [shuffled(list(contenders), len(contenders)) for _ in range(rounds)]
        samples = [{name: _sample(contenders[name], calls[name]) for name in order} for order in orders]
    finally:
        gc.unfreeze()
    typical = _typical([{name: sample[name] for name in contenders} for sample in samples])
    return {name: cost / per for name, cost in typical.items()}


def _typical(rounds: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """The first contender's median, and for each other the cost that gives the median of its ratios to the first."""
    first = next(iter(rounds[0]))
    base = median(each[first] for each in rounds)
    return {name: base * median(each[name] / each[first] for each in rounds) for name in rounds[0]}


def _sample(work: Callable[[], object], calls: int) -> float:
    gc.collect()
    start = time.process_time()
    for _ in range(calls):
        work()
    return (time.process_time() - start) / calls


def peak_memory(work: Callable[[], object]) -> int:
    """The most bytes that Python's allocator held for one call."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def race_commands(
    commands: Mapping[str, Sequence[str | Path]], *, rounds: int = 7, cwd: Path | None = None
) -> dict[str, Usage]:
    """What each command uses as a fresh process, its children included. The first round may write bytecode."""
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    samples: list[dict[str, list[float]]] = []
    for _ in range(rounds):
        samples.append({})
        for name, command in commands.items():
            output = subprocess.check_output([sys.executable, "-Sc", LAUNCHER, *command], cwd=cwd, env=environment)
            samples[-1][name] = json.loads(output)
    parts = [_typical([{name: used[part] for name, used in each.items()} for each in samples]) for part in range(3)]
    return {name: Usage(*(part[name] for part in parts)) for name in commands}
