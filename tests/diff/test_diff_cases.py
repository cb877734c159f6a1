"""Schemas on which a gate can pass a break, cry wolf or bury its findings."""

import json
import re
from pathlib import Path

import pytest

from support.diffs import changes, proves, record, ref
from support.packages import revgen, write_project

S, R = "old-senders", "old-receivers"
STRING, INTEGER = {"type": "string"}, {"type": "integer"}
CLOSED = {"additionalProperties": False}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(old, new, *options):
    """Each side is a schema, or its files by name, of which `main.json` is the root."""
    for folder, side in (("old", old), ("new", new)):
        Path(folder).mkdir(exist_ok=True)
        for name, schema in (side if "main.json" in side else {"main.json": side}).items():
            Path(folder, name).write_text(json.dumps(schema))
    return revgen("diff", "old/main.json", "new/main.json", *options)


def as_json(old, new, *options):
    result = run(old, new, *options, "--format", "json")
    assert result.exit_code in (0, 1), result.output
    return result.exit_code, json.loads(result.stdout)


def brief(old, new, *options):
    code, found = as_json(old, new, *options)
    return code, [(each["rule"], each["type"] + each["path"], each["level"]) for each in found["changes"]]


def openapi(crew, paths):
    schemas = {"Boat": record({"crew": crew}, "crew")}
    info = {"title": "Boats", "version": "1"}
    return {"openapi": "3.0.3", "info": info, "paths": paths, "components": {"schemas": schemas}}


def test_the_components_of_openapi_are_compared_and_its_paths_are_said_not_to_be():
    old, new = openapi(INTEGER, {}), openapi({**INTEGER, "nullable": True}, {"/boats": {}})
    assert brief(old, new) == (1, [("null-added", "Boat/crew", "breaking")])
    assert as_json(old, new)[1]["notes"][1] == "These parts differ, and need your review: paths."
    for name in ("text", "json", "markdown", "github"):
        assert "paths were not compared" in run(old, old, "--format", name).stdout


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ({"name": "boats", "version": "1"}, {"name": "boats", "version": "2"}, "data file"),
        ({"$defs": {"Boat": STRING}}, {"$defs": {"Car": INTEGER}}, "no definition in common"),
    ],
)
def test_files_with_nothing_to_compare_are_refused(old, new, said):
    result = run(old, new)
    assert (result.exit_code, said in result.stderr) == (2, True)


def test_a_type_that_no_method_reaches_is_compared():
    def schema(*required):
        ping = record({"method": {"const": "ping"}}, "method")
        extra = record({"trace": STRING}, *required)
        return {"$defs": {"PingRequest": ping, "PingResult": record({}), "Calls": ref("PingRequest"), "Extra": extra}}

    write_project(Path(), {"1": schema(), "2": schema("trace")}, '[envelope]\n[methods.requests]\nclient = "Calls"')
    result = revgen("diff")
    assert (result.exit_code, "field-required Extra/trace" in result.stdout) == (1, True)


def test_a_changed_format_fails_and_a_deprecation_does_not():
    old = record({"at": {**STRING, "format": "date"}, "old": INTEGER})
    new = record({"at": {**STRING, "format": "date-time"}, "old": {**INTEGER, "deprecated": True}})
    both = [("format-changed", "Document/at", "format"), ("deprecation-changed", "Document/old", "compatible")]
    assert brief(old, new) == (1, both)
    assert brief(old, new, "--fail-on", f"{S},{R},undecided") == (0, both)


@pytest.mark.parametrize(
    ("old", "new", "directions"),
    [
        ("int64", "int32", (S,)),
        ("int32", "int64", (R,)),
        ("uint32", "int64", (R,)),
        ("int32", "uint64", (S, R)),
        ("float", "double", (R,)),
        (None, "int32", (S,)),
        ("int32", None, (R,)),
    ],
)
def test_a_change_of_format_has_a_direction(old, new, directions):
    (change,) = changes(*(record({"n": INTEGER | ({"format": each} if each else {})}) for each in (old, new)))
    assert (change.rule, change.format) == ("format-changed", directions)


