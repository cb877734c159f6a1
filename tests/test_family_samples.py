"""The samples of real schema families, through the packages that plain `init` and `generate` make."""

import json
from itertools import permutations

import pytest

from revgen.load.parsing import parse_file
from support.families import NAMES, WITH_SAMPLES
from support.instances import Instances
from support.verdicts import text, without

STATE_THEIR_REVISION = ["asyncapi", "cyclonedx", "dbt", "openapi-meta", "sarif"]
VERSION_KEYS = ("specVersion", "$schema")
"""CycloneDX is the one family with a version field whose samples are valid at several revisions."""


@pytest.fixture(params=WITH_SAMPLES)
def family(request, families):
    return families[request.param]


def valid_samples(family):
    found = [each for each in family.samples if each.revision in each.valid_at]
    assert len(found) > 0.8 * len(family.samples)
    return found


def test_every_valid_sample_round_trips_unchanged_into_one_root_class(family):
    package, dropped = family.package, []
    for sample in valid_samples(family):
        codec = package.Codec(sample.revision, strict=True, on_drop=dropped.append)
        model = codec.decode(sample.path.read_bytes())
        assert type(model) is package.types.Document, sample
        assert text(json.loads(codec.encode(model))) == text(sample.value), sample
    assert dropped == []


def test_a_sample_that_is_invalid_at_its_revision_is_refused(family):
    for sample in family.samples:
        if sample.revision not in sample.valid_at:
            with pytest.raises(family.package.ProtocolError):
                family.package.Codec(sample.revision, strict=True).decode(sample.value)


@pytest.mark.parametrize("name", ["cyclonedx", "github-workflows", "oci-runtime"])
def test_a_sample_that_is_valid_at_two_revisions_translates_and_loses_only_what_is_reported(families, name):
    family = families[name]
    pairs = [(sample, *pair) for sample in family.samples for pair in permutations(sample.valid_at, 2)]
    assert len(pairs) > 200
    for sample, source, target in pairs:
        translation = family.package.translate(sample.value, source, target, strict=True)
        assert family.is_valid(translation.frame, target), (sample, source, target)
        kept, written = without(sample.value, translation.dropped), translation.frame
        for key in kept.keys() - set(VERSION_KEYS):
            assert text(written[key]) == text(kept[key]), (sample, source, target)
        # CycloneDX 1.2 and 1.3 have a counter of their own that is also called `version`, and they require it.
        assert written.keys() - kept.keys() <= {"version"}


def test_whatever_translate_writes_is_valid_at_the_target(family):
    written = 0
    for sample in valid_samples(family):
        for target in set(family.revisions) - {sample.revision}:
            try:
                frame = family.package.translate(sample.value, sample.revision, target).frame
            except family.package.ProtocolError:
                assert target not in sample.valid_at
                continue
            written += 1
            assert family.is_valid(frame, target), (sample, target)
            if family.name in STATE_THEIR_REVISION:
                assert family.package.revision_of(frame) == target
    assert written >= len(family.revisions)


@pytest.mark.parametrize("name", STATE_THEIR_REVISION)
def test_a_sample_of_any_revision_is_read_in_one_call(families, name):
    package = families[name].package
    for sample in valid_samples(families[name]):
        data = sample.path.read_bytes()
        assert package.revision_of(data) == sample.revision, sample
        assert package.decode(data) == package.Codec(sample.revision).decode(data)


def drawn(family, revision):
    """Seeded instances of a revision's definitions, for a family that has no samples."""
    document = parse_file(family.roots[revision].read_bytes(), revision)
    if "components" in document:
        schemas = json.dumps({"$defs": document["components"]["schemas"]})
        document = json.loads(schemas.replace("#/components/schemas/", "#/$defs/"))
    instances = Instances(document, unknown_keys=False)
    for name in instances.definitions:
        if name.isidentifier():
            yield name, instances.draw(name, fullness=0.05)


@pytest.mark.parametrize("name", sorted(set(NAMES) - set(WITH_SAMPLES)))
def test_drawn_instances_round_trip_where_a_family_has_no_samples(families, name):
    family, accepted = families[name], 0
    for revision in family.revisions:
        dropped = []
        codec = family.package.Codec(revision, strict=True, on_drop=dropped.append)
        for type_, value in drawn(family, revision):
            try:
                model = codec.load(type_, value)
            except family.package.ProtocolError:
                continue  # Drawing does not heed `oneOf` and the like.
            accepted += 1
            assert (text(codec.dump(model, type_)), dropped) == (text(value), []), (revision, type_)
    assert accepted > 500
