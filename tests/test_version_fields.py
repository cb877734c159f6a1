"""The field in which a document states its revision: found by `init`, read by the package, written by its encoders."""

import json
from pathlib import Path

import pytest

from revgen.errors import RevgenError
from revgen.load import load_bytes, read_config
from revgen.lower.version_fields import find_version_fields
from support.lowering import INTEGER, TEXT, aligned, const, record, ref
from support.packages import build_package, init_package, lint_findings


def found(schemas):
    """By pointer, the value that `init` finds for each revision."""
    sources = {name: load_bytes(json.dumps(schema).encode(), "schema.json") for name, schema in schemas.items()}
    values = {}
    for entry in find_version_fields(sources):
        covered = [name for name in schemas if entry.covers(name, list(schemas))]
        values.setdefault(entry.pointer, []).extend(map(entry.value_at, covered))
    return values


def at(key, *fields, names=("1.0", "2.0")):
    return {name: record(**{key: field}) for name, field in zip(names, fields, strict=True)}


URL = "https://example.com/manifest/{}.json"


@pytest.mark.parametrize(
    ("schemas", "expected"),
    [
        (at("version", const("1.0"), {"enum": ["2.0"]}), {"/version": ["1.0", "2.0"]}),
        (at("version", const(3), const(7), names=("old", "new")), {"/version": [3, 7]}),
        (at("version", {"enum": ["1.0"]}, {"enum": ["1.0", "2.0"]}), {"/version": ["1.0", "2.0"]}),
        (at("specVersion", {"examples": ["1.0"]}, {"default": "2.0"}), {"/specVersion": ["1.0", "2.0"]}),
        (at("specVersion", {"examples": ["1.0"]}, TEXT), {"/specVersion": ["1.0", "2.0"]}),
        (at("boats", *({"pattern": rf"^{each}\.0\.\d+$"} for each in "12")), {"/boats": ["1.0.0", "2.0.0"]}),
        (at("minor", {"minimum": 4}, {"minimum": 5}, names=("4.4", "4.5")), {"/minor": [4, 5]}),
        (at("version", const("1.0"), names=["1.0"]), {"/version": ["1.0"]}),
        (
            {"2.0": record(rowing=const("2.0")), "3.0": record(boats=const("3.0"))},
            {"/rowing": ["2.0"], "/boats": ["3.0"]},
        ),
        (
            {
                "old": record(meta=ref("Meta"))
                | {"$id": URL.format("v9"), "$defs": {"Meta": record(schema_version={"default": URL.format("v9")})}},
                "new": record(meta=record("schema_version")) | {"$id": URL.format("v10")},
            },
            {"/meta/schema_version": [URL.format("v9"), URL.format("v10")]},
        ),
    ],
    ids=["constant", "other names", "enum", "example", "gap", "pattern", "minimum", "alone", "renamed", "nested"],
)
def test_init_finds_the_field_that_states_the_revision(schemas, expected):
    assert found(schemas) == expected


@pytest.mark.parametrize(
    "schemas",
    [
        at("version", TEXT, TEXT),
        at("version", INTEGER | {"default": 1}, INTEGER | {"default": 1}),
        at("version", {"examples": ["0.3.1"]}, {"examples": ["0.4.0"]}),
        at("pythonVersion", {"enum": ["3.8", "3.9"]}, {"enum": ["3.9", "3.10"]}),
        at("jsonrpc", const("2.0"), const("2.0")),
        at("scale", {"default": "1.0"}, {"default": "2.0"}),
        at("version", {"examples": ["1.0.0"]}, names=["1"]),
    ],
    ids=["no evidence", "a counter", "the user's own", "a choice", "never changes", "no version", "an example alone"],
)
def test_init_takes_no_field_that_may_hold_the_users_own_data(schemas):
    assert found(schemas) == {}


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    schemas = {name: record(version=const(f"{name}.0"), name=TEXT) for name in "12"}
    return init_package(tmp_path_factory.mktemp("constant"), schemas)


def test_a_version_constant_is_read_and_translated(package):
    old = {"version": "1.0", "name": "a"}
    assert list(package.tables.FIELD_REVISIONS) == ["Document"]
    assert package.translate(old, "1", "2").frame == {"version": "2.0", "name": "a"}
    assert package.translate(old, "1", "2").dropped == []
    model = package.decode(json.dumps(old).encode())
    for document in (old, json.dumps(old), b"\xef\xbb\xbf" + json.dumps(old).encode(), model):
        assert package.revision_of(document) == "1"
    assert json.loads(package.Codec("2").encode(model))["version"] == "2.0"
    assert model.version == "1.0"


