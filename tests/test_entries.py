"""A record under another's `patternProperties` or `additionalProperties` follows the rules of any other record."""

import pytest

from support.lowering import INTEGER, TEXT, record, ref
from support.packages import build_package, lint_findings

CLOSED = {"additionalProperties": False}
PLACES = {
    "pattern": {"patternProperties": {"^[0-9]+$": ref("Reply"), "^x-": {}}} | CLOSED,
    "additional": {"patternProperties": {"^x-": {}}, "additionalProperties": ref("Reply")},
    "unevaluated": {"allOf": [{"patternProperties": {"^x-": {}}}], "unevaluatedProperties": ref("Reply")},
    "two patterns": {"patternProperties": {"^.0": {"minProperties": 1}, "^[0-9]+$": ref("Reply")}},
}


def schema(place, reply):
    return record("title") | place | {"$defs": {"Reply": reply}}


@pytest.fixture(scope="module", params=[(place, closed) for place in PLACES for closed in (True, False)], ids=str)
def package(request, tmp_path_factory):
    place, closed = request.param
    replies = {"1": record("note", "old", text=TEXT), "2": record("note", "since", text=TEXT)}
    schemas = {name: schema(PLACES[place], each | (CLOSED if closed else {})) for name, each in replies.items()}
    return build_package(tmp_path_factory.mktemp("entries"), schemas, "surfaces = false")


def test_an_entry_is_a_model_however_it_is_made(package):
    types, value = package.types, {"200": {"text": "a"}, "x-own": {"text": "b", "since": None}}
    document = package.Codec("1", strict=True).load("Document", value)
    assert document.model_extra == {"200": types.Reply(text="a"), "x-own": value["x-own"]}
    assert document == types.Document(**value) == types.Document.model_validate_json(document.model_dump_json())
    assert document.model_dump() == package.Codec("2").dump(document) == value


def test_a_subclasss_own_field_does_not_leak_through_an_entry(package):
    class Private(package.types.Reply):
        secret: str = "pw"

    document = package.types.Document(**{"200": Private(text="a")})
    for dump in document.model_dump, lambda: package.Codec("1").dump(document):
        with pytest.raises(ValueError, match="Private adds secret"):
            dump()


def test_a_later_field_in_an_entry_cannot_fail_a_read(package):
    dropped = []
    document = package.Codec("1", on_drop=dropped.append).load("Document", {"200": {"text": "a", "since": 5}})
    assert document.model_dump() == {"200": {"text": "a"}}
    assert [each.pointer for each in dropped] == ["/200/since"]


@pytest.mark.parametrize(("source", "target", "key"), [("2", "1", "since"), ("1", "2", "old")])
def test_a_foreign_field_in_an_entry_is_not_sent(package, source, target, key):
    done = package.translate({"200": {"text": "a", key: "May"}}, source, target)
    assert (done.frame, [each.pointer for each in done.dropped]) == ({"200": {"text": "a"}}, [f"/200/{key}"])


def test_null_for_an_optional_field_of_an_entry_is_tolerated_and_never_sent(package):
    value = {"200": {"text": "a", "note": None}}
    assert package.translate(value, "1", "1").frame == {"200": {"text": "a"}}
    assert package.Codec("1").dump(package.types.Document(**value)) == {"200": {"text": "a"}}
    with pytest.raises(package.ProtocolError, match="/200/note"):
        package.Codec("1", strict=True).load("Document", value)


def test_an_entry_that_is_assigned_as_plain_json_follows_the_same_rules(package):
    dropped, document = [], package.types.Document()
    document.model_extra["200"] = {"text": "a", "note": None, "since": 5}
    assert package.Codec("1", on_drop=dropped.append).dump(document) == {"200": {"text": "a"}}
    assert sorted(each.pointer for each in dropped) == ["/200/note", "/200/since"]


def test_an_invalid_entry_is_refused_both_ways(package):
    value = {"200": {"text": 5}}
    with pytest.raises(package.ProtocolError, match="/200/text"):
        package.Codec("1").load("Document", value)
    with pytest.raises(package.ProtocolError, match="/200/text"):
        package.Codec("1").dump(package.types.Document(**value))
    with pytest.raises(package.ProtocolError, match="/x-own"):
        package.Codec("1").decode(b'{"x-own": 1e999}')


def test_an_entry_must_satisfy_every_pattern_that_its_key_matches(tmp_path):
    patterns = {"^a": record("x"), "b$": record(y=INTEGER)}
    package = build_package(tmp_path, {"1": record("title") | {"patternProperties": patterns}}, "surfaces = false")
    assert package.translate({"ab": {"x": "s", "y": 1}}, "1", "1").frame == {"ab": {"x": "s", "y": 1}}
    with pytest.raises(package.ProtocolError, match="/ab"):
        package.Codec("1").load("Document", {"ab": {"x": "s"}})


def test_entries_in_lists_pass_to_and_from_a_revision_that_does_not_type_them(tmp_path):
    typed = record("title") | {"additionalProperties": {"type": "array", "items": ref("Node")}}
    node = record("name") | {"additionalProperties": ref("Node")}
    schemas = {"1": record("title"), "2": typed | {"$defs": {"Node": node}}}
    package = build_package(tmp_path, schemas, 'roots = ["Document"]', formatted=True)
    value = {"trees": [{"name": "a", "left": {"name": "b"}}]}
    assert package.translate(value, "1", "2").frame == package.translate(value, "2", "1").frame == value
    assert package.Codec("1").dump(document := package.types.Document(**value)) == value
    assert document.model_extra["trees"][0].model_extra["left"].name == "b"
    assert not lint_findings(package)


def test_a_map_that_also_allows_any_value_is_written_after_it_is_reloaded_or_built_by_hand(tmp_path):
    def document(*keys):
        return record(paths={"type": "object", "patternProperties": {"^/": record(*keys), "^x-": {}}} | CLOSED)

    package = build_package(tmp_path, {"1": document("get"), "2": document("get", "trace")}, "surfaces = false")
    codec, value = package.Codec("1"), {"paths": {"/a": {"get": "a"}, "x-own": {"trace": None}}}
    loaded = codec.load("Document", value)
    assert codec.dump(package.types.Document.model_validate_json(loaded.model_dump_json())) == value
    loaded.paths["/b"] = {"get": None, "trace": "t"}
    assert codec.dump(loaded) == {"paths": value["paths"] | {"/b": {}}}


def test_an_essential_field_in_a_plain_entry_is_not_left_out(tmp_path):
    schemas = {"1": schema(PLACES["pattern"], record("note")), "2": schema(PLACES["pattern"], record("note", "since"))}
    package = build_package(tmp_path, schemas, 'surfaces = false\n[[fields]]\nat = ["Reply.since"]\nessential = true')
    document = package.types.Document()
    document.model_extra["200"] = {"since": "May"}
    with pytest.raises(package.ProtocolError, match=r"/200: leaving out Reply\.since"):
        package.Codec("1").dump(document)


def test_a_dict_that_lacks_the_key_of_a_condition_is_validated_as_the_else_record(tmp_path):
    either = {"if": {"required": ["target"]}, "then": ref("Link"), "else": ref("Reply")}
    definitions = {"Link": record("target", "note"), "Reply": record("note", "text")}
    document = record("title") | {"additionalProperties": either, "$defs": definitions}
    package = build_package(tmp_path, {"1": document}, "surfaces = false")
    value = {"200": {"note": "a"}, "404": {"note": "b", "target": "c"}}
    assert package.types.Document(**value) == package.Codec("1").load("Document", value)
