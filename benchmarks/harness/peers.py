"""The same work done by us and by each peer."""

import functools
import importlib
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import mcp_types
from mcp_types import methods
from pydantic_core import from_json

from . import DATA
from .frames import Frame, codec_for

Work = Callable[[], Any]
OURS, OFFICIAL, STOCK, FLOOR = "mcp_codec", "mcp-types", "stock models", "JSON alone"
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


def stock_command(schema: Path, output: Path) -> list[str]:
    options = [
        "--input-file-type",
        "jsonschema",
        "--output-model-type",
        "pydantic_v2.BaseModel",
        "--formatters",
        "black",
    ]
    return [
        sys.executable,
        "-Wignore",
        "-m",
        "datamodel_code_generator",
        f"--input={schema}",
        f"--output={output}",
        *options,
    ]


@functools.cache
def _stock_models(revision: str) -> ModuleType:
    assert DATA
    name = "stock_" + revision.replace("-", "_")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            stock_command(DATA / "schemas/mcp" / revision / "schema.json", Path(folder, f"{name}.py")), check=True
        )
        sys.path.insert(0, folder)
        try:
            return importlib.import_module(name)
        finally:
            sys.path.remove(folder)


def stock(frame: Frame) -> Work:
    """One validation, by the class that fits the frame. Our decoder names that class, outside the timing."""
    message, models, data = frame.decode(), _stock_models(frame.revision), frame.data
    if hasattr(message, "result"):
        result = getattr(models, type(message.result).__name__, models.Result).model_validate
        return lambda: result(from_json(data)["result"])
    whole = (getattr(models, type(message).__name__, None) or models.JSONRPCError).model_validate
    return lambda: whole(from_json(data))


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


def decoders(frames: Sequence[Frame]) -> tuple[dict[str, Work], int]:
    """Each contender's pass over those of `frames` that all the peers accept, and how many those are."""
    makers = {OURS: ours, OFFICIAL: official, **({STOCK: stock} if DATA else {}), FLOOR: floor}
    rows = [{name: make(frame) for name, make in makers.items()} for frame in frames]
    rows = [row for row in rows if all(succeeds(row[name]) for name in (OFFICIAL, STOCK) if name in row)]
    return {name: all_of(row[name] for row in rows) for name in makers}, len(rows)
