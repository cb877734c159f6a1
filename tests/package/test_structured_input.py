"""`ToolInput`, as a tool's author uses it. Annotations here are postponed."""

from __future__ import annotations

import datetime as dt
import enum
import functools
import json
import random
import re
from collections.abc import Iterable
from dataclasses import InitVar, dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, TypedDict
from uuid import UUID

import pytest
from jsonschema import Draft202012Validator
from pydantic import AfterValidator, BaseModel, Field, NaiveDatetime, StringConstraints, TypeAdapter, model_validator

from mcp_codec import Connection, ProtocolError, http, types
from mcp_codec.structured import ToolInput

if TYPE_CHECKING:
    from nowhere import Context


class Unit(enum.Enum):
    METRE = "m"
    FOOT = "ft"


class Stay(BaseModel, strict=True):
    first_day: dt.date = Field(alias="firstDay")
    nights: int = 1

    @model_validator(mode="after")
    def is_open(self):
        if self.first_day.month == 2:
            raise ValueError("we are closed in February")
        return self


class Tree(BaseModel):
    children: list[Tree] = []


class Point(NamedTuple):
    x: int
    y: int


class Filter(TypedDict):
    since: dt.date


@dataclass
class Box:
    side: int
    scale: InitVar[int] = 1
    area: int = field(init=False, default=0)

    def __post_init__(self, scale):
        self.area = (self.side * scale) ** 2


def taking(hint):
    def tool(x): ...

    tool.__annotations__["x"] = hint
    return ToolInput(tool)


def refusal(tool, raw):
    with pytest.raises(ProtocolError) as caught:
        tool.arguments(raw)
    assert caught.value.code == -32602
    assert str(caught.value).startswith(caught.value.pointer + ": ")
    return caught.value


ACCEPTED = [
    (int, 5.0, 5),
    (float, 5, 5.0),
    (int | None, None, None),
    (int | str, "5", "5"),
    (int | Path, "5", Path("5")),
    (dt.datetime | str, "20260102", "20260102"),
    (dt.date | Literal["today"], "2026-01-02", dt.date(2026, 1, 2)),
    (Annotated[str, StringConstraints(to_lower=True, pattern="^A$")], "A", "a"),
    (str, '["a"]', '["a"]'),
    (Any, {"a": [None]}, {"a": [None]}),
    (Unit, "ft", Unit.FOOT),
    (dt.date, "2026-01-02", dt.date(2026, 1, 2)),
    (dt.datetime, "2026-01-02T03:00:00Z", dt.datetime(2026, 1, 2, 3, tzinfo=dt.timezone.utc)),
    (NaiveDatetime, "2026-01-02T03:00:00", dt.datetime(2026, 1, 2, 3)),
    (dt.time, "10:30", dt.time(10, 30)),
    (dt.timedelta, "PT90S", dt.timedelta(seconds=90)),
    (Decimal, 0.1, Decimal("0.1")),
    (Decimal, "12.50", Decimal("12.50")),
    (UUID, str(UUID(int=1)), UUID(int=1)),
    (set[int], [1, 2], {1, 2}),
    (dict[int, bool], {"1": True}, {1: True}),
    (Point, [1, 2], Point(1, 2)),
    (Filter, {"since": "2026-01-02"}, {"since": dt.date(2026, 1, 2)}),
    (Box, {"side": 2, "scale": 3}, Box(2, 3)),
    (Stay, {"firstDay": "2026-01-02", "nights": 2.0}, Stay(firstDay=dt.date(2026, 1, 2), nights=2)),
    (Tree, {"children": [{}]}, Tree(children=[Tree()])),
    (Annotated[str, Field(pattern=r"^\w+$")], "Zoë", "Zoë"),
]
COMPILED = Annotated[str, Field(pattern=re.compile("^a$"))]


