"""`revgen report`, in a real browser, used as an implementer would use it."""

import json
import shutil
from itertools import combinations, pairwise
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from revgen.report import pairs
from support.diffs import accepts, record, ref
from support.packages import revgen, write_project

MCP = Path(__file__).parents[2] / "spec/mcp/revgen.toml"
REVISIONS = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"]
FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
FLAGS += ["--disable-component-update", "--disable-sync"]
PHONE = {"width": 390, "height": 844}


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def show(browser):
    """Opens an address afresh, as a colleague would. The page must load nothing and raise nothing."""
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or problems.append(request.url))

    def visit(file, view="", **options):
        page.goto("about:blank")
        page.goto(file.as_uri() + view + (f"?{urlencode(options)}" if options else ""))
        page.wait_for_selector("main > div")
        return page

    yield visit
    page.close()
    assert problems == []


def report(config, folder, *options):
    result = revgen("report", "-c", config, "-o", folder / "report.html", *options)
    assert result.exit_code == 0, result.output
    return folder / "report.html"


@pytest.fixture(scope="module")
def mcp(tmp_path_factory):
    return report(MCP, tmp_path_factory.mktemp("report"))


def rows(page):
    """Each row's name, with the words that it shows under each revision."""
    script = """rows => rows.map(({cells: [head, ...rest]}) => [
        head.firstChild.textContent,
        rest.flatMap(cell => Array(cell.colSpan).fill(cell.lastChild.textContent.trim()))])"""
    return dict(page.locator("tbody tr:has(th)").evaluate_all(script))


def cards(page, within=""):
    return page.locator(f"{within} .change").evaluate_all("cards => cards.map(card => card.id)")


def follow(page, text, heading, within="main"):
    page.locator(within).get_by_role("link", name=text, exact=True).first.click()
    expect(page.locator("h1")).to_have_text(heading)


def view_of(page):
    return "#" + page.url.partition("#")[2]


def unfold(page):
    page.evaluate("""() => {
        for (let button; (button = document.querySelector("button.more")); ) button.click();
        for (const each of document.querySelectorAll("details")) each.open = true; }""")


def test_any_two_revisions_and_a_side_can_be_chosen(show, mcp):
    page = show(mcp)
    page.select_option("#side", "server")
    expect(page.locator(".answer")).to_contain_text("a server that stays on 2025-11-25")
    page.select_option("#from", "2024-11-05")
    expect(page.locator(".answer")).to_contain_text("a server that stays on 2024-11-05")
    assert view_of(page) == "#changes?from=2024-11-05&to=2026-07-28&side=server"
    mine, others = cards(page, "details[open]"), cards(page, "details:not([open])")
    assert "method-removed:ListRootsRequest:roots/list" in mine
    assert "method-removed:InitializeRequest:initialize" in others
    # The steps add batches and tasks, and then remove them.
    assert [each for each in mine + others if "batch" in each or "tasks/" in each] == []


@pytest.mark.parametrize("side", ["client", "server"])
def test_a_side_is_shown_the_breaks_that_the_diff_gives_it(show, mcp, side):
    old, new = REVISIONS[0], REVISIONS[-1]
    changes = json.loads(revgen("diff", "-c", MCP, old, new, "--format", "json").stdout)["changes"]
    wanted = {each["type"] + each["path"] for each in changes if any(side in peers for peers in each["peers"].values())}
    page = show(mcp, "#changes", **{"from": old, "to": new, "side": side})
    page.evaluate("document.querySelectorAll('details:not([open])').forEach(each => each.remove())")
    unfold(page)
    assert set(page.locator(".place").all_text_contents()) == wanted


def test_revisions_may_be_chosen_in_either_order_but_must_differ(show, mcp):
    page = show(mcp, "#changes?from=2025-06-18&to=2024-11-05")
    assert (page.input_value("#from"), page.input_value("#to")) == ("2024-11-05", "2025-06-18")
    page.select_option("#to", "2024-11-05")
    expect(page.locator(".notice")).to_have_text("Choose two different revisions.")


def test_a_change_has_a_link_that_opens_on_it_even_in_a_folded_section(show, mcp):
    page = show(mcp, "#changes?from=2024-11-05&to=2026-07-28")
    unfold(page)
    card = page.locator(".change").last
    text = card.locator(".what").inner_text()
    card.locator(".permalink").click()
    linked = show(mcp, view_of(page)).locator(".linked")
    expect(linked).to_be_in_viewport(ratio=1)
    assert linked.locator(".what").inner_text() == text


