"""Lowering: what a schema's keywords become, what things are called, and what stops the build."""

import pytest

from revgen.errors import RevgenError
from revgen.model.types import NOTHING, Also, ExactlyOne, Null, Number, Ref, Refined, String, Union
from support.lowering import INTEGER, TEXT, aligned, const, lowered, record, ref
from support.packages import build_package


def inline_names(revision):
    return [name for name, each in revision.definitions.items() if each.origin == "inline"]


def test_all_of_merges_into_one_record():
    base = record("note", size={"type": "number", "minimum": 0})
    more = {"properties": {"size": {"type": "integer", "maximum": 9}}, "required": ["note"]}
    merged = lowered(Base=base, Box={"allOf": [ref("Base"), more]}).definitions["Box"].type
    assert [(each.key, each.type, each.required) for each in merged.fields] == [
        ("note", String(), True),
        ("size", Number(integer=True, minimum=0, maximum=9), True),
    ]
    assert merged.rules == ()


def test_a_closed_part_of_all_of_forbids_the_fields_of_the_others():
    closed = record("a") | {"additionalProperties": False}
    revision = lowered(Loose={"allOf": [closed, record("b")]}, Empty={"allOf": [closed, record(b=TEXT)]})
    assert revision.definitions["Loose"].type.by_key["b"].type == NOTHING
    assert revision.definitions["Empty"].type == NOTHING


def test_a_reference_survives_what_adds_nothing_to_it():
    revision = lowered(Base=record("a"), Same={"allOf": [ref("Base"), {"type": "object"}], "description": "x"})
    assert revision.definitions["Same"].type == Ref("Base")


def test_a_definition_that_is_merged_into_itself_becomes_a_condition():
    node = record("name", next={"allOf": [ref("Node"), record(name=TEXT)]})
    assert isinstance(lowered(Node=node).definitions["Node"].type.by_key["next"].type.rules[0], Also)


def test_one_of_needs_no_count_where_tags_keep_its_arms_apart():
    arms = {name: record(kind=const(name)) for name in "ABC"} | {"Twin": record("x", kind=const("A"))}
    apart, overlapping = ({"oneOf": [ref(name) for name in names]} for names in ("ABC", arms))
    found = lowered(**arms, Apart=apart, Overlapping=overlapping).definitions
    assert found["Apart"].type == Union((Ref("A"), Ref("B"), Ref("C")))
    assert isinstance(found["Overlapping"].type, Refined)
    assert isinstance(found["Overlapping"].type.rules[0], ExactlyOne)


@pytest.mark.parametrize(
    ("arms", "names"),
    [
        ([record(kind=const("raw_text")), record(kind=const("image"))], ["Image", "RawText"]),
        ([record(kind=const("text")), record(kind=TEXT)], ["Other", "Text"]),
        ([record(id=TEXT, path=TEXT), record(id=TEXT, url=TEXT)], ["Path", "Url"]),
        ([record("a") | {"title": "Sum it up by day"}, record("b") | {"title": "Sum it up by week"}], ["Day", "Week"]),
    ],
    ids=["tag", "catch-all", "required keys", "titles"],
)
def test_an_arm_is_named_for_what_sets_it_apart_whatever_its_position(arms, names):
    for ordered in (arms, arms[::-1]):
        assert inline_names(lowered(Block={"anyOf": ordered})) == [f"Block{name}" for name in names]


def test_the_schemas_own_name_wins_over_an_inline_one():
    revision = lowered(Order=record(item=record("a")), OrderItem=record("b"))
    assert revision.definitions["Order"].type.by_key["item"].type == Ref("OrderItemWithA")
    assert list(revision.definitions["OrderItem"].type.by_key) == ["b"]


def test_a_rename_takes_the_schemas_spelling_or_the_generated_name():
    renames = 'raw_cell = "Raw"\nRawMeta = "Extras"\nCodeCell = "Code"\nDocument = "Book"'
    revision = lowered(f"[names.types]\n{renames}", raw_cell=record(meta=record("a")), code_cell=record("b"))
    assert list(revision.definitions) == ["Book", "Code", "Document", "Extras", "Raw"]
    assert revision.definitions["Document"].type == Ref("Book")


