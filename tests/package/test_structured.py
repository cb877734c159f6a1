"""`ToolOutput` on the shapes that tools return. `jsonschema` judges every payload."""

import collections
import dataclasses
import datetime as dt
import enum
import json
import math
import re
import subprocess
import sys
import typing
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from ipaddress import IPv4Address
from pathlib import PurePosixPath
from typing import Annotated, Any, Generic, Literal, NamedTuple, TypeVar

import pydantic
import pytest
from jsonschema import Draft202012Validator
from pydantic import (
    AfterValidator,
    AnyUrl,
    BaseModel,
    ConfigDict,
    Discriminator,
    Field,
    PlainSerializer,
    RootModel,
    Secret,
    SecretStr,
    SerializeAsAny,
    Tag,
    WithJsonSchema,
    computed_field,
    field_serializer,
    field_validator,
    model_serializer,
    model_validator,
)
from pydantic.alias_generators import to_camel
from typing_extensions import NotRequired, TypeAliasType, TypedDict

from mcp_codec import Codec, ProtocolError, Response, tables, types
from mcp_codec.structured import ToolOutput

pytestmark = pytest.mark.filterwarnings("error")
T = TypeVar("T")
NAN = math.nan


class Colour(enum.Enum):
    RED = "red"
    BLUE = "blue"


class Level(enum.IntEnum):
    LOW = 1
    HIGH = 2


class Access(enum.Flag):
    READ = 1
    WRITE = 2


class Weather(TypedDict):
    city: str
    wind: NotRequired[float]


class Forecast(Weather):
    days: int


class Closed(TypedDict, closed=True):
    count: int


@pydantic.with_config(ConfigDict(extra="allow"))
class Open(TypedDict):
    count: int


class Renamed(TypedDict):
    user_id: Annotated[int, Field(serialization_alias="userId")]
    page: NotRequired[Annotated[int, Field(default=None)]]


class Point(BaseModel):
    x: int
    y: int = 0


class Point3(Point):
    z: int = 9


class Account(BaseModel):
    model_config = ConfigDict(extra="forbid")
    user_name: str = Field(serialization_alias="userName")
    password: str = Field(exclude=True)
    token: SecretStr = SecretStr("unset")
    note: str = Field(exclude_if=lambda note: not note)

    @computed_field(alias="nameLength")
    @property
    def name_length(self) -> int:
        return len(self.user_name)


class Camel(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, json_schema_mode_override="validation", extra="forbid")
    first_name: str
    total: Decimal = Field(Decimal(0), validation_alias="sum")


class Stamped(BaseModel):
    typed: dt.date
    untyped: dt.date
    optional: dt.date | None = None

    @field_serializer("typed")
    def _typed(self, day) -> int:
        return day.year

    @field_serializer("untyped")
    def _untyped(self, day):
        return [day.year]

    @field_serializer("optional", when_used="unless-none")
    def _optional(self, day) -> int:
        return day.year


class Versioned(BaseModel):
    x: int

    @model_serializer(mode="wrap")
    def _add(self, handler):
        return {**handler(self), "version": 2}


class Flat(BaseModel):
    x: int

    @model_serializer
    def _flatten(self):
        return str(self.x)


class Liar(BaseModel):
    x: int

    @field_serializer("x")
    def _x(self, x) -> str:
        return x


class Broken(BaseModel):
    x: int

    @computed_field
    @property
    def ratio(self) -> float:
        return 1 / self.x


class Tree(BaseModel):
    name: str
    children: list["Tree"] = []


class Page(BaseModel, Generic[T]):
    items: list[T]


class Loose(BaseModel):
    model_config = ConfigDict(extra="allow")
    anything: Any = None
    maybe: float | None = None


class NoneDefault(BaseModel):
    x: int = None
    limit: float = math.inf


class Bounded(BaseModel):
    percent: int = Field(0, ge=0, le=100)
    code: str = Field("a", pattern="^[a-z]+$", max_length=3)


class ByValue(BaseModel):
    model_config = ConfigDict(use_enum_values=True, ser_json_bytes="base64", ser_json_timedelta="float")
    colour: Colour
    raw: bytes = Field(max_length=2)
    took: dt.timedelta


