"""Results as Markdown tables."""

import importlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from mcp_codec import COMPILED

UNITS = {"seconds": ((1, "s"), (1e-3, "ms"), (1e-6, "µs")), "bytes": ((1e6, "MB"), (1e3, "kB"), (1, "B"))}


class Target(NamedTuple):
    text: str
    met: bool


@dataclass(frozen=True)
class Row:
    """One piece of work. `costs` maps a column to a cost; the others are shown as multiples of the first."""

    work: str
    costs: Mapping[str, float] = field(default_factory=dict)
    target: Target | None = None
    unit: Literal["seconds", "bytes", "frames"] = "seconds"


def run_section(name: str) -> tuple[str, list[Row]]:
    """Its title and its rows."""
    module = importlib.import_module(f"benchmarks.{name}")
    return (module.__doc__ or name).splitlines()[0].rstrip("."), list(module.run())


def at_least(factor: float, peer: str, costs: Mapping[str, float]) -> Target:
    """`peer` costs `factor` times what the first column does, or more."""
    return Target(f"{factor:g}x {peer}", costs[peer] >= factor * next(iter(costs.values())))


def by_build(peer: str, costs: Mapping[str, float], *, compiled: float, pure: float | None = None) -> Target | None:
    """`at_least`, with the factor for the build that is being timed, if that has one."""
    factor = compiled if COMPILED else pure
    return None if factor is None else at_least(factor, peer, costs)


def at_most(factor: float, column: str, costs: Mapping[str, float]) -> Target:
    """`column` costs no more than `factor` times what the first column does."""
    return Target(f"at most {factor:g}x", costs[column] <= factor * next(iter(costs.values())))


def table(rows: Sequence[Row]) -> str:
    columns = list(dict.fromkeys(column for row in rows for column in row.costs))
    targets = ["target", "met"] if any(row.target for row in rows) else []
    lines = [["work", *columns, *targets], ["---"] * (1 + len(columns) + len(targets))]
    for row in rows:
        verdict = [row.target.text, "yes" if row.target.met else "**no**"] if row.target else [""] * len(targets)
        lines.append([row.work, *(_cell(row, column) for column in columns), *verdict])
    widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


def _cell(row: Row, column: str) -> str:
    if column not in row.costs:
        return ""
    cost, first = row.costs[column], next(iter(row.costs))
    if row.unit == "frames":
        return f"{cost:,}"
    scale, unit = next((pair for pair in UNITS[row.unit] if cost >= pair[0]), UNITS[row.unit][-1])
    ratio = "" if column == first else f" ({_rounded(cost / row.costs[first])}x)"
    return f"{_rounded(cost / scale)} {unit}{ratio}"


def _rounded(number: float) -> str:
    return f"{number:,.{0 if number >= 100 else 1 if number >= 10 else 2}f}"
