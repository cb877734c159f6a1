"""OpenAPI documents: their components as types, `nullable` and `discriminator`."""

import json

import pytest

from revgen.errors import RevgenError
from revgen.load import read_config
from revgen.lock import open_lock
from support.lowering import INTEGER, TEXT, aligned, record
from support.packages import build_package, revgen, write_project


def api(version="3.0.3", **schemas):
    return {
        "openapi": version,
        "info": {"title": "Boats", "version": "1"},
        "paths": {},
        "components": {"schemas": schemas},
    }


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def takes(package, name, value, revision="1"):
    codec = package.Codec(revision, strict=True)
    try:
        model = codec.load(name, value)
    except package.ProtocolError:
        return False
    assert codec.dump(model, name) == value
    return True


def test_a_component_is_a_class_and_a_new_null_is_a_change(tmp_path):
    old, new = (api(Boat=record(crew=INTEGER | more)) for more in ({}, {"nullable": True}))
    package = build_package(tmp_path, {"1": old, "2": new})
    assert package.Codec("1").load("Boat", {"crew": 2}) == package.types.Boat(crew=2)
    assert [takes(package, "Boat", {"crew": None}, each) for each in "12"] == [False, True]
    result = revgen("diff", tmp_path / "schema0.json", tmp_path / "schema1.json", "--format", "json")
    (change,) = json.loads(result.stdout)["changes"]
    assert (change["rule"], change["type"], change["witness"]["instance"]) == ("null-added", "Boat", {"crew": None})


def test_the_lock_records_that_a_revision_was_an_openapi_document(tmp_path):
    build_package(tmp_path, {"1": record("a"), "2": api("3.1.0", Boat=record("a"))})
    lock = open_lock(read_config(tmp_path / "revgen.toml"))
    assert [each.revision.openapi for each in lock.revisions.values()] == ["", "3.1"]


NULLABLE = {"nullable": True}
PLACES = {
    "Type": TEXT | NULLABLE,
    "Listed": {"type": "string", "enum": ["a"]} | NULLABLE,
    "BesideReference": ref("Word") | NULLABLE,
    "BesideAllOf": {"allOf": [ref("Word")]} | NULLABLE,
    "InsideAllOf": {"allOf": [ref("Word"), NULLABLE]},
    "BesideOneOf": {"oneOf": [TEXT, {"type": "boolean"}]} | NULLABLE,
    "InsideOneOf": {"oneOf": [TEXT | NULLABLE, {"type": "boolean"} | NULLABLE]},
    "NamedInOneOf": {"oneOf": [ref("Type"), ref("Flag")]},
    "InsideAnyOf": {"anyOf": [TEXT | NULLABLE]},
    "OtherFile": {"$ref": "parts.json#/Word"},
}


@pytest.mark.parametrize("version", ["3.0.3", "3.1.0"])
def test_nullable_is_honoured_wherever_it_stands(tmp_path, version):
    (tmp_path / "parts.json").write_text(json.dumps({"type": "not a schema", "Word": TEXT | NULLABLE}))
    schemas = api(version, Word=TEXT | {"nullable": False}, Flag={"type": "boolean"} | NULLABLE, **PLACES)
    package = build_package(tmp_path, {"1": schemas})
    for name in PLACES:
        assert [takes(package, name, each) for each in (None, "a", 5)] == [True, True, False], name
    assert not takes(package, "Word", None)


def test_nullable_means_nothing_in_json_schema(tmp_path):
    assert not takes(build_package(tmp_path, {"1": TEXT | NULLABLE}), "Document", None)


def test_each_version_reads_bounds_and_references_in_its_own_way(tmp_path):
    short = {"Word": TEXT, "Short": ref("Word") | {"maxLength": 1}}
    old = api(Size=INTEGER | {"minimum": 0, "exclusiveMinimum": True, "maximum": 1, "exclusiveMaximum": False}, **short)
    new = api("3.1.0", Size=INTEGER | {"exclusiveMinimum": 0, "maximum": 1}, **short)
    package = build_package(tmp_path, {"1": old, "2": new})
    for revision in "12":
        assert [takes(package, "Size", each, revision) for each in (0, 1, 2)] == [False, True, False]
    assert [takes(package, "Short", "long", each) for each in "12"] == [True, False]


def test_swagger_definitions_are_read(tmp_path):
    schema = {"swagger": "2.0", "definitions": {"Boat": record(crew=INTEGER | {"x-nullable": True})}}
    assert takes(build_package(tmp_path, {"1": schema}), "Boat", {"crew": None})


