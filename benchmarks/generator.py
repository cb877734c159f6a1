"""The generator, as fresh processes."""

import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .harness import DATA, ROOT, Row, Target, at_least, race_commands
from .harness.schemas import REVGEN, project, protocol
from .harness.stock import stock_command

STOCK = "stock runs"
FAMILIES = {"vega-lite": "Vega-Lite", "dbt": "dbt"}


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if DATA:
            subject, config = "MCP", shutil.copytree(ROOT / "spec/mcp", folder / "spec/mcp") / "revgen.toml"
            schemas = sorted((DATA / "schemas/mcp").glob("*/schema.json"))
        else:
            subject, config = "five invented revisions", project(folder / "five", [protocol(120, r) for r in range(5)])
            schemas = sorted(config.parent.glob("*.json"))
        yield _against_stock(subject, config, schemas, folder)
        if DATA:
            listed = json.loads((DATA / "families/families.json").read_bytes())
            for family, title in FAMILIES.items():
                roots = {revision: DATA / "families" / family / path for revision, path in listed[family].items()}
                yield _against_stock(title, _init(folder / family, roots), list(roots.values()), folder)

        # `-o` tells make that this environment is already set up.
        make = ["make", "generate", "ARGS=", f"CONFIG={config}", f"VENV={sys.prefix}", "-o", f"{sys.prefix}/.generator"]
        for work, command, limit in (
            ("`make generate`, nothing changed", make, 1),
            ("`revgen --help`", [str(REVGEN), "--help"], 0.2),
        ):
            wall = race_commands({"revgen": command}, cwd=ROOT)["revgen"].wall
            yield Row(f"{work}, elapsed time", {"revgen": wall}, Target(f"under {limit} s", wall < limit))


def _init(folder: Path, roots: dict[str, Path]) -> Path:
    folder.mkdir()
    revisions = [f"{revision}={root}" for revision, root in roots.items()]
    subprocess.run([REVGEN, "init", "--package", "family", *revisions], cwd=folder, check=True, capture_output=True)
    return folder / "revgen.toml"


def _against_stock(subject: str, config: Path, schemas: list[Path], folder: Path) -> Row:
    mirror = [f"REVGEN_MIRROR={DATA / 'schemas'}"] if DATA else []
    refresh = ["env", *mirror, str(REVGEN), "generate", "--refresh", "-c", str(config)]
    stock = " && ".join(shlex.join(stock_command(schema, folder / "stock.py")) for schema in schemas)
    used = race_commands({"revgen": refresh, STOCK: ["sh", "-c", stock]}, rounds=3)
    costs = {name: usage.cpu for name, usage in used.items()}
    return Row(f"`revgen generate --refresh`, {subject}, CPU time", costs, at_least(0.5, STOCK, costs))
