"""The generator's imports run one way, so no stage can drive another."""

import ast
from pathlib import Path

import pytest

CODEGEN = Path(__file__).parents[1] / "codegen"
FOLDERS = {path.parent.name for path in CODEGEN.glob("*/__init__.py")}
# Besides `model`, a stage may import only these parts of another: the types that it is handed, and small helpers.
ALLOWED = {
    "lower": ("load.source",),
    "diff": ("load.source", "load.dialects"),
    "report": ("diff", "emit.text"),
    "check": ("output.ownership",),
    "pipeline": tuple(FOLDERS - {"cli"}),
}


def imported_modules(path):
    package = path.relative_to(CODEGEN).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            start = package[: len(package) - node.level + 1]
            yield from (".".join(filter(None, (*start, node.module, each.name))) for each in node.names)


@pytest.mark.parametrize("folder", sorted(FOLDERS - {"cli"}))
def test_a_stage_imports_no_other_stage(folder):
    allowed = (folder, "model", *ALLOWED.get(folder, ()))
    found = {module for path in (CODEGEN / folder).rglob("*.py") for module in imported_modules(path)}
    assert found
    assert {each for each in found if each.partition(".")[0] in FOLDERS and not each.startswith(allowed)} == set()
