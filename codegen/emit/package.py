"""Gathering the emitters' files into one package."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

from ..config import Config
from ..errors import RevgenError
from ..files import decode_text, module_files, own_folder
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
    for subject, emitter, lay_out in _EMITTERS:
        progress.step(f"Generating {subject}")
        rendered |= {name: lay_out(text) if formatted else text for name, text in emitter.render(model, config).items()}
    rendered |= {
        name: format_source(text) if formatted else text for name, text in extensions.render(added, config).items()
    }
    runtime = own_folder("runtime")
    files = {
        f"_runtime/{path.relative_to(runtime).as_posix()}": path.read_text(encoding="utf-8")
        for path in runtime.rglob("*.py")
    }
    taken = set(map(_top_module, (*rendered, *files)))
    files |= _modules(config, taken, read)
    files |= rendered
    return dict(sorted(files.items())) | {"py.typed": ""}


def project_file(model: Model, config: Config) -> str | None:
    """`pyproject.toml`, unless the package is a part of the user's own."""
    if "." in config.package:
        return None
    name = config.package.replace("_", "-").strip("-")
    dependencies = json.dumps(requirements(model, config), ensure_ascii=False)
    return render_template(
        "pyproject.toml.jinja", name=name, package=config.package, version=config.version, dependencies=dependencies
    )


def _modules(config: Config, taken: set[str], read: Callable[[Path], bytes]) -> dict[str, str]:
    """The text of each hand-written module, by its path in the package."""
    modules = {}
    for index, listed in enumerate(config.modules):
        place = str(config.file), f"/modules/{index}"
        found = module_files(config.file.parent / listed)
        for name, path in found.items():
            if path.suffix != ".py" or not all(part.isidentifier() for part in name.removesuffix(".py").split("/")):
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
