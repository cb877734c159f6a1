"""Generated types, values and schemas, judged by `jsonschema`."""

import dataclasses
import datetime as dt
import enum
import itertools
import json
import math
import typing
from decimal import Decimal
from typing import Annotated, Any, Literal, NamedTuple

import pytest
import typing_extensions
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from pydantic import ConfigDict, Field, RootModel, create_model
from typing_extensions import NotRequired, ReadOnly

from mcp_codec import ProtocolError
from mcp_codec.structured import ToolOutput

pytestmark = pytest.mark.filterwarnings("ignore:.*`ReadOnly` qualifier")  # From the models that are defined here.


class Colour(enum.Enum):
    RED = "red"
    BLUE = "blue"


class Shape(NamedTuple):
    annotation: Any
    values: Any
    """Given what to do with the strategy of each place, a strategy for (a Python value, the JSON it should become)."""


def leaf(annotation, values, as_json=lambda value: value):
    return Shape(annotation, lambda place: place(values.map(lambda value: (value, as_json(value)))))


TEXT = st.text('aé"\n😀', max_size=3)
NUMBERS = st.floats(allow_nan=False, allow_infinity=False)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-3, 3) | st.sampled_from([0.5, 2.0, 2**60]) | st.text("ab", max_size=2),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=5,
)
JUNK = JSON | st.sampled_from(
    [math.nan, [math.inf], b"\xff", "\ud800", (1,), {1}, Decimal("NaN"), object(), Colour.RED]
)
LEAVES = st.sampled_from(
    [
        leaf(int, st.integers()),
        leaf(float, NUMBERS | st.integers(-9, 9)),
        leaf(str, TEXT),
        leaf(bool, st.booleans()),
        leaf(Any, JSON),
        leaf(int | str, st.integers() | TEXT),
        leaf(Literal["a", 1], st.sampled_from(["a", 1])),
        leaf(Annotated[int, Field(ge=0, lt=3)], st.integers(0, 2)),
        leaf(Annotated[str, Field(min_length=1, pattern="^a")], TEXT.map("a".__add__)),
        leaf(Colour, st.sampled_from(Colour), lambda colour: colour.value),
        leaf(dt.date, st.dates(), dt.date.isoformat),
        leaf(Decimal, st.decimals(allow_nan=False, allow_infinity=False), str),
        leaf(bytes, TEXT.map(str.encode), bytes.decode),
        leaf(set[int], st.sets(st.integers(), max_size=1), list),
    ]
)
SERIAL = itertools.count()


def halves(pairs):
    """{key: (value, json)} as ({key: value}, {key: json})."""
    return tuple({key: pair[half] for key, pair in pairs.items()} for half in (0, 1))


def listed(item):
    def values(place):
        lists = st.lists(item.values(place), max_size=3)
        return place(lists.map(lambda pairs: ([pair[0] for pair in pairs], [pair[1] for pair in pairs])))

    return Shape(list[item.annotation], values)


def paired(items):
    def values(place):
        both = st.tuples(*(item.values(place) for item in items))
        return place(both.map(lambda pairs: ((pairs[0][0], pairs[1][0]), [pairs[0][1], pairs[1][1]])))

    return Shape(tuple[items[0].annotation, items[1].annotation], values)


def keyed(item):
    def values(place):
        dicts = st.dictionaries(st.integers(0, 3), item.values(place), max_size=2).map(halves)
        return place(dicts.map(lambda pair: (pair[0], {str(key): each for key, each in pair[1].items()})))

    return Shape(dict[int, item.annotation], values)


def optional(item):
    return Shape(typing.Optional[item.annotation], lambda place: st.just((None, None)) | item.values(place))  # noqa: UP045


def either(items):
    # The arms are told apart by their keys alone, and the first has only keys that the second has too.
    first = {"a": items[0].annotation}
    narrow = typing_extensions.TypedDict(f"Narrow{next(SERIAL)}", first)
    wide = typing_extensions.TypedDict(f"Wide{next(SERIAL)}", first | {"b": items[1].annotation})

    def values(place):
        return place(
            st.fixed_dictionaries({"a": items[0].values(place)}, optional={"b": items[1].values(place)}).map(halves)
        )

    return Shape(narrow | wide | int, values)


def rooted(item):
    model = RootModel[item.annotation]
    return Shape(model, lambda place: item.values(place).map(lambda pair: (model.model_construct(pair[0]), pair[1])))


@st.composite
def records(draw, inner, typed_dicts):
    fields = draw(st.dictionaries(st.sampled_from("abc"), inner))
    chosen = {name for name in fields if draw(st.booleans())}
    name, annotations = f"Record{next(SERIAL)}", {name: field.annotation for name, field in fields.items()}
    kind = draw(st.sampled_from([*typed_dicts, "dataclass", "model"]))
    omissible, aliases = set(), {}
    if kind == "dataclass":
        build = annotation = dataclasses.make_dataclass(name, annotations.items())
    elif kind == "model":
        aliases = {key: key.upper() for key in chosen}
        declared = {key: (each, Field(serialization_alias=aliases.get(key))) for key, each in annotations.items()}
        config = ConfigDict(extra=draw(st.sampled_from(["ignore", "forbid", "allow"])))
        annotation = create_model(name, __config__=config, **declared)
        build = annotation.model_construct
    else:
        omissible, build = chosen, dict
        annotation = kind(
            name, {key: NotRequired[each] if key in chosen else ReadOnly[each] for key, each in annotations.items()}
        )

    def values(place):
        strategies = {key: field.values(place) for key, field in fields.items()}
        some = {key: strategies.pop(key) for key in sorted(omissible)}
        pairs = st.fixed_dictionaries(strategies, optional=some).map(halves)
        return place(
            pairs.map(lambda pair: (build(**pair[0]), {aliases.get(key, key): each for key, each in pair[1].items()}))
        )

    return Shape(annotation, values)


