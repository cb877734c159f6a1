"""The config's summaries and links, as editors and API pages show them."""

import pytest
from pydantic import BaseModel

from mcp_codec import types, v2025_06_18
from support.diffs import record, ref
from support.packages import build_package, revgen, write_project

DOCS = '[docs]\nsummaries = "words.toml"\nlink = "https://example.com/{revision}#{lowercase}"'
WORDS = r"""
types = { Boat = 'Floats on "C:\new" water.' }
fields = { "Boat.draft" = "How deep it lies.", "*.name" = "What it is called." }
"""


def schema(name, **more):
    boat = record({"draft": {"type": "number"}, "name": {"type": "string"}, "mast": record({"height": {}}), **more})
    return record({"boat": ref(name)}) | {"$defs": {name: boat}}


def test_a_new_revision_that_renames_a_class_and_adds_a_field_keeps_the_summaries(tmp_path):
    (tmp_path / "words.toml").write_text(WORDS)
    package = build_package(tmp_path, {"1": schema("Boat"), "2": schema("Vessel", flag={})}, DOCS)
    shown = package.types.Vessel.model_json_schema()

    assert shown["description"] == 'Floats on "C:\\new" water.\n\nRevisions: all. See https://example.com/2#vessel'
    assert {key: each.get("description") for key, each in shown["properties"].items() if key != "mast"} == {
        "draft": "How deep it lies.",
        "flag": None,
        "name": "What it is called.",
    }
    assert package.types.VesselMast.__doc__.endswith("https://example.com/2#vessel")
    assert package.v1.Boat.__doc__.startswith("Floats")


@pytest.mark.parametrize(
    ("words", "error"),
    [
        ("types = { Baot = 'x' }", "/types/Baot: no revision has a type"),
        ("fields = { 'Boat.drat' = 'x' }", "Boat.draft"),
    ],
)
def test_a_summary_of_nothing_is_an_error(tmp_path, words, error):
    (tmp_path / "words.toml").write_text(words)
    result = revgen("generate", "-c", write_project(tmp_path, {"1": schema("Boat")}, DOCS))
    assert (result.exit_code, error in result.stderr) == (2, True)


def test_an_edited_summary_is_noticed(tmp_path):
    config = write_project(tmp_path, {"1": schema("Boat")}, DOCS)
    for words, status in (("", 0), ("types = { Boat = 'x' }", 1)):
        (tmp_path / "words.toml").write_text(words)
        assert revgen("generate", "-c", config, *["--check"] * status).exit_code == status


def test_every_mcp_class_says_what_it_is_and_links_to_the_specification():
    classes = {each for name in types.__all__ if isinstance(each := getattr(types, name), type)}
    classes = {each for each in classes if issubclass(each, BaseModel)}
    assert len(classes) > 200
    assert [each for each in classes if each.__doc__.lstrip().startswith("Revisions")] == []
    # The specification has no page of definitions for the one revision that has this class.
    assert [each for each in classes if "modelcontextprotocol.io/specification" not in each.__doc__] == [
        types.Annotated
    ]
    assert "/2026-07-28/schema#calltoolresult" in types.CallToolResult.model_json_schema()["description"]
    assert v2025_06_18.Tool.__doc__.startswith("A function")
