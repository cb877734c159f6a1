"""`revgen check`"""

import json
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

import click

from ..check import Audit, Finding, Summary, import_package, read_lines
from ..check.audit import UNKNOWN
from ..errors import RevgenError
from ..files import shorten
from ..load.configuration import read_config
from ..pipeline.current import require_current
from .progress import PrintedProgress
from .shared import config_option, counted, escape_ci_commands, printable

Lines = Iterable[tuple[int, str | None]]


@click.command("check")
@config_option
@click.argument("transcript", type=click.Path(path_type=Path, allow_dash=True), default="-")
@click.option("--revision", help="The revision of frames that neither name one nor follow a negotiation.")
@click.option(
    "--extension",
    "extensions",
    metavar="NAME",
    multiple=True,
    help="A generated extension that applies. [default: all]",
)
@click.option("--allow-method", "allowed", metavar="NAME", multiple=True, help="A method that may pass with no schema.")
@click.option("--format", "format_", type=click.Choice(["text", "json"]), default="text", show_default=True)
def command(
    config_file: Path,
    transcript: Path,
    revision: str | None,
    extensions: tuple[str, ...],
    allowed: tuple[str, ...],
    format_: str,
) -> None:
    """Report the invalid frames and the foreign fields in recorded traffic.

    TRANSCRIPT has a frame on each line, alone or in a record with "revision", "sender", "method" and "frame".
    Without it, or with -, standard input is read.
    """
    piped = str(transcript) == "-"
    if piped and sys.stdin.isatty():
        raise click.UsageError("give a TRANSCRIPT, or pipe one in")
    label = "<stdin>" if piped else str(transcript)
    require_current(config_file, PrintedProgress())
    audit = Audit(import_package(read_config(config_file)), revision, label, extensions, allowed)
    with ExitStack() as stack:
        try:
            stream = sys.stdin.buffer if piped else stack.enter_context(transcript.open("rb"))
        except OSError as error:
            raise RevgenError(label, "", f"cannot be read: {error.strerror}", "check the path") from None
        lines: Lines = read_lines(stream, audit.longest_line)
        if sys.stderr.isatty():
            lines = _with_progress(lines, stream, stack)
        for text in _FORMATS[format_](_findings(audit, lines, label), audit.summary, label):
            print(text, flush=piped)
    summary = audit.summary
    sys.exit(1 if summary.invalid or summary.foreign or summary.broken or summary.unchecked else 0)


def _findings(audit: Audit, lines: Lines, label: str) -> Iterator[Finding]:
    for number, text in lines:
        yield from audit.line(number, text)
    if not audit.summary.frames and not audit.summary.broken:
        raise RevgenError(label, "", "is empty, so nothing was checked", "give a transcript with a frame on each line")


def _with_progress(lines: Lines, stream: BinaryIO, stack: ExitStack) -> Lines:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    status = os.fstat(stream.fileno())
    size = status.st_size if stat.S_ISREG(status.st_mode) else None
    columns = BarColumn(), TaskProgressColumn(), TextColumn("line {task.fields[line]:,}"), TimeElapsedColumn()
    # Findings for the terminal are printed above the bar; those for a file must stay on standard output.
    console = Console(stderr=True, soft_wrap=True)
    progress = stack.enter_context(
        Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty())
    )
    task = progress.add_task("", total=size, line=0)
    unreported = 0
    for number, text in lines:
        yield number, text
        unreported += len(text) if text else 2**20
        if size is None or unreported > 2**16:
            progress.update(task, completed=stream.tell() if size else 0, line=number)
            unreported = 0
    progress.stop()


def _text(findings: Iterable[Finding], summary: Summary, label: str) -> Iterator[str]:
    for line, kind, pointer, message, revision in findings:
        place = f"{shorten(pointer)}: " if pointer else ""
        setting = f"; this frame is {revision}" if kind == "foreign" and revision else ""
        yield printable(f"{label}:{line}: {kind}: {place}{message}{setting}")
    revisions = ", ".join(f"{count:,} at {name}" for name, count in summary.revisions.items())
    counts = [f"{summary.invalid:,} invalid", counted(summary.foreign, "foreign field")]
    counts.append(counted(summary.broken, "broken line"))
    if summary.unchecked:
        counts.append(counted(summary.unchecked, "unchecked message"))
    if summary.allowed:
        counts.append(f"{counted(summary.allowed, 'message')} allowed unchecked")
    yield f"{counted(summary.frames, 'frame')}{f' ({revisions})' if revisions else ''}: {', '.join(counts)}."
    if summary.unchecked:
        yield "To check such a method, add its schema under [[extensions]]. To let it pass, use --allow-method."
    if summary.revisions[UNKNOWN]:
        yield "Some frames came before any negotiation. If the recording began late, pass --revision."


def _json(findings: Iterable[Finding], summary: Summary, label: str) -> Iterator[str]:
    """One document, written as it goes, with a finding on each line."""
    before = '{"format": 1, "findings": ['
    for finding in findings:
        yield before
        before = f"  {escape_ci_commands(json.dumps(finding._asdict()))},"
    yield before.removesuffix(",")
    yield f'], "summary": {json.dumps(vars(summary))}}}'


_FORMATS = {"text": _text, "json": _json}
