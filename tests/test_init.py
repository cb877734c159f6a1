"""`revgen init`, and the command line as a whole."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from revgen.cli import COMMANDS, run
from revgen.load import read_config
from support.packages import import_generated, revgen


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.json").write_text(json.dumps({"type": "object", "properties": {"someKey": {"type": "string"}}}))


def test_revisions_keep_any_name_and_the_order_given():
    names = ["v2-alpha", "0.10.8", "1", 'a "b" \\ é😀']
    assert revgen("init", "--package", "any_names", *(f"{name}=a.json" for name in names)).exit_code == 0
    assert revgen("generate").exit_code == 0
    assert list(import_generated(Path("revgen.toml").absolute()).tables.REVISIONS) == names


def test_paths_are_written_relative_to_the_config():
    assert revgen("init", "-c", "spec/p/revgen.toml", "--package", "p", f"1={Path('a.json').absolute()}").exit_code == 0
    config = read_config("spec/p/revgen.toml")
    assert (config.revisions[0].path, config.output) == ("../../a.json", "generated")


@pytest.mark.parametrize(("home", "top"), [(".", "flat_app"), ("src", "src_app")])
def test_a_dotted_package_goes_inside_the_users_own(home, top):
    Path(home, top).mkdir(parents=True)
    Path(home, top, "__init__.py").write_text("MINE = 1\n")
    revgen("init", "--package", f"{top}.wire", "1=a.json")
    assert revgen("generate").exit_code == 0
    package = import_generated(Path("revgen.toml").absolute())
    assert package.Codec("1").load("Document", {"someKey": "x"}).some_key == "x"
    assert package.v1.Document.model_validate({"someKey": "x"}).some_key == "x"
    assert sys.modules[top].MINE == 1
    assert not list(Path().rglob("pyproject.toml"))


def test_a_config_is_never_overwritten():
    Path("revgen.toml").write_text("mine")
    result = revgen("init", "--package", "p", "1=a.json")
    assert (result.exit_code, Path("revgen.toml").read_text()) == (2, "mine")
    assert "exists already" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["p", "a.json"], "1.0=schema.json"),
        (["p", "1=a.json", "1=a.json"], "twice"),
        (["my-codec", "1=a.json"], "cannot be imported"),
    ],
)
def test_bad_arguments_write_nothing(arguments, words):
    result = revgen("init", "--package", *arguments)
    assert result.exit_code == 2 and words in result.stderr
    assert not Path("revgen.toml").exists()


def test_help_lists_every_command_and_imports_none():
    command = [sys.executable, "-X", "importtime", "-m", "revgen", "--help"]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    assert all(f"  {name} " in done.stdout for name in COMMANDS)
    assert "click" in done.stderr and "pydantic" not in done.stderr


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_takes_a_config(name):
    assert "-c, --config" in revgen(name, "--help").stdout


def test_a_bug_of_ours_exits_2_so_that_it_is_no_finding(monkeypatch):
    monkeypatch.setattr("gc.set_threshold", lambda *_: None)
    monkeypatch.setattr(sys, "argv", ["revgen", "generate"])
    monkeypatch.setattr("revgen.pipeline.generate.generate", lambda *_, **__: 1 / 0)
    with pytest.raises(SystemExit, match="2"):
        run()


def paste(result):
    with Path("revgen.toml").open("a") as stream:
        stream.write(result.stdout)


def test_the_config_is_written_whatever_is_wrong_with_the_schemas():
    Path("broken.json").write_text("{")
    result = revgen("init", "--package", "p", "1=gone.json", "2=broken.json", "3=a.json")
    assert result.exit_code == 2 and "cannot be read" in result.stderr and "not valid JSON" in result.stderr
    assert read_config("revgen.toml").order == ["1", "2", "3"]


def test_one_run_lists_every_mistake_with_entries_that_mend_them():
    properties = {
        "count": {"type": "int", "required": True},
        "kind": {"type": ["string", 5, 6]},
        "tool": {"$ref": "#/$defs/Tol"},
        "lost": {"$ref": "#/$defs/Elsewhere"},
        "code": {"type": "string", "pattern": "("},
        "part": {"$ref": "part.json"},
        "far": {"$ref": "https://example.com/far.json"},
    }
    Path("b.json").write_text(json.dumps({"type": "object", "properties": properties, "$defs": {"Tool": {"const": 1}}}))
    Path("part.json").write_text('{"type": "String"}')
    Path("c.json").write_text('{"type": "object", "maximum": 5, "exclusiveMaximum": true}')
    result = revgen("init", "--package", "mended", "1=a.json", "2=b.json", "3=c.json")
    assert result.exit_code == 2 and "10 things to mend" in result.stderr
    paste(result)
    Path("vendor").mkdir()
    Path("vendor/far.json").write_text('{"type": "null"}')
    assert revgen("generate").exit_code == 0
    package = import_generated(Path("revgen.toml").absolute())
    good = {"count": 1, "kind": "a", "tool": 1, "part": "a", "far": None}
    assert package.Codec("2").load("Document", good).count == 1
    for key in good:
        with pytest.raises(package.ProtocolError, match=key):
            package.Codec("2").load("Document", good | {key: 1.5})