class Epoch(BaseModel):
    model_config = ConfigDict(ser_json_temporal="seconds")
    at: dt.datetime


class Cat(BaseModel):
    kind: Literal["cat"] = "cat"
    lives: int


class Dog(BaseModel):
    kind: Literal["dog"] = "dog"
    tricks: list[str]


class Sum(BaseModel):
    op: Literal["sum"] = "sum"
    of: "Sum | Negation | int"


class Negation(BaseModel):
    op: Literal["negation"] = "negation"
    of: "Sum | Negation | int"


Sum.model_rebuild()


@dataclasses.dataclass
class Row:
    id: int
    tags: list[str] = dataclasses.field(default_factory=list)
    price: Decimal = 0


@dataclasses.dataclass
class SecretRow(Row):
    secret: str = "hunter2"


@dataclasses.dataclass
class Derived:
    seed: dataclasses.InitVar[int]
    double: int = dataclasses.field(init=False)

    def __post_init__(self, seed):
        self.double = seed * 2


@dataclasses.dataclass(frozen=True, slots=True)
class Box(Generic[T]):
    held: T


@pydantic.dataclasses.dataclass
class Checked:
    item_id: int = Field(alias="itemId")


class Pair(NamedTuple):
    left: int
    right: str


class Opaque:
    pass


class Spot(BaseModel):
    """Has the fields of `Point`, and is none."""

    x: int
    y: int = 0


class Spare(BaseModel):
    model_config = ConfigDict(extra="allow")
    user_id: int = Field(serialization_alias="id")


class Clash(BaseModel):
    a: int = Field(serialization_alias="b")
    b: int


class Gauge(BaseModel):
    level: float

    @field_serializer("level")
    def _level(self, level) -> float | None:
        return None if math.isnan(level) else level


class Wider(TypedDict):
    next: "Narrower | Wider | None"
    more: int


class Narrower(TypedDict):
    next: "Narrower | Wider | None"


class Ranked(BaseModel):
    below: "list[Ranked]" = []
    rank: int = Field(0, ge=0)


def restated(annotation, **keywords):
    return Annotated[annotation, Field(json_schema_extra=keywords)]


def marked(value, handler):
    written = handler(value)
    written["city"] += "!"
    return written


Text = Annotated[int, PlainSerializer(lambda number: f"#{number}")]
Validated = Annotated[int, AfterValidator(abs), PlainSerializer(lambda number: f"#{number}")]
Total = Annotated[list[int], PlainSerializer(len)]


Json = TypeAliasType("Json", "dict[str, Json] | list[Json] | int")
Reading = RootModel[Weather | Forecast | int]
Pet = Annotated[Cat | Dog, Field(discriminator="kind")]
Overlapping = Annotated[
    Annotated[Point3, Tag("Point3")] | Annotated[Point, Tag("Point")], Discriminator(lambda it: type(it).__name__)
]
WINDY = {"city": "a", "wind": 1, "days": 2}
BY_VALUE = ByValue(colour="red", raw=b"\xff\xfe", took=1.5)
DAY = dt.date(2026, 1, 2)
ACCOUNT = {"userName": "ann", "token": "**********", "nameLength": 3}


def changed(instance, **fields):
    for name, value in fields.items():
        setattr(instance, name, value)
    return instance


def chain(depth, leaf):
    for level in range(depth):
        leaf = (Sum if level % 2 else Negation).model_construct(of=leaf)
    return leaf


def loop():
    tree = Tree(name="a")
    tree.children.append(tree)
    return tree


def call(return_type, value):
    """The payload of a tool that is declared with `return_type` and returns `value`."""

    def tool() -> return_type:
        return value

    output = ToolOutput(typing.get_type_hints(tool, include_extras=True)["return"])
    result = output.result(tool())
    Draft202012Validator.check_schema(output.schema)
    Draft202012Validator(output.schema).validate(result.structured_content)
    [block] = result.content
    assert json.dumps(json.loads(block.text), allow_nan=False) == json.dumps(result.structured_content)
    return result.structured_content


