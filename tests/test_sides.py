"""Protocols whose config names one sender, or more than two."""

import json

from support.diffs import record, ref
from support.packages import build_package, revgen, write_project

CALL = {"jsonrpc": "2.0", "id": 1, "method": "count"}
ANSWER = {"jsonrpc": "2.0", "id": 1, "result": {"total": 2}}


def schema(total):
    request, result = record({"method": {"const": "count"}}, "method"), record({"total": {"type": total}})
    return {"$defs": {"CountRequest": request, "CountResult": result, "Calls": ref("CountRequest")}}


def config(*senders):
    return "[envelope]\n[methods.requests]\n" + "".join(f'{each} = "Calls"\n' for each in senders)


def check(folder, *records):
    (folder / "log.jsonl").write_text("\n".join(map(json.dumps, records)))
    return revgen("check", "-c", folder / "revgen.toml", folder / "log.jsonl")


def test_a_lone_sender_is_answered_by_the_server(tmp_path):
    package = build_package(tmp_path, {"1": schema("integer")}, config("client"), formatted=True)
    assert package.Codec("1").decode(ANSWER, sender="server", pending={1: "count"}).result.total == 2
    assert check(tmp_path, {"sender": "client", "frame": CALL}, {"sender": "server", "frame": ANSWER}).exit_code == 0
    assert check(tmp_path, {"sender": "server", "frame": CALL}).exit_code == 1


def test_a_diff_names_the_side_that_only_answers(tmp_path):
    file = write_project(tmp_path, {"1": schema("integer"), "2": schema("string")}, config("client"))
    (change,) = json.loads(revgen("diff", "-c", file, "--format", "json").stdout)["changes"]
    assert change["peers"] == {"old-senders": ["server"], "old-receivers": ["client"]}


def test_traffic_of_three_senders_is_checked_by_record_only(tmp_path):
    build_package(tmp_path, {"1": schema("integer")}, config("a", "b", "c"), formatted=True)
    assert check(tmp_path, {"revision": "1", "sender": "c", "method": "count", "frame": CALL}).exit_code == 0
    refused = check(tmp_path, {"sender": "c", "frame": CALL})
    assert (refused.exit_code, "more than two senders" in refused.stderr) == (2, True)
