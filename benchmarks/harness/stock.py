"""The classes that `datamodel-codegen` generates with default options: pydantic models, and msgspec Structs."""

import functools
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec
from pydantic import create_model
from pydantic_core import from_json

from tests.support.importing import import_from

from . import DATA
from .frames import Frame

PYDANTIC, MSGSPEC = "pydantic_v2.BaseModel", "msgspec.Struct"
Reading = Callable[[bytes], Any]


def stock_command(schema: Path, output: Path, kind: str = PYDANTIC) -> list[str]:
    options = ["--input-file-type=jsonschema", f"--output-model-type={kind}", "--formatters=black"]
    return [
        sys.executable,
        "-Wignore",
        "-m",
        "datamodel_code_generator",
        f"--input={schema}",
        f"--output={output}",
        *options,
    ]


def import_stock(schema: Path, output: Path, kind: str = PYDANTIC) -> ModuleType:
    """`output` is a module, or a folder for a schema of several files."""
    subprocess.run(stock_command(schema, output, kind), check=True)
    return import_from(output.parent, output.stem)


@functools.cache
def _module(revision: str, kind: str) -> ModuleType:
    assert DATA
    name = f"stock_{kind.partition('.')[0]}_{revision.replace('-', '_')}"
    with tempfile.TemporaryDirectory() as folder:
        return import_stock(DATA / "schemas/mcp" / revision / "schema.json", Path(folder, f"{name}.py"), kind)


def _class_for(frame: Frame, kind: str) -> tuple[Any, bool]:
    """The class that fits a frame, and whether it is that of its result. Our decoder names it, outside the timing."""
    message, module = frame.decode(), _module(frame.revision, kind)
    if hasattr(message, "result"):
        return getattr(module, type(message.result).__name__, module.Result), True
    return getattr(module, type(message).__name__, None) or getattr(
        module, "JSONRPCError", None
    ) or module.JSONRPCErrorResponse, False


def parsed_models(frame: Frame) -> Reading:
    cls, is_result = _class_for(frame, PYDANTIC)
    validate = cls.model_validate
    return (lambda data: validate(from_json(data)["result"])) if is_result else lambda data: validate(from_json(data))


def json_models(frame: Frame) -> Reading:
    return _model_of_frame(*_class_for(frame, PYDANTIC)).model_validate_json


@functools.cache
def _model_of_frame(cls: Any, is_result: bool) -> Any:
    return create_model("Response", result=cls) if is_result else cls


def structs(frame: Frame) -> Reading:
    return _decoder_of_frame(*_class_for(frame, MSGSPEC))


@functools.cache
def _decoder_of_frame(cls: Any, is_result: bool) -> Reading:
    try:
        return msgspec.json.Decoder(msgspec.defstruct("Response", [("result", cls)]) if is_result else cls).decode
    except TypeError as error:  # msgspec cannot read an untagged union of Structs, nor a recursive alias.
        reason = str(error)

    def refuse(data: bytes) -> Any:
        raise ValueError(reason)

    return refuse
