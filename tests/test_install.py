"""Both packages install outside the checkout, and work there. These tests use the package index."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from uv import find_uv_bin

ROOT = Path(__file__).parent.parent
DECODE = """
from mcp_codec import Codec
from importlib.metadata import requires
from importlib.util import find_spec
assert requires("mcp-codec") == ["pydantic<3,>=2.12.3", "jiter>=0.12", "msgspec>=0.20", "jsonschema-rs>=0.60"]
assert find_spec("revgen") is None
message = Codec("2025-06-18").decode(b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"add"}}')
print(message.params.name)
"""


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(requirement, folder):
    """Into a new environment; returns its folder of programs."""
    run(sys.executable, "-m", "venv", "--without-pip", "env", cwd=folder)
    run(find_uv_bin(), "pip", "install", "--python", folder / "env/bin/python", requirement, cwd=folder)
    return folder / "env/bin"


def wheel_of(project, folder):
    run(find_uv_bin(), "build", "--python", sys.executable, "--out-dir", folder / "dist", project, cwd=folder)
    return next(folder.glob("dist/*.whl"))


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The work tree as a git repository, so that no build writes to the checkout."""
    folder = tmp_path_factory.mktemp("repository") / "revgen"
    left_out = shutil.ignore_patterns(".git", ".venv*", ".*_cache", "__pycache__", "build", "*.egg-info")
    shutil.copytree(ROOT, folder, ignore=left_out)
    run("git", "init", "-q", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "Test", cwd=folder)
    return folder


def requirement(origin, repository, subdirectory, folder):
    if origin == "git":
        return f"git+{repository.as_uri()}" + (f"#subdirectory={subdirectory}" if subdirectory else "")
    wheel = wheel_of(repository / subdirectory, folder)
    names = [name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name]
    package = "mcp_codec" if subdirectory else "revgen"
    assert {name.partition("/")[0] for name in names} == {package}
    assert f"{package}/py.typed" in names
    return wheel


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_revgen_takes_a_newcomer_from_schemas_to_an_installed_package(origin, repository, tmp_path):
    programs = install(requirement(origin, repository, "", tmp_path), tmp_path)
    (tmp_path / "s.json").write_text(json.dumps({"type": "object", "properties": {"someKey": {"type": "string"}}}))
    run(programs / "revgen", "init", "--package", "fresh", "1=s.json", cwd=tmp_path)
    run(programs / "revgen", "generate", cwd=tmp_path)
    run(find_uv_bin(), "pip", "install", "--python", programs / "python", "./generated", cwd=tmp_path)
    script = "import fresh; print(fresh.Codec('1').load('Document', {'someKey': 'x'}).some_key)"
    assert run(programs / "python", "-I", "-c", script, cwd=tmp_path) == "x\n"


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_mcp_codec_decodes_with_its_own_dependencies_alone(origin, repository, tmp_path):
    programs = install(requirement(origin, repository, "generated", tmp_path), tmp_path)
    assert run(programs / "python", "-I", "-c", DECODE, cwd=tmp_path) == "add\n"
