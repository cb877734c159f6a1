"""Each kind of change, and whom it breaks."""

import pytest

from revgen.diff import Side, compare
from revgen.load import read_config
from revgen.pipeline.sides import newest_sides
from support.diffs import changes, proves, record, ref, side
from support.packages import write_project

S, R = "old-senders", "old-receivers"
STRING, INTEGER, NUMBER, NULL = ({"type": name} for name in ("string", "integer", "number", "null"))
CAT = record({"kind": {"const": "cat"}, "lives": INTEGER}, "kind")
DOG = record({"kind": {"const": "dog"}}, "kind")
CLOSED = {"additionalProperties": False}


def array(items, **more):
    return {"type": "array", "items": items, **more}


def brief(found):
    return [(change.rule, change.type + change.path, *change.breaks) for change in found]


# Old, new, the rule and path of the change, whom it breaks, and the rule for the way back.
CASES = {
    "optional field": (record({}), record({"a": STRING}), "field-added", "/a", [], "field-removed"),
    "closed object's field": (
        record({}, **CLOSED),
        record({"a": {}}, **CLOSED),
        "field-added",
        "/a",
        [R],
        "field-removed",
    ),
    "map's field": (
        record({}, additionalProperties=STRING),
        record({"a": INTEGER}, additionalProperties=STRING),
        "field-added",
        "/a",
        [S, R],
        "field-removed",
    ),
    "required field": (record({}), record({"a": STRING}, "a"), "required-field-added", "/a", [S], "field-removed"),
    "requiredness": (record({"a": {}}), record({"a": {}}, "a"), "field-required", "/a", [S], "field-optional"),
    "default": (record({"a": {"default": 1}}), record({"a": {"default": 2}}), "default-changed", "/a", [], None),
    "integer": (NUMBER, INTEGER, "type-narrowed", "", [S], "type-widened"),
    "anything": ({}, {"type": ["object", "null"]}, "type-narrowed", "", [S], "type-widened"),
    "to an enum": (STRING, {"enum": ["a", ""]}, "type-narrowed", "", [S], "type-widened"),
    "other kind": (STRING, INTEGER, "type-changed", "", [S, R], None),
    "null": (STRING, {"type": ["string", "null"]}, "null-added", "", [R], "null-removed"),
    "nullable record": (CAT, {"anyOf": [CAT, NULL]}, "null-added", "", [R], "null-removed"),
    "enum": ({"enum": [1]}, {"enum": [1, True]}, "enum-value-added", "", [R], "enum-value-removed"),
    "arm": (CAT, {"oneOf": [DOG, CAT]}, "arm-added", "", [R], "arm-removed"),
    "minimum": (NUMBER, {**NUMBER, "minimum": 0.5}, "bound-changed", "", [S], None),
    "multiple": ({**INTEGER, "multipleOf": 3}, {**INTEGER, "multipleOf": 6}, "bound-changed", "", [S], None),
    "length": ({**STRING, "maxLength": 3}, {**STRING, "maxLength": 5}, "bound-changed", "", [R], None),
    "unique": (array(STRING), array(STRING, uniqueItems=True), "bound-changed", "", [S], None),
    "few keys": (record({}), record({}, maxProperties=2), "bound-changed", "", [S], None),
    "pattern": (
        {**STRING, "pattern": "^[a-z]+$"},
        {**STRING, "pattern": "^[a-z][a-z0-9]*$"},
        "pattern-changed",
        "",
        [R],
        None,
    ),
    "item": (array(NUMBER), array(INTEGER), "type-narrowed", "/*", [S], "type-widened"),
    "tuple": (array({}), array({}, prefixItems=[{}, STRING]), "type-narrowed", "/1", [S], "type-widened"),
    "map": (record({}), record({}, additionalProperties=STRING), "type-narrowed", "/*", [S], "type-widened"),
    "closed": (CAT, {**CAT, **CLOSED}, "object-closed", "", [S], "object-opened"),
    "key pattern": (record({}), record({}, patternProperties={"^x-": STRING}), "keys-changed", "", [S], None),
    "key names": (record({}), record({}, propertyNames={"maxLength": 2}), "keys-changed", "", [S], None),
    "dependency": (CAT, {**CAT, "dependentRequired": {"lives": ["owner"]}}, "condition-changed", "", [S], None),
    "not": (STRING, {**STRING, "not": {"const": "x"}}, "condition-changed", "", [S], None),
    "contains": (array(NUMBER), array(NUMBER, contains={"const": 7}), "condition-changed", "", [S], None),
}


