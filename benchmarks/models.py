"""Loading, dumping, building by hand and rejecting, CPU time."""

import functools
import json
from collections.abc import Iterator
from typing import Any

import mcp_types

from mcp_codec import types
from tests.support.session import TEXT, tool

from .harness import Row, by_build, race
from .harness.frames import Frame, codec_for, request, response
from .harness.peers import OFFICIAL, OURS, Work, official, ours, succeeds


def run() -> Iterator[Row]:
    for count in (1, 1000):
        yield from _load_and_dump(count)
    for count in (1, 10_000):
        builders = {OURS: types, OFFICIAL: mcp_types}
        costs = race({name: functools.partial(_build, module, count) for name, module in builders.items()})
        yield Row(f"build a result by hand, blocks: {count:,}", costs)
    bad = {"type": "text", "text": 5}
    yield _rejection("a wrong argument type", request("tools/call", {"name": 5}))
    yield _rejection("a bad block", response("tools/call", {"content": [bad]}))
    yield _rejection("the last of 10,000 blocks", response("tools/call", {"content": [TEXT] * 9999 + [bad]}))
    yield _rejection("10,000 bad blocks", response("tools/call", {"content": [bad] * 10_000}))


def _load_and_dump(count: int) -> Iterator[Row]:
    """The peer does less here: its version-free model alone, with no check against the revision."""
    codec, plain = codec_for("2025-11-25"), json.loads(json.dumps({"tools": [tool(n) for n in range(count)]}))
    loads: dict[str, Work] = {
        OURS: lambda: codec.load("ListToolsResult", plain),
        OFFICIAL: lambda: mcp_types.ListToolsResult.model_validate(plain, by_name=False),
    }
    costs = race(loads, rounds=15)
    yield Row(f"`load`, tools: {count:,}", costs, by_build(OFFICIAL, costs, compiled=1))
    mine, theirs = (load() for load in loads.values())
    peer = {OFFICIAL: lambda: theirs.model_dump(by_alias=True, mode="json", exclude_none=True)}
    costs = race({OURS: lambda: codec.dump(mine), **peer}, rounds=15)
    yield Row(f"`dump`, tools: {count:,}", costs, by_build(OFFICIAL, costs, compiled=1.5))
    costs = race({OURS: mine.model_dump, **peer}, rounds=15)
    yield Row(f"bare `model_dump`, tools: {count:,}", costs, by_build(OFFICIAL, costs, compiled=0.55, pure=0.55))
    as_text = functools.partial(theirs.model_dump_json, by_alias=True, exclude_none=True)
    yield Row(f"`model_dump_json`, tools: {count:,}", race({OURS: mine.model_dump_json, OFFICIAL: as_text}, rounds=15))


def _build(module: Any, count: int) -> object:
    return module.CallToolResult(content=[module.TextContent(text="hi") for _ in range(count)], is_error=False)


def _rejection(name: str, frame: Frame) -> Row:
    contenders = {
        OURS: functools.partial(succeeds, ours(frame)),
        OFFICIAL: functools.partial(succeeds, official(frame)),
    }
    if any(accepted() for accepted in contenders.values()):
        raise AssertionError(f"{name} was accepted")
    costs = race(contenders, rounds=15)
    return Row(f"reject {name}", costs, by_build(OFFICIAL, costs, compiled=1))
