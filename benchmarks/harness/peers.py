"""The same work done by us and by each peer."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import mcp_types
from mcp_types import methods
from pydantic_core import from_json

from . import DATA, race, stock
from .frames import Frame, codec_for

Work = Callable[[], Any]
OURS, OFFICIAL, STOCK, STRUCTS, FLOOR = "mcp_codec", "mcp-types", "stock pydantic", "stock msgspec", "JSON alone"
_STOCK_FROM_JSON = "model_validate_json"
OFFICIAL_METHODS = {*methods.MONOLITH_REQUESTS, *methods.MONOLITH_NOTIFICATIONS}
_KINDS = {
    mcp_types.JSONRPCRequest: "request",
    mcp_types.JSONRPCNotification: "notification",
    mcp_types.JSONRPCResponse: "result",
}
_PARSERS = {
    sender: {kind: getattr(methods, f"parse_{sender}_{word}") for kind, word in _KINDS.items()}
    for sender in ("client", "server")
}


def ours(frame: Frame) -> Work:
    decode, (_, sender, _, data, pending) = codec_for(frame.revision).decode, frame
    return lambda: decode(data, sender=sender, pending=pending)


def floor(frame: Frame) -> Work:
    data = frame.data
    return lambda: from_json(data)


def official(frame: Frame) -> Work:
    revision, sender, _, data, pending = frame
    return lambda: _official_decode(data, revision, sender, pending)


def _official_decode(data: bytes, revision: str, sender: str, pending: dict[Any, str]) -> Any:
    """The envelope and then the method's own parser, as the SDK does. A method that it lacks gets the first."""
    message = mcp_types.jsonrpc_message_adapter.validate_json(data, by_name=False)
    kind = type(message)
    if kind is mcp_types.JSONRPCError:
        return message
    is_result = kind is mcp_types.JSONRPCResponse
    method, payload = (pending[message.id], message.result) if is_result else (message.method, message.params)
    return _PARSERS[sender][kind](method, revision, payload) if method in OFFICIAL_METHODS else message


def succeeds(work: Work) -> bool:
    try:
        work()
    except (ValueError, KeyError):
        return False
    return True


def all_of(works: Iterable[Work]) -> Work:
    listed = list(works)

    def run() -> None:
        for work in listed:
            work()

    return run


def _stock(make: Callable[[Frame], stock.Reading]) -> Callable[[Frame], Work]:
    def work_for(frame: Frame) -> Work:
        read, data = make(frame), frame.data
        return lambda: read(data)

    return work_for


def race_decoders(
    frames: Sequence[Frame], *, with_structs: bool = False, rounds: int = 7
) -> tuple[Mapping[str, float], list[Frame]]:
    """What each contender takes for one of the frames that they all accept, and which frames those are."""
    makers = {OURS: ours, OFFICIAL: official}
    if DATA:
        makers |= {STOCK: _stock(stock.parsed_models), _STOCK_FROM_JSON: _stock(stock.json_models)}
        makers |= {STRUCTS: _stock(stock.structs)} if with_structs else {}
    makers[FLOOR] = floor
    accepted = [frame for frame in frames if all(succeeds(make(frame)) for make in makers.values())]
    if not accepted:
        return {}, []
    costs = race({name: all_of(map(make, accepted)) for name, make in makers.items()}, per=len(accepted), rounds=rounds)
    if DATA:  # pydantic has two ways to read bytes, and gets the quicker.
        costs[STOCK] = min(costs[STOCK], costs.pop(_STOCK_FROM_JSON))
    return costs, accepted
