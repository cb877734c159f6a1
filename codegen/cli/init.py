"""`revgen init`"""

from pathlib import Path

import click

from ..pipeline.init import write_config
from .shared import config_option, printable


@click.command("init")
@config_option
@click.option("--package", required=True, metavar="NAME", help="The package to generate; dotted for a subpackage.")
@click.option("--output", metavar="FOLDER", help="The folder that holds the top package.  [default: generated]")
@click.argument("revisions", nargs=-1, required=True, metavar="REVISION=FILE...")
def command(config_file: Path, package: str, output: str | None, revisions: tuple[str, ...]) -> None:
    """Write a revgen.toml for some schema files. Give the oldest revision first."""
    files = []
    for argument in revisions:
        name, _, file = argument.partition("=")
        if not name or not file:
            raise click.BadParameter(f"{argument!r} is not like 1.0=schema.json", param_hint="REVISION=FILE")
        files.append((name, Path(file).expanduser()))
    write_config(config_file, package, files, output)
    option = "" if config_file == Path("revgen.toml") else f" -c {config_file}"
    click.echo(printable(f"Wrote {config_file}. Next: revgen generate{option}"))
