"""Surfaces against jsonschema, on the JSON Schema test suite and on real protocols."""

import importlib
import json

import pytest
from pydantic import TypeAdapter, ValidationError

from revgen.errors import RevgenError
from revgen.naming import type_name
from support.instances import Instances
from support.mutants import Mutants
from support.packages import build_package

pytestmark = pytest.mark.filterwarnings("error")


def surface_of(folder, schema):
    return importlib.import_module(f"{build_package(folder, {'1': schema}).__name__}.v1")


def accepts(adapter, value):
    """The verdict, which must be the same for text and for parsed data. What is accepted must dump as it came."""
    text = json.dumps(value, sort_keys=True)
    verdicts = set()
    for validate, given in ((adapter.validate_python, value), (adapter.validate_json, text)):
        try:
            held = validate(given)
        except ValidationError:
            verdicts.add(False)
        else:
            verdicts.add(True)
            assert json.dumps(adapter.dump_python(held), sort_keys=True) == text
    (verdict,) = verdicts
    return verdict


def with_a_definition(schema):
    """The same constraints. A file that allows every value and defines nothing is refused as no schema."""
    return {"$defs": {"Value": True}} | (schema if isinstance(schema, dict) else {"allOf": [schema]})


def test_surfaces_give_no_wrong_verdict_on_the_suite(data, tmp_path):
    judged, refused, wrong = 0, 0, []
    for file in sorted((data / "json-schema-suite/draft2020-12").glob("*.json")):
        for index, group in enumerate(json.loads(file.read_text(encoding="utf-8"))):
            schema = with_a_definition(group["schema"])
            try:
                adapter = TypeAdapter(surface_of(tmp_path / f"{file.stem}{index}", schema).Document)
            except RevgenError:
                refused += len(group["tests"])
                continue
            judged += len(group["tests"])
            for case in group["tests"]:
                if accepts(adapter, case["data"]) != case["valid"]:
                    wrong.append((file.stem, group["description"], case["description"]))
    print(f"{judged} judged, {refused} refused")
    assert not wrong
    assert judged > 9 * refused


@pytest.mark.parametrize("revision", ["acp/2.0.0-alpha.3", "dap/1.71.0", "nbformat/4.5"])
def test_a_real_surface_agrees_with_jsonschema(data, tmp_path, revision):
    schema = json.loads((data / "schemas" / revision / "schema.json").read_text(encoding="utf-8"))
    surface, instances, mutants = surface_of(tmp_path, schema), Instances(schema), Mutants([schema])
    verdicts = set()
    for name, part in (schema.get("$defs") or schema["definitions"]).items():
        adapter = TypeAdapter(getattr(surface, name, None) or getattr(surface, type_name(name)))
        for value in instances.valid(part, 2):
            for each in (value, *mutants.of(value, 4)):
                verdicts.add(verdict := instances.accepts(part, each))
                assert accepts(adapter, each) == verdict, (name, each)
    assert verdicts == {True, False}
