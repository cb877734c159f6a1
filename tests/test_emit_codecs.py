import sys
from importlib import import_module
from pathlib import Path

import pytest

from revgen.emit.formatting import format_source
from support.packages import build_package, lint_findings

LONG = "a key that is long enough to push its lines past the limit, " * 2


def record(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def test_templated_modules_are_what_black_makes_of_them_and_pass_ruff(tmp_path):
    kinds = [record(["kind"], kind={"const": f"{LONG}{index}"}) for index in range(3)]
    fields = {
        LONG: {"type": ["string", "null"], "pattern": "^\\d+'\"$"},
        "größe 大きさ": {"type": "integer", "minimum": 0, "multipleOf": 2, "default": 4},
        "loose": {"anyOf": [{"$ref": "#/properties/open/anyOf/0/properties/a"}, {"type": "null"}]},
        "choice": {"oneOf": kinds},
        "next": {"$ref": "#", "description": f'C:\\dir "größe"\n\n{LONG}\n"""'},
        "rows": {"type": "array", "items": record(x={"enum": [LONG, 1, None]}), "uniqueItems": True},
        "open": {"anyOf": [record(["a"], a={}), record(["b"], b={})], "unevaluatedProperties": False},
    }
    package = build_package(
        tmp_path, {"1": record(old={}), "2": record(["rows"], **fields)}, "typed_dicts = true", formatted=True
    )

    for file in Path(package.__file__).parent.rglob("*.py"):
        if "_runtime" not in file.parts:
            text = file.read_text(encoding="utf-8")
            assert text == format_source(text), file.name
    assert lint_findings(package) == ""


def test_revisions_may_differ_in_letters_beyond_ascii(tmp_path):
    package = build_package(tmp_path, {"一": record(a={}), "二": record(b={})})
    assert list(package.v_u4e8c.Document.model_fields) == ["b"]


def test_revisions_share_a_function_until_it_or_a_callee_differs(tmp_path):
    def schema(size):
        parts = {"Same": record(x={"type": "string"}), "Grown": record(size={"type": size})}
        return record(same={"$ref": "#/$defs/Same"}, grown={"$ref": "#/$defs/Grown"}) | {"$defs": parts}

    package = build_package(tmp_path, {"1": schema("integer"), "2": schema("number")})
    old, new = (package.Codec.protocol.revision(revision).decoders.named for revision in "12")

    assert [name for name in sorted(old) if old[name] is new[name]] == ["Same"]


@pytest.mark.parametrize("strict", [False, True])
def test_a_later_field_of_a_closed_object_fails_only_a_strict_codec(tmp_path, strict):
    closed = {"additionalProperties": False}
    package = build_package(tmp_path, {"1": record(a={}) | closed, "2": record(a={}, b={}) | closed})
    codec = package.Codec("1", strict=strict)

    with pytest.raises(package.ProtocolError, match=r"^/c: "):
        codec.load("Document", {"b": 1, "c": 1})
    if strict:
        with pytest.raises(package.ProtocolError, match=r'^/b: "b" exists from 2'):
            codec.load("Document", {"a": 1, "b": 1})
    else:
        assert codec.dump(codec.load("Document", {"a": 1, "b": 1})) == {"a": 1}


def test_field_policy_binds_the_codec_but_not_the_surface(tmp_path):
    schema = record(name={"type": "string"}) | {"additionalProperties": False}
    package = build_package(tmp_path, {"1": schema}, '[[fields]]\nat = ["*.name"]\nonly = ["a"]')

    assert package.v1.Document.model_validate({"name": "b"}).name == "b"
    with pytest.raises(package.ProtocolError, match='expected "a"'):
        package.Codec("1").load("Document", {"name": "b"})


@pytest.mark.parametrize("declared", [["plain"], ["plain", "null"], ["plain", "usual"]])
def test_a_decoded_model_knows_which_fields_were_given(tmp_path, declared):
    fields = {"plain": {"type": "string"}, "null": {}, "usual": {"type": "integer", "default": 3}}
    schemas = {"1": record(**{key: fields[key] for key in declared}), "2": record(**fields)}
    codec = build_package(tmp_path, schemas).Codec("1")

    for value in ({}, {"plain": "x"}, {"null": None}, {"usual": 3}, {"plain": "x", "null": 1, "usual": 4, "z": 0}):
        model, given = codec.load("Document", value), value.keys() & declared
        assert model.model_copy().model_fields_set == model.model_fields_set == given
        model.usual = 3
        assert model.model_fields_set == given | {"usual"}


def test_a_union_prefers_the_arm_that_needs_no_tolerance(tmp_path):
    arms = {
        "Wide": record(a={"type": "string"}, b={"type": "string"}),
        "Narrow": record(a={"type": ["string", "null"]}),
    }
    schema = {"anyOf": [{"$ref": f"#/$defs/{name}"} for name in arms], "$defs": arms}
    package, dropped = build_package(tmp_path, {"1": schema}), []

    for strict in (False, True):
        codec = package.Codec("1", strict=strict, on_drop=dropped.append)
        assert type(codec.load("Document", {"a": "x", "b": "y"})).__name__ == "Wide"
        assert type(codec.load("Document", {"a": None, "b": "y"})).__name__ == "Narrow"
    assert dropped == []


def test_a_key_error_in_a_conversion_is_not_taken_for_a_missing_key(tmp_path):
    (tmp_path / "conversions.py").write_text("def broken(model, fields, notes):\n    return {}['oops']\n")
    config = 'modules = ["conversions.py"]\n[[fields]]\nat = ["*.size"]\nconvert = "broken"'
    package = build_package(tmp_path, {"1": record(["part"], part=record(size={"type": "integer"}))}, config)
    codec = package.Codec("1")

    with pytest.raises(KeyError, match="oops"):
        codec.dump(codec.load("Document", {"part": {"size": 1}}))


def test_functions_are_named_after_their_place(tmp_path):
    def schema(*kinds):
        return record(parts={"type": "array", "items": {"anyOf": [record([kind], **{kind: text}) for kind in kinds]}})

    text = {"type": "string"}
    package = build_package(tmp_path, {"1": schema("a", "b", "c"), "2": schema("a", "b", "c", "d")})
    names = vars(import_module(f"{package.__name__}._decoders"))

    assert {"decode_document_parts_item", "decode_document_parts_item_v2"} <= names.keys()


def tree_schema():
    node = {"$ref": "#/$defs/Node"}
    arms = {name: record(["kind"], kind={"const": name}, left=node, right=node) for name in ("A", "B", "C")}
    return record(root=node) | {"$defs": arms | {"Node": {"oneOf": [{"$ref": f"#/$defs/{each}"} for each in arms]}}}


def test_validating_a_recursive_tagged_union_does_not_try_every_arm_at_every_level(tmp_path):
    package, value = build_package(tmp_path, {"1": tree_schema()}), {"kind": "C"}
    for _ in range(40):
        value = {"kind": "C", "left": value}
    assert package.types.Document.model_validate({"root": value}) == package.Codec("1").load(
        "Document", {"root": value}
    )


@pytest.mark.parametrize(
    ("depth", "sides", "limit"), [(220, ["left"], "max_depth"), (60, ["left", "right"], "max_cont")]
)
def test_recursive_models_are_held_to_the_limits(tmp_path, depth, sides, limit):
    package = build_package(tmp_path, {"1": tree_schema()})
    node = package.types.A()
    for _ in range(depth):
        node = package.types.A(**dict.fromkeys(sides, node))
    with pytest.raises(package.ProtocolError, match=limit):
        package.Codec("1", limits=package.Limits(max_containers=1000)).encode(package.types.Document(root=node))


def test_unique_items_is_not_slowed_by_integers_whose_hashes_collide(tmp_path):
    codec = build_package(tmp_path, {"1": {"type": "array", "uniqueItems": True}}).Codec("1")
    colliding = [number * sys.hash_info.modulus for number in range(200_000)]
    assert codec.load("Document", colliding) == colliding
    with pytest.raises(ValueError, match="repeats item 0"):
        codec.load("Document", [*colliding, 0.0])


def test_long_enums_with_the_same_ends_stay_apart(tmp_path):
    values = {name: ["a", *(f"{name} {n}" for n in range(10)), "ž"] for name in ("left", "right")}
    package = build_package(tmp_path, {"1": record(**{name: {"enum": each} for name, each in values.items()})})
    codec, document = package.Codec("1"), {"left": "left 1", "right": "right 1"}

    assert codec.dump(codec.load("Document", document)) == document
    for name, other in ("left", "right"), ("right", "left"):
        with pytest.raises(package.ProtocolError, match=f"/{name}: expected"):
            codec.load("Document", {name: document[other]})
