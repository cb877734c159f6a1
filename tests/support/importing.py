"""Importing a module from a folder that is not on the path."""

import importlib
import sys
from pathlib import Path
from types import ModuleType


def import_from(folder: Path, name: str) -> ModuleType:
    sys.path.insert(0, str(folder))
    try:
        importlib.invalidate_caches()
        return importlib.import_module(name)
    finally:
        sys.path.remove(str(folder))
