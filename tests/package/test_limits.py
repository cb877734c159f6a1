"""Oversized, endless and unrepresentable input gets a short `ProtocolError`, in both directions."""

import json

import pytest

from mcp_codec import Codec, Limits, ProtocolError, Request, Response, types
from tests.support.fresh import run_fresh
from tests.support.wire import META, NEWEST, Wire, notification, request, response

HOLE = "HOLE"
# Each kind of place that takes a value: (revision, frame, the method that it answers).
PLACES = {
    "typed": ("2025-06-18", notification("notifications/progress", {"progressToken": 1, "progress": HOLE}), None),
    "id": ("2025-06-18", request("ping") | {"id": HOLE}, None),
    "opaque": ("2025-06-18", request("tools/call", {"name": "t", "arguments": {"a": [{"b": HOLE}]}}), None),
    "unknown key": ("2025-06-18", response({"content": [], "x-vendor": [HOLE]}), "tools/call"),
    "vendor method": ("2025-06-18", request("acme/ask", {"a": HOLE}), None),
    "any value": ("2025-06-18", notification("notifications/message", {"level": "info", "data": HOLE}), None),
    "JSONValue": (
        NEWEST,
        request(
            "tools/list",
            {"_meta": META | {"io.modelcontextprotocol/clientCapabilities": {"extensions": {"a": {"b": HOLE}}}}},
        ),
        None,
    ),
}
BAD_TEXT = {
    "NaN": b"NaN",
    "Infinity": b"Infinity",
    "-Infinity": b"-Infinity",
    "1e999": b"1e999",
    "-1E+999": b"-1E+999",
    "overflow without a long exponent": b"9" * 300 + b"e99",
    "overflow without an exponent": b"9" * 400 + b".5",
    "enormous integer": b"9" * 100_000,
    "bad UTF-8": b'"\xff"',
    "encoded surrogate": b'"\xed\xa0\x80"',
}
BAD_VALUES = {
    "nan": float("nan"),
    "inf": float("inf"),
    "-inf": float("-inf"),
    "enormous integer": 10**100_000,
    "lone surrogate": "\ud800",
    "surrogate key": {"\udc00": 1},
    "integer key": {1: 1},
    "bytes": b"abc",
    "set": {1},
    "object": object(),
}
every_place = pytest.mark.parametrize(("revision", "frame", "method"), PLACES.values(), ids=PLACES)


def fill(value, old, new):
    """Replaces `old` in place, within plain data and models alike."""
    holders = [vars(value), value.model_extra or {}] if hasattr(value, "model_extra") else [value]
    for holder in holders:
        if isinstance(holder, dict | list):
            for key, child in list(holder.items() if isinstance(holder, dict) else enumerate(holder)):
                holder[key] = new if child == old else fill(child, old, new)
    return value


def refusal(work, *arguments, **options):
    with pytest.raises(ProtocolError) as caught:
        work(*arguments, **options)
    assert len(str(caught.value).encode()) < 500
    return caught.value


def nested(depth):
    """A frame in which `depth` containers enclose one another."""
    value = [0]
    for _ in range(depth - 3):
        value = [value]
    return request("acme/ask", {"a": value})


@every_place
@pytest.mark.parametrize("text", BAD_TEXT.values(), ids=BAD_TEXT)
def test_text_that_is_not_portable_json_is_refused(revision, frame, method, text):
    data = json.dumps(frame).encode()
    Codec(revision).decode(data.replace(b'"HOLE"', b"1"), pending={7: method})
    refusal(Codec(revision).decode, data.replace(b'"HOLE"', text), pending={7: method})


@every_place
@pytest.mark.parametrize("value", BAD_VALUES.values(), ids=BAD_VALUES)
def test_a_parsed_frame_that_json_cannot_hold_is_refused(revision, frame, method, value):
    frame = fill(json.loads(json.dumps(frame)), HOLE, value)
    refusal(Codec(revision, strict=True).decode, frame, pending={7: method})
    if "\\ud" not in repr(value if isinstance(value, str | dict) else ""):  # Half of a pair is tolerated.
        refusal(Codec(revision).decode, frame, pending={7: method})


@every_place
@pytest.mark.parametrize("value", BAD_VALUES.values(), ids=BAD_VALUES)
def test_a_value_that_json_cannot_hold_is_never_encoded(revision, frame, method, value):
    codec = Codec(revision)
    message = fill(codec.decode(json.dumps(frame).replace('"HOLE"', "12345"), pending={7: method}), 12345, value)
    refusal(codec.encode, message)
    refusal(codec.dump, message)


def test_strings_that_only_look_like_bad_numbers_pass():
    Wire("2025-06-18").assert_round_trip(
        request("acme/ask", {"NaN": "1e999 Infinity NaN \\ud800", "n": [1e308, 1e-320]})
    )


@pytest.mark.parametrize("data", [b"", b"{", b"{} {}", b"\xff", '"\ud800"', b'{"a":1,}'], ids=ascii)
def test_broken_json_is_a_parse_error(data):
    assert refusal(Codec(NEWEST).decode, data).code == -32700


