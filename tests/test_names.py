"""The names of types: what a person would choose, with no config, and the same after a revision is added."""

import json

import pytest

from revgen.align import align
from revgen.load import load, read_config
from revgen.lower import lower
from revgen.naming import singular
from support.lowering import INTEGER, TEXT, aligned, const, record, ref
from support.packages import build_package, revgen


def classes(*schemas, config=""):
    return list(aligned(*schemas, config=config).classes)


def defs(**definitions):
    return {"$defs": definitions}


def items(schema):
    return {"type": "array", "items": schema}


def keys(model, name):
    return [each.key for each in model.classes[name].attributes]


def changes(folder, *revisions):
    """The diff between two revisions, each given as its files."""
    for index, files in enumerate(revisions):
        (folder / str(index)).mkdir()
        for name, schema in files.items():
            (folder / str(index) / name).write_text(json.dumps(schema))
    result = revgen("diff", folder / "0/main.json", folder / "1/main.json", "--format", "json")
    return json.loads(result.stdout)["changes"]


def test_an_inline_record_is_named_from_the_end_of_its_path():
    order = record(
        ship_to=record(geo=record("a")),
        lines=items(record("b")),
        data=items(record("c")),
        notes={"type": "object", "additionalProperties": record("d")},
        gift={"anyOf": [record("e"), {"type": "null"}]},
    )
    expected = ["Order", "OrderDataItem", "OrderGift", "OrderLine", "OrderNote", "OrderShipTo", "ShipToGeo"]
    assert classes(defs(order=order)) == expected


def test_the_roots_name_is_left_out_unless_it_is_needed():
    schema = record(server=record(tls=record("a")), client=record("b")) | defs(Client=record("c"))
    assert classes(schema) == ["Client", "Document", "DocumentClient", "Server", "ServerTls"]


def test_ends_that_meet_are_made_longer():
    schema = record(linux=record(limits=record(cpu=record("a"))), windows=record(limits=record(cpu=record("b"))))
    assert {"LinuxLimitsCpu", "WindowsLimitsCpu"} < set(classes(schema))


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Postal address", "PostalAddress"),
        ("The Street Schema", "Street"),
        ("ColumnInfo", "ColumnInfo"),
        ("Where the parcel is to be sent", "OrderPlace"),
        ("Optional. An address", "OrderPlace"),
        ("The Items Schema", "OrderPlace"),
        ("Place", "OrderPlace"),
        ("None", "OrderPlace"),
        ("Order", "OrderPlace"),
    ],
)
def test_a_title_names_a_record_if_it_reads_as_a_name(title, name):
    assert set(classes(defs(Order=record(place=record("a") | {"title": title})))) == {"Order", name}


def test_a_title_is_kept_by_a_record_that_does_not_state_its_type():
    arms = [
        {"title": title, "properties": {key: TEXT}, "required": [key]} for title, key in (("Ink", "a"), ("Oil", "b"))
    ]
    assert classes(record(paint={"type": "object", "oneOf": arms})) == ["Document", "Ink", "Oil"]


@pytest.mark.parametrize(
    ("types", "labels"),
    [
        ([TEXT | {"pattern": "^Maven@4$"}, TEXT | {"pattern": "^npm$"}], ["MavenV4", "Npm"]),
        ([ref("Colour"), ref("Size")], ["Colour", "Size"]),
        ([items(INTEGER), INTEGER], ["CodeList", "CodeNumber"]),
    ],
)
def test_arms_with_the_same_keys_are_named_for_the_type_that_differs(types, labels):
    task = {"anyOf": [record(code=each) for each in types]}
    assert classes(defs(Task=task, Colour=TEXT, Size=INTEGER)) == [f"Task{each}" for each in labels]


def test_a_record_that_only_a_condition_declares_is_named_like_any_other():
    schema = record(pay=TEXT) | {"if": record(pay=const("card")), "then": record(cards=items(record("last4")))}
    assert classes(schema) == ["Card", "Document"]


def test_a_title_that_different_records_share_names_neither():
    schema = defs(Job=record(a=record("x") | {"title": "Config"}, b=record("y") | {"title": "Config"}))
    assert classes(schema) == ["Job", "JobA", "JobB"]


@pytest.mark.parametrize(
    ("places", "name"),
    [(["billing_address", "shipping_address"], "UserAddress"), (["home", "work"], "UserHomeOrWork")],
)
def test_equal_inline_records_are_one_class_named_for_all_their_places(places, name):
    assert classes(defs(User=record(**{each: record("street") for each in places}))) == ["User", name]


