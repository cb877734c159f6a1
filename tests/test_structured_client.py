"""The official Python and TypeScript clients validate and accept tools' schemas, results and forms."""

import asyncio
import datetime as dt
import json
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import pytest
from mcp import Client, StdioServerParameters
from mcp_types import ElicitResult
from mcp_types._v2025_11_25 import PrimitiveSchemaDefinition
from pydantic import AnyUrl, AwareDatetime, Field, TypeAdapter

from mcp_codec import Codec, Response, types
from mcp_codec.structured import ToolOutput
from tests.package.test_structured import OBJECTS, WRAPPED
from tests.package.test_structured_forms import FIELDS, form_of, request_for
from tests.package.test_structured_input import ACCEPTED, taking

TYPESCRIPT_SDK = "@modelcontextprotocol/sdk@1.32.3"
CODEC = Codec("2025-11-25")
ROOT = Path(__file__).parents[1]
SERVER = StdioServerParameters(
    command=sys.executable, args=[str(ROOT / "examples/server.py")], env={"PYTHONPATH": str(ROOT / "generated")}
)
EXPECTED = {
    ("gauge", "dover"): {"surge": 0.2, "warning": "gale", "wind": 38},
    ("gauge", "brest"): {"surge": 0, "warning": None},
    ("berths", "dover"): {"result": [{"number": 1, "fee": "12.50"}, {"number": 4, "fee": "30.00"}]},
    ("berths", "bergen"): {"result": []},
    ("layout", "brest"): {"areaName": "brest", "parts": [{"areaName": "marina", "parts": [], "size": 1}], "size": 2},
}


