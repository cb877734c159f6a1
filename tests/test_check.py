"""`revgen check`, on MCP."""

import json
import os
import pty
import subprocess
import sys
import tracemalloc
from contextlib import suppress
from pathlib import Path

import pytest
from click.testing import CliRunner

from revgen.check import Audit, import_package, read_lines
from revgen.check import audit as audit_module
from revgen.cli import main
from revgen.load import read_config
from tests.support.connections import cancel, greeting, initialize
from tests.support.prose import BROKEN, TOLERATED
from tests.support.session import REVISIONS, session
from tests.support.wire import CACHED, META, NEWEST, TOOL, notification, request, response

CONFIG = Path(__file__).parents[1] / "spec/mcp/revgen.toml"
ROOTS = {"roots": [{"uri": "file:///charts"}]}


def lines(items):
    return b"".join((each if isinstance(each, bytes) else json.dumps(each).encode()) + b"\n" for each in items)


def run(transcript, *arguments):
    return CliRunner().invoke(main, ["check", "-c", str(CONFIG), *arguments], input=transcript, catch_exceptions=False)


def audit(transcript, *arguments):
    """The findings as (line, kind, pointer), and the summary."""
    done = run(transcript if isinstance(transcript, bytes) else lines(transcript), "--format", "json", *arguments)
    report = json.loads(done.stdout)
    assert done.exit_code == bool(report["findings"])
    return [(each["line"], each["kind"], each["pointer"]) for each in report["findings"]], report["summary"]


def record(revision, sender, method, frame):
    return {"revision": revision, "sender": sender, "method": method, "frame": frame}


FORMS = {
    "records": lambda each: each,
    "records without methods": lambda each: {key: each[key] for key in ("revision", "sender", "frame")},
    "senders and frames": lambda each: {key: each[key] for key in ("sender", "frame")},
    "plain frames": lambda each: each["frame"],
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("revision", REVISIONS)
def test_a_valid_session_is_followed_in_every_form(revision, form):
    records = session(revision)
    findings, summary = audit([FORMS[form](each) for each in records])
    leaks = [(11, "foreign", f"/result/tools/{n}/annotations") for n in range(8) if revision == "2024-11-05"]
    assert (findings, summary["revisions"]) == (leaks, {revision: len(records)})


def test_the_invalid_frames_of_the_recorded_traffic_are_found(data):
    transcript = b"".join(file.read_bytes() for file in sorted((data / "mcp-traffic").glob("*.jsonl")))
    expected = {number for number, line in enumerate(transcript.splitlines(), 1) if not json.loads(line)["valid"]}
    findings, summary = audit(transcript)
    assert {line for line, kind, _ in findings if kind == "invalid"} == expected
    assert (summary["invalid"], summary["broken"]) == (len(expected), 0) and summary["foreign"] > 0


def test_recorded_traffic_gives_the_same_findings_without_its_senders(data):
    for file in sorted((data / "mcp-traffic").glob("*.jsonl")):
        records = [json.loads(line) for line in file.read_bytes().splitlines()]
        told, guessed = (audit(list(map(FORMS[form], records))) for form in ("senders and frames", "plain frames"))
        assert guessed == told, file.name


def test_the_text_report_names_line_pointer_and_cause(tmp_path):
    file = tmp_path / "t.jsonl"
    leaky = record("2024-11-05", "server", "tools/list", response({"tools": [TOOL | {"title": "Tide"}]}))
    file.write_bytes(lines([leaky, b"", b"oops", record(NEWEST, "client", "ping", request("ping"))]))
    done = run(b"", str(file))
    assert done.exit_code == 1
    assert done.stdout.replace(str(file), "t").splitlines() == [
        't:1: foreign: /result/tools/0/title: "title" exists from 2025-06-18; this frame is 2024-11-05',
        "t:3: broken: not JSON: expected value at column 1; each frame must be on one line",
        't:4: invalid: /method: "ping" exists until 2025-11-25; this connection is 2026-07-28',
        "2 frames (1 at 2024-11-05, 1 at 2026-07-28): 1 invalid, 1 foreign field, 1 broken line.",
    ]


def test_a_field_that_only_earlier_revisions_have_is_foreign_too():
    tools = [TOOL, TOOL | {"execution": {}, "_meta": {"execution": 1}}]
    frames = [request("tools/list", {"_meta": META}), response(CACHED | {"tools": tools})]
    assert audit(frames)[0] == [(2, "foreign", "/result/tools/1/execution")]


def test_what_a_codec_would_tolerate_is_invalid():
    frame = response({"tools": [], "nextCursor": None})
    assert audit([record("2025-06-18", "server", "tools/list", frame)])[0] == [(1, "invalid", "/result/nextCursor")]


@pytest.mark.parametrize("form", FORMS)
def test_each_member_of_a_batch_is_judged(form):
    calls = [request("tools/call"), request("tools/call", {"name": "t", "task": {}}), request("prompts/get")]
    batch = [each | {"id": number} for number, each in enumerate(calls)]
    findings, summary = audit([FORMS[form](record("2025-03-26", "client", None, batch))], "--revision", "2025-03-26")
    assert findings == [(1, "invalid", "/0/params"), (1, "invalid", "/2/params"), (1, "foreign", "/1/params/task")]
    assert summary["invalid"] == 1


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("other", [("roots/list", ROOTS), ("ping", {})], ids=lambda pair: pair[0])
def test_one_id_in_use_on_both_sides_is_told_apart(other, first):
    answers = [response({"tools": [TOOL | {"icons": []}]}), response(other[1])]
    for asks in ([request("tools/list"), request(other[0])], [request(other[0]), request("tools/list")]):
        findings, _ = audit([*asks, answers[first], answers[1 - first]], "--revision", "2025-06-18")
        assert findings == [(3 + first, "foreign", "/result/tools/0/icons")]


def test_a_late_answer_to_a_cancelled_request_is_no_fault_but_one_to_no_request_is():
    frames = [request("roots/list"), notification("notifications/cancelled", {"requestId": 7}), response(ROOTS)]
    assert audit([*frames, response(ROOTS)], "--revision", "2025-06-18")[0] == [(4, "invalid", "/id")]


def test_a_recording_that_began_late_asks_for_its_revision():
    done = run(lines([request("tools/list")]))
    assert done.exit_code == 1 and "pass --revision" in done.stdout
    assert audit([request("tools/list")], "--revision", "2024-11-05")[0] == []


@pytest.mark.parametrize(
    "line",
    [
        b'{"jsonrpc": "2.0", "id"',
        b'{"a": "\xff"}',
        b'{"a": NaN}',
        b"[" * 100_000,
        record("1999-01-01", "client", "ping", request("ping")),
        record(["x"], "client", "ping", request("ping")),
        record(NEWEST, "proxy", "ping", request("ping")),
        record(NEWEST, "server", ["ping"], response({})),
    ],
    ids=lambda line: str(line)[:30],
)
def test_a_broken_line_is_reported_and_the_rest_is_checked(line):
    findings, summary = audit([line, request("tools/call")], "--revision", "2025-06-18")
    assert (findings, summary["broken"]) == ([(1, "broken", ""), (2, "invalid", "/params")], 1)


@pytest.mark.parametrize("frame", [5, None, "text", {}, [], [[]], {"id": {}, "result": 1}, {"method": [], "id": []}])
@pytest.mark.parametrize("form", FORMS)
def test_json_that_is_no_message_is_an_invalid_frame(frame, form):
    findings, _ = audit([FORMS[form](record("2025-06-18", "client", "ping", frame))], "--revision", "2025-06-18")
    assert [kind for _, kind, _ in findings] == ["invalid"]


@pytest.mark.parametrize(
    "save",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: data.rstrip(),
        lambda data: data.replace(b"\n", b" \t\n") + b"\n \n",
    ],
    ids=["BOM", "CRLF", "CR", "no last newline", "blanks"],
)
def test_a_file_gives_the_same_report_however_it_was_saved(save):
    frames = [each["frame"] for each in session("2024-11-05")] + [notification("acme/x", {"text": "a\u2028b\x85"})]
    clean = "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in frames).encode()
    assert audit(save(clean)) == audit(clean) and audit(clean)[1]["frames"] == len(frames)