@pytest.mark.parametrize("name", CASES)
def test_a_change_has_its_rule_direction_and_witness_both_ways(name):
    before, after, rule, path, breaks, back = CASES[name]
    old, new = record({"v": before}), record({"v": after})
    mirrored = [each for each, other in ((S, R), (R, S)) if other in breaks]
    for first, second, expected in ((old, new, (rule, *breaks)), (new, old, (back or rule, *mirrored))):
        (change,) = changes(first, second)
        assert (change.rule, *change.breaks) == expected
        assert (change.type, change.path, change.undecided) == ("Document", f"/v{path}", ())
        assert proves(vars(change.witness), first, second) if breaks else change.witness is None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (record({"a": CAT}), record({"a": ref("Cat")}, **{"$defs": {"Cat": CAT}})),
        (
            CAT,
            {
                "allOf": [ref("Base"), record({"lives": INTEGER})],
                "$defs": {"Base": record({"kind": {"const": "cat"}}, "kind")},
            },
        ),
        ({"definitions": {"A": CAT}, "$ref": "#/definitions/A"}, {"$defs": {"A": CAT}, **ref("A")}),
        ({"anyOf": [CAT, DOG]}, {"oneOf": [DOG, CAT]}),
        ({**INTEGER, "exclusiveMinimum": 0}, {**INTEGER, "minimum": 1}),
        (record({"a": {"default": 1}}), record({"a": {"default": 1.0}})),
        (
            record({"a": {"default": 1}}),
            record({"a": {"allOf": [ref("One")]}}, **{"$defs": {"One": {"default": 1}}}),
        ),
        ({"type": "boolean"}, {"enum": [False, True]}),
        (INTEGER, {"anyOf": [{"const": 1}, INTEGER]}),
        ({**STRING, "pattern": "^(a|b)$"}, {**STRING, "pattern": "^[ba]$"}),
        (record({"k": {"enum": ["a", "b"]}}, "k"), {"anyOf": [record({"k": {"const": each}}, "k") for each in "ab"]}),
        ({**CAT, **CLOSED}, {**CAT, "unevaluatedProperties": False}),
    ],
)
def test_another_spelling_is_no_change(old, new):
    assert changes(old, new) == ()


@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        (record({"colour": STRING}), record({"color": STRING}), ()),
        (record({"id": STRING}, **CLOSED), record({"groupId": STRING}, **CLOSED), (S, R)),
        (record({"user": STRING}, "user"), record({"login": STRING}, "login"), (S, R)),
        (record({"pet": CAT}), record({"animal": CAT}), ()),
    ],
)
def test_a_renamed_field_is_one_change(old, new, breaks):
    (change,) = changes(old, new)
    (before,), (after,) = old["properties"], new["properties"]
    assert (change.rule, change.path, change.subject) == ("field-renamed", f"/{before}", after)
    assert (change.breaks, change.undecided, change.source) == (breaks, (), True)
    assert proves(vars(change.witness), old, new) if breaks else change.witness is None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (record({"canRead": STRING}), record({"canWrite": STRING})),
        (record({"id": STRING}), record({"groupId": INTEGER})),
        (record({"id": STRING}), record({"groupId": STRING}, "groupId")),
        (record({"id": STRING}), record({"groupId": STRING, "userId": STRING})),
    ],
)
def test_a_rename_is_not_guessed_without_evidence(old, new):
    found = [change.rule.removeprefix("required-") for change in changes(old, new)]
    assert set(found) == {"field-added", "field-removed"}


def test_a_default_behind_a_reference_is_compared():
    old, new = (record({"a": ref("Size")}, **{"$defs": {"Size": {"default": size}}}) for size in (1, 2))
    assert brief(changes(old, new)) == [("default-changed", "Document/a")]


def test_a_change_in_a_recursive_shared_type_is_reported_once():
    def schema(label):
        node = record({"label": label, "children": array(ref("Node")), "owner": ref("Owner")})
        return record(
            {"a": ref("Node"), "b": ref("Owner")}, **{"$defs": {"Node": node, "Owner": record({"pet": ref("Node")})}}
        )

    (change,) = changes(schema(NUMBER), schema(INTEGER))
    assert brief([change]) == [("type-narrowed", "Node/label", S)]
    assert (change.witness.definition, change.witness.instance) == ("Node", {"label": 0.5})


def test_a_change_in_a_base_is_not_repeated_for_what_extends_it():
    def schema(seq):
        extended = {name: {"allOf": [ref(base), record({name: STRING})]} for name, base in ("BA", "CB")}
        return {"$defs": {"A": record({"seq": seq}), **extended}}

    assert brief(changes(schema(NUMBER), schema(INTEGER))) == [("type-narrowed", "A/seq", S)]


def test_a_field_that_points_to_another_type_is_reported_at_the_field():
    types = {"$defs": {"Id": STRING, "Count": INTEGER}}
    found = changes(record({"a": ref("Id")}, **types), record({"a": ref("Count")}, **types))
    assert brief(found) == [("type-changed", "Document/a", S, R)]