OBJECTS = {
    "omitted key": (Weather, {"city": "Oslo"}, {"city": "Oslo"}),
    "undeclared key is left out": (Weather, {"city": "Oslo", "key": "s3"}, {"city": "Oslo"}),
    "undeclared key of a closed dict": (Closed, {"count": 1, "key": "s3"}, {"count": 1}),
    "allowed extra key": (Open, {"count": 1, "day": DAY}, {"count": 1, "day": "2026-01-02"}),
    "aliased key": (Renamed, {"user_id": 1}, {"userId": 1}),
    "model default": (Point, Point(x=1), {"x": 1, "y": 0}),
    "subclass is written as declared": (Point, Point3(x=1), {"x": 1, "y": 0}),
    "any model on request": (SerializeAsAny[BaseModel], Point(x=1), {"x": 1, "y": 0}),
    "subclass on request": (SerializeAsAny[Point], Point3(x=1), {"x": 1, "y": 0, "z": 9}),
    "alias, computed, excluded": (Account, Account(user_name="ann", password="s3", note=""), ACCOUNT),
    "dict for a model": (Account, {"user_name": "ann", "password": "s3", "note": ""}, ACCOUNT),
    "alias generator": (Camel, Camel(firstName="a", sum=2), {"firstName": "a", "total": "2"}),
    "dict with aliases": (Camel, {"firstName": "a", "sum": 2}, {"firstName": "a", "total": "2"}),
    "field serializers": (
        Stamped,
        Stamped(typed=DAY, untyped=DAY),
        {"typed": 2026, "untyped": [2026], "optional": None},
    ),
    "wrapping model serializer": (Versioned, Versioned(x=1), {"x": 1, "version": 2}),
    "recursive root": (
        Tree,
        Tree(name="a", children=[Tree(name="b")]),
        {"name": "a", "children": [{"name": "b", "children": []}]},
    ),
    "generic model": (Page[Point], Page[Point](items=[Point(x=1)]), {"items": [{"x": 1, "y": 0}]}),
    "generic model, built bare": (Page[int], Page(items=[1]), {"items": [1]}),
    "model extras": (Loose, Loose(more="NaN"), {"anything": None, "maybe": None, "more": "NaN"}),
    "bad defaults that are not used": (NoneDefault, NoneDefault(x=1, limit=2.0), {"x": 1, "limit": 2.0}),
    "serialisation config": (ByValue, BY_VALUE, {"colour": "red", "raw": "__4=", "took": 1.5}),
    "time as a number": (Epoch, Epoch(at="1970-01-01T00:00:01Z"), {"at": 1.0}),
    "root model of a dict": (RootModel[dict[str, int]], RootModel[dict[str, int]]({"a": 1}), {"a": 1}),
    "dataclass defaults": (Row, Row(1), {"id": 1, "tags": [], "price": "0"}),
    "dataclass subclass": (Row, SecretRow(1, ("a",)), {"id": 1, "tags": ["a"], "price": "0"}),
    "dict for a dataclass": (Row, {"id": 1}, {"id": 1, "tags": [], "price": "0"}),
    "init-only field": (Derived, Derived(2), {"double": 4}),
    "generic frozen dataclass": (Box[list[int]], Box((1,)), {"held": [1]}),
    "pydantic dataclass": (Checked, Checked(itemId=1), {"itemId": 1}),
    "dict for a pydantic dataclass": (Checked, {"itemId": 1}, {"itemId": 1}),
    "bare dict": (dict, {}, {}),
    "integer keys": (dict[int, str], {1: "a"}, {"1": "a"}),
    "enum keys": (dict[Colour, int], {Colour.RED: 1}, {"red": 1}),
    "integer enum keys": (dict[Level, int], {Level.LOW: 1}, {"1": 1}),
    "date keys": (dict[dt.date, int], {DAY: 1}, {"2026-01-02": 1}),
    "any mapping": (Mapping[str, int], collections.ChainMap({"a": 1}), {"a": 1}),
    "counter": (collections.Counter[str], collections.Counter("aa"), {"a": 2}),
    "keys named like keywords": (
        TypedDict("Odd", {"default": int, "$ref": str, "properties": int}),
        {"default": 1, "$ref": "x", "properties": 2},
        {"default": 1, "$ref": "x", "properties": 2},
    ),
}
WRAPPED = {
    "none": (None, None, None),
    "zero": (int, 0, 0),
    "integer that no float holds": (float, 2**60 + 1, 2**60 + 1),
    "boolean beside an integer": (list[int | bool], [True, 1], [True, 1]),
    "serializer on the first arm": (list[Text | str | list[int]], [1, "a", [2]], ["#1", "a", [2]]),
    "serializer on the first arm, told by its items": (list[Total | list[str]], [[7], ["a"]], [1, ["a"]]),
    "serializer on a validated arm": (list[Validated | list[int]], [1, (2,)], ["#1", [2]]),
    "pydantic's serializer on the first arm": (Secret[int] | str, "a", "a"),
    "serializer that mends a nan": (list[Gauge], [Gauge(level=NAN)], [{"level": None}]),
    "serializer that edits a shared value": (
        list[Annotated[Weather | int, pydantic.WrapSerializer(marked)]],
        [{"city": "a"}] * 2,
        [{"city": "a!"}] * 2,
    ),
    "secret integer": (Secret[int], Secret[int](7), "**********"),
    "secret model": (list[Secret[Point]], [Secret[Point](Point(x=1))], ["**********"]),
    "protocol type": (list[types.TextContent], [types.TextContent(text="a")], [{"text": "a", "type": "text"}]),
    "big integer": (int, 10**40, 10**40),
    "whole float for an integer": (int, 5.0, 5),
    "text that looks non-finite": (str, "NaN or Infinity", "NaN or Infinity"),
    "any": (Any, {"a": (1, DAY)}, {"a": [1, "2026-01-02"]}),
    "empty list": (list[int], [], []),
    "tuple for a list": (list[int], (1, 2), [1, 2]),
    "optional object": (Weather | None, None, None),
    "union of dicts": (Weather | Forecast, {"city": "a", "days": 1}, {"city": "a", "days": 1}),
    "union of dicts, undeclared key": (
        Weather | Forecast,
        {"city": "a", "days": 1, "key": "s3"},
        {"city": "a", "days": 1},
    ),
    "union of dicts, int for a float": (Weather | Forecast | int, WINDY, WINDY | {"wind": 1.0}),
    "union of a dict, int for a float": (Forecast | str, WINDY, WINDY | {"wind": 1.0}),
    "union of lists of dicts": (list[Weather] | list[Forecast], [WINDY], [WINDY | {"wind": 1.0}]),
    "dict for a model in a union": (Point | Point3, {"x": 1, "z": 2}, {"x": 1, "y": 0, "z": 2}),
    "settings hold in a mended value": (list[ByValue], (BY_VALUE,), [{"colour": "red", "raw": "__4=", "took": 1.5}]),
    "text for a secret": (SecretStr, "s3", "**********"),
    "text for a url": (AnyUrl, "https://example.com/a", "https://example.com/a"),
    "excluded field in a union": (Account | Point, Account(user_name="ann", password="s3", note=""), ACCOUNT),
    "model serializer in a union": (list[Flat | Point], [Point(x=1), Flat(x=2)], [{"x": 1, "y": 0}, "2"]),
    "union of dicts in a model": (Reading, Reading.model_construct(WINDY), WINDY | {"wind": 1.0}),
    "subclass in a union": (Point | str, Point3(x=1), {"x": 1, "y": 0}),
    "tagged union": (
        list[Pet],
        [Cat(lives=9), {"kind": "dog", "tricks": []}],
        [{"kind": "cat", "lives": 9}, {"kind": "dog", "tricks": []}],
    ),
    "overlapping arms": (Overlapping, Point3(x=1), {"x": 1, "y": 0, "z": 9}),
    "list of a recursive model": (list[Tree], [Tree(name="a")], [{"name": "a", "children": []}]),
    "recursive alias": (Json, {"a": [1, {}]}, {"a": [1, {}]}),
    "root model of a list": (RootModel[list[Point]], RootModel[list[Point]]([Point(x=1)]), [{"x": 1, "y": 0}]),
    "list for a root model": (RootModel[list[int]], [1], [1]),
    "plain model serializer": (Flat, Flat(x=1), "1"),
    "untyped serializer": (Annotated[int, PlainSerializer(lambda number: hex(number))], 255, "0xff"),
    "set": (set[int], {1}, [1]),
    "frozenset for a set": (set[int], frozenset({1}), [1]),
    "tuple": (tuple[int, str], (1, "a"), [1, "a"]),
    "list for a tuple": (tuple[int, ...], [1, 2], [1, 2]),
    "named tuple": (Pair, Pair(1, "a"), [1, "a"]),
    "deque": (collections.deque[int], collections.deque([1]), [1]),
    "sequence": (Sequence[Point], ({"x": 1},), [{"x": 1, "y": 0}]),
    "range": (Sequence[int], range(2), [0, 1]),
    "list for an iterable": (Iterable[int], [1], [1]),
    "bytes": (Annotated[bytes, Field(min_length=2)], "é".encode(), "é"),
    "binary": (pydantic.Base64Bytes, b"\xff", "/w=="),
    "date": (dt.date, DAY, "2026-01-02"),
    "text for a date": (dt.date, "2026-01-02", "2026-01-02"),
    "datetime": (dt.datetime, dt.datetime(2026, 1, 2, tzinfo=dt.timezone.utc), "2026-01-02T00:00:00Z"),
    "duration": (dt.timedelta, dt.timedelta(days=1), "P1D"),
    "decimal with an exponent": (Decimal, Decimal("1E+3"), "1E+3"),
    "enum": (Colour, Colour.RED, "red"),
    "value for an enum": (Colour, "red", "red"),
    "combined flags": (Access, Access.READ | Access.WRITE, 3),
    "uuid": (uuid.UUID, uuid.UUID(int=0), "00000000-0000-0000-0000-000000000000"),
    "url": (AnyUrl, AnyUrl("https://example.com/a"), "https://example.com/a"),
    "path": (PurePosixPath, PurePosixPath("/a"), "/a"),
    "address": (IPv4Address, IPv4Address("192.0.2.1"), "192.0.2.1"),
    "fractional step": (Annotated[float, Field(multiple_of=0.1)], 0.3, 0.3),
    "decimal bound": (Annotated[float, Field(gt=Decimal(1))], 1.5, 1.5),
    "pattern with flags": (Annotated[str, Field(pattern=re.compile("^a$", re.IGNORECASE))], "A", "A"),
}
REFUSED = {
    "wrong type": (Weather, {"city": 5}, "/city", "expected str, got int"),
    "boolean for an integer": (Point, changed(Point(x=1), x=True), "/x", "expected int, got bool"),
    "boolean for a float": (list[float], [1.0, False], "/result/1", "expected float, got bool"),
    "boolean for a literal": (Literal[1], True, "/result", "expected 1"),
    "boolean for an enum": (Level, True, "/result", "expected Level, got bool"),
    "boolean for a serializer": (Text, True, "/result", "expected int, got bool"),
    "none for a serializer": (Text | str, None, "/result", "got None"),
    "bad item beside a validated arm": (Validated | list[int], ["s3"], "/result/0", "expected int, got str"),
    "another model": (list[Point], [Spot(x=1)], "/result/0", "expected Point, got Spot"),
    "another dataclass": (list[Row], [Box(1)], "/result/0", "expected Row, got Box"),
    "another model for a model serializer": (Flat, Spot(x=1), "/result", "expected Flat, got Spot"),
    "bare value for a secret": (Secret[str], "s3", "/result", "expected Secret, got str"),
    "nan in a model inside any": (dict[str, Any], {"a": Loose(anything=[NAN])}, "/a/anything/0", "finite"),
    "nan in a model on request": (SerializeAsAny[BaseModel], Loose(anything=NAN), "/anything", "finite"),
    "nan in a dataclass inside any": (Any, Box(Loose(more=NAN)), "/result/held/more", "finite"),
    "keys that merge": (dict[int | str, int], {1: 1, "1": 2}, "/1", "two keys"),
    "keys that merge inside any": (Loose, Loose(anything=[{"1": 1, 1: 2}]), "/anything/0/1", "two keys"),
    "extra with a field's key": (Spare, Spare(user_id=1, id=2), "/id", "key of a field"),
    "field under both its names": (Checked, {"item_id": 1, "itemId": 2}, "/itemId", "twice"),
    "bad key of the wider arm, nested": (
        list[Weather] | list[Forecast],
        [{"city": "a", "days": "s3"}],
        "/result/0/days",
        "expected int",
    ),
    "digits for an integer": (int, "5", "/result", "expected int, got str"),
    "fraction for an integer": (int, 5.5, "/result", "expected int, got float"),
    "missing key": (Weather, {}, "/city", "is required"),
    "null for an omissible key": (Weather, {"city": "a", "wind": None}, "/wind", "expected float, got None"),
    "none for an object": (Weather, None, "", "expected dict, got None"),
    "list for an object": (Weather, [], "", "expected dict, got list"),
    "string for a list": (Sequence[str], "ab", "/result", "expected list, got str"),
    "nan": (list[Weather], [{"city": "a"}, {"city": "b", "wind": NAN}], "/result/1/wind", "finite"),
    "nan where null is legal": (Loose, Loose(maybe=NAN), "/maybe", "finite"),
    "nan inside any": (Loose, Loose(anything={"a/b": [NAN]}), "/anything/a~1b/0", "finite"),
    "nan in an extra": (list[Loose], [Loose(more=NAN)], "/result/0/more", "finite"),
    "infinity": (dict[str, Any], {"a": -math.inf}, "/a", "finite"),
    "decimal nan": (Row, Row(1, price=Decimal("NaN")), "/price", "fails `pattern` ^-?[0-9]+"),
    "none default": (NoneDefault, NoneDefault(limit=1), "/x", "expected int, got None"),
    "infinite default": (NoneDefault, NoneDefault(x=1), "/limit", "finite"),
    "mutated model": (Point, changed(Point(x=1), y="s3"), "/y", "expected int, got str"),
    "mutated past a bound": (Bounded, changed(Bounded(), percent=101), "/percent", "fails `maximum` 100"),
    "mutated past a pattern": (
        Bounded,
        changed(Bounded(), code="A"),
        "/code",
        "fails `string_pattern_mismatch` ^[a-z]+$",
    ),
    "mutated past a length": (Bounded, changed(Bounded(), code="abcd"), "/code", "fails `maxLength` 3"),
    "constructed without a field": (Point, Point.model_construct(), "/x", "is required"),
    "dict without a field": (Point, {"y": 1}, "/x", "is required"),
    "unvalidated dataclass": (list[Row], [Row(1, ["a", 2])], "/result/0/tags/1", "expected str, got int"),
    "wrong literal": (Literal["a", "b"], "c", "/result", 'expected "a" or "b"'),
    "wrong enum value": (Colour, "green", "/result", "expected Colour, got str"),
    "not a date": (dt.date, "soon", "/result", "expected date, got str"),
    "bad key of the wider arm": (Weather | Forecast, {"city": "a", "days": "s3"}, "/result/days", "expected int"),
    "field of a named tuple": (Pair, Pair(1, 2), "/result/1", "expected str"),
    "lying serializer": (Liar, Liar(x=1), "/x", "expected str, got int"),
    "failing computed field": (list[Broken], [Broken(x=1), Broken(x=0)], "/result/1/ratio", "ZeroDivisionError"),
    "field in a tagged union": (Pet, changed(Dog(tricks=[]), tricks=[1]), "/result/tricks/0", "expected str"),
    "null in a tagged union": (Pet, changed(Dog(tricks=[]), tricks=None), "/result/tricks", "expected list"),
    "no arm": (int | str, [], "/result", "expected int or str, got list"),
    "short tuple": (tuple[int, int], (1,), "/result", "2 items"),
    "set that is not one as json": (set[SecretStr], {SecretStr("a"), SecretStr("b")}, "/result/1", "`uniqueItems`"),
    "binary bytes": (dict[str, bytes], {"a": b"\xff"}, "/a", "not UTF-8"),
    "lone surrogate": (Weather, {"city": "\ud800"}, "/city", "surrogate"),
    "object inside any": (dict[str, Any], {"a": [Opaque()]}, "/a/0", "got Opaque"),
    "object in an extra": (Loose, Loose(more=Opaque()), "/more", "got Opaque"),
    "wrong key": (dict[int, int], {"a": 1}, "/a", "expected int, got str"),
    "cycle": (Tree, loop(), "/children/0" * 3, "contains itself"),
    "restated type": (restated(int, type="string"), 1, "/result", "fails `type` ['string']"),
    "restated items": (
        restated(list[int | str], items={"type": "string"}),
        ["a", 1],
        "/result/1",
        "fails `type` ['string']",
    ),
    "restated as required": (restated(Weather, required=["wind"]), {"city": "a"}, "/wind", "is required"),
    "restated as closed": (
        restated(Open, additionalProperties=False),
        {"count": 1, "a": 1},
        "/a",
        "fails `additionalProperties`",
    ),
    "restated extra": (restated(dict[str, int], properties={"a": {"type": "null"}}), {"a": 1}, "/a", "`type` ['null']"),
    "restated values": (restated(Literal[1, 2], enum=[1]), 2, "/result", "fails `enum` [1]"),
    "bound in a recursive model": (Ranked, {"below": [{"rank": -1}]}, "/below/0/rank", "fails `greater_than_equal` 0"),
    "hand-written schema": (Annotated[int, WithJsonSchema({"not": {"const": 1}})], 1, "/result", "`not`"),
    "deep in a recursive union": (Sum, chain(40, None), "/of" * 40, "got None"),
}