PLACES = {
    "Document": lambda day: day,
    "Document/a": lambda day: record({"a": {"anyOf": [day, {"type": "null"}, {**INTEGER, "format": "int32"}]}}),
    "Document/b/*/*": lambda day: record({"b": {"type": "array", "items": record({}, additionalProperties=day)}}),
    "Document/c/1": lambda day: record({"c": {"type": "array", "prefixItems": [STRING, day]}}),
    "Document/d/e": lambda day: record({"d": record({"e": day})}),
    "Document/f": lambda day: record({"f": {"allOf": [day, {"maxLength": 9}]}}),
    "Document/g": lambda day: {"allOf": [ref("B"), record({"g": day})], "$defs": {"B": record({"g": STRING})}},
    "Document/h": lambda day: record({"h": STRING}) | {"if": {"required": ["k"]}, "then": record({"h": day})},
    "Document/i": lambda day: record({"id": STRING}, oneOf=[record({"i": day}, "i"), record({"j": STRING}, "j")]),
    "Document/j": lambda day: record({"j": STRING}, dependentSchemas={"k": record({"j": day})}),
    "Day": lambda day: record({"a": ref("Day"), "b": {"items": ref("Day")}}, **{"$defs": {"Day": day}}),
    "Tree": lambda day: {"$defs": {"Tree": {"anyOf": [day, {"type": "array", "items": ref("Tree")}]}}},
}


@pytest.mark.parametrize("place", PLACES)
def test_a_format_is_compared_wherever_it_stands_and_reported_once(place):
    old, new = (PLACES[place]({**STRING, "format": each}) for each in ("date", "time"))
    assert [(each.type + each.path, each.message) for each in changes(old, new)] == [
        (place, 'format was "date", is now "time"')
    ]


def when(then, **properties):
    return record(properties) | {"if": {"required": ["k"]}, "then": then}


BASE = {"$defs": {"B": record({"a": STRING})}}
RESTATED = {
    "keys": ("/a", lambda it: record({"a": {"type": "object", "propertyNames": it}})),
    "contains": ("/a/*", lambda it: record({"a": {"type": "array", "contains": STRING | it}})),
    "allOf": ("/a", lambda it: {"allOf": [ref("B"), {"properties": {"a": it}}]} | BASE),
    "beside $ref": ("/a", lambda it: ref("B") | {"properties": {"a": it}} | BASE),
    "then": ("/a", lambda it: when({"properties": {"a": it}}, a=STRING)),
    "a second format": ("/a", lambda it: when({"properties": {"a": it}}, a=STRING | {"format": "uri"})),
    "nested": ("/a/b", lambda it: when({"properties": {"a": {"properties": {"b": it}}}}, a=record({"b": STRING}))),
}


@pytest.mark.parametrize("case", RESTATED)
@pytest.mark.parametrize("formats", [("date", "time"), ("date", None), (None, "date")])
def test_a_format_of_keys_or_in_a_restatement_is_compared(case, formats):
    path, schema = RESTATED[case]
    found = changes(*(schema({"format": each} if each else {}) for each in formats))
    assert [(each.rule, each.type, each.path) for each in found] == [("format-changed", "Document", path)]


def test_a_condition_that_moves_into_a_definition_keeps_its_formats():
    then = record({"a": STRING | {"format": "date"}})
    assert changes(when(then, a=STRING), when(ref("Then"), a=STRING) | {"$defs": {"Then": then}}) == ()


def test_a_definition_that_nothing_uses_is_compared_though_renamed_or_else_named_as_not_compared():
    def schema(**definitions):
        return record({"n": INTEGER}) | {"$defs": definitions}

    old = schema(Pet=record({"name": STRING, "age": INTEGER}))
    result = run(old, schema(Animal=record({"name": STRING, "age": INTEGER}, "age")))
    assert (result.exit_code, "field-required Animal/age" in result.stdout) == (1, True)
    assert "Pet is now called Animal" in result.stdout
    result = run(old, schema(Shop=record({"name": STRING, "town": STRING}, "town")))
    assert (result.exit_code, "not compared with the new Shop: Pet." in result.stdout) == (0, True)


