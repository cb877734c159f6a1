"""The real protocols' revisions."""

import json
from itertools import combinations, pairwise
from pathlib import Path

import pytest

from revgen.config import Config
from revgen.diff import compare
from revgen.load import read_config
from revgen.pipeline.report import build_report
from revgen.pipeline.sides import configured_sides, sides_by_name
from support.diffs import proves
from support.packages import revgen

ROOT = Path(__file__).parents[2]
S, R = "old-senders", "old-receivers"
REVISIONS = {
    "acp": ["0.6.3", "0.10.8", "1.21.0", "2.0.0-alpha.3"],
    "dap": ["1.40.0", "1.51.0", "1.65.0", "1.71.0"],
    "nbformat": ["4.0", "4.2", "4.4", "4.5"],
    "mcp": ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"],
}


@pytest.fixture(scope="module")
def mcp():
    config = read_config(ROOT / "spec/mcp/revgen.toml")
    return dict(zip(config.order, configured_sides(config, config.order), strict=True))


@pytest.fixture(scope="module")
def steps(mcp):
    return {new: compare(mcp[old], mcp[new]).changes for old, new in pairwise(mcp)}


def schema_path(data, protocol, revision):
    return data / "schemas" / protocol / revision / "schema.json"


def between_files(data, protocol, *revisions):
    names = [str(schema_path(data, protocol, each)) for each in revisions]
    return [compare(*each).changes for each in pairwise(sides_by_name(names, Config(package="schema", revisions=[])))]


def assert_proved(found, data, protocol, *revisions):
    """Every break is decided, and the official schemas confirm a witness for each that is about a value."""
    old, new = (json.loads(schema_path(data, protocol, each).read_text()) for each in revisions)
    for change in found:
        assert not change.undecided, change
        assert change.witness or not change.breaks or change.rule.startswith("method-"), change
        assert not change.witness or proves(vars(change.witness), old, new), change


@pytest.mark.parametrize(
    ("revision", "rule", "place", "subject", "peers"),
    [
        ("2025-03-26", "arm-added", "CallToolResult/content/*", "AudioContent", {R: ("client",)}),
        ("2025-03-26", "batch-added", "JSONRPCMessage", "", {R: ("client", "server")}),
        ("2025-06-18", "batch-removed", "JSONRPCMessage", "", {S: ("client", "server")}),
        ("2025-06-18", "arm-added", "PromptMessage/content", "ResourceLink", {R: ("client",)}),
        ("2025-06-18", "type-renamed", "ResourceReference", "ResourceTemplateReference", {}),
        ("2025-06-18", "method-added", "ElicitRequest", "elicitation/create", {}),
        ("2026-07-28", "required-field-added", "CallToolResult/resultType", "", {S: ("server",)}),
        ("2026-07-28", "required-field-added", "ListToolsResult/ttlMs", "", {S: ("server",)}),
        ("2026-07-28", "required-field-added", "ReadResourceResult/cacheScope", "", {S: ("server",)}),
        ("2026-07-28", "method-removed", "InitializeRequest", "initialize", {S: ("client",)}),
        ("2026-07-28", "method-removed", "PingRequest", "ping", {S: ("client", "server")}),
        ("2026-07-28", "method-result-added", "CallToolRequest", "InputRequiredResult", {R: ("client",)}),
        ("2026-07-28", "method-result-removed", "CallToolRequest", "CreateTaskResult", {S: ("server",)}),
        ("2026-07-28", "type-widened", "CallToolResult/structuredContent", "", {R: ("client",)}),
    ],
)
def test_mcp_steps_have_their_known_changes(steps, revision, rule, place, subject, peers):
    found = [
        each for each in steps[revision] if (each.rule, each.type + each.path, each.subject) == (rule, place, subject)
    ]
    assert [(each.peers, set(each.breaks)) for each in found] == [(peers, set(peers))]


def test_moving_params_into_definitions_makes_no_noise(steps):
    found = steps["2025-11-25"]
    assert [each for each in found if S in each.breaks or each.path.startswith(("/params", "/jsonrpc"))] == []
    assert {each.type + each.path for each in found if each.type.endswith("Params") and each.rule != "field-added"} == {
        "CancelledNotificationParams/requestId",
        "ElicitRequestParams",
    }


def test_every_break_between_locked_mcp_revisions_is_proved_by_the_official_schemas(mcp, data):
    for pair in combinations(mcp, 2):
        for old, new in (pair, pair[::-1]):
            assert_proved(compare(mcp[old], mcp[new]).changes, data, "mcp", old, new)


@pytest.mark.parametrize("protocol", REVISIONS)
def test_every_break_between_bare_files_is_proved(data, protocol):
    revisions = REVISIONS[protocol]
    for pair, found in zip(pairwise(revisions), between_files(data, protocol, *revisions), strict=True):
        assert found
        assert_proved(found, data, protocol, *pair)


def test_moving_acp_variants_into_definitions_is_no_break(data):
    (found,) = between_files(data, "acp", "0.6.3", "0.10.8")
    # These names held payloads and now hold whole messages; and `_meta` must now be an object.
    messages = {f"{side}{kind}" for side in ("Agent", "Client") for kind in ("Request", "Response", "Notification")}
    breaks = [
        each for each in found if each.breaks and each.path != "/_meta" and each.type not in {*messages, "Document"}
    ]
    assert [(each.rule, each.type, each.witness.instance["sessionUpdate"]) for each in breaks] == [
        ("arm-added", "SessionUpdate", "config_option_update")
    ]


def test_nbformat_4_5_requires_a_cell_id(data):
    (found,) = between_files(data, "nbformat", "4.4", "4.5")
    assert {(each.type, each.rule, each.breaks) for each in found if each.path == "/id"} == {
        (f"{kind}_cell", "required-field-added", (S, R)) for kind in ("code", "markdown", "raw")
    }


def test_a_change_in_a_downloaded_schema_points_at_the_config(data, monkeypatch):
    monkeypatch.setenv("REVGEN_MIRROR", str(data / "schemas"))
    found = json.loads(revgen("diff", "-c", ROOT / "examples/dap/revgen.toml", "--format", "json").stdout)["changes"]
    assert {(each["file"].endswith("examples/dap/revgen.toml"), each["line"]) for each in found} == {(True, None)}


@pytest.mark.parametrize("protocol", ["acp", "dap", "nbformat"])
def test_diff_and_report_work_on_each_example(data, monkeypatch, protocol):
    monkeypatch.setenv("REVGEN_MIRROR", str(data / "schemas"))
    config = read_config(ROOT / "examples" / protocol / "revgen.toml")
    assert f"<title>{config.title}</title>" in build_report(config)
    for old, new in pairwise(configured_sides(config, config.order)):
        found = compare(old, new)
        assert_proved(found.changes, data, protocol, found.old, found.new)
        if found.old == "0.6.3":
            breaks = [(each.rule, each.peers) for each in found.changes if each.breaks and each.path != "/_meta"]
            assert breaks == [("arm-added", {R: ("client",)}), ("method-removed", {S: ("client",)})]