def test_a_narrowed_arm_breaks_nobody_if_another_arm_takes_its_values():
    loose = record({"kind": STRING})
    narrowed = record({"kind": {"const": "cat"}, "lives": {**INTEGER, "maximum": 9}}, "kind")
    assert changes({"anyOf": [CAT, loose]}, {"anyOf": [narrowed, loose]}) == ()


def test_a_renamed_or_removed_definition_breaks_only_source():
    old = record({"a": ref("Cat")}, **{"$defs": {"Cat": CAT, "Dog": DOG}})
    found = compare(side(old), side(record({"a": ref("Feline")}, **{"$defs": {"Feline": CAT, "Fish": STRING}})))
    assert brief(found.changes) == [("type-renamed", "Cat"), ("type-removed", "Dog")]
    assert all(change.source for change in found.changes)
    assert found.notes == (
        "New definitions: Fish.",
        "Gone, and not compared with the new Fish: Dog. If one was renamed, its changes need your review.",
    )


def test_a_witness_for_a_renamed_type_is_of_a_definition_that_both_have():
    old = record({"a": array(ref("Cat"))}, **{"$defs": {"Cat": CAT}})
    new = record({"a": array(ref("Feline"))}, **{"$defs": {"Feline": {**CAT, "required": ["kind", "lives"]}}})
    _, change = changes(old, new)
    assert vars(change.witness) == {"definition": "Document", "instance": {"a": [{"kind": "cat"}]}, "valid_in": "old"}


def test_what_cannot_be_decided_is_never_called_compatible():
    (change,) = changes({**STRING, "pattern": r"^(a+)b\1$"}, {**STRING, "pattern": r"^(a+)(?=b)b\1$"})
    assert change.breaks == change.undecided == (S, R)
    assert change.witness is None


def test_a_break_too_large_to_show_is_still_a_break():
    (change,) = changes(array({}, maxItems=2**31), array({}, maxItems=2**30))
    assert (change.breaks, change.undecided, change.witness) == ((S,), (), None)


def test_moving_to_draft_4_refuses_a_fraction_in_a_lock_too_and_moving_off_it_is_no_break():
    draft_4 = side({"$schema": "http://json-schema.org/draft-04/schema#", **INTEGER}, locked=True)
    (change,) = compare(side(INTEGER, locked=True), draft_4).changes
    assert (change.breaks, repr(change.witness.instance)) == ((S,), "0.0")
    assert compare(draft_4, side(INTEGER, locked=True)).changes == ()


def test_a_witness_that_the_real_schema_does_not_confirm_is_not_shown():
    wrong = Side(side(INTEGER).revision, side(NUMBER).source)
    (change,) = compare(side(NUMBER), wrong).changes
    assert (change.breaks, change.witness) == ((S,), None)


def test_a_long_chain_of_definitions_needs_no_deep_stack():
    def schema(leaf):
        chain = {f"T{index}": record({"next": ref(f"T{index + 1}")}, "next") for index in range(1200)}
        return {"$defs": {**chain, "T1200": leaf}, **ref("T0")}

    assert brief(changes(schema(NUMBER), schema(INTEGER))) == [("type-narrowed", "T1200", S)]


def protocol(client, server, **more):
    """A small JSON-RPC protocol. `client` and `server` map the methods that each sends to their params."""
    head = {"jsonrpc": {"const": "2.0"}, "id": INTEGER}
    definitions = {
        "Request": record({**head, "method": STRING}, "id", "method"),
        "Notification": record({"method": STRING}, "method"),
        "Response": record({**head, "result": {"type": "object"}}, "id", "result"),
        "Failure": record({**head, "error": {"type": "object"}}, "error"),
        "Message": {"anyOf": [ref(name) for name in ("Request", "Notification", "Response", "Failure")]},
        "FromClient": {"anyOf": [ref(f"{name}Request") for name in client]},
        "FromServer": {"anyOf": [ref(f"{name}Request") for name in server]},
    }
    for name, params in {**client, **server}.items():
        definitions[f"{name}Request"] = record({"method": {"const": name.lower()}, "params": params}, "method")
        definitions[f"{name}Result"] = record({"done": STRING})
    return {"$defs": definitions | more}


def protocol_changes(folder, old, new):
    config = '[envelope]\nmessage = "Message"\n[methods]\nrequests = { client = "FromClient", server = "FromServer" }'
    found = compare(*newest_sides(read_config(write_project(folder, {"1": old, "2": new}, config)))).changes
    assert all(proves(vars(change.witness), old, new) for change in found if change.witness)
    return [change for change in found if change.rule != "type-removed"]


