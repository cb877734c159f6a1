"""Reading revgen.toml."""

from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from revgen.errors import RevgenError
from revgen.load import parse_config, read_config

ONE = '[[revisions]]\nname = "1"\npath = "a.json"\n'
TWO = ONE + '[[revisions]]\nname = "2"\npath = "b.json"\n'
TOP = 'package = "p"\n'
ERRATUM = '[[errata]]\nreason = "r"\npointer = "/type"\n'
MCP_CONFIG = Path(__file__).parent.parent / "spec/mcp/revgen.toml"


@pytest.mark.parametrize(
    ("text", "pointer", "words"),
    [
        ('pakage = "p"\n' + ONE, "/pakage", "did you mean 'package'?"),
        (TOP + '[[revisions]]\nnmae = "1"\n', "/revisions/0/nmae", "did you mean 'name'?"),
        (TOP + ONE + "[methods]\nrequest = {}\n", "/methods/request", "did you mean 'requests'?"),
        (TOP + ONE + "[names]\nzzz = 1\n", "/names/zzz", "types, fields, same"),
        (TOP + ONE + "descriptions = false\n", "/revisions/0/descriptions", "above the first [table]"),
        (ONE, "/package", "missing"),
        (TOP + '[[revisions]]\nname = 2025-06-18\npath = "a"\n', "/revisions/0/name", "in quotes"),
        (TOP + '[revisions]\nname = "1"\n', "/revisions", "[[revisions]]"),
        (TOP + "revisions = []\n", "/revisions", "no revision"),
        (TOP + ONE + ONE, "/revisions/1/name", "listed twice"),
        (TOP + TWO.replace('"1"', '"1.0"').replace('"2"', '"1-0"'), "/revisions/1/name", "module v1_0"),
        (TOP + ONE.replace('"1"', '"a\\nb"'), "/revisions/0/name", "printable"),
        (TOP + '[[revisions]]\nname = "1"\n', "/revisions/0", "either a path or a url"),
        (TOP + ONE.replace('path = "', 'url = "http://127.0.0.1/'), "/revisions/0", "must be pinned"),
        (TOP + ONE.replace("path", f'sha256 = "{"0" * 64}"\nurl'), "/revisions/0/url", "use path"),
        (TOP + ONE + 'sha256 = "abc"\n', "/revisions/0/sha256", "64 hexadecimal"),
        (TOP + ONE + '[[documents]]\nurl = "http://127.0.0.1/a"\n', "/documents/0", "must be pinned"),
        ('package = "my-codec"\n' + ONE, "/package", "cannot be imported"),
        ('package = "a.class"\n' + ONE, "/package", "cannot be imported"),
        ('package = "json"\n' + ONE, "/package", "already"),
        (TOP + 'version = "one"\n' + ONE, "/version", "1.2.0"),
        ("format = 2\nfuture = true\n", "/format", "upgrade revgen"),
        (TOP + TWO + ERRATUM + 'new = 1\nsince = "3"\n', "/errata/0/since", "no revision '3'"),
        (TOP + TWO + '[[fields]]\nat = []\nsince = "2"\nuntil = "1"\n', "/fields/0", "comes after"),
        (TOP + ONE + ERRATUM, "/errata/0", "a new value or remove"),
        (TOP + ONE + ERRATUM + "remove = true", "/errata/0", "give it as old"),
        (TOP + ONE + ERRATUM + 'new = 1\nnew_json = "1"\n', "/errata/0", "both"),
        (TOP + ONE + ERRATUM + 'new_json = "nil"\n', "/errata/0/new_json", "not valid JSON"),
        (TOP + ONE + ERRATUM + "new = nan\n", "/errata/0/new", "finite"),
        (TOP + ONE + ERRATUM + "new = { a = [2025-01-01] }\n", "/errata/0/new/a/0", "in quotes"),
        (TOP + ONE + ERRATUM.replace("/type", "type") + "new = 1\n", "/errata/0/pointer", "JSON Pointer"),
        (TOP + ONE + "[error_codes]\nBUSY = 1\n", "/error_codes", "only a JSON-RPC"),
        (TOP + "[[revisions]\n", "", "line 2"),
        ("a = " + "[" * 5000, "", "not valid TOML"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_is_named_with_its_place_and_mend(text, pointer, words):
    with pytest.raises(RevgenError) as caught:
        parse_config(text, Path("some.toml"))
    assert (caught.value.file, caught.value.pointer) == ("some.toml", pointer)
    assert words in str(caught.value)


def test_a_config_saved_on_windows_reads_the_same(tmp_path):
    path = tmp_path / "revgen.toml"
    path.write_bytes(b"\xef\xbb\xbf" + MCP_CONFIG.read_bytes().replace(b"\n", b"\r\n"))
    assert read_config(path).model_dump() == read_config(MCP_CONFIG).model_dump()
    assert read_config(path).file == path


def test_a_missing_config_points_to_init(tmp_path):
    with pytest.raises(RevgenError, match="revgen init"):
        read_config(tmp_path / "revgen.toml")


LINES = MCP_CONFIG.read_text().splitlines()
VALUES = ["1", "true", "nan", '""', '"\\u0000"', "[]", "[[]]", "{}", "{ a = 1 }", "2025-01-01", '["x"]', "9" * 5000]


@settings(max_examples=200)
@given(st.dictionaries(st.integers(0, len(LINES) - 1), st.sampled_from([None, *VALUES]), min_size=1, max_size=2))
def test_a_mutated_config_is_read_or_refused_with_our_error(edits):
    lines = list(LINES)
    for index, value in edits.items():
        lines[index] = "" if value is None else f"{lines[index].partition('=')[0]} = {value}"
    with suppress(RevgenError):
        assert parse_config("\n".join(lines), MCP_CONFIG).revisions
