"""Reading the user's files, and naming places in them."""

import difflib
import glob
import hashlib
import io
import json
import os
import re
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from typing import TypeAlias

from .errors import RevgenError

MAX_BYTES = 32 * 2**20
MODULE_SUFFIXES = (".py", ".pxd")
SCHEMA_SUFFIXES = (".json", ".yaml", ".yml")

FindSchemas: TypeAlias = Callable[[Path], list[Path] | None]
"""Lists the schema files of a folder or a glob. It returns None for the path of a single file."""


def read_bytes(path: Path, fix: str = "check the path") -> bytes:
    """Read at most one byte more than `MAX_BYTES`, so that `check_size` can reject the file."""
    try:
        with path.open("rb") as stream:
            return stream.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise RevgenError(str(path), "", f"cannot be read: {getattr(error, 'strerror', error)}", fix) from None


def check_size(data: bytes, label: str) -> bytes:
    if len(data) > MAX_BYTES:
        raise RevgenError(label, "", f"is larger than the limit of {MAX_BYTES // 2**20} MiB", "split it into files")
    return data


def read_text(path: Path, fix: str = "check the path") -> str:
    return decode_text(read_bytes(path, fix), str(path))


def decode_text(data: bytes, label: str) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(check_size(data, label)), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise RevgenError(label, "", f"is not UTF-8, at byte {error.start}", "save it as UTF-8") from None


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def content_hash(root: object) -> str:
    """Hash a JSON value, so that a file's line ends, indentation and encoding make no difference."""
    return digest(json.dumps(root).encode())


def pointer_to(parts: Iterable[object]) -> str:
    return "".join("/" + str(part).replace("~", "~0").replace("/", "~1") for part in parts)


def shorten(text: str, most: int = 200) -> str:
    return text if len(text) <= most else f"{text[: most // 2]} ... {text[-most // 2 :]}"


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """Return the advice to give for a name that is not one of `choices`."""
    known = list(choices)
    if not known:
        return "remove it"
    close = difflib.get_close_matches(wrong, known, n=1)
    return f"did you mean {close[0]!r}?" if close else f"use one of: {shorten(', '.join(known), 400)}"


def cache_folder(config_file: Path, *, create: bool = False) -> Path:
    """Return `.revgen/`, beside the config. Git ignores it, and it can be deleted at any time."""
    folder = config_file.parent / ".revgen"
    if create:
        folder.mkdir(exist_ok=True)
        (folder / ".gitignore").write_text("*\n")
    return folder


def module_files(path: Path) -> dict[str, Path]:
    """The files that one entry of the config's `modules` stands for, by their paths in the package."""
    if not path.is_dir():
        declarations = [each for each in [path.with_suffix(".pxd")] if each.is_file()]
        return {each.name: each for each in (path, *declarations)}
    found = sorted(each for suffix in MODULE_SUFFIXES for each in path.rglob(f"[!.]*{suffix}"))
    return {each.relative_to(path).as_posix(): each for each in found}


def find_schemas(path: Path) -> list[Path] | None:
    """The `FindSchemas` of the working tree."""
    if path.is_dir():
        found = [each for each in path.iterdir() if not each.name.startswith(".")]
    elif (folder := folder_of_glob(path)) != path:
        found = [folder / name for name in glob.glob(str(path.relative_to(folder)), root_dir=folder, recursive=True)]
    else:
        return None
    return sorted(each for each in found if each.suffix.lower() in SCHEMA_SUFFIXES and each.is_file())


def folder_of_glob(path: Path) -> Path:
    """Return the part of a path before its first wildcard. A `[` in the name of something that exists is none."""
    return next(each for each in (path, *path.parents) if not _has_wildcard(each))


def _has_wildcard(path: Path) -> bool:
    return any(glob.escape(each.name) != each.name and not os.path.exists(each) for each in (path, *path.parents))


def schema_stem(file: str) -> str:
    """`schemas/order.schema.json` is `order`."""
    return re.sub(r"(?i)(?<=.)([.\-_]schema)?(\.json|\.ya?ml)$", "", file.rpartition("/")[2])


def own_folder(name: str) -> Path:
    """Where `templates` or `runtime` is installed. An editable install does not keep them beside this file."""
    return Path(str(import_module(f"revgen.{name}").__file__)).parent
