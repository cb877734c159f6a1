"""`revgen report`"""

from pathlib import Path

import click

from ..errors import RevgenError
from ..load import read_config
from ..report import render_report
from .shared import config_option, printable


@click.command("report")
@config_option
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path), metavar="FILE.html")
def command(config_file: Path, output: Path) -> None:
    """Write one self-contained HTML page: methods and fields against revisions, and each step's changes."""
    page = render_report(read_config(config_file))
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_text(page, encoding="utf-8")
    except OSError as error:
        raise RevgenError(str(output), "", f"cannot be written: {error.strerror}", "choose another path") from None
    click.echo(printable(f"Wrote {output}."))
