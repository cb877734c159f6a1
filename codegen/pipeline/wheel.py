"""`revgen wheel`: generating the package, and compiling a copy of it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from ..emit.package import compiling_project
from ..errors import RevgenError
from ..load import read_config
from ..output.ownership import package_folder
from ..output.turns import turn
from ..progress import Progress
from .generate import run_stages


def build_wheel(config_file: Path, destination: Path, python: str, progress: Progress) -> Path:
    """Return the wheel, which is for this platform and the version of `python`. The package's folder stays pure."""
    config = read_config(config_file)
    try:
        destination.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RevgenError(str(destination), "", f"cannot be made: {error.strerror}", "name another folder") from None
    with TemporaryDirectory(prefix="revgen-") as name:
        project, wheels = Path(name, "project"), Path(name, "wheels")
        with turn(config_file, progress.waiting):
            model, _ = run_stages(config_file, progress)
            package = package_folder(config.file.parent / config.output, config.package)
            shutil.copytree(package, package_folder(project, config.package))
        for file, text in compiling_project(model, config).items():
            (project / file).write_text(text, encoding="utf-8")
        progress.step("Compiling")
        # The environment brings a pip that runs on that Python, which may be newer than any that revgen's knows.
        pip = Path(name, "env", "Scripts" if os.name == "nt" else "bin", "pip")
        _run([python, "-m", "venv", Path(name, "env")], config_file)
        _run([pip, "wheel", "--no-deps", "--quiet", "--disable-pip-version-check", "-w", wheels, project], config_file)
        (wheel,) = wheels.iterdir()
        return Path(shutil.move(wheel, destination / wheel.name))


def _run(command: list[str | Path], config_file: Path) -> None:
    """What the command says goes to standard error, so that standard output has only the path of the wheel."""
    if subprocess.run(command, stdout=sys.__stderr__).returncode:
        mend = "see the output above; the build needs a C compiler, Python's headers and venv, and a package index"
        raise RevgenError(str(config_file), "", "its package could not be compiled", mend)
