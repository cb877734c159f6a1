"""Laying the report out."""

import json
from itertools import pairwise

from ..align import align
from ..config import Config
from ..diff import compare, summary
from ..diff.inputs import configured_sides
from ..emit.text import environment
from .matrix import method_rows, type_rows


def render_report(config: Config) -> str:
    sides = configured_sides(config, config.order)
    model = align([side.revision for side in sides], config)
    template = environment().overlay(autoescape=True).get_template("report/page.html.jinja")
    return template.render(
        package=config.package,
        revisions=config.order,
        methods=method_rows(model.revisions),
        types=type_rows(model),
        steps=[compare(old, new) for old, new in pairwise(sides)][::-1],
        summary=summary,
        as_json=lambda value: json.dumps(value, ensure_ascii=False),
    )
