"""`revgen wheel`"""

import shutil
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
@click.option("--python", help="The Python that the wheel is for.  [default: the one that runs revgen]")
def command(config_file: Path, destination: Path, python: str | None) -> None:
    """Generate the package, and compile it into a wheel. This needs a C compiler."""
    if not (found := shutil.which(python or sys.executable)):
        raise click.BadParameter(f"there is no program {python!r}", param_hint="--python")
    click.echo("Compiling can take minutes.", err=True)
    wheel = build_wheel(config_file, destination, found, PrintedProgress())
    click.echo(printable(str(wheel)))
