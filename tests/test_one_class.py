"""One class for one thing, however each revision spells it."""

import copy

import pytest

from support.lowering import INTEGER, TEXT, aligned, const, record, ref
from support.packages import build_package, lint_findings

CLOSED = {"additionalProperties": False}


def listing(item):
    return {"type": "array", "items": item}


def optional(**fields):
    return {"type": "object", "properties": fields}


def requiring(*keys):
    return [{"required": [key]} for key in keys]


def assert_translates(package, value, revisions="12"):
    for source in revisions:
        for target in revisions:
            assert package.translate(value, source, target, strict=True).frame == value


def classes(package):
    return sorted(package.tables.FIELD_REVISIONS)


@pytest.mark.parametrize("values", [("1.0", "2.0"), ("alpha", "beta")])
def test_a_constant_never_splits_the_root(values):
    assert list(aligned(*(record("name", edition=const(each)) for each in values)).classes) == ["Document"]


def test_a_version_constant_splits_no_arm_and_is_written_for_the_target(tmp_path):
    def schema(version):
        arms = [record("name", kind=const(kind), apiVersion=const(version)) for kind in ("pod", "job")]
        return optional(items=listing({"oneOf": arms}))

    package = build_package(tmp_path, {"1": schema("v1beta1"), "2": schema("v1")})
    assert len(classes(package)) == 3
    written = package.translate({"items": [{"kind": "job", "apiVersion": "v1beta1"}]}, "1", "2").frame
    assert written == {"items": [{"kind": "job", "apiVersion": "v1"}]}


def test_a_version_that_tells_arms_apart_is_a_tag():
    def schema(*versions):
        return optional(body={"oneOf": [record("name", version=const(each)) for each in versions]})

    lifetimes = sorted("".join(each.revisions) for each in aligned(schema(1, 2), schema(2, 3)).classes.values())
    assert lifetimes == ["1", "12", "12", "2"]


@pytest.mark.parametrize("grown", [{"enum": ["quit", "kick"]}, TEXT], ids=str)
def test_an_enum_of_one_value_that_grows_splits_no_arm(tmp_path, grown):
    def schema(why):
        return {"oneOf": [record(type=const("join")), record(type=const("leave"), why=why)]}

    package = build_package(tmp_path, {"1": schema({"enum": ["quit"]}), "2": schema(grown)})
    assert len(classes(package)) == 2
    assert_translates(package, {"type": "leave", "why": "quit"})


ACTIONS = ("uses", "run", "wait")


def excluding_arm(key, spelling):
    fields = dict.fromkeys(("name", *ACTIONS), TEXT)
    others = [each for each in ACTIONS if each != key]
    by_not = {"properties": fields, "required": [key], "not": {"anyOf": requiring(*others)}}
    return {
        "not": by_not | {"type": "object"},
        "not, without a type": by_not,
        "not, or null": by_not | {"type": ["object", "null"]},
        "false": optional(**fields | dict.fromkeys(others, False)) | {"required": [key]},
        "not anything": optional(**fields | {each: {"not": {}} for each in others}) | {"required": [key]},
    }[spelling]


@pytest.mark.parametrize("keyword", ["oneOf", "anyOf"])
@pytest.mark.parametrize("spelling", ["not", "not, without a type", "not, or null", "false", "not anything"])
def test_arms_that_differ_in_the_keys_that_they_forbid_are_one_class(tmp_path, keyword, spelling):
    schema = optional(step=ref("Step")) | {"$defs": {"Step": {keyword: [excluding_arm(k, spelling) for k in ACTIONS]}}}
    package = build_package(tmp_path, {"1": schema}, "surfaces = false")
    assert classes(package) == ["Document", "Step"]
    codec = package.Codec("1", strict=True)
    assert codec.dump(package.types.Document(step=package.types.Step(run="make"))) == {"step": {"run": "make"}}
    for step in ({}, {"run": "a", "uses": "b"}, {"run": 5}, None, 5):
        with pytest.raises(package.ProtocolError):
            codec.load("Document", {"step": step})


