"""The TOML files that users keep: the config and diff baselines."""

import json
import tomllib
from typing import Any

from .errors import RevgenError
from .files import shorten


def parse_toml(text: str, label: str, newest_format: int) -> dict[str, Any]:
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise RevgenError(label, "", f"is not valid TOML: {shorten(str(error))}", "correct the syntax") from None
    version = data.get("format")
    if isinstance(version, int) and version > newest_format:
        raise RevgenError(label, "/format", f"is newer than format {newest_format}, which this reads", "upgrade revgen")
    return data


def toml_string(text: str) -> str:
    quoted = json.dumps(text.encode(errors="replace").decode(), ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in quoted)
