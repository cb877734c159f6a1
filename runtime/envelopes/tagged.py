"""A tagged envelope: one key tells the kinds of frame apart, and a response names the method that it answers."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

from ... import tables
from ..errors import INTERNAL_ERROR, INVALID_PARAMS, METHOD_NOT_FOUND
from ..explain import exists
from ..faults import Fault, either, refuse, refuse_tag, shown
from ..models.subclasses import is_subclassed, with_own_fields
from ..notes import Notes, Step
from ..routes import Routes
from .framing import Framing, Pending

Steps = dict[str, dict[str | None, dict[str, Step]]]
"""By role, sender and method."""


class Tagged(Framing):
    """The package's own subclass gives the keys."""

    tag: ClassVar[str]
    success: ClassVar[str]
    roles: ClassVar[Mapping[str, Mapping[str, str]]]
    """By revision and the tag's value."""
    keys: ClassVar[Mapping[str, Mapping[str, str]]]
    """By role and part."""

    def role_of(self, frame: Any) -> str:
        if type(frame) is not dict:
            refuse(frame, "a message")
        roles, tag = self.roles[self.revision], frame.get(self.tag)
        if type(tag) is not str or tag not in roles:
            refuse_tag(frame, self.tag, either(map(shown, roles)))
        return "error" if roles[tag] == "response" and frame.get(self.success) is False else roles[tag]

    def decode(self, frame: Any, sender: str | None, pending: Pending | None, notes: Notes) -> Any:
        role = self.role_of(frame)
        method = frame.get(self.keys[role]["method"])
        step = self._decoding[role][sender].get(method) if type(method) is str else None
        if step is None:
            message = self.decoders.envelope[role](frame, notes)
            self._check_plain(method, role, sender)
        else:
            message = self._run(step, frame, role, notes)
        if pending:
            self._check_answer(frame, role, pending)
        return message

    def encode(self, message: Any, sender: str | None, pending: Pending | None, notes: Notes) -> Any:
        if not self.is_frame(message):
            refuse(message, "a message")
        if is_subclassed(message):
            return with_own_fields(lambda each, _: self.encode(each, sender, pending, notes), message, notes)
        role = tables.ROLES[message.__kind__]
        key = self.keys[role]["method"]
        method: Any = message.__dict__.get(message.__layout__.attributes[key])
        step = self._encoding[role][sender].get(method) if isinstance(method, str) else None
        if message.__kind__ != tables.ENVELOPES[role]:
            if step is None:
                raise self._misplaced(method, role, sender) or Fault("this is not the method of its class").under(key)
            frame = self._run(step, message, role, notes)
        else:
            frame = self.encoders.envelope[role](message, notes)
            if step is None:
                self._check_plain(method, role, sender)
            else:
                frame = self._retyped(role, method, frame, message, notes)
        if pending:
            self._check_answer(frame, role, pending)
        return frame

    def is_frame(self, value: Any) -> bool:
        return getattr(value, "__kind__", None) in tables.ROLES

    def _run(self, step: Step, value: Any, role: str, notes: Notes) -> Any:
        """A fault in the payload has the code that it would have under JSON-RPC."""
        try:
            return step(value, notes)
        except Fault as fault:
            for part, code in (("params", INVALID_PARAMS), ("result", INTERNAL_ERROR)):
                if fault.path[:1] == (self.keys[role].get(part),):
                    fault.code = code
            raise

    def _check_answer(self, frame: dict[str, Any], role: str, pending: Pending) -> None:
        """A response needs no pending request, but must not contradict one."""
        if role in ("response", "error"):
            keys = self.keys[role]
            request_id, method = frame.get(keys["id"]), frame.get(keys["method"])
            if isinstance(request_id, (str, int, float)) and pending.get(request_id, method) != method:
                text = f"the pending request {shown(request_id)} is {shown(pending[request_id])}, not {shown(method)}"
                raise Fault(text).under(keys["method"])

    def _check_plain(self, method: Any, role: str, sender: str | None) -> None:
        """Any request may be refused, so an error passes whatever its method."""
        fault = None if role == "error" else self._misplaced(method, role, sender)
        if fault and method not in self.extension_methods:
            raise fault

    def _misplaced(self, method: Any, role: str, sender: str | None) -> Fault | None:
        """Why a method has no function here, if some revision knows it. Each kind of call has names of its own."""
        sent = tables.NOTIFICATIONS if role == "notification" else tables.REQUESTS
        known = tables.METHOD_REVISIONS.get(method, ()) if isinstance(method, str) else ()
        revisions = [each for each in known if any(method in methods for methods in sent[each].values())]
        if not revisions:
            return None
        verb = "answered" if role == "response" else "sent"
        text = f"is not {verb} by the {sender}" if self.revision in revisions else exists(revisions, self.revision)
        return Fault(f"{shown(method)} {text}", METHOD_NOT_FOUND).under(self.keys[role]["method"])

    def _steps(self, routes: Routes) -> Steps:
        steps = {role: self.by_sender(role, routes.calls) for role in ("request", "notification")}
        answers = self.by_sender("response", routes.results)
        return steps | {"response": answers, "error": {sender: {} for sender in answers}}

    @cached_property
    def _decoding(self) -> Steps:
        return self._steps(self.decoders)

    @cached_property
    def _encoding(self) -> Steps:
        return self._steps(self.encoders)
