"""What the commands have in common."""

from pathlib import Path

import click

config_option = click.option(
    "-c",
    "--config",
    "config_file",
    type=click.Path(path_type=Path),
    default=Path("revgen.toml"),
    show_default=True,
    help="The config.",
)


def printable(text: str) -> str:
    """One line, with nothing in it that a terminal acts on."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)
