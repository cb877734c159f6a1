"""`revgen wheel` on schemas with what MCP's lack. `tests/compiled` has the tests of MCP's own wheel."""

import importlib
import json
import os
import subprocess
import sys

import pytest
from uv import find_uv_bin

from support.builds import import_as, outcomes
from support.mutants import Mutants
from support.packages import revgen, write_project
from support.random_schemas import RandomSchemas

# These bring the other keywords, so that each construct that the generator writes goes through the compiler.
RANDOM = RandomSchemas("2020-12", 0).document(100)["$defs"]


def record(required=(), **fields):
    return {"type": "object", "properties": fields, "required": list(required)}


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


def schema(**more):
    definitions = {
        "Node": record(next=ref("Node"), children={"type": "array", "items": ref("Node")}, **more),
        "Größe": record(["大きさ"], **{"大きさ": {"type": "integer"}, "cdef": {"const": "naïve ??/ \0"}}),
        "Nest": {
            "anyOf": [
                ref("Größe"),
                {"type": "array", "items": ref("Nest")},
                {"type": "object", "additionalProperties": ref("Nest")},
            ]
        },
        "Left": record(a={"type": "string"}, either=ref("Either")),
        "Right": record(b={"type": "string"}, either=ref("Either")),
        "Either": {"anyOf": [ref("Left"), ref("Right")]},
    }
    return record(
        node=ref("Node"),
        nest=ref("Nest"),
        either=ref("Either"),
        big={"type": "integer", "minimum": -(10**30), "maximum": 2**63, "multipleOf": 3},
        tiny={"type": "number", "exclusiveMinimum": 1e-300, "maximum": 1e308},
        word={"type": "string", "minLength": 1, "maxLength": 10**30, "pattern": "^a"},
        month={"enum": [f"month {n}" for n in range(12)]},
        mixed={"enum": [1, 1.5, True, None, "a", [1], {"k": 2**70}]},
        rows={"type": "array", "items": ref("Größe"), "uniqueItems": True, "maxItems": 2**64, "default": []},
        shape={
            "properties": {"kind": {"type": "string"}},
            "if": {"properties": {"kind": {"const": "node"}}},
            "then": {"properties": {"body": ref("Node")}},
            "else": {"properties": {"body": ref("Größe")}},
        },
        **{name: ref(name) for name in RANDOM},
    ) | {"$defs": definitions | RANDOM}


SCHEMAS = {"1": schema(), "2": schema(label={"type": "string", "default": "x"})}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A package inside the user's own, whose wheel is installed into `env`."""
    folder = tmp_path_factory.mktemp("a projéct")
    config = write_project(folder, SCHEMAS, 'modules = ["tides.py"]', package="harbour.wire_codec")
    (folder / "tides.py").write_text("def twice(metres):\n    return 2 * metres\n")
    assert revgen("generate", "-c", config).exit_code == 0
    (folder / "tides.pxd").touch()
    assert revgen("generate", "-c", config, "--check").exit_code == 1
    done = revgen("wheel", "-c", config, "-o", folder / "dist")
    assert done.exit_code == 0, done.output
    (wheel,) = (folder / "dist").iterdir()
    assert done.stdout == f"{wheel}\n"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "env"], check=True)
    subprocess.run([find_uv_bin(), "pip", "install", "--python", folder / "env/bin/python", wheel], check=True)
    return folder


def test_compiling_leaves_the_generated_package_pure(project):
    assert {file.suffix for file in (project / "generated").rglob("*.*")} == {".py", ".pxd", ".typed", ""}


def test_a_users_module_is_compiled_if_it_has_declarations(project):
    assert len(list(project.glob("env/lib/*/site-packages/harbour/wire_codec/tides.*.so"))) == 1


def test_a_python_that_does_not_exist_is_named(tmp_path):
    done = revgen("wheel", "-c", write_project(tmp_path, {"1": record(a={})}), "--python", "python2.99")
    assert (done.exit_code, "there is no program 'python2.99'" in done.output) == (2, True)


def test_both_builds_give_equal_results(project, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path, str(next(project.glob("env/lib/*/site-packages")))])
    compiled = importlib.import_module("harbour.wire_codec")
    pure = import_as("pure_harbour", project / "generated/harbour/wire_codec", tmp_path)
    assert (compiled.COMPILED, pure.COMPILED) == (True, False)
    size = {"大きさ": 1, "cdef": "naïve ??/ \0"}
    document = {
        "node": {"next": {"children": [{"label": "y"}, {}]}},
        "nest": [{"k": [size]}],
        "either": {"b": "", "either": {"a": ""}},
        "big": 2**63 - 2,
        "tiny": 1e-299,
        "word": "ab",
        "month": "month 11",
        "mixed": {"k": 2**70},
        "rows": [size, {"大きさ": 2}],
        "shape": {"kind": "node", "body": {"next": {}}},
    }
    values, verdicts = RandomSchemas("2020-12", 1), []
    others = [{name: values.value()} for name in RANDOM for _ in range(10)]
    for value in [document, *Mutants(SCHEMAS.values()).of(document, 400), *others]:
        for revision in SCHEMAS:
            expected = outcomes(pure, revision, json.dumps(value))
            assert outcomes(compiled, revision, json.dumps(value)) == expected, value
            verdicts.append(expected[0][0] != "refused")
    assert verdicts[0] and not all(verdicts)


def test_recursive_types_never_overflow_a_small_stack(project):
    script = """if True:
        import threading
        from harbour.wire_codec import Codec, ProtocolError, types

        codec, node, left, row, table = Codec("2"), types.Node(), types.Left(), [], {}
        node.next, left.either, table["k"] = node, left, table
        row.append(row)
        size = '{"大きさ":1}'
        deepest = [
            '{"node":%s{}%s}' % ('{"next":' * 198, "}" * 198),
            '{"either":%s{"b":""}%s}' % ('{"either":' * 198, "}" * 198),
            '{"nest":%s%s%s}' % ("[" * 198, size, "]" * 198),
            '{"nest":%s%s%s}' % ('{"k":' * 198, size, "}" * 198),
        ]

        def work():
            for text in deepest:
                assert codec.encode(codec.decode(text)).decode() == text
            for name, cycle in ("node", node), ("either", left), ("nest", row), ("nest", table):
                try:
                    codec.encode(types.Document().model_copy(update={name: cycle}))
                except ProtocolError as error:
                    print("deep" in str(error))

        work()  # An import needs more stack than any frame does.
        threading.stack_size(512 * 1024)
        threading.Thread(target=work).start()
    """
    done = subprocess.run([project / "env/bin/python", "-I", "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout.split(), done.stderr) == (0, ["True"] * 8, "")


def test_a_build_that_fails_says_what_it_needs_and_leaves_no_wheel(tmp_path):
    config = write_project(tmp_path, {"1": record(a={})})
    command = [sys.executable, "-m", "revgen", "wheel", "-c", config]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"CC": "no-cc"}, capture_output=True, text=True)
    assert done.returncode == 2
    assert "no-cc" in done.stderr
    assert "needs a C compiler" in done.stderr
    assert not list(tmp_path.glob("dist/*"))
