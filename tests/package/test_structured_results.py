"""What `ToolOutput` does with a dict for a class, with times, iterators and patterns, and the result that it gives."""

import copy
import dataclasses
import datetime as dt
import json
import pickle
import re
import uuid
from collections.abc import Iterator
from decimal import Decimal
from typing import Annotated, Any, Literal

import pydantic
import pytest
from pydantic import AliasChoices, AliasPath, AwareDatetime, BaseModel, Field, TypeAdapter, field_serializer
from typing_extensions import TypeAliasType

from mcp_codec import Codec, Limits, ProtocolError, Response, tables, types
from mcp_codec.structured import ToolOutput

pytestmark = pytest.mark.filterwarnings("error")
NEWEST = Codec(tables.REVISIONS[-1])


def sent(return_type, value):
    return ToolOutput(return_type).result(value).structured_content


def refusal(return_type, value):
    output = ToolOutput(return_type)
    with pytest.raises(ProtocolError) as caught:
        output.result(value)
    assert caught.value.code == -32603
    assert "s3" not in str(caught.value)
    return caught.value


def matching(pattern):
    return Annotated[str, Field(pattern=pattern)]


class Status(BaseModel, extra="forbid"):
    healthy: bool = True


class Aliased(BaseModel):
    name: str = Field("", validation_alias=AliasChoices("login", "user"))
    city: str = Field("", validation_alias=AliasPath("address", "city"))
    user_id: int = Field(0, serialization_alias="userId")


class Shifted(BaseModel):
    name: str = Field(validation_alias="title")
    title: str = Field(validation_alias="heading")
    _length: int = 0

    def model_post_init(self, context):
        self._length = len(self.name)

    @pydantic.computed_field
    def length(self) -> int:
        return self._length


class Event(BaseModel):
    kind: Literal["event"] = "event"
    at: dt.datetime


class Note(BaseModel):
    kind: Literal["note"] = "note"
    text: str

    @pydantic.field_validator("text")
    @classmethod
    def _short(cls, text):
        if len(text) > 1:
            raise ValueError(text)
        return text


class Log(BaseModel):
    tagged: list[Annotated[Event | Note, Field(discriminator="kind")]] = []
    either: Event | Note | None = None


@dataclasses.dataclass(slots=True)
class Slotted:
    at: dt.datetime


@pydantic.dataclasses.dataclass
class Validated:
    at: dt.datetime


class Built(BaseModel):
    at: dt.datetime
    inner: "Built | None" = None
    _made: str = ""

    def __init__(self, when=None, **fields):
        super().__init__(**fields, **({"at": when} if when else {}))
        self._made = "by init"

    @pydantic.computed_field
    def made(self) -> str:
        return self._made


class Days(pydantic.RootModel[list[dt.date]]):
    def __init__(self, root):
        super().__init__(root)


class Calendar(BaseModel):
    days: Days


class Branch(BaseModel):
    next: "Branch | Twig | None" = None
    size: int = Field(0, ge=0)


class Twig(BaseModel):
    next: "Branch | Twig | None" = None
    size: int = Field(0, ge=0)


def test_an_unknown_key_is_refused_where_the_model_forbids_it():
    assert refusal(Status, {"error": "s3"}).pointer == "/structuredContent/error"
    assert refusal(list[Status | int], [{"error": "s3"}]).pointer == "/structuredContent/result/0/error"


@pytest.mark.parametrize(
    ("model", "given"),
    [
        (Aliased, {"user": "ann", "address": {"city": "Oslo"}}),
        (Aliased, {"login": "ann", "user_id": "5"}),
        (Built, {"when": "2026-01-02T03:04:05", "inner": {"at": "2026-01-03T00:00:00"}}),
        (Calendar, {"days": ["2026-01-02"]}),
        (Shifted, {"title": "abc", "heading": "d"}),
        (Log, {"tagged": [{"kind": "note", "text": "a"}], "either": {"at": "2026-01-02T03:04:05Z"}}),
    ],
)
def test_a_dict_is_read_as_model_validate_reads_it(model, given):
    assert sent(model, given) == model.model_validate(given).model_dump(mode="json", by_alias=True)


def test_a_dict_may_also_use_the_names_of_fields_and_the_keys_that_are_sent():
    payload = {"name": "ann", "city": "Oslo", "userId": 5}
    assert sent(Aliased, payload) == payload


