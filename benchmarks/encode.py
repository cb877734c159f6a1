"""Encoding: a typed result to the bytes of its response, CPU time a frame."""

import json
from collections.abc import Callable, Iterator, Sequence

from mcp_types import JSONRPCResponse
from mcp_types.methods import SERVER_RESULTS, serialize_server_result
from pydantic_core import to_json

from mcp_codec import Response

from .harness import Row, by_build, race
from .harness.frames import Frame, codec_for, large, traffic
from .harness.peers import FLOOR, OFFICIAL, OURS, Work, all_of, official, succeeds


def run() -> Iterator[Row]:
    results = _results(traffic())
    costs = _race(results)
    yield Row(f"all server results ({len(results):,} frames)", costs, by_build(OFFICIAL, costs, compiled=5, pure=2.2))
    yield Row("the same, where our `Response` is built already", _race(results, _ours_alone))
    for name, frame in large().items():
        if _results([frame]):
            yield Row(name, _race([frame]))


def _results(frames: Sequence[Frame]) -> list[Frame]:
    known = [frame for frame in frames if frame.sender == "server" and (frame.method, frame.revision) in SERVER_RESULTS]
    return [frame for frame in known if "result" in json.loads(frame.data) and succeeds(official(frame))]


def _ours(frame: Frame) -> Work:
    encode, result = codec_for(frame.revision).encode, frame.decode().result
    return lambda: encode(Response(id=7, result=result))


def _ours_alone(frame: Frame) -> Work:
    encode, response = codec_for(frame.revision).encode, Response(id=7, result=frame.decode().result)
    return lambda: encode(response)


def _race(frames: Sequence[Frame], ours: Callable[[Frame], Work] = _ours) -> dict[str, float]:
    makers = {OURS: ours, OFFICIAL: _official, FLOOR: _floor}
    return race({name: all_of(map(make, frames)) for name, make in makers.items()}, per=len(frames), rounds=31)


def _official(frame: Frame) -> Work:
    result, method, revision = official(frame)(), frame.method, frame.revision

    def work() -> bytes:
        plain = result.model_dump(by_alias=True, mode="json", exclude_none=True)
        envelope = JSONRPCResponse(jsonrpc="2.0", id=7, result=serialize_server_result(method, revision, plain))
        return envelope.model_dump_json(by_alias=True, exclude_unset=True).encode()

    return work


def _floor(frame: Frame) -> Work:
    plain = json.loads(frame.data)
    return lambda: to_json(plain)
