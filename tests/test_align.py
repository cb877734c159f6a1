"""Aligning: which types of different revisions are one class, and what it is called."""

import pytest

from revgen.errors import RevgenError
from revgen.model.types import Ref
from support.lowering import INTEGER, TEXT, aligned, const, record, ref
from support.packages import build_package


def schema(**definitions):
    return {"$defs": definitions}


def lifetimes(model):
    return {name: "".join(each.revisions) for name, each in model.classes.items()}


def test_an_inline_record_that_moves_into_a_definition_stays_one_class():
    old = schema(Order=record(buyer=record("name")))
    new = schema(Order=record(buyer=ref("Person")), Person=record("email"))
    model = aligned(old, new)
    assert lifetimes(model) == {"Order": "12", "Person": "12"}
    assert model.aliases["OrderBuyer"].type == Ref("Person")


def test_renamed_arms_are_matched_by_their_tags():
    def shapes(round_, square):
        arms = {round_: record("size", kind=const("round")), square: record("size", kind=const("square"))}
        return schema(Shape={"oneOf": [ref(name) for name in arms]}, **arms)

    model = aligned(shapes("A", "B"), shapes("Z", "Y"))
    assert (model.aliases["A"].type, model.aliases["B"].type) == (Ref("Z"), Ref("Y"))


def test_a_retired_arm_is_not_the_catch_all_that_came_later():
    kept = record(kind=const("new"))
    model = aligned(
        schema(Shape={"anyOf": [kept, record(kind=const("old"))]}), schema(Shape={"anyOf": [kept, record(kind=TEXT)]})
    )
    assert lifetimes(model) == {"ShapeNew": "12", "ShapeOld": "1", "ShapeOther": "2"}


def test_a_name_that_is_reused_for_something_else_keeps_its_newest_meaning():
    old, new = schema(Item=record(kind=const("a"))), schema(Item=record(kind=const("b")))
    assert lifetimes(aligned(old, new)) == {"Item": "2", "LegacyItem": "1"}
    assert lifetimes(aligned(old, new, config='[names.types]\nLegacyItem = "Early"')) == {"Early": "1", "Item": "2"}


def test_the_place_outweighs_a_name_that_moved_on():
    old = schema(Box=record(holds=ref("Reply")), Reply=record("result"))
    new = schema(Box=record(holds=ref("Success")), Success=record("result"), Reply=record("code", "text"))
    assert lifetimes(aligned(old, new)) == {"Box": "12", "Reply": "2", "Success": "12"}


def test_a_record_whose_places_part_ways_belongs_to_both_classes():
    old = schema(Trip=record(start=ref("Spot"), end=ref("Spot")), Spot=record("name"))
    new = schema(Trip=record(start=ref("Start"), end=ref("End")), Start=record("name", "a"), End=record("name", "b"))
    assert lifetimes(aligned(old, new)) == {"End": "12", "Start": "12", "Trip": "12"}


def test_a_place_is_followed_across_a_revision_that_lacks_it():
    first = schema(Box=record("n", lid=ref("Cap")), Cap=record("a"))
    last = schema(Box=record("n", lid=ref("Lid")), Lid=record("b"))
    assert lifetimes(aligned(first, schema(Box=record("n")), last)) == {"Box": "123", "Lid": "13"}


def test_a_field_with_a_gap_in_its_revisions_is_dropped_only_in_the_gap(tmp_path):
    package = build_package(tmp_path, {"1": record("a", "b"), "2": record("a"), "3": record("a", "b")})
    assert package.tables.FIELD_REVISIONS["Document"]["b"] == ("1", "3")
    assert [package.Codec(each).load("Document", {"b": "x"}).b for each in "123"] == ["x", None, "x"]


def tagged_text(**more):
    arms = [{"allOf": [ref("Text"), record(type=const("text"))]}, record(type=const("rule"))]
    return schema(Block={"oneOf": arms}, Text=record(body=TEXT), **more)


def test_an_arm_that_only_tags_a_definition_bears_its_name(tmp_path):
    package = build_package(tmp_path, {"1": tagged_text()})
    codec, text = package.Codec("1", strict=True), package.types.Text(body="a")
    assert codec.load("Block", {"type": "text", "body": "a"}) == codec.load("Block", codec.dump(text))
    assert type(codec.load("Block", codec.dump(text, "Block"))) is package.types.Text
    # The definition itself still asks for no tag, and gains none.
    assert codec.dump(codec.load("Text", {"body": "a"})) == {"body": "a"}


def test_a_definition_with_another_use_is_not_merged_with_its_tagged_arm():
    assert {"BlockText", "Text"} <= aligned(tagged_text(Page=record(title=ref("Text")))).classes.keys()


def test_the_config_can_say_that_two_types_are_the_same():
    old, new = schema(old_user=record("login")), schema(Account=record("email"))
    assert lifetimes(aligned(old, new)) == {"Account": "2", "OldUser": "1"}
    for spelling in ("old_user", "OldUser"):
        assert lifetimes(aligned(old, new, config=f'[names]\nsame = [["{spelling}", "Account"]]')) == {"Account": "12"}


def test_a_renamed_field_keeps_its_wire_key(tmp_path):
    config = '[names.fields]\n"Document.ts" = "created_at"\n"*.n" = "count"'
    package = build_package(tmp_path, {"1": record(ts=INTEGER, n=INTEGER)}, config)
    assert package.Codec("1").dump(package.types.Document(created_at=5, count=1)) == {"ts": 5, "n": 1}
    assert package.v1.Document.model_validate({"ts": 5, "n": 1}).created_at == 5


def test_a_new_key_never_takes_the_attribute_of_an_older_one():
    model = aligned(record("fooBar"), record("fooBar", "foo_bar"))
    names = {each.key: each.name for each in model.classes["Document"].attributes}
    assert names == {"fooBar": "foo_bar", "foo_bar": "foo_bar_"}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('[names]\nsame = [["User", "Acount"]]', "did you mean 'Account'"),
        ('[names]\nsame = [["User", "Team"]]', "not followed or preceded"),
        ('[names.fields]\n"User.logn" = "name"', "did you mean 'User.login'"),
        ('[names.fields]\n"User.login" = "class"', "cannot be an attribute"),
        ('[names.fields]\n"User.login" = "x"\n"User.id" = "x"', "name clash"),
        ('[names.fields]\n"User.login" = "id"', "name clash"),
    ],
)
def test_a_name_in_the_config_that_cannot_hold_is_an_error(config, message):
    with pytest.raises(RevgenError, match=message):
        aligned(schema(User=record("id", "login"), Team=record("a")), schema(Account=record("email")), config=config)
