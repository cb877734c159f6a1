"""The MCP frames that are timed."""

import functools
import json
from typing import Any, NamedTuple

from mcp_codec import Codec
from tests.support.session import REQUEST_META, REVISIONS, TEXT, pending, session, tool

from . import DATA

codec_for = functools.cache(Codec)


class Frame(NamedTuple):
    revision: str
    sender: str
    method: str
    data: bytes
    pending: dict[Any, str]

    @classmethod
    def of(cls, revision: str, sender: str, method: str, frame: object) -> "Frame":
        data = json.dumps(frame, ensure_ascii=False, separators=(",", ":")).encode()
        return cls(revision, sender, method, data, pending(frame, method))

    def decode(self) -> Any:
        return codec_for(self.revision).decode(self.data, sender=self.sender, pending=self.pending)


def traffic() -> list[Frame]:
    """The valid frames of the recorded traffic, or else our own. Batches are left out, as no peer reads them."""
    if DATA:
        files = sorted((DATA / "mcp-traffic").glob("*.jsonl"))
        records = [json.loads(line) for file in files for line in file.read_bytes().split(b"\n") if line]
    else:
        records = [record for revision in REVISIONS for record in session(revision)]
    single = [record for record in records if record["valid"] and isinstance(record["frame"], dict)]
    return [Frame.of(record["revision"], record["sender"], record["method"], record["frame"]) for record in single]


def request(method: str, params: object, revision: str = "2025-11-25") -> Frame:
    return Frame.of(revision, "client", method, {"jsonrpc": "2.0", "id": 7, "method": method, "params": params})


def response(method: str, result: object) -> Frame:
    return Frame.of("2025-11-25", "server", method, {"jsonrpc": "2.0", "id": 7, "result": result})


def large(share: float = 1) -> dict[str, Frame]:
    """Large frames by name, each at `share` of the size that its name gives."""
    numbers = [n if n % 2 else n / 4 for n in range(round(1_000_000 * share))]
    blob = {"uri": "tide://chart", "blob": "AAAA" * round(2_500_000 * share)}
    # Whole numbers, as the uncorrected schema that the peers follow allows no others here.
    capabilities = {"extensions": {"com.example/grid": {"depths": list(range(len(numbers)))}}}
    meta = REQUEST_META | {"io.modelcontextprotocol/clientCapabilities": capabilities}
    return {
        "1,000 tools": response("tools/list", {"tools": [tool(n) for n in range(round(1000 * share))]}),
        "10,000 content blocks": response("tools/call", {"content": [TEXT] * round(10_000 * share)}),
        "a 10 MB blob": response("resources/read", {"contents": [blob]}),
        "1M numbers in arguments": request("tools/call", {"name": "plot", "arguments": {"depths": numbers}}),
        "1M numbers in capabilities": request("tools/list", {"_meta": meta}, REVISIONS[-1]),
    }
