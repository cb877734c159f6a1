"""The command line. Each command is `command` in the module of its name, imported only when it runs."""

import gc
import io
import signal
import sys
from importlib import import_module
from typing import Any

import click

from ..errors import RevgenError
from .shared import printable

COMMANDS = {
    "init": "Write a revgen.toml for some schema files.",
    "generate": "Generate the package and the lock.",
    "wheel": "Compile the package into a wheel, for speed.",
    "diff": "Show what changed between two revisions, and whom it breaks.",
    "report": "Write an HTML page of methods and fields against revisions.",
    "check": "Report invalid frames and foreign fields in recorded traffic.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f".{cmd_name}", __name__).command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except RevgenError as error:
            parts = (error.file, error.pointer, error.cause, error.fix)
            click.echo(f"error: {RevgenError(*map(printable, parts))}", err=True)
            sys.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="revgen")
def main() -> None:
    """Generate exact, fast Python codecs for protocols with several live revisions.

    Exit 0 is clean, 1 is a finding, 2 is an error.
    """


def run() -> None:
    """The entry point. A crash exits 2, because a script would take Python's usual 1 for a finding."""
    # With the default thresholds, the garbage collector keeps walking the model and black's syntax trees.
    gc.set_threshold(200_000, 50, 50)
    # Turn SIGTERM into an exception, as Ctrl-C is, so that half-written output is rolled back.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # A baseline or a summary that is sent to a file must be UTF-8, whatever the locale.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        main(prog_name="revgen")
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
        sys.exit(2)
