"""`revgen generate`: what it writes, keeps, removes and refuses."""

import copy
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from revgen.load import load, read_config
from support.packages import import_generated, revgen, write_project

ROOT = Path(__file__).parent.parent


def record(**properties):
    return {"type": "object", "properties": {key: {"type": kind} for key, kind in properties.items()}}


SCHEMAS = {"1": record(a="string"), "2": record(a="string", b="integer")}


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and not {".revgen", "__pycache__"} & {*path.parts})
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def generate(*options, code=0):
    result = revgen("generate", *options)
    assert result.exit_code == code, result.output
    return result.output


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A generated project, as the current folder."""
    monkeypatch.chdir(tmp_path)
    write_project(tmp_path, SCHEMAS, package="demo")
    generate()
    return tmp_path


def test_output_does_not_depend_on_the_folder_the_hash_seed_or_the_lock(project, tmp_path_factory):
    other = write_project(tmp_path_factory.mktemp("other"), SCHEMAS, package="demo")
    command = [sys.executable, "-m", "revgen", "generate", "-c", other]
    subprocess.run(command, check=True, env={**os.environ, "PYTHONHASHSEED": "7"})
    assert snapshot(other.parent) == snapshot(project)
    shutil.rmtree(other.parent / "generated")
    generate("-c", other)
    assert snapshot(other.parent) == snapshot(project)


def test_a_run_with_nothing_changed_imports_no_stage(project):
    command = [sys.executable, "-X", "importtime", "-m", "revgen", "generate"]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    assert done.stdout == "Up to date.\n"
    assert "click" in done.stderr and "pydantic" not in done.stderr and "black" not in done.stderr


@pytest.mark.parametrize("name", ["generated/demo/tables.py", "generated/pyproject.toml", "revgen.lock"])
def test_a_hand_edit_is_shown_by_check_and_undone_by_generate(project, name):
    before = snapshot(project)
    (project / name).write_bytes(before[name] + b"by_hand = 1\n")
    edited = snapshot(project)
    assert "-by_hand = 1" in generate("--check", code=1)
    assert snapshot(project) == edited
    generate()
    assert snapshot(project) == before
    generate("--check")


def test_deleted_and_overwritten_files_are_restored(project):
    before = snapshot(project)
    (project / "generated/demo/v1.py").unlink()
    (project / "generated/demo/v2.py").write_text("junk")
    assert "added: generated/demo/v1.py" in generate("--check", code=1)
    generate()
    assert snapshot(project) == before


def test_a_change_to_a_schema_or_to_a_file_that_it_refers_to_is_noticed(project):
    (project / "part.json").write_text('{"type": "string"}')
    edit(project / "schema1.json", '{"type": "integer"}', '{"$ref": "part.json"}')
    generate("--check", code=1)
    generate()
    edit(project / "part.json", "string", "number")
    assert '"number"' in generate("--check", code=1)


def test_a_checkout_with_crlf_is_up_to_date(project):
    (project / "schema0.json").write_text(json.dumps(SCHEMAS["1"], indent=2))
    for name, content in snapshot(project).items():
        (project / name).write_bytes(content.replace(b"\n", b"\r\n"))
    generate("--check")


def test_stale_files_go_and_the_users_files_stay(project):
    package = project / "generated/demo"
    shutil.copy(package / "v2.py", package / "my_copy.py")
    write_project(project, {"1": SCHEMAS["1"]}, package="demo")
    assert "removed: generated/demo/v2.py" in generate("--check", code=1)
    generate()
    assert not (package / "v2.py").exists()
    assert (package / "my_copy.py").exists()


def test_a_renamed_package_leaves_nothing_behind(project):
    edit(project / "revgen.toml", "demo", "renamed")
    generate()
    assert sorted(os.listdir(project / "generated")) == ["pyproject.toml", "renamed"]
    assert 'name = "renamed"' in (project / "generated/pyproject.toml").read_text()


def test_a_second_config_leaves_the_first_ones_output_alone(project):
    before = snapshot(project)
    (project / "other.toml").write_text((project / "revgen.toml").read_text().replace("demo", "other"))
    generate("-c", "other.toml")
    assert snapshot(project).items() > before.items()


def test_the_users_own_pyproject_is_kept(project):
    (project / "generated/pyproject.toml").write_text("# mine\n")
    generate()
    assert (project / "generated/pyproject.toml").read_text() == "# mine\n"


def test_a_users_file_in_the_way_stops_the_run(project):
    (project / "generated/demo/v3.py").write_text("mine = 1\n")
    write_project(project, {**SCHEMAS, "3": record()}, package="demo")
    before = snapshot(project)
    assert "v3.py: is in the way" in generate(code=2)
    assert snapshot(project) == before


@pytest.mark.parametrize("failing_call", [1, 4])
def test_a_failed_write_leaves_the_old_output_whole(project, monkeypatch, failing_call):
    write_project(project, {"1": SCHEMAS["1"], "3": record(c="null")}, package="demo")
    before, replace, calls = snapshot(project), os.replace, []

    def failing(source, target):
        calls.append(target)
        if len(calls) == failing_call:
            raise OSError(28, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", failing)
    assert "No space left" in generate(code=2)
    assert snapshot(project) == before


def stop_while_swapping(number):
    """Run the program, and signal it when a few of its files have been replaced."""
    program = f"""
