"""Growth: the cost at a tenth of the size, and at the full size."""

import functools
import importlib
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal

from .harness import Row, Usage, at_most, peak_memory, race, race_commands
from .harness.frames import codec_for, large
from .harness.peers import Work, ours, succeeds
from .harness.schemas import REVGEN, Schema, nested_unions, project, protocol

TENTH, FULL = "a tenth", "full size"
# Linear growth is 10x and quadratic 100x. The margin is for caches and the garbage collector.
LINEAR = 20


def run() -> Iterator[Row]:
    frames = {TENTH: large(0.1), FULL: large()}
    for name in frames[FULL]:
        pair = {size: frames[size][name] for size in frames}
        decoding = {size: ours(frame) for size, frame in pair.items()}
        yield _row(f"decode {name}", race(decoding, rounds=3))
        yield _row(f"decode {name}, memory", {size: peak_memory(work) for size, work in decoding.items()}, "bytes")
        encoding = {size: functools.partial(codec_for(f.revision).encode, f.decode()) for size, f in pair.items()}
        yield _row(f"encode {name}", race(encoding, rounds=3))
    with tempfile.TemporaryDirectory() as folder:
        yield from _schemas(Path(folder))


def _row(work: str, costs: Mapping[str, float], unit: Literal["seconds", "bytes"] = "seconds") -> Row:
    return Row(work, costs, at_most(LINEAR, FULL, costs), unit)


def _generate(folder: Path, revisions: Sequence[Schema], rounds: int) -> Usage:
    command = [str(REVGEN), "generate", "--refresh", "-c", str(project(folder, revisions))]
    return race_commands({"revgen": command}, rounds=rounds)["revgen"]


def _schemas(folder: Path) -> Iterator[Row]:
    # Start-up would hide growth, so what a schema of one definition costs is taken off.
    fixed = _generate(folder / "fixed", [protocol(1)], rounds=3)
    history = [protocol(100, revision) for revision in range(50)]
    cases = {
        "definitions": ("1,500 definitions", [protocol(150)], [protocol(1500)]),
        "revisions": ("50 revisions of 100 definitions", history[:5], history),
        "unions": ("untagged unions nested 60 deep", [nested_unions(6)], [nested_unions(60)]),
    }
    for key, (name, tenth, full) in cases.items():
        used = {TENTH: _generate(folder / f"{key}_tenth", tenth, 3), FULL: _generate(folder / f"{key}_full", full, 1)}
        # A small schema may cost less than start-up varies by.
        net = {size: max(usage.cpu - fixed.cpu, fixed.cpu / 20) for size, usage in used.items()}
        yield _row(f"generate {name}", net)
        yield _row(f"generate {name}, memory", {size: usage.peak_bytes for size, usage in used.items()}, "bytes")
    for verb, leaf in (("load", 1), ("reject", "wrong")):
        loads = {TENTH: _load(folder / "unions_tenth", 6, leaf), FULL: _load(folder / "unions_full", 60, leaf)}
        yield _row(f"{verb} untagged unions nested 60 deep", race(loads))


def _load(folder: Path, depth: int, leaf: object) -> Work:
    sys.path.append(str(folder / "generated"))
    codec, value = importlib.import_module(folder.name).Codec("0"), leaf
    for _ in range(depth):
        value = {"child": value, "mark": True}
    work = functools.partial(succeeds, lambda: codec.load("Document", value))
    if work() is not isinstance(leaf, int):
        raise AssertionError(f"the wrong verdict on {leaf!r} at depth {depth}")
    return work
