"""`Form`: the schema of each kind of field, the answers, and the models that no form can express."""

import datetime as dt
import enum
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any, Literal, TypedDict
from uuid import UUID

import pytest
from pydantic import AnyUrl, BaseModel, Field, SecretStr, create_model
from pydantic.json_schema import SkipJsonSchema

from mcp_codec import Codec, ProtocolError, types
from mcp_codec.structured import Form
from support.oracle import Oracle


class Size(enum.Enum):
    SMALL = "s"
    LARGE = "l"


Titled = Annotated[Literal["s"], Field(title="Small")] | Annotated[Literal["l"], Field(title="Large")]
NamedSize = Annotated[Size, Field(json_schema_extra={"enumNames": ["Small", "Large"]})]
CHOICE = {"type": "string", "enum": ["s", "l"]}
NAMED = CHOICE | {"enumNames": ["Small", "Large"]}
TITLES = {"anyOf": [{"const": "s", "title": "Small"}, {"const": "l", "title": "Large"}]}

# A type, its default, its schema, an answer, and the value that is read.
FIELDS = [
    (str, Field(min_length=1, pattern="^a"), {"type": "string", "minLength": 1}, "a", "a"),
    (str | None, Field(None, description="Why?"), {"type": "string", "description": "Why?"}, "a", "a"),
    (str, Field("a", title="Name"), {"type": "string", "title": "Name", "default": "a"}, "b", "b"),
    (int | None, Field(None, gt=0, lt=9), {"type": "integer", "minimum": 1, "maximum": 8}, 2, 2),
    (float, Field(gt=0.5), {"type": "number", "minimum": 0.5}, 1.5, 1.5),
    (Decimal, Field(Decimal("1.5"), le=9), {"type": "number", "default": 1.5, "maximum": 9}, 0.1, Decimal("0.1")),
    (bool, False, {"type": "boolean", "default": False}, True, True),
    (Literal[True], ..., {"type": "boolean"}, True, True),
    (dt.date | None, None, {"type": "string", "format": "date"}, "2026-01-02", dt.date(2026, 1, 2)),
    (AnyUrl, ..., {"type": "string", "format": "uri", "minLength": 1}, "a://b", AnyUrl("a://b")),
    (UUID, ..., {"type": "string"}, str(UUID(int=1)), UUID(int=1)),
    (Literal["s"], ..., {"type": "string", "enum": ["s"]}, "s", "s"),
    (Literal["s", "l", None], None, CHOICE, "s", "s"),
    (Size, Size.LARGE, CHOICE | {"default": "l"}, "s", Size.SMALL),
    (Size | None, None, CHOICE, "s", Size.SMALL),
    (Titled, ..., NAMED, "l", "l"),
    (Titled | None, None, NAMED, "l", "l"),
    (NamedSize | None, None, NAMED, "l", Size.LARGE),
    (list[Size], Field(min_length=1), {"type": "array", "items": CHOICE, "minItems": 1}, ["s"], [Size.SMALL]),
    (set[Size] | None, None, {"type": "array", "items": CHOICE}, ["s"], {Size.SMALL}),
    (list[Titled], ["s"], {"type": "array", "items": TITLES, "default": ["s"]}, ["l"], ["l"]),
    (list[NamedSize], ..., {"type": "array", "items": TITLES}, ["l"], [Size.LARGE]),
]


def form_of(hint, default=...):
    return Form(create_model("Answers", my_field=(hint, default)))


def accepted(**content):
    return types.ElicitResult(action="accept", content=content)


def request_for(form):
    params = types.ElicitRequestFormParams(message="Tell us.", requested_schema=form.schema)
    return types.ElicitRequest(id=1, params=params)


@pytest.mark.parametrize(("hint", "default", "schema", "answer", "value"), FIELDS, ids=str)
def test_a_field_is_flat_and_its_answer_is_read_as_its_type(hint, default, schema, answer, value):
    form = form_of(hint, default)
    assert form.schema["properties"] == {"my_field": {"title": "My field", **schema}}
    assert form.read(accepted(my_field=answer)).my_field == value


