"""Start-up: a fresh process imports the package and decodes one `initialize` request."""

import sys
from collections.abc import Iterator

from mcp_codec import COMPILED

from .harness import Row, Target, at_least, race_commands
from .harness.frames import traffic
from .harness.peers import OFFICIAL, OURS


def run() -> Iterator[Row]:
    revision, _, _, data, _ = next(f for f in traffic() if (f.method, f.sender) == ("initialize", "client"))
    programs = {
        OURS: f"from mcp_codec import Codec; Codec({revision!r}).decode({data!r}, sender='client').params.client_info",
        OFFICIAL: (
            "from mcp_types import jsonrpc_message_adapter, methods\n"
            f"message = jsonrpc_message_adapter.validate_json({data!r}, by_name=False)\n"
            f"methods.parse_client_request(message.method, {revision!r}, message.params).params.client_info"
        ),
        "one pydantic class": "from pydantic import BaseModel\nclass Peer(BaseModel): name: str\nPeer(name='')",
        "Python alone": "",
    }
    used = race_commands({name: [sys.executable, "-c", code] for name, code in programs.items()}, rounds=11)
    cpu = {name: usage.cpu for name, usage in used.items()}
    yield Row("CPU time", cpu, at_least(3, OFFICIAL, cpu))
    peak = {name: usage.peak_bytes for name, usage in used.items()}
    share = 0.75 if COMPILED else 0.7
    target = Target(f"at most {share:.0%} of {OFFICIAL}", peak[OURS] <= share * peak[OFFICIAL])
    yield Row("peak memory", peak, target, "bytes")
