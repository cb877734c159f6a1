"""Generated and mutated values, for every method, definition and revision, against `jsonschema`."""

import contextlib
import copy
import functools
import importlib
import json
import math
import os

import pytest
from pydantic import BaseModel, TypeAdapter, ValidationError

from mcp_codec import Codec, ProtocolError
from tests.support.instances import Instances
from tests.support.mutants import WRONG, Mutants, edited, every_mutant, places, pointer
from tests.support.oracle import OTHER_SIDE, Oracle, corrected_schema
from tests.support.session import REVISIONS, pending
from tests.support.wire import NEWEST, OLDER, Wire, assert_same, without

# Set it to search elsewhere than the committed run does.
SEED = int(os.environ.get("REVGEN_SEED", "0"))
every_revision = pytest.mark.parametrize("revision", REVISIONS)


def mutator(data):
    return Mutants([corrected_schema(data, revision) for revision in REVISIONS], SEED)


@functools.cache
def samples(data, revision):
    """(frame, method, sender, verdict) for valid frames of every method, and for their mutants."""
    oracle, mutants = Oracle(data, revision, SEED), mutator(data)
    found = []
    for key in oracle.methods:
        for sender, frame in oracle.frames(*key, count=6):
            assert oracle.valid(frame, sender, key[2])
            forms = [frame, *mutants.of(frame, 12)]
            found += [(form, key[2], sender, oracle.valid(form, sender, key[2])) for form in forms]
    return found


def assert_valid_output(oracle, frame, method):
    """`encode` knows neither the sender nor the request, so the frame need only be valid for some sender."""
    if isinstance(frame, list):
        assert oracle.accepts("JSONRPCMessage", [excusing_null_id(oracle, item) for item in frame]), frame
        return
    asked = method if any(key[1:] == ("Request", method) for key in oracle.methods) else None
    frame = excusing_null_id(oracle, frame)
    assert any(oracle.valid(frame, sender, asked) for sender in OTHER_SIDE), (oracle.revision, method, frame)


def excusing_null_id(oracle, frame):
    excused = oracle.revision in OLDER[:3] and "error" in frame and frame.get("id", 0) is None
    return frame | {"id": 0} if excused else frame


def models_in(value):
    if isinstance(value, BaseModel):
        yield value
        value = vars(value)
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from models_in(child)


@every_revision
def test_strict_decoding_agrees_with_jsonschema(data, revision):
    wire = Wire(revision, strict=True)
    assert {sample[3] for sample in samples(data, revision)} == {True, False}
    for frame, method, sender, valid in samples(data, revision):
        assert wire.accepts(frame, method, sender) is valid, (method, sender, frame)
        with contextlib.nullcontext() if valid else pytest.raises(ProtocolError):
            wire.codec.decode(frame, sender=sender, pending=pending(frame, method))


@every_revision
def test_every_edit_of_a_full_frame_gets_the_verdict_of_jsonschema(data, revision):
    wire, oracle = Wire(revision, strict=True), Oracle(data, revision, SEED, unknown_keys=False)
    mutants = mutator(data)
    for key in oracle.methods:
        for sender, frame in oracle.frames(*key, count=1):
            edits = list(every_mutant(frame))
            for mutant in mutants.random.sample(edits, min(len(edits), 60)):
                assert wire.accepts(mutant, key[2], sender) is oracle.valid(mutant, sender, key[2]), (key, mutant)


@every_revision
def test_every_method_of_every_revision_is_accepted_from_its_senders_only(data, revision):
    wire, oracle = Wire(revision, strict=True), Oracle(data, revision)
    for other in REVISIONS:
        source = Oracle(data, other, SEED)
        for key in source.methods:
            for _, frame in source.frames(*key, count=2):
                for sender in OTHER_SIDE:
                    verdict = oracle.valid(frame, sender, key[2])
                    assert wire.accepts(frame, key[2], sender) is verdict, (key, sender, frame)


