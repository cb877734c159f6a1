"""Other protocols: bytes to a checked model and back, CPU time."""

import importlib
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jsonschema.validators import validator_for
from pydantic_core import from_json, to_json

from .harness import DATA, ROOT, Row, race, race_commands
from .harness.peers import FLOOR
from .harness.schemas import REVGEN


def _notebook(count: int) -> dict[str, Any]:
    output = {"output_type": "stream", "name": "stdout", "text": ["6.1\n"]}
    cell = {"cell_type": "code", "metadata": {}, "source": ["print(tide)"], "outputs": [output], "execution_count": 1}
    cells = [cell | {"id": f"c{n}"} for n in range(count)]
    return {"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": cells}


def _prompt(count: int) -> dict[str, Any]:
    params = {"sessionId": "s", "prompt": [{"type": "text", "text": "When is high water?"}] * count}
    return {"jsonrpc": "2.0", "id": 7, "method": "session/prompt", "params": params}


def _breakpoints(count: int) -> dict[str, Any]:
    arguments = {"source": {"path": "tide.py"}, "breakpoints": [{"line": n + 1} for n in range(count)]}
    return {"seq": 7, "type": "request", "command": "setBreakpoints", "arguments": arguments}


# The example's folder: its revision, the frame's schema, what is counted, and the frame.
EXAMPLES = {
    "acp": ("1.21.0", {"properties": {"params": {"$ref": "#/$defs/PromptRequest"}}}, "blocks", _prompt),
    "dap": ("1.71.0", {"$ref": "#/definitions/SetBreakpointsRequest"}, "breakpoints", _breakpoints),
    "nbformat": ("4.5", {"$ref": "#"}, "cells", _notebook),
}


def run() -> Iterator[Row]:
    if DATA is None:
        yield Row("left out: the schemas need REVGEN_DATA")
        return
    with tempfile.TemporaryDirectory() as folder:
        for name, (revision, part, counted, frame) in EXAMPLES.items():
            config = shutil.copytree(ROOT / "examples" / name, Path(folder, name)) / "revgen.toml"
            command = ["env", f"REVGEN_MIRROR={DATA / 'schemas'}", str(REVGEN), "generate", "-c", str(config)]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            sys.path.append(str(config.parent / "generated"))
            package = importlib.import_module(tomllib.loads(config.read_text("utf-8"))["package"])
            codec = package.Codec(revision)
            schema = json.loads((DATA / "schemas" / name / revision / "schema.json").read_bytes())
            validator = validator_for(schema)(schema).evolve(schema=part)
            for count in (1, 1000):
                yield from _rows(f"{name}, {counted}: {count:,}", codec, validator, frame(count))
                yield from _bridging(f"{name}, {counted}: {count:,}", package, revision, to_json(frame(count)))
            lines = config.with_name("transcript.jsonl")
            lines.write_bytes(b"".join(to_json(frame(1) | _numbered(name, n)) + b"\n" for n in range(10_000)))
            usage = race_commands({"check": [REVGEN, "check", "-c", config, "--revision", revision, lines]}, rounds=3)
            yield Row(f"check {name}, 10,000 lines: whole process", {"generated": usage["check"].cpu})


def _numbered(name: str, number: int) -> dict[str, int]:
    return {"id": number} if name == "acp" else {}


def _bridging(subject: str, package: Any, revision: str, data: bytes) -> Iterator[Row]:
    revisions = package.tables.REVISIONS
    older = revisions[revisions.index(revision) - 1]
    decode, encode = package.Codec(revision).decode, package.Codec(older).encode
    translating = {
        "generated": lambda: package.translate(data, revision, older).data,
        "decode + encode": lambda: encode(decode(data)),
    }
    yield Row(f"translate {subject}", race(translating))
    if hasattr(package, "Connection"):
        connection = package.Connection("agent", revision)

        def receive() -> None:
            connection.receive(data)
            connection.pending["client"].clear()

        yield Row(f"Connection {subject}", race({"generated": receive}))


def _rows(subject: str, codec: Any, validator: Any, plain: object) -> Iterator[Row]:
    data = to_json(plain)
    message = codec.decode(data)
    decoding = {
        "generated": lambda: codec.decode(data),
        "jsonschema": lambda: validator.validate(from_json(data)),
        FLOOR: lambda: from_json(data),
    }
    yield Row(f"decode {subject}", race(decoding, rounds=5))
    yield Row(f"encode {subject}", race({"generated": lambda: codec.encode(message), FLOOR: lambda: to_json(plain)}))