def test_text_from_a_frame_cannot_act_on_a_terminal():
    frame = request("prompts/get", {"name": "p", "arguments": {"\x1b[2J\n::error::": 5}})
    output = run(lines([frame]), "--revision", "2025-06-18").stdout
    assert "\x1b" not in output and len(output.splitlines()) == 2


@pytest.mark.parametrize(
    ("arguments", "words"),
    [([], "is empty"), (["no-such.jsonl"], "cannot be read"), (["--revision", "2025-6-18"], "'2025-06-18'")],
)
def test_nothing_to_check_is_an_error(arguments, words):
    done = run(b"\n", *arguments)
    assert (done.exit_code, done.stdout) == (2, "") and words in done.stderr


def test_an_overlong_line_is_skipped_without_being_kept(tmp_path):
    (file := tmp_path / "t").write_bytes(b"12345\n" + b"x" * 3_000_000 + b"\n123456\nlast")
    with file.open("rb") as stream:
        assert list(read_lines(stream, 5)) == [(1, "12345\n"), (2, None), (3, None), (4, "last")]


def test_memory_does_not_grow_with_requests_that_are_never_answered(monkeypatch):
    monkeypatch.setattr(audit_module, "MAX_PENDING", 100)
    checker = Audit(import_package(read_config(CONFIG)), "2025-06-18", "t")

    def feed(numbers):
        assert not any(checker.line(n, json.dumps(request("tools/list") | {"id": f"{n:01000}"})) for n in numbers)

    feed(range(10))
    tracemalloc.start()
    feed(range(10, 3000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1_000_000


def test_a_terminal_is_shown_progress_while_the_report_goes_to_its_pipe(tmp_path):
    (file := tmp_path / "t.jsonl").write_bytes(lines([*session(NEWEST) * 20, b"oops"]))
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "revgen", "check", "-c", CONFIG, "--format", "json", file]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    ) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
        assert json.load(process.stdout)["summary"]["broken"] == 1
    os.close(ours)
    assert b"%" in shown and b"line" in shown


