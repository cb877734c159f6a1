"""Real packages pass the tools of the projects that they land in, at those tools' default settings."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from revgen.pipeline.generate import generate
from support.examples import EXAMPLES
from support.families import NAMES

GENERATED = Path(__file__).parents[1] / "generated"


@pytest.fixture(scope="module", params=["mcp", "acp", *NAMES])
def package(request, tmp_path_factory):
    """The folder of a package. One run of pyright over them all takes more than 4 GB, and is slower."""
    if request.param == "mcp":
        return GENERATED / "mcp_codec"
    if request.param == "acp":
        folder = tmp_path_factory.mktemp("acp")
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("REVGEN_MIRROR", str(request.getfixturevalue("data") / "schemas"))
            generate(shutil.copy(EXAMPLES / "acp/revgen.toml", folder))
        return folder / "generated/acp_codec"
    family = request.getfixturevalue("families")[request.param]
    return family.config_file.parent / "generated" / family.package_name


def run(folder, *command):
    done = subprocess.run([sys.executable, "-m", *command], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, (done.stdout + done.stderr)[:10_000]
    return done.stdout


def count_modules(package):
    return len(list(package.rglob("*.py")))


def test_it_passes_mypy_strict(package, tmp_path_factory):
    cache = tmp_path_factory.getbasetemp() / "mypy"  # Shared, so that pydantic is read once.
    said = run(package.parent, "mypy", "--strict", "--config-file=", f"--cache-dir={cache}", package.name)
    assert f" {count_modules(package)} source files" in said


def test_it_passes_pyright(package):
    said = run(package.parent, "pyright", "--pythonpath", sys.executable, "--warnings", "--stats", package.name)
    assert f"Total files checked: {count_modules(package)}\n" in said


def test_ruff_format_leaves_it_alone(package):
    said = run(package.parent, "ruff", "format", "--isolated", "--no-cache", "--check", package.name)
    assert said.startswith(f"{count_modules(package)} files already formatted")