@pytest.mark.parametrize("renamed", ["raw_cell", "RawCell"])
def test_either_of_two_names_that_meet_can_be_renamed(renamed):
    definitions = {"raw_cell": record("a"), "RawCell": record("b")}
    assert lowered(**definitions).definitions["RawCell"].source_name == "RawCell"
    revision = lowered(f'[names.types]\n{renamed} = "Other"', **definitions)
    assert revision.definitions["Other"].source_name == renamed


@pytest.mark.parametrize(
    ("rename", "message"),
    [
        ('Apple = "Pear"', "/names/types/Apple: name clash"),
        ('Pear = "Apple"', "/names/types/Pear: name clash"),
        ('AppleCore = "Pear"', "/names/types/AppleCore: name clash"),
        ('Apple = "my apple"', "cannot name a type"),
        ('Apple = "None"', "cannot name a type"),
        ('Aple = "Fruit"', "did you mean 'Apple'"),
        ('Aple = "AppleCore"', "no revision has a type to rename called 'Aple'"),
    ],
)
def test_a_rename_that_cannot_hold_is_an_error(rename, message):
    with pytest.raises(RevgenError, match=message):
        lowered(f"[names.types]\n{rename}", Apple=record(core=record("a")), Pear=record("b"))


@pytest.mark.parametrize(
    ("schema", "pointer", "cause"),
    [
        ({"pattern": r"\p{Nope}"}, "/$defs/A/pattern", "not an ECMA-262"),
        ({"patternProperties": {"(a": True}}, "/$defs/A/patternProperties", "not an ECMA-262"),
        ({"anyOf": [TEXT, ref("A")]}, "/$defs/A", "never ends"),
        ({"not": ref("A")}, "/$defs/A", "never ends"),
    ],
)
def test_what_cannot_be_enforced_stops_the_build_at_its_pointer(schema, pointer, cause):
    with pytest.raises(RevgenError, match=cause) as caught:
        lowered(A=schema)
    assert (caught.value.file, caught.value.pointer) == ("schema.json", pointer)


def test_a_long_chain_of_definitions_is_no_deeper_than_a_short_one():
    links = {f"T{i}": record(next={"oneOf": [ref(f"T{(i + 1) % 400}"), {"type": "null"}]}) for i in range(400)}
    definitions = lowered(**links).definitions
    for index in range(399):
        assert definitions[f"T{index}"].type.by_key["next"].type == Union((Ref(f"T{index + 1}"), Null()))


def test_a_recursive_reference_reaches_the_outermost_anchor_across_files(tmp_path):
    dialect = {"$schema": "https://json-schema.org/draft/2019-09/schema", "$recursiveAnchor": True}
    (tmp_path / "tree.json").write_text(
        '{"$recursiveAnchor": true, "properties": {"children": {"items": {"$recursiveRef": "#"}}}}'
    )
    package = build_package(tmp_path, {"1": dialect | {"$ref": "tree.json", "unevaluatedProperties": False}})
    codec = package.Codec("1", strict=True)
    assert codec.dump(codec.load("Document", {"children": [{}]}), "Document") == {"children": [{}]}
    with pytest.raises(package.ProtocolError, match="/children/0/typo"):
        codec.load("Document", {"children": [{"typo": 1}]})


def test_dynamic_references_that_multiply_without_measure_are_refused():
    def step(index, side):
        onward = {side: {"$ref": f"{side}{index + 1}"} for side in "ab"} if index < 20 else {}
        return {"$id": f"{side}{index}", "$dynamicAnchor": f"n{index}", "properties": onward | {"n": INTEGER}}

    with pytest.raises(RevgenError, match="more than 64 meanings"):
        aligned({"$defs": {f"{side}{index}": step(index, side) for index in range(21) for side in "ab"}})
