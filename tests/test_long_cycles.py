"""Classes that refer to each other in a cycle of 200, which pydantic walks by recursion."""

import random
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import TypeAdapter, ValidationError

from support.diffs import record, ref
from support.packages import build_package

SIZE = 200


def node(number):
    return ref(f"Node{number % SIZE}")


def ring(number):
    return record({"next": node(number + 1), "size": {"type": "integer"}})


def web(number):
    others = random.Random(number).sample(range(SIZE), 3)
    return record(ring(number)["properties"] | {f"to{each}": {"type": "array", "items": node(each)} for each in others})


def through_unions(number):
    return {"anyOf": [node(number + 1), {"type": "array", "items": node(number + 2)}]} if number % 2 else ring(number)


@pytest.fixture(scope="module", params=[ring, web, through_unions])
def package(request, tmp_path_factory):
    definitions = {f"Node{number}": request.param(number) for number in range(SIZE)}
    return build_package(tmp_path_factory.mktemp("cycle"), {"1": {"$defs": definitions}})


@pytest.mark.parametrize("module", ["types", "v1"])
def test_classes_in_a_long_cycle_are_built_used_and_dumped(package, module):
    classes, limit = getattr(package, module), sys.getrecursionlimit()
    data = {"next": {"next": {"size": 1}}}
    with ThreadPoolExecutor() as pool:  # A thread may have a smaller stack.
        assert pool.submit(classes.Node0.model_validate, data).result().model_dump() == data
    assert classes.Node50(size=2).model_dump_json() == '{"size":2}'
    with pytest.raises(ValidationError, match="size"):
        classes.Node100.model_validate({"next": {"size": "big"}})
    assert "Node198" in classes.Node0.model_json_schema()["$defs"]
    assert TypeAdapter(list[classes.Node150]).validate_python([data])[0].model_dump() == data
    assert sys.getrecursionlimit() == limit


def test_a_decoded_model_of_a_long_cycle_is_dumped(package):
    data = {"next": {"next": {"size": 1}}}
    model = package.Codec("1").load("Node20", data)
    assert model.model_dump() == package.Codec("1").dump(model) == data
