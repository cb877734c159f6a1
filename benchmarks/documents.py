"""Real documents of other formats: bytes to models, CPU time."""

import importlib
import json
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import from_json

from mcp_codec import COMPILED

from .harness import DATA, Row, by_build, race, race_commands
from .harness.peers import FLOOR, STOCK
from .harness.schemas import REVGEN
from .harness.stock import import_stock


class Family(NamedTuple):
    name: str
    revision: str
    stock_output: str
    stock_root: str
    samples: list[str]


FAMILIES = [
    Family(
        "cyclonedx",
        "1.6",
        "stock_bom",
        "CyclonedxBillOfMaterialsStandard",
        ["valid-bom-1.6.json", "valid-saasbom-1.6.json"],
    ),
    Family("dbt", "v12", "stock_manifest.py", "WritableManifest", ["manifest_1.11.json"]),
]


def run() -> Iterator[Row]:
    if DATA is None:
        yield Row("left out: the schemas need REVGEN_DATA")
        return
    roots = json.loads((DATA / "families/families.json").read_bytes())
    for family in FAMILIES:
        with tempfile.TemporaryDirectory() as folder:
            yield from _rows(
                family, DATA / "families" / family.name / roots[family.name][family.revision], Path(folder)
            )


def _rows(family: Family, schema: Path, folder: Path) -> Iterator[Row]:
    name = f"{family.name}_codec"
    place = _build(name, family.revision, schema, folder)
    sys.path.append(str(place))
    package, stock = importlib.import_module(name), import_stock(schema, folder / family.stock_output)
    assert package.COMPILED == COMPILED
    codec, model = package.Codec(family.revision), getattr(stock, family.stock_root)
    samples = [schema.parent / "samples" / each for each in family.samples]
    for sample in samples:
        data = sample.read_bytes()
        costs = _race(codec, model, data)
        work = f"{family.name}, `{sample.name}` ({len(data) // 1000:,} kB)"
        yield Row(work, costs, by_build(STOCK, costs, compiled=2, pure=1))
    start = f"import sys; sys.path += {[str(place), str(folder)]}; data = open({str(samples[0])!r}, 'rb').read()\n"
    programs = {
        "generated": f"import {name}; {name}.Codec({family.revision!r}).decode(data)",
        STOCK: f"import {stock.__name__} as stock; stock.{family.stock_root}.model_validate_json(data)",
    }
    used = race_commands({peer: [sys.executable, "-c", start + code] for peer, code in programs.items()}, rounds=5)
    yield Row(f"{family.name}, import and first document", {peer: usage.cpu for peer, usage in used.items()})


def _race(codec: Any, model: Any, data: bytes) -> dict[str, float]:
    contenders = {
        "generated": lambda: codec.decode(data),
        STOCK: lambda: model.model_validate(from_json(data)),
        "model_validate_json": lambda: model.model_validate_json(data),
        FLOOR: lambda: from_json(data),
    }
    costs = race(contenders, rounds=15)
    costs[STOCK] = min(costs[STOCK], costs.pop("model_validate_json"))
    return costs


def _build(package: str, revision: str, schema: Path, folder: Path) -> Path:
    """Return the folder to import the package from."""
    for arguments in (["init", "--package", package, f"{revision}={schema}"], ["wheel" if COMPILED else "generate"]):
        subprocess.run([REVGEN, *arguments], cwd=folder, check=True, capture_output=True)
    if not COMPILED:
        return folder / "generated"
    with zipfile.ZipFile(next(folder.glob("dist/*.whl"))) as wheel:
        wheel.extractall(folder / "compiled")
    return folder / "compiled"
