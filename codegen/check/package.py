"""Importing the package that a config has generated."""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from typing import Any

from ..config import Config
from ..files import digest
from ..output.ownership import package_folder


def import_package(config: Config) -> Any:
    """From the config's output, under a name of its own: an installed copy may differ, and a parent is not run."""
    start = package_folder(config.file.parent / config.output, config.package).resolve() / "__init__.py"
    mend = f"run `revgen generate -c {config.file}`"
    name = f"_revgen_checking_{digest(bytes(start))[:16]}"
    if name not in sys.modules:
        spec = spec_from_file_location(name, start)
        if not start.is_file() or spec is None or spec.loader is None:
            raise config.error(("output",), f"{config.package} has not been generated", mend)
        sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    if list(sys.modules[name].tables.REVISIONS) != config.order:
        raise config.error(("revisions",), f"{config.package} was generated from other revisions", mend)
    return sys.modules[name]