@pytest.mark.parametrize("form", [str.encode, str, json.loads], ids=["bytes", "text", "parsed"])
def test_the_size_limit_is_adjustable(form):
    codec = Codec("2025-06-18", limits=Limits(max_bytes=1000))
    assert codec.decode(form(json.dumps(request("acme/ask", {"a": "x" * 800})))).id == 7
    for large in ("x" * 1001, "é" * 600, [0] * 1001, {"k" * 1001: 0}):
        text = json.dumps(request("acme/ask", {"a": large}), ensure_ascii=False)
        assert "max_bytes" in str(refusal(codec.decode, form(text)))


def test_a_frame_of_exactly_the_size_limit_passes():
    data = json.dumps(request("ping")).encode()
    assert Codec("2025-06-18", limits=Limits(max_bytes=len(data))).decode(data).id == 7
    refusal(Codec("2025-06-18", limits=Limits(max_bytes=len(data) - 1)).decode, data)


@pytest.mark.parametrize("form", [json.dumps, dict], ids=["text", "parsed"])
@pytest.mark.parametrize("depth", [8, None], ids=["lowered", "default"])
def test_the_depth_limit_is_exact(form, depth):
    limits = Limits(max_depth=depth) if depth else Limits()
    codec = Codec("2025-06-18", limits=limits)
    assert codec.dump(codec.decode(form(nested(limits.max_depth)))) == nested(limits.max_depth)
    assert "max_depth" in str(refusal(codec.decode, form(nested(limits.max_depth + 1))))


@pytest.mark.parametrize("form", [json.dumps, list], ids=["text", "parsed"])
def test_the_batch_limit_is_exact(form):
    codec = Codec("2025-03-26", limits=Limits(max_batch=3))
    assert len(codec.decode(form([request("ping")] * 3))) == 3
    assert "max_batch" in str(refusal(codec.decode, form([request("ping")] * 4)))


def test_encode_keeps_to_the_limits_that_decode_does():
    codec, roomy = Codec("2025-03-26", limits=Limits(max_bytes=500, max_depth=8, max_batch=2)), Codec("2025-03-26")
    assert codec.decode(codec.encode(roomy.decode(nested(8)))).id == 7
    call = request("tools/call", {"name": "t", "arguments": nested(8)["params"]})
    for frame in (nested(9), call, request("acme/ask", {"a": "x" * 500}), [request("ping")] * 3):
        refusal(codec.decode, frame)
        refusal(codec.encode, roomy.decode(frame))


def test_the_default_limits_are_above_real_use():
    blob = response({"contents": [{"uri": "u", "blob": "A" * 10_000_000}]})
    wire = Wire("2025-03-26")
    assert wire.accepts(blob, "resources/read")
    assert wire.accepts(nested(64))
    assert wire.accepts([request("ping")] * 100)


def test_endless_and_explosive_values_are_refused_under_a_cap_on_memory_and_time():
    output = run_fresh("""
        from mcp_codec import Codec, Limits, ProtocolError, types

        cycle, fan, deep, doubled = {}, [], [], [0]
        cycle["a"] = cycle
        fan += [fan] * 1000
        for _ in range(20_000):
            deep = [deep]
        for _ in range(50):
            doubled = [doubled, doubled]
        values = [cycle, fan, deep, doubled, [[[0] * 3000] * 3000] * 3000, [[[]] * 1000] * 10**6]
        values += [[shared] * 10**6 for shared in ("x" * 10**6, "é" * 10**6, 10**4000)]

        old, new = Codec("2025-03-26"), Codec("2026-07-28")
        head = {"jsonrpc": "2.0", "id": 7}
        attempts = [
            lambda: old.decode(b"[" * 10**7),
            lambda: old.decode(b'{"a":' * 10**6),
            lambda: old.decode(b" " * (Limits().max_bytes + 1)),
            lambda: old.decode([head | {"method": "ping"}] * 10**6),
        ]
        for value in values:
            result = types.CallToolResult(content=[]).model_copy(update={"structured_content": value})
            attempts += [
                lambda value=value: old.decode(head | {"method": "acme/ask", "params": {"a": value}}),
                lambda value=value: new.load("ClientCapabilities", {"extensions": {"a": {"b": value}}}),
                lambda result=result: new.dump(result),
            ]
        for number, attempt in enumerate(attempts):
            try:
                attempt()
            except ProtocolError as error:
                assert len(str(error)) < 500, number
            else:
                print("accepted", number)
    """)
    assert output == ""


def test_a_model_that_holds_itself_is_refused():
    result = types.CallToolResult(content=[], structured_content={})
    result.structured_content["self"] = result
    refusal(Codec(NEWEST).encode, Response(id=7, result=result))


def test_a_value_that_is_shared_but_small_passes():
    shared = {"a": [1]}
    frame = request("acme/ask", {"x": shared, "y": [shared, shared]})
    codec = Codec("2025-06-18")
    assert json.loads(codec.encode(codec.decode(frame))) == frame


