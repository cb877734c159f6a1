"""The config and the lock in tests/released, as revgen 0.1.0 wrote them. Never regenerate them."""

import shutil
from pathlib import Path

from revgen.pipeline.generate import generate
from support.packages import import_generated


def test_a_released_lock_generates_without_its_schemas_under_the_configs_old_names(tmp_path, monkeypatch):
    folder = shutil.copytree(Path(__file__).parent / "released", tmp_path / "project")
    (tmp_path / "mirror").mkdir()
    monkeypatch.setenv("REVGEN_MIRROR", str(tmp_path / "mirror"))
    generate(folder / "revgen.toml", formatted=False)
    package = import_generated(folder / "revgen.toml")
    value = {"ship_to": {"city": "Oslo"}, "lines": [{"price": {"cents": 5}}]}
    order = package.Codec("2").load("Document", value | {"gift": True})
    assert (order.ship_to, order.lines[0].price) == (package.types.ShipTo(town="Oslo"), package.types.Money(cents=5))
    assert package.Codec("1").dump(order) == value
