"""Generating and importing a package from schemas given in a test."""

import itertools
import json
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from revgen.cli import main
from revgen.load import read_config
from revgen.pipeline.generate import generate

from .importing import import_from

_numbers = itertools.count()


def write_project(folder, schemas, config="", package=None):
    """Write `schemas` (revision to schema) and a `revgen.toml`, with `config` as more TOML. Returns the config."""
    folder.mkdir(parents=True, exist_ok=True)
    text = f'package = "{package or f"package_{next(_numbers)}"}"\n{config}\n'
    for index, (revision, schema) in enumerate(schemas.items()):
        (folder / f"schema{index}.json").write_text(json.dumps(schema))
        text += f'\n[[revisions]]\nname = {json.dumps(revision)}\npath = "schema{index}.json"\n'
    (folder / "revgen.toml").write_text(text, encoding="utf-8")
    return folder / "revgen.toml"


def import_generated(config_file):
    config = read_config(config_file)
    return import_from(config_file.parent / config.output, config.package)


def build_package(folder, schemas, config="", package=None, formatted=False):
    """`build_package(tmp_path, {"1": schema}).Codec("1").load("Document", value)`. Without black, unless asked."""
    config_file = write_project(folder, schemas, config, package)
    generate(config_file, formatted=formatted)
    return import_generated(config_file)


def lint_findings(package):
    """What ruff finds in a package that lies in a user's project, with the usual families of rules."""
    options = ["--isolated", "--no-cache", "--quiet", "--target-version=py310", "--line-length=120"]
    command = [sys.executable, "-m", "ruff", "check", *options, "--select=E,F,W,I,B,UP,SIM,RUF", package.__name__]
    done = subprocess.run(command, cwd=Path(package.__file__).parents[1], capture_output=True, text=True)
    return done.stdout + done.stderr


def revgen(*arguments):
    """Run the command line in this process. An exception that would be a traceback is raised."""
    return CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)


def init_package(folder, schemas):
    """As `build_package`, with the config that `revgen init` writes."""
    folder.mkdir(parents=True, exist_ok=True)
    arguments = []
    for index, (revision, schema) in enumerate(schemas.items()):
        (folder / f"schema{index}.json").write_text(json.dumps(schema))
        arguments.append(f"{revision}={folder / f'schema{index}.json'}")
    done = revgen("init", "-c", folder / "revgen.toml", "--package", f"package_{next(_numbers)}", *arguments)
    assert done.exit_code == 0, done.output
    generate(folder / "revgen.toml", formatted=False)
    return import_generated(folder / "revgen.toml")
