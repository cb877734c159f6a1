"""What the sections share: measuring, reporting, their inputs and the peers."""

import os
from pathlib import Path

from .measure import Usage, peak_memory, race, race_commands
from .report import Row, Target, at_least, at_most, by_build

ROOT = Path(__file__).parents[2]
DATA = Path(os.environ["REVGEN_DATA"]).resolve() if os.environ.get("REVGEN_DATA") else None

__all__ = [
    "DATA",
    "ROOT",
    "Row",
    "Target",
    "Usage",
    "at_least",
    "at_most",
    "by_build",
    "peak_memory",
    "race",
    "race_commands",
]
