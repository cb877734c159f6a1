"""The diff on nine real schema families, with `jsonschema-rs` as the judge."""

import copy
import json
import os
import random
import shutil
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import quote, urlsplit

import jsonschema_rs
import pytest
from click.testing import CliRunner
from ruamel.yaml import YAML

from revgen.cli import main
from revgen.cli.diff_formats import FORMATS
from revgen.config import Config
from revgen.diff import compare
from revgen.files import pointer_to
from revgen.pipeline.sides import sides_by_name
from support.families import CORRECTED, NAMES, TYPO
from support.instances import Instances

EDITS = int(os.environ.get("REVGEN_DIFF_EDITS", 4))


@cache
def read(path):
    if path.suffix == ".json":
        return json.loads(path.read_bytes(), object_hook=with_valid_reference)
    # The components of OpenAPI, as definitions of JSON Schema.
    schemas = YAML(typ="safe", pure=True).load(path)["components"]["schemas"]
    text = json.dumps(schemas, default=str).replace("#/components/schemas/", "#/$defs/")
    return json.loads(f'{{"$defs": {text}}}', object_hook=without_openapi)


def with_valid_reference(schema):
    """Vega-Lite has references such as `#/definitions/Dict<unknown>`, which are no URIs."""
    if isinstance(schema.get("$ref"), str):
        schema["$ref"] = quote(schema["$ref"], safe="#/%:$")
    return schema


def without_openapi(schema):
    schema.pop("$recursiveAnchor", None)
    if schema.pop("$recursiveRef", None):
        schema["$ref"] = "#/$defs/CompoundFilter"
    for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(schema.get(flag), bool) and schema.pop(flag):
            schema[flag] = schema.pop(bound)
    parts = [each for keyword in ("allOf", "oneOf") for each in schema.get(keyword, ())]
    if schema.get("nullable") is True or any(each.get("nullable") is True for each in parts):
        return {"nullable": True, "anyOf": [schema, {"type": "null"}]}
    return schema


def validator(path, root, definition="Document"):
    def retrieve(uri):
        return read(path.with_name(Path(urlsplit(uri).path).name))

    if definition == "Document":
        return jsonschema_rs.validator_for(root, retriever=retrieve, validate_formats=False)
    container = "$defs" if definition in root.get("$defs", ()) else "definitions"
    uri = (root.get("$id") or root.get("id") or path.as_uri()).rstrip("#")
    target = {"$ref": f"{uri}#{quote(pointer_to([container, definition]))}"}
    registry = jsonschema_rs.Registry([(uri, root)], retriever=retrieve)
    return jsonschema_rs.validator_for(target, registry=registry, retriever=retrieve, validate_formats=False)


@pytest.fixture
def roots(families, tmp_path, name):
    """Each revision's root file, in a copy that may be changed."""
    found = {}
    for revision, root in families[name].roots.items():
        shutil.copytree(root.parent, tmp_path / revision, ignore=shutil.ignore_patterns("samples"))
        found[revision] = tmp_path / revision / root.name
    for path in tmp_path.glob("*/defs.json"):
        path.write_bytes(path.read_bytes().replace(f'"{TYPO}"'.encode(), f'"{CORRECTED}"'.encode()))
    return found


def in_every_format(monkeypatch, old, new):
    """Run the command once, and have it lay its outcome out in all formats."""
    outputs, formats = {}, dict(FORMATS)

    def keep(outcome):
        outputs.update({name: "\n".join(each(outcome)) for name, each in formats.items()})
        return []

    with monkeypatch.context() as patch:
        patch.setitem(FORMATS, "text", keep)
        result = CliRunner().invoke(main, ["diff", str(old), str(new)], catch_exceptions=False)
    assert result.exit_code in (0, 1), result.output
    return outputs


def assert_shows_its_change(change):
    value, path = change["witness"]["instance"], change["witness_path"]
    for step in path:
        value = value[step]
    key = change["path"].rpartition("/")[2].replace("~1", "/").replace("~0", "~")
    if change["rule"] == "field-added":
        assert path[-1] == key, change
    elif change["rule"] in ("field-required", "field-optional"):
        assert key not in value, change
    elif change["rule"].startswith("enum-value-"):
        assert value == json.loads(change["subject"]), change
    elif change["rule"].startswith("null-"):
        assert value is None, change


