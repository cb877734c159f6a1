"""The config's `roots` and `surfaces`."""

import shutil
from pathlib import Path

import pytest

from revgen.errors import RevgenError
from revgen.pipeline.generate import generate
from support.diffs import record, ref
from support.packages import build_package, import_generated, lint_findings

TEXT = {"type": "string"}


def harbour(boat, **more):
    definitions = {
        boat: record({"name": TEXT, "rig": ref("Rig"), **more}, "name", **{"not": ref("Wreck")}),
        "Rig": {"enum": ["sloop", "ketch"]},
        "Wreck": record({"sunk": {"const": True}}, "sunk"),
        "Engine": record({"fuel": TEXT}),
        "Crane": record({"load": {"type": "string", "pattern": "t$"}}),
    }
    return record({"boat": ref(boat), "crane": ref("Crane")}) | {"$defs": definitions}


SCHEMAS = {"1": harbour("ship"), "2": harbour("Boat", engine=ref("Engine"))}


@pytest.mark.parametrize("root", ["Boat", "ship"])
def test_roots_keep_what_they_use_in_every_revision_under_any_name(tmp_path, root):
    package = build_package(tmp_path, SCHEMAS, f'roots = ["{root}"]')
    assert package.types.__all__ == ["Boat", "Engine", "Rig", "Ship", "Wreck"]
    assert package.v1.__all__ == ["Engine", "Rig", "Ship", "Wreck"]
    assert "jsonschema-rs" not in (tmp_path / "generated/pyproject.toml").read_text()
    boat = package.Codec("2").load("Boat", {"name": "Tern", "engine": {"fuel": "diesel"}})
    assert package.Codec("1").dump(boat) == {"name": "Tern"}
    with pytest.raises(package.ProtocolError, match="rules out"):
        package.Codec("1").load("Boat", {"name": "Tern", "sunk": True})
    with pytest.raises(TypeError, match="not among this package's roots"):
        package.Codec("2").decode({})


def test_the_root_of_the_schema_leaves_out_the_definitions_that_it_never_uses(tmp_path):
    package = build_package(tmp_path, {"1": SCHEMAS["1"]}, 'roots = ["Document"]')
    assert "Engine" not in package.types.__all__
    assert package.Codec("1").decode({"crane": {"load": "5t"}}).crane.load == "5t"


def test_a_revision_may_have_none_of_the_roots(tmp_path):
    schemas = {"0": record({"mast": TEXT}), **SCHEMAS}
    package = build_package(tmp_path, schemas, 'roots = ["Engine"]\ntyped_dicts = true', formatted=True)
    assert not hasattr(package.v0, "Engine") and package.v1.Engine(fuel="coal")
    assert lint_findings(package) == ""
    with pytest.raises(package.ProtocolError, match="Engine"):
        package.Codec("0").load("Engine", {})


def test_an_unknown_root_is_refused(tmp_path):
    with pytest.raises(RevgenError, match=r"(?s)#/roots/1: .*did you mean 'Boat'"):
        build_package(tmp_path, SCHEMAS, 'roots = ["Rig", "Baot"]')


def test_surfaces_can_be_left_out(tmp_path):
    build_package(tmp_path, SCHEMAS, package="with_surfaces")
    package = build_package(tmp_path, SCHEMAS, "surfaces = false\ntyped_dicts = true")
    folder = Path(package.__file__).parent
    assert not list(folder.glob("v*.py")) and (folder / "wire/v1.py").exists()
    assert all(hasattr(package, name) for name in package.__all__)
    document = {"boat": {"name": "Tern"}}
    assert package.Codec("1").dump(package.Codec("2").decode(document)) == document


def test_a_protocol_keeps_its_messages_whatever_its_roots(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "spec/mcp", tmp_path / "spec/mcp")
    config = folder / "revgen.toml"
    config.write_text(config.read_text().replace('"mcp_codec"', '"mcp_small"\nroots = ["Tool"]\nsurfaces = false'))
    generate(config, formatted=False)
    package = import_generated(config)
    frame = {"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": "hi"}]}}
    assert package.Codec("2025-06-18").decode(frame, pending={1: "tools/call"}).result.content[0].text == "hi"
    assert "ClientRequest" not in package.types.__all__
