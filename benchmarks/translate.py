"""Translating, `Connection` and `revgen check`: CPU time a frame."""

import json
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from mcp_codec import COMPILED, Connection, ProtocolError, tables, translate
from tests.support.session import REVISIONS, session

from .harness import ROOT, Row, Target, race, race_commands
from .harness.frames import Frame, codec_for, large, traffic
from .harness.peers import Work, all_of, ours

BOTH, TRANSLATE, DECODE = "decode + encode", "translate", "decode"
HANDSHAKE = 3
"""The frames that open a session, which may not be repeated."""


def run() -> Iterator[Row]:
    frames = traffic()
    yield _translating("translate, all traffic to all revisions", frames, tables.REVISIONS)
    yield _translating("translate, to the oldest revision", frames, tables.REVISIONS[:1])
    yield _translating("translate, to the newest revision", frames, tables.REVISIONS[-1:])
    for name, frame in large().items():
        yield _translating(f"translate, {name}", [frame], [tables.REVISIONS[0]])
    yield from _connections()
    yield from _checks()


def _translating(work: str, frames: Sequence[Frame], targets: Sequence[str]) -> Row:
    """The last two columns also turn the frame into bytes, as `encode` does."""
    pairs = [(frame, target) for frame in frames for target in targets if _crosses(frame, target)]
    makers = {BOTH: _both, TRANSLATE: _translate, "with .data": _to_bytes, "and .dropped": _to_bytes_and_report}
    costs = race({name: all_of(make(*pair) for pair in pairs) for name, make in makers.items()}, per=len(pairs))
    target = Target("`.data` 1.3x as fast", costs[BOTH] >= 1.3 * costs["with .data"]) if COMPILED else None
    return Row(work, costs, target)


def _crosses(frame: Frame, target: str) -> bool:
    try:
        _translate(frame, target)()
    except ProtocolError:
        return False
    return True


def _both(frame: Frame, target: str) -> Work:
    decode, encode = codec_for(frame.revision).decode, codec_for(target).encode
    _, sender, _, data, pending = frame
    return lambda: encode(decode(data, sender=sender, pending=pending), sender=sender, pending=pending)


def _translate(frame: Frame, target: str) -> Work:
    source, sender, _, data, pending = frame
    return lambda: translate(data, source=source, target=target, sender=sender, pending=pending).frame


def _to_bytes(frame: Frame, target: str) -> Work:
    source, sender, _, data, pending = frame
    return lambda: translate(data, source=source, target=target, sender=sender, pending=pending).data


def _to_bytes_and_report(frame: Frame, target: str) -> Work:
    source, sender, _, data, pending = frame

    def work() -> object:
        done = translate(data, source=source, target=target, sender=sender, pending=pending)
        return done.data, done.dropped

    return work


def _connections() -> Iterator[Row]:
    for revision in REVISIONS[-2:]:
        records = session(revision)
        frames = [Frame.of(revision, each["sender"], each["method"], each["frame"]) for each in records]
        yield _feeding(f"Connection, a session at {revision}", frames, Connection())
    tools = large()["1,000 tools"]
    asking = Frame.of(tools.revision, "client", tools.method, {"jsonrpc": "2.0", "id": 7, "method": tools.method})
    yield _feeding("Connection, 1,000 tools and their request", [asking, tools], Connection(revision=tools.revision))


def _feeding(work: str, frames: Sequence[Frame], connection: Connection) -> Row:
    def feed() -> None:
        for frame in frames:
            connection.feed(frame.data, frame.sender)

    return Row(work, race({DECODE: all_of(map(ours, frames)), "Connection": feed}, per=len(frames)))


def _checks() -> Iterator[Row]:
    """As a process, start-up included."""
    records = session(REVISIONS[-2])
    with tempfile.TemporaryDirectory() as folder:
        for form, items in (("records", records), ("plain frames", [each["frame"] for each in records])):
            lines = [json.dumps(item) + "\n" for item in items]
            for repeats in (1, 300, 3000):
                file = Path(folder, "transcript.jsonl")
                written = lines[:HANDSHAKE] + lines[HANDSHAKE:] * repeats
                file.write_text("".join(written))
                command = [sys.executable, "-m", "revgen", "check", "-c", ROOT / "spec/mcp/revgen.toml", file]
                usage = race_commands({"check": command}, rounds=3)["check"]
                work = f"check, {len(written):,} {form}"
                yield Row(f"{work}: whole process", {"check": usage.cpu})
                yield Row(f"{work}: peak memory", {"check": usage.peak_bytes}, unit="bytes")
