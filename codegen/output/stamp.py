"""A git-ignored record of the last run: while every file in it is unchanged, another run would change nothing."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..files import cache_folder, content_hash, digest, find_schemas, module_files, own_folder, read_bytes


def digest_on_disk(path: Path) -> str | None:
    """Hash a file's bytes, or the names of the schemas and modules that a folder or a glob has."""
    try:
        if (schemas := find_schemas(path.absolute())) is not None:
            return content_hash([*map(str, schemas), *module_files(path)])
        return digest(path.read_bytes())
    except OSError:
        return None


def generator_digest() -> str:
    roots = (Path(__file__).parent.parent, own_folder("templates"), own_folder("runtime"))
    paths = sorted({path for root in roots for suffix in ("py", "pxd", "jinja*") for path in root.rglob(f"*.{suffix}")})
    versions = [version(name) for name in ("revgen", "black", "datamodel-code-generator", "jinja2", "pydantic")]
    return content_hash([versions, [digest_on_disk(path) for path in paths]])


def is_current(config_file: Path) -> bool:
    stamp = _read(config_file)
    return (
        "folders" in stamp
        and all(os.path.realpath(path) == known for path, known in stamp["folders"].items())
        and all(digest_on_disk(Path(path)) == known for path, known in stamp["files"].items())
        and stamp["generator"] == generator_digest()
    )


def last_package(config_file: Path, output: Path) -> str | None:
    """The package that this config last wrote to `output`."""
    stamp = _read(config_file)
    return str(stamp["package"]) if stamp and stamp["output"] == str(output) else None


class Recorder:
    """Hashes each file of a run at the moment it is read, so that the next run notices an edit made during this one."""

    def __init__(self, config_file: Path) -> None:
        self._config_file = config_file
        self._generator = generator_digest()
        self._files = {config_file: digest_on_disk(config_file)}

    def read(self, path: Path) -> bytes:
        data = read_bytes(path)
        self._files[path] = digest(data)
        return data

    def find(self, path: Path) -> list[Path] | None:
        if (found := find_schemas(path)) is not None:
            self.add([path])
        return found

    def add(self, paths: Iterable[Path]) -> None:
        self._files |= {path: digest_on_disk(path) for path in paths}

    def write(self, output_as_given: Path, output: Path, package: str) -> None:
        """`output` is where `output_as_given` led, through any symbolic links, when the run looked."""
        folder = self._config_file.parent
        stamp = {
            "config": _real_path(self._config_file),
            "folders": {str(folder.absolute()): os.path.realpath(folder), str(output_as_given.absolute()): str(output)},
            "output": str(output),
            "package": package,
            "generator": self._generator,
            "files": {str(path.absolute()): known for path, known in self._files.items()},
        }
        with suppress(OSError):  # Without a stamp the next run only takes longer.
            cache_folder(self._config_file, create=True)
            _path(self._config_file).write_text(json.dumps(stamp))


def _real_path(config_file: Path) -> str:
    return os.path.join(os.path.realpath(config_file.parent), config_file.name)


def _path(config_file: Path) -> Path:
    return cache_folder(config_file) / f"{config_file.name}.stamp"


def _read(config_file: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        match json.loads(_path(config_file).read_bytes()):
            # A stamp that was copied along with its folder describes other files.
            case {"config": place, "output": _, "package": _, "generator": _, "files": dict()} as stamp:
                return dict(stamp) if place == _real_path(config_file) else {}
    return {}
