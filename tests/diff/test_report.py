"""`revgen report`, in a real browser."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from support.diffs import record
from support.packages import revgen, write_project

MCP = Path(__file__).parents[2] / "spec/mcp/revgen.toml"
FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
FLAGS += ["--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def show(browser):
    """Opens a report, which must load nothing and raise nothing."""
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: request.is_navigation_request() or problems.append(request.url))

    def visit(file, query=""):
        page.goto(file.as_uri() + query)
        return page

    yield visit
    page.close()
    assert problems == []


def report(config, folder):
    assert revgen("report", "-c", config, "-o", folder / "report.html").exit_code == 0
    return folder / "report.html"


@pytest.fixture(scope="module")
def mcp(tmp_path_factory):
    return report(MCP, tmp_path_factory.mktemp("report"))


def rows(page, section):
    """The visible rows, each with the state of every revision."""
    script = """rows => rows.map(({cells: [head, ...rest]}) =>
        [head.firstChild.data.trim(), ...rest.flatMap(cell => Array(cell.colSpan).fill(cell.className))])"""
    return page.locator(f"#{section} tbody tr:visible").evaluate_all(script)


def test_methods_are_shown_against_revisions(show, mcp):
    found = rows(show(mcp), "methods")
    assert ["elicitation/create", "later", "later", "present", "present", "retired"] in found
    assert ["batches", "later", "present", "retired", "retired", "retired"] in found


def test_a_search_finds_a_field_by_its_attribute_with_its_type_and_its_changes(show, mcp):
    page = show(mcp)
    page.keyboard.press("/")
    page.keyboard.type("listtoolsresult ttl_ms")
    assert rows(page, "methods") == []
    assert rows(page, "types") == [["ListToolsResult", *["present"] * 5], ["ttlMs", *["later"] * 4, "required"]]
    change = page.locator(".change:visible").inner_text()
    assert "breaks old-senders (servers)" in change
    assert '{"prompts": []}' in change


def test_a_search_without_a_match_says_so(show, mcp):
    assert show(mcp, "?q=zzzz").inner_text("main").strip() == "Nothing matches."


def test_rows_that_never_differ_can_be_hidden(show, mcp):
    page = show(mcp)
    page.check("#varying")
    names = [row[0] for row in rows(page, "methods")]
    assert ("ping" in names, "tools/call" in names) == (True, False)


def test_text_from_a_schema_stays_text(show, tmp_path):
    odd = '"></script><img src=x onerror=alert(1)>{{ 7 * 7 }}'
    old, new = (record({odd: {"enum": values, "description": odd}}) for values in (["a"], ["a", odd]))
    page = show(report(write_project(tmp_path, {"1": old, "<b>2": new}), tmp_path))
    assert page.locator("img, thead b").count() == 0
    assert page.inner_text(".member th") == page.get_attribute(".member th", "title") == odd
    assert "<img" in page.inner_text(".change pre")


def test_a_single_revision_has_a_report_without_changes(show, tmp_path):
    page = show(report(write_project(tmp_path, {"1": record({"a": {}}, "a")}), tmp_path))
    assert rows(page, "types") == [["Document", "present"], ["a", "required"]]
    assert page.locator("nav a").count() == 1


def test_an_output_that_cannot_be_written_is_an_error(tmp_path):
    result = revgen("report", "-c", write_project(tmp_path, {"1": {}}), "-o", tmp_path)
    assert (result.exit_code, "cannot be written" in result.stderr) == (2, True)


@pytest.mark.parametrize("name", ["revgen.toml", "schema0.json"])
def test_the_report_does_not_overwrite_its_inputs(tmp_path, name):
    config = write_project(tmp_path, {"1": {}})
    before = (tmp_path / name).read_text()
    assert revgen("report", "-c", config, "-o", tmp_path / name).exit_code == 2
    assert (tmp_path / name).read_text() == before
