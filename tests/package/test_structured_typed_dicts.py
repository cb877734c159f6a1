"""`TypedDict`s from either module, defined eagerly or with postponed annotations, in every kind of place."""

from __future__ import annotations

import dataclasses
import sys
import typing
import warnings
from datetime import date
from types import ModuleType

import pytest
from jsonschema import Draft202012Validator
from pydantic import BaseModel, PydanticUserError, TypeAdapter

from mcp_codec import ProtocolError
from mcp_codec.structured import ToolOutput

pytestmark = pytest.mark.filterwarnings("error")

SOURCE = """
from dataclasses import dataclass
from typing import NamedTuple, Optional
from typing_extensions import NotRequired, ReadOnly, Required, TypeAliasType

class Base(TypedDict, total=False):
    id: Required[ReadOnly[int]]
    note: Optional[str]

class Item(Base):
    name: str
    count: NotRequired[int]
    size: ReadOnly[NotRequired[int]]

class Empty(TypedDict, total=False):
    count: int

class Outer(TypedDict):
    item: Item
    next: NotRequired["Outer"]

@dataclass
class Holder:
    item: Item

class Pair(NamedTuple):
    item: Item

Items = TypeAliasType("Items", list[Item])

def alone(item) -> Item: return item
def in_list(item) -> list[Item]: return [item]
def in_optional(item) -> Optional[Item]: return item
def in_union(item) -> Item | int: return item
def in_dict(item) -> dict[str, Item]: return {"item": item}
def in_typed_dict(item) -> Outer: return {"item": item}
def in_dataclass(item) -> Holder: return Holder(item)
def in_named_tuple(item) -> Pair: return Pair(item)
def in_alias(item) -> Items: return [item]
def empty() -> Empty: return {}
"""
PLACES = {
    "alone": [],
    "in_list": ["result", 0],
    "in_optional": ["result"],
    "in_union": ["result"],
    "in_dict": ["item"],
    "in_typed_dict": ["item"],
    "in_dataclass": ["item"],
    "in_named_tuple": ["result", 0],
    "in_alias": ["result", 0],
}
HEADERS = [
    f"{future}from {module} import TypedDict"
    for future in ("", "from __future__ import annotations; ")
    for module in ("typing", "typing_extensions")
]


@pytest.fixture(params=HEADERS)
def tools(request, monkeypatch):
    module = ModuleType("tools")
    monkeypatch.setitem(sys.modules, "tools", module)
    exec(compile(request.param + SOURCE, "tools.py", "exec", dont_inherit=True), vars(module))
    return module


def output_of(tool):
    return ToolOutput(typing.get_type_hints(tool, include_extras=True)["return"])


@pytest.mark.parametrize("place", PLACES)
def test_omitted_keys_stay_omitted_and_zero_and_none_travel(tools, place):
    tool = getattr(tools, place)
    output = output_of(tool)
    assert "default" not in str(output.schema)
    for item in ({"id": 0, "name": ""}, {"id": 1, "note": None, "name": "a", "count": 0, "size": 0}):
        payload = output.result(tool(item)).structured_content
        Draft202012Validator(output.schema).validate(payload)
        for step in PLACES[place]:
            payload = payload[step]
        assert payload == item


@pytest.mark.parametrize("place", PLACES)
def test_a_missing_or_null_key_is_named(tools, place):
    tool = getattr(tools, place)
    output = output_of(tool)
    for item, key in [({"name": "a"}, "id"), ({"id": 1}, "name"), ({"id": 1, "name": "a", "size": None}, "size")]:
        with pytest.raises(ProtocolError) as caught:
            output.result(tool(item))
        assert caught.value.pointer == "/".join(map(str, ["/structuredContent", *PLACES[place], key]))


def test_an_empty_dict_stays_empty(tools):
    result = output_of(tools.empty).result(tools.empty())
    assert (result.structured_content, result.content[0].text) == ({}, "{}")


