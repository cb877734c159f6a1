"""Whatever goes in, only `ProtocolError` comes out, and what is accepted can be written again."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcp_codec import Codec, ProtocolError
from tests.support.mutants import edited, every_mutant, places
from tests.support.session import REVISIONS, pending, session

RECORDS = [record for revision in REVISIONS for record in session(revision)]
KEYS = sorted({path[-1] for v in RECORDS for path, _ in places(v["frame"]) if path and isinstance(path[-1], str)})
texts = st.sampled_from(KEYS) | st.text(st.characters(exclude_categories=()), max_size=5)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts | st.binary(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3) | st.tuples(inner) | st.dictionaries(texts | st.integers(), inner, max_size=3)
    ),
    max_leaves=6,
)


def survives(record, data, *, strict=False):
    """Whether `data` is accepted in the place of `record`. If so, encoding it gives a frame that is accepted too."""
    codec = Codec(record["revision"], strict=strict, on_drop=repr)
    context = {"sender": record["sender"], "pending": pending(record["frame"], record["method"])}
    try:
        message = codec.decode(data, **context)
    except ProtocolError as error:
        assert error.code in (-32700, -32600, -32601, -32602, -32603)
        assert error.pointer[:1] in ("", "/")
        assert len(str(error).encode()) < 500
        return False
    written = codec.encode(message)
    assert json.loads(written) == codec.dump(codec.decode(written, **context))
    return True


@pytest.mark.parametrize("revision", REVISIONS)
def test_each_wrong_value_at_each_place_of_a_session(revision):
    records = [record for record in session(revision) if record["method"] != "tools/list"]
    assert {survives(record, mutant) for record in records for mutant in every_mutant(record["frame"])} == {True, False}


@settings(max_examples=600)
@given(st.sampled_from(RECORDS), st.integers(min_value=0), values, st.none() | texts, st.booleans())
def test_any_python_value_at_any_place(record, position, value, key, strict):
    spots = list(places(record["frame"]))
    path, old = spots[position % len(spots)]
    path += (key,) if key is not None and isinstance(old, dict) else ()
    survives(record, edited(record["frame"], path, value), strict=strict)


@settings(max_examples=600)
@given(
    st.sampled_from(RECORDS),
    st.integers(min_value=0),
    st.integers(0, 8),
    st.binary(max_size=4) | st.sampled_from([b"e999", b"\\u", b"[", b"null", b'"']),
)
def test_any_bytes_spliced_into_a_frame(record, position, cut, splice):
    data = json.dumps(record["frame"]).encode()
    position %= len(data)
    survives(record, data[:position] + splice + data[position + cut :])