def around(inner, typed_dicts):
    containers = [inner.map(each) for each in (listed, keyed, optional)]
    return st.one_of(
        records(inner, typed_dicts),
        st.one_of(*containers, *(st.tuples(inner, inner).map(each) for each in (paired, either))),
    )


# A model cannot be defined around a `typing.TypedDict` before 3.12, so those go outermost.
INNER = st.recursive(
    LEAVES, lambda inner: around(inner, [typing_extensions.TypedDict]) | inner.map(rooted), max_leaves=5
)
SHAPES = INNER | records(INNER, [typing.TypedDict]) | records(INNER, [typing.TypedDict]).map(listed)


def judged(output, value):
    result = output.result(value)
    Draft202012Validator(output.schema).validate(result.structured_content)
    assert json.dumps(json.loads(result.content[0].text), allow_nan=False) == json.dumps(result.structured_content)
    return result.structured_content


@settings(max_examples=200)
@given(SHAPES, st.data())
def test_a_good_value_arrives_unchanged_and_satisfies_the_schema(shape, data):
    output = ToolOutput(shape.annotation)
    Draft202012Validator.check_schema(output.schema)
    assert output.schema["type"] == "object"
    wrapped = output.schema.get("required") == ["result"]
    for value, expected in data.draw(st.lists(shape.values(lambda good: good), min_size=3, max_size=3)):
        assert judged(output, value) == ({"result": expected} if wrapped else expected)


@settings(max_examples=200)
@given(SHAPES, st.data())
def test_a_damaged_value_is_refused_or_still_satisfies_the_schema(shape, data):
    def sometimes_junk(good):
        return st.integers(0, 4).flatmap(lambda roll: JUNK.map(lambda junk: (junk, None)) if roll == 1 else good)

    output = ToolOutput(shape.annotation)
    for value, _ in data.draw(st.lists(shape.values(sometimes_junk), min_size=5, max_size=5)):
        try:
            judged(output, value)
        except ProtocolError as error:
            assert error.pointer.startswith("/structuredContent")


def accepts(output, value):
    try:
        output.result(value)
    except ProtocolError:
        return False
    return True


def described_by(schema):
    """A tool that may return anything, with a schema written by hand."""
    return ToolOutput(Annotated[Any, Field(json_schema_extra={"anyOf": [schema]})])


SIZES, BOUNDS = st.integers(0, 2), st.sampled_from([-1, 0, 0.5, 2, 2**60 + 1])
KEYS = st.lists(st.sampled_from("abc"), unique=True)
RULES = {
    "integer": dict.fromkeys(["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"], BOUNDS),
    "number": {"minimum": BOUNDS, "exclusiveMaximum": BOUNDS, "multipleOf": st.sampled_from([2, 0.5])},
    "string": {"minLength": SIZES, "maxLength": SIZES, "pattern": st.just("b$"), "enum": st.lists(JSON), "const": JSON},
    "boolean": {"const": JSON},
    "null": {},
}


def typed(rules):
    """Schemas with a type and at most two more keywords, so that many values pass."""
    return st.one_of(
        st.fixed_dictionaries({"type": st.just(kind), **{keyword: keywords[keyword] for keyword in some}})
        for kind, keywords in rules.items()
        for count in range(3)
        for some in itertools.combinations(keywords, count)
    )


def compound(inner):
    some, by_key = st.lists(inner, min_size=1, max_size=3), st.dictionaries(st.sampled_from("abc"), inner)
    arrays = {"items": inner, "prefixItems": some, "minItems": SIZES, "maxItems": SIZES, "uniqueItems": st.booleans()}
    objects = {"properties": by_key, "required": KEYS, "additionalProperties": inner, "maxProperties": SIZES}
    logic = st.dictionaries(st.sampled_from(["anyOf", "oneOf", "allOf"]), some, max_size=1)
    return typed({"array": arrays, "object": objects}) | logic


@settings(max_examples=200)
@given(st.recursive(typed(RULES) | st.booleans(), compound, max_leaves=4), st.lists(JSON, min_size=15, max_size=15))
def test_a_hand_written_schema_is_enforced_exactly(schema, values):
    output, oracle = described_by(schema), Draft202012Validator(schema)
    for value in values:
        assert accepts(output, value) == oracle.is_valid(value), value


def test_every_schema_of_the_official_suite_is_enforced_exactly_or_refused(data):
    enforced = 0
    for path in sorted((data / "json-schema-suite").rglob("*.json")):
        groups = json.loads(path.read_text(encoding="utf-8"))
        for group in groups if isinstance(groups, list) else ():
            try:
                output = described_by(group["schema"])
            except TypeError:
                continue
            for case in group["tests"]:
                assert accepts(output, case["data"]) == case["valid"], (path.name, group["description"], case)
                enforced += 1
    assert enforced > 700
