"""What `_runtime/models/internals.py` takes from pydantic without a promise. A failure here names what changed."""

import ast
import dataclasses
import re
from pathlib import Path
from types import MemberDescriptorType
from typing import Any

import pydantic
import pytest
from pydantic import BaseModel, ConfigDict, PydanticUndefinedAnnotation, TypeAdapter
from pydantic_core import PydanticSerializationError, SchemaSerializer

import mcp_codec
from mcp_codec._runtime.models import internals
from mcp_codec._runtime.models.internals import Blank, LazyModel, for_hand_building

UNDOCUMENTED = re.compile(r"__pydantic_\w+__|pydantic_js_\w+|pydantic\._\w+|_parent_namespace_depth|_types_namespace")


class Open(LazyModel):
    model_config = ConfigDict(extra="allow")
    size: int = 0
    name: str = ""


def test_no_other_module_uses_an_undocumented_name():
    root = Path(mcp_codec.__file__).parent
    found = {
        file.relative_to(root).as_posix()
        for file in root.rglob("*.py")
        if UNDOCUMENTED.search(ast.unparse(ast.parse(file.read_bytes())))
    }
    assert found == {"_runtime/models/internals.py"}


def test_a_models_state_is_its_dict_and_three_slots():
    assert set(BaseModel.__slots__) == {
        "__dict__",
        "__pydantic_extra__",
        "__pydantic_fields_set__",
        "__pydantic_private__",
    }


@pytest.mark.parametrize("name", ["model_extra", "model_fields_set"])
def test_a_slot_holds_what_pydantics_property_returns(name):
    model = Open(size=1, other=2)
    assert isinstance(getattr(Open, name), MemberDescriptorType)
    assert getattr(model, name) is getattr(BaseModel, name).fget(model)


def test_a_blank_makes_the_same_model_as_validation():
    model = Blank()
    model.size, model.name = 1, ""
    model.model_fields_set, model.model_extra, model.__private__ = {"size"}, {}, None
    model.__class__ = Open
    assert model.__getstate__() == Open(size=1).__getstate__()
    assert model == model.model_copy(deep=True) == Open(size=1)


def test_a_class_is_incomplete_until_its_first_use():
    class Fresh(LazyModel):
        size: int

    assert Fresh.__pydantic_complete__ is False
    Fresh(size=1)
    assert Fresh.__pydantic_complete__ is True


def test_reading_the_serializer_builds_a_class():
    class Fresh(LazyModel):
        size: int

    try:
        assert TypeAdapter(Any).dump_json(Fresh.model_construct(size=1)) == b'{"size":1}'
    except PydanticSerializationError as error:
        pytest.fail(f"pydantic no longer reads __pydantic_serializer__ from the class: {error}")


def test_a_rebuild_finds_names_in_the_module_before_the_callers():
    class Holder(LazyModel):
        held: "DefinedLast"

    DefinedLast = int  # noqa: F841
    Holder.model_rebuild(force=True)
    assert Holder(held="text").held == "text"


def test_a_rebuild_finds_the_callers_names_and_those_that_it_is_given():
    def holder():
        class Holder(LazyModel):
            held: "Local"  # noqa: F821

        return Holder

    with pytest.raises(PydanticUndefinedAnnotation):
        holder().model_rebuild()
    assert holder().model_rebuild(_types_namespace={"Local": int})

    def rebuild(cls):
        Local = int  # noqa: F841
        return cls.model_rebuild()

    assert rebuild(holder())


def test_an_instance_is_validated_in_place_with_a_context():
    class Seen(LazyModel):
        size: int = pydantic.Field(alias="Size")

        @pydantic.field_validator("size")
        @classmethod
        def _add(cls, size, info):
            return size + info.context

    model = Seen.__new__(Seen)
    internals.validate_into(model, {"size": 1}, 2, by_name=True)
    assert (model.size, model.model_fields_set) == (3, {"size"})


def test_a_constructed_model_with_a_post_init_hook_has_all_its_state():
    class Hooked(Open):
        def model_post_init(self, context):
            pass

    assert internals.finish_constructed(Hooked.model_construct(size=1)).__getstate__() == Hooked(size=1).__getstate__()


def test_validation_skips_a_constructor_that_is_for_hand_building():
    class Doubled(LazyModel):
        size: int

        @for_hand_building
        def __init__(self, size):
            super().__init__(size=2 * size)

    assert (Doubled(2).size, Doubled.model_validate({"size": 2}).size) == (4, 2)


def test_a_finished_dump_is_not_copied_in_python_mode_and_not_changed_in_json_mode():
    serializer, data = SchemaSerializer(internals.already_dumped()), {"a": [1]}
    assert serializer.to_python(data) is data
    assert (serializer.to_python(data, mode="json"), serializer.to_json(data)) == (data, b'{"a":[1]}')


def test_an_adapter_is_rebuilt_with_the_names_that_it_is_given():
    adapter = TypeAdapter(list["Given"])  # noqa: F821
    internals.rebuild_with_names(adapter, {"Given": int})
    assert adapter.validate_python(["1"]) == [1]


def test_a_models_own_constructor_can_be_given_another_validator():
    class Sized(pydantic.BaseModel):
        size: int

        def __init__(self, size):
            super().__init__(size=size + 1)

    class Halved(pydantic.BaseModel):
        size: int

        @pydantic.field_validator("size")
        @classmethod
        def _halve(cls, size):
            return size // 2

    built = internals.init_with_validator(Sized, Halved.__pydantic_validator__, {"size": 3})
    assert (type(built), vars(built), Sized(size=3).size) == (Sized, {"size": 2}, 4)


def test_pydantic_keeps_what_it_learns_of_a_dataclass_under_the_names_that_we_know():
    @pydantic.with_config(ConfigDict(strict=True))
    @dataclasses.dataclass
    class Plain:
        size: int

    TypeAdapter(Plain)
    added = [name for name in vars(Plain) if "pydantic" in name]
    assert added and all(map(internals.is_pydantic_attribute, added))


DefinedLast = str