def test_a_change_names_the_methods_that_it_reaches_and_the_peers_that_it_breaks(tmp_path):
    def schema(lives):
        pet, result = record({"lives": lives}), record({"done": STRING, "pet": ref("Pet")})
        return protocol({"Feed": ref("Pet"), "Nap": {}}, {"Ask": {}}, Pet=pet, AskResult=result)

    (narrowed,) = protocol_changes(tmp_path, schema(NUMBER), schema(INTEGER))
    assert (narrowed.methods, narrowed.peers) == (("ask", "feed"), {S: ("client",)})
    (widened,) = protocol_changes(tmp_path, schema(INTEGER), schema(NUMBER))
    assert widened.peers == {R: ("server",)}


def test_new_methods_and_senders_are_compatible_and_removed_ones_break_their_senders(tmp_path):
    fewer, more = protocol({"Feed": {}}, {"Ask": {}}), protocol({"Feed": {}, "Nap": {}}, {"Ask": {}, "Feed": {}})
    assert brief(protocol_changes(tmp_path, fewer, more)) == [
        ("method-sender-added", "FeedRequest"),
        ("method-added", "NapRequest"),
    ]
    removed = protocol_changes(tmp_path, more, fewer)
    assert [(change.rule, change.peers, change.witness.definition) for change in removed] == [
        ("method-sender-removed", {S: ("server",)}, "FromServer"),
        ("method-removed", {S: ("client",)}, "FromClient"),
    ]


def test_a_change_in_the_envelope_is_reported_once(tmp_path):
    methods = {"Feed": {}, "Nap": {}}, {"Ask": {}}
    request = record({"jsonrpc": {"const": "2.0"}, "id": INTEGER, "method": STRING}, "id", "method", "jsonrpc")
    (change,) = protocol_changes(tmp_path, protocol(*methods), protocol(*methods, Request=request))
    assert (brief([change]), change.methods) == ([("field-required", "Request/jsonrpc", S)], ("ask", "feed", "nap"))


def test_a_type_that_moved_to_another_method_breaks_peers_only_if_they_had_that_method(tmp_path):
    def schema(lives, method):
        return protocol({"Feed": {}}, {method: ref("Pet")}, Pet=record({"lives": lives}))

    old, new = schema(NUMBER, "Ask"), schema(INTEGER, "Tell")
    assert "Pet" not in [change.type for change in protocol_changes(tmp_path, old, new)]
    new["$defs"]["FeedResult"]["properties"]["pet"] = ref("Pet")
    assert ("type-narrowed", "Pet/lives", S) in brief(protocol_changes(tmp_path, old, new))


def test_a_batch_that_may_no_longer_be_empty_breaks_old_senders(tmp_path):
    old, new = (protocol({"Feed": {}}, {"Ask": {}}) for _ in range(2))
    old["$defs"]["Message"]["anyOf"].append(array(ref("Request")))
    new["$defs"]["Message"]["anyOf"].append(array(ref("Request"), minItems=1))
    (change,) = protocol_changes(tmp_path, old, new)
    assert (brief([change]), change.witness.instance) == ([("bound-changed", "Message", S)], [])


def test_a_pattern_that_backtracks_badly_is_still_decided():
    old, new = ({**STRING, "pattern": "^(a+)+b$", "minLength": least} for least in (60, 70))
    (change,) = changes(old, new)
    assert change.witness.instance == "a" * 59 + "b"


def test_a_wide_one_of_with_overlapping_arms_is_decided():
    def schema(last):
        return {"oneOf": [record({f"k{index}": last if index == 29 else NUMBER}, f"k{index}") for index in range(30)]}

    found = changes(schema(NUMBER), schema(INTEGER))
    assert [(change.rule, change.breaks, change.undecided) for change in found] == [("type-narrowed", (S,), ())]


def test_a_change_inside_a_type_that_may_have_no_value_is_undecided():
    old, new = (array(each, contains=STRING, minContains=2) for each in (NUMBER, INTEGER))
    assert [(change.breaks, change.undecided) for change in changes(old, new)] == [((S,), (S,))]


def test_a_removed_arm_is_not_matched_with_the_catch_all_that_came_later():
    fish = record({"kind": {"const": "fish"}, "fins": INTEGER}, "kind")
    found = changes({"anyOf": [CAT, fish]}, {"anyOf": [CAT, record({"kind": STRING}, "kind")]})
    assert [change.rule for change in found] == ["arm-added", "arm-removed"]


def test_reordered_arms_with_the_same_keys_are_matched_by_their_meaning():
    text, number = record({"a": STRING}, "a"), record({"a": NUMBER}, "a")
    found = changes({"anyOf": [text, number]}, {"anyOf": [number, text, {"type": "null"}]})
    assert [change.rule for change in found] == ["null-added"]