def test_the_address_follows_a_search_and_a_field_and_going_back_returns(show, mcp):
    page = show(mcp, "#methods")
    page.keyboard.press("/")
    page.keyboard.type("listtoolsresult ttl_ms")
    assert view_of(page) == "#search?q=listtoolsresult+ttl_ms"
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("ListToolsResult.ttlMs")
    field = view_of(page)
    page.go_back()
    expect(page.locator("#search")).to_have_value("listtoolsresult ttl_ms")
    page.go_back()
    expect(page.locator("h1")).to_contain_text("Methods")
    page = show(mcp, field)
    assert rows(page) == {"ttlMs": [*["not yet"] * 4, "required integer"]}
    assert page.locator(".what").all_inner_texts() == ["ListToolsResult/ttlMs: new required field: integer"]
    assert page.title() == "ListToolsResult.ttlMs · Model Context Protocol"


def test_going_back_returns_to_the_same_place_in_a_long_list(show, mcp):
    page = show(mcp, "#types")
    follow(page, "Tool", "Tool")
    page.go_back()
    expect(page.get_by_role("link", name="Tool", exact=True)).to_be_in_viewport()


def test_types_methods_and_changes_link_to_each_other(show, mcp):
    page = show(mcp, "#types?name=ListToolsResult&field=tools")
    follow(page, "Tool", "Tool")
    follow(page, "ListToolsResult.tools", "ListToolsResult.tools")
    follow(page, "ListToolsResult", "ListToolsResult")
    follow(page, "tools/list", "tools/list")
    follow(page, "Tool/outputSchema/type", "ToolOutputSchema.type", ".history")
    page.locator(".permalink").first.click()
    expect(page.locator(".linked .what")).to_contain_text("Tool/outputSchema/type")


def test_a_type_lists_only_the_methods_that_send_it_in_some_revision(show, mcp):
    uses = show(mcp, "#types?name=InputRequiredResult").locator(".uses").last
    assert uses.locator("a").all_inner_texts() == ["prompts/get", "resources/read", "tools/call"]


def test_every_link_of_the_page_leads_somewhere(show, mcp):
    crawl = """() => {
        const seen = new Set(["#changes", "#methods", "#types"]), dead = [];
        for (const address of seen) {
            if (/field=|change=/.test(address) && address.length % 8) continue;
            history.replaceState(null, "", address);
            dispatchEvent(new Event("hashchange"));
            if (document.querySelector(".notice")) dead.push(address);
            for (const each of document.querySelectorAll("main a")) seen.add(each.hash);
        }
        return [seen.size, dead]; }"""
    count, dead = show(mcp).evaluate(crawl)
    assert (count > 1000, dead) == (True, [])


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("Tool.outputSchema", "Tool.outputSchema"),
        ("tool.output_schema", "Tool.outputSchema"),
        ("Tool/outputSchema/type", "ToolOutputSchema.type"),
        ("Tool", "Tool"),
        ("tools/call", "tools/call"),
        ("io.modelcontextprotocol/logLevel", "RequestMetaObject.io.modelcontextprotocol/logLevel"),
        ("io.modelcontextprotocol~1logLevel", "RequestMetaObject.io.modelcontextprotocol/logLevel"),
        ("ResourceReference", "ResourceTemplateReference"),
        ("emergency", 'LoggingLevel: "emergency"'),
    ],
)
def test_a_search_puts_the_exact_match_first(show, mcp, query, first):
    page = show(mcp)
    page.fill("#search", query)
    assert next(iter(rows(page))) == first
    expect(page.locator("tbody tr").first).to_be_in_viewport(ratio=1)


def test_a_search_in_the_query_of_the_address_works_and_says_if_nothing_matches(show, mcp):
    assert "ListToolsResult.ttlMs" in rows(show(mcp, "?q=ttlMs"))
    assert show(mcp, "?q=zzzz").inner_text("main").strip() == "Nothing matches."


@pytest.mark.parametrize("view", ["#types?name=Toll", "#methods?name=Toll", "#changes?to=Toll", "#changes?change=Toll"])
def test_a_link_to_what_the_page_lacks_says_so(show, mcp, view):
    assert "called Toll." in show(mcp, view).inner_text(".notice")


