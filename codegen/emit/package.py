"""Gathering the emitters' files into one package."""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from ..config import Config
from ..errors import RevgenError
from ..files import MODULE_SUFFIXES, decode_text, module_files, own_folder
from ..model.extension import Extension
from ..model.merged import Model
from ..progress import Progress
from . import codecs, entry, extensions, hooks, tables
from .formatting import format_long_lines, format_source
from .models import per_revision, version_free
from .requirements import requirements
from .text import render_template

_EMITTERS = (
    ("the version-free types", version_free, format_long_lines),
    ("the codecs", codecs, format_long_lines),
    ("the tables", tables, format_long_lines),
    ("the entry points", entry, format_source),
    ("the hooks", hooks, format_source),
)


def emit(
    model: Model,
    config: Config,
    read: Callable[[Path], bytes],
    progress: Progress,
    added: Sequence[Extension] = (),
    *,
    formatted: bool = True,
) -> dict[str, str]:
    """Each file's text, by its path in the package."""
    rendered = per_revision.render(model, config, progress)

    def laid_out(files: dict[str, str], lay_out: Callable[[str], str]) -> dict[str, str]:
        return {name: lay_out(text) if formatted and name.endswith(".py") else text for name, text in files.items()}

    for subject, emitter, lay_out in _EMITTERS:
        progress.step(f"Generating {subject}")
        rendered |= laid_out(emitter.render(model, config), lay_out)
    rendered |= laid_out(extensions.render(added, config), format_source)
    runtime = own_folder("runtime")
    files = {
        f"_runtime/{path.relative_to(runtime).as_posix()}": path.read_text(encoding="utf-8")
        for path in (*runtime.rglob("*.py"), *runtime.rglob("*.pxd"))
    }
    taken = set(map(_top_module, (*rendered, *files)))
    files |= _modules(config, taken, read)
    files |= rendered
    return dict(sorted(files.items())) | {"py.typed": ""}


def project_file(model: Model, config: Config, *, compiled: bool = False) -> str:
    """`pyproject.toml`."""
    return render_template(
        "pyproject.toml.jinja",
        name=re.sub("[_.]", "-", config.package).strip("-"),
        package=config.package,
        version=config.version,
        dependencies=json.dumps(requirements(model, config), ensure_ascii=False),
        compiled=compiled,
    )


def compiling_project(model: Model, config: Config) -> dict[str, str]:
    """The files that, beside the package, make a project whose build compiles it."""
    return {
        "pyproject.toml": project_file(model, config, compiled=True),
        "setup.py": render_template("setup.py.jinja", folder=config.package.replace(".", "/")),
    }


def _modules(config: Config, taken: set[str], read: Callable[[Path], bytes]) -> dict[str, str]:
    """The text of each hand-written module, by its path in the package."""
    modules = {}
    for index, listed in enumerate(config.modules):
        place = str(config.file), f"/modules/{index}"
        found = module_files(config.file.parent / listed)
        for name, path in found.items():
            parts = name.removesuffix(path.suffix).split("/")
            if path.suffix not in MODULE_SUFFIXES or not all(part.isidentifier() for part in parts):
                mend = "name a file such as helpers.py, or a folder of such files"
                raise RevgenError(*place, f"{name!r} is not a Python module", mend)
            if _top_module(name) in taken:
                raise RevgenError(*place, f"the package has a module {_top_module(name)!r} already", "rename the file")
            modules[name] = decode_text(read(path), str(path))
        taken |= set(map(_top_module, found))
    hooks.check(config, modules)
    return modules


def _top_module(path: str) -> str:
    return path.partition("/")[0].partition(".")[0].lower()
