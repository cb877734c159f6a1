"""JSON-RPC: telling frames apart, and handing each to the function for its method."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from .. import tables
from .containers import each_item
from .errors import METHOD_NOT_FOUND
from .explain import exists
from .faults import Fault, refuse, shown
from .framing import Framing, Pending
from .notes import Notes, Step
from .plain import finite, vet


def role_of(frame: Mapping[str, Any]) -> str:
    if "method" in frame:
        return "request" if "id" in frame else "notification"
    if ("result" in frame) == ("error" in frame):
        raise Fault('a message needs "method", or else exactly one of "result" and "error"')
    return "response" if "result" in frame else "error"


class JsonRpc(Framing):
    def decode(self, frame: Any, sender: str | None, pending: Pending | None, notes: Notes) -> Any:
        if type(frame) is not dict:
            self.check_batch(frame)
            messages = each_item(lambda each, _: self.decode(_single(each), sender, pending, notes), frame, notes)
            _check_unmixed(frame)
            return messages
        if "method" in frame:
            try:
                step = self._call_decoders["id" in frame][sender][frame["method"]]
            except (KeyError, TypeError):
                role = role_of(frame)
                message = self.decoders.envelope[role](frame, notes)
                self._check_generic(frame["method"], role, sender)
                return message
            return step(frame, notes)
        if "result" not in frame or "error" in frame:
            return self.decoders.envelope[role_of(frame)](frame, notes)
        message = self._decode_bare_response(frame, notes)
        if self.extension_results and self._is_extension(frame["result"]):
            finite(frame)
            return message
        try:
            step = self._result_decoders[sender][pending[frame["id"]]]  # type: ignore[index]
        except (KeyError, TypeError):
            self._check_generic(_asked(frame["id"], pending), "response", sender)
            return self.decoders.envelope["response"](frame, notes)
        try:
            message.__dict__["result"] = step(frame["result"], notes)
        except Fault as fault:
            raise fault.under("result") from None
        return message

    def encode(self, message: Any, sender: str | None, pending: Pending | None, notes: Notes) -> Any:
        kind = getattr(message, "__kind__", None)
        role = tables.ROLES.get(kind or "")
        if role == "response":
            frame = self._encode_response(message, sender, pending, notes)
        elif role is None:
            if kind is not None:
                return self._encode_named_frame(message, notes)
            self.check_batch(message)
            frames = each_item(lambda each, _: self.encode(_single(each), sender, pending, notes), message, notes)
            _check_unmixed(frames)
            return frames
        elif role == "error":
            frame = self.encoders.envelope[role](message, notes)
        else:
            frame = self._encode_call(message, role, sender, notes)
        if message.__pydantic_extra__ and role_of(frame) != role:
            raise Fault(f"its unknown keys would make this {role} another kind of message")
        return frame

    def is_frame(self, value: Any) -> bool:
        if isinstance(value, list):
            return bool(value) and all(getattr(each, "__kind__", None) in tables.ROLES for each in value)
        if getattr(value, "__kind__", None) not in tables.ROLES:
            return False
        # A definition may leave out the envelope, and a message may be embedded in another without one.
        kind = value.__kind__
        has_frame = kind in self.encoders.framed or kind in tables.ENVELOPES.values()
        return value.__dict__.get("jsonrpc") is not None and (has_frame or kind not in self.encoders.named)

    def check_batch(self, frames: Any) -> None:
        """Check all but the members."""
        least = tables.MIN_BATCH.get(self.revision)
        if not isinstance(frames, list) or not tables.MIN_BATCH:
            refuse(frames, "a message")
        if least is None:
            raise Fault(f"a batch {exists(list(tables.MIN_BATCH), self.revision)}")
        if len(frames) < least:
            raise Fault(f"a batch needs at least {least} messages")
        if len(frames) > self.limits.max_batch:
            raise Fault(f"the batch is longer than max_batch ({self.limits.max_batch})")

    def _encode_call(self, message: Any, role: str, sender: str | None, notes: Notes) -> Any:
        method: Any = message.__dict__.get("method")
        known = method in self.methods[role][sender] if isinstance(method, str) else False
        if known and message.__kind__ in self.encoders.framed:
            return self.encoders.framed[message.__kind__](message, notes)
        if message.__kind__ != tables.ENVELOPES[role]:
            raise self._misplaced(method, role, sender)
        frame = self.encoders.envelope[role](message, notes)
        if not known:
            self._check_generic(method, role, sender)
            return frame
        return self._retyped(self.decoders.calls[method], self.encoders.calls[method], frame, message, notes)

    def _encode_response(self, message: Any, sender: str | None, pending: Pending | None, notes: Notes) -> Any:
        result = message.__dict__.get("result")
        kind = getattr(result, "__kind__", None)
        method = None if pending is None else _asked(message.__dict__.get("id"), pending)
        known = method in self.methods["response"][sender]
        if method is not None and not known:
            self._check_generic(method, "response", sender)
        if kind is None and not known and not self._is_extension(result):
            return self.encoders.envelope["response"](message, notes)
        frame = self._encode_bare_response(message, notes)
        try:
            if kind is None and self._is_extension(result):
                frame["result"] = vet(result, notes)
            elif method is not None and known:
                step = self.encoders.results[method]
                decoder = self.decoders.results[method]
                frame["result"] = (
                    step(result, notes) if kind else self._retyped(decoder, step, vet(result, notes), result, notes)
                )
            elif kind and kind in self.encoders.framed and kind not in tables.ROLES:
                frame["result"] = self.encoders.framed[kind](result, notes)
            else:
                raise self._no_result(str(kind))
        except Fault as fault:
            raise fault.under("result") from None
        return frame

    def _encode_named_frame(self, model: Any, notes: Notes) -> Any:
        """A schema may define whole frames of its own, such as the response to one method."""
        frame = self.named(self.encoders, model.__kind__)(model, notes)
        if "jsonrpc" not in frame:
            refuse(model, "a message")
        return frame

    def _no_result(self, kind: str) -> Fault:
        revisions = sorted(
            {at for (_, at), kinds in tables.RESULTS.items() if kind in kinds}, key=tables.REVISIONS.index
        )
        return Fault(f"{kind} as a result {exists(revisions, self.revision)}" if revisions else f"{kind} is no result")

    def _is_extension(self, result: Any) -> bool:
        tag = result.get(tables.RESULT_TAG) if isinstance(result, dict) else None
        return isinstance(tag, str) and tag in self.extension_results

    def _check_generic(self, method: Any, role: str, sender: str | None) -> None:
        """Only a method that no revision knows, or a registered one, may travel with a plain payload."""
        if method in tables.METHOD_REVISIONS and method not in self.extension_methods:
            raise self._misplaced(method, role, sender)

    def _misplaced(self, method: Any, role: str, sender: str | None) -> Fault:
        revisions = tables.METHOD_REVISIONS.get(method, ()) if isinstance(method, str) else ()
        if not revisions:
            text = "is not the method of this class"
        elif self.revision not in revisions:
            text = exists(revisions, self.revision)
        elif method not in self.methods[role][None]:
            text = 'is a request, which needs an "id"' if role == "notification" else "is a notification"
        else:
            text = f"is not {'answered' if role == 'response' else 'sent'} by the {sender}"
        return Fault(f"{shown(method)} {text}", METHOD_NOT_FOUND).under("result" if role == "response" else "method")

    @cached_property
    def _call_decoders(self) -> tuple[dict[str | None, dict[str, Step]], ...]:
        """For frames without an id, and with one."""
        return tuple(self.by_sender(role, self.decoders.calls) for role in ("notification", "request"))

    @cached_property
    def _result_decoders(self) -> dict[str | None, dict[str, Step]]:
        return self.by_sender("response", self.decoders.results)

    @cached_property
    def _decode_bare_response(self) -> Step:
        return self.decoders.envelope["bare_response"]

    @cached_property
    def _encode_bare_response(self) -> Step:
        return self.encoders.envelope["bare_response"]


def _asked(request_id: Any, pending: Pending | None) -> str:
    if pending is None or isinstance(request_id, (list, dict)) or request_id not in pending:
        raise Fault(f"no pending request has the id {shown(request_id)}").under("id")
    return pending[request_id]


def _single(member: Any) -> Any:
    return refuse(member, "a message") if isinstance(member, list) else member


def _check_unmixed(frames: list[Any]) -> None:
    for index, frame in enumerate(frames):
        if ("method" in frame) != ("method" in frames[0]):
            raise Fault("a batch holds either calls or responses, not both").under(index)
