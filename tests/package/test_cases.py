"""The `parse` and `roundtrip` cases of cases.json, whose expected values are model-labelled."""

import json
from pathlib import Path

import pytest

from tests.support.wire import Wire, assert_same

CASES = [c for c in json.loads(Path(__file__).with_name("cases.json").read_bytes()) if c["operation"] != "translate"]


@pytest.mark.parametrize("strict", [False, True], ids=["default", "strict"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_a_hard_case_has_its_expected_outcome(case, strict):
    wire = Wire(case["revision"], strict=strict)
    arguments = case["frame"], case["method"], case["sender"]
    accepted = {"accept": True, "tolerate": not strict, "reject": False}[case["expect"]]
    assert wire.accepts(*arguments) is accepted
    if accepted and case["expect"] == "tolerate":
        assert wire.drops
    if "output" in case:
        assert_same(wire.codec.dump(wire.decode(*arguments)), case["output"])
