"""`revgen wheel`"""

import sys
from pathlib import Path

import click

from ..pipeline.wheel import build_wheel
from .progress import PrintedProgress
from .shared import config_option, printable


@click.command("wheel")
@config_option
@click.option(
    "-o",
    "--output",
    "destination",
    type=click.Path(file_okay=False, path_type=Path),
    default=Path("dist"),
    show_default=True,
    help="The folder for the wheel.",
)
@click.option(
    "--python",
    type=click.Path(exists=True, dir_okay=False, executable=True),
    help="The path of the Python that the wheel is for.  [default: the one that runs revgen]",
)
def command(config_file: Path, destination: Path, python: str | None) -> None:
    """Generate the package, and compile it into a wheel. This needs a C compiler."""
    click.echo("Compiling can take minutes.", err=True)
    wheel = build_wheel(config_file, destination, python or sys.executable, PrintedProgress())
    click.echo(printable(str(wheel)))
