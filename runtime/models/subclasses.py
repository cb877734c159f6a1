"""Writing an instance of a user's subclass. No generated encoder knows what it adds, leaves out or masks."""

from __future__ import annotations

from contextlib import suppress
from copy import copy
from typing import Any

from ..faults import Fault, describe, either, refuse
from ..notes import Note, Notes
from .class_names import class_name, is_of_subclass
from .lazy_class import LazyClass


def as_generated(model: Any, expected: LazyClass, notes: Notes) -> Any:
    """What the encoder of a class writes in place of a value that is not known to be of exactly that class."""
    if type(model) is expected.load():
        return model
    declared = _generated_class(model, expected.name)
    # A generated subclass will do if it only narrows the fields, as the class for one error code does.
    if declared is None or declared.__layout__.keys != model.__layout__.keys:
        refuse(model, expected.name)
    return as_written(model, notes)


def as_written(model: Any, notes: Notes) -> Any:
    """A model inside another, less what its subclass excludes or masks. Any other value is returned as it is."""
    if getattr(type(model), "__exact_class__", "") is not None:
        return model
    try:
        refuse_own_fields(model)
    except ValueError as error:
        raise Fault(str(error)) from None
    return _generated_copy(model, notes)


def with_own_fields(value: Any, notes: Notes) -> Any:
    """A message or other model that the caller gave. It, and a response's result, send their own fields unasked."""
    if is_of_subclass(value):
        value = _generated_copy(value, notes)
    result = getattr(value, "__dict__", {}).get("result")
    if result is not None and is_of_subclass(result) and hasattr(value, "__protocol__"):
        value = _remembered_copy(value, notes)
        try:
            vars(value)["result"] = _generated_copy(value.result, notes)
        except Fault as fault:
            raise fault.under("result") from None
    return value


def refuse_own_fields(model: Any) -> None:
    """Inside another model, a subclass's own fields must neither vanish nor be sent unless the subclass says so."""
    is_users = getattr(model, "__exact_class__", "") is None
    if is_users and not model.__send_own_fields__ and (own := _own_fields(model, fallback=lambda _: True)):
        raise ValueError(
            f"{type(model).__name__} adds {either(own)} to {class_name(model)}: give it Field(exclude=True) to keep it "
            "back, or declare the class with send_own_fields=True"
        )


def dump_plain_class(model: Any) -> Any:
    """The JSON for an instance of a class that describes an opaque value. It raises as `refuse_own_fields` does."""
    refuse_own_fields(model)
    return model.model_dump(mode="python" if model.__exact_class__ else "json")


def _generated_class(model: Any, name: str | None) -> Any:
    return next((cls for cls in type(model).__mro__ if vars(cls).get("__exact_class__", "") == name), None)


def _own_fields(model: Any, **options: Any) -> dict[str, Any]:
    """What the subclass's dump has beyond the generated class's keys."""
    layout, unknown = model.__layout__, model.model_extra or {}
    data = model.model_dump(mode="json", by_alias=True, exclude={*layout.keys, *unknown}, **options)
    return {key: data[key] for key in data if key not in layout.attributes and key not in unknown}


def _remembered_copy(model: Any, notes: Notes) -> Any:
    made = copy(model)
    notes.originals = notes.originals or {}
    notes.originals[id(made)] = made, notes.originals.get(id(model), (model, model))[1]
    return made


def _generated_copy(model: Any, notes: Notes) -> Any:
    """An instance of the generated class that says what the subclass's dump says. Own fields become unknown keys."""
    cls, layout = _generated_class(model, class_name(model)), model.__layout__
    generated = _remembered_copy(model, notes)
    object.__setattr__(generated, "__class__", cls)
    unknown = model.model_extra or {}  # A subclass that allows no unknown keys has None.
    object.__setattr__(generated, "model_extra", dict(unknown))
    try:
        data = model.model_dump(mode="json", by_alias=True)
        if not isinstance(data, dict):
            raise TypeError("its serializer gives no object")
        unchanged, own = generated.model_dump(mode="json", warnings=False), _own_fields(model)
    except (ValueError, TypeError) as error:
        raise Fault(f"pydantic cannot write {type(model).__name__}: {str(error)[:300]!a}") from None
    fields, changed = vars(generated), {}
    for name, key in layout.keys.items():
        if key in unknown and fields.get(name) is None:
            continue
        if key not in data:
            fields[name] = layout.defaults[name]
            generated.model_fields_set.discard(name)
            continue
        generated.model_fields_set.add(name)
        if not isinstance(data[key], (dict, list)):
            fields[name] = data[key]
        elif data[key] != unchanged.get(key):
            fields[name] = changed[name] = data[key]
    if changed:
        # The encoder wants models again. If these are invalid, it says where.
        with suppress(ValueError):
            rebuilt = cls.model_validate(data)
            fields.update({name: vars(rebuilt)[name] for name in changed})
    generated.model_extra.clear()
    generated.model_extra.update({key: data[key] for key in unknown if key in data} | own)
    _write_extension_fields(model, generated, notes)
    return generated


def _write_extension_fields(model: Any, generated: Any, notes: Notes) -> None:
    """The fields of an extension's subclass are written for the revision if it is enabled, and else left out."""
    added = notes.context.added_fields
    enabled = added.extensions if added else ()
    # For a user's own subclass of one, the dump stands, since that may mask a field.
    if added and "__added_keys__" in vars(type(model)):
        generated.model_extra.update(added.encode(model, notes))
    for cls in type(model).__mro__:
        if (extension := vars(cls).get("__extension__")) and extension not in enabled:
            for key in vars(cls)["__added_keys__"]:
                if key in generated.model_extra:
                    reason = f'{describe(key)} belongs to the extension "{extension}"'
                    notes.append(Note(generated, key, generated.model_extra.pop(key), reason))
