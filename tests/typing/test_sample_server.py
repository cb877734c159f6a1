"""A user's program runs, and passes both type checkers in strict mode."""

import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SAMPLE = Path(__file__).with_name("sample_server.py")
GENERATED = Path(__file__).parents[2] / "generated"


def test_the_sample_answers_a_call(capsys):
    runpy.run_path(str(SAMPLE), run_name="__main__")
    assert capsys.readouterr().out == "['tide']\n"


@pytest.mark.parametrize(
    "checker", [["mypy", "--strict"], ["pyright", "--pythonpath", sys.executable]], ids=lambda c: c[0]
)
def test_the_sample_passes_a_strict_type_checker(checker, tmp_path):
    names = [Path(shutil.copy(sample, tmp_path)).name for sample in SAMPLE.parent.glob("sample_*.py")]
    (tmp_path / "pyrightconfig.json").write_text(json.dumps({"extraPaths": [str(GENERATED)]}))
    (tmp_path / "mypy.ini").write_text(f"[mypy]\nmypy_path = {GENERATED}\n")
    done = subprocess.run([sys.executable, "-m", *checker, *names], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