def test_arms_that_differ_in_their_required_keys_are_one_class(tmp_path):
    def step(*keys):
        return record("name", *keys) | {"oneOf": requiring(*keys)} | CLOSED

    old = optional(steps=listing(step("uses", "run")))
    new = optional(steps=listing(ref("step"))) | {"$defs": {"step": step("uses", "run", "wait", "cancel", "parallel")}}
    package = build_package(tmp_path, {"1": old, "2": new})
    assert classes(package) == ["Document", "Step"]
    assert_translates(package, {"steps": [{"run": "make"}, {"uses": "x"}]})
    for revision in "12":
        with pytest.raises(package.ProtocolError, match="/steps/0"):
            package.Codec(revision).load("Document", {"steps": [{"run": "make", "uses": "x"}]})


@pytest.mark.parametrize(
    "message",
    [
        record("text", "id") | {"anyOf": requiring("text", "id")},
        {"anyOf": [record("id", text=TEXT), record("text", id=TEXT)]},
        {"oneOf": [record("id", text=TEXT), record("text", id=TEXT)]},
        record("text", "id") | {"allOf": [ref("either")]},
        record("text", "id") | {"oneOf": [{"required": ["text"], "not": {"required": ["id"]}}, *requiring("id")]},
        record("text", "id") | {"anyOf": [record(text={"minLength": 1}), record(id=const("a"))]},
    ],
    ids=["beside the properties", "anyOf in full", "oneOf in full", "by reference", "with not", "with constraints"],
)
def test_a_record_that_needs_one_of_several_keys_can_be_built(tmp_path, message):
    definitions = {"message": message, "either": {"anyOf": requiring("text", "id")}}
    package = build_package(tmp_path, {"1": optional(m=ref("message")) | {"$defs": definitions}}, "surfaces = false")
    codec, built = package.Codec("1"), package.types.Message(text="hi")
    assert codec.load("Document", {"m": {"text": "hi"}}).m == built
    assert codec.dump(built) == {"text": "hi"}
    with pytest.raises(package.ProtocolError, match="/m"):
        codec.load("Document", {"m": {}})
    with pytest.raises(package.ProtocolError):
        codec.dump(package.types.Message())


def test_a_root_with_properties_of_its_own_is_one_class_with_those_of_its_arms(tmp_path):
    root = record("name") | {"oneOf": [record(file=record("path")), ref("Remote")]}
    package = build_package(tmp_path, {"1": root | {"$defs": {"Remote": record(url=TEXT)}}})
    local, remote = (package.Codec("1").load("Document", each) for each in ({"file": {"path": "a"}}, {"url": "b"}))
    assert (type(local), type(remote)) == (package.types.Document, package.types.Document)
    assert (local.file.path, remote.url) == ("a", "b")


LICENSE = record("license", "expression") | {"oneOf": requiring("license", "expression")}
LICENSES = {"oneOf": [record(license=TEXT) | CLOSED, record("note", expression=TEXT) | CLOSED]}
EVENT = record("x", "y", type={"enum": ["a", "b", "c"]})
EVENTS = {"oneOf": [record("x", type=const("a")), record("y", type=const("b"))]}


@pytest.mark.parametrize("order", ["record, arms", "arms, record", "record, record, arms", "arms, record, arms"])
@pytest.mark.parametrize(
    ("whole", "divided", "values"),
    [
        (LICENSE, LICENSES, [{"license": "a"}, {"expression": "b"}]),
        (EVENT, EVENTS, [{"type": "a", "x": "1"}, {"type": "b", "y": "2"}]),
    ],
    ids=["by keys", "by tags"],
)
def test_a_record_that_becomes_a_union_translates_both_ways(tmp_path, whole, divided, values, order):
    held = [whole if each == "record" else divided for each in order.split(", ")]
    schemas = {str(index): optional(all=listing(each)) for index, each in enumerate(held)}
    package = build_package(tmp_path, schemas, "surfaces = false")
    assert_translates(package, {"all": values}, list(schemas))
    # The newest revision decides the classes.
    decoded = package.Codec("0").load("Document", {"all": values}).all
    assert len(set(map(type, decoded))) == (1 if order.endswith("record") else 2)