def test_each_rule_that_the_specification_gives_in_words_is_checked():
    cases = [case for case in BROKEN + TOLERATED if case[0].get("method") != "tasks/get"]
    findings, _ = audit([record(NEWEST, sender, method, frame) for frame, sender, method, _ in cases])
    assert findings == [(line, "invalid", case[3]) for line, case in enumerate(cases, 1)]
    asked = request("tools/list", {"_meta": META})
    assert audit([asked, {"sender": "server", "frame": cancel(7)}])[0] == [(2, "invalid", "/params/requestId")]
    opening = [initialize("2025-06-18"), greeting("2025-06-18")]
    assert audit([*opening, initialize("2024-11-05")])[0] == [(3, "invalid", "/method")]


def test_a_stateless_exchange_after_a_handshake_is_checked_at_its_own_revision():
    opening = [initialize("2025-06-18"), greeting("2025-06-18")]
    listing = response(CACHED | {"tools": [TOOL | {"execution": {}}]})
    findings, summary = audit([*opening, request("tools/list", {"_meta": META}), listing])
    assert findings == [(4, "foreign", "/result/tools/0/execution")]
    assert summary["revisions"] == {"2025-06-18": 2, NEWEST: 2}


def test_a_repeated_key_and_half_an_emoji_are_found_in_a_record_as_in_a_plain_frame():
    cut = request("ping", {"a": "cut \ud83d"})
    twice = json.dumps(record("2025-06-18", "client", "ping", request("ping"))).replace('"id"', '"id": 1, "id"')
    findings, _ = audit([twice.encode(), record("2025-06-18", "client", "ping", cut), cut, response({})])
    assert findings == [(1, "broken", ""), (2, "invalid", "/params/a"), (3, "invalid", "/params/a")]


TASKS = "io.modelcontextprotocol/tasks"
WITH_TASKS = {"_meta": META | {"io.modelcontextprotocol/clientCapabilities": {"extensions": {TASKS: {}}}}}
TASK = {"taskId": "t", "status": "working", "createdAt": "noon", "lastUpdatedAt": "noon", "ttlMs": None}


def with_tasks(task=TASK, task_id="t"):
    listen = request("subscriptions/listen", WITH_TASKS | {"notifications": {"taskIds": [task_id]}})
    return [
        record(NEWEST, "client", "tools/call", request("tools/call", WITH_TASKS | {"name": "tide"})),
        record(NEWEST, "server", "tools/call", response(task | {"resultType": "task"})),
        record(NEWEST, "client", "tasks/get", request("tasks/get", WITH_TASKS | {"taskId": task_id})),
        record(NEWEST, "server", "notifications/tasks", notification("notifications/tasks", task)),
        record(NEWEST, "client", "subscriptions/listen", listen | {"id": 8}),
    ]


@pytest.mark.parametrize("form", FORMS)
def test_the_frames_of_a_generated_extension_are_checked(form):
    assert audit(list(map(FORMS[form], with_tasks())))[0] == []
    assert audit(list(map(FORMS[form], with_tasks(TASK | {"ttlMs": "long"}, task_id=5))))[0] == [
        (2, "invalid", "/result/ttlMs"),
        (3, "invalid", "/params/taskId"),
        (4, "invalid", "/params/ttlMs"),
        (5, "invalid", "/params/notifications/taskIds/0"),
    ]


def test_a_task_for_a_request_that_did_not_declare_the_extension_is_invalid():
    frames = [request("tools/call", {"_meta": META, "name": "tide"}), response(TASK | {"resultType": "task"})]
    assert audit(frames)[0] == [(2, "invalid", "/result/resultType")]


def test_a_misspelt_extension_is_an_error():
    done = run(lines(with_tasks()), "--extension", "io.modelcontextprotocol/task")
    assert done.exit_code == 2 and TASKS in done.stderr


@pytest.mark.parametrize("form", FORMS)
def test_a_method_without_a_schema_is_not_clean_unless_it_is_allowed(form):
    frames = [("client", request("acme/ask")), ("server", response({})), ("client", [notification("acme/ask")])]
    transcript = [FORMS[form](record("2025-03-26", sender, "acme/ask", frame)) for sender, frame in frames]
    findings, summary = audit(transcript, "--revision", "2025-03-26", "--allow-method", "acme/other")
    assert findings == [(1, "unchecked", ""), (2, "unchecked", ""), (3, "unchecked", "/0")]
    assert (summary["unchecked"], summary["allowed"]) == (3, 0)
    done = run(lines(transcript), "--revision", "2025-03-26", "--allow-method", "acme/ask")
    assert done.exit_code == 0 and done.stdout.endswith("0 broken lines, 3 messages allowed unchecked.\n")
