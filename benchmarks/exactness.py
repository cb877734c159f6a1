"""What each peer of `decode` reads, refuses and keeps: numbers of frames."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from mcp_codec import Codec
from tests.support.mutants import Mutants
from tests.support.oracle import Oracle, corrected_schema
from tests.support.session import REVISIONS

from .harness import DATA, Row, stock
from .harness.frames import Frame, traffic
from .harness.peers import OFFICIAL, OURS, STOCK, STRUCTS, official, succeeds

UNKNOWN_KEY = "com.example/depth"


def run() -> Iterator[Row]:
    if DATA is None:
        yield Row("left out: the schemas need REVGEN_DATA")
        return
    oracles = {revision: Oracle(DATA, revision) for revision in REVISIONS}
    mutants = Mutants([corrected_schema(DATA, revision) for revision in REVISIONS])
    totals: Counter[str] = Counter()
    counts: dict[str, Counter[str]] = {"read": Counter(), "accepted": Counter(), "lost": Counter()}

    def count(what: str, verdicts: dict[str, bool]) -> None:
        totals[what] += 1
        for peer, verdict in verdicts.items():
            counts[what][peer] += verdict

    for frame in traffic():
        readers, plain = _readers(frame), json.loads(frame.data)
        verdicts = {peer: _accepts(read, plain) for peer, read in readers.items()}
        count("read", verdicts)
        part = "result" if "result" in plain else "params"
        if not all(verdicts.values()) or part not in plain:
            continue
        # Only the payload is edited, since the stock classes are not given a response's envelope to check.
        for mutant in (plain | {part: each} for each in mutants.of(plain[part], 4)):
            if not oracles[frame.revision].valid(mutant, frame.sender, frame.method):
                count("accepted", {peer: _accepts(read, mutant) for peer, read in readers.items()})
        data = json.dumps(plain | {part: plain[part] | {UNKNOWN_KEY: 1}}).encode()
        count("lost", {peer: UNKNOWN_KEY not in _written(read(data)) for peer, read in readers.items()})
    yield Row(f"of {totals['read']:,} valid frames, it reads", counts["read"], unit="frames")
    yield Row(f"of {totals['accepted']:,} invalid mutants, it accepts", counts["accepted"], unit="frames")
    yield Row(f"of {totals['lost']:,} frames with an unknown key, it loses the key of", counts["lost"], unit="frames")


def _readers(frame: Frame) -> dict[str, stock.Reading]:
    def ours(strict: bool) -> stock.Reading:
        return lambda data: Codec(frame.revision, strict).decode(data, frame.sender, frame.pending)

    return {
        OURS: ours(strict=False),
        "with `strict`": ours(strict=True),
        OFFICIAL: lambda data: official(frame._replace(data=data))(),
        STOCK: stock.parsed_models(frame),
        STRUCTS: stock.structs(frame),
    }


def _accepts(read: Callable[[bytes], Any], plain: Any) -> bool:
    return succeeds(lambda: read(json.dumps(plain).encode()))


def _written(value: Any) -> str:
    return msgspec.json.encode(value).decode() if isinstance(value, msgspec.Struct) else value.model_dump_json()