@pytest.mark.parametrize("name", OBJECTS)
def test_an_object_is_sent_as_it_is(name):
    return_type, value, expected = OBJECTS[name]
    assert json.dumps(call(return_type, value)) == json.dumps(expected)


@pytest.mark.parametrize("name", WRAPPED)
def test_anything_else_is_wrapped(name):
    return_type, value, expected = WRAPPED[name]
    assert json.dumps(call(return_type, value)) == json.dumps({"result": expected})


@pytest.mark.parametrize("name", REFUSED)
def test_a_value_that_cannot_satisfy_the_schema_is_refused_by_field(name):
    return_type, value, pointer, reason = REFUSED[name]
    with pytest.raises(ProtocolError) as caught:
        ToolOutput(return_type).result(value)
    assert caught.value.pointer == f"/structuredContent{pointer}"
    assert caught.value.pointer in str(caught.value)
    assert reason in str(caught.value)
    assert "s3" not in str(caught.value)
    assert caught.value.code == -32603


@pytest.mark.parametrize("revision", tables.REVISIONS[tables.REVISIONS.index("2025-06-18") :])
def test_schemas_and_results_cross_the_wire_whole_at_every_revision_that_has_them(revision):
    codec = Codec(revision, strict=True)
    for return_type, value, _ in (*OBJECTS.values(), *WRAPPED.values()):
        output = ToolOutput(return_type)
        tool = types.Tool(name="tool", input_schema={"type": "object"}, output_schema=output.schema)
        assert codec.load("Tool", codec.dump(tool)).output_schema == output.schema
        result = output.result(value)
        received = codec.decode(codec.encode(Response(id=1, result=result)), sender="server", pending={1: "tools/call"})
        assert received.result.structured_content == result.structured_content