def test_a_validator_that_fails_is_the_cause_and_is_not_quoted():
    error = refusal(Log, {"tagged": [{"kind": "note", "text": "s3"}]})
    assert error.pointer == "/structuredContent/tagged/0/text"
    assert error.__cause__.args == ("s3",)


@pytest.mark.parametrize("digits", ["20260102", "20260102.5", "-1"])
@pytest.mark.parametrize(
    ("return_type", "around", "pointer"),
    [
        (dt.datetime, lambda text: text, "/result"),
        (AwareDatetime, lambda text: text, "/result"),
        (dt.date, lambda text: text, "/result"),
        (dict[str, dt.datetime], lambda text: {"at": text}, "/at"),
        (Event, lambda text: {"at": text}, "/at"),
        (Slotted, lambda text: {"at": text}, "/at"),
        (Slotted, Slotted, "/at"),
        (Calendar, lambda text: {"days": [text]}, "/days/0"),
        (Built, lambda text: {"at": text}, "/at"),
        (Built, lambda text: {"when": text}, "/at"),
        (Built, lambda text: {"at": "2026-01-02T03:04:05", "inner": {"at": text}}, "/inner/at"),
        (Validated, lambda text: {"at": text}, "/at"),
        (Log, lambda text: {"tagged": [{"kind": "event", "at": text}]}, "/tagged/0/at"),
        (Log, lambda text: {"either": {"at": text}}, "/either/at"),
    ],
)
def test_digits_are_not_a_time(return_type, around, pointer, digits):
    assert refusal(return_type, around(digits)).pointer == f"/structuredContent{pointer}"


@pytest.mark.parametrize("cls", [Slotted, Validated])
def test_a_dict_for_a_dataclass_is_validated(cls):
    assert sent(cls, {"at": "2026-01-02T03:04:05"}) == {"at": "2026-01-02T03:04:05"}


@pytest.mark.parametrize("return_type", [types.CallToolResult, "types.CallToolResult"])
@pytest.mark.parametrize("is_error", [True, False])
def test_a_tool_that_builds_its_own_result_has_no_schema(return_type, is_error):
    output = ToolOutput(return_type)
    result = types.CallToolResult(content=[types.TextContent(text="db down")], is_error=is_error)
    assert output.schema is None
    assert output.result(result) is result
    assert "expected CallToolResult, got dict" in str(refusal(return_type, {"content": []}))


@pytest.mark.parametrize("return_type", [Any, Status])
def test_any_tool_can_return_an_error_result(return_type):
    failure = types.CallToolResult(content=[], is_error=True)
    assert ToolOutput(return_type).result(failure) is failure


def test_an_iterator_is_a_list():
    assert ToolOutput(Iterator[int]).schema == ToolOutput(list[int]).schema
    assert sent(Iterator[int], iter([1, 2])) == sent(Iterator, iter([1, 2])) == {"result": [1, 2]}
    assert refusal(Iterator[int], iter([1, "s3"])).pointer == "/structuredContent/result/1"


@pytest.mark.parametrize(
    ("return_type", "format"),
    [
        *[(dt.date, "date"), (AwareDatetime, "date-time"), (uuid.UUID, "uuid")],
        *((each, None) for each in (dt.datetime, pydantic.NaiveDatetime, dt.time, dt.timedelta, pydantic.AnyUrl)),
        (Annotated[str, Field(json_schema_extra={"format": "date"})], None),
    ],
)
def test_a_format_is_published_only_if_the_type_guarantees_it(return_type, format):
    assert ToolOutput(return_type).schema["properties"]["result"].get("format") == format


def test_a_value_that_would_break_a_published_format_is_refused():
    assert "expected aware datetime" in str(refusal(AwareDatetime, dt.datetime(2026, 1, 2)))
    assert "expected date, got datetime" in str(refusal(dt.date, dt.datetime(2026, 1, 2, 3)))


