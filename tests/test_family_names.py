"""The names of the real schema families, after plain `init` and `generate`."""

import re

import pytest

from revgen.align import align
from revgen.load import read_config
from revgen.lock import open_lock
from revgen.naming import class_name
from support.families import NAMES

MADE_UP = re.compile(
    r"^Https?(?![A-Z][a-z]+$|V\d).*(Com|Org|Json)|^Legacy|Object$|\d$"
    r"|(Second|Third|Fourth|Fifth|Sixth|Seventh|Eighth|Ninth|Tenth)(?![a-z])"
)
EXPECTED = {
    "asyncapi": ["Info", "Server", "MqttServer", "MqttServerLastWill", "KafkaV05Channel"],
    "cyclonedx": ["Component", "ComponentPedigree", "CallstackFrame", "StandardLevel"],
    "dbt": ["ColumnInfo", "Exposure", "ManifestMetadata", "UnitTestOverrides"],
    "github-workflows": ["Step", "JobStrategy", "OnPush", "WorkflowCallInput"],
    "oci-runtime": ["Process", "ProcessRlimit", "LinuxResources", "WindowsDevice"],
    "openai-api": ["CreateChatCompletionRequest", "ChoiceLogprobs", "RunLastError"],
    "openapi-meta": ["Operation", "PathItem", "Info"],
    "sarif": ["Run", "Result", "Message"],
    "vega-lite": ["TopLevelUnitSpec", "ValueDefNumber", "ConditionalPredicateNumberArray"],
}


def lowered(family):
    return [each.revision for each in open_lock(read_config(family.config_file)).revisions.values()]


@pytest.mark.parametrize("name", NAMES)
def test_few_classes_have_a_long_or_a_made_up_name(families, name):
    types = families[name].package.types
    classes = {each for each in types.__all__ if getattr(getattr(types, each), "__name__", "") == each}
    # A schema may itself call a type `RunObject` or `X509`. That is no mark of ours, but a long name counts anyway.
    keys = (each.source_name for revision in lowered(families[name]) for each in revision.definitions.values())
    own = {class_name(key.rpartition("/")[2].removesuffix(".json")) for key in keys}
    poor = sorted(each for each in classes if len(each) > 45 or (MADE_UP.search(each) and each not in own))
    assert len(poor) <= 0.05 * len(classes), poor
    assert classes >= set(EXPECTED[name])


@pytest.mark.parametrize("name", NAMES)
def test_the_newest_revision_takes_no_name_away(families, name):
    revisions = lowered(families[name])
    config = read_config(families[name].config_file).model_copy(update={"version_fields": []})
    before, after = align(revisions[:-1], config), align(revisions, config)
    assert before.classes.keys() - after.classes.keys() - after.aliases.keys() == set()
