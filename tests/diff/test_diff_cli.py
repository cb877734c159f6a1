"""`revgen diff` as CI runs it."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

from revgen.cli import main
from revgen.cli.diff_formats import FORMATS
from revgen.diff import Rule
from support.diffs import record, ref
from support.packages import revgen, write_project
from support.repositories import commit

ROOT = Path(__file__).parents[2]
OLD = record({"name": {"type": "string"}, "mood": {"enum": ["calm"]}})
WIDER = record({"name": {"type": "string"}, "mood": {"enum": ["calm", "wild"]}})
LONGER = record({**OLD["properties"], "age": {"type": "integer"}})


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    for name, schema in {"old": OLD, "wider": WIDER, "longer": LONGER}.items():
        save(f"{name}.json", schema)


def save(name, schema):
    Path(name).write_text(json.dumps(schema))


def diff(*arguments):
    result = revgen("diff", *arguments, "--format", "json")
    assert result.exit_code in (0, 1), result.output
    return result.exit_code, json.loads(result.stdout)["changes"]


def rules(*arguments):
    code, found = diff(*arguments)
    return code, [change["rule"] for change in found]


def test_json_has_the_documented_keys():
    code, (change,) = diff("old.json", "wider.json")
    assert code == 1
    assert {key: change[key] for key in ("rule", "type", "path", "breaks", "witness")} == {
        "rule": "enum-value-added",
        "type": "Document",
        "path": "/mood",
        "breaks": ["old-receivers"],
        "witness": {"definition": "Document", "instance": {"mood": "wild"}, "valid_in": "new"},
    }


@pytest.mark.parametrize(
    ("old", "new", "fail_on", "code"),
    [
        ("old", "old", "any", 0),
        ("old", "longer", None, 0),
        ("old", "longer", "any", 1),
        ("longer", "old", None, 0),
        ("longer", "old", "source", 1),
        ("old", "wider", "old-senders", 0),
        ("old", "wider", "source,old-receivers", 1),
        ("old", "wider", "none", 0),
        ("wider", "old", "old-senders", 1),
    ],
)
def test_fail_on_picks_the_categories(old, new, fail_on, code):
    assert diff(f"{old}.json", f"{new}.json", *(["--fail-on", fail_on] if fail_on else []))[0] == code


def test_an_undecided_change_says_so_and_fails():
    save("a.json", {"type": "string", "pattern": r"^(a+)b\1$"})
    save("b.json", {"type": "string", "pattern": r"^(a+)(?=b)b\1$"})
    result = revgen("diff", "a.json", "b.json")
    assert (result.exit_code, "cannot decide" in result.output, "ompatible" in result.output) == (1, True, False)


def test_configured_revisions_are_named_or_the_two_newest():
    write_project(Path(), {"1": LONGER, "2": OLD, "3": WIDER})
    assert rules("1", "2") == (0, ["field-removed"])
    assert rules() == rules("2", "wider.json") == (1, ["enum-value-added"])


def test_pinned_revisions_are_compared_offline_from_the_lock():
    assert "method-removed" in rules("-c", ROOT / "spec/mcp/revgen.toml")[1]


def test_an_erratum_of_one_side_is_no_difference_from_a_file():
    erratum = '[[errata]]\npointer = "/properties/name/type"\nold = "string"\nnew = "number"\nreason = "A typo."'
    write_project(Path(), {"1": OLD}, erratum)
    assert rules("1", "longer.json") == (0, ["field-added"])


def test_two_files_ignore_a_config_that_lies_around():
    Path("revgen.toml").write_text("not toml")
    assert rules("old.json", "longer.json") == (0, ["field-added"])


def test_a_file_as_windows_saves_it_is_the_same_schema():
    Path("saved.json").write_bytes(b"\xef\xbb\xbf" + json.dumps(OLD, indent=1).replace("\n", "\r\n").encode())
    assert rules("old.json", "saved.json") == (0, [])


def test_a_git_side_reads_the_files_that_it_refers_to_from_the_commit(monkeypatch):
    Path("spec").mkdir()
    save("spec/main.json", record({"pet": {"$ref": "pet.json"}}))
    save("spec/pet.json", OLD)
    commit()
    save("spec/pet.json", WIDER)
    assert rules("HEAD:spec/main.json", "spec/main.json") == (1, ["enum-value-added"])
    monkeypatch.chdir("spec")
    assert rules("HEAD:./main.json", "HEAD:spec/main.json") == (0, [])


def release(schemas, config=""):
    write_project(Path("spec"), schemas, config, package="pets")
    assert revgen("generate", "-c", "spec/revgen.toml").exit_code == 0


AGAINST = ("-c", "spec/revgen.toml", "--against", "HEAD")


def test_against_catches_a_released_revision_that_changed():
    release({"1": OLD, "2": LONGER})
    commit()
    assert rules(*AGAINST) == (0, [])
    release({"1": WIDER, "2": LONGER})
    code, (change,) = diff(*AGAINST)
    assert (code, change["revision"], change["witness"]["instance"]) == (1, "1", {"mood": "wild"})


def test_against_allows_a_new_revision_and_fails_on_a_removed_one():
    release({"1": OLD, "2": OLD})
    commit()
    release({"1": OLD, "2": OLD, "3": WIDER})
    assert rules(*AGAINST, "--fail-on", "any") == (0, ["revision-added", "enum-value-added"])
    release({"1": OLD})
    assert rules(*AGAINST) == (1, ["revision-removed"])


def test_against_catches_names_that_the_package_lost():
    schema = {"$defs": {"Pet": OLD}, **record({"pet": ref("Pet"), "size": {}})}
    release({"1": schema})
    commit()
    release({"1": schema}, '[names.fields]\n"Document.size" = "weight"')
    assert rules(*AGAINST, "--fail-on", "source") == (1, ["attribute-renamed"])


def test_against_a_commit_from_before_the_project_passes_and_says_why():
    commit()
    release({"1": OLD})
    result = revgen("diff", *AGAINST)
    assert (result.exit_code, "HEAD:spec/revgen.lock does not exist" in result.output) == (0, True)


def test_against_a_commit_with_schemas_but_no_lock_reads_the_schemas():
    write_project(Path("spec"), {"1": OLD}, package="pets")
    commit()
    save("spec/schema0.json", WIDER)
    assert rules(*AGAINST) == (1, ["enum-value-added"])


def test_a_baseline_accepts_its_changes_only_and_fails_when_stale():
    printed = revgen("diff", "old.json", "wider.json", "--print-baseline").stdout
    Path("known.toml").write_text(printed)
    unexplained = revgen("diff", "old.json", "wider.json", "--baseline", "known.toml")
    assert (unexplained.exit_code, "gives no reason" in unexplained.stderr) == (2, True)

    Path("known.toml").write_text(
        "\ufeff" + printed.replace('reason = ""', 'reason = "Agreed."'), "utf-8", newline="\r\n"
    )
    code, (change,) = diff("old.json", "wider.json", "--baseline", "known.toml")
    assert (code, change["accepted"]) == (0, "Agreed.")

    save("widest.json", record({**OLD["properties"], "mood": {"enum": ["calm", "wild", "odd"]}}))
    assert diff("old.json", "widest.json", "--baseline", "known.toml")[0] == 1
    for name in ("text", "json", "markdown", "github"):
        stale = revgen("diff", "old.json", "old.json", "--baseline", "known.toml", "--format", name)
        assert (stale.exit_code, "enum-value-added" in stale.output) == (1, True)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[[accept]", "not valid TOML"),
        ("format = 2", "/format"),
        ("[accept]", "[[accept]]"),
        ('[[accept]]\nrule = "arm-add"\ntype = "A"\nreason = "x"', "'arm-added'"),
        ('[[accept]]\nrule = "arm-added"\nreason = "x"', "'type'"),
        ('[[accept]]\nrule = "arm-added"\ntype = 1', "/accept/0/type"),
        ('[[accept]]\nreson = "x"', "'reason'"),
    ],
)
def test_a_broken_baseline_is_an_error(text, named):
    Path("known.toml").write_text(text)
    result = revgen("diff", "old.json", "old.json", "--baseline", "known.toml")
    assert (result.exit_code, "known.toml" in result.stderr, named in result.stderr) == (2, True, True)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["1", "1.5"], "1.5: is neither a file nor a revision"),
        (["old.json", "gone.json"], "gone.json"),
        (["old.json", "broken.json"], "broken.json: is not valid JSON"),
        (["old.json", "dangling.json"], "#/$defs/Gone"),
        (["v9:old.json", "old.json"], "v9: git knows no such commit"),
        (["HEAD:gone.json", "old.json"], "HEAD:gone.json"),
        (["HEAD:broken.json", "old.json"], "HEAD:broken.json: is not valid JSON"),
        (["--against", "v9"], "v9: git knows no such commit"),
        (["--against", "--help"], "--help: git knows no such commit"),
        (["-c", "gone.toml", "1", "2"], "gone.toml"),
        (["old.json"], "give OLD and NEW"),
        ([], "only one revision"),
        (["old.json", "old.json", "--fail-on", "all"], "'all'"),
    ],
)
def test_bad_input_gets_exit_2_and_is_named(arguments, named):
    write_project(Path(), {"1": OLD})
    Path("broken.json").write_text("{")
    save("dangling.json", ref("Gone"))
    commit()
    result = revgen("diff", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert named in result.stderr


def test_a_git_side_outside_a_repository_is_an_error():
    result = revgen("diff", "HEAD:old.json", "old.json")
    assert (result.exit_code, "not in a git repository" in result.stderr) == (2, True)


ODD = "a\n::error::b\r\x1b[31m%0A`|<img src=x>[c](d) *e* @f,\u202e\\"


def odd_output(*options):
    save("a.json", {"$defs": {ODD: record({ODD: {"enum": ["a"]}})}})
    save("b.json", {"$defs": {ODD: record({ODD: {"enum": ["a", ODD]}})}})
    return CliRunner().invoke(main, ["diff", "a.json", "b.json", *options], color=True).stdout


def test_text_from_a_schema_cannot_act_on_a_terminal():
    plain = re.sub(r"\x1b\[\d+m", "", output := odd_output())
    assert plain != output
    assert "\\x1b[31m" in plain
    assert all(line.isprintable() and not line.strip().startswith("::") for line in plain.split("\n"))


def test_text_from_a_schema_stays_inside_its_annotation():
    annotation, conclusion = odd_output("--format", "github").splitlines()
    match = re.fullmatch(r"::error file=b\.json,line=1,title=[^:,]*::(.*)", annotation)
    assert "%250A" in match[1]
    assert annotation.isprintable()
    assert conclusion == "1 breaking. Failed on 1 change."


def test_text_from_a_schema_is_no_markup_in_markdown():
    page = MarkdownIt().render(odd_output("--format", "markdown"))
    assert set(re.findall(r"<(\w+)", page)) == {"h2", "h3", "p", "ul", "li", "code", "strong"}
    assert "`|&lt;img src=x&gt;[c](d) *e* @f" in page
    assert "@" not in re.sub("<code>.*?</code>", "", page)


def test_text_from_a_schema_survives_json_and_a_baseline():
    (change,) = json.loads(odd_output("--format", "json"))["changes"]
    assert (change["type"], change["witness"]["instance"]) == (ODD, {ODD: ODD})
    printed = odd_output("--print-baseline").replace('reason = ""', 'reason = "Known."')
    Path("known.toml").write_text(printed, "utf-8")
    assert diff("a.json", "b.json", "--baseline", "known.toml")[0] == 0


@pytest.mark.parametrize("option", [*(f"--format={each}" for each in FORMATS), "--print-baseline"])
def test_text_from_a_schema_is_no_command_for_a_ci_runner(option):
    save("odd.json", {"enum": ["##[error]a", "###vso[task.complete]", "b"]})
    save("plain.json", {"enum": ["b"]})
    output = revgen("diff", "odd.json", "plain.json", option).stdout
    assert "task.complete" in output
    assert not re.search(r"##(vso)?\[", output)
    assert diff("odd.json", "plain.json")[1][1]["witness"]["instance"] == "##[error]a"


def test_output_is_utf_8_whatever_the_locale():
    save("odd.json", record({"mood": {"enum": ["calm", "静"]}}))
    command = [sys.executable, "-m", "revgen", "diff", "old.json", "odd.json", "--fail-on=none"]
    done = subprocess.run(command, capture_output=True, check=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "静" in done.stdout.decode()


def test_a_broken_config_in_the_commit_is_blamed_on_the_commit():
    Path("revgen.toml").write_text("package = 1")
    commit()
    write_project(Path(), {"1": OLD})
    result = revgen("diff", "--against", "HEAD")
    assert (result.exit_code, "HEAD:revgen.toml#/package" in result.stderr) == (2, True)


def test_a_baseline_with_its_format_in_quotes_is_told_so():
    Path("accepted.toml").write_text('format = "1"')
    assert "without quotes" in revgen("diff", "old.json", "old.json", "--baseline", "accepted.toml").stderr


def test_a_diff_imports_no_code_generator():
    command = [sys.executable, "-X", "importtime", "-m", "revgen", "diff", "old.json", "longer.json"]
    imported = set(
        re.findall(r"\| +([\w.]+)", subprocess.run(command, capture_output=True, text=True, check=True).stderr)
    )
    assert "jsonschema" in imported
    assert imported.isdisjoint({"black", "jinja2", "datamodel_code_generator"})


def test_the_docs_list_every_rule():
    table = (ROOT / "docs/diff.md").read_text().partition("## Rules")[2].partition("\n## ")[0]
    listed = {
        name
        for line in table.splitlines()
        if line.startswith("| `")
        for name in re.findall("`(.+?)`", line.split("|")[1])
    }
    assert listed == set(Rule)
