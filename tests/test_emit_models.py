"""The classes that are emitted for small schemas, judged by running them."""

import ast
import importlib
import json
import subprocess
import sys
from pathlib import Path
from typing import get_type_hints

import pytest
from jsonschema import Draft202012Validator
from pydantic import TypeAdapter, ValidationError

from revgen.errors import RevgenError
from support.mutants import every_mutant
from support.packages import build_package

pytestmark = pytest.mark.filterwarnings("error")

HOSTILE = 'a "quote" """ \'\'\' \\ \\N{x} \n\r\x00\u2028 {{ 7 * 7 }} {% raw %} [x, y] | None"'
KEYS = [
    *("class", "schema", "copy", "model_config", "model_validate_x", "self", "cls", "list", "str", "dict"),
    *("fooBar", "foo_bar", "FooBar", "_meta", "meta", "__x", "__class__", "$schema", "", " ", "1st", "\ufb01", "größe"),
    *("Any", "typing", "l", "register", HOSTILE),
]
TYPE_NAMES = [
    *("Annotated", "Any", "Field", "Literal", "Model", "Warning", "Surface", "Omittable", "Integer", "TypeAlias"),
    *("TypedDict", "NotRequired", "Union", "LAYOUTS", "IMPLIED", "TYPE_CHECKING", "AttributeError", "Verified", "名前"),
    *("Optional", "ConfigDict", "StrictBool", "TypeAliasType", "NoReturn", "BaseModel", "FieldModel"),
]


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


