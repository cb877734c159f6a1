"""The packages of the real protocols under examples/, generated from the mirrored schemas."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from jsonpointer import set_pointer

from revgen.load import read_config
from revgen.pipeline.generate import generate

from .packages import import_generated

EXAMPLES = Path(__file__).parents[2] / "examples"


def build_example(protocol, data, folder):
    """The package, and each revision's schema with the errata applied."""
    config_file = Path(shutil.copy(EXAMPLES / protocol / "revgen.toml", folder))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REVGEN_MIRROR", str(data / "schemas"))
        generate(config_file, formatted=False)
    package = import_generated(config_file)
    files = {each: data / "schemas" / protocol / each / "schema.json" for each in package.tables.REVISIONS}
    schemas = {revision: json.loads(file.read_text(encoding="utf-8")) for revision, file in files.items()}
    config = read_config(config_file)
    for revision, schema in schemas.items():
        for erratum in config.errata:
            if erratum.covers(revision, config.order):
                set_pointer(schema, erratum.pointer, erratum.new)
    return package, schemas


def type_errors(package, program):
    """What `mypy --strict` finds in the package, and in a program that uses it."""
    folder = Path(package.__file__).parents[1]
    (folder / "program.py").write_text(program)
    command = [sys.executable, "-m", "mypy", "--strict", "--no-error-summary", "program.py", package.__name__]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return done.stdout + done.stderr


def made_up_names(package):
    """The names, of any revision, that only a number or a filler sets apart."""
    fillers = ("First", "Second", "Third", "Object")
    return [name for name in package.tables.TYPE_REVISIONS if name.endswith(fillers) or any(map(str.isdigit, name))]


def run_guide(package, page="adding-a-protocol.md"):
    """Run the guide's Python block for a package, and return its variables."""
    blocks = re.findall(r"^```python\n(.*?)^```", (EXAMPLES.parent / "docs" / page).read_text(), re.M | re.S)
    (block,) = (each for each in blocks if package.__name__ in each)
    exec(block, variables := {})
    return variables