def test_an_older_revision_gets_the_text_alone():
    sent = Codec("2025-03-26").dump(ToolOutput(Point).result(Point(x=1)))
    assert sent == {"content": [{"type": "text", "text": '{"x":1,"y":0}'}]}


def test_the_schema_describes_what_is_serialised():
    schema = ToolOutput(Account).schema
    assert list(schema["properties"]) == ["userName", "token", "note", "nameLength"]
    assert schema["required"] == ["userName", "nameLength"]
    assert schema["additionalProperties"] is False
    assert ToolOutput(Stamped).schema["properties"]["typed"] == {"type": "integer"}


def test_the_schema_advertises_only_defaults_that_it_accepts():
    assert ToolOutput(NoneDefault).schema["properties"] == {"x": {"type": "integer"}, "limit": {"type": "number"}}
    assert ToolOutput(Renamed).schema["properties"]["page"] == {"type": "integer"}
    assert ToolOutput(Point).schema["properties"]["y"]["default"] == 0
    assert ToolOutput(Loose).schema["properties"]["maybe"]["default"] is None


def test_editing_the_schema_that_was_handed_out_changes_nothing():
    output = ToolOutput(Point)
    output.schema["properties"].clear()
    assert list(output.schema["properties"]) == ["x", "y"]


def test_validators_run_only_on_a_dict_for_a_class():
    class Doubled(BaseModel):
        model_config = ConfigDict(revalidate_instances="always")
        x: int
        runs: int = 0

        @field_validator("x")
        @classmethod
        def _double(cls, x):
            return x * 2

        @model_validator(mode="after")
        def _count(self):
            self.runs += 1
            return self

    class Outer(BaseModel):
        inner: Doubled
        plus: Annotated[int, AfterValidator(lambda number: number + 1)]

    once = Doubled(x=1)
    assert call(Doubled, once) == {"x": 2, "runs": 1}
    assert call(Outer, Outer.model_construct(inner=once, plus=1)) == {"inner": {"x": 2, "runs": 1}, "plus": 1}
    assert call(Annotated[int, AfterValidator(lambda number: number + 1)], 1) == {"result": 1}
    # A dict for a model is validated, once. The instances in it are not.
    assert call(Outer, {"inner": once, "plus": 1}) == {"inner": {"x": 2, "runs": 1}, "plus": 2}
    assert call(Outer, {"inner": {"x": 1}, "plus": 1}) == {"inner": {"x": 2, "runs": 1}, "plus": 2}
    assert call(Doubled, {"x": 1}) == {"x": 2, "runs": 1}
    assert once.runs == 1


