"""Structured tools: from a returned value to the response's bytes, and from a call's arguments to Python values.

The peer is the path of a result through the `mcp` server: `convert_result`, the runner's dump and its sieve for the
revision, and the stdio transport's dump. For arguments it is that server's `validate_arguments`.
"""

import datetime as dt
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NotRequired

from mcp.server.mcpserver.utilities.func_metadata import func_metadata
from mcp_types import JSONRPCResponse
from mcp_types.methods import serialize_server_result
from pydantic import BaseModel
from typing_extensions import TypedDict

from mcp_codec import Codec, Response, tables
from mcp_codec.structured import ToolInput, ToolOutput

from .harness import Row, at_least, race

REVISION = tables.REVISIONS[-1]


class Weather(TypedDict):
    city: str
    celsius: float
    wind: NotRequired[float]


@dataclass
class Hit:
    id: int
    title: str
    score: float
    tags: list[str]


class Line(BaseModel):
    sku: str
    count: int
    price: float
    note: str | None = None


class Order(BaseModel):
    id: int
    placed: dt.date
    lines: list[Line]


def order(lines: int) -> Order:
    return Order(
        id=1, placed=dt.date(2026, 1, 2), lines=[Line(sku=f"sku-{n}", count=n, price=n / 4) for n in range(lines)]
    )


CASES: dict[str, tuple[Any, Any]] = {
    "an integer": (int, 42),
    "a TypedDict": (Weather, {"city": "Oslo", "celsius": -3.5}),
    "a model of 10 lines": (Order, order(10)),
    "a model of 1,000 lines": (Order, order(1000)),
    "a list of 100 dataclasses": (list[Hit], [Hit(n, f"Page {n}", 1 / (n + 1), ["a", "b"]) for n in range(100)]),
    "an untyped dict of 100 rows": (dict[str, Any], {f"row{n}": {"id": n, "tags": ["a"]} for n in range(100)}),
}


def contenders(return_type: Any, value: Any) -> dict[str, Callable[[], bytes]]:
    def tool() -> Any:
        return value

    tool.__annotations__["return"] = return_type
    output, codec, metadata = ToolOutput(return_type), Codec(REVISION), func_metadata(tool)

    def ours() -> bytes:
        return codec.encode(Response(id=1, result=output.result(value)))

    def sdk() -> bytes:
        dumped = metadata.convert_result(value).model_dump(by_alias=True, mode="json", exclude_none=True)
        response = JSONRPCResponse(jsonrpc="2.0", id=1, result=serialize_server_result("tools/call", REVISION, dumped))
        return response.model_dump_json(by_alias=True, exclude_unset=True).encode()

    first, second = (json.loads(work())["result"]["structuredContent"] for work in (ours, sdk))
    if first != second:
        raise AssertionError(f"the contenders disagree on {return_type}")
    return {"mcp_codec": ours, "mcp": sdk}


class Sum(BaseModel):
    terms: "list[Sum | Product | int]"
    offset: int = 0


class Product(BaseModel):
    terms: "list[Sum | Product | int]"
    factor: int = 1


def formula(depth: int, nodes: int = 1000) -> dict[str, Any]:
    """A `Sum` at each level, which holds the next level and some `Product`s."""
    term: Any = 1
    for level in range(depth):
        products = [{"terms": [level, n], "factor": 2} for n in range(nodes // depth - 1)]
        term = {"terms": [term, *products], "offset": level}
    return {"term": term}


def evaluate(term: Sum | Product) -> None: ...
def search(text: str, limit: int = 10, since: dt.date | None = None) -> None: ...
def place(order: Order, is_urgent: bool = False) -> None: ...


CALLS: dict[str, tuple[Callable[..., None], dict[str, Any]]] = {
    "arguments: three scalars": (search, {"text": "tides", "limit": 5, "since": "2026-01-02"}),
    "arguments: a model of 1,000 lines": (place, {"order": order(1000).model_dump(mode="json")}),
}


def readers(function: Callable[..., None], raw: dict[str, Any]) -> dict[str, Callable[[], dict[str, Any]]]:
    ours, sdk = ToolInput(function).arguments, func_metadata(function).validate_arguments
    if ours(raw) != sdk(raw):
        raise AssertionError(f"the contenders disagree on {function.__name__}")
    return {"mcp_codec": lambda: ours(raw), "mcp": lambda: sdk(raw)}


def run() -> Iterator[Row]:
    for name, case in CASES.items():
        costs = race(contenders(*case))
        yield Row(name, costs, at_least(1, "mcp", costs))
    for name, call in CALLS.items():
        yield Row(name, race(readers(*call)))
    # The peer has no column here: its time doubles with each level.
    read = ToolInput(evaluate).arguments
    depths = {f"depth {depth}": partial(read, formula(depth)) for depth in (10, 90)}
    yield Row("arguments: 1,000 nodes of an untagged recursive union", race(depths))
