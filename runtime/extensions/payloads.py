"""Between plain JSON and a user's pydantic model, by the rules that the generated classes keep."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, ValidationError

from ..faults import MISSING_KEY, Fault, Path
from ..json.text import serialize
from ..limits import Limits
from ..notes import Notes
from ..protocol import Revision
from .detached import run_detached


def load_payload(model: type[BaseModel], payload: Any, reserved: Container[object], limits: Limits) -> BaseModel:
    """Unknown keys are kept, unless the model forbids them. It cannot forbid the protocol's `reserved` ones."""
    payload = {} if payload is None else payload
    text = serialize(payload, limits, True)
    try:
        model.model_validate_json(text, strict=True)
    except ValidationError as error:
        for each in error.errors(include_url=False):
            if not (each["type"] == "extra_forbidden" and len(each["loc"]) == 1 and each["loc"][0] in reserved):
                raise _fault(each, payload) from None
    try:
        return model.model_validate_json(text, strict=True, extra="allow")
    except ValidationError as error:
        raise _fault(error.errors(include_url=False)[0], payload) from None


def _fault(error: Any, payload: Any) -> Fault:
    """pydantic's location also names the arms of unions, which are no part of the path."""
    path: Path = ()
    for step in error["loc"]:
        if step in payload if isinstance(payload, dict) else isinstance(payload, list) and step in range(len(payload)):
            path, payload = (*path, step), payload[step]
    if error["type"] == "missing":
        return Fault(MISSING_KEY).under(*path, error["loc"][-1])
    text = error["msg"][:300]
    return Fault(text if text.isprintable() else ascii(text)).under(*path)


def dump_payload(payload: BaseModel, revision: Revision, notes: Notes, message: Any, key: str) -> Any:
    """The payload that a message has under a key, as plain JSON."""

    def encode_generated(model: Any, path: Path) -> Any:
        return run_detached(revision.named_step(revision.encoders, model.__class_name__), model, notes, message, path)

    try:
        data = payload.model_dump(mode="json", by_alias=True, warnings=False)
        # What was read is passed on as it came. Otherwise a None that is the field's default stands for no key.
        as_read = notes.context.just_decoded
        lean = payload.model_dump(
            mode="json", by_alias=True, warnings=False, exclude_unset=as_read, exclude_defaults=not as_read
        )
    except (ValueError, TypeError) as error:
        raise Fault(f"pydantic cannot write {type(payload).__name__}: {str(error)[:300]!a}") from None
    if not isinstance(data, (dict, list)):
        return data
    return _completed(payload, lean if as_read else _without_absent(data, lean), (key,), encode_generated)


def _without_absent(data: Any, lean: Any) -> Any:
    """`lean` is the dump without defaults. Of those, the ones that hold no null are sent, since a tag is one."""
    if data == lean:
        return data
    if isinstance(data, dict) and isinstance(lean, dict):
        return {
            key: _without_absent(value, lean[key]) if key in lean else value
            for key, value in data.items()
            if key in lean or not _holds_null(value)
        }
    if isinstance(data, list) and isinstance(lean, list):
        return list(map(_without_absent, data, lean))
    return data


def _holds_null(value: Any) -> bool:
    if isinstance(value, (dict, list)):
        return any(map(_holds_null, value.values() if isinstance(value, dict) else value))
    return value is None


def _completed(value: Any, data: Any, path: Path, encode_generated: Callable[[Any, Path], Any]) -> Any:
    """Add the unknown keys that a model's dump left out, and write the protocol's own models for this revision."""
    members: Iterable[tuple[Any, Any]]
    if isinstance(data, list):
        members = enumerate(value) if isinstance(value, (list, tuple)) and len(value) == len(data) else ()
    elif isinstance(value, dict):
        members = [(key, member) for key, member in value.items() if key in data]
    elif isinstance(value, BaseModel):
        if (attributes := _attributes(type(value))) is None:
            return encode_generated(value, path)
        members = [(key, getattr(value, attributes[key])) for key in data if key in attributes]
        data = {**value.model_extra, **data} if value.model_extra else data
    else:
        return data
    for key, member in members:
        if isinstance(data[key], (dict, list)):
            try:
                data[key] = _completed(member, data[key], (*path, key), encode_generated)
            except Fault as fault:
                raise fault.under(key) from None
    return data


@lru_cache(maxsize=1024)
def _attributes(model: Any) -> dict[str, str] | None:
    """A model's attributes, by key. None for one of the package's own classes."""
    if getattr(model, "__exact_class__", None) or hasattr(model, "__extension__"):
        return None
    return {field.serialization_alias or name: name for name, field in model.model_fields.items()}
