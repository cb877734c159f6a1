"""The tutorial works as written."""

import re
import shlex
import shutil
from pathlib import Path

from support.packages import revgen

ROOT = Path(__file__).parent.parent


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text(), re.M | re.S)


def test_the_tutorials_commands_and_code_run(tmp_path, monkeypatch):
    for schema in ROOT.glob("examples/tutorial/*.json"):
        shutil.copy(schema, tmp_path)
    monkeypatch.chdir(tmp_path)
    for program, *arguments in map(shlex.split, "".join(blocks("sh")).splitlines()):
        if program == "pip":
            monkeypatch.syspath_prepend(tmp_path / arguments[-1])
        else:
            assert revgen(*arguments).exit_code == 0
    namespace = {}
    exec("".join(blocks("python")), namespace)
    assert namespace["playlist"].name == "Morning"
    assert revgen("diff", "1.1", "2.0").exit_code == 1
