"""Showing the steps of a long run."""

import time

import click

from ..progress import Progress
from .shared import printable

QUIET_SECONDS = 3


class PrintedProgress(Progress):
    """Prints a line for each step on standard error, which suits a CI log as well. A quick run prints none."""

    def __init__(self) -> None:
        self._start = time.monotonic()

    def step(self, text: str) -> None:
        if (elapsed := time.monotonic() - self._start) >= QUIET_SECONDS:
            click.echo(f"[{elapsed:.0f}s] {printable(text)}", err=True)

    def waiting(self) -> None:
        click.echo("Waiting for another run of revgen in this folder to finish.", err=True)
