"""The whole frame under each break of a method, and methods that now travel inside another type."""

import json
from itertools import permutations
from pathlib import Path

import pytest

from revgen.diff import compare
from revgen.load import read_config
from revgen.pipeline.sides import configured_sides
from support.diffs import accepts
from support.packages import revgen

ROOT = Path(__file__).parents[2]
MCP = ROOT / "spec/mcp/revgen.toml"


def method_breaks(config_file, data, protocol, pairs):
    """Yield each break of a method, with the schema of the side that sends its frame and that of the other side."""
    config = read_config(config_file)
    sides = dict(zip(config.order, configured_sides(config, config.order), strict=True))
    schemas = {name: json.loads((data / "schemas" / protocol / name / "schema.json").read_text()) for name in sides}
    for old, new in pairs:
        for change in compare(sides[old], sides[new]).changes:
            if change.breaks and change.rule.startswith(("method-", "batch-")):
                own, other = (old, new) if change.frame.sent_in == "old" else (new, old)
                yield change, schemas[own], schemas[other]


def test_each_break_of_an_mcp_method_has_a_frame_that_the_official_schema_accepts(data):
    pairs = permutations(["2025-03-26", "2025-11-25", "2026-07-28"], 2)
    rules = set()
    for change, own, other in method_breaks(MCP, data, "mcp", pairs):
        frame = change.frame.instance
        rules.add(change.rule)
        assert accepts(own, "JSONRPCMessage", frame), change
        if change.rule.startswith("method-result-"):
            assert accepts(own, change.subject, frame["result"]), change
            assert not accepts(other, change.type.replace("Request", "Result"), frame["result"]), change
        elif change.rule.startswith("method-"):
            assert frame["method"] == change.methods[0]
    assert len(rules) == 6


def test_a_frame_has_the_keys_of_a_tagged_envelope(data, monkeypatch):
    monkeypatch.setenv("REVGEN_MIRROR", str(data / "schemas"))
    found = list(method_breaks(ROOT / "examples/dap/revgen.toml", data, "dap", [("1.65.0", "1.40.0")]))
    assert found
    for change, own, _ in found:
        assert accepts(own, change.type, change.frame.instance), change
        assert change.inside == ()


@pytest.fixture(scope="module")
def newest_step():
    return json.loads(revgen("diff", "-c", MCP, "--format", "json").stdout)["changes"]


def test_a_removed_method_names_the_type_that_now_carries_it(newest_step):
    carried = {each["subject"]: each["inside"] for each in newest_step if each["inside"]}
    methods = ["elicitation/create", "roots/list", "sampling/createMessage"]
    assert carried == {method: ["InputRequiredResult"] for method in methods}


def test_the_frame_of_a_new_result_has_the_keys_that_set_it_apart(newest_step):
    frames = [each["frame"] for each in newest_step if each["rule"] == "method-result-added"]
    assert [(each["sent_in"], "inputRequests" in each["instance"]["result"]) for each in frames] == [("new", True)] * 3


@pytest.mark.parametrize("format_", ["text", "markdown", "github"])
def test_each_format_shows_the_frame_and_the_carrier(format_):
    output = revgen("diff", "-c", MCP, "--format", format_).stdout
    assert "elicitation/create is no longer sent on its own: it now travels inside InputRequiredResult" in output
    assert '"method": "elicitation/create"' in output
