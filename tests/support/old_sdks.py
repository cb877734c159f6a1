"""Old releases of the official SDK. They need an older pydantic, so each has an environment of its own."""

import subprocess
import sys
from pathlib import Path

from filelock import FileLock

ROOT = Path(__file__).parents[2]


def python_with_mcp(version):
    """The interpreter of an environment with that release, which is made on first use."""
    home = ROOT / f".venv-mcp-{version}"
    python, uv = home / "bin/python", [sys.executable, "-m", "uv", "--quiet"]
    with FileLock(f"{home}.lock"):  # Several test files use it, perhaps at once.
        if not (home / "ready").exists() or not python.exists():
            packages = [f"mcp=={version}", "pydantic==2.10.6"]
            subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, home], check=True)
            subprocess.run([*uv, "pip", "install", "--python", python, *packages], check=True)
            (home / "ready").touch()
    return python
