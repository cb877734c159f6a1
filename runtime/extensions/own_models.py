"""The envelope that reads and writes a user's own models. To the protocol's envelope, such payloads are plain."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from ..envelopes.base import Envelope, Pending
from ..explain import PAYLOAD_CODES
from ..faults import Fault, describe
from ..models.class_names import class_name
from ..notes import Note, Notes, Step
from ..options import Options
from ..paths import value_at
from ..protocol import Revision
from ..rules import Check
from ..steps.containers import each_item
from .payloads import dump_payload, load_payload
from .registry import ModelClass, Registry


class OwnModels(Envelope):
    """Stands around the protocol's envelope. A method that the revision itself has keeps the revision's classes."""

    def __init__(
        self, inner: Callable[[Revision, Options], Envelope], registry: Registry, revision: Revision, options: Options
    ) -> None:
        super().__init__(revision, options)
        self._registry = registry
        methods, tags = options.extension_methods | registry.methods, options.extension_results | registry.tags
        self._inner = inner(revision, replace(options, extension_methods=methods, extension_results=tags))
        self._has_tags = revision.name in self._tables.RESULT_TAG_REVISIONS

    def frame_role(self, frame: Any) -> str | None:
        return self._inner.frame_role(frame)

    def rules_check(self) -> Check | None:
        return self._inner.rules_check()

    def is_frame(self, value: Any) -> bool:
        return self._inner.is_frame(value)

    def decode(self, frame: Any, sender: str | None, pending: Pending | None, notes: Notes) -> Any:
        def set_payload(pair: tuple[Any, Any], notes: Notes) -> None:
            message, frame = pair
            role = self._tables.ROLES[message.__class_name__]
            if model := self._model_for(role, message, frame, pending):
                name = message.__layout__.attributes[self._payload_key(role)]
                vars(message)[name] = self._load(model, role, frame)
                message.model_fields_set.add(name)

        decoded = self._inner.decode(frame, sender, pending, notes)
        _each_message(set_payload, decoded, frame, notes)
        return decoded

    def encode(self, message: Any, sender: str | None, pending: Pending | None, notes: Notes) -> Any:
        def check_payload(pair: tuple[Any, Any], notes: Notes) -> None:
            message, frame = pair
            role, own = self._tables.ROLES.get(message.__class_name__, "error"), self._own_payload(message, notes)
            if model := self._model_for(role, message, frame, pending) or (None if own is None else type(own)):
                self._load(model, role, frame)

        frame = self._inner.encode(self.with_plain_payloads(message, notes), sender, pending, notes)
        _each_message(check_payload, message, frame, notes)
        return frame

    def with_plain_payloads(self, message: Any, notes: Notes) -> Any:
        if isinstance(message, list):
            return each_item(self._with_plain_payload, message, notes)
        return self._with_plain_payload(message, notes)

    def _own_payload(self, message: Any, notes: Notes) -> BaseModel | None:
        """The params or result of a message, if that is one of the user's models."""
        role = self._tables.ROLES.get(class_name(message) or "", "error")
        if role == "error" or class_name(message) != self._tables.ENVELOPES[role]:
            return None
        # The writer has replaced a subclass of one of the protocol's results by a copy.
        payload = _original(value_at(message, self._payload_key(role)), notes)
        is_own = isinstance(payload, self._registry.classes) and not getattr(payload, "__exact_class__", None)
        return payload if is_own else None

    def _with_plain_payload(self, message: Any, notes: Notes) -> Any:
        if (payload := self._own_payload(message, notes)) is None:
            return message
        role, original = self._tables.ROLES[message.__class_name__], _original(message, notes)
        key = self._payload_key(role)
        try:
            data = dump_payload(payload, self._revision, notes, original, key)
            if role == "response":
                data = self._with_tag(payload, data, original, notes)
        except Fault as fault:
            raise fault.under(key) from None
        plain = copy(message)
        vars(plain)[message.__layout__.attributes[key]] = data
        notes.originals = notes.originals or {}
        notes.originals[id(plain)] = plain, original
        return plain

    def _with_tag(self, result: BaseModel, data: Any, response: Any, notes: Notes) -> Any:
        key = self._tables.RESULT_TAG
        tag = next((self._registry.tag_of[cls] for cls in type(result).__mro__ if cls in self._registry.tag_of), None)
        if self._has_tags or (tag is None and not self._inherits_tag(type(result))):
            return data if tag is None else {key: tag, **data}
        reason = f"{describe(key)} {self._revision.when_it_exists(self._tables.RESULT_TAG_REVISIONS)}"
        layout: Any = getattr(result, "__layout__", None)
        if tag is not None or (key in data and data[key] != layout.defaults[layout.attributes[key]]):
            raise Fault(f"{reason}, and leaving it out would change the meaning of {type(result).__name__}")
        if key in data:
            notes.append(Note(response, key, data.pop(key), reason, via=("result",)))
        return data

    def _inherits_tag(self, model: Any) -> bool:
        """Whether the model extends one of the protocol's results, and so has the tag as a field."""
        return hasattr(model, "__layout__") and self._tables.RESULT_TAG in model.__layout__.attributes

    def _load(self, model: ModelClass, role: str, frame: Any) -> BaseModel:
        key, tag, reserved = self._payload_key(role), self._tables.RESULT_TAG, self._rules.reserved_keys
        payload = frame.get(key)
        if role == "response" and tag:
            reserved |= {tag}
            if not self._has_tags and self._inherits_tag(model) and isinstance(payload, dict):
                payload = {other: value for other, value in payload.items() if other != tag}
        try:
            return load_payload(model, payload, reserved, self._options.limits)
        except Fault as fault:
            fault.code = PAYLOAD_CODES["result" if role == "response" else "params"]
            raise fault.under(key) from None

    def _model_for(self, role: str, message: Any, frame: Any, pending: Pending | None) -> ModelClass | None:
        if role == "error":
            return None
        keys, models = self._inner.keys_of(role), self._registry.models
        if role == "response" and self._has_tags and isinstance(result := frame.get(keys["result"]), dict):
            tag = result.get(self._tables.RESULT_TAG)
            if isinstance(tag, str) and tag in self._registry.tags:
                return models["tag", tag]
            if isinstance(tag, str) and tag in self._options.extension_results:
                return None
        method: Any = frame.get(keys["method"]) if "method" in keys else (pending or {}).get(message.id)
        return None if method in self._revision.methods[None][role] else models.get((role, method))

    def _payload_key(self, role: str) -> str:
        return self._inner.keys_of(role)["result" if role == "response" else "params"]


def _each_message(step: Step, messages: Any, frames: Any, notes: Notes) -> None:
    """Run a step on a message with its frame, or on each such pair of a batch."""
    if isinstance(frames, list):
        each_item(step, list(zip(messages, frames, strict=True)), notes)
    else:
        step((messages, frames), notes)


def _original(value: Any, notes: Notes) -> Any:
    return notes.originals[id(value)][1] if notes.originals and id(value) in notes.originals else value
