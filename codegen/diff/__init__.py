"""Diff: what changed between two revisions, whom it breaks, and a value that shows it."""

from .changes import Change, Comparison, Rule, Witness
from .compare import compare
from .side import Side

__all__ = ["Change", "Comparison", "Rule", "Side", "Witness", "compare"]
