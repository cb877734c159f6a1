"""Runs that overlap, output that has gone stale, and downloads that break off."""

import hashlib
import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from revgen.cli import progress
from support.packages import revgen, write_project

STRING, INTEGER = ({"type": "object", "properties": {"a": {"type": kind}}} for kind in ("string", "integer"))

# This run stops when it has replaced its first file, and goes on when it is given a line.
PAUSING = """
import os, sys
from revgen.cli import run
replace = os.replace
def pause(*paths):
    os.replace = replace
    replace(*paths)
    print("paused", flush=True)
    sys.stdin.readline()
os.replace = pause
run()
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_project(tmp_path, {"1": STRING}, package="demo")
    return tmp_path


def test_a_run_waits_for_one_that_is_writing_and_then_reads_the_newest_inputs(project):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", PAUSING, "generate"], **pipes) as first:
        assert first.stdout.readline() == "paused\n"
        with subprocess.Popen([sys.executable, "-m", "revgen", "generate"], **pipes) as second:
            said = second.stderr.readline()
            write_project(project, {"2": INTEGER}, package="demo")
            first.communicate("\n")
            second.communicate()
    assert said.startswith("Waiting for another run")
    assert (first.returncode, second.returncode) == (0, 0)
    assert revgen("generate", "--check", "--refresh").exit_code == 0
    assert [each.name for each in project.glob("generated/demo/v*.py")] == ["v2.py"]


def test_a_missing_config_leaves_nothing_behind(tmp_path):
    assert revgen("generate", "-c", tmp_path / "revgen.toml").exit_code == 2
    assert list(tmp_path.iterdir()) == []


def test_an_output_whose_link_was_repointed_is_out_of_date(project):
    for name in ("first", "second"):
        (project / name).mkdir()
    (project / "generated").symlink_to("first")
    assert revgen("generate").exit_code == revgen("generate", "--check").exit_code == 0
    (project / "generated").unlink()
    (project / "generated").symlink_to("second")
    assert revgen("generate", "--check").exit_code == 1
    revgen("generate")
    assert (project / "second/demo/v1.py").read_text() == (project / "first/demo/v1.py").read_text()


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("schema0.json", "string", "integer"),
        ("revgen.toml", '"demo"', '"demo"\n[[fields]]\nat = ["*.a"]\nonly = ["y"]'),
        ("generated/demo/_decoders.py", "is str", "is not None"),
    ],
)
def test_traffic_is_not_checked_against_a_stale_package(project, name, old, new):
    (project / "log.jsonl").write_text('{"a": "x"}\n')
    check = ["check", "--revision", "1", "log.jsonl"]
    assert "has not been generated" in revgen(*check).output
    revgen("generate")
    assert revgen(*check).exit_code == 0
    (project / name).write_text((project / name).read_text().replace(old, new))
    done = revgen(*check)
    assert done.exit_code == 2 and "out of date" in done.output and "revgen generate" in done.output


BODY = json.dumps(STRING).encode()
HALF = BODY[: len(BODY) // 2]


@pytest.mark.parametrize(
    "sent",
    [
        b"Content-Length: %d\r\n\r\n%s" % (len(BODY), HALF),
        b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n" % (len(HALF), HALF),
        b"\r\n" + HALF,
    ],
    ids=["length", "chunks", "until closed"],
)
def test_a_download_that_was_cut_short_is_not_offered_as_a_new_pin(project, monkeypatch, sent):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.1 200 OK\r\n" + sent)

    monkeypatch.delenv("REVGEN_MIRROR", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        pin = f'url = "http://127.0.0.1:{server.server_port}/a.json"\nsha256 = "{hashlib.sha256(BODY).hexdigest()}"'
        (project / "revgen.toml").write_text(f'package = "demo"\n[[revisions]]\nname = "1"\n{pin}\n')
        threading.Thread(target=server.handle_request, daemon=True).start()
        done = revgen("generate")
    assert done.exit_code == 2 and "cut short" in done.output and "try again" in done.output
    assert hashlib.sha256(HALF).hexdigest() not in done.output


def test_only_a_long_run_shows_its_steps(project, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 3600)
    assert revgen("generate").stderr == ""
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    done = revgen("generate", "--refresh")
    assert "s] Reading revision 1\n" in done.stderr and "s] Generating the codecs\n" in done.stderr
    assert done.stdout == "Up to date.\n"
