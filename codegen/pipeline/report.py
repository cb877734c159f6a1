"""`revgen report`: the stages that the page needs."""

from itertools import pairwise

from ..align import align
from ..config import Config
from ..diff import compare
from ..report import render_report
from .sides import configured_sides


def build_report(config: Config) -> str:
    sides = configured_sides(config, config.order)
    model = align([side.revision for side in sides], config)
    return render_report(config.package, model, [compare(old, new) for old, new in pairwise(sides)])
