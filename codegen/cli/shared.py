"""What the commands have in common."""

import re
from pathlib import Path

import click

_RUNNER_COMMAND = re.compile(r"##(?=(vso)?\[)")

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
    """One line, with nothing in it that a terminal or a CI runner acts on."""
    return escape_ci_commands("".join(char if char.isprintable() else repr(char)[1:-1] for char in text))


def escape_ci_commands(text: str) -> str:
    """CI runners obey `##[...]` anywhere in a line. In a JSON or TOML string, the escape means the same text."""
    return _RUNNER_COMMAND.sub(r"#\\u0023", text)


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"