def record(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def array(items):
    return {"type": "array", "items": items}


STRING, INTEGER, NULL = {"type": "string"}, {"type": "integer"}, {"type": "null"}
DEFINITIONS = {
    **{name: record(["kind"], kind={"const": name}, someCount=INTEGER, free={}) for name in TYPE_NAMES},
    "Keys": record(**dict.fromkeys(KEYS, STRING)),
    "Names": record(**{name: ref(name) for name in TYPE_NAMES}, again=ref("Names"), flag={"type": "boolean"}),
    "Text": {**record(["word"], word={"const": HOSTILE, "description": HOSTILE}), "description": HOSTILE},
    "Words": {"enum": [HOSTILE, "plain"], "description": HOSTILE + "\\" * 201},
    "Scalars": record(
        ["one"],
        one={"const": 1},
        yes={"const": True},
        huge={"const": 2**70},
        mixed={"enum": [0, "a", 1.5, None, [False], {"a": 1}]},
        share={"type": "number", "minimum": 0, "exclusiveMaximum": 1},
        count={"type": "integer", "maximum": 2**70, "default": 3},
        short={"type": "string", "maxLength": 2},
        maybeNull={"type": ["string", "null"]},
        notNull=ref("NotNull"),
        never=False,
        anyValue={},
    ),
    "NotNull": {"type": ["string", "null"], "not": {"enum": [None, "no"]}},
    "Flag": {"type": "boolean"},
    "Void": NULL,
    "Blank": NULL,
    "Either": {"anyOf": [ref("Void"), ref("Blank")]},
    "Closed": {**record(itemList={**array(ref("Text")), "uniqueItems": True}), "additionalProperties": False},
    "Tree": {
        "anyOf": [{"type": "boolean"}, array(ref("Tree")), {"type": "object", "additionalProperties": ref("Tree")}]
    },
    "Nest": array(ref("Nest")),
    "Alarm": record(cause=ref("Exception")),
    "Exception": record(alarms=array(ref("Alarm"))),
    "Nested": record(
        sizes=array({"type": "integer", "minimum": 1}),
        codes={"type": "object", "additionalProperties": {"enum": [1, None]}},
        word={"type": ["string", "null"], "maxLength": 1},
        either={"anyOf": [ref("NotNull"), NULL]},
    ),
    "Term": {"anyOf": [ref("Add"), ref("Negate"), INTEGER]},
    "Add": record(["op", "left"], op={"const": "add"}, left=ref("Term"), right=ref("Term")),
    "Negate": record(["op", "left"], op={"const": "negate"}, left=ref("Term")),
}
SCALARS = {"one": 1.0, "yes": True, "mixed": [False], "share": 0, "count": 5.0, "short": "é😀", "maybeNull": None}
SAMPLES = [
    ("Keys", {key: f"value of {key}" for key in KEYS}),
    ("Keys", {"foo_bar": "only this"}),
    ("Names", {**{name: {"kind": name, "someCount": 1} for name in TYPE_NAMES}, "again": {"flag": True}}),
    ("Text", {"word": HOSTILE}),
    ("Words", HOSTILE),
    ("Scalars", SCALARS | {"notNull": "yes", "anyValue": None}),
    ("Scalars", {"one": 1, "mixed": None, "count": 2**70}),
    ("Flag", True),
    ("Either", None),
    ("Closed", {"itemList": [{"word": HOSTILE}]}),
    ("Tree", [True, {"a": [False]}]),
    ("Nest", [[], [[]]]),
    ("Alarm", {"cause": {"alarms": [{}]}}),
    ("Nested", {"sizes": [1], "codes": {"a": 1}, "word": "a", "either": None}),
    ("Term", {"op": "add", "left": {"op": "negate", "left": 1}, "right": 2}),
]


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    schemas = {"1": {"$defs": DEFINITIONS}}
    return build_package(tmp_path_factory.mktemp("models"), schemas, "typed_dicts = true", formatted=True)


def part(package, name):
    return importlib.import_module(f"{package.__name__}.{name}")


def text(value):
    return json.dumps(value, sort_keys=True)


@pytest.mark.parametrize(("name", "value"), SAMPLES)
@pytest.mark.parametrize("module", ["types", "v1"])
def test_a_valid_value_comes_back_from_a_bare_dump(package, module, name, value):
    adapter = TypeAdapter(getattr(part(package, module), name))
    for held in (adapter.validate_python(value), adapter.validate_json(json.dumps(value))):
        assert text(adapter.dump_python(held)) == text(json.loads(adapter.dump_json(held))) == text(value)


@pytest.mark.parametrize(("name", "value"), SAMPLES)
def test_a_surface_agrees_with_jsonschema_on_every_mutant(package, name, value):
    adapter = TypeAdapter(getattr(part(package, "v1"), name))
    oracle = Draft202012Validator({"$defs": DEFINITIONS, **ref(name)})
    for mutant in [*every_mutant(value), None, 0, 1, True, "1", {"one": 1, "never": None}, {"item_list": []}]:
        try:
            adapter.validate_python(mutant)
        except ValidationError:
            assert not oracle.is_valid(mutant), mutant
        else:
            assert oracle.is_valid(mutant), mutant


@pytest.mark.parametrize("module", ["types", "v1"])
def test_a_keyword_means_the_attribute_even_if_another_key_is_spelt_so(package, module):
    keys = part(package, "_layouts").LAYOUTS["Keys"].keys
    assert sorted(keys.values()) == sorted(KEYS)
    for attribute, key in keys.items():
        built = getattr(part(package, module), "Keys")(**{attribute: "x"})  # noqa: B009
        assert (getattr(built, attribute), built.model_dump()) == ("x", {key: "x"})


@pytest.mark.parametrize("module", ["types", "v1"])
def test_a_key_that_is_another_keys_attribute_fills_only_its_own(tmp_path, module):
    schemas = {"1": record(fooBar=STRING), "2": record(fooBar=STRING, foo_bar=STRING)}
    document = part(build_package(tmp_path, schemas), module.replace("1", "2")).Document
    assert document.model_validate({"foo_bar": "x"}).model_dump() == {"foo_bar": "x"}
    assert document(foo_bar="x", foo_bar_="y").model_dump() == {"fooBar": "x", "foo_bar": "y"}


def test_a_surface_takes_a_key_spelt_like_an_attribute_as_unknown(package):
    value = {"one": 1, "maybe_null": 5}
    for model in (package.v1.Scalars.model_validate(value), package.v1.Scalars.model_validate_json(text(value))):
        assert (model.maybe_null, model.model_fields_set, model.model_dump()) == (None, {"one"}, value)


def test_a_surface_constructor_fills_tags_and_reads_none_as_absent(package):
    assert package.v1.Scalars(short=None, maybe_null=None).model_dump() == {"one": 1, "maybeNull": None}


def test_rules_hold_for_hand_built_surface_models(package):
    word = package.v1.Text()
    assert package.v1.Closed(item_list=[word]).item_list == [word]
    with pytest.raises(ValidationError):
        package.v1.Closed(item_list=[word, word])


def test_a_closed_surface_refuses_a_later_revisions_field(tmp_path):
    old = {**record(name=STRING), "additionalProperties": False}
    new = {**record(name=STRING, id=STRING), "additionalProperties": False}
    package = build_package(tmp_path, {"1": old, "2": new})
    assert package.v1.Document.model_validate({"name": "b"}).name == "b"
    assert package.v2.Document.model_validate({"id": "x"}).id == "x"
    with pytest.raises(ValidationError):
        package.v1.Document.model_validate({"id": "x"})


def test_a_surface_walks_nested_tagged_unions_once(package):
    value = 1
    for _ in range(50):
        value = {"op": "negate", "left": value}
    assert package.v1.Negate.model_validate(value).model_dump() == value


def test_a_callers_names_do_not_stand_in_for_forward_references(tmp_path):
    Document = str  # noqa: F841
    generated = build_package(tmp_path, {"1": record(next={"$ref": "#"})}).v1.Document
    assert generated.model_validate({"next": {}}).next == generated()


def test_hostile_descriptions_are_docstrings(package):
    for module in ("types", "v1", "wire.v1"):
        doc = part(package, module).Text.__doc__
        assert all(piece in doc for piece in ("\"\"\" ''' \\ \\N{x}", "\x00", "{{ 7 * 7 }} {% raw %}"))


def test_descriptions_can_be_left_out(tmp_path):
    schema = {**record(a={**STRING, "description": "Prose."}), "description": "Prose."}
    build_package(tmp_path, {"1": schema}, "descriptions = false\ntyped_dicts = true")
    assert not [path for path in tmp_path.rglob("*.py") if "Prose" in path.read_text()]


def test_docstrings_state_revisions_and_wire_names(tmp_path):
    schemas = {name: record(a=STRING, **({} if name == "3" else {"theKey": STRING})) for name in "12345"}
    source = Path(sys.modules[build_package(tmp_path, schemas).types.Document.__module__].__file__).read_text()
    assert ast.parse(source).body[-1].body[-1].value.value == "Wire name: `theKey`. Revisions: 1 to 2, 4 on."


def test_typed_dicts_have_wire_keys_and_null_only_where_it_is_legal(package):
    wire = part(package, "wire.v1")
    assert wire.Keys.__optional_keys__ == set(KEYS)
    assert (wire.Add.__required_keys__, wire.Add.__optional_keys__) == ({"op", "left"}, {"right"})
    hints = get_type_hints(wire.Scalars)
    assert (hints["short"], hints["maybeNull"], hints["count"]) == (str, str | None, int)
    assert get_type_hints(wire.Add)["left"] == wire.Add | wire.Negate | int


@pytest.mark.parametrize("module", ["v1", "wire.v1"])
def test_every_definition_is_public_under_its_own_name(package, module):
    assert set(part(package, module).__all__) >= DEFINITIONS.keys()
    for name in TYPE_NAMES:
        assert TypeAdapter(getattr(part(package, module), name)).validate_python({"kind": name})


def test_a_class_named_like_an_import_keeps_its_title(package):
    assert package.v1.Field.model_json_schema()["title"] == "Field"


def test_a_surface_publishes_its_bounds_as_json_schema_keywords(package):
    properties = package.v1.Scalars.model_json_schema()["properties"]
    assert properties["share"].items() >= {"type": "number", "minimum": 0, "exclusiveMaximum": 1}.items()
    assert properties["count"].items() >= {"type": "integer", "maximum": 2**70}.items()
    assert properties["short"].items() >= {"type": "string", "maxLength": 2}.items()
    assert not {"ge", "lt", "le"} & {*properties["share"], *properties["count"]}


@pytest.mark.parametrize("bound", [0, 0.5, -1e-7, 2**53 + 1, 2**70 + 1, 1e300])
def test_a_surface_keeps_a_bound_exactly(tmp_path, bound):
    keywords = ("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum")
    schema = record(**{kind + word: {"type": kind, word: bound} for kind in ("integer", "number") for word in keywords})
    document, oracle = build_package(tmp_path, {"1": schema}).v1.Document, Draft202012Validator(schema)
    for key in schema["properties"]:
        for number in (bound, float(bound), int(bound) - 1, int(bound), int(bound) + 1):
            try:
                document.model_validate({key: number})
            except ValidationError:
                assert not oracle.is_valid({key: number}), (key, number)
            else:
                assert oracle.is_valid({key: number}), (key, number)


def test_a_surface_with_a_long_cycle_can_be_imported(tmp_path):
    ring = {f"Link{n}": record(next=ref(f"Link{(n + 1) % 200}")) for n in range(200)}
    assert set(build_package(tmp_path, {"1": {"$defs": ring}}).v1.__all__) >= ring.keys()


def test_a_long_chain_of_classes_can_be_imported(tmp_path):
    chain = {f"Link{n}": record(next=ref(f"Link{n + 1}")) for n in range(200)} | {"Link200": record(end=STRING)}
    assert build_package(tmp_path, {"1": {"$defs": chain}}).types.Link0.__class_name__ == "Link0"


def test_a_lone_surrogate_in_a_key_is_refused(tmp_path):
    with pytest.raises(RevgenError, match="surrogate"):
        build_package(tmp_path, {"1": record(**{"\ud800": STRING})})


PROGRAM = """
from {0} import types, v1
from {0}.wire import v1 as wire

free = types.Any(some_count=1)
exact = v1.Scalars(maybe_null=None, short="a")
term: v1.Term = v1.Add(left=v1.Negate(left=1))
short: str | None = exact.short
plain: wire.Keys = {{"$schema": "x", "_meta": "y"}}
types.Any(someCount=1)  # type: ignore[call-arg]
v1.Add()  # type: ignore[call-arg]
never_null: wire.Scalars = {{"one": 1, "short": None}}  # type: ignore[typeddict-item]
"""
PYRIGHT = {"typeCheckingMode": "strict", "pythonVersion": "3.10", "reportUnnecessaryTypeIgnoreComment": True}
RUFF = ["check", "--no-cache", "--config", str(Path(__file__).parents[1] / "pyproject.toml")]


@pytest.mark.parametrize(
    "command",
    [["mypy", "--strict", "program.py"], ["pyright", "--pythonpath", sys.executable, "program.py"], ["ruff", *RUFF]],
    ids=lambda command: command[0],
)
def test_awkward_output_and_its_user_pass_the_checkers(package, command):
    folder = Path(package.__file__).parent
    (folder.parent / "program.py").write_text(PROGRAM.format(package.__name__))
    (folder.parent / "pyrightconfig.json").write_text(json.dumps(PYRIGHT))
    paths = [str(folder / each) for each in ("types", "wire", "v1.py", "_v1.py", "_layouts.py")]
    done = subprocess.run([sys.executable, "-m", *command, *paths], cwd=folder.parent, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
