"""The forms in which people publish schemas: YAML, folders and globs; and files that are no schema."""

import json
import subprocess
from pathlib import Path

import pytest

from revgen.errors import RevgenError
from revgen.load.parsing import parse_file
from support.lowering import INTEGER, TEXT, record, ref
from support.packages import import_generated, revgen


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content if isinstance(content, str) else json.dumps(content))


def built(package, *revisions):
    for arguments in (["init", "--package", package, *revisions], ["generate"]):
        result = revgen(*arguments)
        assert result.exit_code == 0, result.output
    return import_generated(Path("revgen.toml").absolute())


def changes(*sides):
    return [(each["rule"], each["witness"] is not None) for each in diff(*sides)]


def diff(*sides):
    return json.loads(revgen("diff", *sides, "--format", "json").stdout)["changes"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (
            "[on, off, yes, no, y, 2024-01-02, 12:30, 1_000, 0b1, =]",
            ["on", "off", "yes", "no", "y", "2024-01-02", "12:30", "1_000", "0b1", "="],
        ),
        ("[true, null, ~, 010, 0o10, 0x10, 1e3, '1', !!str 2]", [True, None, None, 10, 8, 16, 1000.0, "1", "2"]),
        ("{200: a, on: b, null: c, 1.10: d}", {"200": "a", "on": "b", "null": "c", "1.10": "d"}),
        ("- &a {x: 1, y: 1}\n- {<<: *a, y: 2}", [{"x": 1, "y": 1}, {"x": 1, "y": 2}]),
        ("[&a 1, *a, &a 2, *a]", [1, 1, 2, 2]),
        ('"\\ud83d\\ude00"', "😀"),
    ],
)
def test_yaml_is_read_as_version_1_2(text, value):
    assert json.dumps(parse_file(text.encode(), "s.yaml")) == json.dumps(value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_yaml_saved_on_windows_reads_the_same(encoding):
    assert parse_file("---\r\na: |\r\n  é\r\n  b\r\n\r\n".encode(encoding), "s.yml") == {"a": "é\nb\n"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a: 1\nb: [2", "not valid YAML: line 2"),
        ("a: 1\na: 2", "line 2: the key 'a' occurs twice"),
        ("a: 1\n---\nb: 2", "single document"),
        ("a: !include b.yaml", "the tag !include"),
        ("a: !!bool maybe", "'maybe' is not"),
        ("a: .inf", "finite"),
        ('a: "\\ud800"', "surrogate"),
        ("[a]: 1", "this key is a list"),
        ("<<: 1", "only a mapping"),
        ("a: \0", "not valid YAML"),
        ("a: &a [*a]", "limit of 64"),
        ("- " * 5000, "limit of 64"),
        ("- &n0 x\n" + "".join(f"- &n{i + 1} [{f'*n{i}, ' * 9}]\n" for i in range(12)), "aliases repeat"),
    ],
    ids=lambda value: value[:20],
)
def test_yaml_that_stands_for_no_json_is_refused(text, words):
    with pytest.raises(RevgenError, match=words):
        parse_file(text.encode(), "s.yaml")


def test_a_yaml_schema_and_its_json_twin_take_the_same_values():
    write({"a.yaml": "properties:\n  on: &flag\n    $ref: flag.yml\n  off: *flag", "flag.yml": "enum: [yes, no]"})
    write({"b.json": {"properties": {key: {"enum": ["yes", "no"]} for key in ["on", "off"]}}})
    assert changes("a.yaml", "b.json") == [("type-removed", False)]  # `flag` has no name in the second.


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ({"openrpc": "1.2.6", "$schema": "https://meta.open-rpc.org/", "methods": []}, "an OpenRPC document"),
        ({"asyncapi": "3.0.0", "components": {"schemas": {"A": TEXT}}}, "an AsyncAPI document"),
        ({"type": "record", "name": "A", "fields": []}, "an Avro schema"),
        ({"name": "app", "version": "1.0.0", "type": "module"}, "a data file, with the keys name, version, type"),
        ({"name": "app", "dependencies": {"left": "1"}, "required": True}, "a data file"),
        ({"total": 1, "items": [{"id": 1}]}, "a data file"),
        ({"$schema": "https://example.com/app.json", "port": 80}, "a data file that follows https://example.com/app"),
        ([{"id": 1}], "a data file with one array"),
        ({"title": "A book", "description": "Long"}, "no constraint"),
        ({"$schema": "http://json-schema.org/draft-07/schema#", "propertes": {}}, "its keys are $schema, propertes"),
        ({}, "empty"),
        (True, "no constraint"),
        ({"openapi": "3.1.0", "paths": {}}, "without components/schemas"),
        ({"openapi": "4.0.0"}, "OpenAPI 4.0.0 is not"),
    ],
)
def test_every_command_refuses_a_file_that_is_no_schema_with_what_it_seems_to_be(content, words):
    write({"a.json": content})
    for arguments in (["init", "--package", "p", "1=a.json"], ["generate"], ["diff", "a.json", "a.json"]):
        result = revgen(*arguments)
        assert (result.exit_code, words in result.stderr) == (2, True), result.output


