"""The installed, compiled `mcp_codec` against the pure one in `generated/`. Run where the wheel is installed."""

import json
from pathlib import Path

import pytest

import mcp_codec
from tests.support.builds import import_as, outcomes, state
from tests.support.mutants import Mutants
from tests.support.oracle import corrected_schema, traffic
from tests.support.session import REVISIONS, pending

GENERATED = Path(__file__).parents[2] / "generated/mcp_codec"


@pytest.fixture(scope="module")
def pure(tmp_path_factory):
    return import_as("pure_codec", GENERATED, tmp_path_factory.mktemp("pure"))


def test_each_build_says_which_it_is(pure):
    assert (mcp_codec.COMPILED, pure.COMPILED) == (True, False)


def test_the_wheel_has_the_very_source_of_the_pure_build_and_compiles_each_declared_module():
    installed = Path(mcp_codec.__file__).parent
    assert not installed.is_relative_to(GENERATED)

    def sources(root):
        return {file.relative_to(root): file.read_bytes() for file in root.rglob("*.py")}

    compiled = {file.relative_to(installed).as_posix().partition(".")[0] for file in installed.rglob("*.so")}
    assert sources(installed) == sources(GENERATED)
    assert compiled == {file.relative_to(GENERATED).with_suffix("").as_posix() for file in GENERATED.rglob("*.pxd")}


@pytest.mark.parametrize("revision", REVISIONS)
def test_traffic_and_its_mutants_give_equal_models_bytes_drops_and_errors(pure, data, revision, monkeypatch):
    monkeypatch.setattr("os.urandom", bytes)  # An elicitation gets a random id where it needs one.
    mutants, verdicts = Mutants([corrected_schema(data, each) for each in REVISIONS]), set()
    for record in (each for each in traffic(data) if each["revision"] == revision):
        context = {"sender": record["sender"], "pending": pending(record["frame"], record["method"])}
        for number, frame in enumerate([record["frame"], *mutants.of(record["frame"], 4)]):
            given, strict = frame if number == 1 else json.dumps(frame).encode(), number == 2
            expected = outcomes(pure, revision, given, strict, **context)
            assert outcomes(mcp_codec, revision, given, strict, **context) == expected, frame
            verdicts.add(expected[0][0] == "refused")
    assert verdicts == {True, False}


def test_connections_follow_the_traffic_alike(pure, data):
    def follow(package):
        connections = {revision: package.Connection() for revision in REVISIONS}
        for record in traffic(data):
            connection = connections[record["revision"]]
            yield state(connection.feed(json.dumps(record["frame"]), record["sender"])), connection.revision

    for compiled, expected in zip(follow(mcp_codec), follow(pure), strict=True):
        assert compiled == expected
