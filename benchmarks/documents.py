"""Real documents of other formats: bytes to models, CPU time. For the compiled build, each package is compiled first."""

import importlib
import json
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from pydantic_core import from_json

from mcp_codec import COMPILED

from .harness import DATA, Row, by_build, race, race_commands
from .harness.peers import FLOOR, STOCK
from .harness.schemas import REVGEN
from .harness.stock import import_stock

# By family: the revision, the stock class of its root, and some of its samples.
DOCUMENTS = {
    "cyclonedx": ("1.6", "CyclonedxBillOfMaterialsStandard", ["valid-bom-1.6.json", "valid-saasbom-1.6.json"]),
    "dbt": ("v12", "Writablemanifest", ["manifest_1.11.json"]),
}


def run() -> Iterator[Row]:
    if DATA is None:
        yield Row("left out: the schemas need REVGEN_DATA")
        return
    listed = json.loads((DATA / "families/families.json").read_bytes())
    for family, (revision, root, samples) in DOCUMENTS.items():
        schema = DATA / "families" / family / listed[family][revision]
        with tempfile.TemporaryDirectory() as name:
            yield from _rows(family, revision, schema, root, [schema.parent / "samples" / each for each in samples], Path(name))


def _rows(family: str, revision: str, schema: Path, root: str, samples: list[Path], folder: Path) -> Iterator[Row]:
    place = _build(f"{family}_codec", revision, schema, folder)
    sys.path.append(str(place))
    package = importlib.import_module(f"{family}_codec")
    assert package.COMPILED == COMPILED
    codec, model = package.Codec(revision), getattr(import_stock(f"{family}_stock", schema, folder), root)
    for sample in samples:
        data = sample.read_bytes()
        costs = race(
            {
                "generated": lambda data=data: codec.decode(data),
                STOCK: lambda data=data: model.model_validate(from_json(data)),
                "model_validate_json": lambda data=data: model.model_validate_json(data),
                FLOOR: lambda data=data: from_json(data),
            },
            rounds=15,
        )
        costs[STOCK] = min(costs[STOCK], costs.pop("model_validate_json"))
        yield Row(f"{family}, {sample.name} ({len(data) // 1000:,} kB)", costs, by_build(STOCK, costs, compiled=2, pure=1))
    start = f"import sys; sys.path += {[str(place), str(folder)]}; data = open({str(samples[0])!r}, 'rb').read()\n"
    programs = {
        "generated": f"import {family}_codec; {family}_codec.Codec({revision!r}).decode(data)",
        STOCK: f"import {family}_stock; {family}_stock.{root}.model_validate_json(data)",
    }
    used = race_commands({name: [sys.executable, "-c", start + code] for name, code in programs.items()}, rounds=5)
    yield Row(f"{family}, import and first document", {name: usage.cpu for name, usage in used.items()})


def _build(package: str, revision: str, schema: Path, folder: Path) -> Path:
    """Return the folder to import the package from."""
    for arguments in (["init", "--package", package, f"{revision}={schema}"], ["wheel" if COMPILED else "generate"]):
        subprocess.run([REVGEN, *arguments], cwd=folder, check=True, capture_output=True)
    if not COMPILED:
        return folder / "generated"
    with zipfile.ZipFile(next(folder.glob("dist/*.whl"))) as wheel:
        wheel.extractall(folder / "compiled")
    return folder / "compiled"
