"""Recorded traffic and the specification's own examples."""

import json

import pytest

from mcp_codec import Codec, ProtocolError
from tests.support.oracle import Oracle, traffic
from tests.support.session import REVISIONS, session
from tests.support.wire import NEWEST, Wire, assert_same


def test_the_oracle_gives_every_recorded_verdict_and_accepts_our_own_frames(data):
    oracles = {revision: Oracle(data, revision) for revision in REVISIONS}
    assert len(traffic(data)) == 4722
    for record in traffic(data) + [record for revision in REVISIONS for record in session(revision)]:
        verdict = oracles[record["revision"]].valid(record["frame"], record["sender"], record["method"])
        assert verdict is record["valid"], record


@pytest.mark.parametrize("revision", REVISIONS)
def test_recorded_frames_get_their_verdict_and_round_trip(data, revision):
    records = [record for record in traffic(data) if record["revision"] == revision]
    assert records
    strict, default = Wire(revision, strict=True), Wire(revision)
    for record in records:
        arguments = record["frame"], record["method"], record["sender"]
        assert strict.accepts(*arguments) is record["valid"], record
        if record["valid"]:
            assert strict.assert_round_trip(*arguments) == default.decode(*arguments)


@pytest.mark.parametrize("revision", REVISIONS)
def test_our_own_frames_round_trip(revision):
    wire = Wire(revision, strict=True)
    for record in session(revision):
        wire.assert_round_trip(record["frame"], record["method"], record["sender"])


def test_the_official_examples_round_trip_bar_the_invalid_one(data):
    codec = Codec(NEWEST, strict=True)
    files = sorted((data / "mcp-examples").glob("*/*.json"))
    assert len(files) == 129
    refused = []
    for file in files:
        example = json.loads(file.read_bytes())
        try:
            loaded = codec.load(file.parent.name, example)
        except ProtocolError:
            refused.append(file.name)
        else:
            assert_same(codec.dump(loaded), example)
    assert refused == ["read-resource-result-response.json"]