def test_a_document_is_built_without_its_version(package):
    assert [package.Codec(each).dump(package.types.Document(name="a"))["version"] for each in "12"] == ["1.0", "2.0"]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"version": "7.0"}, '/version: "7.0" is no known revision; expected "1.0" or "2.0"'),
        ({"version": ["1.0"]}, "is no known revision"),
        ({"name": "a"}, "states no revision at /version"),
        ([], "states no revision"),
        (b"{", "not JSON"),
        ({"version": "1.0"}, "/name: this key is required; the revision is 1"),
    ],
)
def test_a_document_that_cannot_be_read_gets_an_error_with_the_cause(package, document, message):
    with pytest.raises(package.ProtocolError, match=message):
        package.decode(document)


def test_init_writes_an_entry_that_serves_revisions_added_later(package):
    config = read_config(Path(package.__file__).parents[2] / "revgen.toml")
    assert [(each.pointer, each.value, each.until) for each in config.version_fields] == [
        ("/version", "{revision}.0", None)
    ]


ENTRY = '[[version_fields]]\npointer = "{}"\nvalue = "{}"\n'


@pytest.fixture(scope="module")
def open_ended(tmp_path_factory):
    schemas = {name: record("name", meta=record("format", "$schema")) for name in ("3.0", "3.1")}
    config = ENTRY.format("/meta/format", "{revision}.0") + ENTRY.format("/meta/$schema", URL.format("{revision}"))
    return build_package(tmp_path_factory.mktemp("open"), schemas, config, formatted=True)


@pytest.mark.parametrize(
    ("stated", "revision", "encoded", "translated"),
    [
        ("3.0.0", "3.0", "3.1.0", "3.1.0"),
        ("3.0.3", "3.0", "3.1.0", "3.1.0"),
        ("3.1.2", "3.1", "3.1.2", "3.1.2"),
        ("3.10.0", "3.0", "3.10.0", "3.1.0"),
    ],
)
def test_a_patch_version_belongs_to_its_revision(open_ended, stated, revision, encoded, translated):
    document = {"meta": {"format": stated}}
    assert open_ended.revision_of(document, default="3.0") == revision
    model = open_ended.decode(document, default="3.0")
    assert open_ended.Codec(revision).dump(model) == document
    assert open_ended.Codec("3.1").dump(model) == {"meta": {"format": encoded}}
    assert open_ended.translate(document, revision, "3.1").frame == {"meta": {"format": translated}}


def test_the_first_field_decides_and_every_one_that_is_set_is_written(open_ended):
    document = {"meta": {"format": "3.0.0", "$schema": URL.format("3.1")}}
    assert open_ended.revision_of(document) == "3.0"
    assert open_ended.revision_of({"meta": {"$schema": URL.format("3.1")}}) == "3.1"
    assert open_ended.translate(document, "3.1", "3.0").frame["meta"]["$schema"] == URL.format("3.0")
    assert open_ended.translate({"meta": {}}, "3.0", "3.1").frame == {"meta": {}}


def test_a_package_with_version_fields_passes_ruff(open_ended):
    assert lint_findings(open_ended) == ""


def test_an_older_value_that_the_enum_lists_round_trips(tmp_path):
    package = init_package(tmp_path, at("version", {"enum": ["1.0"]}, {"enum": ["1.0", "2.0"]}))
    codec = package.Codec("2.0")
    assert codec.dump(codec.decode({"version": "1.0"})) == {"version": "1.0"}
    assert package.translate({"version": "1.0"}, "1.0", "2.0").frame == {"version": "2.0"}


def test_a_version_field_that_was_renamed_is_translated(tmp_path):
    package = init_package(tmp_path, {"2.0": record(rowing=const("2.0")), "3.0": record(boats=const("3.0"))})
    assert package.translate({"rowing": "2.0"}, "2.0", "3.0").frame == {"boats": "3.0"}
    assert package.translate({"boats": "3.0"}, "3.0", "2.0").frame == {"rowing": "2.0"}
    assert package.revision_of(package.decode({"boats": "3.0"})) == "3.0"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (ENTRY.format("/verison", "{revision}"), "1 has no field /verison(.|\n)*did you mean 'version'"),
        (ENTRY.format("/version", "1"), '/version cannot hold "1" at 2'),
        (ENTRY.format("version", "1"), "is not a JSON Pointer"),
        ("envelope = {}\n" + ENTRY.format("/version", "1"), "negotiates its revision"),
    ],
)
def test_an_entry_that_cannot_hold_is_an_error(config, message):
    with pytest.raises(RevgenError, match=message):
        aligned(record(version=const("1")), record(version=const("2")), config=config)