LONG = "\x1b[2J\n" + "x" * 1_000_000


@pytest.mark.parametrize(
    "frame",
    [
        request("logging/setLevel", {"level": LONG}),
        request("logging/setLevel", {"level": [LONG] * 5}),
        request("prompts/get", {"name": "p", "arguments": {LONG: 1}}),
        request("ping") | {"jsonrpc": LONG},
        request("ping") | {"id": {LONG: 1}},
        request(LONG, 5),
        response({"content": [{"type": LONG}]}),
        response({"content": 10**4000}),
        response({"content": [5] * 100_000}),
    ],
    ids=range(9),
)
def test_an_error_message_stays_short_and_printable(frame):
    error = refusal(Codec("2025-06-18").decode, json.dumps(frame), pending={7: "tools/call"})
    assert str(error).isprintable()


def test_an_encoding_error_stays_short():
    refusal(Codec("2025-06-18").encode, Request(id=7, method="acme/ask", params={LONG: float("nan")}))


@pytest.mark.parametrize("method", ["tools/call", "acme/ask"])
def test_the_depth_limit_counts_what_is_around_a_plain_value(method):
    codec = Codec("2025-06-18")
    message = codec.decode(request(method, {"name": "t", "arguments": nested(Limits().max_depth - 1)["params"]}))
    assert codec.decode(codec.encode(message)) == message
    arguments = message.params["arguments"] if type(message) is Request else message.params.arguments
    arguments["a"] = [arguments["a"]]
    assert "max_depth" in str(refusal(codec.encode, message))
    assert "max_depth" in str(refusal(codec.dump, message))


def test_values_that_are_small_in_memory_and_enormous_as_json_are_refused_under_a_cap_on_memory():
    output = run_fresh(
        """
        from mcp_codec import Codec, ProtocolError, Response, types

        codec, row = Codec("2025-06-18"), types.TextContent(text="x" * 200)
        results = [types.CallToolResult.model_construct(content=[row] * 10**7)]
        for text in ("x" * 2**20, "é" * 2**20, "\\0" * 2**20):
            results += [
                types.CallToolResult(content=[types.TextContent(text=text)] * 3000),
                types.CallToolResult(content=[types.TextContent(text="", meta={"a": text})] * 3000),
                types.CallToolResult(content=[types.TextContent(text="", other=text)] * 3000),
                types.CallToolResult(content=[], structured_content={"rows": [{"a": text} for _ in range(3000)]}),
            ]
        for result in results:
            try:
                codec.encode(Response(id=1, result=result))
            except ProtocolError as error:
                assert "max_bytes" in str(error) or "max_containers" in str(error), error
            else:
                print("accepted")
    """,
        memory=2**30,
    )
    assert output == ""


@pytest.mark.parametrize("unit", ["[[[[[[[[]]]]]]]],", "{},", "1.5,", '"ab",', '{"a":[0]},'])
def test_a_frame_of_very_many_values_is_refused_under_a_cap_on_memory(unit):
    output = run_fresh(
        f"""
        from mcp_codec import Codec, ProtocolError

        unit = {unit.encode()!r}
        data = b'{{"jsonrpc":"2.0","method":"a","params":{{"a":[' + unit * (2**26 // len(unit) - 99) + b'0]}}}}'
        try:
            Codec("2025-06-18").decode(data)
        except ProtocolError as error:
            print("max_containers" in str(error) or "max_values" in str(error))
    """,
        memory=2**30,
    )
    assert output == "True"


@pytest.mark.parametrize("text", ["[{,", '"[', "\\", '\\"{,', ""])
def test_the_limits_on_values_and_containers_do_not_count_what_is_in_strings(text):
    frame = request("acme/ask", {"a": [text * 50_000, [0], text * 3, [1, 2]]})
    containers, values = 5, 12
    for limits in (Limits(max_containers=containers), Limits(max_values=values)):
        codec = Codec("2025-06-18", limits=limits)
        assert json.loads(codec.encode(codec.decode(json.dumps(frame)))) == frame
    for limits in (Limits(max_containers=containers - 1), Limits(max_values=values - 1)):
        refusal(Codec("2025-06-18", limits=limits).decode, json.dumps(frame))
        refusal(Codec("2025-06-18", limits=limits).encode, Codec("2025-06-18").decode(frame))


@pytest.mark.parametrize(
    "make",
    [
        lambda long: types.CallToolResult(content=[types.ResourceLink(name=long, uri="a:b")] * 3000),
        lambda long: types.CallToolResult(content=[types.AudioContent(data=long, mime_type="audio/wav")] * 3000),
        lambda long: types.CallToolResult(content=[types.TextContent(text=long)] * 3000, structured_content=[1]),
    ],
)
def test_a_conversion_stops_at_blocks_that_share_one_long_string(make):
    codec = Codec("2024-11-05", substitute=True, limits=Limits(max_bytes=100_000))
    with pytest.raises(ProtocolError, match="max_bytes") as caught:
        codec.dump(make("A" * 10_000))
    assert caught.value.pointer == ""  # It stopped before any block was encoded.
