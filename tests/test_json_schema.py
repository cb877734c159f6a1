"""JSON Schema in full, through generated codecs: the official suite, and random schemas against `jsonschema`."""

import json
from collections import Counter
from functools import partial

import pytest
from jsonschema import Draft202012Validator

from revgen.errors import RevgenError
from support.instances import Instances
from support.packages import build_package
from support.random_schemas import DRAFTS, RandomSchemas
from support.verdicts import Judge

REMOTE = "localhost:1234"
"""Where the suite serves its remote documents. Nothing is fetched: a reference to one stops the build."""


def suite_packages(data, folder):
    """Each group of the suite, with its package (or the error that stopped the build) and its name there."""
    files = sorted((data / "json-schema-suite/draft2020-12").glob("*.json"))
    groups = [group for file in files for group in json.loads(file.read_text(encoding="utf-8"))]
    # Those that mean the same wherever they stand share one package, which is much quicker.
    marks = ("$ref", "$id", "$dynamic", REMOTE)
    movable = {f"Case{i}": g for i, g in enumerate(groups) if not any(m in json.dumps(g["schema"]) for m in marks)}
    shared = build_package(folder / "shared", {"1": {"$defs": {name: g["schema"] for name, g in movable.items()}}})
    for index, group in enumerate(groups):
        if f"Case{index}" in movable:
            yield group, shared, f"Case{index}"
            continue
        try:
            package = build_package(folder / str(index), {"1": group["schema"]})
        except RevgenError as error:
            package = error
        yield group, package, "Document"


def test_the_suite_gets_no_wrong_verdict_and_round_trips(data, tmp_path):
    right, remote, wrong = 0, 0, []
    for group, package, name in suite_packages(data, tmp_path):
        if isinstance(package, RevgenError):
            assert REMOTE in str(package)
            remote += len(group["tests"])
            continue
        judge, oracle = Judge(package, "1"), Draft202012Validator(group["schema"])
        for case in group["tests"]:

            def valid(value, case=case, oracle=oracle):
                return case["valid"] if value is case["data"] else oracle.is_valid(value)

            if fault := judge.fault_as(name, case["data"], valid):
                wrong.append((group["description"], case["description"], fault))
            else:
                right += 1
    assert wrong == []
    assert (right, remote) == (1250, 18), "docs/json-schema.md states these"


def random_faults(folder, draft, seed, revisions=("1",)):
    source = RandomSchemas(draft, seed)
    schemas = {revision: source.document(100 // len(revisions)) for revision in revisions}
    package, verdicts = build_package(folder, schemas), Counter()
    for revision, schema in schemas.items():
        judge, oracle = Judge(package, revision), Instances(schema)
        for name, part in oracle.definitions.items():
            for value in (source.value() for _ in range(40)):
                verdicts[oracle.accepts(name, value)] += 1
                if fault := judge.fault_as(name, value, partial(oracle.accepts, name)):
                    yield name, part, value, fault
                    break
    assert min(verdicts[True], verdicts[False]) > verdicts.total() / 5


@pytest.mark.parametrize("draft", DRAFTS)
def test_random_schemas_agree_with_jsonschema(tmp_path, draft):
    assert list(random_faults(tmp_path, draft, seed=0)) == []


def test_recursive_unions_that_would_multiply_when_merged_stay_exact(tmp_path):
    def tree(name, leaf):
        arms = [{"type": "object", "additionalProperties": {"$ref": f"#/$defs/{name}{i}"}} for i in range(4)]
        return {f"{name}{i}": {"anyOf": [*arms[i:], *arms[:i], {"enum": leaf}]} for i in range(4)}

    both = {"allOf": [{"$ref": "#/$defs/A0"}, {"$ref": "#/$defs/B0"}]}
    schema = {"$defs": tree("A", [0, 1, None]) | tree("B", [1, 2, None]) | {"Both": both}}
    judge, oracle = Judge(build_package(tmp_path, {"1": schema}), "1"), Instances(schema)
    for leaf in range(3):
        assert judge.fault_as("Both", {"a": {"b": {"c": leaf}}}, partial(oracle.accepts, "Both")) is None


@pytest.mark.parametrize(("draft", "seed"), [("2020-12", 0), ("2020-12", 13), ("draft-07", 11)])
def test_each_revision_stays_exact_where_every_name_changes_its_meaning(tmp_path, draft, seed):
    assert list(random_faults(tmp_path, draft, seed, revisions=("1", "2", "3"))) == []


def test_a_null_that_reads_as_absent_cannot_meet_a_dependency(tmp_path):
    schema = {
        "properties": {"card": {"type": "string"}, "cvc": {"type": "string"}},
        "dependentRequired": {"card": ["cvc"]},
    }
    package = build_package(tmp_path, {"1": schema})
    assert package.Codec("1").load("Document", {"card": None, "cvc": None}).card is None
    with pytest.raises(package.ProtocolError, match="/cvc: this key is required"):
        package.Codec("1").load("Document", {"card": "4242", "cvc": None})


@pytest.mark.parametrize(
    ("schema", "valid", "invalid"),
    [
        ({"allOf": [{"items": [True]}], "unevaluatedItems": False}, [1], [1, 2]),
        ({"items": [True], "additionalItems": {"type": "integer"}, "unevaluatedItems": False}, [1, 2], [1, "a"]),
        ({"contains": {"const": 1}, "unevaluatedItems": {"maximum": 1}, "items": [True]}, [5, 1], [1, 5]),
        ({"anyOf": [{"properties": {"a": {"const": 1}}}, True], "unevaluatedProperties": False}, {"a": 1}, {"a": 2}),
    ],
)
def test_unevaluated_keywords_at_2019_09(tmp_path, schema, valid, invalid):
    judge = Judge(build_package(tmp_path, {"1": {"$schema": DRAFTS["2019-09"], **schema}}), "1")
    for value in (valid, invalid):
        assert judge.fault_as("Document", value, lambda each: each == valid) is None
