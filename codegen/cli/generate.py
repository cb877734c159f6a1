"""`revgen generate`"""

import os
import sys
from collections import Counter
from itertools import groupby, islice
from pathlib import Path

import click

from ..output.changes import Change
from ..pipeline.current import generate_unless_current
from .progress import PrintedProgress
from .shared import config_option, counted, printable

_MAX_LINES = 60


@click.command("generate")
@config_option
@click.option("--check", is_flag=True, help="Change no output; show what would change, and exit 1 if anything would.")
@click.option("--refresh", is_flag=True, help="Read every schema again, even where the lock is current.")
def command(config_file: Path, check: bool, refresh: bool) -> None:
    """Generate the package and the lock."""
    changes = generate_unless_current(config_file, PrintedProgress(), check=check, refresh=refresh)
    if not changes:
        click.echo("Up to date.")
    elif check:
        for change in changes:
            _show(change)
        click.echo(f"Out of date ({_counts(changes)}). Run `revgen generate{' --refresh' * refresh}`.")
        sys.exit(1)
    else:
        for _, group in groupby(changes, key=lambda each: each.path.suffix == ".lock"):
            together = list(group)
            place = os.path.relpath(os.path.commonpath([each.path for each in together]))
            click.echo(f"{printable(place)}: {_counts(together) if together[1:] else together[0].verb}")


def _counts(changes: list[Change]) -> str:
    counts = Counter(each.verb for each in changes)
    return ", ".join(f"{counted(count, 'file')} {verb}" for verb, count in counts.items())


def _show(change: Change) -> None:
    click.secho(f"{change.verb}: {printable(os.path.relpath(change.path))}", bold=True)
    lines = change.diff()
    for line in islice(lines, _MAX_LINES):
        click.secho(printable(line), fg={"+": "green", "-": "red"}.get(line[0]))
    if rest := sum(1 for _ in lines):
        click.echo(f"... and {rest} more lines")