import itertools, os
from revgen.cli import run
calls, replace = itertools.count(), os.replace
os.replace = lambda *paths: (replace(*paths), next(calls) == 3 and os.kill(os.getpid(), {int(number)}))
run()
"""
    return subprocess.run([sys.executable, "-c", program, "generate"], capture_output=True, text=True)


def test_a_terminated_run_leaves_the_old_output_whole(project):
    write_project(project, {"1": SCHEMAS["1"], "3": record(c="null")}, package="demo")
    before = snapshot(project)
    done = stop_while_swapping(signal.SIGTERM)
    assert done.returncode == 128 + signal.SIGTERM
    assert [line for line in done.stderr.splitlines() if "s] " not in line] == []  # Nothing but progress.
    assert snapshot(project) == before


def test_the_run_after_a_killed_one_finishes_the_job(project, tmp_path_factory):
    clean, before = tmp_path_factory.mktemp("clean"), snapshot(project)
    for folder in (project, clean):
        write_project(folder, {"1": SCHEMAS["1"], "3": record(c="null")}, package="demo")
    generate("-c", clean / "revgen.toml")
    assert stop_while_swapping(signal.SIGKILL).returncode == -signal.SIGKILL
    left, after = snapshot(project), snapshot(clean)
    assert all(left[name] in (before[name], after[name]) for name in before.keys() & after.keys())
    generate()
    assert snapshot(project) == after


def test_another_programs_lock_is_not_overwritten(project):
    (project / "revgen.lock").write_text('[[package]]\nname = "mine"\n')
    before = snapshot(project)
    assert "revgen.lock: is in the way" in generate(code=2)
    assert snapshot(project) == before


@pytest.mark.parametrize(
    ("name", "old", "new", "place"),
    [
        ("schema1.json", "}}}", "}}", "schema1.json: "),
        ("schema1.json", '"type": "integer"', '"$ref": "#/$defs/Gone"', "schema1.json#/properties/b/$ref: "),
        ("schema1.json", '"type": "integer"', '"pattern": "("', "schema1.json#/properties/b/pattern: "),
        ("schema1.json", '"b": {"type": "integer"}', '"\\u001b[2J": 1', "schema1.json#/properties/\\x1b[2J: "),
        ("revgen.toml", "package", "pakage", "revgen.toml#/pakage: "),
        ("revgen.toml", "schema1.json", "gone.json", "gone.json: "),
        ("revgen.toml", '1.json"', f'1.json"\nsha256 = "{"0" * 64}"', "schema1.json: "),
        ("revgen.toml", '"demo"', '"demo"\n[[errata]]\npointer = "/x/y"\nnew = 1\nreason = ""', "0.json#/x/y: "),
        ("revgen.toml", '"demo"', '"demo"\nmodules = ["tables.py"]', "revgen.toml#/modules/0: "),
        ("revgen.toml", '"demo"', '"demo"\nmodules = ["gone.py"]', "gone.py: "),
        ("revgen.toml", '"demo"', '"demo"\noutput = "schema0.json"', "schema0.json/demo"),
        ("revgen.toml", '"demo"', '"demo"\nnames.types.Gone = "New"', "revgen.toml#/names/types/Gone: "),
        ("revgen.lock", '"format": 1', '"format": 2', "revgen.lock#/format: "),
    ],
)
def test_bad_input_exits_2_with_its_place_and_changes_nothing(project, name, old, new, place):
    edit(project / name, old, new)
    before = snapshot(project)
    output = generate(code=2)
    assert place in output and "\n  mend: " in output
    assert snapshot(project) == before


def test_a_hand_written_module_is_copied_and_followed(project):
    (project / "extras.py").write_text("from . import tables\n\nNEWEST = tables.REVISIONS[-1]\n")
    config = write_project(project, SCHEMAS, 'modules = ["extras.py"]', package="with_module")
    generate()
    edit(project / "extras.py", "-1", "0")
    generate()
    import_generated(config)
    assert __import__("with_module.extras").extras.NEWEST == "1"


def test_a_folder_of_modules_keeps_its_layout_and_a_new_file_in_it_is_noticed(project):
    (project / "own/tools").mkdir(parents=True)
    (project / "own/tools/__init__.py").write_text("from .. import tables\n")
    config = write_project(project, SCHEMAS, 'modules = ["own"]\ndependencies = ["httpx>=0.28"]', package="with_folder")
    assert revgen("generate").exit_code == 0
    (project / "own/tools/extras.py").write_text("from . import tables\n\nOLDEST = tables.REVISIONS[0]\n")
    assert revgen("generate").exit_code == 0
    import_generated(config)
    assert __import__("with_folder.tools.extras").tools.extras.OLDEST == "1"
    assert ', "httpx>=0.28"]' in (project / "generated/pyproject.toml").read_text()


@pytest.mark.parametrize("descriptions", [True, False])
def test_descriptions_are_stored_only_if_asked_for(project, descriptions):
    schema = {**record(a="string"), "description": "Some prose."}
    write_project(project, {"1": schema}, f"descriptions = {json.dumps(descriptions)}", package="demo")
    generate()
    holders = {name for name, content in snapshot(project).items() if b"Some prose." in content} - {"schema0.json"}
    assert {"revgen.lock", "generated/demo/v1.py"} <= holders if descriptions else not holders


@pytest.fixture
def mcp(tmp_path, monkeypatch):
    """A copy of the MCP spec and output, with no schema within reach."""
    for folder in ("spec/mcp", "generated"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns(".revgen", "build"))
    (tmp_path / "empty").mkdir()
    monkeypatch.setenv("REVGEN_MIRROR", str(tmp_path / "empty"))
    return tmp_path / "spec/mcp/revgen.toml"


def test_the_committed_output_comes_from_the_lock_without_the_schemas(mcp):
    generate("--check", "-c", mcp)


@pytest.mark.parametrize(
    ("old", "new", "options", "revision"),
    [
        ("", "", ["--refresh"], "2024-11-05"),
        ('sha256 = "af84', 'sha256 = "0000', [], "2025-06-18"),
        ('"boolean", "null"]', '"null", "boolean"]', [], "2026-07-28"),
        ('"ping" = ["EmptyResult"]', '"ping" = ["Result"]', [], "2024-11-05"),
    ],
)
def test_a_schema_is_needed_again_when_its_inputs_change(mcp, old, new, options, revision):
    edit(mcp, old, new)
    assert f"/{revision}/schema.json: no file under REVGEN_MIRROR" in generate("-c", mcp, *options, code=2)


def test_a_mistyped_result_is_refused_though_another_answers_the_method(mcp):
    edit(mcp, '"ping" = ["EmptyResult"]', '"ping" = ["EmptyResult", "CreateTskResult"]')
    assert "did you mean 'CreateTaskResult'?" in generate("-c", mcp, code=2)


def test_a_sixth_revision_takes_one_entry_and_none_of_the_other_schemas(mcp, data, monkeypatch):
    config = read_config(mcp)
    with monkeypatch.context() as patch:
        patch.setenv("REVGEN_MIRROR", str(data / "schemas"))
        source = load(config.revisions[-1], config.model_copy(update={"errata": []}))
    schema = source.documents[source.uri].root
    schema["$defs"]["Tool"]["properties"]["costHint"] = {"type": "integer"}
    request = copy.deepcopy(schema["$defs"]["ListToolsRequest"])
    request["properties"]["method"]["const"] = "tools/count"
    schema["$defs"] |= {"CountToolsRequest": request, "CountToolsResult": record(total="integer")}
    schema["$defs"]["ClientRequest"]["anyOf"].append({"$ref": "#/$defs/CountToolsRequest"})
    (mcp.parent / "sixth.json").write_text(json.dumps(schema))
    mcp.write_text(mcp.read_text() + '\n[[revisions]]\nname = "2027-01-15"\npath = "sixth.json"\n')
    edit(mcp, '"mcp_codec"', '"mcp_six"')
    generate("-c", mcp)

    six = import_generated(mcp)
    tool = {"name": "t", "inputSchema": {"type": "object"}, "costHint": 3}
    assert six.Codec("2027-01-15").load("Tool", tool).cost_hint == 3
    assert six.Codec("2026-07-28").load("Tool", tool).cost_hint is None
    assert six.tables.LATER_FIELDS["2026-07-28"]["Tool"] == {"costHint"}
    answer = {"jsonrpc": "2.0", "id": 1, "result": {"resultType": "complete", "total": 4}}
    assert six.Codec("2027-01-15").decode(answer, pending={1: six.methods.TOOLS_COUNT}).result.total == 4
    with pytest.raises(six.ProtocolError, match="exists from 2027-01-15"):
        six.Codec("2026-07-28").decode({"jsonrpc": "2.0", "id": 1, "method": "tools/count"})
    assert six.Codec("2027-01-15").load("JSONValue", 0.5) == 0.5
