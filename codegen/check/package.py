"""Importing the package that a config has generated."""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from typing import Any

from ..config import Config
from ..files import digest
from ..output.ownership import package_folder


def import_package(config: Config) -> Any:
    """Import from the config's output under a private name, so that no installed copy or parent package is run."""
    start = package_folder(config.file.parent / config.output, config.package).resolve() / "__init__.py"
    name = f"_revgen_checking_{digest(bytes(start))[:16]}"
    if name not in sys.modules:
        spec = spec_from_file_location(name, start)
        assert spec and spec.loader
        sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]
