"""A tagged envelope: one key tells the kinds of frame apart, and a response names the method that it answers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..errors import METHOD_NOT_FOUND
from ..explain import PAYLOAD_CODES
from ..faults import Fault, describe, either, refuse, refuse_tag
from ..models.class_names import class_name
from ..notes import Notes, Step
from ..options import Options
from ..protocol import Revision, Steps
from .base import Envelope, Pending
from .plain_payloads import encode_as_typed


class TaggedKeys(NamedTuple):
    """Where one protocol keeps each part of a message."""

    tag: str
    success: str
    roles: Mapping[str, Mapping[str, str]]
    """By revision and the tag's value."""
    parts: Mapping[str, Mapping[str, str]]
    """By role, the key of "id", "method", "params" and so on."""


class Tagged(Envelope):
    def __init__(self, keys: TaggedKeys, revision: Revision, options: Options) -> None:
        super().__init__(revision, options)
        self._keys = keys

    def decode(self, frame: Any, sender: str | None, pending: Pending | None, notes: Notes) -> Any:
        role, decoders = self.frame_role(frame), self._revision.decoders
        method = frame.get(self._keys.parts[role]["method"])
        if step := self._method_step(decoders, method, role, sender):
            message = self._run(step, frame, role, notes)
        else:
            message = decoders.envelope[role](frame, notes)
            self._check_may_be_plain(method, role, sender)
        if pending:
            self._check_answer(frame, role, pending)
        return message

    def encode(self, message: Any, sender: str | None, pending: Pending | None, notes: Notes) -> Any:
        name, encoders = class_name(message), self._revision.encoders
        if name not in self._tables.ROLES:
            if name and (fault := self._revision.not_enabled(name)):
                raise fault
            refuse(message, "a message")
        role = self._tables.ROLES[name]
        key = self._keys.parts[role]["method"]
        method: Any = vars(message).get(message.__layout__.attributes[key])
        step = self._method_step(encoders, method, role, sender)
        if name != self._tables.ENVELOPES[role]:
            if step is None:
                raise self._wrong_method(method, role, sender) or Fault("this is not the method of its class").under(
                    key
                )
            frame = self._run(step, message, role, notes)
        else:
            frame = encoders.envelope[role](message, notes)
            if step is None:
                self._check_may_be_plain(method, role, sender)
            else:
                frame = encode_as_typed(self._revision, role, method, frame, message, notes)
        if pending:
            self._check_answer(frame, role, pending)
        return frame

    def keys_of(self, role: str) -> Mapping[str, str]:
        return self._keys.parts[role]

    def is_frame(self, value: Any) -> bool:
        return class_name(value) in self._tables.ROLES

    def frame_role(self, frame: Any) -> str:
        if type(frame) is not dict:
            refuse(frame, "a message")
        roles, tag = self._keys.roles[self._revision.name], frame.get(self._keys.tag)
        if type(tag) is not str or tag not in roles:
            refuse_tag(frame, self._keys.tag, either(map(describe, roles)))
        return "error" if roles[tag] == "response" and frame.get(self._keys.success) is False else roles[tag]

    def _method_step(self, steps: Steps, method: Any, role: str, sender: str | None) -> Step | None:
        if role == "error" or not isinstance(method, str) or method not in self._revision.methods[sender][role]:
            return None
        return (steps.results if role == "response" else steps.calls)[method]

    def _run(self, step: Step, value: Any, role: str, notes: Notes) -> Any:
        """A fault in the payload has the code that it would have under JSON-RPC."""
        try:
            return step(value, notes)
        except Fault as fault:
            for part, code in PAYLOAD_CODES.items():
                if fault.path[:1] == (self._keys.parts[role].get(part),):
                    fault.code = code
            raise

    def _check_answer(self, frame: dict[str, Any], role: str, pending: Pending) -> None:
        """A response needs no pending request, but must not contradict one."""
        if role in ("response", "error"):
            keys = self._keys.parts[role]
            request_id, method = frame.get(keys["id"]), frame.get(keys["method"])
            if isinstance(request_id, (str, int, float)) and (asked := pending.get(request_id, method)) != method:
                text = f"the pending request {describe(request_id)} is {describe(asked)}, not {describe(method)}"
                raise Fault(text).under(keys["method"])

    def _check_may_be_plain(self, method: Any, role: str, sender: str | None) -> None:
        """Any request may be refused, so an error passes whatever its method."""
        fault = None if role == "error" else self._wrong_method(method, role, sender)
        if fault and method not in self._options.extension_methods:
            raise fault

    def _wrong_method(self, method: Any, role: str, sender: str | None) -> Fault | None:
        """Why a method has no function here, if some revision knows it. Each kind of call has names of its own."""
        every = self._revision.protocol.revisions.values() if isinstance(method, str) else ()
        revisions = tuple(each.name for each in every if method in each.methods[None].get(role, ()))
        if not revisions:
            return None
        if self._revision.name in revisions:
            text = f"is not {'answered' if role == 'response' else 'sent'} by the {sender}"
        else:
            text = self._revision.when_it_exists(revisions)
        return Fault(f"{describe(method)} {text}", METHOD_NOT_FOUND).under(self._keys.parts[role]["method"])