@pytest.mark.parametrize(
    ("view", "answer"),
    [
        ("#changes?from=2024-11-05&to=2026-07-28&side=server", ".change"),
        ("#types?name=ListToolsResult&field=ttlMs", "tbody tr"),
        ("#search?q=io.modelcontextprotocol/clientCapabilities", "tbody tr"),
        ("#methods", "tbody tr"),
        ("#terms", "dd"),
    ],
)
def test_on_a_phone_the_answer_is_on_screen_and_nothing_scrolls_sideways(show, mcp, view, answer):
    page = show(mcp, view)
    page.set_viewport_size(PHONE)
    expect(page.locator("body")).to_have_class("stacked")
    expect(page.locator(answer).first).to_be_in_viewport(ratio=1)
    unfold(page)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_on_a_phone_each_cell_names_its_revisions(show, mcp):
    page = show(mcp, "#types?name=ListToolsResult&field=ttlMs")
    page.set_viewport_size(PHONE)
    shown = "ttlMs 2024-11-05 to 2025-11-25 not yet 2026-07-28 required integer"
    expect(page.locator("tbody")).to_have_text(shown, use_inner_text=True)


def test_every_break_has_an_example_and_that_of_a_method_is_a_whole_frame(show, mcp, data):
    script = """cards => cards.map(card =>
        [card.id, ...["figcaption", "pre"].map(part => card.querySelector(part)?.textContent)])"""
    schemas = {each: json.loads((data / "schemas/mcp" / each / "schema.json").read_text()) for each in REVISIONS}
    frames = 0
    for old, new in combinations(REVISIONS, 2):
        page = show(mcp, "#changes", **{"from": old, "to": new})
        for name, caption, example in page.locator(".change:has(.breaking)").evaluate_all(script):
            assert example, name
            if name.startswith(("method-", "batch-")):
                frames += 1
                assert accepts(schemas[old if old in caption else new], "JSONRPCMessage", json.loads(example)), name
    assert frames > 50


def test_a_method_that_now_travels_inside_a_result_says_so(show, mcp):
    page = show(mcp, "#methods")
    found = rows(page)
    assert found["elicitation/create"] == [*["not yet"] * 2, *["server"] * 2, "travels inside InputRequiredResult"]
    assert found["initialize"] == [*["client"] * 4, "removed"]
    assert found["batches"] == ["not yet", "allowed", *["removed"] * 3]
    follow(page, "elicitation/create", "elicitation/create")
    assert "it now travels inside InputRequiredResult" in page.locator(".what").first.inner_text()
    follow(page, "InputRequiredResult", "InputRequiredResult", ".what")


def test_the_page_names_its_protocol_and_explains_the_words_that_it_shows(show, mcp):
    page = show(mcp, "#types?name=Tool")
    assert page.inner_text("#title") == "Model Context Protocol"
    assert [rows(page)[key][-1] for key in ("name", "title")] == ["required string", "optional string"]
    used = set(page.locator(".badge, .cell b").all_inner_texts())
    follow(page, "Terms", "Terms", "nav")
    assert {"breaking", "required", "removed"} <= used <= set(page.locator("dt").all_inner_texts())


def test_rows_that_never_differ_can_be_hidden(show, mcp):
    page = show(mcp, "#methods")
    page.check("#varying")
    names = rows(show(mcp, view_of(page)))
    assert ("ping" in names, "tools/list" in names) == (True, False)


def test_text_from_a_schema_stays_text(show, tmp_path):
    odd = '"></script><img src=x onerror=alert(1)>{{ 7 * 7 }} &amp; #?%/~\0'
    old, new = (record({odd: {"enum": values, "description": odd}}, title=odd) for values in (["a"], ["a", odd]))
    page = show(report(write_project(tmp_path, {"1": old, "<i>2": new}), tmp_path))
    assert odd in json.loads(page.text_content(".change pre"))
    page.locator(".what a").first.click()
    expect(page.locator(".description")).to_be_visible()
    assert (page.text_content("h1"), page.text_content(".description")) == (f"Document.{odd}", odd)
    assert page.locator("img, i").count() == 0
    assert page.text_content("#title").startswith('"></script><img')


def test_a_document_format_has_writers_and_readers(show, tmp_path):
    def order(**price):
        return record({"items": {"type": "array", "items": ref("item")}}) | {
            "$defs": {"item": record({"price": price})}
        }

    big = 2**53 + 1
    schemas = {"1": order(type="integer", minimum=big, maximum=big), "2": order(type="integer", minimum=big + 1)}
    page = show(report(write_project(tmp_path, schemas), tmp_path), "#changes?side=writer")
    assert cards(page, "details[open]") == ["bound-changed:item/price:minimum"]
    assert page.locator("pre").first.inner_text() == f'{{"price": {big}}}'
    page.select_option("#side", "reader")
    expect(page.locator("details[open] .what")).to_contain_text("maximum")
    follow(page, "item/price", "Item.price")
    assert list(rows(show(tmp_path / "report.html", "#types?differs=1"))) == ["Item"]


