"""A config and a lock that release 0.1.0 wrote, when a `oneOf` of required keys was still lowered to several records.

Their URLs lead nowhere, so all that is generated comes from the lock.
"""

import json
import shutil
from pathlib import Path

import pytest

from revgen.lock import read_lock
from revgen.pipeline.generate import generate
from support.lowering import const, record, ref
from support.packages import import_generated

STORED = Path(__file__).parent / "stored" / "0.1.0"
PIPELINE = {"steps": [{"run": "make"}, {"name": "a", "uses": "b"}], "tag": {"label": "c"}, "owner": {"name": "d"}}


@pytest.fixture
def config_file(tmp_path, monkeypatch):
    monkeypatch.setenv("REVGEN_MIRROR", str(tmp_path / "nothing"))
    return shutil.copytree(STORED, tmp_path / "project") / "revgen.toml"


def locked(folder):
    return read_lock((folder / "revgen.lock").read_text(encoding="utf-8"), "revgen.lock")


def assert_translates(package, revisions):
    for source in revisions:
        for target in revisions:
            written = package.translate(PIPELINE | {"version": f"{source}.0"}, source, target, strict=True).frame
            assert written == PIPELINE | {"version": f"{target}.0"}


def test_it_generates_offline_and_keeps_its_revisions(config_file):
    generate(config_file, formatted=False)
    assert locked(config_file.parent) == locked(STORED)
    assert_translates(import_generated(config_file), "12")


def test_a_revision_that_is_lowered_today_aligns_with_it(config_file):
    step = record("name", "run", "uses") | {"oneOf": [{"required": ["run"]}, {"required": ["uses"]}]}
    fields = {"steps": {"type": "array", "items": ref("step")}, "tag": record("label"), "owner": record("name")}
    (config_file.parent / "3.json").write_text(
        json.dumps(record(version=const("3.0"), **fields) | {"$defs": {"step": step}})
    )
    text = config_file.read_text().replace("stored_pipeline", "grown_pipeline")
    config_file.write_text(f'{text}\n[[revisions]]\nname = "3"\npath = "3.json"\n')
    generate(config_file, formatted=False)
    assert_translates(import_generated(config_file), "123")
