"""`revgen diff` in everyday git workflows: hooks, moves, merges, and repositories that are not whole."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from revgen.load import read_config
from revgen.lock import Lock, Locked, read_lock, write_lock
from revgen.pipeline.revisions import load_and_lower
from support.diffs import record, ref
from support.packages import revgen, write_project
from support.repositories import commit, git

ROOT = Path(__file__).parents[2]
AGAINST = ("-c", "spec/revgen.toml", "--against", "HEAD")


def pet(longest=10, **more):
    return record({"name": {"type": "string", "maxLength": longest, **more}})


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


def project(*schemas, folder="spec", config="", package="pets", locked=True):
    """Write a project whose revisions are 1, 2 and so on, and the lock that `generate` would write."""
    file = write_project(Path(folder), {str(index + 1): each for index, each in enumerate(schemas)}, config, package)
    if locked:
        read = read_config(file)
        lowered = [load_and_lower(entry, read, Lock()).locked for entry in read.revisions]
        file.with_suffix(".lock").write_text(write_lock(lowered))


def diff(*arguments):
    result = revgen("diff", *arguments, "--format", "json")
    assert result.exit_code in (0, 1), result.output
    return result.exit_code, json.loads(result.stdout)


def rules(*arguments):
    code, found = diff(*arguments)
    return code, [change["rule"] for change in found["changes"]]


def try_to_commit():
    git("add", "-A")
    done = git("commit", "-m", "Change", check=False)
    return done.returncode, done.stdout + done.stderr


def test_a_hook_in_a_linked_worktree_sees_the_break(monkeypatch):
    project(pet())
    commit()
    hook = Path(".git/hooks/pre-commit")
    hook.write_text(f"#!/bin/sh\nexec revgen diff {' '.join(AGAINST)}\n")
    hook.chmod(0o755)
    git("worktree", "add", "../linked")
    monkeypatch.chdir("../linked")
    project(pet(5))
    code, output = try_to_commit()
    assert (code, "bound-changed Document/name" in output) == (1, True)


def test_a_repository_that_only_the_environment_names_is_read(monkeypatch):
    project(pet())
    commit()
    shutil.move(".git", "../store")
    monkeypatch.setenv("GIT_DIR", "../store")
    monkeypatch.setenv("GIT_WORK_TREE", ".")
    project(pet(5))
    assert rules(*AGAINST) == (1, ["bound-changed"])


@pytest.mark.parametrize("lost", ["spec/revgen.toml", "spec/revgen.lock", "spec/schema0.json", "spec"])
def test_an_object_that_git_cannot_read_is_an_error_with_its_reason(lost):
    project(pet())
    commit()
    name = git("rev-parse", f"HEAD:{lost}").stdout.strip()
    Path(".git/objects", name[:2], name[2:]).unlink()
    project(pet(5))
    result = revgen("diff", *AGAINST)
    assert (result.exit_code, "git cannot read" in result.stderr, name in result.stderr) == (2, True, True)


def test_a_repository_that_git_refuses_is_an_error_with_its_reason():
    project(pet())
    commit()
    Path(".git/config").write_text("[core")
    result = revgen("diff", *AGAINST)
    assert (result.exit_code, "bad config line" in result.stderr) == (2, True)


def test_before_the_first_commit_every_revision_is_new():
    git("init")
    project(pet())
    assert rules(*AGAINST) == (0, ["revision-added"])


@pytest.mark.parametrize("locked", [True, False])
@pytest.mark.parametrize(("was", "package"), [("old/place", "pets"), (".", "pets"), ("old", "animals")])
def test_a_break_is_found_in_the_change_that_moves_the_config(was, package, locked):
    project(pet(), folder=was, package=package, locked=locked)
    project(pet(1), folder="other", package="other")
    commit()
    for name in ("revgen.toml", "revgen.lock", "schema0.json"):
        Path(was, name).unlink(missing_ok=True)
    project(pet(5))
    code, found = diff(*AGAINST)
    assert (code, [each["message"] for each in found["changes"]]) == (1, ["maxLength was 10, is now 5"])


def test_a_new_project_beside_another_is_new():
    project(pet(), folder="other", package="other")
    commit()
    project(pet(5))
    assert rules(*AGAINST) == (0, ["revision-added"])


def test_a_config_that_could_have_been_either_of_two_must_be_named():
    project(pet(), folder="a")
    project(pet(5), folder="b")
    commit()
    git("rm", "-r", "a", "b")
    project(pet(5))
    result = revgen("diff", *AGAINST)
    assert (result.exit_code, "HEAD:a/revgen.toml or HEAD:b/revgen.toml" in result.stderr) == (2, True)
    assert rules(*AGAINST[:-1], "HEAD:a/revgen.toml") == (1, ["bound-changed"])


def test_links_are_followed_as_the_commit_has_them():
    for name, schema in (("v1", pet()), ("v2", pet(5))):
        Path(name).mkdir()
        Path(name, "schema.json").write_text(json.dumps(schema))
    Path("latest").symlink_to("v1")
    commit()
    Path("latest").unlink()
    Path("latest").symlink_to("v2")
    assert rules("HEAD:latest/schema.json", "latest/schema.json") == (1, ["bound-changed"])


def test_a_schema_that_the_commit_lacks_comes_from_its_lock_or_is_an_error():
    Path(".gitignore").write_text("*.json")
    project(pet())
    commit()
    project(pet(5))
    assert rules(*AGAINST) == (1, ["bound-changed"])
    Path("spec/revgen.lock").unlink()
    commit()
    result = revgen("diff", *AGAINST)
    assert (result.exit_code, "HEAD:spec/schema0.json" in result.stderr) == (2, True)


def test_a_python_name_that_changed_with_a_break_does_not_hide_it():
    project({"$defs": {"Pet": pet()}})
    commit()
    project({"$defs": {"Pet": pet(5)}}, config='[names.types]\nPet = "Animal"')
    assert rules(*AGAINST) == (1, ["bound-changed", "type-removed"])


def test_a_change_of_format_is_found_in_a_lock():
    Path(".gitignore").write_text("*.json")
    project(pet(format="date"))
    commit()
    project(pet(format="date-time"))
    assert rules(*AGAINST) == (1, ["format-changed"])


def test_facts_that_an_early_lock_lacks_are_no_changes():
    Path(".gitignore").write_text("*.json")
    project(pet())
    lock = Path("spec/revgen.lock")
    (locked,) = read_lock(lock.read_text(), "")
    lock.write_text(write_lock([Locked(replace(locked.revision, annotated=False))]))
    assert "annotat" not in lock.read_text()
    commit()
    project(pet(format="date", deprecated=True))
    code, found = diff(*AGAINST, "--fail-on", "any")
    assert (code, found["changes"], "were not compared" in found["notes"][0]) == (0, [], True)
    project(pet(5, format="date"))
    assert rules(*AGAINST) == (1, ["bound-changed"])


def accept(*arguments, reason="Agreed.", file="spec/accepted.toml"):
    printed = revgen("diff", *arguments, "--print-baseline").stdout
    Path(file).write_text(printed.replace('reason = ""', f'reason = "{reason}"'))
    return (*arguments, "--baseline", file)


@pytest.mark.parametrize("sides", [AGAINST, ("HEAD:spec/schema0.json", "spec/schema0.json")])
def test_an_accepted_break_is_not_stale_once_merged_and_accepts_no_second_break(sides):
    project(pet())
    commit()
    project(pet(5), locked=False)  # The lock is left out of date.
    gate = accept(*sides)
    assert rules(*gate) == (0, ["bound-changed"])
    commit()
    code, found = diff(*gate)
    assert (code, found["changes"], found["stale"]) == (0, [], [])
    project(pet(3))
    code, found = diff(*gate)
    assert (code, "give it a new reason" in found["notes"][-1]) == (1, True)
    assert rules(*accept(*sides, reason="Agreed again.")) == (0, ["bound-changed"])


def test_a_new_entry_that_matches_nothing_is_stale():
    project(pet())
    commit()
    project(pet(5))
    gate = accept(*AGAINST)
    project(pet())
    code, found = diff(*gate)
    assert (code, len(found["stale"])) == (1, 1)


def test_a_merged_entry_is_not_stale_when_it_moves_with_the_config():
    project(pet(), folder="old")
    commit()
    project(pet(5), folder="old")
    accept("-c", "old/revgen.toml", "--against", "HEAD", file="old/accepted.toml")
    commit()
    git("mv", "old", "spec")
    assert rules(*AGAINST, "--baseline", "spec/accepted.toml") == (0, [])


def test_a_new_revision_is_compared_with_its_predecessor_and_fails_if_gated():
    project(pet(20), pet())
    commit()
    project(pet(20), pet(), pet(5))
    code, found = diff(*AGAINST)
    _, change = found["changes"]
    assert (code, change["predecessor"], change["revision"], change["breaks"]) == (0, "2", "3", ["old-senders"])
    assert "::warning file=spec/schema2.json" in revgen("diff", *AGAINST, "--format", "github").stdout
    assert diff(*AGAINST, "--gate-new-revisions")[0] == 1
    project(pet(20), pet(), pet(5), config="[diff]\ngate_new_revisions = true")
    assert (diff(*AGAINST)[0], diff(*accept(*AGAINST))[0]) == (1, 0)


def dump_yaml(value, path):
    writer = YAML(typ="safe", pure=True)
    writer.default_flow_style = False
    writer.dump(value, path)


@pytest.mark.parametrize("suffix", ["json", "yaml"])
@pytest.mark.parametrize("sides", [("--against", "HEAD"), ("HEAD:./main.json", "main.json")])
def test_an_annotation_has_the_file_and_line_from_the_top_of_the_repository(monkeypatch, suffix, sides):
    def save(kind):
        arms = [
            record({"kind": {"const": "cat"}, 'a,{"b': {}}),
            record({"kind": {"const": "dog"}, "teeth": {"type": kind}}),
        ]
        pets = {"$defs": {"Pet": {"anyOf": arms}}, **ref("Pet")}
        file = Path(f"parts/pet.{suffix}")
        file.write_text(json.dumps(pets, indent=2), newline="\r\n") if suffix == "json" else dump_yaml(pets, file)
        return next(index for index, line in enumerate(file.read_text().splitlines(), 1) if "teeth" in line)

    git("init")
    Path("spec/parts").mkdir(parents=True)
    monkeypatch.chdir("spec")
    Path("main.json").write_text(json.dumps(record({"pet": {"$ref": f"parts/pet.{suffix}"}})))
    Path("revgen.toml").write_text('package = "pets"\n[[revisions]]\nname = "1"\npath = "main.json"')
    save("number")
    git("add", "-A")
    git("commit", "-m", "Release")
    line = save("integer")
    output = revgen("diff", *sides, "--format", "github").stdout
    assert output.startswith(f"::error file=spec/parts/pet.{suffix},line={line},")


def test_a_new_side_from_a_commit_has_no_line_in_the_working_tree():
    project(pet())
    commit()
    project(pet(5))
    commit()
    Path("spec/schema0.json").write_text("}}")
    (change,) = diff("HEAD~1:spec/schema0.json", "HEAD:spec/schema0.json")[1]["changes"]
    assert (change["file"], change["line"]) == ("spec/schema0.json", None)


def documented(key):
    blocks = (each.partition("```")[0] for each in (ROOT / "docs/diff.md").read_text().split("```yaml\n")[1:])
    return next(each for each in blocks if each.startswith(key))


def test_pre_commit_runs_the_hooks(tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))
    hooks = tmp_path / "hooks"
    git("init", hooks)
    shutil.copy(ROOT / ".pre-commit-hooks.yaml", hooks)
    git("-C", hooks, "add", "-A")
    git("-C", hooks, "commit", "-m", "Hooks")
    config = YAML(typ="safe").load(documented("repos:"))
    (repo,) = config["repos"]
    repo |= {"repo": str(hooks), "rev": git("-C", hooks, "rev-parse", "HEAD").stdout.strip()}
    repo["hooks"].append({"id": "revgen-diff-files", "args": ["HEAD:schema0.json", "schema0.json"]})
    for hook in repo["hooks"]:
        hook["language"] = "system"  # Use this environment's revgen, rather than install another.
    dump_yaml(config, Path(".pre-commit-config.yaml"))
    project(pet(), folder=".")
    commit()
    subprocess.run(["pre-commit", "install"], check=True, capture_output=True)
    project(pet(5), folder=".")
    code, output = try_to_commit()
    assert (code, output.count("bound-changed Document/name")) == (1, 2)
    project(pet(description="Reworded."), folder=".")
    assert try_to_commit()[0] == 0


ACTION = YAML(typ="safe").load(ROOT / "action.yml")


def test_actionlint_accepts_the_action_and_the_documented_workflow():
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not installed")

    def lint():
        done = subprocess.run(["actionlint"], capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    git("init")
    workflows = Path(".github/workflows")
    workflows.mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", ".")
    (workflows / "documented.yml").write_text(workflow := documented("name:"))
    # actionlint checks the metadata and the inputs of a local action, and the steps of a workflow.
    (workflows / "local.yml").write_text(workflow.replace("OWNER/revgen@main", "./"))
    inputs = {name: {**each, "type": "string"} for name, each in ACTION["inputs"].items()}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    dump_yaml({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}, workflows / "steps.yml")
    assert lint() == (0, "")
    (workflows / "local.yml").write_text(workflow.replace("OWNER/revgen@main", "./").replace("config:", "confg:"))
    assert lint()[0] == 1


@pytest.mark.parametrize(
    ("inputs", "code", "said"),
    [
        ({"CONFIG": "spec/revgen.toml"}, 1, "::error file=spec/schema0.json,line=1,"),
        ({"SCHEMA": "spec/schema0.json"}, 1, "::error file=spec/schema0.json,line=1,"),
        ({"CONFIG": "spec/revgen.toml", "ARGS": "--compatibility forward\n--all"}, 0, "::notice"),
        ({"CONFIG": "gone.toml"}, None, "gone.toml"),
    ],
)
def test_the_action_compares_a_shallow_checkout_with_its_base(tmp_path, inputs, code, said):
    project(pet())
    commit()
    base = git("rev-parse", "HEAD").stdout.strip()
    project(pet(5))
    commit()
    git("clone", "--depth=1", Path.cwd().as_uri(), tmp_path / "clone")
    (tmp_path / "revgen").symlink_to(Path(sys.executable).parents[1])
    step, summary = ACTION["runs"]["steps"][-1], tmp_path / "summary.md"
    runner = {"AGAINST": base, "RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(summary)}
    environment = os.environ | dict.fromkeys(step["env"], "") | runner | inputs
    command = ["bash", "-eo", "pipefail", "-c", step["run"]]
    done = subprocess.run(command, cwd=tmp_path / "clone", env=environment, capture_output=True, text=True)
    assert said in done.stdout + done.stderr
    if code is None:
        assert done.returncode
    else:
        assert (done.returncode, "maxLength was 10, is now 5" in summary.read_text()) == (code, True)