@every_revision
def test_a_valid_frame_round_trips_less_its_reported_drops(data, revision):
    strict, default = Wire(revision, strict=True), Wire(revision)
    for *arguments, valid in samples(data, revision):
        if valid:
            message = strict.assert_round_trip(*arguments)
            assert default.decode(*arguments) == message
            assert not (default.drops and revision == NEWEST), arguments
            if isinstance(message, BaseModel):
                assert_same(message.model_dump(), without(arguments[0], default.drops))


@every_revision
def test_an_invalid_frame_is_tolerated_only_with_a_report_and_encodes_as_a_valid_one(data, revision):
    wire, oracle = Wire(revision), Oracle(data, revision)
    tolerated = [(f, m, s) for f, m, s, valid in samples(data, revision) if not valid and wire.accepts(f, m, s)]
    assert tolerated
    for frame, method, sender in tolerated:
        message = wire.decode(frame, method, sender)
        if wire.dropped.get("/error/code") == -32042:  # It has no form that this revision may write.
            assert wire.encode_refusal(message).pointer == "/error/code"
            continue
        assert any(
            d.value is None or d.pointer.endswith(("/ttlMs", "~1serverInfo", "/error/code")) for d in wire.drops
        ), frame
        assert_valid_output(oracle, wire.encode(message), method)


def assert_losses_are_reported(before, after, drops):
    kept = dict(places(after))
    for path, value in places(before):
        if path not in kept or (not isinstance(value, dict | list) and kept[path] != value):
            assert any(f"{pointer(path)}/".startswith(f"{drop.pointer}/") for drop in drops), (path, before, after)


@every_revision
def test_what_is_encoded_at_another_revision_is_valid_there_and_loses_nothing_silently(data, revision):
    source = Wire(revision)
    valid = [(source.decode(f, m, s), m) for f, m, s, valid in samples(data, revision) if valid]
    for target in sorted(set(REVISIONS) - {revision}):
        wire, oracle, encoded = Wire(target), Oracle(data, target), 0
        for message, method in valid:
            with contextlib.suppress(ProtocolError):
                output = wire.encode(message)
                assert_valid_output(oracle, output, method)
                assert_losses_are_reported(source.codec.dump(message), output, wire.drops)
                encoded += 1
        assert encoded > len(valid) / 4


@every_revision
def test_a_corrupted_model_raises_or_encodes_as_a_valid_frame(data, revision):
    wire, oracle, choice = Wire(revision), Oracle(data, revision), mutator(data).random.choice
    outcomes = set()
    for frame, method, sender, valid in samples(data, revision):
        if valid and isinstance(frame, dict):
            message = wire.decode(frame, method, sender)
            models = list(models_in(message))
            model = choice(models)
            name = choice(list(type(model).model_fields))
            vars(model)[name] = copy.deepcopy(choice(WRONG + models[1:3]))
            model.model_fields_set.add(name)
            try:
                output = wire.encode(message)
            except ProtocolError:
                outcomes.add("raised")
            else:
                outcomes.add("encoded")
                # A response does not know its request, so another result in its place is not a fault of encoding.
                assert_valid_output(oracle, output, None if model is message else method)
    assert outcomes == {"raised", "encoded"}


def overflowing(frame):
    """`frame` with infinity at each place in turn, and under a new key of each object."""
    for path, value in places(frame):
        yield edited(frame, path, math.inf)
        if isinstance(value, dict):
            yield edited(frame, (*path, "x-new"), [-math.inf])
            yield edited(frame, (*path, "_meta"), {"k": math.inf})


