"""The one way from models to bytes. `Codec`, `Connection` and `translate` all write through it."""

from __future__ import annotations

from copy import copy
from functools import partial
from typing import Any

from .envelopes.base import Pending
from .explain import encoding_error
from .faults import Fault
from .json.text import serialize
from .models.class_names import class_name
from .models.subclasses import with_own_fields
from .notes import Context, Notes, Step
from .options import Options
from .protocol import Revision
from .steps.budget import check_json_value, enter_recursive
from .steps.containers import each_item, each_value


class Writer:
    """Writes one revision. It keeps nothing between calls, and raises `ProtocolError` for what it cannot write.

    With `just_decoded`, every message that it is given comes straight from a `Reader`.
    """

    def __init__(self, revision: Revision, options: Options, just_decoded: bool = False) -> None:
        self.revision = revision
        self._envelope = revision.protocol.envelope(revision, options)
        self._check_rules = self._envelope.rules_check()
        self._senders, self._roles = frozenset(revision.methods), revision.protocol.tables.ROLES
        self._context = Context(
            revision.name, options.limits, {"substitute": options.substitute}, just_decoded, revision.added_fields
        )

    def adapt(self, message: Any, adapter: Step | None, notes: Notes) -> Any:
        """What the protocol's adapter makes of a message or a batch. The caller's own objects are not changed."""
        if adapter is None:
            return message
        notes.context = self._context
        try:
            message = self._envelope.with_plain_payloads(message, notes)
            if type(message) is list:
                return each_item(partial(self._adapt_one, adapter), message, notes)
            return self._adapt_one(adapter, message, notes)
        except (Fault, RecursionError) as error:
            raise encoding_error(error, self.revision) from None

    def _adapt_one(self, adapter: Step, message: Any, notes: Notes) -> Any:
        if class_name(message) in self._roles:
            if not self._context.just_decoded:
                message = copy(message)
                vars(message).update({name: copy(each) for name, each in vars(message).items() if class_name(each)})
            adapter(message, notes)
        return message

    def encode(self, message: Any, sender: str | None, pending: Pending | None, notes: Notes) -> Any:
        """A message, or a list of them, as a frame of plain JSON."""
        if sender not in self._senders:
            raise self.revision.protocol.unknown_sender(sender)
        notes.context, notes.root = self._context, message
        try:
            if isinstance(message, (list, tuple)):
                frame = self._envelope.encode(each_item(with_own_fields, message, notes), sender, pending, notes)
            else:
                frame = self._envelope.encode(with_own_fields(message, notes), sender, pending, notes)
            if self._check_rules:
                self._check_rules(frame, sender, None)
            return frame
        except (Fault, RecursionError) as error:
            raise encoding_error(error, self.revision) from None

    def dump(self, value: Any, name: str | None, notes: Notes) -> Any:
        """A message, any model, or a value of the named type, as plain JSON."""
        notes.context, notes.root = self._context, value
        try:
            if name is None:
                return self.encode_any(value, notes)
            return self.revision.named_step(self.revision.encoders, name)(with_own_fields(value, notes), notes)
        except (Fault, RecursionError) as error:
            raise encoding_error(error, self.revision) from None

    def encode_any(self, value: Any, notes: Notes) -> Any:
        """The step that finds each model's encoder by its class."""
        value = each_item(with_own_fields, value, notes) if type(value) is list else with_own_fields(value, notes)
        if self._envelope.is_frame(value):
            frame = self._envelope.encode(value, None, None, notes)
            if self._check_rules:
                self._check_rules(frame, None, None)
            return frame
        if name := class_name(value):
            encoders = self.revision.encoders
            as_result = None if name in self._roles else encoders.by_class.get(name)
            return (as_result or self.revision.named_step(encoders, name))(value, notes)
        if isinstance(value, (list, dict)):
            enter_recursive(notes)
            data = (each_item if isinstance(value, list) else each_value)(self.encode_any, value, notes)
            notes.depth -= 1
            return data
        return check_json_value(value, notes)

    def to_bytes(self, frame: Any, notes: Notes) -> bytes:
        """The bytes of what `encode` or `dump` gave."""
        try:
            return serialize(frame, self._context.limits, notes.needs_exact_check)
        except (Fault, RecursionError) as error:
            raise encoding_error(error, self.revision) from None
