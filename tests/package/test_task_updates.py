"""What a server reads of a `tasks/update` whose answers it may never have asked for."""

import pytest

from mcp_codec import meta_keys
from mcp_codec.extensions import tasks
from tests.support.wire import META, NEWEST, Wire, request


def update(**answers):
    declared = META | {meta_keys.CLIENT_CAPABILITIES: {"extensions": {tasks.NAME: {}}}}
    return request("tasks/update", {"taskId": "t", "inputResponses": answers, "_meta": declared})


def test_an_answer_of_no_known_kind_is_left_out_and_reported():
    frame, wire = update(stray={"colour": "red"}, name={"action": "decline"}), Wire(NEWEST, extensions=[tasks.NAME])
    assert list(wire.decode(frame).params.input_responses) == ["name"]
    assert wire.dropped == {"/params/inputResponses/stray": {"colour": "red"}}
    assert not Wire(NEWEST, strict=True, extensions=[tasks.NAME]).accepts(frame)


@pytest.mark.parametrize("answer", [{"action": "maybe"}, {"content": {"name": "Ada"}}, {"roots": 5}, 5])
def test_a_malformed_answer_is_still_an_error(answer):
    assert Wire(NEWEST, extensions=[tasks.NAME]).refusal(update(name=answer)).code == -32602