def test_keywords_of_the_authors_own_do_not_make_a_schema_data():
    write({"a.json": {"name": "a", "version": "1", "owner": "b", "properties": {"n": INTEGER}}})
    assert revgen("init", "--package", "p", "1=a.json").exit_code == 0


def shop(folder, **more):
    write(
        {
            f"{folder}/order.schema.json": record(
                price={"$ref": "parts/money.json"}, buyer={"$ref": "user.yaml"}, **more
            ),
            f"{folder}/user.yaml": "type: object\nproperties: {name: {type: string}}",
            f"{folder}/parts/money.json": record(cents=INTEGER),
            f"{folder}/common.json": {"$defs": {"Note": record("text")}},
            f"{folder}/README.md": "Not a schema.",
        }
    )


@pytest.mark.parametrize(("number", "path"), list(enumerate(["v[1]", "v[1]/", "v[1]/*.*", "v[1]/**/*"])))
def test_each_file_of_a_folder_is_a_type(number, path):
    shop("v[1]")
    package = built(f"shop_{number}", f"1={path}")
    order = package.Codec("1").load("Order", {"price": {"cents": 5}, "buyer": {"name": "a"}})
    assert order == package.types.Order(price=package.types.Money(cents=5), buyer=package.types.User(name="a"))
    assert sorted(package.types.__all__) == ["Document", "Money", "Note", "Order", "User"]


def test_a_file_that_joins_or_leaves_a_folder_is_noticed():
    write({"v1/a.json": record("a")})
    built("growing", "1=v1/*.json")
    write({"v1/b.json": record("b")})
    assert revgen("generate", "--check").exit_code == 1
    assert revgen("generate").exit_code == 0 and '"B"' in Path("revgen.lock").read_text()
    Path("v1/a.json").unlink()
    assert revgen("generate").exit_code == 0 and '"A"' not in Path("revgen.lock").read_text()


def test_files_that_share_an_id_keep_their_own_definitions():
    for name, kind in (("a", TEXT), ("b", INTEGER)):
        write({f"v1/{name}.json": record(x=ref("X")) | {"$id": "urn:copied", "$defs": {"X": kind}}})
    codec = built("copied_ids", "1=v1").Codec("1")
    assert (codec.load("A", {"x": "a"}).x, codec.load("B", {"x": 1}).x) == ("a", 1)


def test_a_definition_that_each_file_repeats_is_removed_once_and_only_when_its_last_copy_goes():
    named, plain = record(x=ref("X")) | {"$defs": {"X": TEXT}}, record(x=TEXT)
    for folder, schemas in (("v1", [named, named]), ("v2", [named, plain]), ("v3", [plain, plain])):
        write({f"{folder}/{name}.json": each for name, each in zip("ab", schemas, strict=True)})
    assert (changes("v1", "v2"), changes("v1", "v3")) == ([], [("type-removed", False)])


def test_a_title_that_completes_the_name_of_a_file_names_its_class():
    write({"v1/Boot.json": record("a") | {"title": "BootRequest"}, "v2/BootRequest.json": record("a", "b")})
    types = built("titled_files", "1=v1", "2=v2").types
    assert types.Boot is types.BootRequest and types.Boot.__name__ == "BootRequest"


def test_a_folder_without_schemas_or_with_data_is_refused():
    write({"v1/deep/a.json": TEXT, "v2/a.json": TEXT, "v2/package.json": {"name": "a"}})
    result = revgen("init", "--package", "p", "1=v1", "2=v2")
    assert "FOLDER/**/*.json" in result.stderr and "package.json: is not a schema" in result.stderr


def test_folders_are_compared_in_the_working_tree_and_in_a_commit():
    shop("v1")
    shop("v2", code=TEXT)
    expected = changes("v1", "v2")
    assert [witnessed for _, witnessed in expected] == [True]
    assert changes("v1/*", "v2/*") == expected
    revgen("init", "--package", "p", "1=v1")
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "First"]):
        subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@example.com", *command], check=True)
    shop("v1", code=TEXT)
    assert changes("HEAD:v1", "v1") == changes("HEAD:v1/*.*", "v1") == expected
    assert diff("--against", "HEAD")[0]["rule"] == expected[0][0]