@pytest.mark.parametrize("name", NAMES)
def test_each_step_is_short_and_proved_and_explains_the_samples(families, roots, name, monkeypatch):
    for old, new in pairwise(roots):
        outputs = in_every_format(monkeypatch, roots[old], roots[new])
        assert len(outputs["text"].splitlines()) <= 600
        assert "This was cut" not in outputs["text"]
        assert len(outputs["markdown"]) <= 65_536
        found = json.loads(outputs["json"])["changes"]
        judge = cache(lambda revision, definition: validator(roots[revision], read(roots[revision]), definition))
        assert any(each["witness"] for each in found)
        for change in (each for each in found if each["witness"]):
            witness = change["witness"]
            verdicts = [judge(each, witness["definition"]).is_valid(witness["instance"]) for each in (old, new)]
            assert verdicts == [witness["valid_in"] == "old", witness["valid_in"] == "new"], change
            assert_shows_its_change(change)
        directions = {each for change in found for each in change["breaks"]}
        for sample in families[name].samples:
            if (old in sample.valid_at) != (new in sample.valid_at):
                assert ("old-senders" if old in sample.valid_at else "old-receivers") in directions, str(sample)


def objects_in(value):
    if isinstance(value, dict):
        yield value
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from objects_in(each)


def valid_values(family, revision, path, root):
    """Return the samples or, for a family that has none, values drawn for some of its definitions."""
    samples = [("Document", each.value) for each in family.samples if revision in each.valid_at]
    if samples:
        return samples
    instances = Instances(root, unknown_keys=False)
    found = []
    for name in random.Random(0).sample(sorted(instances.definitions), 12):
        with suppress(RecursionError):
            drawn = [instances.draw(quote(name), fullness) for fullness in (0.1, 0.2, 0.3)]
            found += ((name, each) for each in filter(validator(path, root, name).is_valid, drawn))
    return found


def edit(schema, key, value, choose):
    """Change an object's schema so that it may refuse this value under this key."""
    narrowed = {
        str: [{"maxLength": max(len(str(value)) - 1, 0)}, {"pattern": "^zz"}],
        list: [{"maxItems": 0}, {"items": {"type": "null"}}],
        dict: [{"maxProperties": 0}, {"required": ["seeded"]}],
    }.get(type(value), [{"type": "string"}])
    match choose(["require", "retype", "narrow", "narrow", "forbid"]):
        case "require":
            schema["required"] = [*schema.get("required", ()), "seeded"]
        case "retype":
            schema["properties"][key] = {"type": "integer" if isinstance(value, str) else "string"}
        case "narrow":
            schema["properties"][key] = {"allOf": [schema["properties"][key], choose(narrowed)]}
        case "forbid":
            del schema["properties"][key]
            schema["additionalProperties"] = False


def breaking_edits(path, root, values, choose):
    """Yield edits of the root for which the oracle refuses a value that it accepted."""
    for _ in range(200 * EDITS):
        definition, value = choose(values)
        if not (held := choose([*objects_in(value), {}])):
            continue
        key = choose(sorted(held))
        places = [
            index
            for index, each in enumerate(objects_in(root))
            if isinstance(each.get("properties"), dict) and key in each["properties"] and key != "properties"
        ]
        if places:
            edited = copy.deepcopy(root)
            edit(list(objects_in(edited))[choose(places)], key, held[key], choose)
            with suppress(ValueError):  # The edit removed the target of a reference.
                if not validator(path, edited, definition).is_valid(value):
                    yield edited


@pytest.mark.parametrize("name", NAMES)
def test_seeded_breaking_edits_are_all_caught(families, roots, name):
    revision = families[name].revisions[0 if name in ("vega-lite", "dbt") else -1]
    root, config = read(roots[revision]), Config(package="schema", revisions=[])
    path = roots[revision].with_suffix(".json")
    path.write_text(json.dumps(root))
    (old,) = sides_by_name([str(path)], config)
    values = valid_values(families[name], revision, path, root)
    edits = breaking_edits(path, root, values, random.Random(name).choice)
    for _ in range(EDITS):
        path.write_text(json.dumps(next(edits)))
        found = compare(old, *sides_by_name([str(path)], config)).changes
        assert any("old-senders" in each.breaks and "old-senders" not in each.undecided for each in found), found
