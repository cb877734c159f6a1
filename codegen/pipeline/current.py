"""Whether the output is up to date. Importing the stages takes longer than the rest of a run that says yes."""

from pathlib import Path

from ..errors import RevgenError
from ..output import stamp
from ..output.changes import Change
from ..progress import Progress


def generate_unless_current(
    config_file: Path, progress: Progress, *, check: bool, refresh: bool = False
) -> list[Change]:
    if not refresh and stamp.is_current(config_file):
        return []
    from .generate import generate

    return generate(config_file, check=check, refresh=refresh, progress=progress)


def require_current(config_file: Path, progress: Progress) -> None:
    """Raise unless the package is what the config and its schemas generate now."""
    if generate_unless_current(config_file, progress, check=True):
        cause = "its package has not been generated, or is out of date"
        raise RevgenError(str(config_file), "", cause, f"run `revgen generate -c {config_file}`")