def test_a_record_is_divided_by_its_optional_keys_too(tmp_path):
    arms = [record("commands", "shell", image=TEXT) | CLOSED, record("settings", image=TEXT) | CLOSED]
    whole = record("commands", "shell", "settings", image=TEXT) | CLOSED
    package = build_package(tmp_path, {"1": optional(all=listing(whole)), "2": optional(all=listing({"anyOf": arms}))})
    value = {"all": [{"image": "a"}, {"image": "a", "commands": "b"}, {"image": "a", "settings": "c"}]}
    old, new = (package.Codec(each, strict=True) for each in "12")
    assert new.dump(old.load("Document", value)) == old.dump(new.load("Document", value)) == value
    assert_translates(package, {"all": [{"image": "a", "commands": "b", "settings": "c"}]}, "1")


def test_a_record_is_not_divided_among_arms_that_know_few_of_its_keys():
    arms = [record(type=const("array"), items=TEXT), record(type=const("map"), values=TEXT)]
    model = aligned(optional(one=record("type", "items", "values", *"abcdefg")), optional(one={"oneOf": arms}))
    assert [len(each.attributes) for each in model.classes.values() if "2" in each.revisions] == [1, 2, 2]


def test_of_two_arms_of_one_class_the_encoder_takes_the_one_that_it_need_not_fill_in(tmp_path):
    arms = [record("note", machine=TEXT | {"default": "small"}), record("note", docker=TEXT)]
    schemas = {"1": optional(job={"oneOf": arms}), "2": optional(job=record("note", "machine", "docker"))}
    package = build_package(tmp_path, schemas)
    assert len(classes(package)) == 2
    assert_translates(package, {"job": {"docker": "a"}})


@pytest.mark.parametrize(("config", "translates"), [("", True), ('[[fields]]\nat = ["*.n"]\nessential = true', False)])
def test_a_document_that_is_valid_at_the_target_translates_whatever_its_classes(tmp_path, config, translates):
    def schema(other):
        return optional(n=INTEGER, shape={"anyOf": [record(kind=const("new")), record(kind=other)]})

    package = build_package(tmp_path, {"1": schema(const("old")), "2": schema(TEXT)}, config)
    if translates:
        assert_translates(package, {"shape": {"kind": "old"}})
    with pytest.raises(package.ProtocolError, match="the revision is 1"):
        package.translate({"shape": {"kind": "odd" if translates else "old"}}, "2", "1")


def test_a_retired_key_that_a_document_still_has_reaches_the_revision_that_declares_it(tmp_path):
    package = build_package(tmp_path, {"1": record("a", "gone"), "2": record("a")})
    assert package.translate({"gone": "x"}, "2", "1").frame == {"gone": "x"}
    translation = package.translate({"gone": 5}, "2", "1")
    assert (translation.frame, [each.pointer for each in translation.dropped]) == ({}, ["/gone"])


def test_a_tag_that_no_later_arm_has_still_round_trips(tmp_path):
    package = build_package(tmp_path, {"1": EVENT, "2": EVENTS})
    assert_translates(package, {"type": "c", "x": "1"}, "1")
    assert_translates(package, {"type": "b", "y": "2"})
    with pytest.raises(package.ProtocolError):
        package.translate({"type": "c"}, "1", "2")


