"""A key is foreign only if its revision gives it no meaning. Any other is kept, and typed where it can be."""

import pytest

from support.diffs import changes
from support.lowering import INTEGER, TEXT, const, record, ref
from support.packages import build_package

CLOSED = {"additionalProperties": False}


def assert_kept(package, value, revisions="12"):
    """The value round-trips at each revision and translates between them, with nothing dropped."""
    for source in revisions:
        dropped = []
        codec = package.Codec(source, strict=True, on_drop=dropped.append)
        assert codec.dump(codec.load("Document", value), "Document") == value
        for target in revisions:
            translation = package.translate(value, source, target, strict=True)
            assert (translation.frame, dropped + translation.dropped) == (value, [])


@pytest.mark.parametrize("order", [1, -1], ids=["listed later", "listed earlier"])
def test_a_key_that_a_pattern_declares_is_a_field(tmp_path, order):
    by_pattern = record("note") | {"patternProperties": {"^(get|post)$": TEXT}} | CLOSED
    schemas = [by_pattern, record("note", "get", "post") | CLOSED][::order]
    package = build_package(tmp_path, dict(zip("12", schemas, strict=True)))
    assert_kept(package, {"get": "a"})
    assert [package.Codec(each).load("Document", {"get": "a"}).get for each in "12"] == ["a", "a"]
    for revision in "12":
        with pytest.raises(package.ProtocolError, match="/get"):
            package.Codec(revision).load("Document", {"get": 5})


def test_listing_the_keys_of_a_pattern_is_no_change():
    old = record("note") | {"patternProperties": {"^(get|post)$": TEXT}} | CLOSED
    assert not changes(old, record("note", "get", "post") | CLOSED)
    narrowed = record("note", "post", get=TEXT | {"maxLength": 1}) | {"required": []} | CLOSED
    assert [(each.path, each.breaks) for each in changes(old, narrowed)] == [("/get", ("old-senders",))]


def test_a_record_under_a_pattern_has_the_class_of_the_later_field(tmp_path):
    old = record("note") | {"patternProperties": {"^(get|put)$": record("id")}}
    new = record("note", get=record("id", "since"), put=record("id", "body")) | {"required": []}
    package = build_package(tmp_path, {"1": old, "2": new})
    value = {"get": {"id": "a"}, "put": {"id": "b"}}
    assert_kept(package, value)
    assert package.Codec("1").load("Document", value).put == package.Codec("2").load("Document", value).put
    assert package.translate({"get": {"since": "May"}}, "2", "1").frame == {"get": {}}


WITH_KEY = record("k")
HAS_A = {"required": ["a"]}


@pytest.mark.parametrize(
    "meaning",
    [
        {"additionalProperties": TEXT},
        {"unevaluatedProperties": TEXT},
        {"patternProperties": {"^k": {}}},
        {"propertyNames": {"enum": ["a", "k"]}},
        {"if": HAS_A, "then": WITH_KEY},
        {"if": {"not": HAS_A}, "else": WITH_KEY, "unevaluatedProperties": False},
        {"if": {"required": ["k"]}, "then": HAS_A},
        {"if": HAS_A, "then": {"patternProperties": {"^k": TEXT}}},
        {"if": HAS_A, "then": WITH_KEY, "type": ["object", "null"]},
        {"dependentSchemas": {"a": WITH_KEY}},
        {"dependentRequired": {"a": ["k"]}},
        {"anyOf": [HAS_A, {"required": ["k"]}]},
    ],
    ids=str,
)
def test_a_key_with_a_meaning_is_kept_although_a_later_revision_lists_it(tmp_path, meaning):
    package = build_package(tmp_path, {"1": record("a") | meaning, "2": record("a", "k")}, "surfaces = false")
    assert_kept(package, {"a": "x", "k": "y"})
    assert package.Codec("1").load("Document", {"a": "x", "k": "y"}).k == "y"
    assert package.tables.LATER_FIELDS["1"]["Document"] == set()