def test_the_returned_value_is_neither_changed_nor_shared():
    row = Row(1, ("a",))
    call(Row, row)
    assert (row.tags, row.price) == (("a",), 0)
    held = {"a": [1]}
    result = ToolOutput(dict[str, Any]).result(held)
    held["a"].append(NAN)
    assert result.structured_content == {"a": [1]}


def test_a_generator_is_sent_whole_even_after_an_arm_has_tried_it():
    assert call(Iterable[int], (number for number in (1, 2))) == {"result": [1, 2]}
    either = dict[str, Iterable[int]] | dict[str, Iterable[float]]
    assert call(either, {"a": iter([1, 2.5, 3])}) == {"result": {"a": [1.0, 2.5, 3.0]}}


def test_a_recursive_union_takes_time_in_step_with_its_depth():
    assert ToolOutput(Sum).result(chain(40, 1)).content[0].text.count("of") == 40
    value = None
    for _ in range(40):
        value = {"next": value, "more": 1}
    assert ToolOutput(Wider).result(value).structured_content == value


def test_a_value_nested_past_the_limit_is_refused():
    value = []
    for _ in range(5000):
        value = [value]
    with pytest.raises(ProtocolError):
        ToolOutput(list[Any]).result(value)


@dataclasses.dataclass
class HoldsOpaque:
    thing: Opaque


