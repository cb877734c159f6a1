"""JSON-RPC: telling frames apart, and handing each to the function for its method."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Mapping
from functools import partial
from typing import Any

from ..errors import METHOD_NOT_FOUND
from ..faults import MISSING_KEY, Fault, describe, either, refuse
from ..json.values import check_finite
from ..models.class_names import class_name
from ..notes import Note, Notes
from ..options import Options
from ..protocol import Revision, Role
from ..rules import Check
from ..steps.budget import check_json_value
from ..steps.containers import as_is, each_item
from .base import Envelope, Pending
from .plain_payloads import encode_as_typed

_USUAL_IDS = (int, str)
_SCALARS = (int, str, float, type(None))
_INTEGER = r"0|-?[1-9][0-9]{0,39}"


def role_of(keys: Container[str]) -> Role | None:
    """The kind of a frame, by its keys; or of a message, by its attributes. The frame need not be valid."""
    if "method" in keys:
        return "request" if "id" in keys else "notification"
    if "error" in keys:
        return "error"
    return "response" if "result" in keys else None


def is_call(keys: Container[str]) -> bool:
    """Whether it is a request or a notification."""
    return "method" in keys


def respelled(request_id: Any) -> int | str | None:
    """`3` for `"3"`, and `"3"` for `3`. Some peers answer with the one when they were asked with the other."""
    if type(request_id) is int and abs(request_id) < 10**40:
        return str(request_id)
    return int(request_id) if type(request_id) is str and re.fullmatch(_INTEGER, request_id) else None


def check_batch_member(frame: dict[str, Any], holds_calls: bool | None, revision: Revision) -> None:
    """Check that a valid message may be in a batch. `holds_calls` is about the members before it, if there are any."""
    if holds_calls is not None and holds_calls != is_call(frame):
        raise Fault("a batch holds either calls or responses, not both")
    if frame.get("method") in revision.rules.unbatched:
        raise Fault(f"{describe(frame['method'])} cannot be part of a batch").under("method")


def check_batch(frames: Any, revision: Revision, options: Options) -> None:
    """Check all of a batch but its members."""
    smallest = revision.protocol.tables.MIN_BATCH
    if not isinstance(frames, list) or not smallest:
        refuse(frames, "a message")
    if revision.name not in smallest:
        raise Fault(f"a batch {revision.when_it_exists(tuple(smallest))}")
    if len(frames) < smallest[revision.name]:
        raise Fault(f"a batch needs at least {smallest[revision.name]} messages")
    if len(frames) > options.limits.max_batch:
        raise Fault(f"the batch is longer than max_batch ({options.limits.max_batch})")


class JsonRpc(Envelope):
    has_one_set_of_methods = True

    def __init__(self, revision: Revision, options: Options) -> None:
        super().__init__(revision, options)
        self._extension_results = options.extension_results
        self._answered_like = dict(self._rules.answered_like)
        self._roles = self._tables.ROLES

    def frame_role(self, frame: Any) -> str | None:
        return role_of(frame)

    def keys_of(self, role: str) -> Mapping[str, str]:
        return {"result": "result"} if role == "response" else {"method": "method", "params": "params"}

    def decode(self, value: Any, sender: str | None, pending: Pending | None, notes: Notes) -> Any:
        if type(value) is not dict:
            return self._batch(self.decode, value, sender, pending, notes)
        frame: dict[str, Any] = value
        role, routes = role_of(frame), self._revision.routes[sender]
        if role == "response":
            request_id = frame.get("id")
            if type(request_id) not in _USUAL_IDS:
                # An id of the wrong type is refused as that, not as unknown.
                routes.around_result(frame, Notes(), as_is)
            if pending is None or request_id not in pending:
                return self._decode_respelled(frame, sender, pending, notes)
            method = pending[request_id]
            if (step := routes.results.get(method)) is None:
                self._check_may_be_plain(method, role, sender)
            if self._extension_results and self._is_extension(frame["result"]):
                return routes.around_result(check_finite(frame, notes), notes, as_is)
            if step is None:
                return self._revision.decoders.envelope[role](frame, notes)
            if method in self._answered_like:
                step = self._revision.decoders.results[self._answered_like[method](frame["result"])]
            return routes.around_result(frame, notes, step)
        if role == "request" or role == "notification":
            method, steps = frame["method"], routes.requests if role == "request" else routes.notifications
            if type(frame.get("id")) is str:
                self._check_length(frame, "id")
            if type(method) is str and (step := steps.get(method)) is not None:
                return step(frame, notes)
            message = self._revision.decoders.envelope[role](frame, notes)
            self._check_length(frame, "method")
            self._check_may_be_plain(method, role, sender)
            return message
        if role is None or "result" in frame:
            raise Fault('a message needs "method", or else exactly one of "result" and "error"')
        request_id = frame.get("id")
        if (
            pending
            and type(request_id) in _USUAL_IDS
            and request_id not in pending
            and respelled(request_id) in pending
        ):
            return self._decode_respelled(frame, sender, pending, notes)
        return self._revision.decoders.envelope[role](frame, notes)

    def encode(self, message: Any, sender: str | None, pending: Pending | None, notes: Notes) -> Any:
        name = class_name(message)
        if name is None:
            return self._batch(self.encode, message, sender, pending, notes)
        role = self._roles.get(name)
        if role == "response":
            frame = self._encode_response(message, sender, pending, notes)
        elif role == "error":
            frame = self._revision.encoders.envelope[role](message, notes)
        elif role is not None:
            frame = self._encode_call(message, name, role, sender, notes)
            if type(frame.get("id")) is str:
                self._check_length(frame, "id")
        else:
            # A schema may define whole frames of its own, such as the response to one method.
            frame = self._revision.named_step(self._revision.encoders, name)(message, notes)
            return frame if "jsonrpc" in frame else refuse(message, "a message")
        if role_of(frame) != role or (role == "error" and "result" in frame):
            raise Fault(f"its unknown keys would make this {role} another kind of message")
        return frame

    def rules_check(self) -> Check | None:
        check = self._rules.check
        if check is None or self._revision.name not in self._tables.MIN_BATCH:
            return check

        def check_each(frame: Any, sender: str | None, notes: Notes | None) -> None:
            if type(frame) is list:
                each_item(lambda member, _: check(member, sender, notes), frame, Notes())
            else:
                check(frame, sender, notes)

        return check_each

    def is_frame(self, value: Any) -> bool:
        if isinstance(value, list):
            return bool(value) and not [each for each in value if class_name(each) not in self._roles]
        if (name := class_name(value)) not in self._roles:
            return False
        encoders = self._revision.encoders
        # A definition may leave out the envelope, and a message may be embedded in another without one.
        has_envelope = name in encoders.by_class or name in self._tables.ENVELOPES.values()
        return vars(value).get("jsonrpc") is not None and (has_envelope or name not in encoders.named)

    def _batch(
        self, convert: Callable[..., Any], batch: Any, sender: str | None, pending: Pending | None, notes: Notes
    ) -> Any:
        """Decode or encode each member of a batch."""

        def convert_member(member: Any, notes: Notes) -> Any:
            return refuse(member, "a message") if isinstance(member, list) else convert(member, sender, pending, notes)

        check_batch(batch, self._revision, self._options)
        converted = each_item(convert_member, batch, notes)
        frames = batch if convert == self.decode else converted
        for index, frame in enumerate(frames):
            try:
                check_batch_member(frame, is_call(frames[0]), self._revision)
            except Fault as fault:
                raise fault.under(index) from None
        return converted

    def _decode_respelled(
        self, frame: dict[str, Any], sender: str | None, pending: Pending | None, notes: Notes
    ) -> Any:
        """Decode an answer whose id is not pending as it stands. The message gets the id of the request."""
        given, asked = frame["id"], respelled(frame["id"])
        if pending is None or asked is None or asked not in pending:
            raise _not_pending(given)
        message = self.decode(frame, sender, {given: pending[asked]}, notes)
        vars(message)["id"] = asked
        notes.append(Note(frame, "id", given, f"the id of the request is {describe(asked)}", tolerated=True))
        return message

    def _check_length(self, call: dict[str, Any], key: str) -> None:
        if isinstance(call[key], str) and len(call[key]) > self._options.limits.max_name:
            raise Fault(f"this is longer than max_name ({self._options.limits.max_name})").under(key)

    def _encode_call(self, message: Any, name: str, role: str, sender: str | None, notes: Notes) -> Any:
        method: Any = vars(message).get("method")
        encoders = self._revision.encoders
        is_known = isinstance(method, str) and method in self._revision.methods[sender][role]
        if is_known and name in encoders.by_class:
            return encoders.by_class[name](message, notes)
        if name != self._tables.ENVELOPES[role]:
            if is_known:  # An extension has a method of the same name as another revision's.
                expected = either(self._tables.CALLS[method, self._revision.name])
                raise Fault(f"{describe(method)} is {expected} here, not {name}", METHOD_NOT_FOUND).under("method")
            raise self._wrong_method(method, role, sender)
        frame = encoders.envelope[role](message, notes)
        if self._rules.complete:
            frame = self._rules.complete(frame)
        if is_known:
            return encode_as_typed(self._revision, role, method, frame, message, notes)
        self._check_length(frame, "method")
        self._check_may_be_plain(method, role, sender)
        return frame

    def _encode_response(self, message: Any, sender: str | None, pending: Pending | None, notes: Notes) -> Any:
        encoders, fields = self._revision.encoders, message.__dict__
        around_result: Any = encoders.envelope["around_result"]
        result, method = fields.get("result"), None
        if pending is not None:
            method = _pending_method(fields.get("id"), pending)
            if method not in self._revision.methods[sender]["response"]:
                self._check_may_be_plain(method, "response", sender)
                method = None
            elif method in self._answered_like:
                return around_result(message, notes, partial(self._encode_handed_over, method))
        if name := class_name(result):
            if name not in encoders.by_class or name in self._roles:
                raise self._not_a_result(name).under("result")
            return around_result(message, notes, encoders.results[method] if method else encoders.by_class[name])
        if self._is_extension(result):
            return around_result(message, notes, check_json_value)
        if method is None:
            frame = encoders.envelope["response"](message, notes)
            if result is None and frame["result"] is not None:  # Defaults alone would make an empty success of it.
                raise Fault(MISSING_KEY).under("result")
            return frame
        return around_result(message, notes, partial(self._encode_plain_result, method))

    def _encode_plain_result(self, method: str, result: Any, notes: Notes) -> Any:
        return encode_as_typed(self._revision, "response", method, check_json_value(result, notes), result, notes)

    def _encode_handed_over(self, method: str, result: Any, notes: Notes) -> Any:
        """Encode the result of another method, which this one hands over."""
        method_of, results = self._answered_like[method], self._revision.encoders.results
        if not class_name(result):
            return self._encode_plain_result(method_of(result), result, notes)
        data = results[method_of(result)](result, notes)
        if method_of(result) != method or method_of(data) == method:
            return data
        # The method's own class holds the other's result as unknown keys, which nothing has checked.
        return encode_as_typed(self._revision, "response", method_of(data), data, result, notes)

    def _not_a_result(self, name: str) -> Fault:
        revisions = tuple(
            each
            for each in self._tables.REVISIONS
            if any(name in classes for (_, revision), classes in self._tables.RESULTS.items() if revision == each)
        )
        return self._revision.not_enabled(name) or Fault(
            f"{name} as a result {self._revision.when_it_exists(revisions)}" if revisions else f"{name} is no result"
        )

    def _is_extension(self, result: Any) -> bool:
        # Where results have no tag yet, that key is a later field, and must not decide anything.
        if not isinstance(result, dict) or self._revision.name not in self._tables.RESULT_TAG_REVISIONS:
            return False
        tag = result.get(self._tables.RESULT_TAG)
        return isinstance(tag, str) and tag in self._extension_results

    def _check_may_be_plain(self, method: Any, role: str, sender: str | None) -> None:
        """Only a method that no revision knows, or a registered one, may travel with a plain payload."""
        if method in self._tables.METHOD_REVISIONS and method not in self._options.extension_methods:
            raise self._wrong_method(method, role, sender)

    def _wrong_method(self, method: Any, role: str, sender: str | None) -> Fault:
        revisions = self._tables.METHOD_REVISIONS.get(method, ()) if isinstance(method, str) else ()
        if not revisions:
            text = "is not the method of this class"
        elif self._revision.name not in revisions:
            text = self._revision.when_it_exists(revisions)
        elif method not in self._revision.methods[None][role]:
            text = 'is a request, which needs an "id"' if role == "notification" else "is a notification"
        else:
            text = f"is not {'answered' if role == 'response' else 'sent'} by the {sender}"
        return Fault(f"{describe(method)} {text}", METHOD_NOT_FOUND).under("result" if role == "response" else "method")


def _pending_method(request_id: Any, pending: Pending | None) -> str:
    if pending is None or not isinstance(request_id, _SCALARS) or request_id not in pending:
        raise _not_pending(request_id)
    return pending[request_id]


def _not_pending(request_id: Any) -> Fault:
    return Fault(f"no pending request has the id {describe(request_id)}").under("id")
