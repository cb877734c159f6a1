"""The real schema families in `REVGEN_DATA/families`, each built as a user would: plain `init`, then `generate`.

A test takes the `families` fixture. `families["sarif"].package` is the imported package, and `.samples` are its
documents. A family is built when a test first needs it, and only once in a test run, whichever xdist worker asks.
"""

import fcntl
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

import jsonschema_rs

from .packages import import_generated

NAMES = [
    "asyncapi",
    "cyclonedx",
    "dbt",
    "github-workflows",
    "oci-runtime",
    "openai-api",
    "openapi-meta",
    "sarif",
    "vega-lite",
]
WITH_SAMPLES = [name for name in NAMES if name not in ("openai-api", "vega-lite")]

# OCI 1.3.0 has one reference with a typo. This is the only config that any family gets.
TYPO, CORRECTED = "#definitions/uint32", "#/definitions/uint32"
OCI_ERRATUM = f"""
[[errata]]
since = "1.3.0"
document = {{document}}
pointer = "/definitions/ArrayOfUint32/items/$ref"
old = "{TYPO}"
new = "{CORRECTED}"
reason = "The reference lacks a slash."
"""


@dataclass(frozen=True)
class Sample:
    path: Path
    revision: str  # The one that it was published for. A few samples are not valid there.
    value: object
    valid_at: tuple[str, ...]  # The oracle's verdicts.

    def __str__(self):
        return f"{self.revision}/{self.path.name}"


class Family:
    def __init__(self, source, roots, folder):
        self.name = source.name
        self.roots = {revision: source / path for revision, path in roots.items()}
        self.revisions = list(roots)
        self.folder = folder
        self.package_name = f"family_{self.name.replace('-', '_')}"

    @cached_property
    def config_file(self):
        """The `revgen.toml`, with its lock and `generated/` beside it. Tests share them: copy before you change one."""
        self.folder.mkdir(parents=True, exist_ok=True)
        outcome = self.folder / "outcome.txt"
        with (self.folder / "building").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not outcome.exists():
                outcome.write_text(self._build())
        assert not outcome.read_text(), outcome.read_text()
        return self.folder / "revgen.toml"

    @cached_property
    def package(self):
        return import_generated(self.config_file)

    @cached_property
    def samples(self):
        """Listing them builds nothing."""
        found = []
        for revision, root in self.roots.items():
            for path in sorted(root.parent.glob("samples/*.json")):
                value = json.loads(path.read_bytes())
                valid_at = tuple(each for each in self.revisions if self.is_valid(value, each))
                found.append(Sample(path, revision, value, valid_at))
        return found

    def is_valid(self, value, revision):
        """The oracle's verdict on a whole document. Only the families with samples have an oracle."""
        return self._validators[revision].is_valid(value)

    @cached_property
    def _validators(self):
        return {revision: _validator(root) for revision, root in self.roots.items()}

    def _build(self):
        """Return what went wrong, or an empty string."""
        config_file = self.folder / "revgen.toml"
        arguments = [f"{revision}={root}" for revision, root in self.roots.items()]
        started = self._revgen("init", "--package", self.package_name, *arguments)
        if self.name == "oci-runtime" and TYPO in started:
            document = json.dumps(os.path.relpath(self.roots["1.3.0"].with_name("defs.json"), self.folder))
            config_file.write_text(config_file.read_text() + OCI_ERRATUM.format(document=document))
            started = ""
        return started or self._revgen("generate")

    def _revgen(self, *arguments):
        command = [sys.executable, "-m", "revgen", *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        return f"revgen {arguments[0]} exited {done.returncode}: {done.stderr}" if done.returncode else ""


def read_families(data, folder):
    """Each family by name. They are built under `folder`."""
    listed = json.loads((data / "families" / "families.json").read_bytes())
    return {name: Family(data / "families" / name, listed[name], folder / name) for name in NAMES}


def _validator(root):
    def read(uri):
        """Read the file of that name beside the root, whatever address the schema gives it."""
        path = root.with_name(Path(urlsplit(uri).path).name)
        return json.loads(path.read_text(encoding="utf-8").replace(f'"{TYPO}"', f'"{CORRECTED}"'))

    return jsonschema_rs.validator_for(read(root.as_uri()), retriever=read, validate_formats=False)