def test_a_format_that_moves_into_a_definition_or_comes_with_a_new_type_is_no_change_of_format():
    day = {**STRING, "format": "date"}
    assert changes(record({"a": day}), record({"a": ref("Day")}, **{"$defs": {"Day": day}})) == ()
    assert [each.rule for each in changes(record({"a": INTEGER}), record({"a": {"anyOf": [INTEGER, day]}}))] == [
        "type-widened"
    ]


@pytest.mark.parametrize("keyword", ["readOnly", "writeOnly"])
def test_a_change_of_access_is_reported(keyword):
    plain, marked = record({"id": {**STRING, keyword: False}}), record({"id": {**STRING, keyword: True}})
    assert changes(marked, record({"id": {"anyOf": [marked["properties"]["id"]]}})) == ()
    found = [each.message for pair in ((plain, marked), (marked, plain)) for each in changes(*pair)]
    assert found == [f"is now {keyword}", f"is no longer {keyword}"]


@pytest.mark.parametrize("draft", ["draft-07/schema#", "draft/2020-12/schema"])
def test_a_root_with_an_id_may_refer_to_a_sibling_file(draft):
    def files(**more):
        main = record({"flag": {"$ref": "flag.json"}, **more}, "flag", **CLOSED)
        flag = {"$id": "https://example.com/s/flag.json", "$schema": f"http://json-schema.org/{draft}", "enum": ["red"]}
        return {"main.json": {"$id": "https://example.com/s/main.json", **main}, "flag.json": flag}

    (change,) = as_json(files(), files(n=INTEGER))[1]["changes"]
    assert (change["rule"], change["witness"]["instance"]) == ("field-added", {"flag": "red", "n": 0})


def test_names_that_meet_in_python_are_told_apart():
    boxes = {"Box<number>": record({"v": INTEGER}), "Box<number[]>": record({"v": {"type": "array"}})}
    assert brief({"$defs": boxes}, {"$defs": boxes}) == (0, [])
    assert brief({"$defs": boxes}, {"$defs": boxes | {"Box<number[]>": record({"v": {"type": "array"}}, "v")}}) == (
        1,
        [("field-required", "Box<number[]>/v", "breaking")],
    )


def test_one_name_in_two_files_is_two_types():
    def files(*names):
        return {
            "main.json": record({name: {"$ref": f"{name}.json#/$defs/Engine"} for name in names}),
            "sea.json": {"$defs": {"Engine": record({"fuel": STRING}, "fuel")}},
            "air.json": {"$defs": {"Engine": record({"thrust": INTEGER})}},
        }

    assert brief(files("sea"), files("air", "sea")) == (0, [("field-added", "Document/air", "compatible")])


def test_definitions_that_are_keyed_by_a_url_with_the_version_are_the_same():
    def schema(version):
        info = f"http://example.com/definitions/{version}/info.json"
        root = {"$id": f"http://example.com/definitions/{version}/root.json", **record({"info": {"$ref": info}})}
        return root | {"$defs": {info: {"$id": info, **record({"title": STRING})}}}

    assert brief(schema("1.0"), schema("2.0")) == (0, [])


def test_moving_off_draft_4_is_one_note():
    drafts = "http://json-schema.org/draft-04/schema#", "https://json-schema.org/draft/2020-12/schema"
    code, found = as_json(*({"$schema": each, **record({"a": INTEGER, "b": INTEGER}, "a")} for each in drafts))
    assert (code, found["changes"], len(found["notes"])) == (0, [], 1)


def test_moving_off_draft_4_is_no_break_inside_a_condition_either():
    old = {"$schema": "http://json-schema.org/draft-04/schema#", "dependencies": {"a": record({"b": INTEGER}, "b")}}
    assert changes(old, {"dependentSchemas": old["dependencies"]}) == ()


