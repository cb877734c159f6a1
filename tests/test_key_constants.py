"""`[keys.NAME]` in the config."""

import pytest

from revgen.errors import RevgenError
from support.packages import build_package


def schema(*keys):
    labels = {"type": "object", "properties": {key: {"type": "string"} for key in keys}}
    return {"type": "object", "properties": {"title": {"type": "string"}, "labels": labels}}


def test_each_key_of_any_revision_gets_a_constant_that_a_later_revision_cannot_take(tmp_path):
    schemas = {"1": schema("z.org/ownerName", "gone"), "2": schema("a.org/ownerName", "z.org/ownerName", "class")}
    package = build_package(tmp_path, schemas, '[keys.label]\nunder = "labels"\nmore = ["trace-id"]')
    assert {name: value for name, value in vars(package.label_keys).items() if name.isupper()} == {
        "OWNER_NAME": "z.org/ownerName",
        "A_ORG_OWNER_NAME": "a.org/ownerName",
        "GONE": "gone",
        "CLASS": "class",
        "TRACE_ID": "trace-id",
    }


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ('[keys.label]\nunder = "lables"', "no class has the field 'lables'"),
        ('[keys."../label"]\nunder = "labels"', "cannot name a public module"),
    ],
)
def test_a_mistake_in_the_section_is_named(tmp_path, config, words):
    with pytest.raises(RevgenError, match=words):
        build_package(tmp_path, {"1": schema("owner")}, config)
