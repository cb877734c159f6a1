"""`revgen wheel`: generating the package, and compiling a copy of it."""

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
        command = [sys.executable, "-m", "pip", "--python", python, "wheel", "--no-deps", "--quiet"]
        # What pip and the compiler say of a failure goes straight to the user.
        if subprocess.run([*command, "--wheel-dir", wheels, project], stdout=subprocess.DEVNULL).returncode:
            mend = "see the output above; the build needs a C compiler, Python's headers and a package index"
            raise RevgenError(str(config_file), "", "its package could not be compiled", mend)
        (wheel,) = wheels.iterdir()
        return Path(shutil.move(wheel, destination / wheel.name))