@every_revision
def test_a_number_that_overflows_never_reaches_a_model(data, revision):
    codec, refused = Codec(revision), 0
    # The newest frames bring the fields that an older revision carries or drops.
    for source in {revision, OLDER[-1]}:
        oracle = Oracle(data, source, SEED)
        for key in oracle.methods:
            for _, frame in oracle.frames(*key, count=1):
                for mutant in overflowing(frame):
                    try:
                        message = codec.decode(json.dumps(mutant).replace("Infinity", "1e999"), pending={7: key[2]})
                    except ProtocolError:
                        refused += 1
                    else:
                        assert not any(v in (math.inf, -math.inf) for _, v in places(message.model_dump())), mutant
    assert refused


def poisoned(message):
    """Puts NaN at each place within `message` in turn, and yields while it is there."""
    for model in models_in(message):
        for holder, names in ((vars(model), model.model_fields_set), (model.model_extra, model.model_extra)):
            for name in sorted(holder.keys() & names):
                old = holder[name]
                for path, _ in places(old):
                    holder[name] = edited(old, path, math.nan)
                    yield name, path
                holder[name] = old


@every_revision
def test_a_number_that_is_not_finite_is_refused_or_reported_as_dropped(data, revision):
    wire, oracle, refused = Wire(revision), Oracle(data, revision, SEED), 0
    for key in oracle.methods:
        for sender, frame in oracle.frames(*key, count=2):
            message = wire.decode(frame, key[2], sender)
            for place in poisoned(message):
                try:
                    wire.encode(message)
                except ProtocolError:
                    refused += 1
                else:
                    assert any(v is math.nan for _, v in places(wire.dropped)), (key, place)
    assert refused


def routed(document):
    """The schema with rule "route by tag" written into it, as `load` applies it."""
    document = copy.deepcopy(document)
    for name, definition in Instances(document).definitions.items():
        if "resultType" in definition.get("properties", {}):
            tags = {"InputRequiredResult": ["input_required"], "Result": ["complete", "input_required"]}
            definition["properties"]["resultType"] = {"enum": tags.get(name, ["complete"])}
    return document


def named_samples(data, document):
    instances, mutants = Instances(document, SEED), mutator(data)
    for name in instances.definitions:
        for value in instances.valid(name, 4):
            for form in [value, *mutants.of(value, 8)]:
                yield name, form, instances.accepts(name, form)


@every_revision
def test_load_agrees_with_jsonschema_for_every_definition(data, revision):
    wire = Wire(revision, strict=True)
    for name, value, valid in named_samples(data, routed(corrected_schema(data, revision))):
        before = json.dumps(value)
        try:
            wire.codec.load(name, value)
        except ProtocolError:
            assert not valid, (name, value)
        else:
            assert valid, (name, value)
        assert json.dumps(value) == before


@every_revision
def test_every_definition_dumps_as_it_was_loaded_and_refuses_what_does_not_fit(data, revision):
    wire, instances = Wire(revision, strict=True), Instances(routed(corrected_schema(data, revision)), SEED)
    stranger = wire.codec.load("Root", {"uri": "file:///"})
    for name in instances.definitions:
        for value in instances.valid(name, 3):
            wire.drops.clear()
            loaded = wire.codec.load(name, value)
            expected = without(value, wire.drops)
            assert_same(wire.codec.dump(loaded, name), expected)
        for wrong in (*WRONG, stranger):
            with contextlib.suppress(ProtocolError):
                assert instances.accepts(name, wire.codec.dump(wrong, name)), (name, wrong)


@every_revision
def test_surface_models_agree_with_jsonschema_and_round_trip(data, revision):
    surface = importlib.import_module("mcp_codec.v" + revision.replace("-", "_"))
    adapter = functools.cache(lambda name: TypeAdapter(getattr(surface, name)))
    for name, value, valid in named_samples(data, corrected_schema(data, revision)):
        for validate, given in (
            (adapter(name).validate_python, value),
            (adapter(name).validate_json, json.dumps(value)),
        ):
            try:
                model = validate(given)
            except ValidationError:
                assert not valid, (name, value)
            else:
                assert valid, (name, value)
                assert_same(json.loads(adapter(name).dump_json(model, by_alias=True)), value)