@pytest.mark.parametrize(
    ("pattern", "good", "published"),
    [
        (r"^\w+$", "Zoë", None),
        ("(?i)^a$", "A", None),
        ("(?P<y>a)", "a", None),
        (r"^\d{3}\-\d{4}$", "555-0100", None),
        (r"^a\-b$", "a-b", None),
        (r"^\p{L}$", "ë", None),
        ("^(?<y>a)$", "a", None),
        ("^[a-z&&[^b]]$", "a", None),
        (r"^[a-z\-.]+\.(?:org|com)$", "a-b.org", r"^[a-z\-.]+\.(?:org|com)$"),
        ("^a.$", "a\r", r"^a[^\n]$"),
        (re.compile("^(?!b)[a-z]$"), "a", "^(?!b)[a-z]$"),
        (re.compile(r"^(?!b)\w+$"), "Zoë", None),
        (re.compile(r"^(?!b)[\w-]+\W\d\D.$"), "Zoë-x \N{ARABIC-INDIC DIGIT ONE}a\r", None),
        (re.compile(r"^(?!b)[^\W\d]+$"), "Zoë", None),
        (re.compile(r"^(?!b)\S\s$"), "\ufeff\x85", None),
        (re.compile(r"^(\w)\1$"), "ëë", None),
        (re.compile("^(?P<y>a)(?P=y)$"), "aa", None),
        (re.compile("^a$", re.IGNORECASE), "A", None),
        (re.compile("^(?!b)a.$", re.IGNORECASE | re.DOTALL), "A\n", None),
        (re.compile(r"^\W$", re.ASCII), "ë", None),
        (re.compile("^ a [ ] $ # a comment", re.VERBOSE), "a ", None),
    ],
)
def test_a_pattern_is_enforced_and_is_published_only_if_clients_read_it_alike(pattern, good, published):
    assert ToolOutput(matching(pattern)).schema["properties"]["result"].get("pattern") == published
    assert sent(matching(pattern), good) == {"result": good}
    assert "fails `string_pattern_mismatch`" in str(refusal(matching(pattern), "!!"))


@pytest.mark.parametrize(
    "pattern",
    [
        *(r"^(\w+\s?)+$", re.compile(r"^(\w+\s?)+$"), "^([a-z]+ ?)+$", re.compile("^([a-z]+ ?)+$", re.IGNORECASE)),
        *(re.compile(r"^(?=a)(\w+\s?)+$"), re.compile(r"^(\w+\s?)+(?<!b)$")),
    ],
)
def test_a_pattern_that_backtracks_refuses_a_long_string(pattern):
    assert "fails `string_pattern_mismatch`" in str(refusal(matching(pattern), "a" * 100_000 + "!"))


def test_a_broken_bound_deep_in_a_recursive_union_is_found():
    value = Twig.model_construct(size=-1)
    for _ in range(40):
        value = Branch(next=value)
    assert refusal(Branch, value).pointer == "/structuredContent" + "/next" * 40 + "/size"


UNCHANGED = pydantic.AfterValidator(lambda value: value)


@pytest.mark.parametrize(
    ("return_type", "good", "bad", "keyword", "limit"),
    [
        (Annotated[int, UNCHANGED, Field(ge=0)], 0, -1, "minimum", 0),
        (
            Annotated[int, pydantic.BeforeValidator(int), Field(lt=2**60 + 1)],
            2**60,
            2**61,
            "exclusiveMaximum",
            2**60 + 1,
        ),
        (Annotated[int, pydantic.PlainValidator(int), Field(multiple_of=2)], 2, 3, "multipleOf", 2),
        (Annotated[float | None, UNCHANGED, Field(gt=Decimal("0.5"))], None, 0.5, "exclusiveMinimum", 0.5),
        (Annotated[int | float, Field(le=1)], 1, 1.5, "maximum", 1),
        (Annotated[set[int], UNCHANGED, Field(min_length=1)], [1], [], "minItems", 1),
        (Annotated[dict[str, int] | None, UNCHANGED, Field(max_length=0)], {}, {"a": 1}, "maxProperties", 0),
    ],
)
def test_a_limit_after_a_validator_or_on_a_union_is_published_and_enforced(return_type, good, bad, keyword, limit):
    assert ToolOutput(return_type).schema["properties"]["result"][keyword] == limit
    assert sent(return_type, good) == {"result": good}
    assert f"fails `{keyword}` {limit}" in str(refusal(return_type, bad))


def test_a_bound_after_a_validator_is_enforced_in_an_alias():
    count = TypeAliasType("Count", Annotated[int, UNCHANGED, Field(ge=0)])
    assert refusal(tuple[count, count], (0, -1)).pointer == "/structuredContent/result/1"


