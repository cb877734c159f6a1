"""The reserved `_meta` keys, and the `data` of an error."""

import json
import pickle

import pytest

from mcp_codec import Codec, Connection, ProtocolError, error_codes, meta, meta_keys, types
from tests.support.connections import PEER, idle, one, reply
from tests.support.wire import META, NEWEST, OLDER, SUBSCRIBED, notification, request, response

FULL = META | {
    meta_keys.PROGRESS_TOKEN: 0,
    meta_keys.CLIENT_INFO: PEER,
    meta_keys.CLIENT_CAPABILITIES: {"sampling": {}},
    meta_keys.LOG_LEVEL: "error",
}
READERS = [getattr(meta, name) for name in meta.__all__]


@pytest.mark.parametrize("method", ["tools/list", "acme/pulse"])
def test_a_request_its_params_and_its_frame_give_the_same_typed_values(method):
    frame = request(method, {"_meta": FULL})
    message = Codec(NEWEST).decode(frame)
    for each in (message, message.params, frame):
        assert meta.progress_token(each) == 0
        assert meta.protocol_version(each) == NEWEST
        assert meta.client_info(each) == types.Implementation(**PEER)
        assert meta.client_capabilities(each).sampling == types.ClientCapabilitiesSampling()
        assert meta.log_level(each) == "error"


def test_results_and_notifications_have_keys_too():
    result = {"resultType": "complete", "content": [], "_meta": {meta_keys.SERVER_INFO: PEER}}
    answer = Codec(NEWEST).decode(response(result), pending={7: "tools/call"})
    assert meta.server_info(answer).name == meta.server_info(answer.result).name == "skiff"
    assert meta.subscription_id(Codec(NEWEST).decode(notification("notifications/tools/list_changed", SUBSCRIBED))) == 7
    related = request("ping", {"_meta": {meta_keys.RELATED_TASK: {"taskId": "t"}}})
    assert meta.related_task(Codec("2025-11-25").decode(related)).task_id == "t"


@pytest.mark.parametrize(("sent", "expected"), [(1.0, 1), (-0.0, 0), (1e18, 10**18), ("1.0", "1.0"), (1.5, None)])
def test_a_token_or_an_id_is_never_a_float(sent, expected):
    frame = request("ping", {"_meta": {meta_keys.PROGRESS_TOKEN: sent, meta_keys.SUBSCRIPTION_ID: sent}})
    for given in (meta.progress_token(frame), meta.subscription_id(frame)):
        assert (given, type(given)) == (expected, type(expected))


def test_a_class_that_describes_meta_can_be_read():
    params = types.CallToolRequestParams(name="tide", meta=types.RequestMetaObject(progress_token="p"))
    assert meta.progress_token(params) == "p"


@pytest.mark.parametrize("revision", OLDER)
def test_a_later_revisions_key_with_a_bad_value_reads_as_absent(revision):
    keys = [value for name, value in vars(meta_keys).items() if name.isupper() and name != "PROGRESS_TOKEN"]
    for frame in (request("ping"), request("ping", {"_meta": dict.fromkeys(keys, True)})):
        assert {read(Codec(revision).decode(frame)) for read in READERS} == {None}


def rejected_with(error, revision=NEWEST):
    server = Connection("server", revision)
    data = server.reject(error, one(server, request("tools/list", {"_meta": META} if revision == NEWEST else {})))
    assert idle(server)
    return json.loads(data)["error"]


@pytest.mark.parametrize("data", [{"uri": "tide://x"}, 0, False, [], ""])
@pytest.mark.parametrize("revision", [*OLDER, NEWEST])
def test_reject_sends_an_errors_data(revision, data):
    assert rejected_with(ProtocolError("no", 1, data=data), revision) == {"code": 1, "message": "no", "data": data}


def test_an_error_without_data_has_no_such_key():
    assert rejected_with(ProtocolError("no", 1)) == {"code": 1, "message": "no"}


def test_a_missing_capability_can_be_reported():
    data = {"requiredCapabilities": {"sampling": {}}}
    code = error_codes.MISSING_REQUIRED_CLIENT_CAPABILITY
    assert rejected_with(ProtocolError("no", code, data=data)) == {"code": code, "message": "no", "data": data}


@pytest.mark.parametrize("data", [object(), float("nan"), {1: 2}, "\ud800"])
def test_data_that_cannot_be_sent_still_ends_the_request(data):
    assert rejected_with(ProtocolError("no", 1, data=data)) == {"code": error_codes.INTERNAL_ERROR, "message": "no"}


def test_the_data_of_another_peers_rejection_is_not_passed_on():
    other = one(Connection("server"), request("tools/list", {"_meta": META | {meta_keys.PROTOCOL_VERSION: "secret"}}))
    assert other.data["requested"] == "secret"
    assert rejected_with(other) == {"code": error_codes.INTERNAL_ERROR, "message": "Internal error"}


def test_data_survives_pickling():
    assert pickle.loads(pickle.dumps(ProtocolError("no", 1, data=[2]))).data == [2]


def test_a_stateless_initialize_is_an_unknown_method_unless_it_makes_an_offer():
    server = Connection("server")
    assert reply(server, request("initialize", {"_meta": META}))["error"]["code"] == error_codes.METHOD_NOT_FOUND
    offer = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": PEER, "_meta": META}
    assert isinstance(one(server, request("initialize", offer)), types.InitializeRequest)
    assert server.revision == "2025-06-18"
