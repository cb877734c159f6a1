"""Runs code in a new interpreter, for what depends on a first import or could exhaust the machine."""

import os
import subprocess
import sys
import textwrap

CAPS = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
"""


def run_fresh(code):
    """The output of `code`, which must succeed within 2 GB of memory and 20 s of CPU time."""
    done = subprocess.run(
        [sys.executable, "-W", "error", "-c", CAPS + textwrap.dedent(code)],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, f"exit {done.returncode}: {done.stderr[-3000:]}"
    return done.stdout.strip()
