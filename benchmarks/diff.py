"""`revgen diff` and `revgen report`, each as a whole process."""

import json
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from itertools import combinations, pairwise
from pathlib import Path
from typing import Any

from revgen.load import read_config

from .harness import DATA, ROOT, Row, Target, at_most, race_commands

MCP = ROOT / "spec/mcp/revgen.toml"
REVGEN = [sys.executable, "-m", "revgen"]
DIFF = [*REVGEN, "diff", "--fail-on", "none"]
FILES = {"mcp": ("2025-11-25", "2026-07-28"), "acp": ("1.21.0", "2.0.0-alpha.3"), "dap": ("1.65.0", "1.71.0")}


def _record(index: int, kind: str, **more: Any) -> dict[str, Any]:
    properties = {"tag": {"const": f"t{index}"}, f"size{index}": {"type": kind}, **more}
    return {"type": "object", "properties": properties, "required": ["tag"]}


def _ref(index: int) -> dict[str, str]:
    return {"$ref": f"#/$defs/T{index}"}


def _ring(size: int, kind: str) -> dict[str, Any]:
    return {"$defs": {f"T{index}": _record(index, kind, next=_ref((index + 1) % size)) for index in range(size)}}


def _union(size: int, kind: str) -> dict[str, Any]:
    return {"anyOf": [_ref(index) for index in range(size)], "$defs": {f"T{i}": _record(i, kind) for i in range(size)}}


def _nested(size: int, kind: str) -> dict[str, Any]:
    def level(index: int) -> dict[str, Any]:
        return {"anyOf": [{"type": "object", "properties": {key: _ref(index + 1)}, "required": [key]} for key in "ab"]}

    return {"$defs": {**{f"T{index}": level(index) for index in range(size)}, f"T{size}": {"type": kind}}}


def _timed(work: str, commands: dict[str, list[Any]], limit: float | None = None) -> Row:
    slowest = max(each.cpu for each in race_commands(commands, rounds=3).values())
    return Row(work, {"CPU": slowest}, Target(f"under {limit:g} s", slowest < limit) if limit else None)


def _scaled(work: str, make: Callable[[int, str], Any], folder: Path) -> Iterator[Row]:
    commands: dict[str, list[Any]] = {}
    for column, size in (("CPU", 150), ("at ten times the size", 1500)):
        files = [folder / f"{size}-{kind}.json" for kind in ("number", "integer")]
        for file, kind in zip(files, ("number", "integer"), strict=True):
            file.write_text(json.dumps(make(size, kind)))
        commands[column] = [*DIFF, *files]
    costs = {column: usage.cpu for column, usage in race_commands(commands, rounds=2).items()}
    yield Row(work, costs, at_most(10, "at ten times the size", costs))


def _families(folder: Path) -> Iterator[Row]:
    shutil.copytree(f"{DATA}/families", folder / "families", ignore=shutil.ignore_patterns("samples"))
    # OCI 1.3.0 has one reference with a typo.
    typo = folder / "families/oci-runtime/1.3.0/defs.json"
    typo.write_bytes(typo.read_bytes().replace(b'"#definitions/', b'"#/definitions/'))
    for family, roots in json.loads((folder / "families/families.json").read_bytes()).items():
        files = [folder / "families" / family / path for path in roots.values()]
        steps = {str(new): [*DIFF, old, new] for old, new in pairwise(files)}
        yield _timed(f"diff, the slowest step of {family}", steps, 10)


def _reports(folder: Path) -> Iterator[Row]:
    configs = {"all of MCP": MCP}
    for family in ("cyclonedx", "dbt") if DATA else ():
        roots = json.loads(Path(f"{DATA}/families/families.json").read_bytes())[family]
        files = {name: Path(f"{DATA}/families/{family}/{path}") for name, path in roots.items()}
        configs[f"all of {family}"] = _config(folder / f"{family}.toml", files)
    files = {str(index): folder / f"revision{index}.json" for index in range(100)}
    for index, file in enumerate(files.values()):
        file.write_text(json.dumps(_union(10 + index // 10, "integer" if index % 2 else "number")))
    configs["100 revisions"] = _config(folder / "many.toml", files)
    for work, config in configs.items():
        yield _timed(f"report, {work}", {"": [*REVGEN, "report", "-c", config, "-o", folder / "report.html"]})


def _config(file: Path, schemas: dict[str, Path]) -> Path:
    entries = (f'[[revisions]]\nname = "{name}"\npath = {json.dumps(str(path))}\n' for name, path in schemas.items())
    file.write_text('package = "schemas"\n' + "".join(entries))
    return file


def run() -> Iterator[Row]:
    pairs = combinations(read_config(MCP).order, 2)
    yield _timed("diff, the slowest MCP pair", {f"{a} {b}": [*DIFF, "-c", MCP, a, b] for a, b in pairs}, 0.5)
    for protocol, revisions in FILES.items() if DATA else ():
        files = [f"{DATA}/schemas/{protocol}/{each}/schema.json" for each in revisions]
        yield _timed(f"diff, {protocol.upper()} {' to '.join(revisions)} as bare files", {"": [*DIFF, *files]}, 2)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield from _families(folder) if DATA else ()
        yield from _reports(folder)
        yield from _scaled("diff, a ring of 150 definitions, all changed", _ring, folder)
        yield from _scaled("diff, a union of 150 arms, all changed", _union, folder)
        yield from _scaled("diff, untagged unions nested 150 deep", _nested, folder)
