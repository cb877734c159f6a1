"""`python -m benchmarks [SECTION...]` prints each section's table."""

import argparse
import os
import platform
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path

from mcp_codec import COMPILED

from .harness import DATA
from .harness.report import run_section, table


def main() -> None:
    known = sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py"))
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Run all sections, or those named.")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(known))
    sections = parser.parse_args().sections or known
    if unknown := [name for name in sections if name not in known]:
        parser.error(f"no section {unknown[0]!r}; choose from {', '.join(known)}")

    packages = ", ".join(f"{name} {version(name)}" for name in ("pydantic", "mcp-types"))
    print(f"Python {platform.python_version()}, {packages}; {os.cpu_count()} {platform.machine()} cores.")
    print(f"Build: {'compiled' if COMPILED else 'pure'}.")
    print("Inputs: the recorded traffic." if DATA else "Inputs: our own frames, as REVGEN_DATA is not set.")
    targets = []
    for name in sections:
        # One section would leave the next a scattered heap, and so change its ratios.
        with ProcessPoolExecutor(1) as process:
            title, rows = process.submit(run_section, name).result()
        print(f"\n### {title}\n\n{table(rows)}", flush=True)
        targets += [row.target.met for row in rows if row.target]
    if targets:
        print(f"\n{sum(targets)} of {len(targets)} targets met.")


if __name__ == "__main__":
    main()