def test_a_list_that_becomes_a_tuple_keeps_the_class_of_its_items(tmp_path):
    as_tuple = {"type": "array", "prefixItems": [record("a")], "items": False}
    package = build_package(tmp_path, {"1": optional(all=listing(record("a"))), "2": optional(all=as_tuple)})
    assert_translates(package, {"all": [{"a": "x"}]})


@pytest.mark.parametrize(("type_", "other"), [({}, 5), ({"type": ["object", "null"]}, None)], ids=["no type", "null"])
def test_a_definition_that_allows_other_json_types_is_a_class_under_its_own_name(tmp_path, type_, other):
    schema = {"properties": {"tag": ref("Tag")}, "$defs": {"Tag": {"properties": {"label": TEXT}, **type_}}}
    package = build_package(tmp_path, {"1": schema, "2": schema | {"$defs": {"Tag": record("label")}}, "3": schema})
    types, codec = package.types, package.Codec("3", strict=True)
    assert types.__all__ == ["Document", "Tag"]
    assert codec.dump(types.Document(tag=types.Tag(label="a"))) == {"tag": {"label": "a"}}
    assert_translates(package, {"tag": {"label": "a"}}, "123")
    assert_translates(package, {"tag": other}, "13")
    assert codec.load("Tag", other) == other


def test_the_config_can_keep_the_record_of_such_a_definition_under_another_name():
    schema, config = {"$defs": {"Tag": {"properties": {"label": TEXT}}}}, '[names.types]\nTagObject = "TagObject"'
    model = aligned(schema, config=config)
    assert (list(model.classes), "Tag" in model.aliases) == (["TagObject"], True)


PAYMENT = record(pay={"enum": ["card", "cash"]}) | {
    "if": {"properties": {"pay": const("card")}},
    "then": record(card=record("last4")),
    "else": record("change"),
}


def test_properties_under_then_and_else_are_typed_attributes(tmp_path):
    package = build_package(tmp_path, {"1": PAYMENT})
    types, codec = package.types, package.Codec("1", strict=True)
    built = types.Document(pay="card", card=types.Card(last4="4242"))
    assert codec.load("Document", {"pay": "card", "card": {"last4": "4242"}}) == built
    assert codec.dump(built) == {"pay": "card", "card": {"last4": "4242"}}
    assert codec.load("Document", {"pay": "cash", "change": "2"}).change == "2"
    # Where the condition does not hold, the schema allows anything there.
    assert_translates(package, {"pay": "cash", "card": 5}, "1")
    for invalid in ({"pay": "card"}, {"pay": "card", "card": 5}):
        with pytest.raises(package.ProtocolError, match="/card"):
            codec.load("Document", invalid)
    with pytest.raises(package.ProtocolError, match="/card"):
        codec.dump(types.Document(pay="card"))


def test_the_condition_picks_the_class_of_a_key_that_has_several(tmp_path):
    cases = [
        {"if": optional(type=const(kind)), "then": optional(options=record(*keys))}
        for kind, keys in (("text", ["label", "rows"]), ("choice", ["label"]))
    ]
    schema = record(type=TEXT) | {"allOf": cases}
    package = build_package(tmp_path, {"1": schema, "2": schema})
    for kind in ("text", "choice"):
        value = {"type": kind, "options": {"label": "a"}}
        assert type(package.Codec("1").load("Document", value).options).__name__ == f"{kind.title()}Options"
        assert package.Codec("2").dump(package.Codec("1").load("Document", value)) == value


def test_a_record_under_then_is_aligned_and_loses_its_later_fields(tmp_path):
    new = record(pay=TEXT, card=ref("Card")) | {"$defs": {"Card": record("last4", "brand")}}
    package = build_package(tmp_path, {"1": PAYMENT, "2": new}, 'roots = ["Document"]')
    value = {"pay": "card", "card": {"last4": "4242", "brand": "x"}}
    assert package.Codec("1").load("Document", value).card == package.types.Card(last4="4242")
    assert package.translate(value, "2", "1").frame == {"pay": "card", "card": {"last4": "4242"}}


