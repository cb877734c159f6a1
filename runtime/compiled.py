"""Which build of the package is running. `revgen wheel` compiles each module that has a `.pxd` file beside it."""

from types import FunctionType


def _probe() -> None:
    """Compiled, this is no Python function."""


COMPILED = not isinstance(_probe, FunctionType)
