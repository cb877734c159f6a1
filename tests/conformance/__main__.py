"""Run the official suite against the HTTP example: make conformance

The suite's own exit status counts only the scenarios that it scores. Here every scenario must pass with no warning,
except those in `NOT_PASSED`.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from support.serving import serving

from .handler import endpoint

SUITE = "@modelcontextprotocol/conformance@0.2.0-alpha.12"
REVISIONS = ("2025-11-25", "2026-07-28")
NOT_PASSED = {
    "server-sse-polling": "it needs streams that can be resumed, which are optional, and which the example lacks",
    "tasks-status-notifications": "the suite skips it, whatever the server does",
}


def has_node():
    if not (shutil.which("node") and shutil.which("npx")):
        return False
    return int(subprocess.check_output(["node", "--version"], text=True)[1:].partition(".")[0]) >= 22


def run_suite(url, revision):
    """The suite's own process, and each scenario's checks."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["npx", "--yes", "--ignore-scripts", SUITE, "server", "--url", url, "--requirements", revision]
        done = subprocess.run([*command, "--output-dir", folder], cwd=folder, capture_output=True, text=True)
        # A scenario that crashes leaves no file, and so has no checks.
        scenarios = {name: [] for name in re.findall(r"=== Running scenario: (\S+) ===", done.stdout)}
        for file in Path(folder).glob("*/checks.json"):
            name = re.fullmatch(r"server-(.+)-\d{4}-\d\d-\d\dT.*", file.parent.name)[1]
            scenarios[name] = json.loads(file.read_bytes())
    return done, scenarios


def problems_of(checks):
    problems = [
        f"{each['status']} {each['id']}: {each.get('errorMessage') or each['description']}"
        for each in checks
        if each["status"] in ("FAILURE", "WARNING")
    ]
    # The suite adds a check of the frames against the schema even to a scenario that it skips.
    has_run = any(each["status"] == "SUCCESS" and not each["id"].startswith("wire-schema") for each in checks)
    return problems or ([] if has_run else ["no check ran"])


def report(revision, done, scenarios):
    """Print the outcome at one revision, and say whether it is as it should be."""
    is_good = done.returncode == 0 and bool(scenarios)
    if not is_good:
        print(done.stdout[-4000:], done.stderr[-4000:], sep="\n")
    problems = {name: problems_of(checks) for name, checks in scenarios.items()}
    print(f"{revision}: {sum(not each for each in problems.values())} of {len(scenarios)} scenarios pass")
    for name, found in problems.items():
        if found and name in NOT_PASSED:
            print(f"  {name} does not, as expected: {NOT_PASSED[name]}")
        elif found or name in NOT_PASSED:
            is_good = False
            print(f"  {name}:", *found or ["it passes, so take it out of NOT_PASSED"], sep="\n    ")
    return is_good


def main():
    if not has_node():
        sys.exit("The conformance suite needs Node 22 or later, with npx, on the PATH.")
    with serving(endpoint().app()) as url:
        outcomes = [report(revision, *run_suite(url, revision)) for revision in REVISIONS]
    sys.exit(0 if all(outcomes) else 1)


if __name__ == "__main__":
    main()
