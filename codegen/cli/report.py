"""`revgen report`"""

import os
from pathlib import Path

import click

from ..errors import RevgenError
from ..load import read_config
from ..lock import lock_path
from ..pipeline.report import build_report
from .progress import PrintedProgress
from .shared import config_option, printable


@click.command("report")
@config_option
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path), metavar="FILE.html")
@click.option("--all-pairs", is_flag=True, help="Compare every pair of revisions, however many there are.")
def command(config_file: Path, output: Path, all_pairs: bool) -> None:
    """Write one self-contained HTML page: what each revision has, and what changed between any two."""
    config = read_config(config_file)
    paths = [each.path for each in config.revisions] + [each.path for each in config.documents]
    inputs = [config.file, lock_path(config), *(config.file.parent / path for path in paths if path)]
    if os.path.realpath(output) in map(os.path.realpath, inputs):
        raise RevgenError(str(output), "", "is an input of the report, and would be lost", "name an .html file")
    page = build_report(config, PrintedProgress(), all_pairs=all_pairs)
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_text(page, encoding="utf-8")
    except OSError as error:
        raise RevgenError(str(output), "", f"cannot be written: {error.strerror}", "choose another path") from None
    click.echo(printable(f"Wrote {output}."))
