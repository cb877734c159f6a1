"""Auditing recorded traffic with a config's generated package."""

from .audit import Audit, Finding, Summary
from .lines import read_lines
from .package import import_package

__all__ = ["Audit", "Finding", "Summary", "import_package", "read_lines"]
