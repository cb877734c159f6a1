"""Report: one HTML page that shows what each revision has, and what changed between any two."""

import base64
import gzip
import json
from collections.abc import Iterable, Sequence

from ..diff import Comparison, summary
from ..emit.text import environment
from ..model.merged import Model
from .changes import DOCUMENT_SIDES, pair_of
from .links import Links
from .matrix import method_rows, type_rows
from .pairs import chosen_pairs

__all__ = ["chosen_pairs", "render_report"]


def render_report(title: str, model: Model, peers: Sequence[str], comparisons: Iterable[Comparison]) -> str:
    links = {view.revision.name: Links(model, view) for view in model.views}
    methods = method_rows(model, list(links.values()))
    senders = {sender for revision in model.revisions for method in revision.methods for sender in method.senders}
    data = {
        "title": title,
        "revisions": list(links),
        "sides": sorted(senders.union(peers)) if methods else list(DOCUMENT_SIDES.values()),
        "levels": summary.TITLES,
        "methods": methods,
        "types": type_rows(model, list(links.values())),
        "pairs": [pair_of(each, links[each.old], links[each.new]) for each in comparisons],
    }
    # The pairs repeat each other, so they compress well. In base64, no text from a schema can end the script.
    packed = base64.b64encode(gzip.compress(json.dumps(data, default=vars).encode(), mtime=0)).decode()
    return environment().overlay(autoescape=True).get_template("report/page.html.jinja").render(data, packed=packed)
