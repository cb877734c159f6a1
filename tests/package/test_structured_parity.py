"""For a good value, `ToolOutput` sends what pydantic's own serializer writes."""

import collections
import dataclasses
import datetime as dt
import enum
import functools
import re
import uuid
from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from ipaddress import IPv4Network
from pathlib import Path
from typing import Annotated, Any, Generic, Literal, NamedTuple, NewType, TypeVar

import pydantic
import pytest
from jsonschema import Draft202012Validator
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    RootModel,
    TypeAdapter,
    WrapSerializer,
    computed_field,
    field_serializer,
    model_serializer,
    model_validator,
)
from pydantic.alias_generators import to_camel
from pydantic_core import MISSING
from typing_extensions import NotRequired, TypedDict

from mcp_codec.structured import ToolOutput

pytestmark = pytest.mark.filterwarnings("error")
T = TypeVar("T")
DAY = dt.date(2026, 1, 2)


class Side(str, enum.Enum):
    LEFT = "left"


class Corner(enum.Enum):
    ORIGIN = (0, 0)


class Pair(NamedTuple):
    day: dt.date
    count: int = 0


class Inner(BaseModel):
    x: int = 1

    @functools.cached_property
    def cached(self):
        return 1


class Methods(BaseModel):
    unit: str = "m"
    inner: Inner = Inner()
    size: int | None = 2
    old: int = Field(3, deprecated=True)

    @field_serializer("inner", "size", mode="wrap")
    def _described(self, value, handler, info):
        return [handler(value), self.unit, info.field_name, info.mode, info.by_alias]

    @computed_field
    def area(self) -> int:
        return 4

    @field_serializer("area")
    def _area(self, area) -> str:
        return f"{area}{self.unit}"


class Everything(BaseModel):
    a: int = 1
    b: dt.date = DAY

    @field_serializer("*")
    @staticmethod
    def _text(value) -> str:
        return str(value)


class Validated(BaseModel):
    x: int = 1

    @model_validator(mode="before")
    @classmethod
    def _before(cls, data):
        return data

    @model_validator(mode="after")
    def _after(self):
        return self

    @model_serializer(mode="wrap")
    def _mode(self, handler, info):
        return {**handler(self), "mode": info.mode}


class Linked(BaseModel):
    next: "Linked | None" = None

    @model_serializer(mode="wrap")
    def _marked(self, handler):
        return {**handler(self), "seen": True}


class Scaled(RootModel[int]):
    @field_serializer("root")
    def _scaled(self, root) -> int:
        return root * self.root


class Sparse(BaseModel):
    x: int | MISSING = MISSING
    y: int | MISSING = 1


class TypedExtras(BaseModel):
    model_config = ConfigDict(extra="allow", ser_json_bytes="hex", ser_json_temporal="milliseconds")
    __pydantic_extra__: dict[str, bytes]
    anything: Any = (b"a", dt.timedelta(seconds=1))


class Arbitrary(BaseModel):
    model_config = ConfigDict(arbitrary_types_allowed=True)
    span: Annotated[range, PlainSerializer(list, return_type=list[int])] = range(2)


@dataclasses.dataclass
class Plain:
    day: dt.date = DAY

    @field_serializer("day")
    def _year(self, day) -> int:
        return day.year


@dataclasses.dataclass
class Child(Plain):
    __pydantic_config__ = ConfigDict(alias_generator=to_camel)
    first_name: str = "a"

    @computed_field
    @property
    def name_length(self) -> int:
        return len(self.first_name)


@dataclasses.dataclass
class Node(Generic[T]):
    held: T
    rest: "list[Node[T]]"


@pydantic.dataclasses.dataclass(config=ConfigDict(extra="allow"))
class OpenRow:
    x: int


@pydantic.with_config(ConfigDict(alias_generator=to_camel))
class Base(TypedDict):
    first_item: dt.date


class Derived(Base, Generic[T]):
    last_item: NotRequired[T]


