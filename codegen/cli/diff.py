"""`revgen diff`"""

import sys
from pathlib import Path

import click
from click.core import ParameterSource

from ..diff import Change, Comparison, Rule, compare
from ..diff.baseline import apply_baseline, read_baseline, write_baseline
from ..diff.changes import CATEGORIES
from ..load import read_config
from ..pipeline.against import compare_against
from ..pipeline.sides import named_sides, newest_sides
from .diff_formats import FORMATS, Outcome
from .shared import config_option, escape_ci_commands

_CHOICES = (*CATEGORIES, "any", "none")


def _categories(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> set[str]:
    names = {name.strip() for value in values for name in value.split(",")}
    for name in sorted(names.difference(_CHOICES)):
        raise click.BadParameter(f"{name!r} is not one of {', '.join(_CHOICES)}")
    return names


@click.command("diff")
@config_option
@click.argument("sides", nargs=-1, metavar="[OLD NEW]")
@click.option("--against", metavar="GITREF", help="Compare every revision with what this commit's lock has.")
@click.option("--format", "format_", type=click.Choice(list(FORMATS)), default="text", show_default=True)
@click.option(
    "--fail-on",
    multiple=True,
    default=["old-senders,old-receivers,undecided"],
    show_default=True,
    callback=_categories,
    metavar="CATEGORY,...",
    help=f"What gives exit 1: {', '.join(_CHOICES)}.",
)
@click.option("--baseline", type=click.Path(path_type=Path), help="A file of accepted changes. A stale entry fails.")
@click.option("--print-baseline", is_flag=True, help="Print a baseline for the failing changes, to add reasons to.")
def command(
    config_file: Path,
    sides: tuple[str, ...],
    against: str | None,
    format_: str,
    fail_on: set[str],
    baseline: Path | None,
    print_baseline: bool,
) -> None:
    """Show what changed, whom it breaks, and a message that proves it.

    OLD and NEW are each a configured revision, a schema file, a folder, a glob or GITREF:path. Without them, the two
    newest revisions are compared.
    """
    entries = read_baseline(baseline) if baseline else []
    comparison, stale = apply_baseline(_compare(config_file, sides, against), entries)
    failing = [change for change in comparison.changes if _fails(change, fail_on)]
    if print_baseline:
        listed = [each for each in comparison.changes if each.accepted or _fails(each, fail_on)]
        click.echo(escape_ci_commands(write_baseline(listed)))
        return
    outcome = Outcome(comparison, frozenset(map(id, failing)), stale, str(baseline or ""))
    click.echo("\n".join(FORMATS[format_](outcome)))
    sys.exit(1 if failing or stale else 0)


def _compare(config_file: Path, sides: tuple[str, ...], against: str | None) -> Comparison:
    if against is not None and not sides:
        return compare_against(read_config(config_file), against)
    if against is not None or len(sides) not in (0, 2):
        raise click.UsageError("give OLD and NEW, or --against GITREF, or neither")
    if not sides:
        return compare(*newest_sides(read_config(config_file)))
    given = click.get_current_context().get_parameter_source("config_file") is not ParameterSource.DEFAULT
    return compare(*named_sides(sides, config_file, config_given=given))


def _fails(change: Change, fail_on: set[str]) -> bool:
    if change.accepted or change.rule is Rule.REVISION_ADDED:
        return False
    return "any" in fail_on or not fail_on.isdisjoint(change.categories)
