"""The lock's text."""

import dataclasses
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from revgen.errors import RevgenError
from revgen.lock import Locked, read_lock, write_lock
from revgen.model import types as t
from revgen.model.revision import Definition, Envelope, Method, Parts, Revision, Tagging

WORDS = st.sampled_from(["", "a", "B", "string", "integer", "key", "in", "is", 'é"\n', "/$defs/B", "/definitions/a"])
NUMBERS = st.sampled_from([0, 1, 1.0, -2.5, 10**30])
JSON = st.sampled_from([None, True, 1, 1.0, "", "a", [], {"b": [1], "a": None}]).map(t.json_text)


def several(items, **options):
    return st.lists(items, max_size=2, **options).map(tuple)


def compound(inner):
    covers = several(st.builds(t.Cover, when=several(inner), keys=several(WORDS), everything=st.booleans()))
    rules = several(
        st.builds(t.Also, inner)
        | st.builds(t.Not, inner)
        | st.builds(t.ExactlyOne, several(inner))
        | st.builds(t.If, inner, inner, inner)
        | st.builds(t.Unevaluated, st.sampled_from(["object", "array"]), inner, covers)
    )
    fields = st.builds(t.Field, WORDS, inner, st.booleans(), st.none() | JSON, WORDS)
    return (
        st.builds(t.Object, several(fields, unique_by=lambda each: each.key), hint=WORDS)
        | st.builds(t.Object, patterns=several(st.builds(t.Pattern, WORDS, inner)), extra=inner, rules=rules)
        | st.builds(t.Array, inner, several(inner), contains=several(st.builds(t.Contains, inner)))
        | st.builds(t.Union, several(inner))
        | st.builds(t.Refined, inner, rules)
    )


TYPES = st.recursive(
    st.sampled_from([t.ANYTHING, t.NOTHING, t.Null(), t.Boolean(), t.Object()])
    | st.builds(t.Ref, WORDS)
    | st.builds(t.Number, st.booleans(), minimum=st.none() | NUMBERS, multiple_of=several(NUMBERS))
    | st.builds(t.String, max_length=st.sampled_from([None, 0]), patterns=several(WORDS))
    | st.builds(t.Enum, several(JSON)),
    compound,
    max_leaves=5,
)
DEFINITIONS = st.builds(
    Definition, st.sampled_from(["A", "B"]), TYPES, st.sampled_from(["schema", "inline"]), *[WORDS] * 6
)
TAGGING = st.none() | st.builds(Tagging, WORDS, WORDS, *[st.builds(Parts, WORDS, WORDS)] * 4)
METHODS = several(st.builds(Method, WORDS, st.just("request"), several(WORDS), WORDS, several(WORDS)), unique=True)


@st.composite
def histories(draw):
    """Revisions that draw on one pool of definitions, so that they share lines."""
    pool = draw(st.lists(DEFINITIONS, min_size=1, max_size=3))
    names = draw(st.lists(st.sampled_from(["1", "1.2", "a..b", "x y", "#0", "2.", "é"]), min_size=1, unique=True))
    return tuple(
        Revision(
            name,
            dict(sorted({each.name: each for each in draw(several(st.sampled_from(pool)))}.items())),
            draw(METHODS),
            draw(st.none() | st.builds(Envelope, WORDS, WORDS, WORDS, WORDS, st.sampled_from([None, 0]), TAGGING)),
        )
        for name in names
    )


def lock_of(*revisions):
    return write_lock([Locked(each) for each in revisions])


def revisions_in(text):
    return tuple(each.revision for each in read_lock(text, "revgen.lock"))


def record(name, *keys):
    shape = t.Object(tuple(t.Field(key, t.String()) for key in keys))
    return Revision(name, {"A": Definition("A", shape, pointer="/$defs/A", source_name="A")})


@settings(max_examples=150)
@given(histories())
def test_revisions_come_back_exactly(revisions):
    # By `repr`, since equality overlooks descriptions and takes 1.0 for 1.
    assert repr(revisions_in(lock_of(*revisions))) == repr(revisions)


def test_a_field_is_one_line_with_its_set_of_revisions():
    text = lock_of(record("1", "a", "b"), record("2", "a"), record("3", "a", "b"), record("4", "a", "b"))
    assert '\n      {"key": "a", "type": "string"},\n      {"key": "b", "type": "string", "in": "..1 3.."}\n' in text


def test_a_new_revision_that_changes_nothing_moves_no_line_of_a_type():
    before = [record("1", "a"), record("2", "a", "b")]
    after = [*before, dataclasses.replace(before[1], name="3")]
    assert json.loads(lock_of(*after))["types"] == json.loads(lock_of(*before))["types"]


def test_definitions_that_align_into_another_name_are_listed():
    text = write_lock([Locked(record("1")), Locked(record("2"))], [{"Old": "New", "A": "A"}, {"New": "New"}])
    assert json.loads(text)["aligned"] == {"New": [{"definition": "Old", "in": "..1"}]}


def test_a_lock_checked_out_on_windows_reads_the_same():
    text = lock_of(record("1", "a"))
    assert revisions_in("\ufeff" + text.replace("\n", "\r\n")) == (record("1", "a"),)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"string"', '"number"', "edited"),
        ('  "types"', '<<<<<<< HEAD\n  "types"', "merged"),
        ('"format": 1', '"format": "x"', "edited"),
        ('"format": 1', '"format": 2', "upgrade revgen"),
    ],
)
def test_a_lock_that_revgen_did_not_write_is_refused(old, new, words):
    with pytest.raises(RevgenError, match=words):
        revisions_in(lock_of(record("1", "a")).replace(old, new))