class Counts(TypedDict, extra_items=dt.date):
    total: int


CASES = [
    *((cls, cls()) for cls in (Methods, Everything, Validated, Sparse, Arbitrary)),
    (Child, {}),
    (Linked, {"next": {}}),
    (Scaled, 3),
    (TypedExtras, {"raw": b"b"}),
    (Node[dt.date], {"held": DAY, "rest": [{"held": DAY, "rest": []}]}),
    (OpenRow, OpenRow(x=1, more=2)),
    (Derived[dt.date], {"firstItem": DAY, "lastItem": DAY}),
    (Counts, {"total": 1, "since": DAY}),
    (Inner | Methods, Methods()),
    (Pair, (DAY,)),
    (Literal[Side.LEFT, None, 2], Side.LEFT),
    (Corner, Corner.ORIGIN),
    (NewType("Id", int), 1),
    (tuple[()], ()),
    (tuple, (1, DAY)),
    (Sequence[Inner], (Inner(),)),
    (Mapping[Side, Decimal], {"left": "1.50"}),
    (collections.OrderedDict[str, dt.date], {"a": DAY}),
    (collections.defaultdict[str, list[int]], {"a": [1]}),
    (collections.deque[Inner], [{}]),
    (dict[tuple[int, str], int], {(1, "a"): 1}),
    (dict[bool | float | None, int], {True: 1, 1.5: 2, None: 3}),
    (dict[uuid.UUID, dt.time], {uuid.UUID(int=1): "01:02"}),
    (Annotated[int, WrapSerializer(lambda value, handler: handler(value + 1))], 1),
    (Annotated[int | None, PlainSerializer(str, when_used="json-unless-none")], None),
    (Annotated[int, pydantic.PlainValidator(int)], "1"),
    (pydantic.SkipValidation[list[dt.date]], [DAY]),
    (pydantic.InstanceOf[Inner], Inner()),
    (pydantic.Json[list[int]], "[1]"),
    (pydantic.Json, '{"a": 1}'),
    (pydantic.JsonValue, {"a": [1, 1.5, True, None, "b"]}),
    (pydantic.OnErrorOmit[int] | str, 1),
    (pydantic.HttpUrl | int, "https://example.com"),
    (pydantic.ByteSize, "1kB"),
    (pydantic.Base64Str, "YQ=="),
    (pydantic.SecretBytes, b"a"),
    (pydantic.AwareDatetime, "2026-01-02T00:00:00+01:00"),
    (pydantic.ImportString, "math.cos"),
    (list[Path | int], [Path("a"), 1]),
    (list[dt.date | dt.datetime], [DAY, dt.datetime(2026, 1, 2, 3)]),
    (list[Fraction | str], [Fraction(1, 2), "a"]),
    (IPv4Network, "192.0.2.0/24"),
    (re.Pattern, "a+"),
    (complex, 1 + 2j),
]


def sent(annotation, value):
    output = ToolOutput(list[annotation])
    payload = output.result([value]).structured_content
    Draft202012Validator(output.schema).validate(payload)
    return payload["result"][0]


@pytest.mark.parametrize(("annotation", "given"), CASES, ids=lambda each: repr(each)[:50])
def test_a_good_value_is_sent_as_pydantic_writes_it(annotation, given):
    adapter = TypeAdapter(annotation)
    value = adapter.validate_python(given)
    assert sent(annotation, value) == adapter.dump_python(value, mode="json", by_alias=True)


def test_values_of_no_declared_type_are_sent_as_pydantic_writes_them():
    models = [Methods(), Validated(), Scaled(2), Sparse(), TypedExtras(raw=b"b"), Node(DAY, [])]
    others = [Side.LEFT, Corner.ORIGIN, Pair(DAY), {1}, Path("a"), pydantic.SecretStr("a"), {DAY: b"a", 1: Decimal(1)}]
    for value in (*models, *others):
        assert sent(Any, value) == TypeAdapter(Any).dump_python(value, mode="json", by_alias=True)