@pytest.mark.parametrize("revision", ["2025-06-18", "2025-11-25", "2026-07-28"])
def test_the_official_schemas_accept_each_field(data, revision):
    oracle = Oracle(data, revision)
    for hint, default, *_ in FIELDS:
        field = form_of(hint, default).schema["properties"]["my_field"]
        is_too_new = revision == "2025-06-18" and field["type"] == "array"
        assert oracle.accepts("PrimitiveSchemaDefinition", field) != is_too_new
        assert "enum" not in field or oracle.accepts("EnumSchema", field)


def test_a_multiple_choice_is_not_sent_to_a_revision_without_one():
    assert b'"enumNames"' in Codec("2025-06-18").encode(request_for(form_of(Titled)))
    with pytest.raises(ProtocolError, match="my_field"):
        Codec("2025-06-18").encode(request_for(form_of(list[Size])))


class Booking(BaseModel, extra="forbid"):
    name: str = Field(alias="fullName", pattern="^[A-Z]")
    note: str | None
    guests: int = 2
    size: Size = Size.SMALL
    price: Decimal = Decimal(0)
    is_paid: SkipJsonSchema[bool] = False


def test_only_fields_without_a_default_or_none_are_required():
    form = Form(Booking)
    assert form.schema["required"] == ["fullName"]
    assert form.read(accepted(fullName="Ann")) == Booking(fullName="Ann", note=None)


def test_an_answer_that_was_not_asked_for_is_ignored():
    assert Form(Booking).read(accepted(fullName="Ann", is_paid=True, other=1)).is_paid is False


@pytest.mark.parametrize("action", ["decline", "cancel"])
def test_a_form_that_was_not_accepted_gives_none(action):
    assert Form(Booking).read(types.ElicitResult(action=action, content={"fullName": "Ann"})) is None


@pytest.mark.parametrize(
    ("result", "place"),
    [
        (types.ElicitResult(action="accept"), "/content/fullName"),
        (accepted(fullName="ann"), "/content/fullName"),
        (accepted(fullName="Ann", guests="2"), "/content/guests"),
        (accepted(fullName="Ann", price="2"), "/content/price"),
        (accepted(fullName="Ann", size="\ud800"), "/content/size"),
        (types.ListRootsResult(roots=[]), "/action"),
    ],
)
def test_a_wrong_answer_is_refused_by_name(result, place):
    with pytest.raises(ProtocolError, match=place) as caught:
        Form(Booking).read(result)
    assert (caught.value.code, caught.value.pointer, caught.value.reply_code) == (-32602, place, None)


def test_a_dataclass_and_a_typed_dict_are_forms_too():
    @dataclass
    class Order:
        size: Size

    class Wish(TypedDict, total=False):
        size: Size

    assert Form(Order).read(accepted(size="s")) == Order(Size.SMALL)
    assert Form(Wish).read(types.ElicitResult(action="accept")) == {}


@pytest.mark.parametrize(
    ("hint", "reason"),
    [
        (Booking, "a field must be a string"),
        (dict[str, str], "a field must be a string"),
        (Any, "a field must be a string"),
        (None, "a field must be a string"),
        (int | str, "a field must have one type"),
        (Literal[1, 2], "choices must be strings"),
        (list[str], "a list must hold choices"),
        (list[Size | None], "a list must hold choices"),
        (tuple[Size, int], "a list must hold choices"),
        (SecretStr, "a form must not ask for a secret"),
        (Annotated[Size, Field(json_schema_extra={"enumNames": ["Small"]})], "`enumNames` must have one title"),
    ],
    ids=str,
)
def test_a_field_that_no_form_can_express_is_refused_with_the_reason(hint, reason):
    with pytest.raises(TypeError, match=f"Answers cannot be a form: /my_field: {reason}"):
        form_of(hint)


def test_a_type_without_fields_is_refused():
    with pytest.raises(TypeError, match="int cannot be a form: it has no named fields"):
        Form(int)
