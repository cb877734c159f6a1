"""`revgen diff`: finding the sides that the user named, and comparing them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..config import Compatibility, Config
from ..diff import Comparison, Side, compare
from ..diff.baseline import Entry, parse_baseline
from ..diff.changes import Rule
from ..errors import RevgenError
from ..files import decode_text
from ..model.revision import ROOT
from ..model.types import ANYTHING, Ref
from .against import compare_against
from .git import Commit
from .past import Past
from .sides import commit_of, newest_sides, sides_by_name


class Request(NamedTuple):
    config: Config
    sides: Sequence[str]
    against: str | None
    compatibility: Compatibility
    baseline: Path | None


def compare_as_asked(request: Request) -> tuple[Comparison, list[Entry]]:
    """Return the comparison and, if its old side is a commit, the baseline's entries that this commit has already."""
    config, baseline = request.config, request.baseline
    if request.against is not None:
        past = Past(request.against, config)
        paths = [baseline] if baseline else []
        if baseline and past.config:  # It may have moved with the config.
            paths.append(past.config.file.parent / os.path.relpath(baseline, config.file.parent))
        return compare_against(config, past, request.compatibility), _entries_in(past.commit, paths)
    old, new = sides_by_name(request.sides, config) if request.sides else newest_sides(config)
    comparison = compare(old, new, compatibility=request.compatibility)
    _require_something_in_common(old, new, comparison)
    commit = commit_of(request.sides[0], config) if request.sides and baseline else None
    return comparison, _entries_in(commit, [baseline]) if commit and baseline else []


def _entries_in(commit: Commit, paths: list[Path]) -> list[Entry]:
    for path in paths:
        if (data := commit.find(path)) is not None:
            try:
                return parse_baseline(decode_text(data, str(path)), str(path))
            except RevgenError:
                break  # It accepted nothing then, and this may be the change that mends it.
    return []


def _require_something_in_common(old: Side, new: Side, comparison: Comparison) -> None:
    """Between two unrelated sets of definitions, no value would be compared, and so nothing would fail."""
    removed = {each.type for each in comparison.changes if each.rule is Rule.TYPE_REMOVED}
    has_root = any(each.revision.resolve(Ref(ROOT)) != ANYTHING or each.revision.methods for each in (old, new))
    if not has_root and removed >= old.named.keys() - {ROOT}:
        cause = f"has no definition in common with {comparison.old}, and neither root has a constraint"
        raise RevgenError(comparison.new, "", cause, "check that these are two versions of one schema")