def test_other_code_sees_no_change_even_while_a_schema_is_built():
    class Plain(typing.TypedDict):
        x: int

    def state():
        try:
            accepted = bool(TypeAdapter(Plain))
        except PydanticUserError:
            accepted = False
        return accepted, hasattr(Plain, "__orig_bases__"), dict(Late.__dataclass_fields__), list(warnings.filters)

    class Spy:
        @classmethod
        def __get_pydantic_core_schema__(cls, source, handler):
            seen.append(state())
            return handler(int)

    @dataclasses.dataclass
    class Late:
        plain: Plain
        late: Spy = dataclasses.field(init=False)

    seen, before = [], state()
    assert ToolOutput(Late).schema["required"] == ["plain", "late"]
    assert seen == [before] == [state()]
    assert Late.__subclasses__() == []


class Entry(typing.TypedDict):
    day: date


def test_local_types_are_found_through_a_decorator():
    def register(return_type):
        return ToolOutput(return_type)

    class Entry(typing.TypedDict):
        size: Size

    Size = int

    class Ledger(typing.TypedDict):
        entries: list[Entry]

    @dataclasses.dataclass
    class Report:
        ledger: Ledger

    ledger = {"entries": [{"size": 1}]}
    assert register(list[Report]).result([Report(ledger)]).structured_content == {"result": [{"ledger": ledger}]}
    with pytest.raises(ProtocolError, match="/entries/0/size"):
        register(Ledger).result({"entries": [{"day": date.min}]})


def test_a_local_model_with_a_forward_reference_is_resolved():
    class Model(BaseModel):
        later: Later

    class Later(BaseModel):
        x: int

    assert ToolOutput(Model).result({"later": Later(x=1)}).structured_content == {"later": {"x": 1}}


def test_the_callers_variables_do_not_shadow_a_modules_names():
    date = "2026-01-02"
    assert ToolOutput(Entry).result({"day": date}).structured_content == {"day": date}


def test_a_postponed_return_annotation_is_taken_as_it_is():
    def tool() -> list[Entry]:
        return [{"day": date.min}]

    payload = ToolOutput(tool.__annotations__["return"]).result(tool()).structured_content
    assert payload == {"result": [{"day": "0001-01-01"}]}


def test_names_that_are_out_of_scope_come_from_the_namespace():
    def define():
        class Inner(typing.TypedDict):
            x: int

        class Outer(typing.TypedDict):
            inner: Inner

        return Outer, Inner

    outer, inner = define()
    with pytest.raises(TypeError, match=r"Outer has no output schema: 'Inner' is not defined.*namespace"):
        ToolOutput(outer)
    value = {"inner": {"x": 1}}
    assert ToolOutput(outer, namespace={"Inner": inner}).result(value).structured_content == value


def test_a_local_dataclass_takes_a_local_name_before_the_modules():
    class Entry(typing.TypedDict):
        size: int

    @dataclasses.dataclass
    class Report:
        entries: list[Entry]

    assert ToolOutput(Report).result(Report([{"size": 1}])).structured_content == {"entries": [{"size": 1}]}


def test_a_local_name_that_is_out_of_scope_is_not_taken_from_the_module():
    def define():
        class Entry(typing.TypedDict):
            size: int

        @dataclasses.dataclass
        class Report:
            entry: Entry

        return Report, Entry

    report, entry = define()
    with pytest.raises(TypeError, match=r"'Entry' is not defined.*namespace"):
        ToolOutput(report)
    output = ToolOutput(report, namespace={"Entry": entry})
    assert output.result(report({"size": 1})).structured_content == {"entry": {"size": 1}}


@dataclasses.dataclass(slots=True)
class Dated:
    date: date


def test_a_field_may_have_the_name_of_its_type():
    assert ToolOutput(Dated).result(Dated(date.min)).structured_content == {"date": "0001-01-01"}