def test_a_bound_after_a_validator_is_left_out_where_it_says_nothing_of_the_payload():
    negated = Annotated[int, UNCHANGED, Field(ge=0), pydantic.PlainSerializer(lambda it: -it, return_type=int)]
    day = Annotated[dt.date, UNCHANGED, Field(ge=dt.date.min)]
    tenths = Annotated[float, UNCHANGED, Field(multiple_of=0.1)]
    schemas = ToolOutput(tuple[negated, day, tenths]).schema["properties"]["result"]["prefixItems"]
    assert schemas == [{"type": "integer"}, {"type": "string", "format": "date"}, {"type": "number"}]


def test_a_pattern_after_a_validator_is_enforced():
    stripped = Annotated[str, pydantic.AfterValidator(str.strip), Field(pattern=r"^\w+$")]
    assert sent(stripped, "Zoë") == {"result": "Zoë"}
    assert "fails `string_pattern_mismatch`" in str(refusal(stripped, "!"))


def test_an_iterator_in_a_dict_is_sent_whole_after_another_model_has_tried_it():
    first, second = (pydantic.create_model(name, items=list[int], **{name: int}) for name in "ab")
    assert sent(first | second, {"items": iter([1]), "b": 2}) == {"result": {"items": [1], "b": 2}}


def test_a_subclass_is_sent_whole_where_the_model_asks_for_it():
    class Base(BaseModel):
        model_config = {"polymorphic_serialization": True}
        x: int = 1

    class Child(Base):
        y: int = 2

    whole = "polymorphic_serialization" in pydantic.ConfigDict.__annotations__  # An older pydantic ignores it.
    assert sent(list[Base], [Base(), Child()]) == {"result": [{"x": 1}, {"x": 1, "y": 2} if whole else {"x": 1}]}


def test_a_dataclass_keeps_its_serializers_after_pydantic_has_seen_it():
    @dataclasses.dataclass
    class Dated:
        day: dt.date

        @field_serializer("day")
        def _year(self, day) -> int:
            return day.year

    TypeAdapter(Dated)
    assert sent(Dated, Dated(dt.date(2026, 1, 2))) == {"day": 2026}


def rows():
    return {f'é"\\{index}': [index, 0.5, None] for index in range(100)}


def large():
    return ToolOutput(dict[str, Any]).result(rows())


def by_hand():
    text = json.dumps(rows(), separators=(",", ":"), ensure_ascii=False)
    return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=rows())


def test_reading_a_large_result_changes_neither_its_class_nor_whether_it_can_be_sent():
    deep = []
    for _ in range(220):
        deep = [deep]
    result = ToolOutput(dict[str, Any]).result(rows() | {"deep": deep})
    for _ in ("before", "after"):
        assert type(result) is types.CallToolResult
        with pytest.raises(ProtocolError, match="max_depth"):
            NEWEST.encode(Response(id=1, result=result))
        assert "deep" in result.structured_content


@pytest.mark.parametrize("pending", [None, {1: "tools/call"}])
@pytest.mark.parametrize("revision", tables.REVISIONS)
def test_a_result_encodes_and_reports_as_one_built_by_hand_does(revision, pending):
    def encoded(result):
        dropped = []
        codec = Codec(revision, on_drop=dropped.append)
        return [codec.encode(Response(id=1, result=result), pending=pending) for _ in range(2)], dropped

    assert encoded(large()) == encoded(by_hand())


@pytest.mark.parametrize(
    "use", [repr, dict, copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it)), lambda it: it.model_dump_json()]
)
def test_a_result_is_an_ordinary_model(use):
    assert use(large()) == use(by_hand())


def test_a_change_to_a_result_is_sent_and_checked():
    message = Response(id=1, result=large())
    NEWEST.encode(message)
    message.result.structured_content["added"] = 1
    assert json.loads(NEWEST.encode(message))["result"]["structuredContent"] == rows() | {"added": 1}
    message.result.structured_content = {"added": float("nan")}
    with pytest.raises(ProtocolError, match=r"^/result/structuredContent/added: "):
        NEWEST.encode(message)


@pytest.mark.parametrize("added", [{"huge": 10**4400}, {"deep": [[[[[[[[0]]]]]]]]}, {"long": "x" * 20_000}])
def test_the_limits_hold(added):
    codec = Codec(NEWEST.revision, limits=Limits(max_bytes=30_000, max_depth=8 if "deep" in added else 200))
    with pytest.raises(ProtocolError, match=r"digits|max_depth|max_bytes"):
        codec.encode(Response(id=1, result=ToolOutput(dict[str, Any]).result(rows() | added)))
