"""Report: one HTML page that shows what each revision has, and what each step changes."""

from .page import render_report

__all__ = ["render_report"]
