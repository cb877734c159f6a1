"""Runs code in a new interpreter, for what depends on a first import or could exhaust the machine."""

import os
import subprocess
import sys
import textwrap

CAPS = """
import resource
resource.setrlimit(resource.RLIMIT_AS, ({memory}, {memory}))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
"""


def run_fresh(code, memory=2**31):
    """The output of `code`, which must succeed within `memory` bytes and 20 s of CPU time."""
    done = subprocess.run(
        [sys.executable, "-W", "error", "-c", CAPS.format(memory=memory) + textwrap.dedent(code)],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, f"exit {done.returncode}: {done.stderr[-3000:]}"
    return done.stdout.strip()