@pytest.mark.parametrize(("hint", "sent", "expected"), ACCEPTED, ids=str)
def test_an_argument_that_fits_the_schema_becomes_its_declared_type(hint, sent, expected):
    # A compiled pattern anywhere has the whole validator rebuilt.
    for tool, raw in ((taking(tuple[hint, str]), [sent, "a"]), (taking(tuple[hint, COMPILED]), [sent, "a"])):
        Draft202012Validator(tool.schema).validate({"x": raw})
        given = tool.arguments({"x": raw})["x"][0]
        assert (given, type(given)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("hint", "sent", "place", "words"),
    [
        (int, "5", "", "integer"),
        (int, True, "", "integer"),
        (int, None, "", "integer"),
        (int | None, "5", "", "integer"),
        (bool, 1, "", "boolean"),
        (Literal[1], True, "", "integer"),
        (float, float("inf"), "", ""),
        (float | None, float("nan"), "", ""),
        (str, "\ud800", "", "surrogate"),
        (list[int], "[1]", "", "array"),
        (list[int], [1, "2"], "/1", "integer"),
        (Unit, "METRE", "", "'m', 'ft'"),
        (dt.date, 0, "", "string"),
        (dt.date, "86400", "", "date"),
        (dt.datetime, "2026-01-02T03:00:00", "", "date-time"),
        (NaiveDatetime, "20260102", "", ""),
        (dt.time, "3600", "", ""),
        (Annotated[int, Field(le=3)], 4, "", "`maximum` 3"),
        (Annotated[int, AfterValidator(abs), Field(le=3)], 4, "", "`maximum` 3"),
        (Annotated[str, Field(pattern=r"^\d$")], "a", "", "pattern"),
        (Iterable[Annotated[str, Field(pattern=r"^\d$")]], ["1", "a"], "/1", "pattern"),
        (Stay | None, {}, "/firstDay", "required"),
        (int | list[Stay], [{"firstDay": "2026-02-02"}], "/0", "/0: we are closed in February"),
    ],
    ids=ascii,
)
def test_a_wrong_argument_is_refused_by_name(hint, sent, place, words):
    error = refusal(taking(hint), {"x": sent})
    assert error.pointer == "/arguments/x" + place
    assert words in str(error)


async def search(
    ctx: Context,
    text: Annotated[str, Field(description="What to find.", alias="q")],
    limit: int = Field(10, ge=1),
    *,
    tags: list[str] = [],  # noqa: B006
    model_config: int = None,  # noqa: RUF013
    _any=0,
): ...


SEARCH = ToolInput(search, exclude=["ctx"])


def test_the_schema_has_the_parameters_that_a_client_may_give():
    SEARCH.schema["properties"].clear()
    assert SEARCH.schema == {
        "type": "object",
        "properties": {
            "q": {"type": "string", "description": "What to find."},
            "limit": {"type": "integer", "minimum": 1, "default": 10},
            "tags": {"type": "array", "items": {"type": "string"}, "default": []},
            "model_config": {"type": "integer"},
            "_any": {"default": 0},
        },
        "required": ["q"],
        "additionalProperties": False,
    }


def test_defaults_are_filled_in_and_not_shared_between_calls():
    SEARCH.arguments({"q": "a"})["tags"].append("b")
    assert SEARCH.arguments({"q": "a"}) == {"text": "a", "limit": 10, "tags": [], "model_config": None, "_any": 0}


def test_absent_arguments_are_no_arguments():
    assert ToolInput(lambda: None).arguments(None) == {}
    assert refusal(SEARCH, None).pointer == "/arguments/q"


@pytest.mark.parametrize("key", ["limti", "ctx", "text"])
def test_an_unknown_or_excluded_argument_is_refused(key):
    assert refusal(SEARCH, {"q": "a", key: 1}).pointer == f"/arguments/{key}"


def test_an_unknown_argument_of_a_tool_without_parameters_is_named():
    assert refusal(ToolInput(lambda: None), {"a": 1}).pointer == "/arguments/a"


class Service:
    class Mode(enum.Enum):
        FAST = "fast"

    def method(self, mode: Mode): ...

    @classmethod
    def of_class(cls, mode: Mode): ...

    def __call__(self, mode: Mode): ...


def with_key(mode: Service.Mode, key: str): ...


@pytest.mark.parametrize(
    "function",
    [
        Service().method,
        Service.of_class,
        Service(),
        functools.cache(Service().method),
        functools.partial(with_key, key="secret"),
        functools.partial(Service().method),
        functools.update_wrapper(functools.partial(with_key, key="secret"), with_key),
        functools.update_wrapper(functools.partial(Service.method, Service()), Service.method),
        functools.partial(functools.cache(functools.partial(with_key, key="secret"))),
    ],
)
def test_any_callable_gives_the_parameters_that_are_not_bound(function):
    tool = ToolInput(function)
    assert list(tool.schema["properties"]) == ["mode"]
    assert tool.arguments({"mode": "fast"}) == {"mode": Service.Mode.FAST}


def test_postponed_annotations_are_resolved_in_the_module_of_the_function():
    def tool(unit: Unit): ...

    built_elsewhere = eval("ToolInput(tool)", {"ToolInput": ToolInput, "tool": tool, "Unit": str})
    assert built_elsewhere.arguments({"unit": "m"}) == {"unit": Unit.METRE}