def test_an_if_that_chooses_between_two_records_is_their_union(tmp_path):
    chosen = {"if": {"required": ["href"]}, "then": ref("Link"), "else": ref("Page")}
    definitions = {"Link": record("href"), "Page": record("title", "text")}
    package = build_package(tmp_path, {"1": optional(all=listing(chosen)) | {"$defs": definitions}})
    value = {"all": [{"href": "a", "title": "b", "text": "c"}, {}]}
    assert [type(each).__name__ for each in package.Codec("1").load("Document", value).all] == ["Link", "Page"]
    assert_translates(package, value, "1")
    with pytest.raises(package.ProtocolError, match="/all/0/href"):
        package.Codec("1").load("Document", {"all": [{"href": 5}]})


DEFAULTS = {"ports": [80], "spare": [80], "env": {"HOME": "/"}, "limits": {"cpu": 2}}


@pytest.fixture(scope="module")
def with_defaults(tmp_path_factory):
    limits = optional(cpu=INTEGER, tags=listing(TEXT) | {"default": []})
    types = [listing(INTEGER), listing(INTEGER), {"type": "object", "additionalProperties": TEXT}, limits]
    fields = {key: type_ | {"default": default} for (key, default), type_ in zip(DEFAULTS.items(), types, strict=True)}
    schemas = {"1": optional(name=TEXT), "2": optional(name=TEXT, **fields)}
    return build_package(tmp_path_factory.mktemp("defaults"), schemas, formatted=True)


@pytest.fixture(params=["decoded", "decoded at 1", "built", "validated", "deleted"])
def make(request, with_defaults):
    def deleted():
        model = with_defaults.Codec("2").load("Document", {"ports": [], "spare": [], "env": {}, "limits": {}})
        del model.ports, model.spare, model.env, model.limits
        return model

    return {
        "decoded": lambda: with_defaults.Codec("2").decode(b"{}"),
        "decoded at 1": lambda: with_defaults.Codec("1").decode(b"{}"),
        "built": with_defaults.types.Document,
        "validated": lambda: with_defaults.types.Document.model_validate({}),
        "deleted": deleted,
    }[request.param]


def test_an_array_or_object_default_is_read_but_not_written(with_defaults, make):
    model, dropped = make(), []
    assert (model.ports, model.env, model.limits.cpu, model.limits.tags) == ([80], {"HOME": "/"}, 2, [])
    for revision in "12":
        assert with_defaults.Codec(revision, on_drop=dropped.append).dump(model) == {}
    assert (model.model_dump(), dropped) == ({}, [])


def test_a_default_that_is_changed_in_place_is_written_and_not_shared(with_defaults, make):
    model, dropped = make(), []
    model.ports.append(443)
    model.limits.tags.append("fast")
    written = {"ports": [80, 443], "limits": {"cpu": 2, "tags": ["fast"]}}
    assert with_defaults.Codec("2").dump(model) == copy.deepcopy(model).model_dump() == written
    assert with_defaults.Codec("1", on_drop=dropped.append).dump(model) == {}
    assert {each.pointer: each.value for each in dropped} == {f"/{key}": each for key, each in written.items()}
    assert (model.spare, make().ports, make().limits.tags) == ([80], [80], [])


def test_a_package_with_such_defaults_passes_ruff(with_defaults):
    assert lint_findings(with_defaults) == ""


@pytest.mark.parametrize(
    "field",
    [listing(INTEGER) | {"default": ["a"]}, record(a=TEXT) | {"default": {}}, {"$ref": "#", "default": {}}],
    ids=["wrong item", "missing key", "endless"],
)
def test_a_default_that_cannot_be_built_is_ignored(tmp_path, field):
    package = build_package(tmp_path, {"1": optional(held=field)}, "surfaces = false")
    assert package.Codec("1").load("Document", {}).held is package.types.Document().held is None
