"""`revgen report`: the stages that the page needs."""

import math
from collections.abc import Iterator
from dataclasses import replace

from ..align import align
from ..config import Config
from ..diff import Comparison, Side, compare
from ..progress import SILENT, Progress
from ..report import chosen_pairs, render_report
from .sides import configured_sides

_MAX_PROGRESS_LINES = 20


def build_report(config: Config, progress: Progress = SILENT, *, all_pairs: bool = False) -> str:
    sides = configured_sides(config, config.order)
    model = align([side.revision for side in sides], config)
    # Aligning gives types the names that the page's tables use, and the changes should use the same.
    sides = [replace(side, revision=revision) for side, revision in zip(sides, model.revisions, strict=True)]
    pairs = chosen_pairs(model.revisions, every=all_pairs)

    def comparisons() -> Iterator[Comparison]:
        for number, (old, new) in enumerate(pairs, 1):
            if number % math.ceil(len(pairs) / _MAX_PROGRESS_LINES) == 0:
                progress.step(f"Comparing {config.order[old]} with {config.order[new]} ({number} of {len(pairs)})")
            yield compare(sides[old], sides[new])

    title = config.title or _schema_title(sides[-1]) or config.package
    return render_report(title, model, config.senders, comparisons())


def _schema_title(side: Side) -> str:
    """Only a local schema gives one: a pinned schema is read or not, as its lock is current or not."""
    match side.source.documents[side.source.uri].root if side.source and side.local else None:
        case {"title": str(title)} | {"info": {"title": str(title)}}:
            return title
    return ""
