"""Gathering the emitters' files into one package."""

from collections.abc import Callable
from pathlib import Path

from ..config import Config
from ..errors import RevgenError
from ..files import decode_text, templates_folder
from ..model.merged import Model
from . import codecs, entry, hooks, models, tables
from .formatting import format_long_lines, format_source
from .text import render_template

_EMITTERS = (
    (models, format_long_lines),
    (codecs, format_long_lines),
    (tables, format_long_lines),
    (entry, format_source),
    (hooks, format_source),
)


def emit(model: Model, config: Config, read: Callable[[Path], bytes], *, formatted: bool = True) -> dict[str, str]:
    """Each file's text, by its path in the package."""
    rendered: dict[str, str] = {}
    for emitter, lay_out in _EMITTERS:
        rendered |= {name: lay_out(text) if formatted else text for name, text in emitter.render(model, config).items()}
    runtime = templates_folder() / "runtime"
    files = {
        f"_runtime/{path.relative_to(runtime).as_posix()}": path.read_text(encoding="utf-8")
        for path in runtime.rglob("*.py")
    }
    taken = {Path(name).parts[0].partition(".")[0].lower() for name in (*rendered, *files)}
    files |= _modules(config, taken, read)
    for name in hooks.unused_runtime(config):
        del files[name]
    files |= rendered
    return dict(sorted(files.items())) | {"py.typed": ""}


def project_file(config: Config) -> str | None:
    """`pyproject.toml`, unless the package is a part of the user's own."""
    if "." in config.package:
        return None
    name = config.package.replace("_", "-").strip("-")
    return render_template("pyproject.toml.jinja", name=name, package=config.package, version=config.version)


def _modules(config: Config, taken: set[str], read: Callable[[Path], bytes]) -> dict[str, str]:
    modules = {}
    for index, name in enumerate(config.modules):
        path, place = config.file.parent / name, (str(config.file), f"/modules/{index}")
        if path.suffix != ".py" or not path.stem.isidentifier():
            raise RevgenError(*place, f"{name!r} is not a Python module", "name a file such as helpers.py")
        if path.stem.lower() in taken:
            raise RevgenError(*place, f"the package has a module {path.stem!r} already", "rename the file")
        taken.add(path.stem.lower())
        modules[path.name] = decode_text(read(path), str(path))
    hooks.check(config, modules)
    return modules
