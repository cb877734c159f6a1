"""A user's own models for the payloads of a vendor's methods and results. To the protocol's envelope they are plain."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from types import MappingProxyType
from typing import Any

from pydantic import BaseModel

from ..envelopes.base import Envelope, Pending
from ..explain import PAYLOAD_CODES
from ..faults import Fault, describe
from ..models.layout import class_name
from ..notes import Notes
from ..options import Options
from ..protocol import Revision, Tables
from ..rules import Check
from .payloads import dump_payload, load_payload

ModelClass = type[BaseModel]


class Extension:
    """A vendor's methods and results, each with a pydantic model. Give it to a codec among its `extensions`.

    `requests` has, by method, the model of its params and that of its result, and `notifications` that of its params.
    `results` has a model for each further value of the tag that tells results apart; any request may get one.
    """

    def __init__(
        self,
        *,
        requests: Mapping[str, tuple[ModelClass, ModelClass]] = {},
        notifications: Mapping[str, ModelClass] = {},
        results: Mapping[str, ModelClass] = {},
    ) -> None:
        models = {("notification", method): model for method, model in notifications.items()}
        models |= {("tag", tag): model for tag, model in results.items()}
        for method, pair in requests.items():
            if not isinstance(pair, (tuple, list)) or len(pair) != 2:
                raise TypeError(f"the request {method!r} needs two models: (params, result)")
            models["request", method], models["response", method] = pair
        for (_, name), model in models.items():
            if not (isinstance(model, type) and issubclass(model, BaseModel)):
                raise TypeError(f"{name!r} needs a subclass of pydantic's BaseModel, not {describe(model)}")
        self.models: Mapping[tuple[str, str], ModelClass] = MappingProxyType(models)
        """By role and method, or by "tag" and the tag's value."""


class Registry:
    """The models of all the extensions that a user gave."""

    def __init__(self, extensions: Sequence[Extension], tables: Tables) -> None:
        if not tables.ENVELOPES:
            raise ValueError("a document format has no methods or results to give models to")
        self.models: dict[tuple[str, str], ModelClass] = {}
        for (role, name), model in (item for each in extensions for item in each.models.items()):
            if self.models.setdefault((role, name), model) is not model:
                raise ValueError(f"two of these extensions give a model for {name!r}")
            if role == "tag" and tables.RESULT_TAG is None:
                raise ValueError(f"this protocol's results have no tag, so {name!r} cannot mark one")
            if role != "tag" and tables.METHOD_REVISIONS.get(name) == tables.REVISIONS:
                raise ValueError(f"{name!r} is the protocol's own method at every revision")
        self.tags = frozenset(name for role, name in self.models if role == "tag")
        self.methods = frozenset(name for role, name in self.models if role != "tag")
        self.classes = tuple(self.models.values())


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

    def role_of(self, frame: Any) -> str | None:
        return self._inner.role_of(frame)

    def rules_check(self) -> Check | None:
        return self._inner.rules_check()

    def is_frame(self, value: Any) -> bool:
        return self._inner.is_frame(value)

    def decode(self, frame: Any, sender: str | None, pending: Pending | None, notes: Notes) -> Any:
        decoded = self._inner.decode(frame, sender, pending, notes)
        for message, key, payload in self._payloads(decoded, frame, pending):
            name = message.__layout__.attributes[key]
            vars(message)[name] = payload
            message.model_fields_set.add(name)
        return decoded

    def encode(self, message: Any, sender: str | None, pending: Pending | None, notes: Notes) -> Any:
        plain = self.with_plain_payloads(message, notes)
        frame = self._inner.encode(plain, sender, pending, notes)
        self._payloads(plain, frame, pending)  # What the peer would refuse is not sent.
        return frame

    def with_plain_payloads(self, message: Any, notes: Notes) -> Any:
        if not isinstance(message, list):
            return self._with_plain_payload(message, notes)
        members = []
        for index, member in enumerate(message):
            try:
                members.append(self._with_plain_payload(member, notes))
            except Fault as fault:
                raise fault.under(index) from None
        return members

    def _with_plain_payload(self, message: Any, notes: Notes) -> Any:
        role = self._tables.ROLES.get(class_name(message) or "", "error")
        if role == "error" or class_name(message) != self._tables.ENVELOPES[role]:
            return message
        key = self._payload_key(role)
        name, originals = message.__layout__.attributes[key], notes.originals or {}
        payload = vars(message).get(name)
        # The writer has replaced a subclass of one of the protocol's results by a copy.
        payload = originals.get(id(payload), (None, payload))[1]
        if not isinstance(payload, self._registry.classes) or getattr(payload, "__exact_class__", None):
            return message
        try:
            data = dump_payload(payload, self._revision, notes)
            if role == "response":
                data = self._with_tag(payload, data)
        except Fault as fault:
            raise fault.under(key) from None
        plain = copy(message)
        vars(plain)[name] = data
        notes.originals = originals | {id(plain): (plain, originals.get(id(message), (None, message))[1])}
        return plain

    def _with_tag(self, result: BaseModel, data: Any) -> Any:
        models = self._registry.models
        tags = [tag for tag in sorted(self._registry.tags) if isinstance(result, models["tag", tag])]
        if tags and not self._has_tags:
            when = self._revision.when_it_exists(self._tables.RESULT_TAG_REVISIONS)
            raise Fault(f"{type(result).__name__} is marked by {describe(self._tables.RESULT_TAG)}, which {when}")
        return {self._tables.RESULT_TAG: tags[0], **data} if tags else data

    def _payloads(self, messages: Any, frames: Any, pending: Pending | None) -> list[tuple[Any, str, BaseModel]]:
        """Each message of a frame whose payload has a model, with the payload's key and its instance."""
        is_batch, found = isinstance(frames, list), []
        for index, (message, frame) in enumerate(
            zip(messages, frames, strict=True) if is_batch else [(messages, frames)]
        ):
            role = self._tables.ROLES.get(message.__class_name__, "error")
            if role == "error" or not (model := self._model_for(message, frame, role, pending)):
                continue
            key = self._payload_key(role)
            reserved = {*self._rules.reserved_keys, *([self._tables.RESULT_TAG] if role == "response" else [])}
            try:
                found.append((message, key, load_payload(model, frame.get(key), reserved, self._options.limits)))
            except Fault as fault:
                fault.code = PAYLOAD_CODES["result" if role == "response" else "params"]
                raise fault.under(*([index] if is_batch else []), key) from None
        return found

    def _model_for(self, message: Any, frame: Any, role: str, pending: Pending | None) -> ModelClass | None:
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