def test_postponed_annotations_see_local_names_and_the_namespace():
    def define():
        class Unit(BaseModel):
            name: str

        def tool(unit: Unit): ...

        return tool, Unit, ToolInput(tool)

    tool, unit, built_in_scope = define()
    for each in (built_in_scope, ToolInput(tool, namespace={"Unit": unit})):
        assert each.arguments({"unit": {"name": "m"}}) == {"unit": unit(name="m")}
    with pytest.raises(TypeError, match="'Unit' is not defined"):
        ToolInput(tool)


@pytest.mark.parametrize(
    ("build", "reason"),
    [
        (lambda: ToolInput(search), "search has no input schema: 'Context' is not defined"),
        (lambda: ToolInput(search, exclude=["context"]), "no parameter 'context'"),
        (lambda: ToolInput(lambda a, /: None), "'a' is positional-only"),
        (lambda: ToolInput(lambda **more: None), "'more' is variadic keyword"),
        (lambda: taking(Service), "Service"),
        (lambda: taking(BaseModel), "no fields to read"),
        (lambda: taking(Annotated[str, Field(pattern=re.compile("a +", re.VERBOSE))]), "without limit"),
    ],
)
def test_a_function_that_no_call_can_fill_is_refused_with_the_reason(build, reason):
    with pytest.raises(TypeError, match=reason):
        build()


class Code(BaseModel, regex_engine="python-re"):
    text: str = Field(pattern=r"^(\w+\s?)+$")


class Password(BaseModel):
    text: str = Field(pattern=re.compile(r"^(?=a)(\w+\s?)+$"))

    def __init__(self, **fields):
        super().__init__(**fields)


@pytest.mark.parametrize("model", [Code, Password])
def test_a_pattern_that_would_take_python_years_is_answered(model):
    tool = taking(model)
    assert tool.arguments({"x": {"text": "a b"}}) == {"x": model(text="a b")}
    assert refusal(tool, {"x": {"text": "a" * 80 + "!"}}).pointer == "/arguments/x/text"


def test_a_client_is_told_the_whole_error():
    server = Connection("server")
    meta = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
    params = {"name": "search", "arguments": {"q": "a", "limit": 0}, "_meta": meta}
    [request] = server.receive(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}))
    reply = json.loads(server.reject(refusal(SEARCH, request.params.arguments), request))
    assert reply["error"] == {"code": -32602, "message": "/arguments/limit: fails `minimum` 1"}


def test_a_string_that_fails_its_own_arm_is_not_taken_for_a_number():
    def tool(size: int | Annotated[str, Field(pattern=r"^\w\w\w$")], by_number: dict[int, int] | None = None): ...

    assert ToolInput(tool).arguments({"size": "777", "by_number": {"1": 2}}) == {"size": "777", "by_number": {1: 2}}
    assert ToolInput(tool).arguments({"size": 77})["size"] == 77
    assert refusal(ToolInput(tool), {"size": "77"}).pointer == "/arguments/size"


@pytest.mark.parametrize("sign", [1, -1])
def test_an_integer_that_no_float_holds_is_refused_for_a_float(sign):
    def tool(size: float, count: int = 0): ...

    assert ToolInput(tool).arguments({"size": sign * 10**300, "count": 10**400})["count"] == 10**400
    assert refusal(ToolInput(tool), {"size": sign * 10**400}).pointer == "/arguments/size"


@pytest.mark.parametrize("raw", [[["x", 1]], "ab", 5])
def test_arguments_that_are_no_object_are_refused(raw):
    assert refusal(taking(int), raw).pointer == "/arguments"


HEADER = Field(json_schema_extra={"x-mcp-header": "Unit"})


@pytest.mark.parametrize(
    "hint",
    [Annotated[Unit, HEADER], Annotated[Unit | None, HEADER], Annotated[Unit, HEADER] | None],
)
def test_an_optional_or_enum_parameter_can_be_a_header(hint):
    def tool(unit=None): ...

    tool.__annotations__["unit"] = hint
    parameters = ToolInput(tool)
    assert parameters.schema["properties"]["unit"]["type"] == "string"
    assert http.parameter_headers(types.Tool(name="a", input_schema=parameters.schema)) == {"Mcp-Param-Unit": ("unit",)}
    assert parameters.arguments({"unit": "m"}) == {"unit": Unit.METRE}
    assert parameters.arguments({}) == {"unit": None}
    assert refusal(parameters, {"unit": "mile"}).pointer == "/arguments/unit"


READS = []


