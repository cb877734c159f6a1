"""The worked examples of docs/inputs.md: a document format in several files, and an OpenAPI document in YAML."""

import json
import re

import pytest

from revgen.files import digest
from revgen.load import read_config
from revgen.pipeline.generate import generate
from support.examples import EXAMPLES, run_guide
from support.packages import import_generated


@pytest.fixture
def build(data, tmp_path, monkeypatch):
    def build(example, family, pins=None):
        text = (EXAMPLES / example / "revgen.toml").read_text(encoding="utf-8")
        if pins:
            text = re.sub(r"[0-9a-f]{64}", lambda _: next(pins), text)
        (tmp_path / "revgen.toml").write_text(text, encoding="utf-8")
        monkeypatch.setenv("REVGEN_MIRROR", str(data / "families" / family))
        generate(tmp_path / "revgen.toml", formatted=False)
        return import_generated(tmp_path / "revgen.toml")

    return build


def test_cyclonedx_runs_its_guide_and_reads_published_boms(build, data):
    package = build("cyclonedx", "cyclonedx")
    assert type(run_guide(package, "inputs.md")["bom"]).__name__ == "Bom"
    for revision in package.tables.REVISIONS:
        value = json.loads(next(iter(sorted(data.glob(f"families/cyclonedx/{revision}/samples/*.json")))).read_bytes())
        codec = package.Codec(revision, strict=True)
        assert codec.dump(codec.load("Bom", value)) == value


def test_openai_runs_its_guide_and_keeps_only_its_roots(build, data):
    # The example pins the published files. The data folder's copies differ from those by a link in a description.
    revisions = read_config(EXAMPLES / "openai/revgen.toml").order
    pins = (digest((data / "families/openai-api" / each / "openapi.yaml").read_bytes()) for each in revisions)
    package = build("openai", "openai-api", pins)
    assert run_guide(package, "inputs.md")["request"].messages[0].role == "user"
    assert not hasattr(package.types, "CreateImageRequest")