def test_another_spelling_of_a_pattern_is_no_change():
    def schema(digit, value=STRING):
        return record({"a": {**STRING, "pattern": f"^{digit}+$"}}, patternProperties={f"^{digit}$": value})

    assert changes(schema(r"\d"), schema("[0-9]")) == ()
    assert [each.rule for each in changes(schema(r"\d"), schema("[0-9]", INTEGER))] == ["type-changed"]


def test_a_key_that_a_pattern_declared_is_no_new_field():
    old = record({"note": STRING}, patternProperties={"^(get|post)$": STRING}, **CLOSED)
    new = record(dict.fromkeys(("note", "get", "post"), STRING), **CLOSED)
    assert changes(old, new) == changes(new, old) == ()


A, B = record({"a": INTEGER}, "a"), record({"b": STRING}, "b")
ONE_OFS = {
    "inline": lambda a, b: {"oneOf": [a, b]},
    "named": lambda a, b: {"oneOf": [ref("A"), ref("B")], "$defs": {"A": a, "B": b}},
    "beside properties": lambda a, b: record({"id": STRING}, oneOf=[a, b]),
    "in a field, beside properties": lambda a, b: record({"f": record({"id": STRING}, oneOf=[a, b])}),
    "under one key": lambda a, b: {"oneOf": [record({"p": each}, "p") for each in (a, b)]},
}


@pytest.mark.parametrize("name", ONE_OFS)
def test_an_optional_field_in_an_untagged_arm_is_compatible(name):
    longer = record({"a": INTEGER, "note": STRING}, "a")
    found = changes(ONE_OFS[name](A, B), ONE_OFS[name](longer, B))
    assert [(each.rule, each.breaks) for each in found] == [("field-added", ())]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"oneOf": [A, B]}, {"oneOf": [A, record({"b": STRING})]}),
        ({"anyOf": [A, B]}, {"oneOf": [A, B]}),
        (A, {"oneOf": [A, record({"c": STRING})]}),
    ],
)
def test_a_value_that_now_matches_two_arms_is_a_break(old, new):
    (change,) = (each for each in changes(old, new) if S in each.breaks)
    assert proves(vars(change.witness), old, new)


def test_a_witness_has_the_field_that_it_stands_under():
    def schema(*keys):
        # Another arm takes the smallest value that has the key `b`.
        loose = record({"b": {"const": 0}}, "b", **CLOSED)
        return record({"step": {"anyOf": [record(dict.fromkeys(keys, INTEGER), **CLOSED), loose]}})

    found = changes(schema("x"), schema("a", "b", "x"))
    assert [each.witness_path for each in found] == [("step", "a"), ("step", "b")]
    assert all(proves(vars(each.witness), schema("x"), schema("a", "b", "x")) for each in found)


def test_a_field_that_another_arm_accepts_already_breaks_nobody():
    def schema(*keys):
        loose = record({"a": {}, "b": {}, "x": {}}, "b", **CLOSED)
        return record({"step": {"anyOf": [record(dict.fromkeys(keys, INTEGER), **CLOSED), loose]}})

    assert [each.breaks for each in changes(schema("x"), schema("a", "b", "x"))] == [(R,), ()]


def test_a_long_witness_is_shortened_to_its_change():
    def schema(kind):
        padding = {f"{letter}{index}": STRING for letter in "az" for index in range(40)}
        return record({**padding, "m": {"type": "array", "items": record({"size": kind})}}, *padding)

    assert 'accepts {"m": [{"size": ""}], ...}' in run(schema(STRING), schema(INTEGER)).stdout


def test_unevaluated_properties_under_many_conditions_are_decided():
    def schema(kind):
        cases = [{"if": record({"in": {"const": i}}), "then": record({f"k{i}": STRING})} for i in range(12)]
        return record({"in": INTEGER, "size": kind}, "in", allOf=cases, unevaluatedProperties=False)

    (change,) = changes(schema({"type": "number"}), schema(INTEGER))
    assert (change.breaks, change.undecided) == ((S,), ())


