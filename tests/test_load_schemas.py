"""Reading schemas: parsing, dialects, errata, references and pins."""

import hashlib
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from revgen.config import Config, RevisionEntry
from revgen.errors import RevgenError
from revgen.files import MAX_BYTES
from revgen.load import load, load_bytes, read_config
from revgen.load.dialects import specification

DIALECTS = {
    "draft-04": "http://json-schema.org/draft-04/schema#",
    "draft-06": "http://json-schema.org/draft-06/schema",
    "draft-07": "https://json-schema.org/draft-07/schema#",
    "2019-09": "https://json-schema.org/draft/2019-09/schema",
    "2020-12": "https://json-schema.org/draft/2020-12/schema",
}


@pytest.fixture(autouse=True)
def no_mirror(monkeypatch):
    monkeypatch.delenv("REVGEN_MIRROR", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def root_of(source):
    return source.documents[source.uri].root


def write(folder, files):
    for name, schema in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(schema))


def load_with(folder, text, where='path = "a.json"'):
    (folder / "revgen.toml").write_text(f'package = "p"\n[[revisions]]\nname = "1"\n{where}\n{text}')
    config = read_config(folder / "revgen.toml")
    return load(config.revisions[0], config)


@pytest.mark.parametrize(
    ("text", "pointer", "words"),
    [
        ('{"a": 1,}', "", "line 1 column"),
        ("", "", "not valid JSON"),
        ('{"properties": {"a": {}, "a": {}}}', "/properties/a", "twice"),
        ('{"maximum": NaN}', "/maximum", "finite"),
        ('{"enum": [1, 1e999]}', "/enum/1", "finite"),
        ('{"const": "\\ud800"}', "/const", "surrogate"),
        ('{"const": ' + "9" * 5000 + "}", "", "not valid JSON"),
        ('{"not":' * 65 + "{}" + "}" * 65, None, "limit of 64"),
        ("[" * 100_000, "", "limit of 64"),
        ("[]", "", "a data file with one array"),
        ('{"properties": {"a/b": {"type": "text"}}}', "/properties/a~1b/type", "not valid JSON Schema"),
        ('{"minimum": 0, "exclusiveMinimum": true}', "/exclusiveMinimum", "name its draft"),
        ('{"$schema": "http://json-schema.org/draft-03/schema#"}', "/$schema", "unknown dialect"),
        ('{"$defs": {"Tool": {}}, "items": {"$ref": "#/$defs/Tol"}}', "/items/$ref", "did you mean '#/$defs/Tool'?"),
        ('{"$ref": "#nowhere"}', "/$ref", "leads nowhere"),
        ('{"title": "x", "$ref": "#/title"}', "/$ref", "not a schema"),
        ('{"$ref": "#/x/y", "x": {"y": {"type": 5}}}', "/x/y/type", "not valid JSON Schema"),
        (f'{{"$schema": "{DIALECTS["draft-07"]}", "$defs": {{"A": {{"$ref": "#/B"}}}}}}', "/$defs/A/$ref", "nowhere"),
        (f'{{"$schema": "{DIALECTS["draft-04"]}", "$ref": 5}}', "/$ref", "string"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_schema_is_named_with_its_place(text, pointer, words):
    with pytest.raises(RevgenError) as caught:
        load_bytes(text.encode(), "s.json")
    assert caught.value.file == "s.json"
    assert pointer in (None, caught.value.pointer)
    assert words in str(caught.value)
    assert len(str(caught.value)) < 600


@pytest.mark.parametrize("keyword", ["not", "items", "additionalProperties"])
@pytest.mark.parametrize("dialect", ["2019-09", "2020-12"])
def test_nesting_up_to_the_limit_loads(keyword, dialect):
    schema = {}
    for _ in range(63):
        schema = {keyword: schema}
    schema["$schema"] = DIALECTS[dialect]
    assert root_of(load_bytes(json.dumps(schema).encode(), "s.json")) == schema


def test_a_file_past_the_size_limit_is_refused(tmp_path):
    with (tmp_path / "a.json").open("wb") as stream:
        stream.truncate(MAX_BYTES * 100)
    with pytest.raises(RevgenError, match="limit of 32 MiB"):
        load(RevisionEntry(name="1", path=str(tmp_path / "a.json")), Config(package="schema", revisions=[]))


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_dialect_is_detected_and_dependencies_may_mix_kinds(dialect):
    schema = {"$schema": DIALECTS[dialect], "dependencies": {"a": {}, "b": ["a"]}, "additionalProperties": False}
    source = load_bytes(json.dumps(schema).encode(), "s.json")
    assert source.documents[source.uri].dialect == dialect


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_schema_saved_on_windows_reads_the_same(encoding):
    assert root_of(load_bytes('{\r\n"const": "é"\r\n}\r\n\r\n'.encode(encoding), "s.json")) == {"const": "é"}


def test_a_value_whose_id_is_no_string_has_no_id():
    assert specification("draft-04").create_resource({"id": [], "$id": "#/a"}).id() is None


def test_a_ref_that_is_data_is_not_followed():
    schema = {"const": {"$ref": "gone.json"}, "properties": {"$ref": {"type": "string"}}}
    assert len(load_bytes(json.dumps(schema).encode(), "s.json").documents) == 1


@pytest.mark.parametrize(
    ("erratum", "expected"),
    [
        ('pointer = "/$defs/A/enum/0"\nold = 1\nnew = 3', {"enum": [3, 2]}),
        ('pointer = "/definitions/A/enum/0"\nold = 1\nnew = 3', {"enum": [3, 2]}),
        ('pointer = "/$defs/A/enum/0"\nold = 7\nnew = 1', {"enum": [1, 2]}),
        ('pointer = "/$defs/A/enum/0"\nold = 1\nremove = true', {"enum": [2]}),
        ('pointer = "/$defs/A/enum/2"\nnew_json = "null"', {"enum": [1, 2, None]}),
        ('pointer = "/$defs/A/title"\nnew = "t"', {"enum": [1, 2], "title": "t"}),
        ('pointer = "/$defs/A/enum"\nold_json = "[1, 2]"\nremove = true', {}),
    ],
)
def test_an_erratum_replaces_adds_or_removes(tmp_path, erratum, expected):
    write(tmp_path, {"a.json": {"$defs": {"A": {"enum": [1, 2]}}}})
    assert root_of(load_with(tmp_path, f'[[errata]]\nreason = "r"\n{erratum}'))["$defs"]["A"] == expected


@pytest.mark.parametrize(
    ("erratum", "words"),
    [
        ('pointer = "/const"\nold = true\nnew = 2', "expects true, but the schema has 1"),
        ('pointer = "/const"\nnew = 2', "expects nothing, but the schema has 1"),
        ('pointer = "/gone/type"\nnew = "string"', "no such place"),
        ('pointer = "/gone/type"\nold = "string"\nremove = true', "no such place"),
        ('pointer = "/const"\nold = 1\nnew = 2\ndocument = "b.json"', "does not refer to 'b.json'"),
    ],
)
def test_a_stale_erratum_stops_the_build(tmp_path, erratum, words):
    write(tmp_path, {"a.json": {"const": 1}})
    with pytest.raises(RevgenError, match=words) as caught:
        load_with(tmp_path, f'[[errata]]\nreason = "r"\n{erratum}')
    assert "revgen.toml#/errata/0" in str(caught.value)


def test_an_erratum_can_mend_a_file_that_the_schema_refers_to(tmp_path):
    write(tmp_path, {"a.json": {"$ref": "b.json"}, "b.json": {"type": "int"}})
    erratum = '[[errata]]\nreason = "r"\ndocument = "b.json"\npointer = "/type"\nold = "int"\nnew = "integer"'
    source = load_with(tmp_path, erratum)
    assert source.registry.resolver(source.uri).lookup("b.json").contents == {"type": "integer"}


@pytest.mark.parametrize("identity", [{}, {"$id": "https://example.com/schemas/v1/a.json"}])
def test_references_reach_local_files_and_come_back(tmp_path, identity):
    files = {
        "v1/a.json": {**identity, "items": {"$ref": "../my%20parts/b.json#/$defs/B"}},
        "my parts/b.json": {"$defs": {"B": {"$ref": "c.json"}}},
        "my parts/c.json": {"items": {"$ref": "../v1/a.json"}},
    }
    write(tmp_path, files)
    source = load_with(tmp_path, "", 'path = "v1/a.json"')
    assert [each.root for each in source.documents.values()] == list(files.values())
    assert list(source.files) == list(files)


def test_a_missing_file_is_reported_at_the_reference(tmp_path):
    write(tmp_path, {"a.json": {"items": {"$ref": "b.json"}}})
    with pytest.raises(RevgenError, match=r"a\.json#/items/\$ref.*b\.json, which cannot be read"):
        load(RevisionEntry(name="1", path=str(tmp_path / "a.json")), Config(package="schema", revisions=[]))


@pytest.fixture
def server(tmp_path):
    folder, requests = tmp_path / "served", []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    def publish(name, schema):
        write(folder, {name: schema})
        return f'url = "{url}/{name}"\nsha256 = "{hashlib.sha256((folder / name).read_bytes()).hexdigest()}"'

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as httpd:
        url = f"http://127.0.0.1:{httpd.server_port}"
        threading.Thread(target=httpd.serve_forever, args=[0.01]).start()
        yield SimpleNamespace(url=url, folder=folder, requests=requests, publish=publish)
        httpd.shutdown()


def test_a_pinned_url_is_downloaded_once_into_an_ignored_cache(tmp_path, server):
    pin = server.publish("a.json", {"type": "string"})
    assert [root_of(load_with(tmp_path, "", pin)) for _ in range(2)] == [{"type": "string"}] * 2
    assert server.requests == ["/a.json"]
    assert (tmp_path / ".revgen/.gitignore").read_text() == "*\n"


def test_a_damaged_cache_is_downloaded_again(tmp_path, server):
    pin = server.publish("a.json", {"type": "string"})
    load_with(tmp_path, "", pin)
    next(tmp_path.glob(".revgen/*.json")).write_text("{}")
    assert root_of(load_with(tmp_path, "", pin)) == {"type": "string"}


def test_a_file_that_changed_since_it_was_pinned_is_refused(tmp_path, server):
    pin = server.publish("a.json", {"type": "string"})
    server.publish("a.json", {})
    with pytest.raises(RevgenError, match=f"its sha256 is {hashlib.sha256(b'{}').hexdigest()}"):
        load_with(tmp_path, "", pin)
    assert not list(tmp_path.glob(".revgen/*.json"))


def test_a_failed_download_points_to_the_mirror(tmp_path, server):
    with pytest.raises(RevgenError, match=r"(?s)404.*REVGEN_MIRROR"):
        load_with(tmp_path, "", server.publish("a.json", {}).replace("a.json", "b.json"))


def test_a_mirror_is_searched_by_hash_and_nothing_is_downloaded(tmp_path, server, monkeypatch):
    write(tmp_path, {"mirror/a.json": {}, "mirror/deep/other-name": {"type": "string"}})
    monkeypatch.setenv("REVGEN_MIRROR", str(tmp_path / "mirror"))
    assert root_of(load_with(tmp_path, "", server.publish("a.json", {"type": "string"}))) == {"type": "string"}
    with pytest.raises(RevgenError, match="no file under REVGEN_MIRROR"):
        load_with(tmp_path, "", server.publish("a.json", {"type": "null"}))
    assert server.requests == []


def test_a_reference_to_a_url_is_fetched_only_if_pinned(tmp_path, server):
    pin = server.publish("b.json", {"type": "string"})
    write(tmp_path, {"a.json": {"$ref": f"{server.url}/b.json"}, "copy.json": {"type": "null"}})
    with pytest.raises(RevgenError, match=r"(?s)not pinned.*\[\[documents\]\]"):
        load_with(tmp_path, "")
    copied = load_with(tmp_path, f'[[documents]]\nurl = "{server.url}/b.json"\npath = "copy.json"')
    assert copied.documents[f"{server.url}/b.json"].root == {"type": "null"}
    assert server.requests == []
    assert load_with(tmp_path, f"[[documents]]\n{pin}").documents[f"{server.url}/b.json"].root == {"type": "string"}


def test_a_document_can_be_downloaded_from_another_address_than_it_is_named_by(tmp_path, server):
    pin = server.publish("b.json", {"type": "string"}).replace("url =", 'url = "urn:example:b"\nsource =')
    write(tmp_path, {"a.json": {"$ref": "urn:example:b"}})
    assert load_with(tmp_path, f"[[documents]]\n{pin}").documents["urn:example:b"].root == {"type": "string"}
    with pytest.raises(RevgenError, match="/documents/0/source: must be an http"):
        load_with(tmp_path, f"[[documents]]\n{pin.replace('http:', 'file:')}")


def test_a_downloaded_schema_cannot_read_a_local_file(tmp_path, server):
    write(tmp_path, {"local.json": {}})
    with pytest.raises(RevgenError, match="not pinned"):
        load_with(tmp_path, "", server.publish("a.json", {"$ref": (tmp_path / "local.json").as_uri()}))


def test_each_mcp_erratum_changes_each_revision_that_it_covers(data, monkeypatch):
    monkeypatch.setenv("REVGEN_MIRROR", str(data / "schemas"))
    config = read_config(Path(__file__).parent.parent / "spec/mcp/revgen.toml")
    for entry in config.revisions:
        corrected = root_of(load(entry, config))
        for erratum in (each for each in config.errata if each.covers(entry.name, config.order)):
            without = config.model_copy(update={"errata": [each for each in config.errata if each is not erratum]})
            assert root_of(load(entry, without)) != corrected


KEYWORDS = ["$ref", "$id", "id", "$anchor", "$dynamicRef", "$schema", "$defs", "definitions", "properties", "items"]
KEYWORDS += ["dependencies", "allOf", "not", "additionalProperties", "contentSchema", "const", "a"]
WORDS = ["#", "#a", "#/a", "#/a/0", "#/allOf/0", "#/allOf/x", "#/$defs/a", "#/not", "a", "", "//[", "urn:a", "%00", "/"]
FUZZED = st.recursive(
    st.sampled_from([None, True, 1, {}, *WORDS, *DIALECTS.values()]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYWORDS), inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=400)
@given(st.dictionaries(st.sampled_from(KEYWORDS), FUZZED, max_size=3), st.sampled_from(list(DIALECTS.values())))
def test_any_document_loads_or_is_refused_with_our_error(schema, dialect):
    schema = {**schema, "$schema": dialect}
    try:
        assert root_of(load_bytes(json.dumps(schema).encode(), "s.json")) == schema
    except RevgenError as error:
        assert error.file and error.fix