def with_schema(**schema):
    return Annotated[int, WithJsonSchema(schema)]


@pytest.mark.parametrize(
    ("return_type", "message"),
    [
        (Opaque, "Opaque has no output schema"),
        (HoldsOpaque, "HoldsOpaque has no output schema: .*Opaque"),
        (list[Callable[[], int]], r"list\[.*Callable.* has no output schema"),
        (Clash, "two fields are sent as 'b'"),
        (BaseModel, "a bare `BaseModel`"),
        (tuple[BaseModel, SerializeAsAny[BaseModel]], "a bare `BaseModel`"),
        (type[int], r"type\[int\] has no output schema"),
        (list["Missing"], "'Missing' is not defined"),  # noqa: F821
        (restated(str, pattern=r"\p{L}"), "cannot read the pattern"),
        (restated(str, pattern=r"\-"), "cannot read the pattern"),
        (types.CallToolResult | Point, "cannot be in a union"),
        (types.CallToolResult | None, "cannot be in a union"),
        (with_schema(unevaluatedItems=False), "clients disagree on `unevaluatedItems`"),
        (with_schema(required=True), r"/required: fails `type` \['array'\]"),
        (with_schema(**{"$ref": "https://example.com/schema"}), "not one of the schema's own definitions"),
        (Literal[math.inf], "must be finite"),
    ],
)
def test_a_type_with_no_schema_that_can_be_kept_fails_at_construction(return_type, message):
    with pytest.raises(TypeError, match=message):
        ToolOutput(return_type)


def test_the_module_loads_only_when_imported():
    program = f"import sys; sys.path = {sys.path!r}; from mcp_codec import Codec, types; print(*sys.modules)"
    assert "structured" not in subprocess.check_output([sys.executable, "-c", program], text=True)