def test_records_that_differ_only_deep_inside_stay_apart():
    schema = record(a=record(x=record(n=TEXT)), b=record(x=record(n=INTEGER)))
    assert classes(schema) == ["A", "AX", "B", "BX", "Document"]


def test_merged_records_may_part_ways_later(tmp_path):
    old, new = record(home=record("a"), work=record("a")), record(home=record("a"), work=record("a", "desk"))
    package = build_package(tmp_path, {"1": old, "2": new})
    value = {"home": {"a": "x"}, "work": {"a": "y"}}
    models = [package.Codec(each).load("Document", value) for each in "12"]
    assert models[0] == models[1] and type(models[0].home) is package.types.HomeOrWork
    assert package.Codec("1").dump(package.Codec("2").load("Document", value | {"work": {"desk": "z"}}))["work"] == {}


def test_the_parts_of_messages_keep_their_whole_paths_and_are_not_merged():
    def call(name):
        return record(method=const(name), params=record(options=record("a")))

    schema = defs(Ping=call("ping"), Pong=call("pong"), Calls={"anyOf": [ref("Ping"), ref("Pong")]})
    found = classes(schema, config='[envelope]\n[methods]\nnotifications = { client = "Calls" }')
    assert {"PingParamsOptions", "PongParamsOptions"} < set(found)


def test_a_long_path_is_cut_to_an_end_that_is_distinct():
    long = "VeryLongNameOfSomeKindOfIncomingServerEvent"
    found = classes(defs(**{long: record(usage=record("a"), rate_limit=record("b"))}))
    assert found == ["IncomingServerEventUsage", "RateLimit", long]


def by_url(version, *paths):
    urls = [f"http://example.com/definitions/{version}/{path}.json" for path in paths]
    properties = {path: {"$ref": url} for path, url in zip(paths, urls, strict=True)}
    definitions = {url: record(path) | {"$id": url} for path, url in zip(paths, urls, strict=True)}
    root = {"$id": f"http://example.com/definitions/{version}/root.json", "type": "object", "properties": properties}
    return root | {"$defs": definitions}


def test_definitions_keyed_by_url_are_named_for_their_files_and_do_not_differ(tmp_path):
    old, new = by_url("1.0", "info"), by_url("2.0", "info")
    model = aligned(old, new)
    assert (list(model.classes), list(model.aliases)) == (["Document", "Info"], [])
    assert changes(tmp_path, {"main.json": old}, {"main.json": new}) == []


def test_a_folder_or_a_version_in_a_url_is_used_only_to_tell_namesakes_apart():
    schema = by_url("1.0", "server", "mqtt/0.1.0/server", "kafka/0.3.0/server", "kafka/0.4.0/server")
    assert classes(schema) == ["Document", "KafkaV03Server", "KafkaV04Server", "MqttServer", "Server"]


def test_a_namespace_is_used_only_to_tell_namesakes_apart():
    names = ["io.acme.core.v1.Pod", "io.acme.core.v1.Event", "io.acme.audit.v1.Event"]
    assert classes(defs(**{name: record(name) for name in names})) == ["AuditEvent", "CoreEvent", "Pod"]


def test_generic_types_whose_words_are_the_same_get_readable_names(tmp_path):
    schema = defs(**{"Box<number>": record(v=INTEGER), "Box<number[]>": record(v=items(INTEGER))})
    assert classes(schema) == ["BoxNumber", "BoxNumberArray"]
    assert changes(tmp_path, {"main.json": schema}, {"main.json": schema}) == []


def test_a_long_generic_type_loses_the_arguments_that_say_least():
    names = [f"ConditionalPredicate<ValueDefinition<({each}|ExpressionRef)>>" for each in ("Color", "Font")]
    found = classes(defs(**{name: record(name) for name in names}))
    assert found == ["ConditionalPredicateColor", "ConditionalPredicateFont"]


SEA, AIR = defs(Engine=record(fuel=TEXT)), defs(Engine={"type": "object", "properties": {"thrust": INTEGER}})
TWO_ENGINES = [
    {
        "main.json": {"type": "object", "properties": {key: {"$ref": f"{key}.json#/$defs/Engine"} for key in used}},
        "sea.json": SEA,
        "air.json": AIR,
    }
    for used in (["sea"], ["air", "sea"])
]


