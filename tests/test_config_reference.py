"""The pages on the config keep up with it."""

import re
import tomllib
from pathlib import Path

from revgen.config import Config

DOCS = Path(__file__).parents[1] / "docs"


def test_the_reference_names_every_key():
    schema = Config.model_json_schema()
    keys = {key for section in (schema, *schema["$defs"].values()) for key in section.get("properties", ())}
    named = set(re.findall(r"\w+", " ".join(re.findall(r"`(.+?)`", (DOCS / "config.md").read_text()))))
    assert len(keys) > 40
    assert keys - named == set()


def test_the_guides_snippets_are_valid_config():
    snippets = re.findall(r"^```toml\n(.*?)^```", (DOCS / "adding-a-protocol.md").read_text(), re.M | re.S)
    assert snippets
    for snippet in snippets:
        assert Config.model_validate({"package": "sample", "revisions": [], **tomllib.loads(snippet)})
