"""`revgen init`"""

import sys
from pathlib import Path

import click

from ..errors import RevgenError
from ..pipeline.init import write_config
from .shared import config_option, counted, escape_ci_commands, printable


@click.command("init")
@config_option
@click.option("--package", required=True, metavar="NAME", help="The package to generate; dotted for a subpackage.")
@click.option("--output", metavar="FOLDER", help="The folder that holds the top package.  [default: generated]")
@click.argument("revisions", nargs=-1, required=True, metavar="REVISION=FILE...")
def command(config_file: Path, package: str, output: str | None, revisions: tuple[str, ...]) -> None:
    """Write a revgen.toml for some schemas. Give the oldest revision first.

    FILE is a JSON Schema or an OpenAPI document, in JSON or YAML, or a folder or a glob with one type in each file.
    """
    files = []
    for argument in revisions:
        name, _, file = argument.partition("=")
        if not name or not file:
            raise click.BadParameter(f"{argument!r} is not like 1.0=schema.json", param_hint="REVISION=FILE")
        files.append((name, Path(file).expanduser()))
    mends = write_config(config_file, package, files, output)
    option = "" if config_file == Path("revgen.toml") else f" -c {config_file}"
    if not mends:
        click.echo(printable(f"Wrote {config_file}. Next: revgen generate{option}"))
        return
    for mend in mends:
        click.echo(f"error: {RevgenError(*map(printable, mend.error.args))}", err=True)
    summary = f"Wrote {config_file}, with {counted(len(mends), 'thing')} to mend before `revgen generate{option}`."
    entries = [mend.entry for mend in mends if mend.entry]
    if entries:
        summary += " Review these entries, and paste them at its end:"
    click.echo(printable(summary), err=True)
    for entry in entries:
        click.echo(escape_ci_commands(f"\n{entry}"))
    sys.exit(2)
