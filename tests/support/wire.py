"""Short ways to build MCP frames, run them through `mcp_codec` and compare the outcome."""

import json

import pytest

from mcp_codec import Codec, ProtocolError

from .mutants import ABSENT, edited, places, pointer
from .session import REVISIONS, pending

*OLDER, NEWEST = REVISIONS
META = {"io.modelcontextprotocol/protocolVersion": NEWEST, "io.modelcontextprotocol/clientCapabilities": {}}
SUBSCRIBED = {"_meta": {"io.modelcontextprotocol/subscriptionId": 7}}
TOOL = {"name": "tide", "inputSchema": {"type": "object"}}
TASK = {"taskId": "t", "status": "working", "createdAt": "then", "lastUpdatedAt": "now", "ttl": None}
COMPLETE = {"resultType": "complete"}
CACHED = COMPLETE | {"ttlMs": 0, "cacheScope": "private"}


def request(method, params=ABSENT):
    return notification(method, params) | {"id": 7}


def notification(method, params=ABSENT):
    return {"jsonrpc": "2.0", "method": method} | ({} if params is ABSENT else {"params": params})


def response(result):
    return {"jsonrpc": "2.0", "id": 7, "result": result}


def failure(**members):
    return {"jsonrpc": "2.0", "error": {"code": -32700, "message": "no luck"}} | members


class Wire:
    """A codec that takes and gives plain frames by way of bytes, and keeps the drops of its last call."""

    def __init__(self, revision, **options):
        self.drops = []
        self.codec = Codec(revision, on_drop=self.drops.append, **options)

    @property
    def dropped(self):
        return {drop.pointer: drop.value for drop in self.drops}

    def decode(self, frame, method=None, sender=None):
        self.drops.clear()
        return self.codec.decode(json.dumps(frame).encode(), sender=sender, pending=pending(frame, method))

    def accepts(self, frame, method=None, sender=None):
        try:
            self.decode(frame, method, sender)
        except ProtocolError:
            return False
        return True

    def refusal(self, frame, method=None, sender=None):
        with pytest.raises(ProtocolError) as caught:
            self.decode(frame, method, sender)
        return caught.value

    def encode(self, message):
        self.drops.clear()
        return json.loads(self.codec.encode(message))

    def encode_refusal(self, message):
        with pytest.raises(ProtocolError):
            self.codec.dump(message)
        with pytest.raises(ProtocolError) as caught:
            self.codec.encode(message)
        return caught.value

    def assert_round_trip(self, frame, method=None, sender=None):
        """`dump` and `encode` both give `frame` less what decoding reported. Returns the decoded message."""
        message = self.decode(frame, method, sender)
        expected = without(frame, self.drops)
        assert_same(self.codec.dump(message), expected)
        assert_same(self.encode(message), expected)
        return message


def without(frame, drops):
    """`frame` less `drops`, each of which must hold what its pointer names."""
    spots = {pointer(path): (path, value) for path, value in places(frame)} if drops else {}
    for drop in drops:
        path, value = spots[drop.pointer]
        assert_same(drop.value, value)
        frame = edited(frame, path, ABSENT)
    return frame


def assert_same(actual, expected):
    """Equal as JSON, where `1` is not `true` and never becomes `1.0`. An integer field may turn `5.0` into `5`."""
    assert actual == expected
    kinds = {path: type(value) for path, value in places(actual)}
    for path, value in places(expected):
        assert kinds[path] is type(value) or (type(value), kinds[path]) == (float, int), (path, actual)