class Term(BaseModel):
    terms: list[Sum | Product | int] = []
    day: dt.date | None = None

    @model_validator(mode="after")
    def is_counted(self):
        READS.append(None)
        if len(READS) > 20_000:
            pytest.fail("the value is read too often")
        if 13 in self.terms:
            raise ValueError("13 is unlucky")
        for each in self.terms:
            if isinstance(each, Term):
                each._parent = type(self)
        return self

    _parent: Any = None


class Sum(Term):
    offset: int = 0


class Product(Term):
    factor: int = 1


def nested(innermost, depth):
    return functools.reduce(lambda inner, _: {"terms": [inner], "offset": 1}, range(depth), innermost)


def test_a_deep_value_of_an_untagged_recursive_union_is_not_read_exponentially_often():
    READS.clear()
    term = taking(Sum | Product).arguments({"x": nested(1, 50)})["x"]
    for _ in range(49):
        [term] = term.terms
        assert (type(term), term._parent) == (Sum, Sum)
    assert term.terms == [1]


def test_the_reads_of_an_untagged_recursive_union_do_not_grow_with_its_depth():
    def reads(depth):
        READS.clear()
        taking(Sum | Product).arguments({"x": nested(1, depth)})
        return len(READS)

    assert reads(90) - reads(80) == reads(20) - reads(10)


class Branch(BaseModel):
    inner: Branch | Stub | None = None
    size: int = 0


class Size(BaseModel):
    size: int = 0


class Stub(BaseModel):
    inner: Size | None = None
    other: Branch | Stub | None = None


@pytest.mark.parametrize("inner", [{"size": 1}, {"size": 1, "inner": {"size": 2}}, {"other": {"size": 3}}])
def test_the_fields_of_nested_values_count_in_the_choice_of_an_arm(inner):
    for value in ({"inner": inner}, {"inner": inner, "other": {}}, {"inner": {"inner": inner}}):
        expected = TypeAdapter(Stub | Branch).validate_python(value)
        assert taking(Stub | Branch).arguments({"x": value})["x"] == expected


def test_a_deep_error_in_an_untagged_recursive_union_is_named():
    error = refusal(taking(Sum | Product), {"x": nested(13, 50)})
    assert str(error) == "/arguments/x" + "/terms/0" * 49 + ": 13 is unlucky"


def test_a_recursive_union_takes_the_arms_that_pydantic_does():
    chance, tool, adapter = random.Random(14), taking(Sum | Product), TypeAdapter(Sum | Product)

    def term(depth):
        fields = dict(chance.sample([("offset", 2), ("factor", 3), ("day", "2026-01-02")], chance.randrange(4)))
        return fields | {"terms": [chance.choice([term(depth - 1), 1]) for _ in range(2 if depth else 0)]}

    for _ in range(50):
        READS.clear()
        value = term(3)
        assert tool.arguments({"x": value})["x"] == adapter.validate_json(json.dumps(value))


class Metres(BaseModel):
    inner: Metres | Centimetres | None = None
    length: int

    @model_validator(mode="before")
    @classmethod
    def from_centimetres(cls, fields):
        fields["length"] //= 100
        return fields


class Centimetres(BaseModel):
    inner: Metres | Centimetres | None = None
    length: int
    exact: bool


def test_what_the_validator_of_one_arm_edits_does_not_reach_another():
    given = taking(Metres | Centimetres).arguments({"x": {"length": 900, "exact": True, "inner": {"length": 700}}})["x"]
    assert (type(given), given.length, type(given.inner), given.inner.length) == (Centimetres, 900, Metres, 7)


class Link(BaseModel):
    inner: Link | LastLink | None = None

    def __init__(self, **fields):
        super().__init__(**fields)


class LastLink(Link):
    name: str


def test_a_value_that_is_too_deep_for_python_is_refused():
    value = functools.reduce(lambda inner, _: {"inner": inner}, range(195), {})
    assert str(refusal(taking(Link), {"x": value})) == "/arguments: is nested too deeply"


@pytest.mark.parametrize(
    ("key_type", "first", "second"),
    [(int, "1", "01"), (float, "1", "1.0"), (UUID, str(UUID(int=10)), str(UUID(int=10)).upper())],
)
def test_two_keys_that_mean_the_same_are_refused(key_type, first, second):
    def tool(rows: dict[key_type, str]): ...

    reader = ToolInput(tool)
    assert reader.arguments({"rows": {first: "a"}}) == {"rows": {key_type(first): "a"}}
    with pytest.raises(ProtocolError, match=r"rows.*two keys that mean the same"):
        reader.arguments({"rows": {first: "a", second: "b"}})
