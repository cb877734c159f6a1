"""Report: one HTML page that shows what each revision has, and what changed from each revision to the next."""

import json

from ..diff import Comparison, summary
from ..emit.text import environment
from ..model.merged import Model
from .matrix import method_rows, type_rows


def render_report(package: str, model: Model, steps: list[Comparison]) -> str:
    template = environment().overlay(autoescape=True).get_template("report/page.html.jinja")
    return template.render(
        package=package,
        revisions=[each.name for each in model.revisions],
        methods=method_rows(model.revisions),
        types=type_rows(model),
        steps=steps[::-1],
        summary=summary,
        as_json=lambda value: json.dumps(value, ensure_ascii=False),
    )