def test_one_cause_is_one_change_with_every_place_and_value_and_a_marked_example(show, tmp_path):
    def schema(count):
        colour = {"enum": [f"v{index}" for index in range(count)]}
        return record({"id": {"const": 1}, "fill": colour, "lines": {"type": "array", "items": colour}}, "id")

    file = report(write_project(tmp_path, {"1": schema(2), "2": schema(40)}), tmp_path)
    page = show(file)
    unfold(page)
    assert (len(cards(page)), page.locator(".place").all_inner_texts()) == (1, ["Document/fill", "Document/lines/*"])
    assert "Readers still on the old revision will refuse documents" in page.inner_text(".verdict")
    assert all(f'"v{index}"' in page.inner_text(".change") for index in range(2, 40))
    example = json.loads(page.inner_text("pre"))
    assert (example["id"], page.inner_text("mark")) == (1, f'"fill": "{example["fill"]}"')
    assert len(cards(show(file, "#search?q=v9"))) == 1


def test_a_change_of_format_counts_against_a_side(show, tmp_path):
    schemas = {name: record({"at": {"type": "string", "format": name}}) for name in ("date", "date-time")}
    page = show(report(write_project(tmp_path, schemas), tmp_path), "#changes?side=reader")
    assert page.locator("details[open] .badge").all_inner_texts() == ["format"]


@pytest.mark.parametrize(("name", "field"), [("cyclonedx", "Component.purl"), ("dbt", "ModelNode.raw_code")])
def test_a_large_document_format_has_a_small_page_whose_places_are_links(show, families, tmp_path, name, field):
    family = families[name]
    file = report(family.config_file, tmp_path)
    assert file.stat().st_size < 400_000
    page = show(file, "#changes", **{"from": family.revisions[0], "to": family.revisions[-1]})
    unfold(page)
    assert page.locator(".place a").count() > 0.95 * page.locator(".place").count() > 50
    page.fill("#search", field)
    assert next(iter(rows(page))) == field


def test_a_long_enum_is_folded_but_all_there(show, tmp_path):
    values = [f"v{index}" for index in range(40)]
    page = show(
        report(write_project(tmp_path, {"1": record({"a": {"enum": values}})}), tmp_path), "#types?name=Document"
    )
    page.get_by_role("button", name="34 more").click()
    assert rows(page) == {"a": ["optional " + " | ".join(map(json.dumps, values))]}


def test_a_single_revision_has_a_report_without_changes(show, tmp_path):
    page = show(report(write_project(tmp_path, {"1": record({"a": {}}, "a")}), tmp_path))
    assert (rows(page), page.locator("nav a").all_inner_texts()) == ({"Document": ["1 field"]}, ["Types", "Terms"])


def test_with_many_revisions_some_pairs_are_left_out_and_the_page_says_so(show, tmp_path, monkeypatch):
    monkeypatch.setattr(pairs, "MAX_DEFINITIONS", 0)
    names = [str(index) for index in range(12)]
    config = write_project(tmp_path, {name: record({"a": {"maxLength": int(name)}}) for name in names})
    file = report(config, tmp_path)
    for old, new in [*pairwise(names[:3]), ("0", "11")]:
        assert len(cards(show(file, f"#changes?from={old}&to={new}"))) == 1
    page = show(file, "#changes?from=1&to=5")
    assert "these two were not compared. Run revgen diff 1 5" in page.inner_text(".notice")
    assert page.locator(".answer").count() == 0
    assert len(cards(show(report(config, tmp_path, "--all-pairs"), "#changes?from=1&to=5"))) == 1


def test_the_same_inputs_give_the_same_file(mcp, tmp_path):
    assert report(MCP, tmp_path).read_bytes() == mcp.read_bytes()


def test_an_output_that_cannot_be_written_is_an_error(tmp_path):
    result = revgen("report", "-c", write_project(tmp_path, {"1": record({"a": {}})}), "-o", tmp_path)
    assert (result.exit_code, "cannot be written" in result.stderr) == (2, True)


@pytest.mark.parametrize("name", ["revgen.toml", "schema0.json"])
def test_the_report_does_not_overwrite_its_inputs(tmp_path, name):
    config = write_project(tmp_path, {"1": record({"a": {}})})
    before = (tmp_path / name).read_text()
    assert revgen("report", "-c", config, "-o", tmp_path / name).exit_code == 2
    assert (tmp_path / name).read_text() == before