@pytest.mark.parametrize(
    "no_meaning",
    [
        {"additionalProperties": True},
        {"patternProperties": {"^x-": TEXT}},
        {"not": {"required": ["k"]}},
        {"additionalProperties": TEXT, "propertyNames": {"pattern": "^a"}},
        {"if": HAS_A, "then": WITH_KEY} | CLOSED,
    ],
    ids=str,
)
def test_a_key_with_no_meaning_is_still_a_later_field(tmp_path, no_meaning):
    package = build_package(tmp_path, {"1": record("a") | no_meaning, "2": record("a", "k")}, "surfaces = false")
    assert package.translate({"a": "x", "k": "y"}, "2", "1").frame == {"a": "x"}
    assert package.translate({"a": "x", "k": "y"}, "1", "1").frame == {"a": "x"}


def test_an_entry_of_a_map_is_not_the_later_field_that_has_its_key_and_another_type(tmp_path):
    old = record("a") | {"additionalProperties": TEXT}
    package = build_package(tmp_path, {"1": old, "2": record("a", limit=INTEGER) | {"required": []}})
    assert_kept(package, {"limit": "none"}, "1")
    assert package.Codec("1").load("Document", {"limit": "none"}).model_extra == {"limit": "none"}
    assert package.translate({"limit": 5}, "2", "1").frame == {}


def test_a_key_of_a_sibling_arm_is_kept_unless_a_tag_rules_that_arm_out(tmp_path):
    def schema(*more):
        loose = {"anyOf": [record(*more, a=TEXT), record("k", b=TEXT)]}
        tagged = {"anyOf": [record(*more, kind=const("a")), record("k", kind=const("b"))]}
        return record(loose=loose, tagged=tagged) | {"required": []}

    package = build_package(tmp_path, {"1": schema(), "2": schema("k")})
    assert_kept(package, {"loose": {"a": "x", "k": "y"}})
    assert package.translate({"tagged": {"kind": "a", "k": "y"}}, "2", "1").frame == {"tagged": {"kind": "a"}}


@pytest.mark.parametrize("order", [1, -1], ids=["typed later", "typed earlier"])
@pytest.mark.parametrize(
    "plain",
    [{}, {"type": "object"}, ref("Free"), ref("Nullable"), {"type": "object", "additionalProperties": TEXT}],
    ids=str,
)
def test_a_free_form_object_keeps_every_key_and_has_the_class_of_its_place(tmp_path, plain, order):
    def schema(held):
        definitions = {"Free": {"type": "object"}, "Nullable": {"type": ["object", "null"]}}
        return record(one=held, many={"type": "array", "items": held}) | {"$defs": definitions}

    schemas = dict(zip("12", [schema(plain), schema(record("k"))][::order], strict=True))
    package, value = build_package(tmp_path, schemas, "surfaces = false"), {"k": "y", "other": "z"}
    assert_kept(package, {"one": value, "many": [value]})
    old, new = (package.Codec(each).load("Document", {"one": value, "many": [value]}) for each in "12")
    assert old == new
    assert old.many[0].k == "y"


def test_a_free_form_object_has_the_class_whose_required_keys_it_has(tmp_path):
    typed = {"oneOf": [ref("Link"), ref("Page")]}
    definitions = {"Link": record(href=TEXT) | CLOSED, "Page": record("title") | CLOSED}
    old, new = record(body=typed) | {"$defs": definitions}, record(body={"type": "object"})
    package = build_package(tmp_path, {"1": old, "2": new})
    for body, name in (({"href": "a"}, "Link"), ({"title": "b"}, "Page")):
        assert_kept(package, {"body": body})
        assert type(package.Codec("2").load("Document", {"body": body}).body).__name__ == name
    assert_kept(package, {"body": {"href": 5, "title": 6}}, "2")