def test_one_name_in_two_files_is_one_compatible_change(tmp_path):
    (change,) = changes(tmp_path, *TWO_ENGINES)
    assert (change["rule"], change["path"], change["breaks"]) == ("field-added", "/air", [])


@pytest.mark.parametrize(("revisions", "sea"), [([1], "SeaEngine"), ([0, 1], "Engine")])
def test_one_name_in_two_files_takes_the_files_name_unless_it_came_first(tmp_path, revisions, sea):
    changes(tmp_path, *TWO_ENGINES)
    arguments = [f"{each}={tmp_path}/{each}/main.json" for each in revisions]
    revgen("init", "-c", tmp_path / "revgen.toml", "--package", "p", *arguments)
    config = read_config(tmp_path / "revgen.toml")
    model = align([lower(load(entry, config), entry.name, config) for entry in config.revisions], config)
    assert (keys(model, sea), keys(model, "AirEngine"), len(model.classes)) == (["fuel"], ["thrust"], 3)


def test_a_definition_that_each_file_repeats_is_one_class(tmp_path):
    node = defs(Node=record(next={"anyOf": [ref("Node"), {"type": "null"}]}))
    for name in "ab":
        (tmp_path / f"{name}.json").write_text(json.dumps(record(first=ref("Node")) | node))
    types = build_package(tmp_path, {"1": record(a={"$ref": "a.json"}, b={"$ref": "b.json"})}).types
    assert sorted(types.__all__) == ["A", "B", "Document", "Node"]


@pytest.mark.parametrize(
    ("old", "added"),
    [
        ({"raw_cell": record(meta=record("a"))}, {"RawCell": record("b", meta=record("c"))}),
        ({"Order": record(item=record("a"))}, {"OrderItem": record("b")}),
        ({"B": record(x=record(y=record("a")))}, {"A": record(x=record(y=record("b")))}),
        ({"B": record(x=record("a"))}, {"A": record(y=record("a"))}),
        ({"B": record(x=record("a") | {"title": "Part"})}, {"A": record(y=record("b") | {"title": "Part"})}),
    ],
    ids=["spelling", "inline", "end of a path", "twin", "title"],
)
def test_a_revision_that_brings_a_clash_renames_nothing(old, added):
    before, after = aligned(defs(**old)), aligned(defs(**old), defs(**old, **added))
    for name in before.classes:
        assert (keys(after, name), after.classes[name].revisions) == (keys(before, name), ("1", "2"))


def test_an_edited_title_renames_nothing():
    assert classes(*(record(a=record("x") | {"title": title}) for title in ("Home", "House"))) == ["Document", "Home"]


def test_a_type_is_renamed_by_its_name_or_by_its_whole_path():
    schema = record(server=record(tls=record("a")))
    assert "Certificates" in classes(schema, schema, config='[names.types]\nServerTls = "Certificates"')
    assert "DocumentServerTls" in classes(schema, config='[names.types]\nDocumentServerTls = "DocumentServerTls"')
    model = aligned(schema, config='[names.fields]\n"DocumentServerTls.a" = "b"')
    assert model.classes["ServerTls"].attributes[0].name == "b"


def test_a_rename_of_merged_records_holds_for_all_their_places():
    schema = record(home=record("a"), work=record("a"))
    for old in ("HomeOrWork", "DocumentWork"):
        assert classes(schema, config=f'[names.types]\n{old} = "Place"') == ["Document", "Place"]


def test_only_a_plain_plural_is_made_singular():
    plurals = ["Lines", "Entries", "Boxes", "Addresses", "Statuses", "Cookies", "Children", "Responses"]
    expected = ["Line", "Entry", "Box", "Address", "Status", "Cookie", "Child", "Response"]
    assert list(map(singular, plurals)) == expected
    others = ["Status", "Address", "Analysis", "Series", "Data", "Os", "Alias"]
    assert list(map(singular, others)) == others


def test_records_that_hold_each_other_are_not_named_after_each_other():
    patterns = {
        "^a": {"properties": {"a": {"type": "object"}}, "unevaluatedProperties": {"dependentRequired": {"c": []}}},
        "b$": {"additionalProperties": {"oneOf": [{}, ref("Node")]}},
    }
    model = aligned({"$defs": {"Node": {"properties": {"ab": {}}, "patternProperties": patterns}}})
    assert [each.key for each in model.classes["Node"].attributes] == ["ab"]
