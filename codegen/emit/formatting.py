"""Laying generated source out with black."""

import black
from black.mode import TargetVersion

_MODE = black.Mode(target_versions={TargetVersion.PY310}, line_length=120)


def format_sources(sources: dict[str, str]) -> dict[str, str]:
    return {name: black.format_str(source, mode=_MODE) for name, source in sources.items()}
