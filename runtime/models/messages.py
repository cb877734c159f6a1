"""Validating stored data as a message. pydantic knows no revision, but it should give the class that a codec would."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from pydantic_core import ValidationError

from ..faults import Fault, describe
from ..options import Options
from .class_names import class_name

if TYPE_CHECKING:
    from ..envelopes.base import Envelope
    from ..protocol import Protocol

RESULT_CLASS = "$resultClass"
"""With `round_trip`, this key of a response names its result's class, or "dict", if the result's keys do not tell."""
MESSAGE_CLASS = "$class"
"""With `round_trip`, this key names the class of an extension's message, since its method does not tell."""


def validate_message(cls: Any, data: dict[str, Any], validate: Callable[[dict[str, Any]], Any]) -> Any:
    """`cls` is the class of one kind of frame, and `validate` reads data as just that class."""
    protocol: Protocol = cls.__protocol__
    role = protocol.tables.ROLES[cls.__class_name__]
    envelope = protocol.envelope(protocol.revisions[protocol.tables.REVISIONS[-1]], Options())
    if _role_of(envelope, cls, data) != role:
        raise ValueError(f"the keys of this message do not make it a {'failure' if role == 'error' else role}")
    named = protocol.class_named(data.get(MESSAGE_CLASS))
    if named and "." in named.__class_name__ and issubclass(named, cls):
        return named.model_validate(data)
    message = validate(data)
    method = getattr(message, "method", None) if hasattr(cls, "method") or "method" in vars(message) else None
    if role != "error" and isinstance(method, str):
        names = _message_classes(protocol, role).get(method, ())
        other = "notification" if role == "request" else "request"
        if not names and envelope.has_one_set_of_methods and _message_classes(protocol, other).get(method):
            raise ValueError(f"{describe(method)} is a {other}, not a {role}")
        for name in names[:-1]:
            with suppress(ValidationError):
                return getattr(protocol.types, name).model_validate(data)
        return getattr(protocol.types, names[-1]).model_validate(data) if names else message
    if role == "response" and isinstance(vars(message).get("result"), dict):
        vars(message)["result"] = _stored_result(protocol, message)
    return message


def note_result_class(message: Any, data: dict[str, Any]) -> None:
    """Add to the dump of a message what `validate_message` needs to give its result the class that it has now."""
    protocol: Protocol = message.__protocol__
    is_bare_response = protocol.tables.ROLES[message.__class_name__] == "response" and "method" not in vars(message)
    if is_bare_response and isinstance(data.get("result"), dict):
        name = class_name(message.result)
        if name != class_name(_typed_result(protocol, data["result"])):
            data[RESULT_CLASS] = name or "dict"


def _stored_result(protocol: Protocol, response: Any) -> Any:
    name = response.model_extra.get(RESULT_CLASS)
    cls = protocol.class_named(name)
    if name != "dict" and cls is None:
        return _typed_result(protocol, response.result)
    del response.model_extra[RESULT_CLASS]
    return response.result if cls is None else cls.model_validate(response.result)


def _role_of(envelope: Envelope, cls: Any, data: dict[str, Any]) -> str | None:
    try:
        return envelope.frame_role(cls.__tags__ | data)
    except Fault:
        return None


@cache
def _message_classes(protocol: Protocol, role: str) -> dict[str, tuple[str, ...]]:
    """By method, the classes of its messages of one role, newest first."""
    found: dict[str, dict[str, None]] = {}
    for (method, _), names in reversed(
        (protocol.tables.RESULTS if role == "response" else protocol.tables.CALLS).items()
    ):
        found.setdefault(method, {}).update(
            dict.fromkeys(each for each in names if protocol.tables.ROLES.get(each) == role)
        )
    return {method: tuple(names) for method, names in found.items()}


def _typed_result(protocol: Protocol, result: dict[str, Any]) -> Any:
    """A JSON-RPC result does not name its method. It gets a class if exactly one fits it best, and else stays plain.

    Left plain, a stored result would be sent to every revision with the fields of the one that it came from.
    """
    fits: dict[int, list[Any]] = {}
    for cls, required in _result_classes(protocol):
        tags = cls.__tags__.items()
        if required <= result.keys() and (required or (tags and tags <= result.items())):
            with suppress(ValidationError):
                model = cls.model_validate(result)
                fits.setdefault(len(model.model_extra), []).append(model)
    best = fits[min(fits)] if fits else []
    return best[0] if len(best) == 1 else result


@cache
def _result_classes(protocol: Protocol) -> list[tuple[Any, frozenset[str]]]:
    """Each class that can be a result, with the required keys that set it apart."""
    names = dict.fromkeys(name for each in protocol.tables.RESULTS.values() for name in each)
    classes = [cls for name in names if hasattr(cls := getattr(protocol.types, name), "__layout__")]
    common = [key for cls in classes[:1] for key in cls.__layout__.attributes]
    common = [key for key in common if all(key in cls.__layout__.attributes for cls in classes)]
    return [(cls, frozenset(cls.__layout__.required).difference(common)) for cls in classes]