def test_a_component_that_is_a_file_is_a_class_of_its_name(tmp_path):
    (tmp_path / "vessel.yaml").write_text("type: object\nproperties: {crew: {type: integer, nullable: true}}")
    package = build_package(tmp_path, {"1": api(Boat={"$ref": "vessel.yaml"})})
    assert type(package.Codec("1", strict=True).load("Boat", {"crew": None})).__name__ == "Boat"


def test_a_mistake_is_reported_at_its_place_in_the_document(tmp_path):
    with pytest.raises(RevgenError, match="#/components/schemas/Boat/type: is not valid"):
        aligned(api(Boat={"type": "boat"}))
    file = write_project(tmp_path, {"1": api(Boat=record("a"), Port=record(boat=ref("Boats")))})
    assert "did you mean '#/components/schemas/Boat'?" in revgen("generate", "-c", file).stderr


def pets(mapping, keyword="oneOf", **more):
    discriminator = {"propertyName": "kind"} | ({"mapping": mapping} if mapping else {})
    pet = {keyword: [ref("Cat"), ref("Dog")], "discriminator": discriminator}
    return api(**{"Cat": record("name", kind=TEXT), "Dog": record("name", kind=TEXT), "Pet": pet} | more)


@pytest.mark.parametrize(
    ("schema", "cat", "dog"),
    [
        (pets({}), "Cat", "Dog"),
        (pets({"cat": ref("Cat")["$ref"]}, "anyOf"), "cat", "Dog"),
        (pets({"cat": "Cat", "dog": "Dog"}, Home=record(cat=ref("Cat"))), "cat", "dog"),
        (pets({}, Cat=record(kind={"enum": ["meow"]})), "meow", "Dog"),
        (pets({}, Cat={"properties": {"kind": TEXT, "name": TEXT}}, Dog=record("name")), "Cat", "Dog"),
    ],
    ids=["names", "mapping", "other use", "own tag", "no type or tag"],
)
def test_a_discriminator_chooses_the_class_of_a_component(tmp_path, schema, cat, dog):
    package = build_package(tmp_path, {"1": schema})
    codec = package.Codec("1", strict=True)
    for tag, name in ((cat, "Cat"), (dog, "Dog")):
        assert type(codec.load("Pet", {"kind": tag})).__name__ == name
        assert codec.dump(getattr(package.types, name)(), "Pet") == {"kind": tag}
    assert not takes(package, "Pet", {"kind": "fish"}) and not takes(package, "Pet", {})


def test_several_values_may_choose_one_component_and_outside_the_union_none_is_asked_for(tmp_path):
    package = build_package(tmp_path, {"1": pets({"cat": "Cat", "kitten": "Cat"}, Home=record(dog=ref("Dog")))})
    assert takes(package, "Pet", {"kind": "cat"}) and takes(package, "Pet", {"kind": "kitten"})
    assert takes(package, "Home", {"dog": {"kind": "any"}})


def family(**pet):
    return api(
        Pet=record(kind=TEXT) | {"discriminator": {"propertyName": "kind"}} | pet,
        Dog={"allOf": [ref("Pet"), record(pack=INTEGER)]},
        Cat={"allOf": [ref("Pet"), {"properties": {"friend": ref("Pet")}}]},
        Home=record(pets={"type": "array", "items": ref("Pet")}),
    )


@pytest.mark.parametrize("listed", [{}, {"oneOf": [ref("Cat"), ref("Dog")]}], ids=["implied", "listed"])
def test_a_reference_to_a_parent_holds_any_of_its_heirs(tmp_path, listed):
    package = build_package(tmp_path, {"1": family(**listed)})
    value = {"pets": [{"kind": "Cat", "friend": {"kind": "Dog", "pack": 2}}]}
    home = package.types.Home(pets=[package.types.Cat(friend=package.types.Dog(pack=2))])
    assert package.Codec("1").dump(home) == value
    assert type(package.Codec("1").load("Home", value).pets[0].friend) is package.types.Dog
    assert not takes(package, "Home", {"pets": [{"kind": "Dog", "pack": "many"}]})
    assert takes(package, "Home", {"pets": [{"kind": "Fish"}]}) == (not listed)


def test_a_value_that_names_no_heir_is_the_parent(tmp_path):
    package = build_package(tmp_path, {"1": family()})
    assert package.Codec("1").load("Home", {"pets": [{"kind": "Fish"}]}).pets == [package.types.Pet(kind="Fish")]