@pytest.mark.parametrize(("mode", "revision"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_the_python_client_accepts_each_result(mode, revision):
    async def use():
        async with Client(SERVER, read_timeout_seconds=120, mode=mode) as client:
            assert client.protocol_version == revision
            schemas = {tool.name: tool.output_schema for tool in (await client.list_tools()).tools}
            for (name, port), expected in EXPECTED.items():
                assert schemas[name]["type"] == "object"
                result = await client.call_tool(name, {"port": port})
                assert result.structured_content == json.loads(result.content[0].text) == expected

            # The client does hold results to these schemas: it refuses the null that an omitted key must not become.
            result.structured_content = {"surge": 0, "warning": None, "wind": None}
            with pytest.raises(RuntimeError, match="Invalid structured content"):
                await client.session.validate_tool_result("gauge", result)

    asyncio.run(use())


@pytest.mark.parametrize(
    ("answer", "text"),
    [
        (ElicitResult(action="accept", content={"name": "Tern", "length": 9.5}), "Tern has a berth at dover."),
        (ElicitResult(action="accept", content={"name": "Tern", "length": None}), "Tern has a berth at dover."),
        (ElicitResult(action="decline"), "Nothing is booked."),
    ],
)
def test_the_python_client_fills_in_a_form(answer, text):
    async def fill_in(context, params):
        assert params.requested_schema["required"] == ["name"]
        return answer

    async def use():
        async with Client(SERVER, read_timeout_seconds=120, elicitation_callback=fill_in) as client:
            assert (await client.call_tool("book", {"port": "dover"})).content[0].text == text

    asyncio.run(use())


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_client_that_cannot_be_asked_is_told_so(mode):
    async def use():
        async with Client(SERVER, read_timeout_seconds=120, mode=mode) as client:
            result = await client.call_tool("book", {"port": "dover"})
            assert result.is_error and "forms" in result.content[0].text

    asyncio.run(use())


def test_the_python_sdk_keeps_every_keyword_of_a_form():
    for hint, default, *_ in FIELDS:
        field = form_of(hint, default).schema["properties"]["my_field"]
        parsed = TypeAdapter(PrimitiveSchemaDefinition).validate_python(field)
        assert parsed.model_dump(by_alias=True, exclude_unset=True) == field


PATTERNS = [
    (r"^\w+$", "Zoë"),
    (r"^\d$", "\N{ARABIC-INDIC DIGIT ONE}"),
    (r"^\S$", "\ufeff"),
    ("^a.$", "a\r"),
    ("(?i)^a$", "A"),
    ("(?i:a)", "A"),
    ("(?P<y>a)", "a"),
    (r"^\d{3}\-\d{4}$", "555-0100"),
    (r"^a\-b\ \#$", "a-b #"),
    (r"^[a\-\]]+\/$", "a-]/"),
    (r"^[]a]$", "]"),
    (r"\Aa\z", "a"),
    ("^[[:alpha:]]$", "a"),
    ("^a}$", "a}"),
    ("^😀{2}$", "😀😀"),
    (r"^(\w+\s?)+$", "a b"),
    (re.compile("^(?=a)*a{,2}$"), "aa"),
]
VALUES = [
    (dt.timedelta, dt.timedelta(seconds=1.5)),
    (dt.timedelta, dt.timedelta(days=-1)),
    (dt.datetime, dt.datetime(2026, 1, 2)),
    (dt.time, dt.time(1, 2)),
    (dt.date, dt.date.min),
    (AwareDatetime, dt.datetime(2026, 1, 2, 3, 4, 5, 6, dt.timezone(-dt.timedelta(hours=1, seconds=7)))),
    (AnyUrl, AnyUrl("https://example.com/a|b?{c}")),
    (Iterator[int], iter([1])),
    (types.CallToolResult, types.CallToolResult(content=[], is_error=True)),
    *((Annotated[str, Field(pattern=pattern)], text) for pattern, text in PATTERNS),
    *((dict[Annotated[str, Field(pattern=pattern)], int], {text: 1}) for pattern, text in PATTERNS),
    *(case[:2] for case in (*OBJECTS.values(), *WRAPPED.values())),
]


@pytest.fixture(scope="module")
def typescript_client(tmp_path_factory):
    """A function that runs it. This uses the package index."""
    tmp_path = tmp_path_factory.mktemp("typescript")
    if not shutil.which("npm"):
        pytest.skip("the TypeScript client needs Node.js and npm")
    options = ["--prefix", tmp_path, "--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund"]
    subprocess.run(["npm", "install", *options, TYPESCRIPT_SDK], check=True)
    command = ["node", shutil.copy(ROOT / "tests/support/typescript_client.mjs", tmp_path)]

    def frame(result):
        return CODEC.encode(Response(id=0, result=result)).decode()

    def run(tools, results, **more):
        hello = types.InitializeResult(
            protocol_version=CODEC.revision,
            capabilities=types.ServerCapabilities(),
            server_info=types.Implementation(name="test", version="1"),
        )
        frames = {
            "initialize": frame(hello),
            "tools/list": frame(types.ListToolsResult(tools=tools)),
            "calls": {name: frame(result) for name, result in results.items()},
        }
        return json.loads(subprocess.check_output(command, input=json.dumps(frames | more).encode(), timeout=120))

    return run


def test_the_typescript_client_lists_every_tool_and_accepts_each_result(typescript_client):
    schemas, results = {}, {}
    for index, (return_type, value) in enumerate(VALUES):
        output = ToolOutput(return_type)
        name = f"{index} {output}"
        schemas[name], results[name] = output.schema, output.result(value)
    # The client does hold results to their schemas, and to a `format`.
    schemas["wrong"], results["wrong"] = ToolOutput(dt.date).schema, ToolOutput(str).result("soon")

    tools = [types.Tool(name=name, input_schema={"type": "object"}, output_schema=schemas[name]) for name in schemas]
    refusals = typescript_client(tools, results)
    assert refusals.keys() == results.keys()
    assert 'must match format "date"' in refusals.pop("wrong")
    assert {name: refusal for name, refusal in refusals.items() if refusal} == {}


def test_the_typescript_client_reads_input_schemas_and_accepts_the_same_arguments(typescript_client):
    cases = [case[:2] for case in ACCEPTED]
    cases += [(Annotated[str, Field(pattern=each)], text) for each, text in PATTERNS if isinstance(each, str)]
    named = {str(index): case for index, case in enumerate(cases)} | {"wrong": (dt.date, "soon")}
    tools = [types.Tool(name=name, input_schema=taking(hint).schema) for name, (hint, _) in named.items()]
    results = dict.fromkeys(named, types.CallToolResult(content=[]))
    refusals = typescript_client(tools, results, arguments={name: {"x": sent} for name, (_, sent) in named.items()})
    assert 'must match format "date"' in refusals.pop("wrong")
    assert refusals == dict.fromkeys(named.keys() - {"wrong"})


def test_the_typescript_client_keeps_every_keyword_of_a_form(typescript_client):
    forms = {str(index): form_of(*case[:2]) for index, case in enumerate(FIELDS)}
    frames = {name: CODEC.encode(request_for(form)).decode() for name, form in forms.items()}
    replies = typescript_client([], {}, forms=frames | {"wrong": frames["0"].replace('"string"', '"object"')})
    assert "code" in replies.pop("wrong")
    seen = {name: json.loads(reply["content"]["schema"]) for name, reply in replies.items()}
    assert seen == {name: form.schema for name, form in forms.items()}