def units(*arms):
    users = {
        name: record({"unit": {"anyOf": list(map(ref, arms))}, name.lower(): INTEGER})
        for name in ("Lease", "Trip", "Watch")
    }
    return {"$defs": {"Long": {"enum": ["day", "week"]}, "Short": {"enum": ["hour", "minute", "second"]}, **users}}


def test_one_cause_is_shown_once_with_its_places_and_json_keeps_every_change():
    old, new = units("Long"), units("Long", "Short")
    for name in ("text", "markdown", "github"):
        output = run(old, new, "--format", name).stdout.replace("`", "")
        assert output.count('now allows Short ("hour", "minute", "second")') == 1
        assert "in Lease/unit, Trip/unit, Watch/unit" in output
        assert "1 breaking. Failed on 1 change." in output
    assert [each["cause"] for each in as_json(old, new)[1]["changes"]] == [0] * 9


def test_breaks_come_first_and_compatible_changes_are_summarised_unless_asked_for():
    old, new = (record({f"a{i:02}": {"default": i + n} for i in range(50)} | {"z": {"const": n}}) for n in (0, 1))
    output = run(old, new).stdout
    assert output.index("Document/z") < output.index("default-changed (50): Document/a00")
    assert (output.count("default-changed"), run(old, new, "--all").stdout.count("default-changed")) == (1, 50)
    assert run(old, new, "--fail-on", "any").stdout.count("default-changed") == 50


def test_text_and_markdown_keep_to_their_limits_and_say_so():
    old, new = (record({f"größe{i}": {"maxLength": i + n} for i in range(1200)}) for n in (0, 1))
    text, page = run(old, new).stdout, run(old, new, "--format", "markdown").stdout
    assert (len(text.splitlines()), len(page.encode()) <= 65_536) == (600, True)
    assert all("This was cut" in each and "1,200 breaking" in each for each in (text, page))
    assert run(old, new, "--all").stdout.count("bound-changed") == 1200


def test_a_file_format_can_ask_only_that_old_documents_stay_valid():
    old, new = record({"a": STRING}, **CLOSED), record({"a": STRING, "b": STRING}, **CLOSED)
    assert brief(old, new) == (1, [("field-added", "Document/b", "breaking")])
    assert brief(old, new, "--compatibility", "backward") == (0, [("field-added", "Document/b", "compatible")])
    assert brief(new, old, "--compatibility", "backward")[0] == 1
    write_project(Path(), {"1": old, "2": new}, '[diff]\ncompatibility = "backward"')
    assert (revgen("diff").exit_code, revgen("diff", "--compatibility", "full").exit_code) == (0, 1)


def test_a_witness_is_for_the_direction_that_counts():
    (change,) = as_json(STRING, INTEGER, "--compatibility", "forward")[1]["changes"]
    assert (change["breaks"], change["witness"]["valid_in"]) == ([R], "new")


def test_a_rule_can_be_ignored_by_its_id():
    old, new = {"enum": ["a"]}, {"enum": ["a", "b"]}
    assert brief(old, new, "--ignore", "enum-value-added") == (0, [("enum-value-added", "Document", "ignored")])
    write_project(Path(), {"1": old, "2": new}, '[diff]\nignore = ["enum-value-added"]')
    assert (revgen("diff").exit_code, revgen("diff", "2", "1").exit_code) == (0, 1)
    write_project(Path(), {"1": old, "2": new}, '[diff]\nignore = ["enum-value-add"]')
    result = revgen("diff")
    assert result.exit_code == 2
    assert re.search("/diff/ignore/0.*did you mean 'enum-value-added'", result.stderr, re.DOTALL)


def test_the_output_says_plainly_who_is_broken():
    output = revgen("diff", "-c", Path(__file__).parents[2] / "spec/mcp/revgen.toml", "2025-11-25", "2026-07-28").stdout
    assert "Servers still on the old revision will send messages that new clients refuse" in output
    assert "Clients still on the old revision will refuse messages that new servers send" in output
