"""What a fresh process loads and does on first use."""

import ast
import sys
from pathlib import Path

import pytest

import mcp_codec
from tests.support.fresh import run_fresh

INTROSPECTION = {"model_fields", "__pydantic_fields__", "get_args", "get_origin", "get_type_hints", "__annotations__"}


@pytest.fixture(scope="module")
def nodes():
    """The syntax nodes of each file of the package."""
    files = Path(mcp_codec.__file__).parent.rglob("*.py")
    return {file: list(ast.walk(ast.parse(file.read_bytes()))) for file in files}


def test_the_package_imports_only_its_dependencies_and_the_standard_library(nodes):
    imported = set()
    for file, node in ((file, node) for file, found in nodes.items() for node in found):
        if isinstance(node, ast.Import):
            imported.update(alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            imported.add(node.module.partition(".")[0])
        assert "jsonschema_rs" not in imported or file.parent.name == "structured"
        imported.discard("jsonschema_rs")
        # `install` takes its hooks from the SDK that made the caller's server. Importing the module needs no SDK.
        assert "mcp" not in imported or (file.name == "sdk.py" and node.col_offset > 0)
        imported.discard("mcp")
    with_pydantic = {"pydantic", "pydantic_core", "typing_extensions", "annotated_types"}
    assert "pydantic" in imported
    assert imported - sys.stdlib_module_names <= with_pydantic | {"mcp_codec", "jiter", "msgspec"}


def test_no_source_names_a_means_of_introspection(nodes):
    # `structured` looks at a tool's return type, and loads only if it is imported.
    # So does `payloads.py`, at a user's own models for an extension.
    files = [file for file in nodes if file.parent.name != "structured" and file.name != "payloads.py"]
    core = [node for file in files for node in nodes[file]]
    names = {getattr(node, slot, None) for node in core for slot in ("id", "attr", "name")}
    assert "from_json" in names
    assert not names & INTROSPECTION


def test_a_session_does_no_introspection_reads_no_schema_and_loads_no_generator():
    output = run_fresh(f"""
        import json, sys
        from tests.support.session import REVISIONS, pending, session

        asked, opened = set(), []

        def watch(frame, event, argument):
            if event == "call" and frame.f_code.co_name in {INTROSPECTION}:
                if frame.f_back.f_globals.get("__name__", "").startswith("mcp_codec"):
                    asked.add(frame.f_code.co_name)

        sys.addaudithook(lambda event, arguments: event == "open" and opened.append(str(arguments[0])))
        sys.setprofile(watch)
        from mcp_codec import Codec

        for revision in REVISIONS:
            codec = Codec(revision)
            for record in session(revision):
                frame = record["frame"]
                codec.encode(codec.decode(json.dumps(frame), pending=pending(frame, record["method"])))
        sys.setprofile(None)
        unwanted = ("revgen", "codegen", "jsonschema", "mcp_codec.v20", "mcp_codec.structured")
        print(sorted(asked), [name for name in opened if name.endswith((".json", ".lock", ".toml"))],
              [name for name in sys.modules if name.startswith(unwanted)])
    """)
    assert output == "[] [] []"


def test_the_tables_load_without_pydantic():
    output = run_fresh("""
        import sys
        from mcp_codec import error_codes, methods, tables
        print(len(tables.REVISIONS), methods.TOOLS_CALL, error_codes.RESOURCE_NOT_FOUND,
              any(name.startswith("pydantic") for name in sys.modules))
    """)
    assert output == "5 tools/call -32002 False"


def test_first_use_from_many_threads_at_once_gives_one_class_and_the_right_frames():
    code = """
        import json, sys, threading
        from concurrent.futures import ThreadPoolExecutor
        from tests.support.session import REVISIONS, pending, session

        sys.setswitchinterval(1e-6)
        start = threading.Barrier(15)

        def work(number):
            revision, seen = REVISIONS[number % 5], set()
            records = session(revision)
            start.wait()
            from mcp_codec import Codec, types

            codec = Codec(revision)
            for record in records[number:] + records[:number]:
                frame = record["frame"]
                if number % 3 == 0:
                    seen.add(type(types.CallToolResult(content=[types.TextContent(text="hi")])))
                message = codec.decode(json.dumps(frame), pending=pending(frame, record["method"]))
                assert json.loads(codec.encode(message)) == message.model_dump()
                seen |= {type(message), type(getattr(message, "result", message))}
            return seen

        with ThreadPoolExecutor(15) as pool:
            classes = set().union(*pool.map(work, range(15)))
        from mcp_codec import types
        print(all(getattr(types, cls.__name__) is cls for cls in classes))
    """
    assert [run_fresh(code), run_fresh(code)] == ["True", "True"]


def test_threads_that_share_a_codec_get_their_own_drops():
    output = run_fresh("""
        import collections, sys
        from threading import get_ident
        from concurrent.futures import ThreadPoolExecutor
        from mcp_codec import Codec

        sys.setswitchinterval(1e-6)
        drops = collections.defaultdict(list)
        codec = Codec("2025-03-26", on_drop=lambda drop: drops[get_ident()].append((drop.pointer, drop.value)))

        def work(number):
            tool = {"name": "t", "inputSchema": {"type": "object"}}
            tools = [tool] * (number % 9) + [tool | {"title": number}]
            codec.decode({"jsonrpc": "2.0", "id": 7, "result": {"tools": tools}}, pending={7: "tools/list"})
            return drops.pop(get_ident()) == [(f"/result/tools/{number % 9}/title", number)]

        with ThreadPoolExecutor(8) as pool:
            print(all(pool.map(work, range(2000))))
    """)
    assert output == "True"


def test_the_runtime_never_imports_the_package_around_it(nodes):
    root = Path(mcp_codec.__file__).parent / "_runtime"
    imports = [
        (file, node)
        for file, found in nodes.items()
        for node in found
        if root in file.parents and isinstance(node, ast.ImportFrom)
    ]
    assert imports
    assert [file.name for file, node in imports if node.level > len(file.relative_to(root).parts)] == []
