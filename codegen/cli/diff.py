"""`revgen diff`"""

import sys
from dataclasses import replace
from pathlib import Path

import click
from click.core import ParameterSource

from ..config import Compatibility, Config, DiffSection
from ..diff import Change, Comparison, Rule
from ..diff.baseline import apply_baseline, read_baseline, write_baseline
from ..diff.changes import CATEGORIES, PROTECTED
from ..files import shorten, suggest
from ..load import read_config
from ..pipeline.diff import Request, compare_as_asked
from ..pipeline.positions import Locator
from ..pipeline.sides import config_for
from .diff_formats import FORMATS
from .diff_outline import Outcome
from .shared import config_option, escape_ci_commands

_CHOICES = (*CATEGORIES, "any", "none")


def _names(values: tuple[str, ...]) -> set[str]:
    return {name.strip() for value in values for name in value.split(",")}


def _categories(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> set[str]:
    for name in sorted(_names(values).difference(_CHOICES)):
        raise click.BadParameter(f"{name!r} is not one of {', '.join(_CHOICES)}")
    return _names(values)


def _rules(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> set[str]:
    for name in sorted(_names(values).difference(Rule)):
        raise click.BadParameter(f"there is no rule {name!r}: {suggest(name, map(str, Rule))}")
    return _names(values)


@click.command("diff")
@config_option
@click.argument("sides", nargs=-1, metavar="[OLD NEW]")
@click.option("--against", metavar="GITREF", help="Compare every revision with what this commit has.")
@click.option("--format", "format_", type=click.Choice(list(FORMATS)), default="text", show_default=True)
@click.option("--all", "everything", is_flag=True, help="List compatible changes too, and every place of each change.")
@click.option(
    "--fail-on",
    multiple=True,
    default=["old-senders,old-receivers,undecided,format"],
    show_default=True,
    callback=_categories,
    metavar="CATEGORY,...",
    help=f"What gives exit 1: {', '.join(_CHOICES)}.",
)
@click.option(
    "--compatibility",
    type=click.Choice(list(PROTECTED)),
    help="backward: only old documents must stay valid. forward: old readers must accept new ones. Default: full.",
)
@click.option("--ignore", multiple=True, callback=_rules, metavar="RULE,...", help="Rules that never fail the run.")
@click.option("--gate-new-revisions", is_flag=True, help="With --against, fail on what a new revision breaks, too.")
@click.option("--baseline", type=click.Path(path_type=Path), help="A file of accepted changes. A stale entry fails.")
@click.option("--print-baseline", is_flag=True, help="Print a baseline for the failing changes, to add reasons to.")
def command(
    config_file: Path,
    sides: tuple[str, ...],
    against: str | None,
    format_: str,
    everything: bool,
    fail_on: set[str],
    compatibility: Compatibility | None,
    ignore: set[str],
    gate_new_revisions: bool,
    baseline: Path | None,
    print_baseline: bool,
) -> None:
    """Show what changed, whom it breaks, and a message that proves it.

    OLD and NEW are each a configured revision, a schema file, a folder, a glob or GITREF:path. Without them, the two
    newest revisions are compared.
    """
    if len(sides) not in (0, 2) or (sides and against is not None):
        raise click.UsageError("give OLD and NEW, or --against GITREF, or neither")
    entries = read_baseline(baseline) if baseline else []
    given = click.get_current_context().get_parameter_source("config_file") is not ParameterSource.DEFAULT
    config = config_for(sides, config_file, config_given=given) if sides else read_config(config_file)
    settings = _settings(config)
    request = Request(config, sides, against, compatibility or settings.compatibility, baseline)
    comparison, merged = compare_as_asked(request)
    comparison, stale = apply_baseline(_ignoring(comparison, ignore.union(settings.ignore)), entries, merged)
    gated = gate_new_revisions or settings.gate_new_revisions
    failing = [change for change in comparison.changes if _fails(change, fail_on, gated)]
    if print_baseline:
        listed = [each for each in comparison.changes if each.accepted or _fails(each, fail_on, gated)]
        click.echo(escape_ci_commands(write_baseline(listed)))
        return
    if not gated and any(_fails(each, fail_on, True) for each in comparison.changes if each.predecessor):
        note = "What a new revision breaks fails the run only with --gate-new-revisions."
        comparison = replace(comparison, notes=(*comparison.notes, note))
    outcome = Outcome(comparison, frozenset(map(id, failing)), stale, str(baseline or ""), everything, Locator())
    click.echo("\n".join(FORMATS[format_](outcome)))
    sys.exit(1 if failing or stale else 0)


def _settings(config: Config) -> DiffSection:
    for index, name in enumerate(config.diff.ignore):
        if name not in list(Rule):
            cause = f"there is no rule {shorten(name)!r}"
            raise config.error(("diff", "ignore", index), cause, suggest(name, map(str, Rule)))
    return config.diff


def _ignoring(comparison: Comparison, rules: set[str]) -> Comparison:
    changes = (replace(each, ignored=True) if each.rule in rules else each for each in comparison.changes)
    return replace(comparison, changes=tuple(changes))


def _fails(change: Change, fail_on: set[str], gate_new_revisions: bool) -> bool:
    if change.accepted or change.ignored or change.rule is Rule.REVISION_ADDED:
        return False
    if change.predecessor:
        # The package keeps the names of earlier revisions, and `any` freezes only revisions that were released.
        wanted = set(CATEGORIES) if "any" in fail_on else fail_on
        return gate_new_revisions and not wanted.isdisjoint(change.categories - {"source"})
    return "any" in fail_on or not fail_on.isdisjoint(change.categories)
