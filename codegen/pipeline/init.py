"""Writing a first `revgen.toml`."""

import os
from functools import partial
from pathlib import Path

from ..config import VersionField
from ..emit.text import render_template
from ..errors import RevgenError
from ..load import parse_config
from ..lower.version_fields import find_version_fields
from ..toml import toml_string
from .mends import Mend, survey


def write_config(path: Path, package: str, files: list[tuple[str, Path]], output: str | None = None) -> list[Mend]:
    """Write the config, and return what its schemas need. `files` and `output` are relative to the current folder."""
    if output is None:
        top = package.partition(".")[0]
        folders = [folder for folder in ("src", ".") if "." in package and os.path.isdir(path.parent / folder / top)]
        output = os.path.join(path.parent, [*folders, "generated"][0])
    render = partial(
        render_template,
        "revgen.toml.jinja",
        package=toml_string(package),
        output=_relative(output, path),
        revisions=[(toml_string(name), _relative(file, path)) for name, file in files],
    )
    found = survey(parse_config(render(version_fields=[]), path))
    text = render(version_fields=[_toml_values(each) for each in find_version_fields(found.sources)])
    try:
        os.makedirs(os.path.abspath(path.parent), exist_ok=True)
        with path.open("x", encoding="utf-8") as stream:
            stream.write(text)
    except FileExistsError:
        raise RevgenError(str(path), "", "exists already", "edit it, or name another file with -c") from None
    except OSError as error:
        raise RevgenError(str(path), "", f"cannot be written: {error.strerror}", "check the folder") from None
    return found.mends


def _toml_values(entry: VersionField) -> dict[str, str]:
    values = entry.model_dump(exclude_none=True)
    return {key: toml_string(value) if isinstance(value, str) else str(value) for key, value in values.items()}


def _relative(target: Path | str, config_file: Path) -> str:
    return toml_string(Path(os.path.relpath(target or ".", config_file.parent)).as_posix())
