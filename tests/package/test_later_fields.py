"""The tables and the decoders, against a plain comparison of the official schemas."""

import pytest

from mcp_codec import tables
from tests.support.oracle import Oracle
from tests.support.session import CACHEABLE, REVISIONS
from tests.support.wire import NEWEST, OLDER, Wire

# Envelopes gained their members by a change of style, and these names were reused or hold nothing foreign.
NOT_COMPARABLE = ("Request", "Notification", "Response", "Capabilities", "EnumSchema")


def keys_of(oracle):
    return {
        name: set(definition["properties"]) - {"_meta"}
        for name, definition in oracle.definitions.items()
        if "properties" in definition and not name.endswith(NOT_COMPARABLE)
    }


def keys_elsewhere(data, revision, others):
    """For each definition, the keys that it lacks at `revision` and has at one of `others`."""
    elsewhere = [keys_of(Oracle(data, other)) for other in others]
    here = keys_of(Oracle(data, revision))
    return {name: {key for keys in elsewhere for key in keys.get(name, ())} - own for name, own in here.items()}


def test_the_documented_entries_hold():
    assert tables.REVISIONS == REVISIONS
    assert tables.LATER_FIELDS["2025-06-18"]["ListToolsResult"] == frozenset({"resultType", "ttlMs", "cacheScope"})
    assert tables.RETIRED_FIELDS[NEWEST]["Tool"] == frozenset({"execution"})
    assert not any(tables.LATER_FIELDS[NEWEST].values())
    assert not any(tables.RETIRED_FIELDS[OLDER[0]].values())


@pytest.mark.parametrize("revision", OLDER)
@pytest.mark.parametrize("method", CACHEABLE)
def test_the_cache_hints_are_later_fields_of_each_cacheable_method(method, revision):
    assert tables.LATER_RESULT_FIELDS[method, revision] >= {"resultType", "ttlMs", "cacheScope"}
    assert not tables.LATER_RESULT_FIELDS[method, NEWEST]


@pytest.mark.parametrize("revision", REVISIONS)
def test_the_tables_list_what_the_schemas_differ_by(data, revision):
    position = REVISIONS.index(revision)
    later = keys_elsewhere(data, revision, REVISIONS[position + 1 :])
    earlier = keys_elsewhere(data, revision, REVISIONS[:position])
    for name in later:
        assert tables.LATER_FIELDS[revision].get(name, set()) - {"_meta"} == later[name], name
        assert tables.RETIRED_FIELDS[revision].get(name, set()) - {"_meta"} >= earlier[name] - later[name], name


@pytest.mark.parametrize("revision", OLDER)
def test_every_later_field_of_every_definition_is_dropped(data, revision):
    wire, oracle = Wire(revision, strict=True), Oracle(data, revision)
    later = keys_elsewhere(data, revision, REVISIONS[REVISIONS.index(revision) + 1 :])
    assert any(later.values())
    for name, keys in later.items():
        value = oracle.instances.valid(name, 1)[0]
        wire.drops.clear()
        assert wire.codec.load(name, value | {key: ["junk"] for key in keys}) == wire.codec.load(name, value)
        assert wire.dropped == {f"/{key}": ["junk"] for key in keys}, name
