"""A git-ignored record of the last run: while every file in it is unchanged, another run would change nothing."""

import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..files import cache_folder, module_files, own_folder


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest_on_disk(path: Path) -> str | None:
    """Of a file's bytes, or of the names of the modules in a folder."""
    try:
        return digest(json.dumps(list(module_files(path))).encode() if path.is_dir() else path.read_bytes())
    except OSError:
        return None


def generator_digest() -> str:
    roots = (Path(__file__).parent.parent, own_folder("templates"), own_folder("runtime"))
    paths = sorted({path for root in roots for suffix in ("py", "jinja") for path in root.rglob(f"*.{suffix}")})
    versions = [version(name) for name in ("revgen", "black", "datamodel-code-generator", "jinja2", "pydantic")]
    return digest(json.dumps([versions, [digest_on_disk(path) for path in paths]]).encode())


def is_current(config_file: Path) -> bool:
    stamp = _read(config_file)
    return (
        bool(stamp)
        and all(digest_on_disk(Path(path)) == known for path, known in stamp["files"].items())
        and stamp["generator"] == generator_digest()
    )


def last_package(config_file: Path, output: Path) -> str | None:
    """The package that this config last wrote to `output`."""
    stamp = _read(config_file)
    return str(stamp["package"]) if stamp and stamp["output"] == str(output) else None


def write(config_file: Path, output: Path, package: str, generator: str, files: Mapping[Path, str | None]) -> None:
    stamp = {
        "config": _place(config_file),
        "output": str(output),
        "package": package,
        "generator": generator,
        "files": {str(path.absolute()): known for path, known in files.items()},
    }
    with suppress(OSError):  # Without it the next run only takes longer.
        cache_folder(config_file, create=True)
        _path(config_file).write_text(json.dumps(stamp))


def _place(config_file: Path) -> str:
    return os.path.join(os.path.realpath(config_file.parent), config_file.name)


def _path(config_file: Path) -> Path:
    return cache_folder(config_file) / f"{config_file.name}.stamp"


def _read(config_file: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        match json.loads(_path(config_file).read_bytes()):
            # A stamp that was copied along with its folder speaks of other files.
            case {"config": place, "output": _, "package": _, "generator": _, "files": dict()} as stamp:
                return dict(stamp) if place == _place(config_file) else {}
    return {}
