"""JSON-RPC: telling frames apart, and handing each to the function for its method."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property, partial
from typing import Any

from ... import tables
from ..errors import METHOD_NOT_FOUND
from ..explain import exists
from ..faults import Fault, missing, refuse, shown
from ..json.values import finite, vet
from ..models.subclasses import is_subclassed, with_own_fields
from ..notes import Notes, Step
from ..sealed import SEALED, encode_sealed
from ..steps.containers import as_is, each_item
from .framing import Framing, Pending, Shortcuts

_SCALARS = (str, int, float, type(None))


def role_of(frame: Mapping[str, Any]) -> str:
    if "method" in frame:
        return "request" if "id" in frame else "notification"
    if ("result" in frame) == ("error" in frame):
        raise Fault('a message needs "method", or else exactly one of "result" and "error"')
    return "response" if "result" in frame else "error"


class JsonRpc(Framing):
    def __init__(self, *settings: Any) -> None:
        super().__init__(*settings)
        # The first response to be encoded fills these.
        self._result_encoders: Mapping[Any, Step] = {}
        self._write_response: Any = None
        self._response_class = tables.ENVELOPES["response"]

    @cached_property
    def shortcuts(self) -> dict[str | None, Shortcuts]:
        decoders = self.decoders
        requests, notifications = (self.by_sender(role, decoders.calls) for role in ("request", "notification"))
        results = self.by_sender("response", decoders.results)
        around = decoders.envelope["bare_response"], decoders.envelope["error"]
        # With extensions, the result's tag decides before its method does.
        return {
            sender: (
                requests[sender],
                notifications[sender],
                {} if self.extension_results else results[sender],
                *around,
            )
            for sender in requests
        }

    def decode(self, frame: Any, sender: str | None, pending: Pending | None, notes: Notes) -> Any:
        if type(frame) is not dict:
            self.check_batch(frame)
            messages = each_item(partial(self._decode_member, sender, pending), frame, notes)
            _check_unmixed(frame)
            return messages
        role, decoders = role_of(frame), self.decoders
        if role == "error":
            return decoders.envelope[role](frame, notes)
        if role != "response":
            method = frame["method"]
            if type(method) is str and method in self.methods[role][sender]:
                return decoders.calls[method](frame, notes)
            message = decoders.envelope[role](frame, notes)
            self._check_generic(method, role, sender)
            return message
        around_result: Any = decoders.envelope["bare_response"]
        if type(frame.get("id")) not in (int, str):
            around_result(frame, Notes(), as_is)  # an id of the wrong type is refused as that, not as unknown
        method = _asked(frame["id"], pending)
        known = method in self.methods[role][sender]
        if not known:
            self._check_generic(method, role, sender)
        if self.extension_results and self._is_extension(frame["result"]):
            return around_result(finite(frame), notes, as_is)
        if known:
            return around_result(frame, notes, decoders.results[method])
        return decoders.envelope[role](frame, notes)

    def _decode_member(self, sender: str | None, pending: Pending | None, member: Any, notes: Notes) -> Any:
        return self.decode(_single(member), sender, pending, notes)

    def encode(self, message: Any, sender: str | None, pending: Pending | None, notes: Notes) -> Any:
        kind = getattr(message, "__stock__", None)
        if kind == self._response_class and pending is None and not message.__pydantic_extra__:
            step = self._result_encoders.get(getattr(type(message.result), "__stock__", None))
            if step is not None:
                return self._write_response(message, notes, step)
        role = tables.ROLES.get(kind or "")
        if role == "response":
            frame = self._encode_response(message, sender, pending, notes)
        elif role is None:
            if kind is not None:
                return self._encode_named_frame(message, notes)
            if is_subclassed(message):
                return with_own_fields(lambda each, _: self.encode(each, sender, pending, notes), message, notes)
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
        return self._retyped(role, method, frame, message, notes)

    def _encode_response(self, message: Any, sender: str | None, pending: Pending | None, notes: Notes) -> Any:
        encoders, result = self.encoders, message.__dict__.get("result")
        if not self._result_encoders:
            self._write_response = encoders.envelope["bare_response"]
            steps = {kind: step for kind, step in encoders.framed.items() if kind not in tables.ROLES}
            self._result_encoders = steps | {SEALED + kind: partial(encode_sealed, steps[kind]) for kind in steps}
        kind = getattr(type(result), "__kind__", None)
        method = None if pending is None else _asked(message.__dict__.get("id"), pending)
        step = encoders.results[method] if method and method in self.methods["response"][sender] else None
        if method is not None and step is None:
            self._check_generic(method, "response", sender)
        if kind is not None:
            if kind not in self._result_encoders:
                raise self._no_result(kind).under("result")
            step = step or self._result_encoders[kind]
            if type(result).__stock__ == SEALED + kind:
                step = partial(encode_sealed, step)
            elif is_subclassed(result):
                step = partial(with_own_fields, step)
            return self._write_response(message, notes, step)
        if self._is_extension(result):
            return self._write_response(message, notes, vet)
        if step is None:
            frame = encoders.envelope["response"](message, notes)
            if result is None and frame["result"] is not None:  # defaults alone would make an empty success of it
                raise missing().under("result")
            return frame
        retype = partial(self._retyped, "response", str(method))
        return self._write_response(message, notes, lambda value, notes: retype(vet(value, notes), value, notes))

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


def _asked(request_id: Any, pending: Pending | None) -> str:
    if pending is None or not isinstance(request_id, _SCALARS) or request_id not in pending:
        raise Fault(f"no pending request has the id {shown(request_id)}").under("id")
    return pending[request_id]


def _single(member: Any) -> Any:
    return refuse(member, "a message") if isinstance(member, list) else member


def _check_unmixed(frames: list[Any]) -> None:
    for index, frame in enumerate(frames):
        if ("method" in frame) != ("method" in frames[0]):
            raise Fault("a batch holds either calls or responses, not both").under(index)
